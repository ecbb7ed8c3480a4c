//! Turns the body of a function or a closure into one expression, with the arguments in it.

use std::borrow::Cow;
use std::collections::HashMap;

use syn::{BinOp, Lit, Pat, Type, UnOp};

use crate::analyse::facts::{Fact, Facts};
use crate::analyse::flow::{has_own_type, is_bare, part_for};
use crate::analyse::read::has_let;
use crate::analyse::vocabulary;
use crate::tree::{
    Binary, Block, Call, Closure, Expr, Function, If, Name, Origin, Pattern, Stmt, VariableId,
};

/// The most nodes that one call may grow to.
pub(super) const MOST_NODES: usize = 600;

/// A function or a closure.
pub(super) struct Callee<'a> {
    pub params: &'a [Pattern],
    result: Option<&'a Type>,
    pub body: Cow<'a, Block>,
    /// Whether its body would raise the same lints and make the same moves in the place of a call.
    pub can_stand_in: bool,
    hygiene: Hygiene,
}

/// Whose variables those of a callee could be taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hygiene {
    /// Only those of other functions.
    Apart,
    Shared,
}

impl<'a> Callee<'a> {
    pub fn of_function(function: &'a Function) -> Self {
        Self {
            params: &function.params,
            result: Some(&function.result),
            body: Cow::Borrowed(&function.body),
            can_stand_in: !function.has_lint_levels,
            hygiene: Hygiene::Apart,
        }
    }

    pub fn of_closure(closure: &'a Closure) -> Self {
        let body = match &closure.body {
            Expr::Block(block) => Cow::Borrowed(block),
            value => Cow::Owned(block_of(value.clone())),
        };
        Self {
            params: &closure.params,
            result: closure.result.as_ref(),
            body,
            can_stand_in: false,
            hygiene: Hygiene::Shared,
        }
    }

    /// Its body as one expression of its parameters.
    pub fn as_expression(&self) -> Option<Expr> {
        Inliner::of(self)?.result(self)
    }
}

fn block_of(value: Expr) -> Block {
    Block {
        brace: Default::default(),
        stmts: vec![Stmt::Expr(value, None)],
    }
}

pub(super) fn size(expr: &Expr) -> usize {
    let inlined = match expr {
        Expr::Call(call) => call.inlined.as_ref().map_or(0, size),
        _ => 0,
    };
    1 + inlined + expr.children().into_iter().map(size).sum::<usize>()
}

pub(super) struct Inliner {
    values: HashMap<VariableId, Expr>,
    nodes: usize,
    has_casts: bool,
    hygiene: Hygiene,
}

/// The body of `function` as one expression of its parameters.
pub fn as_expression(function: &Function) -> Option<Expr> {
    Callee::of_function(function).as_expression()
}

impl Inliner {
    fn of(callee: &Callee<'_>) -> Option<Self> {
        let facts = Facts::of_block(&callee.body);
        let is_opaque = facts.has_any(&[Fact::Loops, Fact::OpaqueMacros, Fact::DefiesCopying]);
        let has_casts = |expr: &&Expr| expr.contains(|it| matches!(it, Expr::Cast(_)));
        (!is_opaque && !callee.params.iter().any(Pattern::has_mutable_variables)).then(|| Self {
            has_casts: callee.body.children().iter().any(has_casts),
            values: HashMap::new(),
            nodes: 0,
            hygiene: callee.hygiene,
        })
    }

    pub fn call(callee: &Callee<'_>, call: &Call) -> Option<Expr> {
        let mut this = Self::of(callee).filter(|_| callee.params.len() == call.args.len())?;
        for (param, argument) in callee.params.iter().zip(&call.args) {
            if callee.hygiene == Hygiene::Shared && may_move_twice(param, argument, &callee.body) {
                return None;
            }
            this.bind(param, argument.clone())?;
        }
        this.result(callee)
    }

    fn result(mut self, callee: &Callee<'_>) -> Option<Expr> {
        let value = self.block(&callee.body.stmts)?;
        // Two copies of a bare number would be compared as `i32` or `f64`, whatever its variable was.
        let is_bare_test = |expr: &Expr| matches!(expr, Expr::Binary(it) if it.is_comparison() && is_bare(&it.left) && is_bare(&it.right));
        if value.contains(is_bare_test) {
            return None;
        }
        Some(match callee.result {
            Some(ty) => Expr::Coerced(Box::new(ty.clone()), Box::new(value)),
            None => value.grouped(),
        })
    }

    /// Whether `pattern` would hide a variable in a value that is put under it.
    fn would_hide(&self, pattern: &Pattern) -> bool {
        let mut names = self.values.values().flat_map(|value| Facts::of(value).free);
        let is_of_function = |name: &Name| name.variable().is_some_and(|it| it.depth == usize::MAX);
        let can_hide = |name: &Name| self.hygiene == Hygiene::Shared || is_of_function(name);
        names.any(|name| can_hide(name) && pattern.idents().any(|it| *it == name.ident))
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
                then: block_of(then),
                otherwise: Some((Default::default(), Expr::Block(block_of(otherwise)))),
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

/// Whether each of several copies of `argument` in `body` may move a local.
fn may_move_twice(param: &Pattern, argument: &Expr, body: &Block) -> bool {
    let is_copied = matches!(&param.syntax, Pat::Type(it) if vocabulary::is_copied_type(&it.ty));
    let is_local = |name: &&Name| {
        matches!(
            name.origin(),
            Some(Origin::Local | Origin::Closure { .. } | Origin::Result)
        )
    };
    let reads = Facts::of_block(body)
        .free
        .into_iter()
        .filter(|it| param.declares(it));
    !is_copied && Facts::of(argument).free.iter().any(is_local) && reads.count() > 1
}

fn returns(block: &Block) -> bool {
    let last = block.stmts.last();
    matches!(last, Some(Stmt::Expr(Expr::Other(it), _)) if matches!(it.syntax, syn::Expr::Return(_)))
}
