//! Borrowed columns of equal length.

use std::marker::PhantomData;
use std::ptr::NonNull;

/// A row needs one bounds check. Plain slices would each have their own, even for a field that is
/// never read.
pub struct Slices<'a, T> {
    starts: T,
    rows: usize,
    borrow: PhantomData<&'a ()>,
}

impl<'a, T: Starts> Slices<'a, T> {
    /// Panics unless each slice has `rows` items.
    pub fn new(slices: T::Slices<'a>, rows: usize) -> Self {
        Self {
            starts: T::of(slices, rows),
            rows,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> T::Refs<'a> {
        assert!(row < self.rows);
        // SAFETY: each slice has `rows` items, and is borrowed for `'a`.
        unsafe { self.starts.row(row) }
    }
}

/// Where the columns start: a [`Start`], `()`, or a pair of such trees.
pub trait Starts: Copy + Send + Sync + 'static {
    type Slices<'a>;
    type Refs<'a>;

    /// Panics unless each slice has `rows` items.
    fn of(slices: Self::Slices<'_>, rows: usize) -> Self;

    /// # Safety
    /// The slices have that row, and may be borrowed for `'a`.
    unsafe fn row<'a>(self, row: usize) -> Self::Refs<'a>;
}

pub struct Start<T>(NonNull<T>);

// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync> Send for Start<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Start<T> {}

impl<T> Clone for Start<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Start<T> {}

impl<T: Sync + 'static> Starts for Start<T> {
    type Slices<'a> = &'a [T];
    type Refs<'a> = &'a T;

    fn of(slice: &[T], rows: usize) -> Self {
        assert_eq!(slice.len(), rows);
        Self(NonNull::from(slice).cast())
    }

    #[inline(always)]
    unsafe fn row<'a>(self, row: usize) -> Self::Refs<'a> {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(row).as_ref() }
    }
}

impl Starts for () {
    type Slices<'a> = ();
    type Refs<'a> = ();

    fn of((): (), _: usize) {}

    #[inline(always)]
    unsafe fn row<'a>(self, _: usize) -> Self::Refs<'a> {}
}

impl<A: Starts, B: Starts> Starts for (A, B) {
    type Slices<'a> = (A::Slices<'a>, B::Slices<'a>);
    type Refs<'a> = (A::Refs<'a>, B::Refs<'a>);

    fn of((a, b): Self::Slices<'_>, rows: usize) -> Self {
        (A::of(a, rows), B::of(b, rows))
    }

    #[inline(always)]
    unsafe fn row<'a>(self, row: usize) -> Self::Refs<'a> {
        // SAFETY: the caller's promise covers both halves.
        unsafe { (self.0.row(row), self.1.row(row)) }
    }
}
