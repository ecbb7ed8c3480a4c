//! An implicit k-d tree with tight boxes and sums. A leaf of one tree asks another tree as a
//! packet, with one asker in each SIMD lane.

use super::LANES;
use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::Vec2;

/// Below this many points a subtree is built on one thread.
const PARALLEL_FROM: usize = 4096;
/// The deepest that a search's stack gets.
const DEPTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Point {
    pub pos: Vec2,
    pub index: u32,
}

#[derive(Clone, Copy)]
struct Node {
    min: Vec2,
    max: Vec2,
    sum: Vec2,
    count: f32,
}

impl Node {
    const EMPTY: Self = Self {
        min: Vec2::INFINITY,
        max: Vec2::NEG_INFINITY,
        sum: Vec2::ZERO,
        count: 0.0,
    };

    #[inline(always)]
    fn around(points: &[Point]) -> Self {
        let single = |&Point { pos, .. }| Self {
            min: pos,
            max: pos,
            sum: pos,
            count: 1.0,
        };
        points.iter().map(single).fold(Self::EMPTY, Self::merge)
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            sum: self.sum + other.sum,
            count: self.count + other.count,
        }
    }

    #[inline(always)]
    fn distance_squared(&self, point: Vec2) -> f32 {
        (self.min - point)
            .max(point - self.max)
            .max(Vec2::ZERO)
            .length_squared()
    }
}

/// Node 1 is the root, and the children of node `n` are `2n` and `2n + 1`.
#[derive(Default)]
pub struct KdTree {
    points: Vec<Point>,
    nodes: Vec<Node>,
}

impl KdTree {
    pub fn build(&mut self, points: impl Iterator<Item = Point>) {
        self.points.clear();
        self.points.extend(points);
        let leaves = self.points.len().div_ceil(LANES).next_power_of_two();
        let (min, max) = bounds(&self.points);
        partition(&mut self.points, leaves * LANES, min, max);
        self.nodes.clear();
        self.nodes.resize(2 * leaves, Node::EMPTY);
        for (node, leaf) in self.nodes[leaves..]
            .iter_mut()
            .zip(self.points.chunks(LANES))
        {
            *node = Node::around(leaf);
        }
        for node in (1..leaves).rev() {
            self.nodes[node] = self.nodes[2 * node].merge(self.nodes[2 * node + 1]);
        }
    }

    /// Leaf after leaf, so each chunk of [`LANES`] is a packet.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// For each asker, the count and the sum of the points less than `reach` away on both axes.
    #[inline(always)]
    pub fn sums_in_box<S: Simd>(
        &self,
        simd: S,
        askers: &[Point],
        reach: f32,
    ) -> [(f32, Vec2); LANES] {
        let (x, y) = spread(simd, askers);
        let packet = Node::around(askers);
        let zero = f32x8::splat(simd, 0.0);
        let (mut count, mut sum_x, mut sum_y) = (zero, zero, zero);
        let mut shared = Node::EMPTY;
        let (mut stack, mut depth) = ([1; DEPTH], 1);
        while depth > 0 {
            depth -= 1;
            let number = stack[depth];
            let node = self.nodes[number];
            if (node.min - packet.max)
                .max(packet.min - node.max)
                .max_element()
                >= reach
            {
                continue;
            }
            if (node.max - packet.min)
                .max(packet.max - node.min)
                .max_element()
                < reach
            {
                shared = shared.merge(node);
            } else if let Some(leaf) = self.leaf(number) {
                for &Point { pos, .. } in leaf {
                    let inside = (x - pos.x).abs().max((y - pos.y).abs()).simd_lt(reach);
                    let weight = inside.select(f32x8::splat(simd, 1.0), zero);
                    count += weight;
                    sum_x = weight.mul_add(pos.x, sum_x);
                    sum_y = weight.mul_add(pos.y, sum_y);
                }
            } else {
                (stack[depth], stack[depth + 1]) = (2 * number + 1, 2 * number);
                depth += 2;
            }
        }
        std::array::from_fn(|lane| {
            (
                shared.count + count[lane],
                shared.sum + Vec2::new(sum_x[lane], sum_y[lane]),
            )
        })
    }

    /// For each asker, the index of the nearest point.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, askers: &[Point]) -> [Option<u32>; LANES] {
        let (x, y) = spread(simd, askers);
        let mut best = f32x8::splat(simd, f32::INFINITY);
        let mut found = u32x8::splat(simd, u32::MAX);
        let (mut stack, mut depth) = ([1; DEPTH], 1);
        while depth > 0 {
            depth -= 1;
            let number = stack[depth];
            let node = &self.nodes[number];
            let dx = (x - node.max.x).max(-x + node.min.x).max(0.0);
            let dy = (y - node.max.y).max(-y + node.min.y).max(0.0);
            if (dx * dx + dy * dy).simd_ge(best).all_true() {
                continue;
            }
            if let Some(leaf) = self.leaf(number) {
                for &Point { pos, index } in leaf {
                    let (dx, dy) = (x - pos.x, y - pos.y);
                    let square = dx * dx + dy * dy;
                    found = square
                        .simd_lt(best)
                        .select(u32x8::splat(simd, index), found);
                    best = best.min(square);
                }
            } else {
                let distance = |child: usize| self.nodes[child].distance_squared(askers[0].pos);
                let nearer =
                    2 * number + usize::from(distance(2 * number + 1) < distance(2 * number));
                (stack[depth], stack[depth + 1]) = (nearer ^ 1, nearer);
                depth += 2;
            }
        }
        std::array::from_fn(|lane| (found[lane] != u32::MAX).then_some(found[lane]))
    }

    #[inline(always)]
    fn leaf(&self, node: usize) -> Option<&[Point]> {
        let start = node.checked_sub(self.nodes.len() / 2)? * LANES;
        Some(&self.points[start..self.points.len().min(start + LANES)])
    }
}

/// The corners of the box around the points.
#[inline(always)]
pub fn bounds(points: &[Point]) -> (Vec2, Vec2) {
    let Node { min, max, .. } = Node::around(points);
    (min, max)
}

/// The askers' x and y. Spare lanes repeat the last one.
#[inline(always)]
pub fn spread<S: Simd>(simd: S, askers: &[Point]) -> (f32x8<S>, f32x8<S>) {
    let pos = |lane: usize| askers[lane.min(askers.len() - 1)].pos;
    (
        f32x8::from_fn(simd, |lane| pos(lane).x),
        f32x8::from_fn(simd, |lane| pos(lane).y),
    )
}

/// Fills the left half of `capacity` first, so that every leaf but the last is full.
fn partition(points: &mut [Point], capacity: usize, min: Vec2, max: Vec2) {
    let half = capacity / 2;
    if points.len() <= LANES {
        return;
    } else if points.len() <= half {
        return partition(points, half, min, max);
    }
    let axis = usize::from(max.y - min.y > max.x - min.x);
    // Offsets from the corner are never negative, so their bits sort as they do.
    match axis {
        0 => points.select_nth_unstable_by_key(half, |point| (point.pos.x - min.x).abs().to_bits()),
        _ => points.select_nth_unstable_by_key(half, |point| (point.pos.y - min.y).abs().to_bits()),
    };
    let (mut left_max, mut right_min) = (max, min);
    left_max[axis] = points[half].pos[axis];
    right_min[axis] = left_max[axis];
    let (left, right) = points.split_at_mut(half);
    let mut left = || partition(left, half, min, left_max);
    let mut right = || partition(right, half, right_min, max);
    if capacity > PARALLEL_FROM {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}
