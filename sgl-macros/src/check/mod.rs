//! The rules that make a script independent of order, as far as syntax can tell.
//!
//! What breaks a rule is left in place if it is sound Rust, and becomes a [`Hole`] if not.

mod flow;
mod mutation;
mod sends;
mod transactions;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Lifetime, Member};

use self::transactions::is_request;
use crate::errors::{Errors, Hole, NO_MEMBER};
use crate::names::{self, Runtime};
use crate::tree::{
    Block, Expr, Item, Kind, MacroKind, Meaning, MethodCall, Name, Origin, Stmt, VariableId,
    WorldPart,
};

/// What the code at hand is directly inside.
#[derive(Clone, Default)]
struct Surroundings {
    in_closure: bool,
    in_loop: bool,
    loop_label: Option<Lifetime>,
}

struct Checker<'a> {
    kind: Kind,
    /// In a behaviour, where the parser has found each `loop` and `while` that may not stand.
    can_wait: bool,
    errors: &'a mut Errors,
    around: Surroundings,
    /// The variables reported as `mut`. Changing one is the same mistake.
    mutable: Vec<VariableId>,
}

/// Reports what is wrong with `item`.
pub fn item(item: &mut Item, runtime: &Runtime, errors: &mut Errors) {
    let before = errors.count();
    if item.kind == Kind::Transaction {
        transactions::parameters(item, runtime, errors);
    }
    let Some(body) = &mut item.body else { return };
    let mut checker = Checker {
        kind: item.kind,
        can_wait: item.behaviour.is_some(),
        errors,
        around: Surroundings::default(),
        mutable: Vec::new(),
    };
    body.params.iter().for_each(|it| checker.pattern(it));
    checker.block(&mut body.block);
    // An editor completes by comparing two expansions, which must agree up to the cursor.
    item.flaw = (item.flaw.take().or(errors.after(before))).filter(|_| !crate::editor::is_asking());
}

/// Whether it is `world.spawn`, `despawn` or `emit`, or a request.
fn is_output(call: &MethodCall) -> bool {
    (call.receiver.as_name()).is_some_and(|name| name.is_world(WorldPart::Output))
}

impl Checker<'_> {
    /// Whether the body may mutate and loop as it likes.
    fn is_plain_rust(&self) -> bool {
        matches!(self.kind, Kind::Update | Kind::Transaction)
    }

    /// Reports a statement that only a script's own flow may have.
    fn needs_script(&mut self, at: impl ToTokens, what: &str, instead: &str) -> Result<(), Hole> {
        let message = if self.kind == Kind::Transaction {
            format!(
                "a transaction cannot have {what}, as it only touches its parameters; change those with `=`, and leave the rest to the script that requests it"
            )
        } else if self.kind == Kind::Update {
            format!("an update cannot have {what}, as it only touches its own entity; {instead}")
        } else if self.around.in_closure {
            format!(
                "a closure cannot have {what}, as sgl cannot tell when it would run; use `for` or `if let` in place of the closure, or share the code as an action"
            )
        } else {
            return Ok(());
        };
        Err(self.errors.on(at, message))
    }

    fn within(&mut self, around: Surroundings, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.around, around);
        inside(self);
        self.around = outer;
    }

    fn block(&mut self, block: &mut Block) {
        for stmt in &mut block.stmts {
            match stmt {
                Stmt::Let(binding) => {
                    let parts = binding.value.iter_mut().map(|(_, value)| value);
                    (parts.chain(binding.otherwise.iter_mut().map(|(_, block)| block)))
                        .for_each(|part| self.expr(part));
                    self.pattern(&binding.pattern);
                }
                Stmt::Item(_) => {}
                Stmt::Expr(expr, _) => match expr {
                    Expr::Loop(inner) => {
                        if let Err(stand_in) = self.check_loop(inner) {
                            *expr = Expr::Verbatim(stand_in);
                        }
                    }
                    _ => self.statement(expr),
                },
            }
        }
    }

    /// An expression that stands as a statement, at the end of a block or as a match arm.
    fn statement(&mut self, expr: &mut Expr) {
        let verdict = match expr {
            Expr::Send(send) => self.check_send(send),
            Expr::Do(action) => self.check_do(action),
            Expr::MethodCall(call) if is_request(call) => match self.check_request(call) {
                Ok(()) => return self.children(expr),
                Err(hole) => Err(Expr::broken(Vec::new(), hole)),
            },
            Expr::MethodCall(call) if is_output(call) => return self.children(expr),
            Expr::Attributed(_, inner) => return self.statement(inner),
            Expr::Group(group) if group.delimiter == Delimiter::None => {
                return self.statement(&mut group.inner);
            }
            _ => return self.expr(expr),
        };
        if let Err(stand_in) = verdict {
            *expr = stand_in;
        }
    }

    fn children(&mut self, expr: &mut Expr) {
        (expr.children_mut().into_iter()).for_each(|child| self.expr(child));
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Err(hole) = self.check_expr(expr) {
            *expr = Expr::broken(Vec::new(), hole);
        }
    }

    fn check_expr(&mut self, expr: &mut Expr) -> Result<(), Hole> {
        if !self.is_plain_rust() && (self.check_mutation(expr)? || self.check_flow(expr)?) {
            return Ok(());
        }
        self.check_value(expr)?;
        match expr {
            Expr::Block(block) => self.block(block),
            Expr::Loop(inner) => {
                if let Err(stand_in) = self.check_loop(inner) {
                    *expr = Expr::Verbatim(quote::quote!({ #stand_in }));
                }
            }
            Expr::If(branch) => {
                self.expr(&mut branch.condition);
                self.block(&mut branch.then);
                (branch.otherwise.iter_mut()).for_each(|(_, otherwise)| self.expr(otherwise));
            }
            Expr::Test(test) => {
                self.expr(&mut test.value);
                self.pattern(&test.pattern);
            }
            Expr::Match(choice) => {
                self.expr(&mut choice.value);
                for arm in &mut choice.arms {
                    self.pattern(&arm.pattern);
                    arm.guard.iter_mut().for_each(|(_, guard)| self.expr(guard));
                    self.statement(&mut arm.body);
                }
            }
            Expr::Closure(closure) => {
                let around = Surroundings {
                    in_closure: true,
                    ..Surroundings::default()
                };
                closure.params.iter().for_each(|it| self.pattern(it));
                self.within(around, |this| this.expr(&mut closure.body));
            }
            Expr::Macro(_) | Expr::Matches(_) => self.check_macro(expr)?,
            Expr::Name(name) => self.check_use(name)?,
            _ => self.children(expr),
        }
        Ok(())
    }

    /// Refuses what has no value, where one is needed.
    fn check_value(&mut self, expr: &Expr) -> Result<(), Hole> {
        Err(match expr {
            Expr::Send(send) => self.errors.on(&send.whole_arrow, "`<-` is a send, which is a statement and has no value; to compare with a negative number, put a space: `x < -1`"),
            Expr::Do(action) => self.errors.at(action.keyword, "`do` has no value, as an action has no result; write it as a statement, and use a plain function for a value"),
            Expr::Field(field)
                if !crate::editor::is_asking()
                    && matches!(&field.member, Member::Named(name) if name == names::MISSING) =>
            {
                self.errors.on(&field.member, NO_MEMBER)
            }
            Expr::MethodCall(call) if is_request(call) && self.around.in_closure => {
                return self.check_request(call);
            }
            Expr::MethodCall(call) if is_request(call) => self.errors.on(&call.method, "a request has no value, as its transaction runs when the tick ends; write it as a statement, and have the transaction store or `emit` its result"),
            Expr::MethodCall(call) if is_output(call) && call.method == "spawn" && !self.around.in_closure => self.errors.on(&call.method, "`world.spawn` gives no id here, as it takes effect at the end of the tick; to keep the id, spawn in a transaction and `request` that\nhelp: otherwise write it as a statement, and the host finds the id in the tick's `Outcome`"),
            Expr::MethodCall(call) if is_output(call) && !self.around.in_closure => {
                let message = format!(
                    "`world.{}` has no value, as it takes effect at the end of the tick; write it as a statement, and find the result in the tick's `Outcome`",
                    call.method
                );
                self.errors.on(&call.method, message)
            }
            _ => return Ok(()),
        })
    }

    /// A macro may do anything with its arguments, so only the names in them are checked.
    fn check_macro(&mut self, expr: &Expr) -> Result<(), Hole> {
        let is_opaque = matches!(expr, Expr::Macro(call) if call.kind == MacroKind::Opaque);
        let mut verdict = Ok(());
        expr.for_each(&mut |part| {
            if let (Expr::Name(name), Ok(())) = (part, &verdict)
                && (!is_opaque || matches!(name.meaning, Meaning::World(_)))
            {
                verdict = self.check_use(name);
            }
        });
        verdict
    }

    fn check_use(&mut self, name: &Name) -> Result<(), Hole> {
        let ident = &name.ident;
        let message = if let Some(Origin::Accumulator(_)) = name.origin() {
            format!(
                "`{ident}` is write-only inside its loop, as its value so far would depend on order; read it after the loop, or in a second block: `in {{ .. }}`"
            )
        } else if matches!(name.meaning, Meaning::World(_))
            && self.around.in_closure
            && !self.is_plain_rust()
        {
            "a closure cannot use `world`, as sgl cannot tell when it would run; call it outside the closure, with `let`, `if let` or `for`".to_owned()
        } else {
            return Ok(());
        };
        Err(self.errors.on(ident, message))
    }
}

/// One token at `span`, to report an error on.
fn token_at(span: proc_macro2::Span) -> TokenStream {
    TokenTree::from(Ident::new("_", span)).into()
}
