//! Reads a loop's elements, and turns them into statistics.

use std::sync::Arc;

use super::estimate::Estimate;
use crate::exec::{BuildSide, Join, Statistics};
use crate::index::{Indexes, Keys, Points, Resources, SourceFields};
use crate::query::{Query, Shapes};
use crate::shape::{Probe, Shape};

/// Fills in `stats`, given the probes of a sample of the askers. Returns what it read, for an
/// operator to index, or `None` if the loop has no probe.
pub fn measure(
    join: &Join<'_>,
    samples: &[Probe],
    indexes: &Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> Option<BuildSide> {
    let probe = join.probe?;
    let (points, keys) = read(join.query, join.query.shapes?, &probe, indexes, resources);
    let estimate = Estimate::new(&points, samples);
    *stats = Statistics {
        indexed: points.indexed as f64,
        unindexed: points.unindexed as f64,
        box_share: estimate.share,
        key_share: keys.key_share(samples),
        label_share: keys.label_share(samples),
        class_share: keys.class_share(samples),
        tile_share: estimate.tile_share,
        stray_share: keys.stray_share(),
        parts: keys.selected_parts(),
        dims: estimate.dims,
        ..*stats
    };
    Some(BuildSide {
        points,
        keys,
        probe,
        extent: estimate.extent,
    })
}

/// The elements' coordinates and keys. Plain fields are only read once in a tick.
fn read(
    query: &Query<'_>,
    shapes: Shapes<'_>,
    probe: &Probe,
    indexes: &Indexes,
    resources: Resources<'_>,
) -> (Arc<Points>, Keys) {
    let fields = query.site.conditions.fields.map(|names| SourceFields {
        entity: query.entity_type,
        names,
    });
    if let Some(points) = fields.and_then(|fields| indexes.points_of(fields, probe.period)) {
        return (points, Keys::NONE);
    }
    let mut points = Points::of_elements(shapes.elements, query.elements, probe.period, resources);
    points.fields = fields;
    let mut keys = match shapes
        .keys
        .filter(|_| probe.has(Shape::Key) || probe.has(Shape::Label))
    {
        Some(keys) => Keys::classify(
            &points,
            probe,
            shapes.elements,
            keys.between_elements,
            resources,
        ),
        None => Keys::NONE,
    };
    keys.split(&mut points, probe, resources);
    (Arc::new(points), keys)
}
