//! Decides whether the elements' reaches are so alike that the greatest can stand in for all.
//! A plain ball then serves, which costs less than a tree or a formula.

use super::gauge::{EVEN_VOLUME, Gauge};
use super::measure::reading;
use crate::exec::Join;
use crate::index::{Indexes, LabelParts, Resources};
use crate::shape::{Padding, Probe, Shape};
use crate::support::sample::{median, sample};

const SAMPLED_ELEMENTS: usize = 32;

/// `samples` are the probes of a few askers. `None` if the loop has no reach, or an uneven one.
pub fn choose_padding(
    join: &Join<'_>,
    samples: &[Probe],
    indexes: &mut Indexes,
    resources: Resources<'_>,
) -> Option<Padding> {
    let probe = (join.probe).filter(|it| it.has(Shape::Reach) && it.origin.is_none())?;
    let metric = probe.metric()?;
    let points = reading(join, LabelParts::WhereUseful, indexes, resources)?.points;
    let reach = |row: usize| {
        let entry = &points.entries[row];
        entry.is_indexable().then_some(entry.reach.into())
    };
    let usual = median(sample(points.entries.len(), SAMPLED_ELEMENTS, reach));
    let usual = Padding::new(&metric, usual.filter(|&reach| reach >= 0.0)? as f32);
    let greatest = Padding::new(&metric, points.reach.greatest);

    let axes = metric.weights.iter().filter(|&&it| it > 0.0).count();
    let gauge = Gauge::new(&points, axes);
    let volume = |padding| {
        let boxes = samples.iter().map(|it| it.padded(padding).bounds());
        gauge.usual_volume(&Vec::from_iter(boxes))
    };
    let is_even = !samples.is_empty() && volume(greatest) <= volume(usual) * EVEN_VOLUME;
    is_even.then_some(greatest)
}
