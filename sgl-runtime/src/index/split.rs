//! Makes the nodes of a [`Tree`](super::Tree) from points that are sorted by cell.

use super::points::Point;
use super::tree::{LEAF, Node};
use crate::shape::{Bounds, DIMS, Position, Reach};
use crate::support::threads::Threads;

/// Splitting boxes in the middle is quick but can be lopsided. Below this depth, medians are used.
const MIDPOINT_DEPTH: u32 = 32;
/// Smaller subtrees are not worth another task.
const PARALLEL_POINTS: usize = 2048;

pub(super) struct Splitter {
    pub per_unit: Position,
    pub stack_axes: [bool; DIMS],
    pub cells_per_part: usize,
    pub threads: Threads,
}

/// Adds the nodes for one half of some points, given how many tasks may help.
trait Half: FnOnce(&mut [Point], usize, &mut Vec<Node>) + Send {}
impl<F: FnOnce(&mut [Point], usize, &mut Vec<Node>) + Send> Half for F {}

impl Splitter {
    /// Adds a tree for each part among the cells that `starts` marks out.
    pub fn forest(
        &self,
        starts: &[u32],
        points: &mut [Point],
        tasks: usize,
        nodes: &mut Vec<Node>,
    ) {
        let parts = (starts.len() - 1) / self.cells_per_part;
        if points.is_empty() {
            return;
        } else if parts == 1 {
            return self.by_cells(starts, points, tasks, nodes);
        }
        let middle = parts / 2 * self.cells_per_part;
        self.halves(
            points.split_at_mut((starts[middle] - starts[0]) as usize),
            tasks,
            nodes,
            |points, tasks, nodes| self.forest(&starts[..=middle], points, tasks, nodes),
            |points, tasks, nodes| self.forest(&starts[middle..], points, tasks, nodes),
        );
    }

    #[inline]
    fn halves(
        &self,
        points: (&mut [Point], &mut [Point]),
        tasks: usize,
        nodes: &mut Vec<Node>,
        left: impl Half,
        right: impl Half,
    ) {
        if tasks > 1 && points.0.len().min(points.1.len()) >= PARALLEL_POINTS {
            let mut later = Vec::with_capacity(points.1.len() / 5);
            self.threads.join(
                || left(points.0, tasks / 2, nodes),
                || right(points.1, tasks / 2, &mut later),
            );
            nodes.append(&mut later);
        } else {
            left(points.0, tasks, nodes);
            right(points.1, tasks, nodes);
        }
    }

    /// Adds a node, and then has `children` add the two below it.
    #[inline]
    fn parent(nodes: &mut Vec<Node>, is_stack: bool, children: impl FnOnce(&mut Vec<Node>)) {
        let at = nodes.len();
        nodes.push(Node {
            bounds: Bounds::EMPTY,
            reach: Reach::NONE,
            places: 0..0,
            size: 0,
            is_stack,
        });
        children(nodes);
        let (left, right) = (&nodes[at + 1], &nodes[at + 1 + nodes[at + 1].size as usize]);
        nodes[at] = Node {
            bounds: left.bounds.union(&right.bounds),
            reach: left.reach.union(right.reach),
            places: left.places.start..right.places.end,
            size: 1 + left.size + right.size,
            is_stack,
        };
    }

    /// Splits along the borders of cells, which moves nothing.
    fn by_cells(&self, starts: &[u32], points: &mut [Point], tasks: usize, nodes: &mut Vec<Node>) {
        if starts.len() == 2 || points.len() <= LEAF {
            return self.by_position(starts[0], points, 0, tasks, nodes);
        }
        let middle = starts.len() / 2;
        let (left, right) = (&starts[..=middle], &starts[middle..]);
        match (starts[middle] - starts[0]) as usize {
            0 => self.by_cells(right, points, tasks, nodes),
            count if count == points.len() => self.by_cells(left, points, tasks, nodes),
            count => Self::parent(nodes, false, |nodes| {
                self.halves(
                    points.split_at_mut(count),
                    tasks,
                    nodes,
                    |points, tasks, nodes| self.by_cells(left, points, tasks, nodes),
                    |points, tasks, nodes| self.by_cells(right, points, tasks, nodes),
                );
            }),
        }
    }

    /// Splits a crowded cell. `first` is the place of its first point.
    fn by_position(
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
        let is_stack =
            (0..DIMS).all(|axis| !self.stack_axes[axis] || bounds.low[axis] == bounds.high[axis]);
        if is_stack {
            points.sort_unstable_by_key(|point| point.row);
        }
        if points.len() <= LEAF {
            let reach = points.iter().fold(Reach::NONE, |reach, point| {
                reach.union(Reach::of(point.reach))
            });
            return nodes.push(Node {
                bounds,
                reach,
                places: first..first + points.len() as u32,
                size: 1,
                is_stack,
            });
        }
        let middle = if is_stack {
            points.len() / 2
        } else {
            self.partition(points, &bounds, depth)
        };
        Self::parent(nodes, is_stack, |nodes| {
            self.halves(
                points.split_at_mut(middle),
                tasks,
                nodes,
                |points, tasks, nodes| self.by_position(first, points, depth + 1, tasks, nodes),
                |points, tasks, nodes| {
                    self.by_position(first + middle as u32, points, depth + 1, tasks, nodes)
                },
            );
        });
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
