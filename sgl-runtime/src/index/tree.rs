//! A k-d tree with tight boxes for each part. It suits any spread of elements.

use std::ops::Range;

use super::cells::Cells;
use super::curve::Curve;
use super::points::Point;
use super::split::Splitter;
use super::{Found, Points, Resources, Run, Sorted, push_run};
use super::{Selection, TreeShape};
use crate::shape::{Bounds, Overlap, Position, Reach, Region, per_axis};
use crate::support::buffer::Buffer;
use crate::support::sample::{median, sample};

pub const LEAF: usize = 16;

/// Nodes are stored parent first, then the left subtree, then the right.
pub struct Node {
    pub bounds: Bounds,
    pub reach: Reach,
    pub places: Run,
    /// The number of nodes in this subtree.
    pub size: u32,
    /// Whether all its elements are on one point, in ascending rows. For a nearest search, only the
    /// axes of its distance count.
    pub is_stack: bool,
}

impl Node {
    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.size == 1
    }
}

pub struct Tree {
    points: Buffer<Point>,
    nodes: Vec<Node>,
    /// The first node of each part, and one more for the end.
    roots: Vec<u32>,
    cells: Cells,
}

impl Tree {
    /// The tree and its order of rows.
    pub(super) fn build(
        source: &Points,
        TreeShape {
            per_unit,
            stack_axes,
        }: TreeShape,
        resources: Resources<'_>,
    ) -> (Self, Buffer<u32>) {
        let curve = Curve::new(source, per_unit);
        let cells = source.parts * curve.cells;
        let Sorted { mut rows, starts } = source.sorted(
            cells,
            resources,
            #[inline(always)]
            |entry| {
                (entry.part.wrapping_mul(curve.cells as u32))
                    .wrapping_add(curve.cell(&entry.position))
            },
        );
        let mut points = source.gather(&rows[..source.indexed], resources);
        let mut nodes = Vec::with_capacity(source.indexed / 5 + 1);
        let splitter = Splitter {
            per_unit,
            stack_axes,
            cells_per_part: curve.cells,
            threads: resources.threads,
        };
        splitter.forest(
            &starts[..=cells],
            &mut points,
            resources.threads.tasks() / 2,
            &mut nodes,
        );

        let mut roots = Vec::with_capacity(source.parts + 1);
        let mut next = 0;
        for first in (0..cells).step_by(curve.cells) {
            roots.push(next);
            next += if starts[first] < starts[first + curve.cells] {
                nodes[next as usize].size
            } else {
                0
            };
        }
        roots.push(next);
        resources
            .threads
            .zip(&mut rows[..source.indexed], &mut points, |rows, points| {
                rows.iter_mut()
                    .zip(points)
                    .for_each(|(row, point)| *row = point.row);
            });
        (
            Self {
                points,
                nodes,
                roots,
                cells: Cells { curve, starts },
            },
            rows,
        )
    }

    /// The usual size of a leaf.
    pub fn leaf_extent(&self) -> Position {
        let leaf = |at: usize| Some(&self.nodes[at]).filter(|node| node.is_leaf());
        let leaves = Vec::from_iter(sample(self.nodes.len(), 16, leaf));
        per_axis(|axis| median(leaves.iter().map(|it| it.bounds.extent(axis))).unwrap_or(0.0))
    }

    /// The most elements on one point.
    pub fn largest_stack(&self) -> usize {
        self.nodes
            .iter()
            .filter(|node| node.is_stack)
            .map(|node| node.places.len())
            .max()
            .unwrap_or(0)
    }

    pub(super) fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub fn points_of(&self, node: &Node) -> &[Point] {
        &self.points[node.places.start as usize..node.places.end as usize]
    }

    #[inline(always)]
    pub fn children(&self, parent: usize) -> [usize; 2] {
        [
            parent + 1,
            parent + 1 + self.nodes[parent + 1].size as usize,
        ]
    }

    /// As many levels below `parent` as fit, with any leaves above them, and how many nodes that is.
    #[inline]
    pub fn descendants<const MOST: usize>(&self, parent: usize) -> ([usize; MOST], usize) {
        let (mut nodes, mut count) = ([parent; MOST], 1);
        for _ in 0..MOST.ilog2() {
            let level = 0..count;
            for at in level {
                if !self.nodes[nodes[at]].is_leaf() {
                    [nodes[at], nodes[count]] = self.children(nodes[at]);
                    count += 1;
                }
            }
        }
        (nodes, count)
    }

    #[inline(always)]
    fn nodes_of(&self, part: u32) -> Range<usize> {
        self.roots[part as usize] as usize..self.roots[part as usize + 1] as usize
    }

    /// The top node of each selected part that has elements.
    #[inline(always)]
    pub fn roots_of(&self, selection: &Selection) -> impl Iterator<Item = usize> {
        (selection.parts()).filter_map(|part| self.nodes_of(part).next())
    }

    pub(super) fn places_of(&self, part: u32) -> Run {
        self.nodes_of(part)
            .next()
            .map_or(0..0, |root| self.nodes[root].places.clone())
    }

    /// Visits the nodes of `part` from the top. `enter` says whether to look inside one.
    #[inline(always)]
    pub fn walk(&self, part: u32, mut enter: impl FnMut(usize, &Node) -> bool) {
        let Range { start: mut at, end } = self.nodes_of(part);
        while at < end {
            let node = &self.nodes[at];
            at += if enter(at, node) {
                1
            } else {
                node.size as usize
            };
        }
    }

    #[inline(always)]
    fn runs(&self, part: u32, found: &mut Found, overlap: impl Fn(&Node) -> Overlap) {
        self.walk(part, |_, node| {
            found.visited += 1;
            let overlap = overlap(node);
            let is_wanted = overlap == Overlap::All || (overlap == Overlap::Some && node.is_leaf());
            if is_wanted {
                push_run(&mut found.runs, node.places.clone());
            }
            overlap == Overlap::Some
        });
    }

    pub(super) fn runs_in(&self, bounds: &Bounds, part: u32, found: &mut Found) {
        let region = Region {
            outer: *bounds,
            inner: *bounds,
            ball: None,
        };
        self.runs(part, found, |node| region.overlap(&node.bounds, node.reach));
    }

    pub(super) fn runs_near(&self, region: &Region, part: u32, found: &mut Found) {
        self.runs(part, found, |node| region.overlap(&node.bounds, node.reach));
    }
}
