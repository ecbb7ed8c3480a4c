//! Mends the `let`s of a body from which values have been hoisted, or sends have been cut.
//!
//! A hoisted `let` goes. One that stays may have lost its only reader, or the one that gave it a type.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;

use crate::analyse::bindings;
use crate::expand::proofs;
use crate::names::Runtime;
use crate::tree::{Block, Expr, If, Let, Pattern, Stmt, Variable, VariableId};

pub(super) struct Lets<'a> {
    /// The variables of the hoisted ones.
    pub dropped: HashSet<VariableId>,
    pub witnessed: HashSet<VariableId>,
    pub runtime: &'a Runtime,
}

impl<'a> Lets<'a> {
    /// For a body without hoists.
    pub fn new(runtime: &'a Runtime) -> Self {
        Self {
            dropped: HashSet::new(),
            witnessed: HashSet::new(),
            runtime,
        }
    }

    /// Has the variables that the statements of `body` declare told their types, and returns them.
    pub fn witness_all<'b>(&mut self, body: &'b Block) -> Vec<&'b Variable> {
        let patterns = bindings(body).into_iter().map(|it| it.pattern);
        let open = patterns.filter(|it| !it.has_whole_type());
        let variables = Vec::from_iter(open.flat_map(|it| &it.variables).map(|it| &**it));
        self.witnessed.extend(variables.iter().map(|it| it.id));
        variables
    }

    pub fn drops(&self, pattern: &Pattern) -> bool {
        (pattern.variables.iter()).any(|it| self.dropped.contains(&it.id))
    }

    pub fn mend(&self, block: &mut Block) {
        for stmt in std::mem::take(&mut block.stmts) {
            match stmt {
                Stmt::Let(binding) if self.drops(&binding.pattern) => {
                    block.stmts.extend(only_the_test(*binding));
                }
                _ => {
                    let uses = self.uses_of(&stmt);
                    block.stmts.extend([stmt].into_iter().chain(uses));
                }
            }
        }
        (block.children_mut().into_iter()).for_each(|it| self.mend_in(it));
    }

    pub fn mend_in(&self, expr: &mut Expr) {
        match expr {
            Expr::Block(block) => self.mend(block),
            // Its value has become whether the pattern fits.
            Expr::Test(test) if self.drops(&test.pattern) => *expr = test.value.take(),
            Expr::If(branch) => {
                self.mend_in(&mut branch.condition);
                self.mend(&mut branch.then);
                let uses = bound_by(&branch.condition)
                    .into_iter()
                    .map(|it| self.uses(it));
                branch.then.stmts.splice(0..0, uses);
                (branch.otherwise.iter_mut()).for_each(|(_, it)| self.mend_in(it));
            }
            _ => (expr.children_mut().into_iter()).for_each(|it| self.mend_in(it)),
        }
        if let Expr::Match(choice) = expr {
            for arm in (choice.arms.iter_mut()).filter(|it| !it.pattern.variables.is_empty()) {
                let stmts = vec![self.uses(&arm.pattern), Stmt::Expr(arm.body.take(), None)];
                let brace = Default::default();
                arm.body = Expr::Block(Block { brace, stmts });
            }
        }
    }

    fn uses_of(&self, stmt: &Stmt) -> Option<Stmt> {
        match stmt {
            Stmt::Let(binding) if binding.value.is_some() => Some(self.uses(&binding.pattern)),
            Stmt::Item(item) => match &**item {
                syn::Item::Const(syn::ItemConst { ident, .. }) if ident != "_" => {
                    Some(verbatim(quote!(let _ = &#ident;)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Uses the variables of `pattern`, and tells them their types.
    fn uses(&self, pattern: &Pattern) -> Stmt {
        let uses = pattern.variables.iter().map(|variable| {
            let (name, is_witnessed) = (&variable.ident, self.witnessed.contains(&variable.id));
            let witness = is_witnessed.then(|| proofs::show_witness(variable, self.runtime));
            quote!(#witness let _ = &#name;)
        });
        verbatim(uses.collect())
    }
}

fn verbatim(statements: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(statements), None)
}

/// `if fits {} else { .. }`, for a hoisted `let` with an `else`.
fn only_the_test(binding: Let) -> Option<Stmt> {
    let branch = If {
        keyword: Default::default(),
        condition: binding.value?.1,
        then: Block {
            brace: Default::default(),
            stmts: Vec::new(),
        },
        otherwise: Some(binding.otherwise?),
    };
    Some(Stmt::Expr(
        Expr::If(Box::new(branch)),
        Some(binding.semicolon),
    ))
}

/// The patterns of the `let`s in a condition.
fn bound_by(condition: &Expr) -> Vec<&Pattern> {
    match condition {
        Expr::Test(test) => vec![&test.pattern],
        Expr::Binary(both) => [bound_by(&both.left), bound_by(&both.right)].concat(),
        _ => Vec::new(),
    }
}
