//! The accumulators of one loop, as a list of nested pairs that ends in `()`.

use super::{Combinator, Fold, Keeps, LaneFold, NoKey, SummaryFold, WideWords, overflow};

/// What an accumulator's name stands for in the loop's first block.
#[derive(Clone)]
pub struct Accumulator<F: Fold> {
    fold: F,
    progress: F::Progress,
}

/// How far a loop has got.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The rank of the element being visited.
    rank: u32,
    /// How many values were offered, modulo 2³².
    offers: u32,
}

/// A [`Progress`], or `()` for a fold that needs none.
pub trait Tracks: Copy + Default + Send + Sync {
    fn get(self) -> Progress;
    fn set(&mut self, progress: Progress);
}

impl Tracks for Progress {
    #[inline(always)]
    fn get(self) -> Self {
        self
    }
    #[inline(always)]
    fn set(&mut self, progress: Self) {
        *self = progress;
    }
}

impl Tracks for () {
    #[inline(always)]
    fn get(self) -> Progress {
        Progress::default()
    }
    #[inline(always)]
    fn set(&mut self, _: Progress) {}
}

/// Starts an accumulator whose result is a `Declared`.
#[inline(always)]
pub fn accumulator<Declared, C: Combinator<Declared>>(combinator: C) -> Accumulator<C::Fold> {
    Accumulator::of(combinator.start())
}

impl<F: Fold> Accumulator<F> {
    #[inline(always)]
    pub(crate) fn of(fold: F) -> Self {
        Self {
            fold,
            progress: Default::default(),
        }
    }

    #[inline(always)]
    pub fn send(&mut self, value: F::Value)
    where
        F: Fold<Key = NoKey>,
    {
        self.send_by(value, NoKey);
    }

    #[inline(always)]
    pub fn send_by(&mut self, value: F::Value, key: F::Key) {
        let Progress { rank, offers } = self.progress.get();
        self.progress.set(Progress {
            rank,
            offers: offers.wrapping_add(1),
        });
        self.fold.add(value, key, rank);
    }

    /// For a total that two parts of a loop have sent to.
    #[inline]
    pub fn merged(mut self, other: &Self) -> Self {
        self.fold.merge(&other.fold);
        self
    }

    #[inline]
    #[track_caller]
    pub fn finish(self, name: &str) -> F::Output {
        match self.fold.finish() {
            Some(output) => output,
            None => accumulator_overflow(name),
        }
    }

    /// How many values it keeps.
    #[inline]
    pub(crate) fn room(&self) -> usize
    where
        F: Keeps,
    {
        self.fold.room()
    }

    /// `measure` turns a key into a number.
    #[inline]
    pub fn nearest_state(&self, measure: impl FnOnce(&F::Order) -> f64) -> NearestState
    where
        F: Keeps,
    {
        let room = self.fold.room();
        let threshold = match self.fold.threshold() {
            Some(key) => measure(&key),
            None if room == 0 => 0.0,
            None => f64::INFINITY,
        };
        NearestState {
            threshold,
            offers: self.progress.get().offers,
            room,
        }
    }
}

#[cold]
#[track_caller]
fn accumulator_overflow(name: &str) -> ! {
    overflow(format_args!("the accumulator `{name}`"))
}

/// What a nearest search has found so far.
#[derive(Clone, Copy)]
pub struct NearestState {
    /// The key that an element must equal or beat. It is negated if the greatest wins, and
    /// infinite while there is room.
    pub(crate) threshold: f64,
    /// How many values were offered, modulo 2³².
    pub(crate) offers: u32,
    /// How many values the accumulator keeps.
    pub(crate) room: usize,
}

impl NearestState {
    /// For a key with further parts, by which elements on one point need not tie.
    #[inline]
    pub fn with_tie_breaks(self) -> Self {
        Self {
            room: usize::MAX,
            ..self
        }
    }

    /// Never lets a search stop early.
    pub(crate) const UNKNOWN: Self = Self {
        threshold: f64::INFINITY,
        offers: 0,
        room: usize::MAX,
    };
}

/// A fold, for a whole list.
pub trait Accumulators: Clone + Send + Sync {
    type Memo: Copy + Send + Sync + 'static;
    const NEEDS_ORDER: bool;
    const HAS_MEMO: bool;

    fn visit(&mut self, rank: u32);
    fn merge(&mut self, later: &Self);
    fn outrank(&mut self);
    fn memo(&self) -> Self::Memo;
    fn each_rerun(memo: Self::Memo, visit: &impl Fn(u32));
    fn recall(&mut self, memo: Self::Memo, rerun: &mut impl FnMut(u32) -> Self);

    /// Adds the results of the loop over the next type.
    fn then(&mut self, later: &Self) {
        self.outrank();
        self.merge(later);
    }
}

impl Accumulators for () {
    type Memo = ();
    const NEEDS_ORDER: bool = false;
    const HAS_MEMO: bool = true;

    #[inline(always)]
    fn visit(&mut self, _: u32) {}
    #[inline(always)]
    fn merge(&mut self, (): &()) {}
    fn outrank(&mut self) {}
    #[inline(always)]
    fn memo(&self) {}
    #[inline(always)]
    fn each_rerun((): (), _: &impl Fn(u32)) {}
    #[inline(always)]
    fn recall(&mut self, (): (), _: &mut impl FnMut(u32)) {}
}

impl<F: Fold, Rest: Accumulators> Accumulators for (Accumulator<F>, Rest) {
    type Memo = (F::Memo, Rest::Memo);
    const NEEDS_ORDER: bool = F::NEEDS_ORDER || Rest::NEEDS_ORDER;
    const HAS_MEMO: bool = F::HAS_MEMO && Rest::HAS_MEMO;

    #[inline(always)]
    fn visit(&mut self, rank: u32) {
        let progress = &mut self.0.progress;
        progress.set(Progress {
            rank,
            ..progress.get()
        });
        self.1.visit(rank);
    }

    #[inline]
    fn merge(&mut self, later: &Self) {
        self.0.fold.merge(&later.0.fold);
        self.1.merge(&later.1);
    }

    fn outrank(&mut self) {
        self.0.fold.outrank();
        self.1.outrank();
    }

    #[inline]
    fn memo(&self) -> Self::Memo {
        (self.0.fold.memo(), self.1.memo())
    }

    #[inline(always)]
    fn each_rerun(memo: Self::Memo, visit: &impl Fn(u32)) {
        if let Some(row) = F::rerun(memo.0) {
            visit(row);
        }
        Rest::each_rerun(memo.1, visit);
    }

    #[inline(always)]
    fn recall(&mut self, memo: Self::Memo, rerun: &mut impl FnMut(u32) -> Self) {
        self.0.fold.recall(memo.0, &mut {
            #[inline(always)]
            |rank| rerun(rank).0.fold
        });
        self.1.recall(memo.1, &mut {
            #[inline(always)]
            |rank| rerun(rank).1
        });
    }
}

/// [`SummaryFold`], for a whole list.
pub trait SummaryAccumulators: Accumulators {
    type Summary: Send + Sync + 'static;
    const IS_SAME_FOR_ALL_ASKERS: bool;

    fn summary(&self) -> Self::Summary;
    fn merge_summary(&mut self, summary: &Self::Summary, rerun: &mut impl FnMut(u32) -> Self);
}

impl SummaryAccumulators for () {
    type Summary = ();
    const IS_SAME_FOR_ALL_ASKERS: bool = true;

    #[inline(always)]
    fn summary(&self) {}
    #[inline(always)]
    fn merge_summary(&mut self, (): &(), _: &mut impl FnMut(u32)) {}
}

impl<F: SummaryFold, Rest: SummaryAccumulators> SummaryAccumulators for (Accumulator<F>, Rest) {
    type Summary = (F::Summary, Rest::Summary);
    const IS_SAME_FOR_ALL_ASKERS: bool = F::IS_SAME_FOR_ALL_ASKERS && Rest::IS_SAME_FOR_ALL_ASKERS;

    #[inline]
    fn summary(&self) -> Self::Summary {
        (self.0.fold.summary(), self.1.summary())
    }

    #[inline(always)]
    fn merge_summary(&mut self, summary: &Self::Summary, rerun: &mut impl FnMut(u32) -> Self) {
        self.0
            .fold
            .merge_summary(&summary.0, &mut |rank| rerun(rank).0.fold);
        self.1.merge_summary(&summary.1, &mut |rank| rerun(rank).1);
    }
}

/// [`LaneFold`], for a whole list.
pub trait LaneAccumulators: Accumulators {
    type Lane: Copy;
    type Sent;
    const WIDE_WORDS: WideWords;

    fn is_slow_to_absorb() -> bool;
    fn effort() -> u32;
    fn empty_lane() -> Self::Lane;
    fn nothing_sent(masks: bool) -> Self::Sent;
    fn absorb(lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane;
    fn memo_with(&self, lane: Self::Lane, sends: u64) -> Option<Self::Memo>;
}

impl LaneAccumulators for () {
    type Lane = ();
    type Sent = ();
    const WIDE_WORDS: WideWords = WideWords::NONE;

    #[inline(always)]
    fn is_slow_to_absorb() -> bool {
        false
    }
    fn effort() -> u32 {
        0
    }
    #[inline(always)]
    fn empty_lane() {}
    #[inline(always)]
    fn nothing_sent(_: bool) {}
    #[inline(always)]
    fn absorb((): (), (): (), _: u32) {}
    #[inline(always)]
    fn memo_with(&self, (): (), _: u64) -> Option<()> {
        Some(())
    }
}

impl<F: LaneFold, Rest: LaneAccumulators> LaneAccumulators for (Accumulator<F>, Rest) {
    type Lane = (F::Lane, Rest::Lane);
    type Sent = (F::Sent, Rest::Sent);
    const WIDE_WORDS: WideWords =
        WideWords::of_pair::<F::Lane, Rest::Lane>(F::WIDE_WORDS, Rest::WIDE_WORDS);

    #[inline(always)]
    fn is_slow_to_absorb() -> bool {
        F::is_slow_to_absorb() || Rest::is_slow_to_absorb()
    }

    fn effort() -> u32 {
        F::effort() + Rest::effort()
    }

    #[inline(always)]
    fn empty_lane() -> Self::Lane {
        (F::empty_lane(), Rest::empty_lane())
    }

    #[inline(always)]
    fn nothing_sent(masks: bool) -> Self::Sent {
        (F::nothing_sent(masks), Rest::nothing_sent(masks))
    }

    #[inline(always)]
    fn absorb(lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane {
        (
            F::absorb(lane.0, sent.0, rank),
            Rest::absorb(lane.1, sent.1, rank),
        )
    }

    #[inline(always)]
    fn memo_with(&self, lane: Self::Lane, sends: u64) -> Option<Self::Memo> {
        Some((
            self.0.fold.memo_with(lane.0, sends)?,
            self.1.memo_with(lane.1, sends)?,
        ))
    }
}
