//! A behaviour's body as blocks of steps. A statement that cannot wait stays one step.

use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Label, Pat, Stmt};

use super::exits::{Exit, Exits, LapEnd};
use super::identity::Namer;
use super::leaves::{Leaf, Misplacement, Target, diverges, has_flow};
use super::locals::{self, Binding};
use super::waits::{self, Length};
use crate::errors::Errors;
use crate::parse::build::{outer_attributes, take};

/// Just before a step, or at the end of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub block: usize,
    pub at: usize,
}

impl Place {
    pub fn start_of(block: usize) -> Self {
        Self { block, at: 0 }
    }

    pub fn next(self) -> Self {
        Self {
            at: self.at + 1,
            ..self
        }
    }
}

/// The body is block 0.
pub struct Flow {
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
    /// The place of each wait.
    pub waits: Vec<Place>,
}

pub struct Block {
    pub role: Role,
    /// The variables of the patterns that lead into it.
    pub variables: Vec<Ident>,
    /// They are in scope in all of it.
    pub items: Vec<syn::Item>,
    pub steps: Vec<Step>,
}

/// What a block is a part of, and so what follows its end.
#[derive(Clone, Copy)]
pub enum Role {
    Body,
    /// A part of the step at this place.
    Branch(Place),
    /// The same, but it ends in the value of the `let` at `binding`.
    Value {
        step: Place,
        binding: Place,
    },
    /// What follows `else` in the `let` at this place.
    Otherwise(Place),
    Lap(usize),
}

pub struct Step {
    pub kind: Kind,
    pub exits: Exits,
}

pub enum Kind {
    Plain(Stmt),
    Let(Box<Binding>),
    /// The value of the `let` at this place.
    Value(Expr, Place),
    Wait(Wait),
    Block(usize),
    If {
        condition: Expr,
        then: usize,
        otherwise: Option<usize>,
    },
    Match {
        value: Expr,
        arms: Vec<Arm>,
    },
    Loop(usize),
}

pub struct Arm {
    pub attributes: Vec<Attribute>,
    /// With its guard.
    pub pattern: Pat,
    pub body: usize,
}

pub struct Wait {
    pub length: Length,
    pub variant: Ident,
}

pub struct Loop {
    pub place: Place,
    pub keyword: Span,
    pub head: Head,
    pub body: usize,
    /// The `let` that gets the value of its `break`.
    pub binding: Option<Place>,
    /// Whether a lap can start in a later run than the loop did.
    pub spans_runs: bool,
}

pub enum Head {
    /// A labelled block.
    Once,
    /// With the variant of its implied wait.
    Forever(Ident),
    While(Expr, Ident),
    For(Pat, Expr),
}

impl Flow {
    pub fn of(body: syn::Block, namer: Namer, errors: &mut Errors) -> Self {
        let mut builder = Builder {
            flow: Self {
                blocks: Vec::new(),
                loops: Vec::new(),
                waits: Vec::new(),
            },
            targets: Vec::new(),
            namer,
            errors,
        };
        builder.block(body.stmts, Role::Body, Vec::new());
        builder.flow
    }

    pub fn step(&self, place: Place) -> Option<&Step> {
        self.blocks[place.block].steps.get(place.at)
    }

    /// `place`, and the places of the steps around it, outermost first.
    pub fn path_to(&self, place: Place) -> Vec<Place> {
        let owner = |inner: &Place| match self.blocks[inner.block].role {
            Role::Body => None,
            Role::Branch(step) | Role::Value { step, .. } | Role::Otherwise(step) => Some(step),
            Role::Lap(number) => Some(self.loops[number].place),
        };
        let mut path: Vec<_> = std::iter::successors(Some(place), owner).collect();
        path.reverse();
        path
    }

    /// The loops around `place`, outermost first.
    pub fn loops_around(&self, place: Place) -> impl Iterator<Item = usize> {
        let lap = |outer: Place| match self.blocks[outer.block].role {
            Role::Lap(number) => Some(number),
            _ => None,
        };
        self.path_to(place).into_iter().filter_map(lap)
    }
}

struct Builder<'a> {
    flow: Flow,
    targets: Vec<Target>,
    namer: Namer,
    errors: &'a mut Errors,
}

fn unit() -> Expr {
    syn::parse_quote!(())
}

/// The statements of `expr`, as a block would have them.
fn statements(expr: Expr) -> Vec<Stmt> {
    match expr {
        Expr::Block(inner) if inner.label.is_none() && inner.attrs.is_empty() => inner.block.stmts,
        other => vec![Stmt::Expr(other, None)],
    }
}

/// Without the invisible brackets around an argument of a `macro_rules!`.
fn ungrouped(mut expr: &mut Expr) -> &mut Expr {
    while let Expr::Group(group) = expr {
        expr = &mut group.expr;
    }
    expr
}

/// Whether `expr` is taken apart into steps.
fn is_compound(expr: &mut Expr) -> bool {
    let expr = ungrouped(expr);
    let has_blocks = matches!(
        expr,
        Expr::Block(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::Loop(_)
            | Expr::While(_)
            | Expr::ForLoop(_)
    );
    waits::is_wait(expr) || (has_blocks && has_flow(expr))
}

/// Whether it ends in a value that may be more than `()`.
fn has_value(stmt: &mut Stmt) -> bool {
    match stmt {
        Stmt::Expr(expr, None) => {
            let expr = ungrouped(expr);
            !matches!(expr, Expr::While(_) | Expr::ForLoop(_)) && !waits::is_wait(expr)
        }
        Stmt::Macro(call) => call.semi_token.is_none(),
        _ => false,
    }
}

impl Builder<'_> {
    fn leaf(&mut self, visit: impl FnOnce(&mut Leaf<'_>)) -> Exits {
        let mut leaf = Leaf {
            targets: self.targets.clone(),
            exits: Exits::next(),
            errors: self.errors,
            place: Misplacement::Expression,
        };
        visit(&mut leaf);
        leaf.exits
    }

    fn operand(&mut self, expr: &mut Expr) -> Exits {
        self.leaf(|leaf| leaf.visit_expr_mut(expr))
    }

    fn block(&mut self, mut stmts: Vec<Stmt>, role: Role, variables: Vec<Ident>) -> (usize, Exits) {
        let block = self.flow.blocks.len();
        self.flow.blocks.push(Block {
            role,
            variables,
            items: Vec::new(),
            steps: Vec::new(),
        });
        let binding = match role {
            Role::Value { binding, .. } => Some(binding),
            _ => None,
        };
        let value = stmts.pop_if(|last| binding.is_some() && has_value(last));
        let mut exits = Exits::next();
        for stmt in stmts {
            match stmt {
                Stmt::Item(item) if !matches!(item, syn::Item::Macro(_)) => {
                    self.flow.blocks[block].items.push(item);
                }
                stmt => exits = exits.then(self.add_step(block, stmt, None)),
            }
        }
        if binding.is_some() && exits.goes_on() {
            let value = value.unwrap_or(Stmt::Expr(unit(), None));
            exits = exits.then(self.add_step(block, value, binding));
        }
        locals::choose_kept(&mut self.flow.blocks[block].steps);
        (block, exits)
    }

    /// `binding` is the `let` that gets the statement's value.
    fn add_step(&mut self, block: usize, stmt: Stmt, binding: Option<Place>) -> &Exits {
        let at = self.flow.blocks[block].steps.len();
        let step = self.step(stmt, Place { block, at }, binding);
        self.flow.blocks[block].steps.push(step);
        &self.flow.blocks[block].steps[at].exits
    }

    fn step(&mut self, mut stmt: Stmt, place: Place, binding: Option<Place>) -> Step {
        if let Stmt::Local(local) = stmt {
            return self.binding(local, place);
        }
        if let Stmt::Expr(expr, _) = &mut stmt
            && is_compound(expr)
        {
            return self.compound(take(ungrouped(expr)), place, binding);
        }
        let mut exits = self.leaf(|leaf| leaf.visit_stmt_mut(&mut stmt));
        if diverges(&stmt) {
            exits.any.remove(&Exit::Next);
        }
        let kind = match (stmt, binding) {
            (Stmt::Expr(value, _), Some(binding)) => Kind::Value(value, binding),
            (call, Some(binding)) => Kind::Value(Expr::Verbatim(quote::quote!(#call)), binding),
            (stmt, None) => Kind::Plain(stmt),
        };
        Step { kind, exits }
    }

    fn binding(&mut self, mut local: syn::Local, place: Place) -> Step {
        let (mut exits, mut value, mut otherwise) = (Exits::next(), None, None);
        if let Some(init) = &mut local.init {
            if is_compound(&mut init.expr) {
                let role = Role::Value {
                    step: place,
                    binding: place,
                };
                let (block, inside) =
                    self.block(statements(take(&mut init.expr)), role, Vec::new());
                (value, exits) = (Some(block), inside);
            } else {
                exits = self.operand(&mut init.expr);
            }
            if let Some((_, block)) = init.diverge.take() {
                let (block, mut inside) =
                    self.block(statements(*block), Role::Otherwise(place), Vec::new());
                inside.any.remove(&Exit::Next);
                inside.resumed.remove(&Exit::Next);
                (otherwise, exits) = (Some(block), exits.or(&inside));
            }
        }
        if exits.has_wait {
            self.refuse_conditions(&local.attrs);
        }
        let binding = Binding::new(local, value, otherwise);
        if exits.resumes() {
            binding.require_type(self.errors);
        }
        Step {
            kind: Kind::Let(Box::new(binding)),
            exits,
        }
    }

    fn refuse_conditions(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            if crate::tokens::is_cfg(attribute) {
                self.errors.on(attribute, "a statement that may wait cannot have a `cfg`, as its waits are variants of the behaviour's enum; put it in `if cfg!(..) { .. }`");
            } else if attribute.path().is_ident("indexed") {
                self.errors.on(
                    attribute,
                    "only a loop over an entity type can be indexed; remove `#[indexed]`",
                );
            }
        }
    }

    fn compound(&mut self, mut expr: Expr, place: Place, binding: Option<Place>) -> Step {
        self.refuse_conditions(&outer_attributes(&mut expr));
        let role = binding.map_or(Role::Branch(place), |binding| Role::Value {
            step: place,
            binding,
        });
        let repeat = |label, keyword, head, body| {
            let inner = Loop {
                place,
                keyword,
                head,
                body: 0,
                binding,
                spans_runs: false,
            };
            (label, inner, body)
        };
        let (label, inner, body) = match expr {
            Expr::If(branch) => return self.branch(branch, role),
            Expr::Match(choice) => return self.choice(choice, role),
            Expr::Block(inner) if inner.label.is_none() => {
                let (block, exits) = self.block(inner.block.stmts, role, Vec::new());
                let kind = Kind::Block(block);
                return Step { kind, exits };
            }
            Expr::Block(inner) => repeat(inner.label, inner.block.span(), Head::Once, inner.block),
            Expr::Loop(inner) => {
                let head = Head::Forever(self.namer.lap());
                repeat(inner.label, inner.loop_token.span, head, inner.body)
            }
            Expr::While(inner) => {
                let head = Head::While(*inner.cond, self.namer.lap());
                repeat(inner.label, inner.while_token.span, head, inner.body)
            }
            Expr::ForLoop(inner) => {
                self.refuse_conditions(&inner.attrs);
                let head = Head::For(*inner.pat, *inner.expr);
                repeat(inner.label, inner.for_token.span, head, inner.body)
            }
            wait => return self.wait(wait, place),
        };
        self.any_loop(label, inner, body)
    }

    fn wait(&mut self, expr: Expr, place: Place) -> Step {
        let Some(waits::Written {
            mut length, name, ..
        }) = waits::read(&expr)
        else {
            let kind = Kind::Plain(Stmt::Expr(unit(), None));
            return Step {
                kind,
                exits: Exits::next(),
            };
        };
        let exits = match &mut length {
            Length::Runs(count) => self.operand(count).then(&Exits::of_wait()),
            Length::Until(condition) => Exits::of_wait().then(&self.operand(condition)),
        };
        self.flow.waits.push(place);
        let variant = self.namer.wait(name, self.errors);
        let kind = Kind::Wait(Wait { length, variant });
        Step { kind, exits }
    }

    fn branch(&mut self, branch: syn::ExprIf, role: Role) -> Step {
        let mut condition = *branch.cond;
        let before = self.operand(&mut condition);
        let variables = locals::bound_by(&mut condition);
        let (then, exits) = self.block(branch.then_branch.stmts, role, variables);
        let stmts = match (branch.else_branch, role) {
            (Some((_, otherwise)), _) => Some(statements(*otherwise)),
            (None, Role::Value { .. }) => Some(Vec::new()),
            (None, _) => None,
        };
        let (otherwise, other_exits) = stmts.map(|it| self.block(it, role, Vec::new())).unzip();
        Step {
            exits: before.then(&exits.or(&other_exits.unwrap_or_else(Exits::next))),
            kind: Kind::If {
                condition,
                then,
                otherwise,
            },
        }
    }

    fn choice(&mut self, choice: syn::ExprMatch, role: Role) -> Step {
        let (mut value, mut exits, mut arms) = (*choice.expr, Exits::default(), Vec::new());
        let before = self.operand(&mut value);
        for arm in choice.arms {
            let mut pattern = arm.pat;
            let guard = self.leaf(|leaf| leaf.visit_pat_mut(&mut pattern));
            let variables = locals::bound_by_arm(&mut pattern);
            let (body, inside) = self.block(statements(*arm.body), role, variables);
            exits = exits.or(&guard.then(&inside));
            arms.push(Arm {
                attributes: arm.attrs,
                pattern,
                body,
            });
        }
        Step {
            exits: before.then(&exits),
            kind: Kind::Match { value, arms },
        }
    }

    fn any_loop(&mut self, label: Option<Label>, mut inner: Loop, mut body: syn::Block) -> Step {
        let number = self.flow.loops.len();
        let before = match &mut inner.head {
            Head::For(_, range) => self.operand(range),
            _ => Exits::next(),
        };
        self.targets.push(Target {
            label: label.map(|label| label.name),
            is_loop: !matches!(inner.head, Head::Once),
            number: Some(number),
        });
        let (mut test, mut variables, mut lap_end) = (Exits::next(), Vec::new(), LapEnd::MayWait);
        match &mut inner.head {
            Head::Once => self.break_with_value(&mut body),
            Head::Forever(_) => {}
            Head::While(condition, _) => {
                test = self.operand(condition).with(Exit::Break(number));
                variables = locals::bound_by(condition);
            }
            Head::For(..) => (test, lap_end) = (test.with(Exit::Break(number)), LapEnd::GoesOn),
        }
        // The body is the next block to be made.
        inner.body = self.flow.blocks.len();
        self.flow.loops.push(inner);
        let (_, lap) = self.block(body.stmts, Role::Lap(number), variables);
        self.targets.pop();
        let (exits, spans_runs) = test.then(&lap).repeated(number, lap_end);
        self.flow.loops[number].spans_runs = spans_runs;
        Step {
            kind: Kind::Loop(number),
            exits: before.then(&exits),
        }
    }

    /// Ends a labelled block with a `break`, which makes it a loop without a second lap.
    fn break_with_value(&mut self, body: &mut syn::Block) {
        let mut value = body.stmts.pop_if(has_value);
        if let Some(Stmt::Expr(expr, _)) = &mut value
            && is_compound(expr)
        {
            body.stmts.extend(value.take());
        }
        let label = self.targets.last().and_then(|target| target.label.clone());
        body.stmts.push(syn::parse_quote!(break #label (#value);));
    }
}
