//! Keeps points and indexes from one tick to the next.
//!
//! Both functions here only remember what a pure function gave. So a world with an empty cache, such
//! as one that was just cloned or loaded, gets exactly the same points and indexes. Threads that
//! miss at the same moment each do the work, and then all take the first one's result.

use std::any::TypeId;
use std::sync::Arc;

use super::{Blueprint, Elements, Index, Keys, LabelParts, Points, Resources};
use crate::formula::{Interval, Offsets};
use crate::shape::{DIMS, Period};
use crate::storage::{Cache, FieldSet, NamedColumns};

/// How many indexes are kept over the same points, for boxes of different sizes. Up to the second
/// number stay if the last tick or this one has used them.
const MOST_VARIANTS: usize = 4;
const MOST_BUSY_VARIANTS: usize = 32;

/// Where a loop's points and keys come from.
pub struct Source<'a> {
    pub entity: TypeId,
    pub name: SourceName,
    pub period: Period,
    pub label_parts: LabelParts,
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
    label_parts: LabelParts,
    /// Which use of its script it is for, if the script's arguments may have a say in it.
    repeat: usize,
    reading: Reading,
    /// That of the source's fields, if they are known.
    version: Option<u64>,
    last_used: u64,
}

struct KeptIndex {
    blueprint: Blueprint,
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

    fn points_other_than(&self, known: &[Arc<Points>]) -> Option<Arc<Points>> {
        let mut all = self.readings.iter().map(|it| &it.reading.points);
        (all.find(|points| !known.iter().any(|it| Arc::ptr_eq(it, points)))).cloned()
    }

    fn add_reading(&mut self, new: KeptReading) {
        let name_of = |it: &KeptReading| (it.entity, it.name, it.label_parts, it.repeat);
        let (name, now) = (name_of(&new), new.last_used);
        let is_namesake = |it: &KeptReading| name_of(it) == name;
        let period = new.reading.points.period;
        (self.readings).retain(|it| !is_namesake(it) || it.reading.points.period != period);
        self.readings.push(new);
        // A torus whose size changes would otherwise leave one behind in every tick.
        let namesakes = self.readings.iter().filter(|it| is_namesake(it));
        let oldest = namesakes
            .rev()
            .nth(MOST_VARIANTS)
            .map(|it| it.reading.points.period);
        self.drop_readings(now, |it| {
            is_namesake(it) && Some(it.reading.points.period) == oldest
        });
    }

    fn use_index(
        &mut self,
        points: &Arc<Points>,
        blueprint: Blueprint,
        now: u64,
    ) -> Option<Arc<Index>> {
        let is_it =
            |it: &KeptIndex| Arc::ptr_eq(&it.index.source, points) && it.blueprint == blueprint;
        let earlier = self.indexes.remove(self.indexes.iter().position(is_it)?);
        Some(self.add_index(earlier.index, blueprint, now))
    }

    fn add_index(&mut self, index: Arc<Index>, blueprint: Blueprint, now: u64) -> Arc<Index> {
        // The least recently used come first.
        let is_variant = |it: &KeptIndex| Arc::ptr_eq(&it.index.source, &index.source);
        let mut count = self.indexes.iter().filter(|it| is_variant(it)).count();
        self.indexes.retain(|it| {
            let is_busy = now - it.last_used <= 1;
            let room = if is_busy {
                MOST_BUSY_VARIANTS
            } else {
                MOST_VARIANTS
            };
            let is_dropped = is_variant(it) && count >= room;
            count -= usize::from(is_dropped);
            !is_dropped
        });
        self.indexes.push(KeptIndex {
            blueprint,
            index: Arc::clone(&index),
            last_used: now,
        });
        index
    }
}

impl Source<'_> {
    fn is_named_by(&self, kept: &KeptReading, repeat: usize) -> bool {
        (kept.entity, kept.name, kept.repeat) == (self.entity, self.name, repeat)
            && (kept.reading.points.period, kept.label_parts) == (self.period, self.label_parts)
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

/// What `read` gives. `repeat` tells apart the steps of a tick that are the same script.
pub(super) fn reading(
    source: &Source<'_>,
    repeat: usize,
    resources: Resources<'_>,
    read: impl FnOnce() -> Reading,
) -> Reading {
    let Some(cache) = source.columns.cache() else {
        return read();
    };
    let (version, repeat) = match source.fields {
        FieldSet::Only(fields) => (Some(source.columns.version(fields)), 0),
        FieldSet::Unknown => (None, repeat),
    };
    let earlier = cache.with(|kept: &mut Kept, _| {
        let mut readings = kept.readings.iter();
        readings.find(|it| source.is_named_by(it, repeat)).cloned()
    });
    let renewed = (earlier.as_ref()).and_then(|kept| source.renewed(kept, version, resources));
    let is_new = renewed.is_none();
    let mut reading = renewed.unwrap_or_else(|| {
        // First, so that the new points can have the memory of the old. Those that another loop has
        // just read may well be read again.
        if let Some(outdated) = earlier.map(|it| it.reading.points) {
            cache.with(|kept: &mut Kept, now| {
                kept.drop_readings(now, |it| {
                    it.last_used < now && Arc::ptr_eq(&it.reading.points, &outdated)
                });
            });
        }
        read()
    });
    // New points give way to equal ones that are kept already, so that loops share their indexes
    // and later ticks need not compare them.
    let mut differing = is_new.then(Vec::new);
    while let Some(other) = cache.with(|kept: &mut Kept, now| {
        let other = (differing.as_deref()).and_then(|known| kept.points_other_than(known));
        if other.is_none() {
            kept.add_reading(KeptReading {
                entity: source.entity,
                name: source.name,
                label_parts: source.label_parts,
                repeat,
                reading: reading.clone(),
                version,
                last_used: now,
            });
        }
        other
    }) {
        if other.is_same(&reading.points, resources.threads) {
            (reading.points, differing) = (other, None);
        } else {
            differing.get_or_insert_default().push(other);
        }
    }
    reading
}

/// The index that `blueprint` makes of `points`.
pub(super) fn index(
    cache: Option<&Cache>,
    points: &Arc<Points>,
    blueprint: Blueprint,
    resources: Resources<'_>,
) -> Arc<Index> {
    let build = || Arc::new(Index::new(Arc::clone(points), blueprint, resources));
    let Some(cache) = cache else {
        return build();
    };
    let earlier = cache.with(|kept: &mut Kept, now| kept.use_index(points, blueprint, now));
    earlier.unwrap_or_else(|| {
        let index = build();
        cache.with(|kept: &mut Kept, now| {
            (kept.use_index(points, blueprint, now))
                .unwrap_or_else(|| kept.add_index(index, blueprint, now))
        })
    })
}
