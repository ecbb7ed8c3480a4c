//! Which entities the table shows, and in what order. A large type takes several frames to list,
//! and the table keeps the last order until then.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use sgl::World;

use crate::catalog::{AnyId, Catalog, EntityType};
use crate::filter::Filter;
use crate::value::{Key, PRINTED_MEMBERS, Path, Value};

const ROWS_PER_FRAME: usize = 8_000;

#[derive(Clone, Default, PartialEq)]
pub struct Sort {
    /// `None` sorts by id.
    pub column: Option<Path>,
    pub descending: bool,
}

#[derive(Default)]
pub struct Listing {
    filter: Filter,
    sort: Sort,
    /// The bits of their ids.
    rows: Vec<u64>,
    /// The world's revision when the last job began.
    revision: Option<u64>,
    job: Option<Job>,
}

/// A heap sort, since that can stop at any point.
struct Job {
    unread: std::vec::IntoIter<u64>,
    heap: BinaryHeap<Entry>,
    sorted: Vec<u64>,
}

#[derive(PartialEq, Eq)]
struct Entry {
    key: Value,
    descending: bool,
    bits: u64,
}

/// The greatest comes first in the table. Among equals, that is the oldest.
impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_key = match self.descending {
            true => self.key.cmp(&other.key),
            false => other.key.cmp(&self.key),
        };
        by_key.then(other.bits.cmp(&self.bits))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Listing {
    pub fn rows(&self) -> &[u64] {
        &self.rows
    }

    pub fn sort(&self) -> &Sort {
        &self.sort
    }

    /// Sorts by a column, or the other way if it does already.
    pub fn sort_by(&mut self, column: Option<Path>) {
        let descending = self.sort.column == column && !self.sort.descending;
        self.sort = Sort { column, descending };
        (self.revision, self.job) = (None, None);
    }

    pub fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        (self.revision, self.job) = (None, None);
    }

    /// Does one frame's work, and returns whether the rows are still behind the world.
    pub fn advance(
        &mut self,
        world: &World,
        revision: u64,
        of: &EntityType,
        catalog: &Catalog,
    ) -> bool {
        if self.job.is_none() && self.revision.replace(revision) != Some(revision) {
            self.begin((of.ids)(world));
        }
        if let Some(job) = &mut self.job {
            for bits in job.unread.by_ref().take(ROWS_PER_FRAME) {
                let type_name = of.name;
                let read = |path: &[Key], longest| {
                    let part = catalog.read(world, AnyId { type_name, bits }, path, longest);
                    part.unwrap_or(Value::Missing)
                };
                if self.filter.passes(bits, |path| read(path, usize::MAX)) {
                    let key = match &self.sort.column {
                        Some(path) => read(path, PRINTED_MEMBERS),
                        None => Value::Link(AnyId {
                            type_name: "",
                            bits,
                        }),
                    };
                    let descending = self.sort.descending;
                    job.heap.push(Entry {
                        key,
                        descending,
                        bits,
                    });
                }
            }
            if job.unread.len() == 0 {
                let next = std::iter::from_fn(|| job.heap.pop()).take(ROWS_PER_FRAME);
                job.sorted.extend(next.map(|entry| entry.bits));
            }
        }
        if let Some(job) = (self.job).take_if(|it| it.unread.len() == 0 && it.heap.is_empty()) {
            self.rows = job.sorted;
        }
        self.job.is_some() || self.revision != Some(revision)
    }

    fn begin(&mut self, mut ids: Vec<u64>) {
        if self.filter.is_empty() && self.sort.column.is_none() {
            ids.sort_unstable();
            if self.sort.descending {
                ids.reverse();
            }
            self.rows = ids;
        } else {
            self.job = Some(Job {
                heap: BinaryHeap::with_capacity(ids.len()),
                sorted: Vec::new(),
                unread: ids.into_iter(),
            });
        }
    }
}
