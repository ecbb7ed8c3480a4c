//! `reduce(f)`, which folds values with a function of the user's.

use super::{Combinator, Fold, NoKey, SummaryFold};
use crate::plain::Plain;

#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit `reduce`",
    label = "declare it as `Option<{Self}>`, which is `None` when nothing was sent"
)]
pub trait Optional {
    type Inner;
}

impl<T> Optional for Option<T> {
    type Inner = T;
}

/// `reduce` by a function pointer, so that its type can be named, as an effect's must be. It is
/// generic over the declared type, so that a closure's parameters are known before its body is read.
pub struct Reduce<Declared: Optional>(pub fn(Declared::Inner, Declared::Inner) -> Declared::Inner);

impl<Declared: Optional> Reduce<Declared> {
    /// Keeps the function's own type, whose size tells whether it is the same for all askers.
    #[inline(always)]
    pub fn by<F>(reduce: F) -> Reduced<Declared::Inner, F>
    where
        F: Fn(Declared::Inner, Declared::Inner) -> Declared::Inner,
    {
        Reduced {
            value: None,
            reduce,
        }
    }
}

impl<T: Clone + Send + Sync> Combinator<Option<T>> for Reduce<Option<T>> {
    type Fold = Reduced<T, fn(T, T) -> T>;

    fn start(self) -> Self::Fold {
        Self::by(self.0)
    }
}

#[derive(Clone)]
pub struct Reduced<T, F> {
    value: Option<T>,
    reduce: F,
}

impl<T: Clone + Send + Sync, F: Fn(T, T) -> T + Copy + Send + Sync> Combinator<Option<T>>
    for Reduced<T, F>
{
    type Fold = Self;

    #[inline(always)]
    fn start(self) -> Self {
        self
    }
}

impl<T: Clone + Send + Sync, F: Fn(T, T) -> T + Copy + Send + Sync> Fold for Reduced<T, F> {
    type Value = T;
    type Key = NoKey;
    type Output = Option<T>;
    type Progress = super::Progress;
    type Memo = ();

    #[inline]
    fn add(&mut self, value: T, _: NoKey, _: u32) {
        self.value = Some(match self.value.take() {
            Some(earlier) => (self.reduce)(earlier, value),
            None => value,
        });
    }

    fn merge(&mut self, later: &Self) {
        if let Some(value) = &later.value {
            self.add(value.clone(), NoKey, 0);
        }
    }

    fn finish(self) -> Option<Option<T>> {
        Some(self.value)
    }

    fn memo(&self) {}
}

/// No single element can give the result again, so only values that borrow nothing are precombined.
impl<T: Plain, F: Fn(T, T) -> T + Copy + Send + Sync> SummaryFold for Reduced<T, F> {
    type Summary = Option<T>;
    /// A function pointer, or a closure that captures something, may differ between askers.
    const IS_SAME_FOR_ALL_ASKERS: bool = size_of::<F>() == 0;

    fn summary(&self) -> Option<T> {
        self.value
    }

    #[inline]
    fn merge_summary(&mut self, summary: &Option<T>, _: &mut impl FnMut(u32) -> Self) {
        if let Some(value) = *summary {
            self.add(value, NoKey, 0);
        }
    }
}
