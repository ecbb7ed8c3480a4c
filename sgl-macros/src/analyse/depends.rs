//! What a value may differ by, and what each variable outside a loop is to that loop.

use std::collections::{HashMap, HashSet};
use std::ops::BitOr;

use super::facts::Facts;
use crate::tree::{Body, Expr, Kind, Meaning, Name, Pattern, Stmt, VariableId, WorldPart};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depends {
    Nothing,
    Asker,
    Element,
    Both,
    /// On something that cannot be computed anywhere but in its place.
    Unknown,
}

impl Depends {
    pub fn on_asker(self) -> bool {
        !matches!(self, Self::Nothing | Self::Element)
    }

    pub fn on_element(self) -> bool {
        !matches!(self, Self::Nothing | Self::Asker)
    }

    pub fn is_one_sided(self) -> bool {
        !(self.on_asker() && self.on_element())
    }

    /// Whether the two have a side in common.
    pub fn overlaps(self, other: Self) -> bool {
        (self.on_asker() && other.on_asker()) || (self.on_element() && other.on_element())
    }
}

impl BitOr for Depends {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Both,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A parameter of a step: the same for all askers, and `Sync`.
    Parameter,
    /// A local that is the same for all askers.
    Constant,
    /// It may differ between askers. That is true of any variable, so it is the default.
    Varying,
    /// Which traits a closure has is not known in time to pick code by them.
    Closure,
}

/// The roles of one body's variables.
pub struct Roles {
    listed: HashMap<VariableId, Role>,
    unlisted: Role,
    /// The parameters whose type is spelt `Ref`.
    views: HashSet<VariableId>,
}

impl Roles {
    fn new(params: &[Pattern], unlisted: Role) -> Self {
        let views = params.iter().filter(|it| it.view_type().is_some());
        Self {
            listed: HashMap::new(),
            unlisted,
            views: views.filter_map(|it| Some(it.as_variable()?.id)).collect(),
        }
    }

    /// For a method, in which only `asker` stands for something that can be read.
    pub fn of_method(params: &[Pattern], asker: Option<&Pattern>) -> Self {
        let mut roles = Self::new(params, Role::Closure);
        asker.inspect(|it| roles.set(it, Role::Varying));
        roles
    }

    pub fn is_view(&self, name: &Name) -> bool {
        !name.follows_macro
            && name
                .variable()
                .is_some_and(|it| self.views.contains(&it.id))
    }

    /// The body of the block's function that `expr` calls, if it passes a parameter that is a view.
    pub fn body_given_a_view<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let Expr::Call(call) = expr else { return None };
        let is_view = |it: &Expr| it.as_name().is_some_and(|it| self.is_view(it));
        let is_function = call
            .callee
            .as_name()
            .is_some_and(|it| it.variable().is_none());
        (call.inlined.as_ref()).filter(|_| is_function && call.args.iter().any(is_view))
    }

    pub fn of(kind: Kind, body: &Body) -> Self {
        let mut roles = Self::new(&body.params, Role::Varying);
        // An action's arguments differ from call to call.
        if kind != Kind::Action {
            (body.params.iter()).for_each(|param| roles.set(param, Role::Parameter));
        }
        roles.statements(&body.block.stmts);
        roles
    }

    /// `None` if `name` is not a variable.
    pub fn get(&self, name: &Name) -> Option<Role> {
        let role = self.listed.get(&name.variable()?.id).copied();
        Some(match role.unwrap_or(self.unlisted) {
            role if role == Role::Closure || !name.follows_macro => role,
            _ => Role::Varying,
        })
    }

    /// For a name that is declared outside the loop at hand.
    pub fn depends(&self, name: &Name) -> Depends {
        match (&name.meaning, self.get(name)) {
            (Meaning::Asker, _) | (_, Some(Role::Varying)) => Depends::Asker,
            (Meaning::Item | Meaning::World(WorldPart::Reader), _)
            | (_, Some(Role::Parameter | Role::Constant)) => Depends::Nothing,
            _ => Depends::Unknown,
        }
    }

    /// Whether `expr` has one value for all askers.
    pub fn is_shared(&self, expr: &Expr) -> bool {
        let facts = Facts::of(expr);
        facts.is_pure() && (facts.free.iter()).all(|name| self.depends(name) == Depends::Nothing)
    }

    fn set(&mut self, pattern: &Pattern, role: Role) {
        (self.listed).extend(pattern.variables.iter().map(|it| (it.id, role)));
    }

    fn bind(&mut self, pattern: &Pattern, value: &Expr) {
        let facts = Facts::of(value);
        let is_constant =
            |name: &&Name| !name.follows_macro && self.depends(name) == Depends::Nothing;
        if matches!(value.peel(), Expr::Closure(_)) {
            self.set(pattern, Role::Closure);
        } else if facts.is_pure() && facts.free.iter().all(is_constant) {
            self.set(pattern, Role::Constant);
        }
    }

    fn statements(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            stmt.children().into_iter().for_each(|it| self.expr(it));
            if let Stmt::Let(binding) = stmt
                && let Some((_, value)) = &binding.value
            {
                self.bind(&binding.pattern, value);
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Test(test) => self.bind(&test.pattern, &test.value),
            // With alternatives, a guard decides which values the names get.
            Expr::Match(choice) => (choice.arms.iter().filter(|arm| arm.guard.is_none()))
                .for_each(|arm| self.bind(&arm.pattern, &choice.value)),
            _ => {}
        }
        match expr {
            Expr::Block(block) => self.statements(&block.stmts),
            Expr::If(branch) => {
                self.expr(&branch.condition);
                self.statements(&branch.then.stmts);
                branch.otherwise().into_iter().for_each(|it| self.expr(it));
            }
            Expr::Loop(_) => (expr.blocks().into_iter()).for_each(|it| self.statements(&it.stmts)),
            _ => expr.children().into_iter().for_each(|it| self.expr(it)),
        }
    }
}
