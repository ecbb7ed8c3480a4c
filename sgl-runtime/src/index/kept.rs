//! Keeps points and indexes from one tick to the next.
//!
//! Both functions here only remember what a pure function gave. So a world with an empty cache, such
//! as one that was just cloned or loaded, gets exactly the same points and indexes.

use std::any::TypeId;
use std::sync::Arc;

use super::{Elements, Index, IndexUse, Keys, Points, Resources};
use crate::formula::{Interval, Offsets};
use crate::shape::{DIMS, Period};
use crate::storage::{Cache, FieldSet, NamedColumns};

/// The most indexes that are kept over the same points, for boxes of different sizes.
const MOST_VARIANTS: usize = 4;

/// Where a loop's points and keys come from.
pub struct Source<'a> {
    pub entity: TypeId,
    pub name: SourceName,
    pub period: Period,
    /// If these are known, nothing else decides the points and keys.
    pub fields: FieldSet,
    pub rows: usize,
    pub elements: &'a dyn Elements,
    pub columns: &'a dyn NamedColumns,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceName {
    /// Just these fields of every entity, which any loop may ask for.
    Fields {
        paths: &'static str,
        /// Whether the loop looks at positions. If not, the points may hold labels in their place.
        is_spatial: bool,
    },
    /// The address of one loop's site.
    Site(usize),
    /// The same, the inputs of its formula that serve as coordinates, and those read as offsets.
    Formula(usize, [Option<usize>; DIMS], Offsets),
}

/// A loop's elements, as coordinates and keys.
#[derive(Clone)]
pub struct Reading {
    pub points: Arc<Points>,
    pub keys: Arc<Keys>,
    /// See [`Elements::ranges`].
    pub ranges: Vec<Interval>,
}

#[derive(Clone)]
struct KeptReading {
    /// A table's cache also serves the groups that it is in.
    entity: TypeId,
    name: SourceName,
    reading: Reading,
    /// That of the source's fields, if they are known.
    version: Option<u64>,
    last_used: u64,
}

struct KeptIndex {
    usage: IndexUse,
    index: Arc<Index>,
    last_used: u64,
}

/// The contents of one table's [`Cache`].
#[derive(Default)]
struct Kept {
    readings: Vec<KeptReading>,
    indexes: Vec<KeptIndex>,
}

impl Kept {
    /// Also drops what has not been used for a long time, and the indexes over all those.
    fn drop_readings(&mut self, now: u64, is_useless: impl Fn(&KeptReading) -> bool) {
        let is_recent = |last_used: u64| now - last_used <= Cache::LIFETIME;
        (self.readings).retain(|kept| is_recent(kept.last_used) && !is_useless(kept));
        self.indexes.retain(|kept| {
            let mut points = self.readings.iter().map(|it| &it.reading.points);
            is_recent(kept.last_used) && points.any(|it| Arc::ptr_eq(it, &kept.index.source))
        });
    }
}

impl Source<'_> {
    fn is_named_by(&self, kept: &KeptReading) -> bool {
        (kept.entity, kept.name) == (self.entity, self.name)
            && kept.reading.points.period == self.period
    }

    /// Columns that may have been written are compared, which is much quicker than indexing them.
    fn renewed(
        &self,
        kept: &KeptReading,
        version: Option<u64>,
        resources: Resources<'_>,
    ) -> Option<Reading> {
        if version.is_some() && version == kept.version {
            return Some(kept.reading.clone());
        }
        let Reading { points, keys, .. } = &kept.reading;
        let is_same = keys.is_none()
            && points.entries.len() == self.rows
            && points.still_describe(self.elements, resources);
        is_same.then(|| Reading {
            ranges: self.elements.ranges(),
            ..kept.reading.clone()
        })
    }
}

/// What `read` gives.
pub(super) fn reading(
    source: &Source<'_>,
    resources: Resources<'_>,
    read: impl FnOnce() -> Reading,
) -> Reading {
    let Some(cache) = source.columns.cache() else {
        return read();
    };
    let version = match source.fields {
        FieldSet::Only(fields) => Some(source.columns.version(fields)),
        FieldSet::Unknown => None,
    };
    let earlier = cache.with(|kept: &mut Kept, _| {
        let mut readings = kept.readings.iter();
        readings.find(|it| source.is_named_by(it)).cloned()
    });
    let renewed = (earlier.as_ref()).and_then(|kept| source.renewed(kept, version, resources));
    let reading = match renewed {
        Some(reading) => reading,
        None => {
            // First, so that the new points can have the memory of the old.
            let outdated = earlier.map(|it| Arc::as_ptr(&it.reading.points));
            cache.with(|kept: &mut Kept, now| {
                kept.drop_readings(now, |it| Some(Arc::as_ptr(&it.reading.points)) == outdated);
            });
            with_shared_points(read(), cache, resources)
        }
    };
    cache.with(|kept: &mut Kept, now| {
        kept.readings.retain(|it| !source.is_named_by(it));
        kept.readings.push(KeptReading {
            entity: source.entity,
            name: source.name,
            reading: reading.clone(),
            version,
            last_used: now,
        });
        // A torus whose size changes would otherwise leave one behind in every tick.
        let is_namesake = |it: &KeptReading| (it.entity, it.name) == (source.entity, source.name);
        let namesakes = kept.readings.iter().filter(|it| is_namesake(it));
        let oldest = namesakes
            .rev()
            .nth(MOST_VARIANTS)
            .map(|it| it.reading.points.period);
        kept.drop_readings(now, |it| {
            is_namesake(it) && Some(it.reading.points.period) == oldest
        });
    });
    reading
}

/// Swaps its points for equal ones that are kept already, so that later ticks need not compare them.
fn with_shared_points(new: Reading, cache: &Cache, resources: Resources<'_>) -> Reading {
    let others: Vec<_> = cache.with(|kept: &mut Kept, _| {
        let readings = kept.readings.iter();
        readings.map(|it| Arc::clone(&it.reading.points)).collect()
    });
    let equal = (others.into_iter()).find(|other| other.is_same(&new.points, resources.threads));
    Reading {
        points: equal.unwrap_or_else(|| Arc::clone(&new.points)),
        ..new
    }
}

/// What `build` gives, which is an index over `points` for `usage`.
pub(super) fn index(
    cache: Option<&Cache>,
    points: &Arc<Points>,
    usage: IndexUse,
    build: impl FnOnce() -> Index,
) -> Arc<Index> {
    let Some(cache) = cache else {
        return Arc::new(build());
    };
    let is_variant = |kept: &KeptIndex| Arc::ptr_eq(&kept.index.source, points);
    let earlier = cache.with(|kept: &mut Kept, _| {
        let at = (kept.indexes.iter()).position(|it| is_variant(it) && it.usage == usage)?;
        Some(kept.indexes.remove(at).index)
    });
    let index = earlier.unwrap_or_else(|| Arc::new(build()));
    cache.with(|kept: &mut Kept, last_used| {
        // The least recently used come first.
        let variants = (0..kept.indexes.len()).filter(|&at| is_variant(&kept.indexes[at]));
        if let Some(oldest) = variants.rev().nth(MOST_VARIANTS - 1) {
            kept.indexes.remove(oldest);
        }
        let index = Arc::clone(&index);
        kept.indexes.push(KeptIndex {
            usage,
            index,
            last_used,
        });
    });
    index
}
