//! The loop over candidates and lanes.

use std::hint::black_box;

use super::batch::{Rounds, Thresholds};
use super::lane_array::{LaneArray, Room};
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
pub type LaneTotals<A> = LaneArray<<A as LaneAccumulators>::Lane>;

/// What a tile looks at, and where its totals go.
pub struct Folding<'a, A: LaneAccumulators, Element> {
    pub candidates: &'a [Candidate<Element>],
    pub rounds: &'a mut dyn Rounds,
    pub prefetches: &'a PrefetchQueue,
    pub totals: &'a mut LaneTotals<A>,
}

/// How many lanes go through the candidates together.
#[inline(always)]
fn width<A: LaneAccumulators>(level: Level) -> usize {
    if level == Level::Avx2 && !A::IS_SLOW_TO_ABSORB {
        HALF
    } else {
        LANES
    }
}

/// Folds the candidates of each round into the total of each of `rows`, and returns how many there
/// were.
#[inline(always)]
pub(super) fn fold_tile<A: LaneAccumulators, Asker: Copy, Element: Copy, Constants>(
    rows: &[u32],
    read: impl Fn(u32) -> Asker,
    constants: &Constants,
    Folding {
        candidates,
        rounds,
        prefetches,
        totals,
    }: Folding<'_, A, Element>,
    threshold: impl Fn(A::Lane) -> f64,
    body: impl Fn(&Asker, &Element, &Constants, &A::Sent),
) -> u64 {
    let step = {
        #[inline(always)]
        |total, asker: &Asker, candidate: &Candidate<Element>, constants: &Constants, level| {
            let sent = A::nothing_sent(level == Level::Avx512);
            body(asker, &candidate.element, constants, &sent);
            A::absorb(total, sent, candidate.row)
        }
    };
    let fold = {
        #[inline(always)]
        |askers: &LaneArray<Asker, A::Lane>,
         totals: &mut LaneTotals<A>,
         runs: &[Run],
         first_turn: usize| {
            // Without optimisation, going lane by lane is quicker. The steps and their order are the same.
            if cfg!(debug_assertions) {
                for lane in 0..width::<A>(simd::level()) {
                    let (asker, mut total) = (askers.get(lane), totals.get(lane));
                    for run in runs {
                        for candidate in &candidates[run.start as usize..run.end as usize] {
                            total = step(total, &asker, candidate, constants, Level::Baseline);
                        }
                    }
                    totals.set(lane, total);
                }
            } else {
                simd::widest(
                    constants,
                    askers,
                    totals,
                    #[inline(always)]
                    |constants, askers, totals, level| {
                        // The optimiser would unroll a loop of eight before it could vectorise it. If
                        // it only knows that there are none or eight, it makes one vector step of them.
                        let lanes = match width::<A>(level) {
                            HALF => black_box(HALF) & HALF,
                            _ => LANES,
                        };
                        let mut turn = first_turn;
                        for run in runs {
                            for &candidate in &candidates[run.start as usize..run.end as usize] {
                                prefetches.issue(turn);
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
                    },
                );
            }
        }
    };
    let mut room = Room::EMPTY;
    let askers = LaneArray::new_in(&mut room, |lane| read(row_in(rows, lane)));
    let (mut thresholds, mut count): (Thresholds, _) = ([f64::INFINITY; LANES], 0);
    let is_halved = width::<A>(simd::level()) == HALF;
    let passes = if is_halved {
        rows.len().div_ceil(HALF)
    } else {
        1
    };
    while let Some(round) = rounds.next(&thresholds) {
        let mut turn = count as usize;
        for &half in &round.by_half[..passes] {
            let runs = if is_halved { half } else { round.runs };
            fold(askers, totals, runs, turn);
            if passes > 1 {
                // The compiler only keeps lanes in registers if it knows which they are.
                askers.swap_halves();
                totals.swap_halves();
                turn += PrefetchQueue::LENGTH / 2;
            }
        }
        count += places_in(round.runs);
        for (lane, key) in thresholds.iter_mut().enumerate() {
            *key = threshold(totals.get(if is_halved {
                lane.min(rows.len() - 1)
            } else {
                lane
            }));
        }
    }
    count
}

/// Spare lanes repeat a real entity, so they cannot panic where it would not.
#[inline(always)]
pub(super) fn row_in(rows: &[u32], lane: usize) -> u32 {
    rows[lane.min(rows.len() - 1)]
}
