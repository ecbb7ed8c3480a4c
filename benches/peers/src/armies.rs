//! The two armies that `wide` and `nearest` share, and the tree search that their peers share.

use super::{in_square, seeded};
use crate::spatial::LANES;
use crate::spatial::kd_tree::{KdTree, Point};
use glam::Vec2;
use rayon::prelude::*;

pub const MAP_SIDE: f32 = 1000.0;
/// Positions are multiples of this, so that their differences are exact and every way of writing a
/// box puts its edge in the same place.
pub const PITCH: f32 = 1.0 / 1024.0;
/// The side of the square that each army holds in its corner.
const CORNER_SIDE: f32 = 250.0;

#[derive(Clone, Copy)]
pub struct Soldier {
    /// 0 or 1.
    pub player: u8,
    pub pos: Vec2,
}

impl Soldier {
    pub fn enemy(self) -> usize {
        usize::from(1 - self.player)
    }
}

pub fn mixed(size: usize) -> Vec<Soldier> {
    deploy(size, MAP_SIDE)
}

pub fn in_corners(size: usize) -> Vec<Soldier> {
    deploy(size, CORNER_SIDE)
}

/// Each army fills a square of `side`, in opposite corners of the map.
fn deploy(size: usize, side: f32) -> Vec<Soldier> {
    seeded(size, |rng| {
        let player = rng.u8(0..2);
        let pos = in_square(rng, side) + f32::from(player) * (MAP_SIDE - side);
        Soldier {
            player,
            pos: (pos / PITCH).floor() * PITCH,
        }
    })
}

pub(crate) fn army(soldiers: &[Soldier], player: u8) -> impl Iterator<Item = Point> {
    let members = (0..)
        .zip(soldiers)
        .filter(move |(_, soldier)| soldier.player == player);
    members.map(|(index, soldier)| Point {
        pos: soldier.pos,
        index,
    })
}

/// Makes something of each army, both at once.
#[cfg(feature = "libraries")]
pub(crate) fn for_both<T: Send>(make: impl Fn(u8) -> T + Sync) -> [T; 2] {
    rayon::join(|| make(0), || make(1)).into()
}

/// A tree of each army, whose leaves ask the other army's tree.
#[derive(Default)]
pub(crate) struct Trees<Answer> {
    trees: [KdTree; 2],
    packets: Vec<[Answer; LANES]>,
}

impl<Answer: Copy + Send> Trees<Answer> {
    /// Rebuilds the trees, and hands `store` each soldier's index and answer.
    pub fn ask(
        &mut self,
        soldiers: &[Soldier],
        ask: impl Fn(&KdTree, &[Point]) -> [Answer; LANES] + Sync,
        mut store: impl FnMut(usize, Answer),
    ) {
        let [first, second] = &mut self.trees;
        rayon::join(
            || first.build(army(soldiers, 0)),
            || second.build(army(soldiers, 1)),
        );
        for (own, enemy) in [(&*first, &*second), (second, first)] {
            let packets = own.points().par_chunks(LANES);
            packets
                .map(|askers| ask(enemy, askers))
                .collect_into_vec(&mut self.packets);
            for (point, &answer) in own.points().iter().zip(self.packets.as_flattened()) {
                store(point.index as usize, answer);
            }
        }
    }
}

#[cfg(feature = "libraries")]
pub(crate) fn kiddo_trees(soldiers: &[Soldier]) -> [kiddo::ImmutableKdTree<f32, 2>; 2] {
    for_both(|player| {
        let entries: Vec<_> = army(soldiers, player)
            .map(|point| (point.index, point.pos.to_array()))
            .collect();
        kiddo::ImmutableKdTree::new_from_entries_parallel(&entries)
            .expect("the positions are finite")
    })
}
