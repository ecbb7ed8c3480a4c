//! Gives each call of one of the block's functions that function's body, as one expression.
//!
//! That body may repeat an argument or drop a statement that cannot change the result. It is for the
//! analysis. A kernel only runs it if it `is_exact`, or if an argument is a view that lanes cannot hold.

use std::collections::HashMap;

use quote::quote;
use syn::ext::IdentExt;
use syn::{BinOp, Ident, Item, Lit, Pat, UnOp};

use super::facts::{Fact, Facts};
use super::flow::{has_own_type, part_for};
use super::read::has_let;
use super::vocabulary;
use crate::tokens::{has_inferred_part, words_in};
use crate::tree::{
    Binary, Block, Call, Expr, Function, If, Meaning, Name, Pattern, Stmt, VariableId,
};

/// Calls nested deeper than this stay opaque, which also ends a recursion.
const MOST_DEPTH: usize = 4;
/// The most nodes that one call may grow to.
const MOST_NODES: usize = 600;

pub fn inline_calls(block: &mut Block, functions: &[Function]) {
    let mut names = Vec::new();
    if functions.is_empty() || item_names(block, &mut names).is_none() {
        return;
    }
    // An item in the body may have the name of a function, or of something that it uses.
    let is_unaffected = |function: &&Function| {
        let Function {
            name,
            params,
            result,
            body,
            ..
        } = function;
        let mut used = words_in(quote!(#name #(#params)* #result #body)).into_iter();
        !used.any(|it| names.contains(&it.unraw()))
    };
    let functions = Vec::from_iter(functions.iter().filter(is_unaffected));
    for expr in block.children_mut() {
        annotate(expr, &functions, 0);
    }
}

/// Adds the names of the items anywhere in `block`. `None` if one may bring in more than its name.
fn item_names(block: &Block, names: &mut Vec<Ident>) -> Option<()> {
    own_item_names(block, names)?;
    (block.children().into_iter()).try_for_each(|expr| item_names_in(expr, names))
}

fn own_item_names(block: &Block, names: &mut Vec<Ident>) -> Option<()> {
    for stmt in &block.stmts {
        let Stmt::Item(item) = stmt else { continue };
        let (name, attributes) = match &**item {
            Item::Const(it) => (&it.ident, &it.attrs),
            Item::Static(it) => (&it.ident, &it.attrs),
            Item::Fn(it) => (&it.sig.ident, &it.attrs),
            Item::Enum(it) => (&it.ident, &it.attrs),
            _ => return None,
        };
        attributes
            .iter()
            .all(|it| it.path().is_ident("doc"))
            .then_some(())?;
        names.push(name.unraw());
    }
    Some(())
}

fn item_names_in(expr: &Expr, names: &mut Vec<Ident>) -> Option<()> {
    for block in expr.blocks() {
        own_item_names(block, names)?;
    }
    (expr.children().into_iter()).try_for_each(|child| item_names_in(child, names))
}

fn annotate(expr: &mut Expr, functions: &[&Function], depth: usize) {
    for child in expr.children_mut() {
        annotate(child, functions, depth);
    }
    if let Expr::Call(call) = expr
        && depth < MOST_DEPTH
        && call.inlined.is_none()
        && let Some(callee) = call.callee.as_name()
        && matches!(callee.meaning, Meaning::Item)
        && !callee.follows_macro
        && let Some(function) = functions.iter().find(|it| it.name == callee.ident)
        && let Some(mut body) = Inliner::call(function, call)
    {
        annotate(&mut body, functions, depth + 1);
        let binds = |it: &Expr| it.patterns().iter().any(|it| !it.variables.is_empty());
        // All copies of a function's variable have one id.
        call.is_exact = !function.has_lint_levels
            && function.params.iter().all(|it| it.as_variable().is_some())
            && keeps_types(&function.body)
            && !body.contains(binds);
        call.inlined = Some(body).filter(|body| size(body) <= MOST_NODES);
    }
}

/// Whether the value of each `let` has its type wherever it is copied to.
fn keeps_types(body: &Block) -> bool {
    let mut reads = Vec::new();
    body.for_each(&mut |expr| {
        reads.extend(if let Expr::Name(it) = expr {
            Some(it)
        } else {
            None
        })
    });
    let mut blocks = vec![body];
    body.for_each(&mut |expr| blocks.extend(expr.blocks()));
    let mut stmts = blocks.into_iter().flat_map(|it| &it.stmts);
    stmts.all(|stmt| {
        let Stmt::Let(binding) = stmt else { return true };
        let is_typed = matches!(&binding.pattern.syntax, Pat::Type(it) if !has_inferred_part(&it.ty))
            && binding.pattern.as_variable().is_some();
        let readers = reads.iter().filter(|it| binding.pattern.declares(it)).count();
        let value = binding.value.as_ref().map(|(_, value)| value);
        readers > 0 && (is_typed || value.is_some_and(|it| is_typed_by_operands(it) || (readers == 1 && is_call(it))))
    })
}

/// Whether it is a call that no bare number could give a default type.
fn is_call(expr: &Expr) -> bool {
    let is_bare = |it: &Expr| matches!(it, Expr::Literal(_)) && !has_own_type(it);
    matches!(expr.peel(), Expr::Call(_) | Expr::MethodCall(_)) && !expr.contains(is_bare)
}

/// Whether nothing around `expr` has a say in its type.
fn is_typed_by_operands(expr: &Expr) -> bool {
    use BinOp::{Add, Div, Mul, Sub};
    match expr.peel() {
        Expr::Binary(it) if matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_)) => {
            [&it.left, &it.right]
                .into_iter()
                .any(|it| is_call(it) || is_typed_by_operands(it))
        }
        Expr::MethodCall(call) => {
            vocabulary::gives_numbers(call) && is_typed_by_operands(&call.receiver)
        }
        other => has_own_type(other),
    }
}

fn size(expr: &Expr) -> usize {
    let inlined = match expr {
        Expr::Call(call) => call.inlined.as_ref().map_or(0, size),
        _ => 0,
    };
    1 + inlined + expr.children().into_iter().map(size).sum::<usize>()
}

#[derive(Default)]
struct Inliner {
    values: HashMap<VariableId, Expr>,
    nodes: usize,
    has_casts: bool,
}

/// The body of `function` as one expression of its parameters.
pub fn as_expression(function: &Function) -> Option<Expr> {
    Inliner::of(function)?.result(function)
}

impl Inliner {
    fn of(function: &Function) -> Option<Self> {
        let facts = Facts::of_block(&function.body);
        let is_opaque = facts.has_any(&[Fact::Loops, Fact::OpaqueMacros, Fact::DefiesCopying]);
        let has_casts = |expr: &&Expr| expr.contains(|it| matches!(it, Expr::Cast(_)));
        (!is_opaque && !function.params.iter().any(Pattern::has_mutable_variables)).then(|| Self {
            has_casts: function.body.children().iter().any(has_casts),
            ..Self::default()
        })
    }

    fn call(function: &Function, call: &Call) -> Option<Expr> {
        let mut this = Self::of(function).filter(|_| function.params.len() == call.args.len())?;
        for (param, argument) in function.params.iter().zip(&call.args) {
            this.bind(param, argument.clone())?;
        }
        this.result(function)
    }

    fn result(mut self, function: &Function) -> Option<Expr> {
        let value = self.block(&function.body.stmts)?;
        Some(Expr::Coerced(
            Box::new(function.result.clone()),
            Box::new(value),
        ))
    }

    /// Whether `pattern` would hide a variable in a value that is put under it. All functions'
    /// variables have one hygiene.
    fn would_hide(&self, pattern: &Pattern) -> bool {
        let mut names = self.values.values().flat_map(|value| Facts::of(value).free);
        let is_of_function = |name: &Name| name.variable().is_some_and(|it| it.depth == usize::MAX);
        names.any(|name| is_of_function(name) && pattern.idents().any(|it| *it == name.ident))
    }

    fn bind(&mut self, pattern: &Pattern, value: Expr) -> Option<()> {
        for variable in &pattern.variables {
            let part = part_for(variable, &pattern.syntax, &value)?.clone();
            // Each copy of a bare literal infers its type by itself, and a cast would not pass it on.
            let is_typed = has_own_type(&part) || !Facts::of(&part).free.is_empty();
            let value = match &pattern.syntax {
                Pat::Type(typed) if pattern.as_variable().is_some() => {
                    Expr::Coerced(typed.ty.clone(), Box::new(part))
                }
                _ if self.has_casts && !is_typed => return None,
                _ => part.grouped(),
            };
            self.values.insert(variable.id, value);
        }
        pattern.doubtful.is_empty().then_some(())
    }

    /// The value of a function that has these statements left to run.
    fn block(&mut self, stmts: &[Stmt]) -> Option<Expr> {
        let (first, rest) = stmts.split_first()?;
        match first {
            Stmt::Let(binding) if binding.otherwise.is_none() => {
                let value = self.substituted(&binding.value.as_ref()?.1)?;
                self.bind(&binding.pattern, value)?;
                self.block(rest)
            }
            Stmt::Expr(Expr::Other(other), _) if matches!(other.syntax, syn::Expr::Return(_)) => {
                self.substituted(other.parts.first()?)
            }
            Stmt::Expr(Expr::Block(block), None) if rest.is_empty() => self.block(&block.stmts),
            Stmt::Expr(Expr::If(branch), None) if rest.is_empty() => {
                let otherwise = [Stmt::Expr(branch.otherwise()?.clone(), None)];
                self.choice(branch, &otherwise)
            }
            Stmt::Expr(value, None) if rest.is_empty() => self.substituted(value),
            Stmt::Expr(Expr::If(branch), _)
                if branch.otherwise.is_none() && returns(&branch.then) =>
            {
                self.choice(branch, rest)
            }
            _ => None,
        }
    }

    fn choice(&mut self, branch: &If, otherwise: &[Stmt]) -> Option<Expr> {
        let condition = self.substituted(&branch.condition)?;
        let (then, otherwise) = (self.block(&branch.then.stmts)?, self.block(otherwise)?);
        let is_false =
            |expr: &Expr| matches!(expr.peel(), Expr::Literal(Lit::Bool(it)) if !it.value);
        let and = |left, right: Expr| {
            let (op, right) = (BinOp::And(Default::default()), right.grouped());
            Expr::Binary(Box::new(Binary { left, op, right }))
        };
        let block = |value| Block {
            brace: Default::default(),
            stmts: vec![Stmt::Expr(value, None)],
        };
        // As a conjunction, each half can be a filter or a shape.
        Some(match condition {
            it if is_false(&then) && !has_let(&it) => {
                let not = UnOp::Not(Default::default());
                and(Expr::Unary(not, Box::new(it.grouped())), otherwise)
            }
            it if is_false(&otherwise) && !has_let(&it) => and(it.grouped(), then),
            condition => Expr::If(Box::new(If {
                keyword: branch.keyword,
                condition,
                then: block(then),
                otherwise: Some((Default::default(), Expr::Block(block(otherwise)))),
            })),
        })
    }

    fn substituted(&mut self, expr: &Expr) -> Option<Expr> {
        let mut expr = expr.clone();
        self.substitute(&mut expr)?;
        Some(expr)
    }

    fn substitute(&mut self, expr: &mut Expr) -> Option<()> {
        let is_unsafe = |it: &&Pattern| it.has_mutable_variables() || self.would_hide(it);
        if expr.patterns().iter().any(is_unsafe) {
            return None;
        }
        match expr {
            Expr::Name(name) => {
                if let Some(value) = name.variable().and_then(|it| self.values.get(&it.id)) {
                    self.nodes += size(value);
                    *expr = value.clone();
                }
                (self.nodes <= MOST_NODES).then_some(())
            }
            // These change a variable, leave the function, or hide names from the substitution.
            Expr::Assign(_) | Expr::Macro(_) => None,
            Expr::Reference(reference) if reference.mutability.is_some() => None,
            Expr::Other(other) if !other.is_plain_value() => None,
            _ => (expr.children_mut().into_iter()).try_for_each(|child| self.substitute(child)),
        }
    }
}

fn returns(block: &Block) -> bool {
    let last = block.stmts.last();
    matches!(last, Some(Stmt::Expr(Expr::Other(it), _)) if matches!(it.syntax, syn::Expr::Return(_)))
}
