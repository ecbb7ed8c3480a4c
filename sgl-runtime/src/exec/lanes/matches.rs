//! Tests a loop's conditions in lanes, and lists for each asker the elements that pass. The user's
//! own body then runs on those alone, so it may do anything.

use std::mem;

use super::LANES;
use super::answer::{Candidates, gather, with_batch};
use super::batch::{Batch, BatchInput, Work};
use super::fold::Candidate;
use super::lane_array::LaneArray;
use super::lane_loop::{Form, LaneLoop};
use super::lists::{MOST_MATCHES, Matches, TileLists, collect};
use crate::index::{Picked, Places};
use crate::query::VisitOrder;
use crate::support::simd::{self, Level};

/// For each lane, a bit for each of 32 candidates.
pub type Hits = [u32; LANES];
pub(super) const BITS: usize = u32::BITS as usize;

/// A kernel that tells which pairs may have an output.
pub trait Tests<Element, Locals>: Candidates<Element, Locals> {
    /// Fills `hits`, for one tile of askers.
    fn test(
        &self,
        askers: &[u32],
        locals: &[Locals],
        candidates: Picked<'_, Candidate<Element>>,
        hits: &mut [Hits],
    );
}

#[inline(always)]
pub(super) fn test_tile<Asker: Copy, Element: Copy, Constants>(
    askers: &LaneArray<Asker>,
    constants: &Constants,
    candidates: Picked<'_, Candidate<Element>>,
    mut hits: &mut [Hits],
    passes: impl Fn(&Asker, &Element, &Constants) -> bool,
) {
    // Without optimisation, going lane by lane is quicker.
    if cfg!(debug_assertions) {
        #[allow(clippy::needless_range_loop, reason = "a lane is in every word")]
        for lane in 0..LANES {
            let asker = askers.get(lane);
            for (turn, candidate) in candidates.iter().enumerate() {
                let passes = passes(&asker, &candidate.element, constants);
                hits[turn / BITS][lane] |= u32::from(passes) << (turn % BITS);
            }
        }
    } else {
        simd::widest(
            constants,
            askers,
            &mut hits,
            #[inline(always)]
            |constants, askers, hits, level| {
                let lanes = LaneLoop::new(match level {
                    _ if align_of::<Asker>() >= 8 => Form::Unrolled,
                    Level::Avx2 => Form::Paired,
                    _ => Form::Whole,
                });
                for (hits, candidates) in hits.iter_mut().zip(candidates.chunks(BITS)) {
                    let (mut word, mut bit) = ([0; LANES], 1);
                    for &candidate in candidates.iter() {
                        lanes.each(
                            askers,
                            #[inline(always)]
                            |lane, asker| {
                                let passes = passes(asker, &candidate.element, constants);
                                word[lane] |= if passes { bit } else { 0 };
                            },
                        );
                        bit <<= 1;
                    }
                    *hits = word;
                }
            },
        );
    }
}

/// Visits the numbers of the candidates that passed for one lane, in order.
#[inline(always)]
pub(super) fn for_each_hit(hits: &[Hits], lane: usize, mut visit: impl FnMut(usize)) {
    // The end of each word is mispredicted, so they are taken in twos.
    for (at, pair) in hits.chunks(2).enumerate() {
        let second = pair.get(1).map_or(0, |it| it[lane]);
        let mut word = u64::from(pair[0][lane]) | u64::from(second) << BITS;
        while word != 0 {
            visit(at * 2 * BITS + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// What is worked out for the tile at hand.
#[derive(Default)]
struct Sifted {
    hits: Vec<Hits>,
    /// The row of each candidate, and room for those of one lane.
    rows: Vec<u32>,
    passed: Vec<u32>,
    /// Whether the last tile had over two hits for each candidate. The next is then likely to, and it is quicker to sort
    /// its candidates than each lane's hits. The lists are the same either way.
    is_dense: bool,
    sorted: Places,
    sorting: Vec<u64>,
}

impl Sifted {
    /// `order` is what each list still has to be put into. Returns the number of hits.
    fn list(&mut self, lanes: usize, order: VisitOrder, lists: &mut TileLists<'_>) -> usize {
        let mut total = 0;
        let (rows, hits) = (&self.rows[..], &self.hits[..]);
        self.passed.resize(self.passed.len().max(rows.len()), 0);
        for lane in 0..lanes {
            let (passed, mut len) = (&mut self.passed[..], 0);
            for_each_hit(hits, lane, |at| {
                passed[len] = rows[at];
                len += 1;
            });
            if order == VisitOrder::ById && (2..=MOST_MATCHES).contains(&len) {
                passed[..len].sort_unstable();
            }
            lists.set(lane, &passed[..len]);
            total += len;
        }
        total
    }
}

/// Has the executor run its batch.
pub(super) fn find<Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Tests<Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
) -> (Matches, Work) {
    let candidates = &*gather(program, input);
    with_batch(program, input, locals, |batch| {
        list_hits(input, &batch, &|askers, places, hits| {
            program.test(askers, locals, places.of(candidates), hits);
        })
    })
}

type Test<'a> = dyn Fn(&[u32], &Places, &mut [Hits]) + Sync + 'a;

fn list_hits(input: &BatchInput<'_>, batch: &Batch<'_>, test: &Test<'_>) -> (Matches, Work) {
    let rows = input.executor.rows();
    collect(input, batch, &|job, sifted: &mut Sifted, lists| {
        let (round, none) = (job.rounds.next(&[f64::INFINITY; LANES]), Places::default());
        let (mut places, lanes) = (round.map_or(&none, |it| it.places), job.askers.len());
        let (mut order, mut sorted) = (input.visit_order, mem::take(&mut sifted.sorted));
        if let Some(rows) = rows.filter(|_| order == VisitOrder::ById && sifted.is_dense) {
            sorted.set_sorted(places, rows, &mut sifted.sorting);
            (places, order) = (&sorted, VisitOrder::Any);
        }
        sifted.hits.clear();
        (sifted.hits).resize(places.as_slice().len().div_ceil(BITS), [0; LANES]);
        if !sifted.hits.is_empty() {
            test(job.askers, places, &mut sifted.hits);
        }
        if (sifted.hits.as_flattened().iter()).fold(0, |any, word| any | word) == 0 {
            (sifted.is_dense, sifted.sorted) = (false, sorted);
            return (0..lanes).for_each(|lane| lists.set(lane, &[]));
        }
        sifted.rows.clear();
        match rows {
            Some(rows) => sifted.rows.extend(places.of(rows).iter()),
            None => sifted.rows.extend(places.as_slice()),
        }
        sifted.is_dense = sifted.list(lanes, order, lists) > 2 * sifted.rows.len();
        sifted.sorted = sorted;
    })
}
