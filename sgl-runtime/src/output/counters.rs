//! Counts each loop's work, for the plan that a tick reports.

use crate::query::SiteKey;
use crate::support::sort::sort_few;

/// The work of one or more runs of a loop.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub visited: u64,
    /// Whether any asker's gates held.
    pub passed_gates: bool,
}

impl Effort {
    #[inline]
    pub fn visiting(visited: u64) -> Self {
        Self {
            visited,
            passed_gates: true,
        }
    }
}

/// Aligned, so that threads never count in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct LoopCounts {
    pub key: SiteKey,
    pub entity: fn() -> &'static str,
    pub runs: u64,
    pub effort: Effort,
}

impl LoopCounts {
    #[inline]
    pub fn add(&mut self, more: &Self) {
        self.runs += more.runs;
        self.effort.visited += more.effort.visited;
        self.effort.passed_gates |= more.effort.passed_gates;
    }
}

/// The counts of every loop that one script has reached.
#[derive(Default)]
pub struct Counters(Vec<LoopCounts>);

impl Counters {
    #[inline]
    pub fn add(&mut self, new: &LoopCounts) {
        match self.0.iter_mut().find(|counts| counts.key == new.key) {
            Some(counts) => counts.add(new),
            None => self.0.push(*new),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|counts| self.add(counts));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// In the order of the source.
    pub fn sorted(&mut self) -> &[LoopCounts] {
        sort_few(&mut self.0, |counts| {
            (counts.key.stop(), counts.key.site.order)
        });
        &self.0
    }
}
