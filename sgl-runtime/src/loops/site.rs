//! What tells one loop from another.

use std::ptr;

use crate::plan::Stop;

/// What the macro saw of one loop over one type.
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    /// Its place among the loops and `do`s of its script or action.
    pub order: u32,
    /// Whether there is anything to plan.
    pub is_planned: bool,
    /// Its own or an outer loop's. Without any, the rest of the script does not depend on it.
    pub has_accumulators: bool,
    /// Whether the order of its elements shows in outputs besides its own accumulators.
    pub shows_order: bool,
    /// Whether it has loops over types or `do`s inside it.
    pub has_inner_loops: bool,
    /// Whether its result is worth keeping: each asker runs it once, and a later loop needs a survey.
    pub is_replayed: bool,
    /// Whether it may run in lanes, and whether its kernel reads locals that differ between askers.
    pub has_kernel: bool,
    pub has_locals: bool,
    /// Whether it has conditions on the element alone, and on the asker alone.
    pub has_filters: bool,
    pub has_gates: bool,
    /// Whether its torus may differ between askers.
    pub has_own_torus: bool,
    /// The element's coordinates, if they are plain fields and it has no filter, reach or key.
    pub fields: Option<&'static str>,
    /// The names that follow `self.` in its body, and those that follow the element.
    pub asker_reads: &'static [&'static str],
    pub element_reads: &'static [&'static str],
    /// Why it has no shape, if it has none.
    pub obstacle: Option<&'static str>,
}

/// The `do`s that led to a loop. Each way to reach an action's loop is planned by itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct CallPath {
    /// The orders of the outermost `do`s. A recursive action shares plans below them.
    calls: [u16; 3],
    depth: u16,
}

impl CallPath {
    #[inline]
    pub fn enter(mut self, order: u32) -> Self {
        if let Some(call) = self.calls.get_mut(usize::from(self.depth)) {
            *call = order as u16;
            self.depth += 1;
        }
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SiteKey {
    pub site: &'static Site,
    pub path: CallPath,
}

impl SiteKey {
    /// Its place in the script: its own, or that of the `do` that leads to it.
    #[inline]
    pub fn stop(&self) -> Stop {
        Stop(if self.path.depth == 0 {
            self.site.order as u16
        } else {
            self.path.calls[0]
        })
    }
}

impl PartialEq for SiteKey {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.site, other.site) && self.path == other.path
    }
}
