//! The loop over candidates and lanes.

use std::hint::black_box;

use super::batch::{Round, Rounds, Thresholds};
use super::lane_array::{Inputs, LaneArray, Room, Totals};
use super::prefetch_queue::PrefetchQueue;
use super::{HALF, LANES};
use crate::combine::LaneAccumulators;
use crate::index::{Run, places_in};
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
    pub prefetches: &'a PrefetchQueue,
    pub totals: &'a mut LaneTotals<A>,
}

/// Which lanes go through some candidates.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Whole,
    FirstHalf,
}

/// Whether a kernel is also compiled for [`Width::FirstHalf`]. Only with AVX2 and totals of 32-bit words
/// is that one vector.
#[inline(always)]
fn can_halve<A: LaneAccumulators>(level: Level) -> bool {
    level == Level::Avx2 && !A::IS_SLOW_TO_ABSORB && align_of::<A::Lane>() < 8
}

/// Folds the candidates of each round into the total of each of `rows`, and returns how many there
/// were.
#[inline(always)]
pub(super) fn fold_tile<A: LaneAccumulators, Asker: Copy, Element: Copy, Constants>(
    rows: &[u32],
    read: impl Fn(u32) -> Asker,
    constants: &Constants,
    folding: Folding<'_, A, Element>,
    threshold: impl Fn(A::Lane) -> f64,
    body: impl Fn(&Asker, &Element, &Constants, &A::Sent),
) -> u64 {
    let Folding {
        candidates,
        rounds,
        prefetches,
        totals,
    } = folding;
    let mut room = Room::EMPTY;
    let askers = LaneArray::new_in(&mut room, |lane| read(row_in(rows, lane)));
    let (mut thresholds, mut count): (Thresholds, _) = ([f64::INFINITY; LANES], 0);
    while let Some(Round { runs, by_half }) = rounds.next(&thresholds) {
        let (width, passes) = match (can_halve::<A>(simd::level()), by_half) {
            (true, Some(halves)) if rows.len() > HALF => (Width::FirstHalf, halves.map(Some)),
            (true, _) if rows.len() <= HALF => (Width::FirstHalf, [Some(runs), None]),
            _ => (Width::Whole, [Some(runs), None]),
        };
        let mut first_turn = count as usize;
        for &runs in passes.iter().flatten() {
            let pass = Pass {
                candidates,
                runs,
                width,
                prefetches,
                first_turn,
            };
            pass.fold::<A, _, _>(askers, constants, totals, &body);
            if passes[1].is_some() {
                // The compiler only keeps lanes in registers if it knows which they are.
                askers.swap_halves();
                totals.swap_halves();
                first_turn += PrefetchQueue::LENGTH / 2;
            }
        }
        count += places_in(runs);
        for (lane, key) in thresholds.iter_mut().enumerate() {
            *key = threshold(totals.get(lane));
        }
    }
    count
}

/// One walk through some candidates.
#[derive(Clone, Copy)]
struct Pass<'a, Element> {
    candidates: &'a [Candidate<Element>],
    runs: &'a [Run],
    width: Width,
    prefetches: &'a PrefetchQueue,
    first_turn: usize,
}

impl<Element: Copy> Pass<'_, Element> {
    #[inline(always)]
    fn fold<A: LaneAccumulators, Asker: Copy, Constants>(
        self,
        askers: &LaneArray<Asker, Inputs<Asker, A::Lane>>,
        constants: &Constants,
        totals: &mut LaneTotals<A>,
        body: &impl Fn(&Asker, &Element, &Constants, &A::Sent),
    ) {
        let step = {
            #[inline(always)]
            |total, asker: &Asker, candidate: &Candidate<Element>, constants: &Constants, level| {
                let sent = A::nothing_sent(level == Level::Avx512);
                body(asker, &candidate.element, constants, &sent);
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
                for run in self.runs {
                    for candidate in &self.candidates[run.start as usize..run.end as usize] {
                        total = step(total, &asker, candidate, constants, Level::Baseline);
                    }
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
                    |lanes: usize| {
                        let mut turn = self.first_turn;
                        for run in self.runs {
                            for &candidate in &self.candidates[run.start as usize..run.end as usize]
                            {
                                self.prefetches.issue(turn);
                                turn += 1;
                                for lane in 0..lanes {
                                    let (total, asker) = (totals.get(lane), askers.get(lane));
                                    totals.set(
                                        lane,
                                        step(total, &asker, &candidate, constants, level),
                                    );
                                }
                            }
                        }
                    }
                };
                if can_halve::<A>(level) && self.width == Width::FirstHalf {
                    // The optimiser would unroll a loop of eight before it could vectorise it. If
                    // it only knows that there are none or eight, it makes one vector step of them.
                    fold_lanes(black_box(HALF) & HALF);
                } else {
                    fold_lanes(LANES);
                }
            },
        );
    }
}

/// Spare lanes repeat a real entity, so they cannot panic where it would not.
#[inline(always)]
pub(super) fn row_in(rows: &[u32], lane: usize) -> u32 {
    rows[lane.min(rows.len() - 1)]
}
