//! What a piece of code uses and does.

use std::collections::HashSet;

use syn::Attribute;

use crate::tokens::is_cfg;
use crate::tree::{
    Block, Expr, Loop, MacroCall, MacroKind, Meaning, Name, Origin, Pattern, Source, Stmt, Target,
    VariableId, WorldPart,
};

/// Something that code may do or hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// It sends to an effect, spawns, despawns, emits or has a `do`.
    Effects,
    /// It may skip to the next element of the loop around it.
    Continues,
    Returns,
    Loops,
    /// Loops over types, or `do`s, which may hide some.
    Searches,
    Draws,
    /// `matches!`
    PatternMacros,
    StandardMacros,
    OpaqueMacros,
    /// A `cfg` or an item may make a copy of some part mean something else.
    DefiesCopying,
}

#[derive(Default)]
pub struct Facts<'a> {
    /// The names that it reads and does not declare. Those given to an opaque macro are left out.
    pub free: Vec<&'a Name>,
    /// The accumulators from outside it that it sends to, once per send.
    pub accumulators: Vec<&'a Name>,
    /// How many entity types its loops visit, plus its `do`s.
    pub searches: u32,
    /// A bit for each [`Fact`].
    facts: u16,
    declared: HashSet<VariableId>,
    /// How many of its own loops are around the code being read.
    depth: usize,
}

impl<'a> Facts<'a> {
    pub fn of(expr: &'a Expr) -> Self {
        let mut facts = Self::default();
        facts.expr(expr);
        facts
    }

    pub fn of_block(block: &'a Block) -> Self {
        Self::of_statements(&block.stmts)
    }

    pub fn of_statements(stmts: &'a [Stmt]) -> Self {
        let mut facts = Self::default();
        facts.statements(stmts);
        facts
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.facts & 1 << fact as u16 != 0
    }

    pub fn has_any(&self, facts: &[Fact]) -> bool {
        facts.iter().any(|&fact| self.has(fact))
    }

    pub fn add(&mut self, fact: Fact) {
        self.facts |= 1 << fact as u16;
    }

    pub fn has_outputs(&self) -> bool {
        self.has(Fact::Effects) || !self.accumulators.is_empty()
    }

    /// Whether it neither outputs anything nor leaves its element.
    pub fn only_computes(&self) -> bool {
        !self.has_outputs() && !self.has(Fact::Continues)
    }

    /// Whether it is just a value, which can be computed again somewhere else.
    pub fn is_pure(&self) -> bool {
        self.only_computes()
            && !self.has_any(&[Fact::Loops, Fact::OpaqueMacros, Fact::DefiesCopying])
    }

    fn is_free(&self, name: &Name) -> bool {
        (name.variable()).is_none_or(|variable| !self.declared.contains(&variable.id))
    }

    fn declare(&mut self, pattern: &Pattern) {
        (self.declared).extend(pattern.variables.iter().map(|variable| variable.id));
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        if attributes.iter().any(is_cfg) {
            self.add(Fact::DefiesCopying);
        }
    }

    fn skips(&mut self) {
        if self.depth == 0 {
            self.add(Fact::Continues);
        }
    }

    fn uses_world(&mut self, name: &Name) {
        match name.meaning {
            Meaning::World(WorldPart::Output) => self.add(Fact::Effects),
            Meaning::World(WorldPart::Draws) => self.add(Fact::Draws),
            _ => {}
        }
    }

    fn statements(&mut self, stmts: &'a [Stmt]) {
        for stmt in stmts {
            self.declarations(stmt);
            stmt.children().into_iter().for_each(|it| self.expr(it));
        }
    }

    fn declarations(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(binding) => {
                self.attributes(&binding.attributes);
                self.declare(&binding.pattern);
            }
            Stmt::Item(item) if !can_be_copied(item) => self.add(Fact::DefiesCopying),
            Stmt::Item(_) | Stmt::Expr(..) => {}
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        expr.patterns().into_iter().for_each(|it| self.declare(it));
        match expr {
            Expr::Loop(inner) => return self.inner_loop(inner),
            Expr::Macro(call) => return self.macro_call(call),
            Expr::Name(name) => {
                self.uses_world(name);
                if self.is_free(name) {
                    self.free.push(name);
                }
            }
            Expr::Send(send) => match &send.target {
                Target::Accumulator(name) if self.is_free(name) => self.accumulators.push(name),
                Target::Accumulator(_) => {}
                Target::Effect { .. } | Target::Invalid(_) => self.add(Fact::Effects),
            },
            Expr::Do(_) => {
                for fact in [Fact::Effects, Fact::Searches, Fact::Draws] {
                    self.add(fact);
                }
                self.searches += 1;
            }
            Expr::Continue(_) => self.skips(),
            Expr::Matches(_) => self.add(Fact::PatternMacros),
            Expr::Attributed(attributes, _) => self.attributes(attributes),
            Expr::Match(choice) => {
                (choice.arms.iter()).for_each(|it| self.attributes(&it.attributes))
            }
            Expr::Other(other) if matches!(other.syntax, syn::Expr::Return(_)) => {
                self.add(Fact::Returns);
            }
            _ => {}
        }
        for block in expr.blocks() {
            block.stmts.iter().for_each(|stmt| self.declarations(stmt));
        }
        expr.children().into_iter().for_each(|it| self.expr(it));
    }

    fn inner_loop(&mut self, inner: &'a Loop) {
        self.attributes(&inner.attributes);
        self.add(Fact::Loops);
        inner.counts.iter().flatten().for_each(|it| self.expr(it));
        match &inner.source {
            Source::Collection(source) => self.expr(source),
            Source::Entities(types) => {
                self.add(Fact::Searches);
                self.searches += types.len() as u32;
            }
        }
        (self.declared).extend(inner.accumulator_variables.iter().map(|it| it.id));
        self.depth += 1;
        self.statements(&inner.body.stmts);
        self.depth -= 1;
        (inner.second.iter()).for_each(|second| self.statements(&second.stmts));
    }

    fn macro_call(&mut self, call: &'a MacroCall) {
        if call.kind == MacroKind::Standard {
            self.add(Fact::StandardMacros);
            return call.reads.iter().for_each(|it| self.expr(it));
        }
        self.add(Fact::OpaqueMacros);
        self.skips();
        for name in call.reads.iter().filter_map(Expr::as_name) {
            self.uses_world(name);
            if matches!(name.origin(), Some(Origin::Accumulator(_))) && self.is_free(name) {
                self.accumulators.push(name);
            }
        }
    }
}

/// Whether a second copy of `item` means the same as the first.
fn can_be_copied(item: &syn::Item) -> bool {
    match item {
        syn::Item::Const(constant) => !constant.attrs.iter().any(is_cfg),
        _ => false,
    }
}
