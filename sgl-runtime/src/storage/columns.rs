//! Columns of equal length, as a tree of pairs with a [`Column`] at each leaf.

use std::mem;

use super::Column;
use crate::support::scatter::prefetch;

/// `Column<T>`, `()`, or a pair of such trees.
pub trait ColumnTree {
    type Row;
    type Refs<'a>
    where
        Self: 'a;
    type Slices<'a>
    where
        Self: 'a;
    type SlicesMut<'a>
    where
        Self: 'a;

    const EMPTY: Self;

    fn push(&mut self, row: Self::Row);
    fn swap_remove(&mut self, row: usize) -> Self::Row;
    fn slices(&self) -> Self::Slices<'_>;
    fn slices_mut(&mut self) -> Self::SlicesMut<'_>;
    fn copy_from(&mut self, source: &Self);
    fn prefetch(&self, row: usize);

    /// # Safety
    /// Every column has that row.
    unsafe fn row(&self, row: usize) -> Self::Refs<'_>;
    /// Closes the gaps in order, and returns the values that still have to be dropped.
    ///
    /// # Safety
    /// `rows` ascend strictly, and every column has them.
    unsafe fn remove(&mut self, rows: &[u32]) -> Self;
    /// # Safety
    /// As for [`Column::move_to_end`], in every column.
    unsafe fn move_to_end(&mut self, rows: &[u32], ascending: &[u32]);
}

impl<T: Clone> ColumnTree for Column<T> {
    type Row = T;
    type Refs<'a>
        = &'a T
    where
        T: 'a;
    type Slices<'a>
        = &'a [T]
    where
        T: 'a;
    type SlicesMut<'a>
        = &'a mut [T]
    where
        T: 'a;

    const EMPTY: Self = Column::new();

    #[inline]
    fn push(&mut self, row: T) {
        Column::push(self, row);
    }

    #[inline]
    fn swap_remove(&mut self, row: usize) -> T {
        Column::swap_remove(self, row)
    }

    #[inline]
    fn slices(&self) -> &[T] {
        self
    }

    #[inline]
    fn slices_mut(&mut self) -> &mut [T] {
        self
    }

    fn copy_from(&mut self, source: &Self) {
        Column::copy_from(self, source);
    }

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        prefetch(self.as_ptr().wrapping_add(row));
    }

    #[inline(always)]
    unsafe fn row(&self, row: usize) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.as_ptr().add(row) }
    }

    unsafe fn remove(&mut self, rows: &[u32]) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Column::remove(self, rows) }
    }

    unsafe fn move_to_end(&mut self, rows: &[u32], ascending: &[u32]) {
        // SAFETY: the caller's promise.
        unsafe { Column::move_to_end(self, rows, ascending) }
    }
}

impl ColumnTree for () {
    type Row = ();
    type Refs<'a> = ();
    type Slices<'a> = ();
    type SlicesMut<'a> = ();

    const EMPTY: Self = ();

    fn push(&mut self, (): ()) {}
    fn swap_remove(&mut self, _: usize) {}
    fn slices(&self) {}
    fn slices_mut(&mut self) {}
    fn copy_from(&mut self, (): &()) {}
    #[inline(always)]
    fn prefetch(&self, _: usize) {}
    #[inline(always)]
    unsafe fn row(&self, _: usize) {}
    unsafe fn remove(&mut self, _: &[u32]) {}
    unsafe fn move_to_end(&mut self, _: &[u32], _: &[u32]) {}
}

impl<A: ColumnTree, B: ColumnTree> ColumnTree for (A, B) {
    type Row = (A::Row, B::Row);
    type Refs<'a>
        = (A::Refs<'a>, B::Refs<'a>)
    where
        Self: 'a;
    type Slices<'a>
        = (A::Slices<'a>, B::Slices<'a>)
    where
        Self: 'a;
    type SlicesMut<'a>
        = (A::SlicesMut<'a>, B::SlicesMut<'a>)
    where
        Self: 'a;

    const EMPTY: Self = (A::EMPTY, B::EMPTY);

    #[inline]
    fn push(&mut self, (a, b): Self::Row) {
        self.0.push(a);
        self.1.push(b);
    }

    #[inline]
    fn swap_remove(&mut self, row: usize) -> Self::Row {
        (self.0.swap_remove(row), self.1.swap_remove(row))
    }

    #[inline]
    fn slices(&self) -> Self::Slices<'_> {
        (self.0.slices(), self.1.slices())
    }

    #[inline]
    fn slices_mut(&mut self) -> Self::SlicesMut<'_> {
        (self.0.slices_mut(), self.1.slices_mut())
    }

    fn copy_from(&mut self, source: &Self) {
        self.0.copy_from(&source.0);
        self.1.copy_from(&source.1);
    }

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        self.0.prefetch(row);
        self.1.prefetch(row);
    }

    #[inline(always)]
    unsafe fn row(&self, row: usize) -> Self::Refs<'_> {
        // SAFETY: the caller's promise covers both halves.
        unsafe { (self.0.row(row), self.1.row(row)) }
    }

    unsafe fn remove(&mut self, rows: &[u32]) -> Self {
        // SAFETY: the caller's promise covers both halves.
        unsafe { (self.0.remove(rows), self.1.remove(rows)) }
    }

    unsafe fn move_to_end(&mut self, rows: &[u32], ascending: &[u32]) {
        // SAFETY: the caller's promise covers both halves.
        unsafe {
            self.0.move_to_end(rows, ascending);
            self.1.move_to_end(rows, ascending);
        }
    }
}

/// Keeps all columns at one length. A row then needs one bounds check, and the fields that a
/// script does not read cost it nothing.
pub struct Columns<T> {
    tree: T,
    len: usize,
}

impl<T: ColumnTree> Columns<T> {
    pub const EMPTY: Self = Self {
        tree: T::EMPTY,
        len: 0,
    };

    #[inline]
    pub fn push(&mut self, row: T::Row) {
        self.tree.push(row);
        self.len += 1;
    }

    #[inline]
    pub fn swap_remove(&mut self, row: usize) -> T::Row {
        assert!(row < self.len);
        self.len -= 1;
        self.tree.swap_remove(row)
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> T::Refs<'_> {
        assert!(row < self.len);
        // SAFETY: every column has `len` rows.
        unsafe { self.tree.row(row) }
    }

    /// Starts to fetch the row's values into the cache.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        self.tree.prefetch(row);
    }

    #[inline]
    pub fn slices(&self) -> T::Slices<'_> {
        self.tree.slices()
    }

    #[inline]
    pub fn slices_mut(&mut self) -> T::SlicesMut<'_> {
        self.tree.slices_mut()
    }

    /// Leaves no rows if a `clone` or a `drop` panics.
    pub fn copy_from(&mut self, source: &Self) {
        let mut tree = mem::replace(self, Self::EMPTY).tree;
        tree.copy_from(&source.tree);
        *self = Self {
            tree,
            len: source.len,
        };
    }
}

/// What can be done to columns without knowing their types.
pub trait AnyColumns {
    /// Removes ascending `rows`, keeping the order of the rest. Drops come last.
    fn remove(&mut self, rows: &[u32]);
    /// Moves `rows` to the end, in that order, keeping the order of the rest.
    fn move_to_end(&mut self, rows: &[u32]);
}

impl<T: ColumnTree> AnyColumns for Columns<T> {
    fn remove(&mut self, rows: &[u32]) {
        assert_ascending(rows, self.len);
        self.len -= rows.len();
        // SAFETY: checked above.
        drop(unsafe { self.tree.remove(rows) });
    }

    fn move_to_end(&mut self, rows: &[u32]) {
        let mut ascending = rows.to_vec();
        ascending.sort_unstable();
        assert_ascending(&ascending, self.len);
        // SAFETY: checked above.
        unsafe { self.tree.move_to_end(rows, &ascending) };
    }
}

/// Also that they are below `len`.
fn assert_ascending(rows: &[u32], len: usize) {
    assert!(rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&row| (row as usize) < len));
}

/// Takes the first `rows` items off `column`.
#[inline(always)]
pub fn take_rows<'a, T>(column: &mut &'a mut [T], rows: usize) -> &'a mut [T] {
    let (taken, rest) = mem::take(column).split_at_mut(rows);
    *column = rest;
    taken
}
