//! The loop over candidates and lanes.

use super::batch::{Rounds, Thresholds};
use super::lane_array::{Inputs, LaneArray, Room, Totals};
use super::lane_loop::{Form, Joins, LaneLoop};
use super::{HALF, LANES, runs_halves};
use crate::combine::LaneAccumulators;
use crate::index::Picked;
use crate::support::simd::{self, Level};

#[derive(Clone, Copy)]
pub struct Candidate<Element> {
    pub element: Element,
    pub row: u32,
}

/// Each lane's running total.
pub type LaneTotals<A> = LaneArray<<A as LaneAccumulators>::Lane, Totals<A>>;

/// What a tile looks at, and where its totals go.
pub struct Folding<'a, A: LaneAccumulators, Element> {
    pub candidates: &'a [Candidate<Element>],
    pub rounds: &'a mut dyn Rounds,
    pub keys: KeyTests,
    pub totals: &'a mut LaneTotals<A>,
}

/// Whether a body has to compare keys and labels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyTests {
    Needed,
    /// The index has chosen only candidates that pass them.
    Passed,
}

impl KeyTests {
    #[inline(always)]
    pub fn are_passed(self) -> bool {
        matches!(self, Self::Passed)
    }
}

/// Which lanes go through some candidates.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Whole,
    FirstHalf,
}

/// Whether totals are 32-bit words, each of which takes a step or two.
#[inline(always)]
fn is_light<A: LaneAccumulators>() -> bool {
    align_of::<A::Lane>() < 8 && !A::is_slow_to_absorb()
}

/// Whether a kernel is also compiled for [`Width::FirstHalf`]. Only with AVX2 is that one vector.
#[inline(always)]
pub(super) fn can_halve<A: LaneAccumulators>(level: Level) -> bool {
    runs_halves(level) && is_light::<A>()
}

/// Whether a kernel that compares keys is also compiled without those tests. With AVX2, comparing
/// bytes among floats can take as many instructions as the rest of a body.
#[inline(always)]
fn can_skip_keys(level: Level) -> bool {
    level == Level::Avx2
}

/// Folds the candidates of each round into the total of each of `rows`, and returns how many there
/// were. `HAS_KEYS` says whether `body` heeds its [`KeyTests`].
#[inline(always)]
pub(super) fn fold_tile<
    A: LaneAccumulators,
    Asker: Copy,
    Element: Copy,
    Constants,
    const HAS_KEYS: bool,
>(
    rows: &[u32],
    read: impl Fn(u32) -> Asker,
    constants: &Constants,
    folding: Folding<'_, A, Element>,
    threshold: impl Fn(A::Lane) -> f64,
    body: impl Fn(&Asker, &Element, &Constants, KeyTests, Joins, &A::Sent),
) -> u64 {
    let Folding {
        candidates,
        rounds,
        keys,
        totals,
    } = folding;
    let mut room = Room::EMPTY;
    let askers = LaneArray::new_in(&mut room, |lane| read(row_in(rows, lane)));
    let (mut thresholds, mut count): (Thresholds, _) = ([f64::INFINITY; LANES], 0);
    while let Some(round) = rounds.next(&thresholds) {
        let width = match rows.len() <= HALF || round.second_half.is_some() {
            true if can_halve::<A>(simd::level()) => Width::FirstHalf,
            _ => Width::Whole,
        };
        for places in [round.places].into_iter().chain(round.second_half) {
            let pass = Pass {
                candidates: places.of(candidates),
                width,
                keys,
            };
            pass.fold::<A, _, _, HAS_KEYS>(askers, constants, totals, &body);
            if round.second_half.is_some() {
                // The compiler only keeps lanes in registers if it knows which they are.
                askers.swap_halves();
                totals.swap_halves();
            }
        }
        count += round.count;
        for (lane, key) in thresholds.iter_mut().enumerate() {
            *key = threshold(totals.get(lane));
        }
        if rows.len() <= HALF {
            // The second half only repeats the last asker, and may not have run.
            let last = thresholds[HALF - 1];
            thresholds[HALF..].fill(last);
        }
    }
    count
}

/// One walk through some candidates.
struct Pass<'a, Element> {
    candidates: Picked<'a, Candidate<Element>>,
    width: Width,
    keys: KeyTests,
}

impl<Element: Copy> Pass<'_, Element> {
    #[inline(always)]
    fn fold<A: LaneAccumulators, Asker: Copy, Constants, const HAS_KEYS: bool>(
        self,
        askers: &LaneArray<Asker, Inputs<Asker, A::Lane>>,
        constants: &Constants,
        totals: &mut LaneTotals<A>,
        body: &impl Fn(&Asker, &Element, &Constants, KeyTests, Joins, &A::Sent),
    ) {
        let step = {
            #[inline(always)]
            |total, asker: &_, candidate: &Candidate<_>, constants: &_, level, keys, joins| {
                let sent = A::nothing_sent(level == Level::Avx512);
                body(asker, &candidate.element, constants, keys, joins, &sent);
                A::absorb(total, sent, candidate.row)
            }
        };
        // Without optimisation, going lane by lane is quicker. The steps and their order are the same.
        if cfg!(debug_assertions) {
            let lanes = match self.width {
                Width::Whole => LANES,
                Width::FirstHalf => HALF,
            };
            for lane in 0..lanes {
                let (asker, mut total) = (askers.get(lane), totals.get(lane));
                for it in self.candidates.iter() {
                    total = step(
                        total,
                        &asker,
                        it,
                        constants,
                        Level::Baseline,
                        self.keys,
                        Joins::MERGED,
                    );
                }
                totals.set(lane, total);
            }
            return;
        }
        simd::widest(
            constants,
            askers,
            totals,
            #[inline(always)]
            |constants, askers, totals, level| {
                let mut fold_lanes = {
                    #[inline(always)]
                    |width: Width, keys: KeyTests| {
                        let lanes = LaneLoop::new(form::<A>(width, level));
                        for &it in self.candidates.iter() {
                            lanes.each(
                                askers,
                                #[inline(always)]
                                |lane, asker| {
                                    // A slow step is quicker if the compiler moves it into the branch.
                                    let joins = match A::is_slow_to_absorb() {
                                        true => Joins::MERGED,
                                        false => lanes.joins(lane),
                                    };
                                    let total = totals.get(lane);
                                    totals.set(
                                        lane,
                                        step(total, asker, &it, constants, level, keys, joins),
                                    );
                                },
                            );
                        }
                    }
                };
                // Each arm that its level can reach is a copy of the body.
                let is_half = can_halve::<A>(level) && self.width == Width::FirstHalf;
                let skips_keys = HAS_KEYS && can_skip_keys(level) && self.keys.are_passed();
                match (is_half, skips_keys) {
                    (true, true) => fold_lanes(Width::FirstHalf, KeyTests::Passed),
                    (true, false) => fold_lanes(Width::FirstHalf, KeyTests::Needed),
                    (false, true) => fold_lanes(Width::Whole, KeyTests::Passed),
                    (false, false) => fold_lanes(Width::Whole, KeyTests::Needed),
                }
            },
        );
    }
}

#[inline(always)]
fn form<A: LaneAccumulators>(width: Width, level: Level) -> Form {
    match (width, level, is_light::<A>()) {
        (Width::FirstHalf, ..) => Form::FirstHalf,
        _ if A::is_slow_to_absorb() => Form::Unrolled,
        (_, Level::Avx2, true) | (_, Level::Avx512, false) => Form::Paired,
        _ => Form::Whole,
    }
}

/// Spare lanes repeat a real entity, so they cannot panic where it would not.
#[inline(always)]
pub(super) fn row_in(rows: &[u32], lane: usize) -> u32 {
    rows[lane.min(rows.len() - 1)]
}
