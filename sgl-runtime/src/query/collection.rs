//! What a loop over a collection accepts: only things that are sure to end.

use std::iter::{Rev, StepBy};
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

/// The type of a loop's source. Generated code calls `__sgl_walk` on `&&` of this, and the
/// compiler takes [`KnownCollection`]'s if it fits and [`AnyCollection`]'s if not.
pub struct Collection<T>(PhantomData<T>);

impl<T> Collection<T> {
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

pub trait KnownCollection<T> {
    type Iter: Iterator;
    fn __sgl_walk(&self, source: T) -> Self::Iter;
}

macro_rules! known {
    ($([$($generics:tt)*] $source:ty $(where [$($bounds:tt)*])? => $iter:ty: |$value:ident| $walk:expr;)*) => {$(
        impl<$($generics)*> KnownCollection<$source> for &Collection<$source> $(where $($bounds)*)? {
            type Iter = $iter;
            #[inline(always)]
            fn __sgl_walk(&self, $value: $source) -> $iter {
                $walk
            }
        }
    )*};
}

known! {
    [T] Range<T> where [Range<T>: Iterator] => Range<T>: |range| range;
    [T] RangeInclusive<T> where [RangeInclusive<T>: Iterator] => RangeInclusive<T>: |range| range;
    [T] Rev<Range<T>> where [Rev<Range<T>>: Iterator] => Rev<Range<T>>: |range| range;
    [T] Rev<RangeInclusive<T>> where [Rev<RangeInclusive<T>>: Iterator] => Rev<RangeInclusive<T>>: |range| range;
    [T] StepBy<Range<T>> where [Range<T>: Iterator] => StepBy<Range<T>>: |range| range;
    [T] StepBy<RangeInclusive<T>> where [RangeInclusive<T>: Iterator] => StepBy<RangeInclusive<T>>: |range| range;
    // Fields that are not `Copy` read as references already.
    ['a, T: Clone] &'a Range<T> where [Range<T>: Iterator] => Range<T>: |range| range.clone();
    ['a, T: Clone] &'a RangeInclusive<T> where [RangeInclusive<T>: Iterator] => RangeInclusive<T>: |range| range.clone();
    ['a, 'b, T: ?Sized] &'a &'b T where [&'b T: Finite] => <&'b T as IntoIterator>::IntoIter: |list| (*list).into_iter();
}

#[diagnostic::on_unimplemented(
    message = "a script cannot loop over `{Self}`, because its length is not known",
    label = "a script must be sure to end",
    note = "loop over an entity type, a range with both ends, or anything whose iterator is an `ExactSizeIterator`; in place of `.filter(..)`, put an `if` in the loop"
)]
pub trait Finite: IntoIterator {}

#[diagnostic::do_not_recommend]
impl<T: IntoIterator<IntoIter: ExactSizeIterator>> Finite for T {}

pub trait AnyCollection<T> {
    #[inline(always)]
    fn __sgl_walk(&self, source: T) -> T::IntoIter
    where
        T: Finite,
    {
        source.into_iter()
    }
}

impl<T> AnyCollection<T> for Collection<T> {}

/// What a loop's source evaluates to if it is a name in capitals that is not a constant.
pub struct TypeInCapitals;

#[diagnostic::on_unimplemented(
    message = "this is a type, but a name in capitals is taken for a constant here",
    label = "to loop over an entity type with such a name, put it in a tuple, as in `(NPC,)`"
)]
pub trait Constant {
    type Iter: Iterator;
    fn walk(self) -> Self::Iter;
}

impl Collection<TypeInCapitals> {
    pub fn __sgl_walk<Source: Constant>(&self, source: Source) -> Source::Iter {
        source.walk()
    }
}
