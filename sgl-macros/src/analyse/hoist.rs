//! Finds what a kernel should work out once for each entity, and not for each pair.
//!
//! A call, a lookup in a table or a `match` in the body keeps a kernel scalar. If it reads only one
//! entity, it can be *hoisted*: worked out as that entity is copied, behind the conditions on it alone.

use std::collections::HashSet;
use std::ptr;

use quote::ToTokens;
use syn::BinOp;

use super::caution::{Caution, is_selective};
use super::flow::{Flow, Located, Position, Step, StepKind};
use super::{Depends, Facts, vocabulary};
use crate::tokens::has_attributes;
use crate::tree::{Block, Expr, Let, Match, MethodCall, Name, Pattern, Stmt};

/// Each is replayed with its conditions and takes room in every lane, so huge bodies do without.
const MOST_HOISTS: usize = 48;
const MOST_STEPS: usize = 96;

pub struct Hoist<'a> {
    pub value: Located<'a>,
    /// The entity that it is worked out for. Constants count as the asker's.
    pub side: Depends,
    /// The conditions that it is worked out behind.
    pub guards: Vec<usize>,
    /// Whether other conditions may keep the body from ever needing it.
    pub is_early: bool,
    /// If it is the whole value of a `let`, that step. What the body reads of its variables is then
    /// hoisted in its place, as a struct may not fit a lane where its fields do. So is whether its pattern fits.
    pub binding: Option<usize>,
}

pub struct Hoists<'a> {
    /// Unlike the loop's own, it also has the conditions inside expressions.
    pub flow: Flow<'a>,
    pub all: Vec<Hoist<'a>>,
    /// The bodies of the block's functions that stand in for their calls.
    opened: Vec<&'a Expr>,
    /// All parts of the loop's body, and of the functions being looked into. A condition from any other function cannot be replayed.
    written: HashSet<*const Expr>,
}

/// Whether its receiver is a field or an item, which it may take by reference.
fn may_borrow_a_part(call: &MethodCall) -> bool {
    let receiver = call.receiver.peel();
    let is_part = matches!(receiver, Expr::Field(_)) || receiver.as_index().is_some();
    is_part && !vocabulary::gives_numbers(call)
}

/// Whether it declares a closure that leaves a parameter's type open. A kernel has to keep the calls that settle it.
fn is_typed_by_its_calls(step: &Step<'_>) -> bool {
    matches!(step.value().map(|it| it.expr.peel()), Some(Expr::Closure(closure))
        if !closure.params.iter().all(Pattern::has_whole_type))
}

impl<'a> Hoists<'a> {
    pub fn none(of: &Flow<'a>) -> Self {
        Self {
            flow: Flow::empty(of.source, of.roles),
            all: Vec::new(),
            opened: Vec::new(),
            written: HashSet::new(),
        }
    }

    pub fn of(flow: &Flow<'a>) -> Self {
        let (mut this, source) = (Self::none(flow), flow.source);
        // A copy of some part would not be under an `allow` that is around it.
        let has_lint_levels = has_attributes(source.body.to_token_stream());
        // A kernel runs the body of such a function, whether or not that has been looked into.
        let lends_views =
            |expr: &Expr| expr.contains(|it| flow.roles.body_given_a_view(it).is_some());
        if flow.steps.len() <= MOST_STEPS
            && !has_lint_levels
            && !source.body.children().into_iter().any(lends_views)
        {
            source.body.for_each(&mut |it| _ = this.written.insert(it));
            this.block(&source.body, None);
        }
        match this.all.len() {
            ..=MOST_HOISTS => this,
            _ => Self::none(flow),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.opened.is_empty()
    }

    /// The number of the hoist that has `expr` itself as its value.
    pub fn number_of(&self, expr: &Expr) -> Option<usize> {
        self.all.iter().position(|it| ptr::eq(it.value.expr, expr))
    }

    /// The number of the hoisted `let` that declares `name`.
    pub fn binder_of(&self, name: &Name) -> Option<usize> {
        let declares =
            |step: usize| (self.flow.steps[step].pattern()).is_some_and(|it| it.declares(name));
        (self.all.iter()).position(|it| it.binding.is_some_and(declares))
    }

    /// The body of the function that `expr` calls, if that stands in for the call.
    pub fn opened<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let Expr::Call(call) = expr else { return None };
        (call.inlined.as_ref()).filter(|&body| self.opened.iter().any(|&it| ptr::eq(it, body)))
    }

    /// Whether a part of `expr` that stays in the kernel passes `test`.
    pub fn leaves(&self, expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
        let mut parts = expr.children();
        if let Expr::Call(call) = expr {
            parts = call.inlined.as_ref().map_or(parts, |body| vec![body]);
        }
        self.number_of(expr).is_none()
            && (test(expr) || parts.into_iter().any(|it| self.leaves(it, test)))
    }

    fn block(&mut self, block: &'a Block, mut at: Position) {
        if block.stmts.iter().any(Stmt::is_item) {
            at = self.flow.push(at, StepKind::Items(block), Depends::Nothing);
        }
        for stmt in &block.stmts {
            at = match stmt {
                Stmt::Item(_) => at,
                Stmt::Let(binding) => self.let_statement(binding, at),
                Stmt::Expr(expr, semicolon) => {
                    match semicolon {
                        Some(_) => self.parts(expr.peel(), at),
                        None => self.branch(expr, at),
                    }
                    self.flow.after(expr, at)
                }
            };
        }
    }

    fn let_statement(&mut self, binding: &'a Let, at: Position) -> Position {
        let Some((_, expr)) = &binding.value else {
            return at;
        };
        let is_refutable = binding.otherwise.is_some();
        let after = self.flow.binding(at, &binding.pattern, expr, is_refutable);
        // One from before the loop is quick, and unlikely to fit a lane.
        if !(binding.pattern.variables.iter())
            .any(|it| self.flow.source.outer_variables.contains(&it.id))
        {
            self.binding(expr, at, after);
        }
        after
    }

    /// For the value of a `let` of any kind, which leads from `at` to `after`.
    fn binding(&mut self, expr: &'a Expr, at: Position, after: Position) {
        let step = after.filter(|_| after != at).map(|it| &self.flow.steps[it]);
        let can_go = (step.and_then(Step::pattern)).is_some_and(|it| {
            !it.variables.is_empty() && it.doubtful.is_empty() && !self.borrows_from(it)
        });
        match self.hoist(Located { expr, at }).filter(|_| can_go) {
            Some(hoist) => self.all.push(Hoist {
                binding: after,
                ..hoist
            }),
            None => self.expr(expr, at),
        }
    }

    /// Whether the body borrows from a variable of `pattern`. A borrow of a copy may not live long enough.
    fn borrows_from(&self, pattern: &Pattern) -> bool {
        let is_variable = |it: &Expr| it.as_name().is_some_and(|it| pattern.declares(it));
        let borrows = |expr: &Expr| match expr {
            Expr::MethodCall(call) => {
                may_borrow_a_part(call)
                    && !call.args.is_empty()
                    && call.receiver.contains(is_variable)
            }
            _ => matches!(expr, Expr::Reference(_)) && expr.contains(is_variable),
        };
        (self.flow.source.body.children().into_iter()).any(|it| it.contains(borrows))
    }

    /// For the value of a whole branch. A call there may be one that never returns.
    fn branch(&mut self, expr: &'a Expr, at: Position) {
        match expr.peel() {
            call @ (Expr::Call(_) | Expr::MethodCall(_)) => self.parts(call, at),
            _ => self.expr(expr, at),
        }
    }

    /// For what has to stay where it is, or is unlikely to fit a lane and so would spoil all other hoists.
    fn place(&mut self, expr: &'a Expr, at: Position) {
        match expr.peel() {
            Expr::Field(field) => self.place(&field.base, at),
            other => self.parts(other, at),
        }
    }

    fn expr(&mut self, expr: &'a Expr, at: Position) {
        // Operators are quick, and the arms of a branch may need what surrounds it to agree on a type.
        let can_be_whole = match expr {
            Expr::Call(call) => !vocabulary::is_constructor(call),
            Expr::MethodCall(_) | Expr::Field(_) | Expr::Cast(_) => true,
            _ => expr.as_index().is_some_and(|it| !it.index.is_range()),
        };
        match (can_be_whole.then(|| self.hoist(Located { expr, at }))).flatten() {
            Some(hoist) => self.all.push(hoist),
            None => self.parts(expr, at),
        }
    }

    fn parts(&mut self, expr: &'a Expr, at: Position) {
        match expr {
            Expr::Block(block) => self.block(block, at),
            Expr::If(branch) => {
                self.expr(&branch.condition, at);
                let then = self.flow.given(at, &branch.condition, true);
                self.block(&branch.then, then);
                if let Some(otherwise) = branch.otherwise() {
                    let at = self.flow.given(at, &branch.condition, false);
                    self.expr(otherwise, at);
                }
            }
            Expr::Match(choice) => self.choice(choice, at),
            Expr::Binary(it) if it.is_logical() => {
                self.expr(&it.left, at);
                let at = (self.flow).given(at, &it.left, matches!(it.op, BinOp::And(_)));
                self.expr(&it.right, at);
            }
            // What is compared for equality is mostly an enum.
            Expr::Binary(it) if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
                match self.hoist(Located { expr, at }) {
                    Some(hoist) => self.all.push(hoist),
                    None => self.in_turn(expr, |this, it| this.place(it, at)),
                }
            }
            Expr::Test(test) => {
                let after = self.flow.binding(at, &test.pattern, &test.value, true);
                self.binding(&test.value, at, after);
            }
            Expr::Send(send) if send.only_key_decides() => {
                let key = send
                    .key
                    .iter()
                    .filter(|_| Facts::of(&send.value).only_computes());
                key.for_each(|key| self.expr(&key.expr, at));
            }
            Expr::Matches(test) => self.place(&test.value, at),
            Expr::Reference(it) => self.place(&it.value, at),
            Expr::MethodCall(call) if may_borrow_a_part(call) => {
                self.in_turn(expr, |this, it| match ptr::eq(it, &call.receiver) {
                    true => this.place(it, at),
                    false => this.expr(it, at),
                });
            }
            Expr::Closure(_) | Expr::Macro(_) | Expr::Loop(_) | Expr::Do(_) | Expr::Broken(_) => {}
            Expr::Other(other) => match expr.as_index() {
                Some(lookup) => {
                    self.place(lookup.table, at);
                    if Facts::of(lookup.table).only_computes() {
                        self.expr(lookup.index, at);
                    }
                }
                None if other.is_plain_value() => self.in_turn(expr, |this, it| this.expr(it, at)),
                None => {}
            },
            _ => {
                self.in_turn(expr, |this, it| this.expr(it, at));
                if let Expr::Call(call) = expr
                    && let Some(body) = &call.inlined
                    && call.is_exact
                    && Facts::of(expr).is_pure()
                {
                    self.function(body, at);
                }
            }
        }
    }

    /// Lets the body of one of the block's functions stand in for its call, if it has something to hoist, or
    /// a `match`, which a kernel may then rewrite. That body repeats arguments and has no `let`s, so it must
    /// neither move a variable nor borrow a temporary.
    fn function(&mut self, body: &'a Expr, at: Position) {
        let (hoisted, opened) = (self.all.len(), self.opened.len());
        body.for_each(&mut |it| _ = self.written.insert(it));
        self.expr(body, at);
        body.for_each(&mut |it| _ = self.written.remove(&ptr::from_ref(it)));
        let is_in_doubt = |expr: &Expr| match expr {
            Expr::Coerced(ty, argument) => {
                let is_moved = argument.root().is_some_and(|it| self.flow.is_local(it));
                is_moved && !vocabulary::is_copied_type(ty)
            }
            Expr::MethodCall(call) => !vocabulary::gives_numbers(call),
            Expr::Call(call) => !vocabulary::is_arithmetic_function(call) && call.inlined.is_none(),
            _ => matches!(expr, Expr::Reference(_)),
        };
        let is_match = |expr: &Expr| match expr {
            Expr::Matches(test) => test.is_of_several(),
            _ => matches!(expr, Expr::Match(_)),
        };
        if self.leaves(body, &is_in_doubt) {
            self.all.truncate(hoisted);
            self.opened.truncate(opened);
        } else if self.all.len() > hoisted || self.leaves(body, &is_match) {
            self.opened.push(body);
        }
    }

    /// Visits the operands of `expr`, up to the first that may skip the rest.
    fn in_turn(&mut self, expr: &'a Expr, visit: impl Fn(&mut Self, &'a Expr)) {
        for operand in expr.children() {
            visit(self, operand);
            if !Facts::of(operand).only_computes() {
                return;
            }
        }
    }

    fn choice(&mut self, choice: &'a Match, mut at: Position) {
        self.place(&choice.value, at);
        for arm in &choice.arms {
            let mut inside = self.flow.enter_arm(at, &choice.value, arm);
            if let Some((_, guard)) = &arm.guard {
                self.expr(guard, inside);
                inside = self.flow.given(inside, guard, true);
            }
            self.branch(&arm.body, inside);
            at = self.flow.pass_arm(at, &choice.value, arm);
        }
    }

    /// `None` unless that is worth it, and safe.
    fn hoist(&self, value: Located<'a>) -> Option<Hoist<'a>> {
        let flow = &self.flow;
        let is_variable = |name: &&Name| name.is_asker() || name.variable().is_some();
        if !value.expr.contains(vocabulary::may_stay_scalar)
            || matches!(value.expr.peel(), Expr::Closure(_))
            || !Facts::of(value.expr).free.iter().any(is_variable)
            || (flow.binders(value)).any(|step| is_typed_by_its_calls(&flow.steps[step]))
        {
            return None;
        }
        let side = match flow.depends(value) {
            Depends::Element => Depends::Element,
            Depends::Asker | Depends::Nothing => Depends::Asker,
            Depends::Both | Depends::Unknown => return None,
        };
        let conditions = flow.path_to(value.at).into_iter();
        let (guards, others): (Vec<_>, Vec<_>) = conditions
            .filter(|&step| flow.steps[step].is_condition())
            .partition(|&step| [side, Depends::Nothing].contains(&flow.steps[step].depends));
        let is_written = |it: Located<'_>| self.written.contains(&ptr::from_ref(it.expr));
        if !(guards.iter()).all(|&step| flow.steps[step].value().is_some_and(is_written)) {
            return None;
        }
        let hoist = Hoist {
            is_early: others.iter().any(|&step| is_selective(&flow.steps[step])),
            value,
            side,
            guards,
            binding: None,
        };
        (Caution { flow, value, side }.allows(&hoist.guards, &others)).then_some(hoist)
    }
}
