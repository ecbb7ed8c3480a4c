//! The loop over candidates and lanes.

use super::LANES;
use super::batch::{Rounds, Thresholds};
use super::lane_array::{LaneArray, Room};
use super::prefetch_queue::PrefetchQueue;
use crate::combine::LaneAccumulators;
use crate::index::places_in;
use crate::support::simd::{self, Level};

#[derive(Clone, Copy)]
pub struct Candidate<Element> {
    pub element: Element,
    pub row: u32,
}

pub struct Folded<A: LaneAccumulators> {
    pub totals: [A::Lane; LANES],
    pub candidates: u64,
}

/// Folds the candidates of each round into each lane's total.
#[inline(always)]
pub(super) fn fold_tile<A: LaneAccumulators, Asker: Copy, Element: Copy, Constants>(
    askers: &LaneArray<Asker, A::Lane>,
    constants: &Constants,
    candidates: &[Candidate<Element>],
    rounds: &mut dyn Rounds,
    prefetches: &PrefetchQueue,
    threshold: impl Fn(A::Lane) -> f64,
    body: impl Fn(&Asker, &Element, &Constants, &A::Sent),
) -> Folded<A> {
    let step = {
        #[inline(always)]
        |total, asker: &Asker, candidate: &Candidate<Element>, constants: &Constants, level| {
            let sent = A::nothing_sent(level == Level::Avx512);
            body(asker, &candidate.element, constants, &sent);
            A::absorb(total, sent, candidate.row)
        }
    };
    let (mut room, mut count) = (Room::<A::Lane>::EMPTY, 0);
    let totals = LaneArray::new_in(&mut room, |_| A::empty_lane());
    let mut thresholds: Thresholds = [f64::INFINITY; LANES];
    while let Some(runs) = rounds.next(&thresholds) {
        let first_turn = count as usize;
        count += places_in(runs);
        // Without optimisation, going lane by lane is quicker. The steps and their order are the same.
        if cfg!(debug_assertions) {
            for lane in 0..LANES {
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
                    let mut turn = first_turn;
                    for run in runs {
                        for &candidate in &candidates[run.start as usize..run.end as usize] {
                            prefetches.issue(turn);
                            turn += 1;
                            for lane in 0..LANES {
                                let (total, asker) = (totals.get(lane), askers.get(lane));
                                totals.set(lane, step(total, &asker, &candidate, constants, level));
                            }
                        }
                    }
                },
            );
        }
        for (lane, key) in thresholds.iter_mut().enumerate() {
            *key = threshold(totals.get(lane));
        }
    }
    Folded {
        totals: std::array::from_fn(|lane| totals.get(lane)),
        candidates: count,
    }
}
