//! Shares points and indexes between the loops of one script.

use std::any::TypeId;
use std::sync::Arc;

use super::{
    Fit, Index, IndexUse, LabelParts, Points, Reading, Resources, Source, SourceName, kept,
};
use crate::shape::Period;
use crate::storage::{Cache, FieldSet, NamedColumns};

/// What a script has read and built so far. Scripts share only through a table's cache, so they
/// can be planned in any order.
pub(crate) struct Indexes {
    /// The types that this tick's updates change, with the fields that they may write.
    writes: Arc<[(TypeId, FieldSet)]>,
    /// How many earlier steps of the tick are the same script, perhaps with other arguments.
    repeat: usize,
    readings: Vec<((TypeId, SourceName, Period, LabelParts), Reading)>,
    built: Vec<Arc<Index>>,
}

impl Indexes {
    pub fn new(writes: Arc<[(TypeId, FieldSet)]>, repeat: usize) -> Self {
        Self {
            writes,
            repeat,
            readings: Vec::new(),
            built: Vec::new(),
        }
    }

    /// Whether an index over `fields` can be expected to serve the next tick too. A plan may rest
    /// on this, as it follows from the steps and not from what has been kept.
    pub fn is_still(&self, columns: &dyn NamedColumns, fields: FieldSet) -> bool {
        let is_written = |&(entity, written): &(TypeId, FieldSet)| {
            columns.covers(entity) && written.may_overlap(fields)
        };
        matches!((fields, columns.cache()), (FieldSet::Only(_), Some(_)))
            && !self.writes.iter().any(is_written)
    }

    /// What `read` gives, unless that is known from an earlier loop or tick.
    pub fn reading(
        &mut self,
        source: &Source<'_>,
        resources: Resources<'_>,
        read: impl FnOnce() -> Reading,
    ) -> Reading {
        let key = (
            source.entity,
            source.name,
            source.period,
            source.label_parts,
        );
        if let Some((_, known)) = self.readings.iter().find(|(other, _)| *other == key) {
            return known.clone();
        }
        let reading = kept::reading(source, self.repeat, resources, read);
        if let FieldSet::Only(_) = source.fields {
            self.readings.push((key, reading.clone()));
        }
        reading
    }

    /// An index over `points`. Loops share one when their elements turn out equal, however they were
    /// spelt.
    pub fn over(
        &mut self,
        points: Arc<Points>,
        usage: IndexUse,
        fit: Fit,
        cache: Option<&Cache>,
        resources: Resources<'_>,
    ) -> Arc<Index> {
        let suits = |index: &&Arc<Index>| {
            index.suits(usage)
                && (Arc::ptr_eq(&index.source, &points)
                    || index.source.is_same(&points, resources.threads))
        };
        self.built.iter().find(suits).cloned().unwrap_or_else(|| {
            let get = |blueprint| kept::index(cache, &points, blueprint, resources);
            let index = Index::choose(&points, usage, fit, get);
            self.built.push(Arc::clone(&index));
            index
        })
    }
}
