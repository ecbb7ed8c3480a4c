//! Each army is kept sorted by cell. Tiles of nearby fighters do the work that all have in SIMD
//! lanes; aiming and healing, which only the front has, are scalar.

use super::rules::{ARM_LENGTH, AURA, Crowd, ELBOW_ROOM, Intent, SIGHT, Senses};
use super::{Army, Dice, Field, Fighter, Purse, Roll, state};
use crate::spatial::LANES;
use crate::spatial::grid::Grid;
use crate::spatial::kd_tree::{KdTree, Point, bounds, spread};
use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use glam::Vec2;
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

const CELL: Vec2 = Vec2::new(1.0, SIGHT / 2.0);
const BATCH: usize = 256;

pub struct Tiled {
    hosts: [Host; 2],
    intents: [Vec<Intent>; 2],
    purses: Vec<Purse>,
    /// By seniority, so that they outlast the sorting.
    fates: Vec<Fate>,
    dice: Dice,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    dead: bool,
    damage: f32,
    plunder: u32,
}

/// One army and its indexes.
struct Host {
    fighters: Vec<Fighter>,
    points: Vec<Point>,
    grid: Grid,
    tree: KdTree,
}

impl Tiled {
    pub fn new((Field { fighters, purses }, dice): (Field, Dice)) -> Self {
        let host = |army| Host {
            fighters: fighters
                .iter()
                .copied()
                .filter(|fighter| fighter.army == army)
                .collect(),
            points: Vec::new(),
            grid: Grid::new(Vec2::ZERO, Vec2::ZERO, CELL),
            tree: KdTree::default(),
        };
        Self {
            hosts: [Army::Blue, Army::Red].map(host),
            intents: Default::default(),
            purses,
            fates: vec![Fate::default(); fighters.len()],
            dice,
        }
    }
}

impl Sim for Tiled {
    fn step(&mut self) {
        let Self {
            hosts,
            intents,
            purses,
            fates,
            dice,
        } = self;
        let (level, rolls) = (Level::new(), dice.roll());
        hosts.par_iter_mut().for_each(Host::index);
        intents
            .par_iter_mut()
            .enumerate()
            .for_each(|(side, intents)| {
                let (own, enemy) = (&hosts[side], &hosts[1 - side]);
                intents.resize(own.fighters.len(), Intent::default());
                intents.par_chunks_mut(BATCH).enumerate().for_each(|(batch, intents)| {
                dispatch!(level, simd => own.decide(simd, enemy, rolls, batch * BATCH, intents));
            });
            });
        for (victim, damage) in intents.iter().flatten().filter_map(|intent| intent.strike) {
            fates[victim as usize].damage += damage;
        }
        purses.retain_mut(|purse| {
            if let Some(owner) = purse.owner
                && !fates[owner as usize].dead
            {
                fates[owner as usize].plunder += purse.gold;
                return false;
            }
            let near = hosts
                .iter()
                .flat_map(|host| host.around(purse.pos, ARM_LENGTH));
            purse.owner = near
                .filter(|&(_, distance)| distance < ARM_LENGTH)
                .map(|(fighter, _)| fighter.seniority)
                .min();
            true
        });
        for (host, intents) in hosts.iter_mut().zip(intents) {
            for (fighter, intent) in host.fighters.iter_mut().zip(intents) {
                let fate = &mut fates[fighter.seniority as usize];
                fighter.gold += fate.plunder;
                let dropped = fighter.advance(intent, fate.damage);
                *fate = Fate {
                    dead: dropped.is_some(),
                    ..Fate::default()
                };
                purses.extend(dropped);
            }
            host.fighters.retain(|fighter| fighter.health > 0.0);
        }
    }

    fn observe(&self) -> Vec<Observation> {
        let fighters = self.hosts.iter().flat_map(|host| &host.fighters);
        state::observe(fighters.copied(), self.purses.iter().copied())
    }
}

impl Host {
    fn index(&mut self) {
        let positions = self.fighters.iter().map(|fighter| fighter.pos);
        let (min, max) = positions
            .clone()
            .fold((Vec2::ZERO, Vec2::ZERO), |(min, max), pos| {
                (min.min(pos), max.max(pos))
            });
        self.grid = Grid::new(min, max, CELL);
        self.grid.build(positions);
        self.fighters = self
            .grid
            .order()
            .iter()
            .map(|&index| self.fighters[index as usize])
            .collect();
        self.points.clear();
        self.points
            .extend((0..).zip(&self.fighters).map(|(index, fighter)| Point {
                pos: fighter.pos,
                index,
            }));
        self.tree.build(self.points.iter().copied());
    }

    #[inline(always)]
    fn decide<S: Simd>(
        &self,
        simd: S,
        enemy: &Self,
        rolls: &[Roll],
        mut first: usize,
        mut intents: &mut [Intent],
    ) {
        while !intents.is_empty() {
            let len = (self.grid.row_of(self.points[first].pos).end - first)
                .min(LANES)
                .min(intents.len());
            let askers = &self.points[first..first + len];
            let (allies, enemies) = (self.crowds(simd, askers), enemy.crowds(simd, askers));
            let (jostling, resistance) = (self.pushes(simd, askers), enemy.pushes(simd, askers));
            let nearest = enemy.tree.nearest(simd, askers);
            let (tile, rest) = intents.split_at_mut(len);
            for (lane, (intent, own)) in tile.iter_mut().zip(&self.fighters[first..]).enumerate() {
                let (mut senses, roll) = (Senses::default(), rolls[own.seniority as usize]);
                (senses.allies, senses.enemies) = (allies[lane], enemies[lane]);
                senses.push = jostling[lane] + resistance[lane];
                senses.nearest_enemy = nearest[lane].map(|index| enemy.points[index as usize].pos);
                if own.is_wounded() {
                    self.around(own.pos, AURA)
                        .for_each(|(ally, distance)| senses.feel_aura(ally, distance));
                }
                if senses.enemies.count > 0 && own.can_strike(roll) {
                    let near = enemy.around(own.pos, own.class.stats().range);
                    near.for_each(|(other, distance)| senses.aim(own, other, distance));
                }
                *intent = senses.decide(own, roll);
            }
            (first, intents) = (first + len, rest);
        }
    }

    /// Every fighter within `radius` and a few more, each with its distance.
    fn around(&self, pos: Vec2, radius: f32) -> impl Iterator<Item = (&Fighter, f32)> {
        let ranges = self.grid.covering(pos - radius, pos + radius);
        ranges
            .flat_map(|range| &self.fighters[range])
            .map(move |fighter| (fighter, pos.distance(fighter.pos)))
    }

    #[inline(always)]
    fn crowds<S: Simd>(&self, simd: S, askers: &[Point]) -> [Crowd; LANES] {
        let ((x, y), (min, max)) = (spread(simd, askers), bounds(askers));
        let zero = f32x8::splat(simd, 0.0);
        let (mut count, mut sum_x, mut sum_y) = (zero, zero, zero);
        for range in self.grid.covering(min - SIGHT, max + SIGHT) {
            for &Point { pos, .. } in &self.points[range] {
                let (dx, dy) = (x - pos.x, y - pos.y);
                let seen = dx
                    .mul_add(dx, dy * dy)
                    .simd_lt(SIGHT * SIGHT)
                    .select(f32x8::splat(simd, 1.0), zero);
                count += seen;
                sum_x = seen.mul_add(pos.x, sum_x);
                sum_y = seen.mul_add(pos.y, sum_y);
            }
        }
        std::array::from_fn(|lane| Crowd {
            count: count[lane] as u32,
            sum: Vec2::new(sum_x[lane], sum_y[lane]),
        })
    }

    #[inline(always)]
    fn pushes<S: Simd>(&self, simd: S, askers: &[Point]) -> [Vec2; LANES] {
        let ((x, y), (min, max)) = (spread(simd, askers), bounds(askers));
        let zero = f32x8::splat(simd, 0.0);
        let (mut push_x, mut push_y) = (zero, zero);
        for range in self.grid.covering(min - ELBOW_ROOM, max + ELBOW_ROOM) {
            for &Point { pos, .. } in &self.points[range] {
                let (dx, dy) = (x - pos.x, y - pos.y);
                let distance = dx.mul_add(dx, dy * dy).sqrt().max(1e-30);
                let scale = (f32x8::splat(simd, ELBOW_ROOM) / distance - 1.0).max(zero);
                push_x = scale.mul_add(dx, push_x);
                push_y = scale.mul_add(dy, push_y);
            }
        }
        std::array::from_fn(|lane| Vec2::new(push_x[lane], push_y[lane]))
    }
}
