//! The ways in which a run can leave a step.

use std::collections::BTreeSet;

/// A loop is known by its number. Leaving the behaviour is not an exit, as nothing follows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Next,
    Break(usize),
    Continue(usize),
}

#[derive(Clone, Default)]
pub struct Exits {
    pub any: BTreeSet<Exit>,
    /// Those that can be reached from a wait inside the step.
    pub resumed: BTreeSet<Exit>,
    pub has_wait: bool,
}

impl Exits {
    pub fn next() -> Self {
        Self {
            any: [Exit::Next].into(),
            ..Self::default()
        }
    }

    pub fn of_wait() -> Self {
        Self {
            resumed: [Exit::Next].into(),
            has_wait: true,
            ..Self::next()
        }
    }

    pub fn goes_on(&self) -> bool {
        self.any.contains(&Exit::Next)
    }

    /// Whether the next step can be reached from a wait in this one.
    pub fn resumes(&self) -> bool {
        self.resumed.contains(&Exit::Next)
    }

    /// Of a step that runs either this or `other`.
    pub fn or(mut self, other: &Self) -> Self {
        self.any.extend(&other.any);
        self.resumed.extend(&other.resumed);
        self.has_wait |= other.has_wait;
        self
    }

    /// Of this, followed by `next`.
    pub fn then(mut self, next: &Self) -> Self {
        if self.resumed.remove(&Exit::Next) {
            self.resumed.extend(&next.any);
        }
        self.has_wait |= next.has_wait;
        if self.any.remove(&Exit::Next) {
            self.or(next)
        } else {
            self
        }
    }

    /// Of the loop `number` with this as its lap, and whether a later lap can start in a later run.
    ///
    /// The lap leaves by a `break` where the loop's condition fails.
    pub fn repeated(mut self, number: usize, lap_end: LapEnd) -> (Self, bool) {
        let ends_lap = |exit: &Exit| [Exit::Next, Exit::Continue(number)].contains(exit);
        let spans_runs = match lap_end {
            LapEnd::GoesOn => self.resumed.iter().any(ends_lap),
            LapEnd::MayWait => self.any.iter().any(ends_lap),
        };
        if spans_runs {
            (self.resumed, self.has_wait) = (self.any.clone(), true);
        }
        for exits in [&mut self.any, &mut self.resumed] {
            exits.retain(|exit| !ends_lap(exit));
            if exits.remove(&Exit::Break(number)) {
                exits.insert(Exit::Next);
            }
        }
        (self, spans_runs)
    }

    /// Adds a way out that no wait leads to.
    pub fn with(mut self, exit: Exit) -> Self {
        self.any.insert(exit);
        self
    }
}

#[derive(Clone, Copy)]
pub enum LapEnd {
    GoesOn,
    MayWait,
}
