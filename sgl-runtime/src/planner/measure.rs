//! Reads a loop's elements, and turns them into statistics.

use std::ptr;
use std::sync::Arc;

use super::estimate::Estimate;
use crate::exec::{BuildSide, Join, Statistics};
use crate::index::{
    Fit, Indexes, Keys, LabelParts, Points, Reading, Resources, Source, SourceName,
    nearest_power_of_two,
};
use crate::query::Shapes;
use crate::shape::{Probe, Shape};

/// Fills in `stats`, given the probes of a sample of the askers. Returns what it read, for an
/// operator to index, or `None` if the loop has no probe.
pub fn measure(
    join: &Join<'_>,
    samples: &[Probe],
    label_parts: LabelParts,
    indexes: &mut Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> Option<BuildSide> {
    let Reading { points, keys, .. } = reading(join, label_parts, indexes, resources)?;
    Some(describe(
        points,
        keys,
        join.probe?,
        &join.padded(samples),
        stats,
    ))
}

/// The elements as the loop's shapes see them. `None` if it has no probe.
pub fn reading(
    join: &Join<'_>,
    label_parts: LabelParts,
    indexes: &mut Indexes,
    resources: Resources<'_>,
) -> Option<Reading> {
    let (probe, shapes) = (join.probe?, join.query.shapes?);
    let source = source_of(join, label_parts)?;
    let read = || read(&source, shapes, &probe, resources);
    Some(indexes.reading(&source, resources, read))
}

/// Fills in `stats` from elements that have been read.
pub fn describe(
    points: Arc<Points>,
    keys: Arc<Keys>,
    probe: Probe,
    samples: &[Probe],
    stats: &mut Statistics,
) -> BuildSide {
    let estimate = Estimate::new(&points, samples);
    *stats = Statistics {
        indexed: points.indexed as f64,
        unindexed: points.unindexed as f64,
        box_share: estimate.share,
        key_share: keys.key_share(samples),
        label_share: keys.label_share(samples),
        class_share: keys.class_share(samples),
        tile_share: estimate.tile_share,
        unevenness: estimate.unevenness,
        stray_share: keys.stray_share(),
        has_territories: keys.has_territories,
        parts: keys.selected_parts(),
        dims: estimate.dims,
        tile_dims: estimate.dims,
        ..*stats
    };
    BuildSide {
        points,
        keys,
        probe,
        extent: estimate.extent.map(|side| steadied(side, stats)),
        fit: fit(stats),
    }
}

/// Where the loop's points and keys come from. `None` if it has no probe.
fn source_of<'a>(join: &Join<'a>, label_parts: LabelParts) -> Option<Source<'a>> {
    let (query, conditions) = (join.query, &join.query.site.conditions);
    let site = SourceName::Site(ptr::from_ref(query.site).addr());
    let probe = join.probe.as_ref()?;
    // A key whose types are not confirmed is left out, although the name has it.
    let fields = conditions.fields.filter(|_| !probe.has(Shape::Unconfirmed));
    Some(Source {
        entity: query.entity_type,
        name: fields.map_or(site, |paths| SourceName::Fields {
            paths,
            is_spatial: probe.is_spatial(),
        }),
        period: probe.period,
        label_parts,
        fields: conditions.inputs,
        rows: query.elements,
        elements: query.shapes?.elements,
        columns: query.element_columns,
    })
}

pub fn read(
    source: &Source<'_>,
    shapes: Shapes<'_>,
    probe: &Probe,
    resources: Resources<'_>,
) -> Reading {
    let mut points = Points::of_elements(source.elements, source.rows, source.period, resources);
    let keys = classify(&mut points, shapes, probe, source.label_parts, resources);
    Reading {
        points: Arc::new(points),
        keys: Arc::new(keys),
        ranges: source.elements.ranges(),
    }
}

/// Splits `points` into parts by the loop's keys.
fn classify(
    points: &mut Points,
    shapes: Shapes<'_>,
    probe: &Probe,
    label_parts: LabelParts,
    resources: Resources<'_>,
) -> Keys {
    let mut keys = match shapes
        .keys
        .filter(|_| probe.has(Shape::Key) || probe.has(Shape::Label))
    {
        Some(keys) => Keys::classify(
            points,
            probe,
            label_parts,
            shapes.elements,
            keys.between_elements,
            resources,
        ),
        None => Keys::NONE,
    };
    keys.split(points, probe, resources);
    keys
}

fn fit(stats: &Statistics) -> Fit {
    match stats.runs * 4.0 < stats.elements {
        true => Fit::Loose,
        false => Fit::Close,
    }
}

/// Rounds the size of a box, so that small changes among the askers leave an index as it was.
fn steadied(side: f64, stats: &Statistics) -> f64 {
    if stats.build_share < 1.0 && fit(stats) == Fit::Loose {
        return nearest_power_of_two(side);
    }
    const DROPPED: u64 = (1 << 45) - 1;
    f64::from_bits((side.to_bits() + DROPPED / 2) & !DROPPED)
}
