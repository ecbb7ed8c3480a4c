//! The askers' probes, cut down to what a tile needs.

use std::cell::RefCell;

use super::LANES;
use crate::index::Keys;
use crate::query::Askers;
use crate::shape::{Bounds, DIMS, KeyMatch, Position, Probe, Shape, SureRegion};
use crate::storage::{Strides, take_rows};

#[derive(Clone, Copy)]
pub struct LaneProbe {
    /// Which parts of the index it selects. With `None`, the asker gets no result from the batch.
    pub class: Option<u32>,
    /// A box around its region.
    pub bounds: Bounds,
    /// Only set for [`ProbePart::Origin`].
    pub origin: Position,
    /// Its label, if the parts that it selects have that too. Only set for [`ProbePart::Origin`].
    pub stray_label: Option<u32>,
    /// Only set for [`ProbePart::SureRegion`].
    pub sure: SureRegion,
    /// The element that `u != self` rules out. Only set for [`ProbePart::SureRegion`].
    pub own_row: Option<u32>,
}

/// What a [`LaneProbe`] has to hold besides the class. The bounds are always set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbePart {
    Bounds,
    Origin,
    SureRegion,
}

/// Sets the probes of the askers in some rows, from their state and locals.
pub type ProbeFn<'a> = dyn Fn(&[u32], &Keys, ProbePart, &mut [LaneProbe]) + Sync + 'a;

impl LaneProbe {
    pub const NOTHING: Self = Self {
        class: None,
        bounds: Bounds::EMPTY,
        origin: [0.0; DIMS],
        stray_label: None,
        sure: SureRegion::NONE,
        own_row: None,
    };

    /// Inlined after the probe, so that only what this loop's shapes need is worked out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(
        &mut self,
        probe: &Probe,
        keys: &Keys,
        wanted: ProbePart,
        compare: &dyn Fn(u32) -> KeyMatch,
    ) {
        self.class = keys.class_of(probe, compare);
        self.bounds = probe.bounds();
        match (wanted, &probe.origin) {
            (ProbePart::Origin, Some(origin)) if origin.is_indexable => {
                self.origin = origin.metric.center;
                if probe.has(Shape::Label) {
                    self.stray_label = keys.stray_label(probe, compare);
                }
            }
            (ProbePart::Origin, _) => self.class = None,
            (ProbePart::SureRegion, None) => {
                (self.sure, self.own_row) = (probe.sure_region(), probe.own_row)
            }
            _ => {}
        }
    }
}

/// This many are probed at once, so that their cache misses overlap.
pub const WINDOW: usize = 4 * LANES;

thread_local! {
    static SPARE_PROBES: RefCell<Vec<LaneProbe>> = const { RefCell::new(Vec::new()) };
}

/// Lends room for a window of probes, which is too large to clear each time.
pub fn with_probes(work: impl FnOnce(&mut [LaneProbe])) {
    let mut probes = SPARE_PROBES.take();
    probes.resize(WINDOW, LaneProbe::NOTHING);
    work(&mut probes);
    SPARE_PROBES.set(probes);
}

/// The askers of one loop, and the closure that gives their probes.
#[derive(Clone, Copy)]
pub struct Prober<'a> {
    pub askers: Askers<'a>,
    pub probe: &'a ProbeFn<'a>,
    pub strides: &'a Strides,
    pub keys: &'a Keys,
}

impl Prober<'_> {
    /// All of `askers` must wait at the loop.
    #[inline]
    pub fn probe(&self, askers: &[u32], wanted: ProbePart, probes: &mut [LaneProbe]) {
        (self.probe)(askers, self.keys, wanted, probes);
    }

    /// Sets each of `results` from the probe of its asker.
    #[inline]
    pub fn map<T>(
        &self,
        askers: &[u32],
        wanted: ProbePart,
        mut results: &mut [T],
        mut result: impl FnMut(&LaneProbe) -> T,
    ) {
        self.in_windows(askers, wanted, |_, probes| {
            let window = take_rows(&mut results, probes.len());
            (window.iter_mut().zip(probes)).for_each(|(to, probe)| *to = result(probe));
        });
    }

    /// Probes `askers`, a window at a time.
    #[inline]
    pub fn in_windows(
        &self,
        askers: &[u32],
        wanted: ProbePart,
        mut visit: impl FnMut(&[u32], &[LaneProbe]),
    ) {
        with_probes(|probes| {
            for window in askers.chunks(WINDOW) {
                self.probe(window, wanted, probes);
                visit(window, &probes[..window.len()]);
            }
        });
    }
}
