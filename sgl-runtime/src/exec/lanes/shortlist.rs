//! Lists for each asker the elements that `smallest(k)` or `largest(k)` may keep. The user's own body
//! then runs on those alone.
//!
//! The kernel only works out keys. They are rounded to `f32`, and negated if the greatest wins. Rounding
//! can make a tie but never reverses an order, so all that tie with the `k`th are listed too.

use super::LANES;
use super::answer::{Candidates, gather, with_batch};
use super::batch::{BatchInput, Job, Work};
use super::fold::Candidate;
use super::lane_array::{Inputs, LaneArray};
use super::lane_loop::{Form, LaneLoop};
use super::lists::{Matches, TileLists, collect};
use super::matches::{BITS, Hits, for_each_hit};
use crate::index::Picked;
use crate::support::simd::{self, Level};
use crate::support::sort::by_counting;

/// With a greater `k`, keeping the best keys in lanes takes longer than it saves.
pub(super) const MOST_RANKED: usize = 32;
/// The work of ranking one candidate, as so many sums of one number.
pub(super) const RANKING_EFFORT: u32 = 7;
/// This many candidates get their keys at a time.
const CHUNK: usize = 64;
/// A tile with more contenders than this leaves its askers to themselves.
const MOST_CONTENDERS: usize = 2048;
/// So does an asker whose ties make its list longer. A search of its own stops early among those on one point.
const LONGEST: usize = 64;

/// What one candidate sends each lane. It is NaN for nothing.
pub type LaneKeys = [f32; LANES];

/// A kernel that gives the key of each pair.
pub trait Scores<Element, Locals>: Candidates<Element, Locals> {
    /// Runs `search` for one tile of askers.
    fn score(&self, askers: &[u32], locals: &[Locals], search: &mut Search<'_, Element>);
}

/// It is lent a function that sets the keys of some candidates.
pub type Search<'a, Element> = dyn FnMut(&Score<'_, Element>) + 'a;
type Score<'a, Element> = dyn Fn(Picked<'_, Candidate<Element>>, &mut [LaneKeys]) + 'a;

#[inline(always)]
pub(super) fn score_tile<Asker: Copy, Element: Copy, Constants>(
    askers: &LaneArray<Asker, Inputs<Asker, f32>>,
    constants: &Constants,
    candidates: Picked<'_, Candidate<Element>>,
    mut keys: &mut [LaneKeys],
    key_of: impl Fn(&Asker, &Element, &Constants) -> f32,
) {
    // Without optimisation, going lane by lane is quicker.
    if cfg!(debug_assertions) {
        for lane in 0..LANES {
            let asker = askers.get(lane);
            for (keys, candidate) in keys.iter_mut().zip(candidates.iter()) {
                keys[lane] = key_of(&asker, &candidate.element, constants);
            }
        }
        return;
    }
    simd::widest(
        constants,
        askers,
        &mut keys,
        #[inline(always)]
        |constants, askers, keys, level| {
            let lanes = LaneLoop::new(match level {
                Level::Avx2 => Form::Paired,
                _ => Form::Whole,
            });
            for (keys, &candidate) in keys.iter_mut().zip(candidates.iter()) {
                let mut found = [f32::NAN; LANES];
                lanes.each(
                    askers,
                    #[inline(always)]
                    |lane, asker| found[lane] = key_of(asker, &candidate.element, constants),
                );
                *keys = found;
            }
        },
    );
}

/// Keys as integers in the same order, for which a minimum is one instruction on every processor.
type Words = [i32; LANES];

/// It is its own inverse.
#[inline(always)]
fn flip_negative(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

/// Nothing counts as infinity.
#[inline(always)]
fn word_of(key: f32) -> i32 {
    let key = if key < f32::INFINITY {
        key
    } else {
        f32::INFINITY
    };
    flip_negative(key.to_bits().cast_signed())
}

/// The candidates of one tile that some asker may keep.
#[derive(Default)]
struct Contest {
    rows: Vec<u32>,
    keys: Vec<LaneKeys>,
    /// Each lane's best keys so far, in order.
    best: Vec<Words>,
    /// Which of them each lane may keep in the end.
    hits: Vec<Hits>,
}

impl Contest {
    fn start(&mut self, room: usize) {
        self.rows.clear();
        self.keys.clear();
        self.best.clear();
        self.best.resize(room, [word_of(f32::INFINITY); LANES]);
    }

    /// The key that a candidate has to beat or tie.
    #[inline(always)]
    fn limits(&self) -> LaneKeys {
        let mut limits = [f32::INFINITY; LANES];
        for (limit, &word) in limits
            .iter_mut()
            .zip(self.best.last().into_iter().flatten())
        {
            *limit = f32::from_bits(flip_negative(word).cast_unsigned());
        }
        limits
    }

    /// Drops those from `first` on that can no longer win.
    #[inline(always)]
    fn thin_out(&mut self, first: usize) {
        let (limits, mut len) = (self.limits(), first);
        let (all, rows) = (&mut self.keys[..], &mut self.rows[..]);
        for at in first..all.len() {
            let keys = all[at];
            (all[len], rows[len]) = (keys, rows[at]);
            len += usize::from((0..LANES).fold(false, |any, it| any | (keys[it] <= limits[it])));
        }
        self.keys.truncate(len);
        self.rows.truncate(len);
    }

    /// Ranks those from `first` on. A search may offer again the `earlier` ones, which must count once.
    fn enter(&mut self, first: usize, earlier: usize) {
        simd::widest(
            &first,
            &earlier,
            self,
            #[inline(always)]
            |&first, &earlier, this, _| {
                this.thin_out(first);
                let (known, new) = this.rows.split_at(first);
                for (row, keys) in new.iter().zip(&mut this.keys[first..]) {
                    if known[..earlier]
                        .iter()
                        .map(|it| u32::from(it == row))
                        .sum::<u32>()
                        > 0
                    {
                        *keys = [f32::NAN; LANES];
                    }
                    let mut sinking = [0; LANES];
                    (0..LANES).for_each(|lane| sinking[lane] = word_of(keys[lane]));
                    for best in &mut this.best {
                        for (held, offered) in best.iter_mut().zip(&mut sinking) {
                            (*held, *offered) = ((*held).min(*offered), (*held).max(*offered));
                        }
                    }
                }
            },
        );
    }

    /// Takes all rounds of `job`. Returns false if it gave up.
    fn run<Element>(
        &mut self,
        job: &mut Job<'_>,
        candidates: &[Candidate<Element>],
        score: &Score<'_, Element>,
    ) -> bool {
        let mut thresholds = [f64::INFINITY; LANES];
        while let Some(round) = job.rounds.next(&thresholds) {
            let mut earlier = self.rows.len();
            for chunk in round.places.of(candidates).chunks(CHUNK) {
                if self.rows.len() > MOST_CONTENDERS {
                    self.thin_out(0);
                    earlier = self.rows.len();
                    if earlier > MOST_CONTENDERS / 2 {
                        return false;
                    }
                }
                let first = self.rows.len();
                self.rows.extend(chunk.iter().map(|it| it.row));
                self.keys.resize(self.rows.len(), [f32::NAN; LANES]);
                score(chunk, &mut self.keys[first..]);
                self.enter(first, earlier);
            }
            thresholds = self.limits().map(|limit| limit.next_up().into());
        }
        true
    }

    fn mark_hits(&mut self) {
        simd::widest(
            &(),
            &(),
            self,
            #[inline(always)]
            |(), (), this, _| {
                this.thin_out(0);
                let limits = this.limits();
                this.hits.clear();
                for keys in this.keys.chunks(BITS) {
                    let mut word = [0; LANES];
                    for (at, keys) in keys.iter().enumerate() {
                        for lane in 0..LANES {
                            word[lane] |= if keys[lane] <= limits[lane] {
                                1 << at
                            } else {
                                0
                            };
                        }
                    }
                    this.hits.push(word);
                }
            },
        );
    }

    /// Lists what each lane may keep, best first, since a ranking is quickest to fill in that order.
    fn list(&mut self, lanes: usize, lists: &mut TileLists<'_>) {
        self.mark_hits();
        let (mut words, mut rows) = ([0; LONGEST], [0; LONGEST]);
        for lane in 0..lanes {
            let mut len = 0;
            for_each_hit(&self.hits, lane, |at| {
                // Its place among the hits makes a word unique, and only blurs the order.
                let (word, place) = (word_of(self.keys[at][lane]), len % LONGEST);
                words[place] = word & !(LONGEST as i32 - 1) | place as i32;
                rows[place] = self.rows[at];
                len += 1;
            });
            if len > LONGEST {
                continue;
            }
            let mut sorted = [0; LONGEST];
            by_counting(&mut words, len, |at, position| sorted[position] = rows[at]);
            lists.set(lane, &sorted[..len]);
        }
    }
}

/// Has the executor run its batch, for a ranking that keeps `room` values.
pub(super) fn find<Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Scores<Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    room: usize,
) -> (Matches, Work) {
    let candidates = &*gather(program, input);
    with_batch(program, input, locals, |batch| {
        collect(input, &batch, &|job, contest: &mut Contest, lists| {
            contest.start(room);
            program.score(job.askers, locals, &mut |score| {
                if contest.run(job, candidates, score) {
                    contest.list(job.askers.len(), lists);
                }
            });
        })
    })
}
