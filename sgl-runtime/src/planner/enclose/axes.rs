//! Picks the element's inputs that a formula confines most, to be the axes of its index.

use super::{Trial, Values};
use crate::exec::{Anchors, Join};
use crate::formula::{Arithmetic, Goal, Interval};
use crate::index::Entry;
use crate::shape::{Bounds, DIMS, Position, Probe};
use crate::support::sample::{median, sample};
use crate::support::sort::sort_few;

/// A few elements that are found from anywhere hide what confines the rest. So the ranges are tried
/// whole, and with these shares cut off each end.
const TRIMS: [f64; 3] = [0.0, 0.125, 0.3];
/// An input is an axis if boxes cover less than this share of its range.
const WIDEST_SHARE: f64 = 0.45;
/// The same for an input that would be the only axis.
const WIDEST_LONE_SHARE: f64 = 0.9;
/// Askers can do without an anchor on an axis if their boxes cover more than this share of it.
const UNANCHORED_SHARE: f64 = 0.25;

pub struct Axes {
    pub inputs: Vec<usize>,
    /// About what share of the elements lies in an asker's box.
    pub share: f64,
    /// The usual size of that box.
    pub extent: Position,
    pub anchors: Option<Anchors>,
}

#[derive(Clone, Copy)]
struct Candidate {
    input: usize,
    share: f64,
    extent: f64,
    anchor: Option<usize>,
    /// Whether askers look at different parts of it, so that a tile's have to be close on it.
    sets_apart: bool,
}

impl Axes {
    pub(super) fn choose(trial: &Trial<'_>, goal: Goal) -> Self {
        let is_number = |&input: &usize| trial.graph.inputs[input].arithmetic != Arithmetic::BOOL;
        let inputs: Vec<usize> = trial
            .element_inputs
            .iter()
            .copied()
            .filter(is_number)
            .collect();
        let (limits, whole) = (trial.graph.limits(goal, &inputs), trial.ranges(0.0));
        let find = |trim| {
            let ranges = trial.ranges(trim);
            let good_keys = (goal != Goal::MeetCondition).then(|| trial.good_keys(&ranges));
            trial.for_askers(&limits, &ranges, good_keys.as_deref(), |machine, lane| {
                Vec::from_iter((0..inputs.len()).map(|at| machine.result(at, lane)))
            })
        };
        let choose = |found| Self::among(candidates(trial, &inputs, &whole, found), trial);
        let mut best = choose(find(TRIMS[0]));
        for trim in &TRIMS[1..] {
            if best.share < 0.02 && best.inputs.len() > 1 {
                break;
            }
            let found = find(*trim);
            if !found.iter().any(|it| finds_some(it, &inputs, &whole)) {
                break;
            }
            let trimmed = choose(found);
            if trimmed.share * 4.0 < best.share {
                best = trimmed;
            }
        }
        best
    }

    fn among(mut all: Vec<Candidate>, trial: &Trial<'_>) -> Self {
        sort_few(&mut all, |it| it.share);
        // One coordinate may be read in two ways, which the macro cannot tell are the same.
        let mut candidates: Vec<Candidate> = Vec::new();
        for new in all {
            let repeats = |old: &Candidate| {
                (trial.elements.iter()).all(|it| it[old.input].to_bits() == it[new.input].to_bits())
            };
            if !candidates.iter().any(repeats) {
                candidates.push(new);
            }
        }
        let narrow = candidates.partition_point(|it| it.share < WIDEST_SHARE);
        let usable = candidates.partition_point(|it| it.share < WIDEST_LONE_SHARE);
        candidates.truncate(narrow.max(usable.min(1)).min(DIMS));
        // In the order that they are written in, so that loops can share an index.
        sort_few(&mut candidates, |it| it.input);
        let is_anchored = candidates.iter().any(|it| it.anchor.is_some())
            && (candidates.iter()).all(|it| it.anchor.is_some() || !it.sets_apart);
        Self {
            anchors: is_anchored.then(|| std::array::from_fn(|at| candidates.get(at)?.anchor)),
            inputs: candidates.iter().map(|it| it.input).collect(),
            share: candidates.iter().map(|it| it.share).product(),
            extent: std::array::from_fn(|at| {
                candidates.get(at).map_or(f64::INFINITY, |it| it.extent)
            }),
        }
    }
}

/// Whether an asker with these `limits` of `inputs` can find anything. If not, it seems to confine them all.
fn finds_some(limits: &[Interval], inputs: &[usize], whole: &[Interval]) -> bool {
    limits.iter().zip(inputs).all(|(limit, &input)| {
        let both = limit.meet(whole[input]);
        both.high - both.low >= 0.0
    })
}

/// `found` has, for each asker, the limits of each of `inputs`.
fn candidates(
    trial: &Trial<'_>,
    inputs: &[usize],
    whole: &[Interval],
    found: Vec<Vec<Interval>>,
) -> Vec<Candidate> {
    let mut found: Vec<_> = found.into_iter().zip(trial.askers).collect();
    let overlap = |at: usize, limits: &[Interval]| {
        let both = limits[at].meet(whole[inputs[at]]);
        both.high - both.low
    };
    let is_telling = |(limits, _): &(Vec<Interval>, _)| finds_some(limits, inputs, whole);
    if found.iter().any(is_telling) {
        found.retain(is_telling);
    }
    let candidate = |(at, &input): (usize, &usize)| {
        let extent = median(found.iter().map(|(limits, _)| overlap(at, limits).max(0.0)))?;
        let width = whole[input].high - whole[input].low;
        let tolerance = extent.max(width / 256.0).min(width / 8.0);
        let middle = |range: Interval| (range.low + range.high) * 0.5;
        // By how much an input of the askers usually misses the middle of their limits.
        let miss = |anchor: usize| {
            let misses =
                (found.iter()).map(|(limits, asker)| (middle(limits[at]) - asker[anchor]).abs());
            median(misses).filter(|&miss| miss <= tolerance)
        };
        let anchors = (trial.asker_inputs.iter()).filter_map(|&it| Some((it, miss(it)?)));
        let places = (found.iter()).map(|(limits, _)| middle(limits[at].meet(whole[input])));
        let spread = places.fold(Interval::EMPTY, Interval::with);
        // A single value has no extent, but may be one of very few, as a team is.
        let share_at_points = || {
            let hits = |limits: &[Interval]| {
                let is_within =
                    |it: &&Values| (limits[at].low..=limits[at].high).contains(&it[input]);
                trial.elements.iter().filter(is_within).count()
            };
            let hits = median(found.iter().map(|(limits, _)| hits(limits) as f64));
            // An asker may meet itself.
            (hits.unwrap_or(0.0) - 1.0).max(0.0) / trial.elements.len() as f64
        };
        (width > 0.0 && width.is_finite()).then(|| Candidate {
            input,
            share: if extent > 0.0 {
                extent / width
            } else {
                share_at_points()
            },
            extent: if extent > 0.0 { extent } else { width },
            sets_apart: extent <= width * UNANCHORED_SHARE && spread.high - spread.low > tolerance,
            anchor: anchors.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(it, _)| it),
        })
    };
    inputs.iter().enumerate().filter_map(candidate).collect()
}

/// About what share of the elements lies in the boxes of the loop's shapes.
pub(super) fn share_of_shapes(join: &Join<'_>, probes: &[Probe]) -> f64 {
    let position = |row| {
        let elements = join.query.shapes?.elements;
        let mut entry = Entry::SKIPPED;
        elements.describe(row as u32, std::slice::from_mut(&mut entry));
        entry.is_indexable().then_some(entry.position)
    };
    let positions = sample(join.query.elements, 16, position);
    let room = positions.fold(Bounds::EMPTY, |room, it| room.union(&Bounds::at(it)));
    let share = |probe: &Probe| probe.bounds().share_of(&room);
    median(join.padded(probes).iter().map(share)).unwrap_or(1.0)
}
