//! Finds the `let`s before a loop that its analysis may repeat at the top of its body.
//!
//! A variable from outside a loop is only a value to a plan: it has to be saved for each asker, a lane
//! can only hold some types, and a closure cannot be looked into. Repeated, it is as good as one of the loop's own.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{BinOp, Ident, Pat, Type};

use super::typing::has_fixed_result;
use crate::analyse::flow::part_for;
use crate::analyse::{Facts, vocabulary};
use crate::tokens::{has_attributes, words_in};
use crate::tree::{Block, Closure, Expr, Function, Let, Loop, Meaning, Name, Pattern, VariableId};

/// A `let` of one variable, whose value may be worked out again where no name in it has been hidden.
#[derive(Clone)]
pub(super) struct OuterLet {
    pub binding: Let,
    pub variable: VariableId,
}

impl OuterLet {
    /// One for each variable of `binding` that is quick to work out again.
    pub fn all_of(binding: &Let, functions: &[&Function]) -> Vec<Self> {
        let Some((eq, value)) = &binding.value else {
            return Vec::new();
        };
        if binding.otherwise.is_some() || has_attributes(binding.to_token_stream()) {
            return Vec::new();
        }
        let whole = &binding.pattern;
        let variables = whole.variables.iter().filter_map(|variable| {
            let (part, ident) = (part_for(variable, &whole.syntax, value)?, &variable.ident);
            let pattern = match &whole.syntax {
                Pat::Type(typed) => {
                    // A reference or a pointer to a function may be the result of a coercion.
                    let is_named = matches!(*typed.ty, Type::Path(_));
                    let is_value = !matches!(part.peel(), Expr::Closure(_));
                    (is_named && is_value && whole.as_variable().is_some())
                        .then(|| whole.clone())?
                }
                _ => Pattern {
                    syntax: Pat::Ident(plain_pattern(ident)),
                    variables: vec![variable.clone()],
                    doubtful: Vec::new(),
                },
            };
            let can_repeat = match part.peel() {
                Expr::Closure(closure) => can_repeat(closure, functions),
                Expr::If(_) | Expr::Match(_) => picks_a_variant(part),
                _ => is_field_of_self(part),
            };
            let facts = Facts::of(part);
            let is_known =
                |it: &&Name| !it.follows_macro && !matches!(it.meaning, Meaning::Unknown);
            (can_repeat && facts.is_pure() && facts.free.iter().all(is_known)).then(|| Self {
                binding: Let {
                    pattern,
                    value: Some((*eq, part.clone())),
                    ..binding.clone()
                },
                variable: variable.id,
            })
        });
        variables.collect()
    }

    fn value(&self) -> Option<&Expr> {
        self.binding.value.as_ref().map(|(_, value)| value.peel())
    }

    pub fn closure(&self) -> Option<&Closure> {
        match self.value()? {
            Expr::Closure(closure) => Some(closure),
            _ => None,
        }
    }

    pub fn is_field_of_self(&self) -> bool {
        self.value().is_some_and(is_field_of_self)
    }

    /// Whether it reads a variable or an item that is spelt like one of these.
    pub fn reads_any(&self, variables: &[Ident], items: &[Ident]) -> bool {
        let names = self.value().into_iter().flat_map(|it| Facts::of(it).free);
        let mut words = words_in(self.binding.to_token_stream()).into_iter();
        names
            .map(|it| it.ident.unraw())
            .any(|it| variables.contains(&it))
            || (!items.is_empty() && words.any(|it| items.contains(&it.unraw())))
    }
}

fn plain_pattern(ident: &Ident) -> syn::PatIdent {
    syn::PatIdent {
        attrs: Vec::new(),
        by_ref: None,
        mutability: None,
        ident: ident.clone(),
        subpat: None,
    }
}

fn is_field_of_self(expr: &Expr) -> bool {
    matches!(expr.peel(), Expr::Field(it) if it.base.is_asker())
}

/// Whether it names a variant, or chooses between some by the fields of `self`.
fn picks_a_variant(expr: &Expr) -> bool {
    let is_operand = |it: &Expr| is_field_of_self(it) || vocabulary::is_unit_variant(it);
    let is_test = |test: &Expr| match test.peel() {
        Expr::Binary(it) if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
            is_operand(&it.left) && is_operand(&it.right)
        }
        other => is_field_of_self(other),
    };
    let gives_one = |block: &Block| block.only_value().is_some_and(picks_a_variant);
    match expr.peel() {
        Expr::If(it) => {
            is_test(&it.condition)
                && gives_one(&it.then)
                && it.otherwise().is_some_and(picks_a_variant)
        }
        Expr::Match(it) => {
            is_field_of_self(&it.value)
                && it.arms.iter().all(|arm| {
                    arm.guard.is_none()
                        && arm.pattern.variables.is_empty()
                        && picks_a_variant(&arm.body)
                })
        }
        Expr::Block(block) => gives_one(block),
        other => vocabulary::is_unit_variant(other),
    }
}

/// Whether a second copy of `closure` takes the same types, and finds its captures still there.
fn can_repeat(closure: &Closure, functions: &[&Function]) -> bool {
    let is_own = |name: &Name| closure.params.iter().any(|it| it.declares(name));
    let names = Facts::of(&closure.body).free;
    closure.params.iter().all(Pattern::has_whole_type)
        && has_fixed_result(closure, functions)
        && (!closure.moves || names.iter().all(|it| it.variable().is_none() || is_own(it)))
}

/// How a loop reads a variable.
#[derive(Default)]
struct Uses {
    called: usize,
    /// As the start of a path of fields. Lanes can hold what that leads to, and nothing else of it.
    in_part: usize,
    all: usize,
    follow_macro: bool,
}

impl Uses {
    fn add(&mut self, variable: VariableId, code: &Expr) {
        let is_it =
            |it: &Expr| (it.as_name().and_then(Name::variable)).is_some_and(|it| it.id == variable);
        code.for_each(&mut |expr| match expr {
            Expr::Call(call) => self.called += usize::from(is_it(&call.callee)),
            Expr::Field(field) => self.in_part += usize::from(is_it(&field.base)),
            Expr::Name(name) if is_it(expr) => {
                self.all += 1;
                self.follow_macro |= name.follows_macro;
            }
            _ => {}
        });
    }
}

/// Those of `visible` that `source` gains by repeating, in order.
pub(super) fn needed_by(source: &Loop, visible: &[OuterLet]) -> Vec<Let> {
    let (mut needed, mut code) = (Vec::new(), source.body.children());
    for candidate in visible.iter().rev() {
        let mut uses = Uses::default();
        code.iter().for_each(|it| uses.add(candidate.variable, it));
        let gains = match candidate.closure() {
            Some(_) => uses.all > 0 && uses.called == uses.all,
            None => uses.all > uses.in_part,
        };
        if gains && !uses.follow_macro {
            needed.insert(0, candidate.binding.clone());
            code.extend(candidate.value());
        }
    }
    needed
}
