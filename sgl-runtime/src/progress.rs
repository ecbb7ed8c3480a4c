//! What a behaviour keeps between runs.

use std::fmt::Debug;
use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

/// The enum of a behaviour.
pub trait Progress: Send + Sync + 'static {
    /// Whether the next run has code to go through.
    fn is_due(&self) -> bool;
    /// In how many runs it goes on, if it is at a wait.
    fn runs_left(&mut self) -> Option<&mut u32>;

    #[inline(always)]
    fn count_down(&mut self) {
        if let Some(runs) = self.runs_left() {
            *runs -= u32::from(*runs > 1);
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "this field is a `{Self}`, and the behaviour keeps its progress in a `{P}`",
    label = "the behaviour defines `{P}` for this field",
    note = "declare the field as a `{P}`, and spawn it as `{P}::default()`"
)]
pub trait HoldsProgress<P> {}

#[diagnostic::do_not_recommend]
impl<P> HoldsProgress<P> for P {}

pub fn holds_progress<P, Field: HoldsProgress<P>>(_: &Field) {}

#[diagnostic::on_unimplemented(
    message = "a wait cannot keep a `{Self}`",
    label = "a `let` with a type is kept in the entity, so it must be `Clone + Debug + Send + Sync`",
    note = "derive `Clone` and `Debug` for it; if it is not needed after the wait, leave the type out"
)]
pub trait Kept {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug + Send + Sync + 'static> Kept for T {}

pub const fn is_kept<T: Kept>() -> bool {
    true
}

/// One lap of a `for`: its value, how many laps follow, and the step to the next, which wraps.
///
/// It is a tuple so that it has whatever traits the enum derives, whichever features are on.
pub type Lap = (u32, u32, u32);

#[diagnostic::on_unimplemented(
    message = "a `for` with a wait or a `break` in it must be over a range of `u32`, and this is a `{Self}`",
    label = "a behaviour keeps its place in the loop as a number",
    note = "count with `for i in 0..items.len() as u32`, and look each item up"
)]
pub trait Laps: Iterator<Item = u32> {}

#[diagnostic::do_not_recommend]
impl Laps for Range<u32> {}
#[diagnostic::do_not_recommend]
impl Laps for RangeInclusive<u32> {}
#[diagnostic::do_not_recommend]
impl<R: Laps + DoubleEndedIterator> Laps for Rev<R> {}
#[diagnostic::do_not_recommend]
impl<R: Laps> Laps for StepBy<R> {}

#[inline(always)]
pub fn first_lap(mut range: impl Laps) -> Option<Lap> {
    let first = range.next()?;
    let later = range.size_hint().0 as u32;
    let step = range.next().map_or(0, |second| second.wrapping_sub(first));
    Some((first, later, step))
}

#[inline(always)]
pub fn next_lap((value, later, step): Lap) -> Option<Lap> {
    Some((value.wrapping_add(step), later.checked_sub(1)?, step))
}
