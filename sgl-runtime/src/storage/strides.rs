//! Where the columns that a loop reads lie, so that a row can be fetched before it is needed.

use std::any::TypeId;
use std::ptr;

use super::Cache;
use crate::support::scatter::prefetch;

const MOST_COLUMNS: usize = 6;
/// Fewer rows stay in the cache by themselves.
const LEAST_ROWS: usize = 1 << 15;

#[derive(Clone, Copy, Default)]
pub(crate) struct Stride {
    address: usize,
    step: usize,
}

impl Stride {
    pub fn of<T>(column: &[T]) -> Self {
        Self {
            address: column.as_ptr().addr(),
            step: size_of::<T>(),
        }
    }

    #[inline(always)]
    pub fn prefetch(self, row: u32) {
        let address = self.address.wrapping_add(row as usize * self.step);
        prefetch(ptr::without_provenance::<u8>(address));
    }

    /// For the items' last bytes, which may be in the next cache line.
    pub fn ends(self) -> Self {
        Self {
            address: self.address + self.step.saturating_sub(1),
            ..self
        }
    }
}

/// Only ever a hint: nothing is read through it.
#[derive(Clone, Copy, Default)]
pub struct Strides {
    columns: [Stride; MOST_COLUMNS],
    len: usize,
}

impl Strides {
    /// For both ends of each item.
    pub(crate) fn of<T>(items: &[T]) -> Self {
        let mut strides = Self::default();
        strides.add(items);
        if strides.len == 1 && size_of::<T>() > align_of::<T>() {
            (strides.columns[1], strides.len) = (strides.columns[0].ends(), 2);
        }
        strides
    }

    pub fn add<T>(&mut self, column: &[T]) {
        if size_of::<T>() > 0 && column.len() >= LEAST_ROWS && self.len < MOST_COLUMNS {
            self.columns[self.len] = Stride::of(column);
            self.len += 1;
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, rows: &[u32]) {
        for column in self.columns.iter().take(self.len) {
            rows.iter().for_each(|&row| column.prefetch(row));
        }
    }
}

/// A table without its type.
pub trait NamedColumns {
    /// Those of `fields` that are columns. `id` stands for the ids too.
    fn strides(&self, fields: &[&str]) -> Strides;

    /// `None` if nothing can be kept about it.
    fn cache(&self) -> Option<&Cache>;

    /// A number that differs from all earlier ones if `fields` may have changed.
    fn version(&self, fields: &[&str]) -> u64;

    /// Whether its rows include those of this entity type.
    fn covers(&self, entity: TypeId) -> bool;
}
