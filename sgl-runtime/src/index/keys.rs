//! Splits elements into parts by what a loop compares with `==` and `!=`.
//!
//! Equal *keys* (`==`) make a group. Each group is split again by *label* (`!=`), so that an asker
//! can pass over its own label whole. The commonest labels get a bucket each, and the rest share one.
//! Many labels that are mixed in space may all share one.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::classes::{Class, Classes};
use super::{CompareElements, Comparison, Elements, Points, Resources, territories};
use crate::shape::{KeyMatch, Probe, Shape};

const MOST_BUCKETS: usize = 16;

/// So few labels are always kept apart, as a third of any neighbours are then alike.
const FEW_LABELS: usize = 3;

/// When labels get parts of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LabelParts {
    /// If that makes a search quicker.
    WhereUseful,
    /// Precombining needs them.
    Always,
}

pub struct Keys {
    groups: Option<Classes>,
    labels: Option<Classes>,
    /// By label. Empty if labels are not used to split.
    bucket_of: Vec<u8>,
    buckets: u32,
    /// The labels that have a bucket to themselves.
    own_buckets: Vec<Class>,
    /// Whether an element's position is the number of its label, so that a tree keeps all labels apart.
    is_lined_up: bool,
    /// Whether labels share one bucket although they could have had their own.
    pub is_mixed: bool,
    /// Whether they have their own because each was found to hold an area.
    pub has_territories: bool,
}

/// The parts that one asker looks in.
pub struct Selection {
    parts: Range<u32>,
    skipped: Option<u32>,
    /// A label that fails the condition but shares its bucket with others.
    pub(super) stray_label: Option<u32>,
}

impl Selection {
    pub fn parts(&self) -> impl Iterator<Item = u32> {
        self.parts
            .clone()
            .filter(|&part| Some(part) != self.skipped)
    }
}

impl Keys {
    pub const NONE: Self = Self {
        groups: None,
        labels: None,
        bucket_of: Vec::new(),
        buckets: 1,
        own_buckets: Vec::new(),
        is_lined_up: false,
        is_mixed: false,
        has_territories: false,
    };

    pub fn classify(
        points: &Points,
        probe: &Probe,
        label_parts: LabelParts,
        elements: &dyn Elements,
        compare: &dyn CompareElements,
        resources: Resources<'_>,
    ) -> Self {
        let classes = |of| Classes::of(&points.entries, elements, compare, of, resources);
        let mut keys = Self {
            groups: probe.has(Shape::Key).then(|| classes(Comparison::Key)),
            labels: probe.has(Shape::Label).then(|| classes(Comparison::Label)),
            ..Self::NONE
        };
        keys.make_buckets(points.indexed);
        if label_parts == LabelParts::WhereUseful && probe.is_spatial() {
            keys.mix_scattered_labels(points);
        }
        keys
    }

    /// Whether the loop compares nothing with `==` or `!=`.
    pub fn is_none(&self) -> bool {
        self.groups.is_none() && self.labels.is_none()
    }

    /// Whether a class selects just the elements that pass the comparisons which `probe` is from.
    pub fn are_exact_for(&self, probe: &Probe) -> bool {
        !probe.has(Shape::Unconfirmed)
            && probe.has(Shape::Key) == self.groups.is_some()
            && probe.has(Shape::Label) == self.labels.is_some()
            && self.stray_labels().is_none()
    }

    /// About what share of the elements has an asker's key. The askers are sampled, since the
    /// commonest key among the elements, such as `None`, may be one that nobody looks for.
    pub fn key_share(&self, samples: &[Probe]) -> f64 {
        let keys = samples.iter().map(|probe| probe.key);
        self.groups
            .as_ref()
            .map_or(1.0, |groups| groups.share_of(keys))
    }

    /// About what share of the elements has another label than an asker.
    pub fn label_share(&self, samples: &[Probe]) -> f64 {
        let own = samples.iter().map(|probe| probe.label);
        1.0 - self
            .labels
            .as_ref()
            .map_or(0.0, |labels| labels.share_of(own))
    }

    /// About what share of the askers is in one asker's class.
    pub fn class_share(&self, samples: &[Probe]) -> f64 {
        // Askers are taken to be spread as the elements are, unless the sample shows them closer.
        let by_key = (self.key_share(samples)).max(coincidence(samples, |probe| probe.key));
        let by_label = (1.0 - self.label_share(samples))
            .max(coincidence(samples, |probe| probe.label))
            .max(1.0 / f64::from(self.choices()));
        by_key * by_label
    }

    /// About what share of the elements lies in a bucket that an asker's own label is mixed into.
    pub fn stray_share(&self) -> f64 {
        let has_mixed = self.stray_labels().is_some() && !self.is_lined_up;
        let Some(labels) = self.labels.as_ref().filter(|_| has_mixed) else {
            return 0.0;
        };
        let apart: u32 = self.own_buckets.iter().map(|class| class.size).sum();
        let shared = 1.0 - f64::from(apart) / labels.members as f64;
        shared * shared
    }

    pub fn selected_parts(&self) -> f64 {
        f64::from(self.buckets.max(2) - 1)
    }

    fn groups(&self) -> usize {
        self.groups
            .as_ref()
            .map_or(1, |groups| groups.all().len().max(1))
    }

    fn make_buckets(&mut self, elements: usize) {
        if let Some(labels) = &self.labels {
            let room = (elements * 2 + 64) / self.groups();
            let buckets = labels.all().len().min(room).clamp(1, MOST_BUCKETS);
            let mut by_size: Vec<usize> = (0..labels.all().len()).collect();
            // If all fit, they are numbered as keys are, so `==` and `!=` can share an index.
            if by_size.len() > buckets {
                by_size.sort_by_key(|&label| std::cmp::Reverse(labels.all()[label].size));
            }
            self.bucket_of = vec![buckets as u8 - 1; by_size.len()];
            for (bucket, &label) in by_size.iter().take(buckets).enumerate() {
                self.bucket_of[label] = bucket as u8;
            }
            self.buckets = buckets as u32;
            let own = by_size
                .iter()
                .take(buckets)
                .filter(|&&label| !self.is_shared(label as u32));
            self.own_buckets = own.map(|&label| labels.all()[label]).collect();
        }
    }

    fn mix_scattered_labels(&mut self, points: &Points) {
        let Some(labels) = (self.labels.as_ref()).filter(|it| it.all().len() > FEW_LABELS) else {
            return;
        };
        let own_label = |row| labels.at(row).filter(|&label| !self.is_shared(label));
        self.has_territories = self.buckets > 1 && territories::are_held(points, own_label);
        if self.buckets > 1 && !self.has_territories {
            self.bucket_of.fill(0);
            self.own_buckets.clear();
            (self.buckets, self.is_mixed) = (1, true);
        }
    }

    /// Sets the part of each element from its key and label.
    pub fn split(&mut self, points: &mut Points, probe: &Probe, resources: Resources<'_>) {
        points.parts = self.groups() * self.buckets as usize;
        let has_geometry = probe.is_spatial() || points.has_extent();
        if self.stray_labels().is_some() && !has_geometry {
            self.is_lined_up = true;
            (points.bounds.low[0], points.bounds.high[0]) = (0.0, self.bucket_of.len() as f64);
        } else if points.parts == 1 {
            return;
        }
        let size = resources.threads.chunk_for(points.entries.len());
        (resources.threads).chunks(&mut points.entries, size, |first, entries| {
            let rows = first..first + entries.len();
            if let Some(groups) = &self.groups {
                let (last, buckets) = (self.groups() as u32 - 1, self.buckets);
                for (entry, &group) in entries.iter_mut().zip(&groups.of_row[rows.clone()]) {
                    let part = group.min(last) * buckets;
                    entry.part = select_unpredictable(entry.is_indexable(), part, entry.part);
                }
            }
            if let Some(labels) = &self.labels {
                let (bucket_of, is_lined_up) = (&*self.bucket_of, self.is_lined_up);
                let labelled = entries.iter_mut().zip(&labels.of_row[rows]);
                for (entry, &label) in labelled.filter(|(entry, _)| entry.is_indexable()) {
                    entry.part += bucket_of.get(label as usize).map_or(0, |&it| it.into());
                    if is_lined_up {
                        entry.position[0] = label.into();
                    }
                }
            }
        });
    }

    fn is_shared(&self, label: u32) -> bool {
        self.bucket_of.len() > self.buckets as usize
            && u32::from(self.bucket_of[label as usize]) == self.buckets - 1
    }

    /// The number of labels and each row's, if some labels share a bucket.
    pub fn stray_labels(&self) -> Option<(usize, &[u32])> {
        let labels = self
            .labels
            .as_ref()
            .filter(|_| self.bucket_of.len() > self.buckets as usize)?;
        Some((labels.all().len(), &labels.of_row))
    }

    /// The asker's label, if it shares a bucket. `compare` checks the asker against one element.
    #[inline(always)]
    pub fn stray_label(&self, probe: &Probe, compare: impl Fn(u32) -> KeyMatch) -> Option<u32> {
        let labels = self
            .labels
            .as_ref()
            .filter(|_| self.bucket_of.len() > self.buckets as usize)?;
        let label = labels.find(probe.label, |row| compare(row).label)?;
        self.is_shared(label).then_some(label)
    }

    /// `compare` checks the asker against one element.
    #[inline]
    pub fn select(&self, probe: &Probe, compare: impl Fn(u32) -> KeyMatch) -> Selection {
        let group = self.groups.as_ref().map_or(Some(0), |groups| {
            groups.find_near(probe.own_row, probe.key, |row| compare(row).key)
        });
        let Some(first) = group.map(|group| group * self.buckets) else {
            return Selection {
                parts: 0..0,
                skipped: None,
                stray_label: None,
            };
        };
        let label = self
            .labels
            .as_ref()
            .and_then(|labels| labels.find(probe.label, |row| compare(row).label));
        Selection {
            parts: first..first + self.buckets,
            skipped: label
                .filter(|&label| !self.is_shared(label))
                .map(|label| first + u32::from(self.bucket_of[label as usize])),
            stray_label: label.filter(|&label| self.is_shared(label)),
        }
    }

    /// Askers of one *class* make the same selection: a group, less one of its buckets or none.
    pub fn classes(&self) -> usize {
        self.groups() * self.choices() as usize
    }

    #[inline]
    fn choices(&self) -> u32 {
        self.own_buckets.len() as u32 + 1
    }

    /// `None` if no element has the asker's key. `compare` checks the asker against one element.
    #[inline(always)]
    pub fn class_of(&self, probe: &Probe, compare: impl Fn(u32) -> KeyMatch) -> Option<u32> {
        let mut class = 0;
        if probe.has(Shape::Key)
            && let Some(groups) = &self.groups
        {
            class = groups.find(probe.key, |row| compare(row).key)? * self.choices();
        }
        if probe.has(Shape::Label)
            && let Some(labels) = &self.labels
            && !self.own_buckets.is_empty()
        {
            // A bucket that labels share comes after those of their own, and stands for none.
            class += match labels.find(probe.label, |row| compare(row).label) {
                Some(label) => self.bucket_of[label as usize].into(),
                None => self.own_buckets.len() as u32,
            };
        }
        Some(class)
    }

    /// The class of an asker with the key and label of the elements in `part`.
    pub fn class_of_part(&self, part: u32) -> u32 {
        part / self.buckets * self.choices() + part % self.buckets
    }

    #[inline]
    pub fn selection_of(&self, class: u32) -> Selection {
        let (first, bucket) = (
            class / self.choices() * self.buckets,
            class % self.choices(),
        );
        let skipped = (bucket + 1 < self.choices()).then_some(first + bucket);
        Selection {
            parts: first..first + self.buckets,
            skipped,
            stray_label: None,
        }
    }
}

/// The chance that two of `samples` have the same hash.
fn coincidence(samples: &[Probe], hash: impl Fn(&Probe) -> u64) -> f64 {
    let mut hashes: Vec<u64> = samples.iter().map(hash).collect();
    hashes.sort_unstable();
    let pairs = |count: usize| count * count.saturating_sub(1);
    let equal: usize = hashes.chunk_by(u64::eq).map(|same| pairs(same.len())).sum();
    match pairs(hashes.len()) {
        0 => 1.0,
        all => equal as f64 / all as f64,
    }
}
