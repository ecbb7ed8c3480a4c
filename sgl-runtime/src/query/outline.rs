//! The description of a script.

/// What the macro knows about a script.
#[derive(Clone, Copy)]
pub struct Outline {
    /// Its loops over types.
    pub loops: u32,
    /// How many of them wait for a plan.
    pub planned_loops: u32,
    /// How many of the first ones every asker reaches, with nothing that a survey has to record.
    pub certain_loops: u32,
    /// Its `do`s, each of which may bring any number of loops.
    pub calls: u32,
    pub nesting: Nesting,
    pub sends: SendTargets,
}

impl Outline {
    pub(crate) fn has_loops(self) -> bool {
        self.loops > 0 || self.calls > 0
    }

    /// Whether it is likely to do little but send to others, which is quickest on one thread.
    pub(crate) fn starts_alone(self) -> bool {
        !self.has_loops() && self.sends == SendTargets::Anyone
    }

    pub(crate) fn may_need_plans(self) -> bool {
        self.calls > 0 || self.planned_loops > 0
    }
}

/// Whether a loop over a type stands inside another loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    Flat,
    Nested,
}

/// The entities that a script may send effects to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SendTargets {
    OnlySelf,
    Anyone,
}
