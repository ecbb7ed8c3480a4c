//! Gives each call of one of the block's functions, or of a closure in a `let`, that body as one expression.
//!
//! That body may repeat an argument or drop a statement that cannot change the result. It is for the
//! analysis. A kernel only runs a function's, and only if it `is_exact` or an argument is a view that lanes cannot hold.

mod inliner;
mod outer_lets;
mod typing;

use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, Item};

pub use self::inliner::as_expression;
use self::inliner::{Callee, Inliner, MOST_NODES, size};
use self::outer_lets::OuterLet;
use self::typing::keeps_types;
use super::{Fact, Facts};
use crate::tokens::words_in;
use crate::tree::{Block, Call, Expr, Function, Loop, Meaning, Pattern, Source, Stmt};

/// Calls nested deeper than this stay opaque, which also ends a recursion.
const MOST_DEPTH: usize = 4;

/// Also tells each loop over a type its `outer_lets`.
pub fn inline_calls(block: &mut Block, functions: &[Function]) {
    let mut names = Vec::new();
    if item_names(block, &mut names).is_none() {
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
    let scope = Scope {
        functions: &functions,
        lets: Vec::new(),
    };
    scope.block(block, 0);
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

/// What the calls at some place in a body may be to.
#[derive(Clone)]
struct Scope<'a> {
    functions: &'a [&'a Function],
    /// The `let`s that would mean the same here. No call in them has been given a body.
    lets: Vec<OuterLet>,
}

impl Scope<'_> {
    fn block(&self, block: &mut Block, depth: usize) {
        let mut scope = self.clone();
        for stmt in &mut block.stmts {
            scope.forget_hidden_by(stmt);
            let new = match stmt {
                Stmt::Let(binding) => OuterLet::all_of(binding, self.functions),
                _ => Vec::new(),
            };
            (stmt.children_mut().into_iter()).for_each(|it| scope.expr(it, depth));
            // In `let a = || a;`, a second `let` would read the first.
            let own = variables_in(stmt);
            (scope.lets).extend(new.into_iter().filter(|it| !it.reads_any(&own, &[])));
        }
    }

    /// Forgets the `let`s that read a name which `stmt` declares anywhere.
    fn forget_hidden_by(&mut self, stmt: &Stmt) {
        if self.lets.is_empty() {
            return;
        }
        let (variables, mut items) = (variables_in(stmt), Vec::new());
        (stmt.children().into_iter()).for_each(|it| _ = item_names_in(it, &mut items));
        // A macro may declare an item of any name.
        let has_macros = Facts::of_statements(std::slice::from_ref(stmt)).has(Fact::OpaqueMacros);
        (self.lets).retain(|it| {
            it.is_field_of_self() || !(has_macros || it.reads_any(&variables, &items))
        });
    }

    fn expr(&self, expr: &mut Expr, depth: usize) {
        match expr {
            Expr::Block(block) => self.block(block, depth),
            Expr::If(branch) => {
                self.expr(&mut branch.condition, depth);
                self.block(&mut branch.then, depth);
                (branch.otherwise.iter_mut()).for_each(|(_, it)| self.expr(it, depth));
            }
            Expr::Loop(inner) => self.any_loop(inner, depth),
            _ => (expr.children_mut().into_iter()).for_each(|it| self.expr(it, depth)),
        }
        if let Expr::Call(call) = expr
            && depth < MOST_DEPTH
            && call.inlined.is_none()
            && let Some(callee) = self.callee(call)
            && let Some(mut body) = Inliner::call(&callee, call)
        {
            self.expr(&mut body, depth + 1);
            let binds = |it: &Expr| it.patterns().iter().any(|it| !it.variables.is_empty());
            // All copies of a function's variable have one id.
            call.is_exact = callee.can_stand_in
                && callee.params.iter().all(|it| it.as_variable().is_some())
                && keeps_types(&callee.body)
                && !body.contains(binds);
            call.inlined = Some(body).filter(|body| size(body) <= MOST_NODES);
        }
    }

    fn any_loop(&self, source: &mut Loop, depth: usize) {
        (source.counts.iter_mut().flatten()).for_each(|it| self.expr(it, depth));
        match &mut source.source {
            Source::Collection(collection) => self.expr(collection, depth),
            Source::Entities(_) => source.outer_lets = outer_lets::needed_by(source, &self.lets),
        }
        for (_, value) in source.outer_lets.iter_mut().flat_map(|it| &mut it.value) {
            self.expr(value, depth);
        }
        self.block(&mut source.body, depth);
        (source.second.iter_mut()).for_each(|it| self.block(it, depth));
    }

    fn callee(&self, call: &Call) -> Option<Callee<'_>> {
        let name = call.callee.as_name().filter(|it| !it.follows_macro)?;
        match &name.meaning {
            Meaning::Item => {
                let function = self.functions.iter().find(|it| it.name == name.ident)?;
                Some(Callee::of_function(function))
            }
            Meaning::Variable(variable) => {
                let definition = self.lets.iter().find(|it| it.variable == variable.id)?;
                definition.closure().map(Callee::of_closure)
            }
            _ => None,
        }
    }
}

/// The names of the variables that `stmt` declares, at any depth.
fn variables_in(stmt: &Stmt) -> Vec<Ident> {
    let mut names = Vec::new();
    let of = |pattern: &Pattern| {
        Vec::from_iter(pattern.idents().chain(&pattern.doubtful).map(Ident::unraw))
    };
    if let Stmt::Let(binding) = stmt {
        names = of(&binding.pattern);
    }
    for child in stmt.children() {
        child.for_each(&mut |expr| {
            names.extend(expr.patterns().into_iter().flat_map(of));
            if let Expr::Loop(inner) = expr {
                names.extend(inner.accumulators.iter().map(|it| it.name.unraw()));
            }
        });
    }
    names
}
