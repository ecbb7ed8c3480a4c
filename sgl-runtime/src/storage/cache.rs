//! What is kept about a table between ticks, and whether the table has changed since.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

/// Some state fields of one type.
#[derive(Clone, Copy)]
pub enum FieldSet {
    Only(&'static [&'static str]),
    /// Any of them, or ones that the macro could not list.
    Unknown,
}

impl FieldSet {
    pub fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Only(ours), Self::Only(theirs)) => ours.iter().any(|it| theirs.contains(it)),
            _ => true,
        }
    }
}

/// Counts a table's writes, and has room for what was worked out from its columns. It is neither
/// cloned nor saved, so no result or plan may depend on what it holds.
pub struct Cache {
    /// How often any column may have been written, or a row added, removed or moved.
    writes: u64,
    /// How often each of these columns may have been, apart from that.
    writes_by_column: Vec<(&'static str, u64)>,
    ticks: u64,
    /// With the tick in which it was last used.
    contents: Mutex<Option<(Box<dyn Any + Send>, u64)>>,
}

impl Cache {
    /// What has not been used for this many ticks is dropped. A frame may be several ticks, and a
    /// script need not run in every frame.
    pub const LIFETIME: u64 = 256;

    /// A number that differs from all earlier ones if `fields` may have changed.
    pub fn version(&self, fields: &[&str]) -> u64 {
        let columns = self.writes_by_column.iter();
        let relevant = columns.filter(|(name, _)| fields.contains(name));
        self.writes + relevant.map(|(_, writes)| writes).sum::<u64>()
    }

    /// Lends the contents, and tells the time in ticks. `work` holds a lock, so it must be brief.
    pub fn with<T: Any + Send + Default, R>(&self, work: impl FnOnce(&mut T, u64) -> R) -> R {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let (value, used) = contents.get_or_insert_with(|| (Box::new(T::default()), 0));
        *used = self.ticks;
        work(
            value.downcast_mut().expect("a cache has one user"),
            self.ticks,
        )
    }
}

/// A table's columns. Borrowing them mutably, for whatever reason, counts as a write.
pub(super) struct Watched<Columns> {
    columns: Columns,
    cache: Cache,
}

impl<Columns> Watched<Columns> {
    pub const fn new(columns: Columns) -> Self {
        let cache = Cache {
            writes: 0,
            writes_by_column: Vec::new(),
            ticks: 0,
            contents: Mutex::new(None),
        };
        Self { columns, cache }
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// For a borrower that writes only `fields`.
    #[inline(always)]
    pub fn write_only(&mut self, fields: FieldSet) -> &mut Columns {
        let FieldSet::Only(fields) = fields else {
            return self;
        };
        let counts = &mut self.cache.writes_by_column;
        for &field in fields {
            match counts.iter_mut().find(|(name, _)| *name == field) {
                Some((_, writes)) => *writes += 1,
                None => counts.push((field, 1)),
            }
        }
        &mut self.columns
    }

    pub fn count_tick(&mut self) {
        let Cache {
            ticks, contents, ..
        } = &mut self.cache;
        *ticks += 1;
        let contents = contents.get_mut().unwrap_or_else(PoisonError::into_inner);
        contents.take_if(|(_, used)| *ticks - *used > Cache::LIFETIME);
    }
}

impl<Columns> Deref for Watched<Columns> {
    type Target = Columns;

    #[inline(always)]
    fn deref(&self) -> &Columns {
        &self.columns
    }
}

impl<Columns> DerefMut for Watched<Columns> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Columns {
        self.cache.writes += 1;
        &mut self.columns
    }
}
