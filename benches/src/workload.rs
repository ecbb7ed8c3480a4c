//! A rule, everything that implements it, and how sgl should compare.

use crate::scripted::Scripted;
use harness::agreement::Tolerance;
use harness::peer::{Class, Peer};
use harness::race::Entrant;
use harness::target::Target;

pub struct Workload {
    pub name: &'static str,
    /// The number of entities at which the goals are set.
    pub size: usize,
    /// Steps timed from each fresh start. Few, where stepping changes the work.
    pub steps: usize,
    pub tolerance: Tolerance,
    pub script: fn(usize) -> Scripted,
    pub peers: Vec<Peer>,
    pub goals: Vec<Goal>,
}

impl Workload {
    pub fn sgl(&self, size: usize) -> Entrant<'static> {
        let script = self.script;
        Entrant::new("sgl", move || script(size))
    }
}

/// The peers that a goal is set against. The fastest of them counts.
#[derive(Clone, Copy)]
pub enum Rivals {
    Libraries,
    HandWritten,
    Named(&'static str),
}

impl Rivals {
    pub fn include(self, peer: &Peer) -> bool {
        match self {
            Self::Libraries => peer.class == Class::Library,
            Self::HandWritten => peer.class != Class::Library,
            Self::Named(name) => peer.name == name,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Libraries => "the best library",
            Self::HandWritten => "the best hand-written code",
            Self::Named(name) => name,
        }
    }
}

/// A target for the rival's time over sgl's.
pub struct Goal {
    pub rivals: Rivals,
    pub speedup: Target,
}

impl Goal {
    pub fn times_as_fast(factor: f64, rivals: Rivals) -> Self {
        let speedup = Target::AtLeast(factor);
        Self { rivals, speedup }
    }

    pub fn within(factor: f64, rivals: Rivals) -> Self {
        Self::times_as_fast(1.0 / factor, rivals)
    }
}
