//! Replaces sgl's statements in a script's body with calls into the runtime.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, BinOp};

use super::outline::Outline;
use super::{proofs, sends};
use crate::analyse::{Fact, Facts, Roles};
use crate::names::{self, Runtime, generated_at, local};
use crate::tree::{
    Arm, Binary, Block, Body, Do, Expr, Kind, MethodCall, Pattern, Stmt, Target, VariableId,
    WorldPart,
};

/// Why a body is emitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its loops get the copies that an index and lanes need.
    Running,
    /// It has errors or is for an editor, so it is only type-checked.
    Checking,
}

/// Whether every asker gets to a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reached {
    Always,
    Maybe,
}

/// What is the same in a whole body.
pub(super) struct Script<'a> {
    pub kind: Kind,
    pub purpose: Purpose,
    pub asker: Ident,
    pub runtime: &'a Runtime,
    pub roles: Roles,
    /// Its loops over types, and its `do`s.
    pub searches: u32,
    /// Whether it defines a macro, which can reach its locals without naming them.
    pub defines_macros: bool,
    /// A constant that says whether its names were resolved rightly, if that is in doubt.
    pub resolution: Option<Ident>,
}

pub(super) struct Lowering<'a> {
    pub script: &'a Script<'a>,
    pub outline: Outline,
    /// How many copies the loops around the code at hand make of it.
    pub copies: u32,
    /// The variables whose types the replays of the loops around it need to be told.
    pub witnessed: HashSet<VariableId>,
}

/// Rewrites `body`, and returns its `Outline`.
pub(super) fn lower(kind: Kind, purpose: Purpose, body: &mut Body, runtime: &Runtime) -> Outline {
    let is_macro =
        |stmt: &Stmt| matches!(stmt, Stmt::Item(it) if matches!(**it, syn::Item::Macro(_)));
    let mut defines_macros = body.block.stmts.iter().any(is_macro);
    body.block.for_each(&mut |expr| {
        defines_macros |= expr.blocks().iter().any(|it| it.stmts.iter().any(is_macro));
    });
    let facts = Facts::of_block(&body.block);
    let has_plans = purpose == Purpose::Running && facts.has(Fact::Searches);
    let resolution = has_plans
        .then(|| proofs::resolution(&body.assumptions))
        .flatten();
    let script = &Script {
        kind,
        purpose,
        asker: body.asker.clone(),
        runtime,
        roles: Roles::of(kind, body),
        searches: facts.searches,
        defines_macros,
        resolution: resolution.as_ref().map(|(name, _)| name.clone()),
    };
    let mut lowering = Lowering {
        script,
        outline: Outline::default(),
        copies: 1,
        witnessed: HashSet::new(),
    };
    let reached = match kind {
        Kind::Script => Reached::Always,
        _ => Reached::Maybe,
    };
    lowering.statements(&mut body.block, reached);
    if let Some((_, constant)) = resolution {
        body.block.stmts.insert(0, generated(constant));
    }
    lowering.outline
}

fn generated(statements: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(statements), None)
}

/// Follows anything that may have met a loop without a plan.
pub(super) fn leave_if_waiting() -> TokenStream {
    let cx = local(names::CX);
    quote!(if #cx.is_waiting() { return; })
}

impl Lowering<'_> {
    pub fn block(&mut self, block: &mut Block) {
        self.statements(block, Reached::Maybe);
    }

    fn statements(&mut self, block: &mut Block, mut reached: Reached) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let here = reached;
            if reached == Reached::Always
                && Facts::of_statements(std::slice::from_ref(&stmt))
                    .has_any(&[Fact::Returns, Fact::OpaqueMacros])
            {
                reached = Reached::Maybe;
            }
            let mut witnesses = Vec::new();
            match &mut stmt {
                Stmt::Expr(expr @ Expr::Loop(_), _) => {
                    if let Expr::Loop(inner) = expr {
                        *expr = Expr::Verbatim(self.lower_loop(inner, here));
                    }
                }
                Stmt::Let(binding) => witnesses = self.witnesses(&binding.pattern),
                Stmt::Item(_) | Stmt::Expr(..) => {}
            }
            stmt.children_mut().into_iter().for_each(|it| self.expr(it));
            block.stmts.push(stmt);
            (block.stmts).extend(witnesses.into_iter().map(|it| generated(quote!(#it;))));
        }
    }

    /// Expressions that show the variables of `pattern` to their witnesses.
    fn witnesses(&self, pattern: &Pattern) -> Vec<TokenStream> {
        let variables = pattern.variables.iter();
        (variables.filter(|variable| self.witnessed.contains(&variable.id)))
            .map(|variable| proofs::show_witness(variable, self.script.runtime))
            .collect()
    }

    /// Shows the variables of an arm's pattern to their witnesses, at the start of its body.
    fn witness_arm(&self, arm: &mut Arm) {
        let witnesses = self.witnesses(&arm.pattern);
        if witnesses.is_empty() {
            return;
        }
        if !matches!(arm.body, Expr::Block(_)) {
            let stmts = vec![Stmt::Expr(arm.body.take(), None)];
            arm.body = Expr::Block(Block {
                brace: Default::default(),
                stmts,
            });
        }
        if let Expr::Block(block) = &mut arm.body {
            (block.stmts).splice(..0, witnesses.into_iter().map(|it| generated(quote!(#it;))));
        }
    }

    pub fn expr(&mut self, expr: &mut Expr) {
        let lowered = match expr {
            Expr::Send(_) | Expr::Do(_) => self.statement(&[], expr),
            Expr::Attributed(attributes, inner)
                if matches!(**inner, Expr::Send(_) | Expr::Do(_)) =>
            {
                self.statement(attributes, inner)
            }
            Expr::Loop(inner) => {
                let lowered = self.lower_loop(inner, Reached::Maybe);
                quote!({ #lowered })
            }
            Expr::MethodCall(call) if borrows_context_twice(call) => {
                let name = local("__sgl_argument");
                let mut argument =
                    std::mem::replace(&mut call.args[0], Expr::Verbatim(quote!(#name)));
                self.expr(&mut argument);
                quote!({ let #name = #argument; #expr })
            }
            Expr::Block(block) => return self.block(block),
            Expr::If(branch) => {
                let witnesses = self.condition(&mut branch.condition);
                self.block(&mut branch.then);
                let witnesses = witnesses.into_iter().map(|it| generated(quote!(#it;)));
                branch.then.stmts.splice(..0, witnesses);
                return (branch.otherwise.iter_mut()).for_each(|(_, it)| self.expr(it));
            }
            Expr::Match(choice) => {
                choice.arms.iter_mut().for_each(|it| self.witness_arm(it));
                return expr.children_mut().into_iter().for_each(|it| self.expr(it));
            }
            _ => return expr.children_mut().into_iter().for_each(|it| self.expr(it)),
        };
        *expr = Expr::Verbatim(lowered);
    }

    /// Lowers the condition of an `if`. Returns the witnesses of a `let` that ends it.
    fn condition(&mut self, condition: &mut Expr) -> Vec<TokenStream> {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                // Before the next conjunct, which may move the variables.
                for witness in self.condition(&mut both.left) {
                    let (left, op) = (both.left.take(), both.op);
                    let right = Expr::Verbatim(quote!({ #witness; true }));
                    both.left = Expr::Binary(Box::new(Binary { left, op, right }));
                }
                self.condition(&mut both.right)
            }
            Expr::Test(test) => {
                self.expr(&mut test.value);
                self.witnesses(&test.pattern)
            }
            other => {
                self.expr(other);
                Vec::new()
            }
        }
    }

    /// A send or a `do`.
    fn statement(&mut self, attributes: &[Attribute], expr: &mut Expr) -> TokenStream {
        expr.children_mut().into_iter().for_each(|it| self.expr(it));
        match expr {
            Expr::Send(send) => {
                if matches!(&send.target, Target::Effect { entity, .. } if !entity.is_asker()) {
                    self.outline.sends_to_others += 1;
                }
                let call = sends::emit(send, self.script.runtime);
                quote!({ #(#attributes)* #call; })
            }
            Expr::Do(action) => self.call(attributes, action),
            other => quote!(#other),
        }
    }

    fn call(&mut self, attributes: &[Attribute], action: &Do) -> TokenStream {
        let (runtime, call) = (self.script.runtime.at(action.keyword), &action.call);
        let (number, order) = (self.outline.calls, self.outline.next_order());
        self.outline.calls += 1;
        let [cx, world, draws] = [names::CX, names::WORLD, names::DRAWS].map(local);
        let leave = leave_if_waiting();
        quote_spanned!(generated_at(action.keyword)=> {
            #(#attributes)* #runtime::Action::call(#call, #number, #order, #cx, #world, #draws);
            #leave
        })
    }
}

/// Whether it is a call such as `world.emit(..)` whose argument needs the context too.
fn borrows_context_twice(call: &MethodCall) -> bool {
    let needs_context = |it: &Expr| Facts::of(it).has_any(&[Fact::Effects, Fact::Searches]);
    (call.receiver.as_name()).is_some_and(|name| name.is_world(WorldPart::Output))
        && call.args.first().is_some_and(needs_context)
}
