//! What a tile needs to know of each of its askers.

use crate::index::Keys;
use crate::shape::{Bounds, Core, DIMS, KeyMatch, Position, Probe};

#[derive(Clone, Copy)]
pub(super) struct Ask {
    /// Which parts of the index it selects. `None` leaves it to search by itself.
    pub class: Option<u32>,
    /// Around its region.
    pub bounds: Bounds,
    /// Only set for `Nearest`.
    pub origin: Position,
    /// Only set for `Aggregate`.
    pub core: Core,
}

/// What an [`Ask`] is needed for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Bounds,
    Origin,
    Core,
}

/// Sets the asks of the askers in some rows, which it works out from their state and locals.
pub(super) type Asking<'a> = dyn Fn(&[u32], &Keys, Purpose, &mut [Ask]) + Sync + 'a;

impl Ask {
    pub const NOTHING: Self = Self {
        class: None,
        bounds: Bounds::EMPTY,
        origin: [0.0; DIMS],
        core: Core::NONE,
    };

    /// Inlined after the probe, so that only what this loop's shapes need is worked out.
    #[inline(always)]
    pub fn set(
        &mut self,
        probe: &Probe,
        keys: &Keys,
        purpose: Purpose,
        compare: impl Fn(u32) -> KeyMatch,
    ) {
        self.class = keys.class_of(probe, compare);
        self.bounds = probe.bounds();
        match (purpose, &probe.origin) {
            (Purpose::Origin, Some(origin)) if origin.is_tame => self.origin = origin.ruler.center,
            (Purpose::Origin, _) => self.class = None,
            (Purpose::Core, None) => self.core = probe.core(),
            _ => {}
        }
    }
}
