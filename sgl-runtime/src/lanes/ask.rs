//! What a tile needs to know of each of its askers.

use std::cell::RefCell;
use std::ops::Range;

use super::LANES;
use crate::index::Keys;
use crate::plan::Askers;
use crate::shape::{Bounds, Core, DIMS, KeyMatch, Position, Probe};
use crate::storage::Strides;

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
        compare: &dyn Fn(u32) -> KeyMatch,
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

/// This many are asked at once, so that their cache misses overlap.
pub(super) const WINDOW: usize = 4 * LANES;

thread_local! {
    static SPARE_ASKS: RefCell<Vec<Ask>> = const { RefCell::new(Vec::new()) };
}

/// Lends room for a window of asks, which is too large to clear each time.
pub(super) fn with_asks(work: impl FnOnce(&mut [Ask])) {
    let mut asks = SPARE_ASKS.take();
    asks.resize(WINDOW, Ask::NOTHING);
    work(&mut asks);
    SPARE_ASKS.set(asks);
}

/// The askers of one loop, and the way to learn what they want.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a> {
    pub askers: Askers<'a>,
    pub asking: &'a Asking<'a>,
    pub strides: &'a Strides,
    pub keys: &'a Keys,
}

impl Crowd<'_> {
    /// Takes askers from `pending` until `rows` is full, and asks them. Returns how many there were.
    #[inline]
    pub fn ask(
        &self,
        pending: &mut impl Iterator<Item = u32>,
        purpose: Purpose,
        rows: &mut [u32],
        asks: &mut [Ask],
    ) -> usize {
        let mut count = 0;
        while count < rows.len()
            && let Some(row) = pending.next()
        {
            rows[count] = row;
            count += usize::from(self.askers.has(row as usize));
        }
        self.strides.prefetch(&rows[..count]);
        (self.asking)(&rows[..count], self.keys, purpose, asks);
        count
    }

    #[inline]
    pub fn for_each(
        &self,
        rows: Range<usize>,
        purpose: Purpose,
        mut visit: impl FnMut(usize, &Ask),
    ) {
        self.in_windows(rows.start as u32..rows.end as u32, purpose, |rows, asks| {
            rows.iter()
                .zip(asks)
                .for_each(|(&row, ask)| visit(row as usize, ask));
        });
    }

    /// Asks the askers among `pending`, a window at a time.
    #[inline]
    pub fn in_windows(
        &self,
        mut pending: impl ExactSizeIterator<Item = u32>,
        purpose: Purpose,
        mut visit: impl FnMut(&[u32], &[Ask]),
    ) {
        with_asks(|asks| {
            let mut rows = [0; WINDOW];
            while pending.len() > 0 {
                let count = self.ask(&mut pending, purpose, &mut rows, asks);
                visit(&rows[..count], &asks[..count]);
            }
        });
    }
}
