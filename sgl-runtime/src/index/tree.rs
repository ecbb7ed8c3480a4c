//! A k-d tree with tight boxes for each part. It suits any spread of elements.

use std::ops::Range;

use super::points::{Point, WILD};
use super::{Found, Points, Run, SKIPPED, Sorted, Workshop, push_run};
use crate::shape::{Bounds, DIMS, Overlap, Position, Reach, Region};
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

pub(super) const LEAF: usize = 16;
/// Splitting boxes in the middle is quick but can be lopsided. Below this depth, medians are used.
const MIDPOINT_DEPTH: u32 = 32;
/// Smaller subtrees are not worth another task.
const PARALLEL_POINTS: usize = 2048;

/// Nodes are stored parent first, then the left subtree, then the right.
pub struct Node {
    pub bounds: Bounds,
    pub reach: Reach,
    pub places: Run,
    /// The number of nodes in this subtree.
    pub size: u32,
    /// Whether all its elements are on one point, in ascending rows.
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
}

impl Tree {
    /// The tree and its order of rows. Boxes are split towards the proportions of `unit`.
    pub(super) fn build(
        source: &Points,
        unit: Position,
        shop: Workshop<'_>,
    ) -> (Self, Buffer<u32>) {
        let key = |row: usize| match source.entries[row].part {
            WILD => source.parts as u32,
            part if part == SKIPPED => SKIPPED,
            part => part,
        };
        let Sorted { mut rows, starts } =
            Sorted::by(source.entries.len(), source.parts + 1, key, shop);
        let mut points = source.gather(&rows[..source.tame], shop);
        let builder = Builder {
            per_unit: unit.map(|extent| 1.0 / extent.max(1e-150)),
            threads: shop.threads,
        };
        let mut nodes = Vec::with_capacity(source.tame / 5 + 1);
        builder.forest(
            &starts[..=source.parts],
            &mut points,
            shop.threads.tasks() / 2,
            &mut nodes,
        );

        let mut roots = Vec::with_capacity(source.parts + 1);
        let mut next = 0;
        for part in starts[..=source.parts].windows(2) {
            roots.push(next);
            next += if part[0] < part[1] {
                nodes[next as usize].size
            } else {
                0
            };
        }
        roots.push(next);
        shop.threads
            .zip(&mut rows[..source.tame], &mut points, |rows, points| {
                rows.iter_mut()
                    .zip(points)
                    .for_each(|(row, point)| *row = point.row);
            });
        (
            Self {
                points,
                nodes,
                roots,
            },
            rows,
        )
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

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub(super) fn points_of(&self, node: &Node) -> &[Point] {
        &self.points[node.places.start as usize..node.places.end as usize]
    }

    #[inline(always)]
    pub fn children(&self, parent: usize) -> [usize; 2] {
        [
            parent + 1,
            parent + 1 + self.nodes[parent + 1].size as usize,
        ]
    }

    #[inline(always)]
    pub(super) fn nodes_of(&self, part: u32) -> Range<usize> {
        self.roots[part as usize] as usize..self.roots[part as usize + 1] as usize
    }

    /// Visits the nodes of `part` from the top. `enter` says whether to look inside one.
    #[inline(always)]
    pub(super) fn walk(&self, part: u32, mut enter: impl FnMut(usize, &Node) -> bool) {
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

struct Builder {
    per_unit: Position,
    threads: Threads,
}

impl Builder {
    /// Adds a tree for each part that `starts` marks out. `tasks` is how many threads may help.
    fn forest(&self, starts: &[u32], points: &mut [Point], tasks: usize, nodes: &mut Vec<Node>) {
        if let [first, _] = starts {
            if !points.is_empty() {
                self.subtree(*first, points, 0, tasks, nodes);
            }
            return;
        }
        let middle = starts.len() / 2;
        let (left, right) = points.split_at_mut((starts[middle] - starts[0]) as usize);
        let is_even = left.len().min(right.len()) >= PARALLEL_POINTS;
        self.halves(
            if is_even { tasks } else { 0 },
            nodes,
            |nodes| self.forest(&starts[..=middle], left, tasks >> u32::from(is_even), nodes),
            |nodes| self.forest(&starts[middle..], right, tasks >> u32::from(is_even), nodes),
        );
    }

    fn halves(
        &self,
        tasks: usize,
        nodes: &mut Vec<Node>,
        left: impl FnOnce(&mut Vec<Node>) + Send,
        right: impl FnOnce(&mut Vec<Node>) + Send,
    ) {
        if tasks > 1 {
            let mut later = Vec::with_capacity(nodes.capacity() / 2);
            self.threads.join(|| left(nodes), || right(&mut later));
            nodes.append(&mut later);
        } else {
            left(nodes);
            right(nodes);
        }
    }

    fn subtree(
        &self,
        first: u32,
        points: &mut [Point],
        depth: u32,
        tasks: usize,
        nodes: &mut Vec<Node>,
    ) {
        let bounds = points.iter().fold(Bounds::EMPTY, |bounds, point| {
            bounds.union(&Bounds::at(point.position))
        });
        let is_stack = bounds.low == bounds.high;
        if is_stack {
            points.sort_unstable_by_key(|point| point.row);
        }
        let at = nodes.len();
        nodes.push(Node {
            bounds,
            reach: Reach::NONE,
            places: first..first + points.len() as u32,
            size: 1,
            is_stack,
        });
        if points.len() <= LEAF {
            nodes[at].reach = points.iter().fold(Reach::NONE, |reach, point| {
                reach.union(Reach::of(point.reach))
            });
            return;
        }
        let middle = if is_stack {
            points.len() / 2
        } else {
            self.partition(points, &bounds, depth)
        };
        let is_even = middle.min(points.len() - middle) >= PARALLEL_POINTS;
        let (left, right) = points.split_at_mut(middle);
        self.halves(
            if is_even { tasks } else { 0 },
            nodes,
            |nodes| self.subtree(first, left, depth + 1, tasks >> u32::from(is_even), nodes),
            |nodes| {
                self.subtree(
                    first + middle as u32,
                    right,
                    depth + 1,
                    tasks >> u32::from(is_even),
                    nodes,
                )
            },
        );
        let right = at + 1 + nodes[at + 1].size as usize;
        nodes[at].reach = nodes[at + 1].reach.union(nodes[right].reach);
        nodes[at].size = (nodes.len() - at) as u32;
    }

    /// Splits points that are not all equal into two that are not empty, and returns where.
    fn partition(&self, points: &mut [Point], bounds: &Bounds, depth: u32) -> usize {
        let length = |axis: usize| {
            (
                bounds.extent(axis) * self.per_unit[axis],
                bounds.extent(axis),
            )
        };
        let axis = (1..DIMS).fold(0, |best, axis| {
            if length(axis) > length(best) {
                axis
            } else {
                best
            }
        });
        if depth >= MIDPOINT_DEPTH {
            // A full sort, as it leaves no order to the standard library's choice.
            points.sort_unstable_by(|a, b| {
                a.position[axis]
                    .total_cmp(&b.position[axis])
                    .then(a.row.cmp(&b.row))
            });
            return points.len() / 2;
        }
        let (low, high) = (bounds.low[axis], bounds.high[axis]);
        let middle = low.midpoint(high).max(low.next_up());
        let mut below = 0;
        // Swaps whether or not it needs to, which is quicker than a branch that cannot be predicted.
        for at in 0..points.len() {
            let is_below = points[at].position[axis] < middle;
            points.swap(below, at);
            below += usize::from(is_below);
        }
        below
    }
}
