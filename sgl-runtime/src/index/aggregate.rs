//! Covers a region with whole nodes: those of a tree, or stretches of a grid's rows.

use super::grid::Grid;
use super::stretches::{Stretches, Under};
use super::tree::Tree;
use super::{
    Found, Index, Keys, Resources, SKIPPED, Selection, SoleLabels, Sorted, Structure, push_run,
};
use crate::shape::{Overlap, Probe, Region};
use crate::support::buffer::Buffer;

/// Finds the few elements inside a region that must still be left out. The nodes above them are
/// opened, since taking a value back out of a total would let it influence the result.
#[derive(Default)]
pub struct Exclusions {
    /// By row, for `u != self`.
    place_of: Option<Buffer<u32>>,
    places_by_label: Option<Sorted>,
    sole_labels: SoleLabels,
}

impl Exclusions {
    /// Whether the loop has `u != self`.
    pub fn rule_out_self(&self) -> bool {
        self.place_of.is_some()
    }

    /// The place of the element that `u != self` rules out, if there is one.
    #[inline]
    pub fn own_place(&self, own_row: Option<u32>) -> Option<u32> {
        Some(*self.place_of.as_ref()?.get(own_row? as usize)?).filter(|&place| place != SKIPPED)
    }

    pub fn new(index: &Index, keys: &Keys, probe: &Probe, resources: Resources<'_>) -> Self {
        let rows = &index.rows[..index.source.indexed];
        let place_of = probe.own_row.map(|_| {
            let mut place_of =
                resources
                    .pool
                    .tabulate(resources.threads, index.source.entries.len(), |_| SKIPPED);
            (0..)
                .zip(rows)
                .for_each(|(place, &row)| place_of[row as usize] = place);
            place_of
        });
        let places_by_label = keys.stray_labels().map(|(labels, label_of)| {
            Sorted::by(
                rows.len(),
                labels,
                |place| label_of[rows[place] as usize],
                resources,
            )
        });
        Self {
            place_of,
            places_by_label,
            sole_labels: SoleLabels::new(index, keys),
        }
    }
}

impl Index {
    /// How many nodes it has for a region to be covered with.
    pub fn nodes(&self) -> usize {
        match &self.structure {
            Structure::Grid(..) => self.stretches().nodes(),
            Structure::Tree(tree) => tree.nodes().len(),
        }
    }

    #[inline(always)]
    pub fn under(&self, node: usize) -> Under {
        match &self.structure {
            Structure::Grid(..) => self.stretches().under(node),
            Structure::Tree(tree) => match &tree.nodes()[node] {
                leaf if leaf.is_leaf() => Under::Places(leaf.places.clone()),
                _ => Under::Nodes(tree.children(node)),
            },
        }
    }

    #[inline(always)]
    fn stretches(&self) -> Stretches {
        Stretches::over(self.source.indexed)
    }

    /// Sets `found.nodes` to selected nodes that lie within `region` and hold none of
    /// the excluded `own_rows`, and `found.runs` to the other places that may pass.
    pub fn cover_tile(
        &self,
        region: &Region,
        selection: &Selection,
        exclusions: &Exclusions,
        own_rows: impl Iterator<Item = Option<u32>>,
        found: &mut Found,
    ) {
        found.runs.clear();
        found.nodes.clear();
        found.places.clear();
        found
            .places
            .extend(own_rows.filter_map(|row| exclusions.own_place(row)));
        found.places.sort_unstable();
        for part in selection.parts() {
            match &self.structure {
                Structure::Grid(grid, _) => self.cover_rows(grid, region, part, found),
                Structure::Tree(tree) => tree.cover_part(region, part, found),
            }
        }
        push_run(&mut found.runs, self.unindexed_run());
    }

    /// [`Self::cover_tile`] for one part. `found.places` are excluded, and in order.
    fn cover_rows(&self, grid: &Grid, region: &Region, part: u32, found: &mut Found) {
        let (stretches, known) = (self.stretches(), found.nodes.len());
        let occupied = &self.source.bounds;
        if !region.bounds().touches(occupied) {
            return;
        }
        let (first, last) = (found.places.first(), found.places.last());
        let excluded = first
            .zip(last)
            .map_or(0..0, |(&first, last)| first..last + 1);
        grid.cut_rows(region, part, occupied, |mut unsure, sure| {
            found.visited += 1;
            let mut cover = |sure| {
                if let Some(covered) = stretches.cover(sure, &mut found.nodes) {
                    push_run(&mut found.runs, unsure.start..covered.start);
                    unsure.start = covered.end;
                }
            };
            let mut start = sure.start;
            if sure.start < excluded.end && excluded.start < sure.end {
                for &own in found.places.iter().filter(|&own| sure.contains(own)) {
                    cover(start..own);
                    start = own + 1;
                }
            }
            cover(start..sure.end);
            push_run(&mut found.runs, unsure);
        });
        found.visited += (found.nodes.len() - known) as u64;
    }
}

impl Tree {
    /// [`Index::cover_tile`] for one part. `found.places` are excluded.
    fn cover_part(&self, region: &Region, part: u32, found: &mut Found) {
        self.walk(part, |at, node| {
            found.visited += 1;
            match region.overlap(&node.bounds, node.reach) {
                Overlap::None => {}
                Overlap::All if !found.places.iter().any(|own| node.places.contains(own)) => {
                    found.nodes.push(at as u32)
                }
                _ if node.is_leaf() => push_run(&mut found.runs, node.places.clone()),
                _ => return true,
            }
            false
        });
    }

    /// Sets `found.nodes` and `found.places` to the selected elements that surely pass `probe`, and
    /// `found.rows` to those that may.
    pub fn cover(
        &self,
        probe: &Probe,
        selection: &Selection,
        exclusions: &Exclusions,
        found: &mut Found,
    ) {
        let region = probe.region();
        let own = exclusions.own_place(probe.own_row).unwrap_or(SKIPPED);
        let strays = selection
            .stray_label
            .zip(exclusions.places_by_label.as_ref());
        let strays = strays.map_or(&[][..], |(label, places)| places.of(label as usize));
        found.rows.clear();
        found.nodes.clear();
        found.places.clear();
        for part in selection.parts() {
            self.walk(part, |at, node| {
                found.visited += 1;
                let overlap = region.overlap(&node.bounds, node.reach);
                if overlap == Overlap::None
                    || exclusions.sole_labels.is_all(at, selection.stray_label)
                {
                    return false;
                }
                let next_stray =
                    strays.get(strays.partition_point(|&place| place < node.places.start));
                let has_excluded = node.places.contains(&own)
                    || next_stray.is_some_and(|&place| place < node.places.end);
                if overlap == Overlap::All && !has_excluded {
                    found.nodes.push(at as u32);
                    return false;
                }
                if node.is_leaf() {
                    found.visited += node.places.len() as u64;
                    let mut kept = found.places.len();
                    found.places.resize(kept + node.places.len(), 0);
                    for (place, point) in node.places.clone().zip(self.points_of(node)) {
                        if has_excluded && (place == own || strays.binary_search(&place).is_ok()) {
                            continue;
                        }
                        let is_sure = region.surely_holds(&point.position, point.reach);
                        found.places[kept] = place;
                        kept += usize::from(is_sure);
                        if !is_sure & region.may_hold(&point.position, point.reach) {
                            found.rows.push(point.row);
                        }
                    }
                    found.places.truncate(kept);
                }
                true
            });
        }
    }
}
