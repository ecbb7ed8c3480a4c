use super::{BATCH, Bird, SIGHT, View, birds, side};
use crate::bevy::BevySim;
use crate::observe_motion;
use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use harness::sim::{Observation, Sim};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Component)]
struct Position(Vec2);

#[derive(Component)]
struct Velocity(Vec2);

pub fn bevy_kiddo(size: usize) -> BevySim {
    let mut world = World::new();
    let bundles = birds(size)
        .into_iter()
        .map(|bird| (Position(bird.pos), Velocity(bird.vel)));
    let entities = world.spawn_batch(bundles).collect();
    BevySim::new(world, entities, flock, |boid| {
        Some(observe_motion(
            boid.get::<Position>()?.0,
            boid.get::<Velocity>()?.0,
        ))
    })
}

fn flock(
    mut boids: Query<(Entity, &mut Position, &mut Velocity)>,
    mut before: Local<Vec<(Entity, Bird)>>,
) {
    before.clear();
    before.extend(boids.iter().map(|(entity, pos, vel)| {
        (
            entity,
            Bird {
                pos: pos.0,
                vel: vel.0,
            },
        )
    }));
    let points: Vec<_> = before.iter().map(|(_, bird)| bird.pos.to_array()).collect();
    let tree: ImmutableKdTree<f32, 2> = ImmutableKdTree::builder()
        .with_parallel_construction_threshold(8 * BATCH)
        .build_from_slice(&points)
        .expect("the positions are finite");
    let (before, side) = (&*before, side(points.len()));
    let fly = |(entity, mut pos, mut vel): (Entity, Mut<Position>, Mut<Velocity>)| {
        let (bird, mut view) = (
            Bird {
                pos: pos.0,
                vel: vel.0,
            },
            View::default(),
        );
        tree.query(bird.pos.as_ref())
            .within::<SquaredEuclidean<f32>>(SIGHT * SIGHT)
            .unsorted()
            .visit(|found| {
                let (other_entity, other) = before[found.item as usize];
                if other_entity != entity {
                    view.look(bird.pos, other);
                }
            });
        Bird {
            pos: pos.0,
            vel: vel.0,
        } = bird.fly(view.steering(), side);
    };
    if points.len() > BATCH {
        boids.par_iter_mut().for_each(fly);
    } else {
        boids.iter_mut().for_each(fly);
    }
}

pub struct HecsHashGrid {
    world: hecs::World,
    cells: FxHashMap<IVec2, Vec<(hecs::Entity, Bird)>>,
}

impl HecsHashGrid {
    pub fn new(size: usize) -> Self {
        let bundles = birds(size)
            .into_iter()
            .map(|bird| (Position(bird.pos), Velocity(bird.vel)));
        Self {
            world: bundles.collect(),
            cells: FxHashMap::default(),
        }
    }
}

fn cell(pos: Vec2) -> IVec2 {
    (pos / SIGHT).as_ivec2()
}

impl Sim for HecsHashGrid {
    fn step(&mut self) {
        let Self { world, cells } = self;
        let side = side(world.len() as usize);
        cells.values_mut().for_each(Vec::clear);
        for (entity, pos, vel) in world.query_mut::<(hecs::Entity, &Position, &Velocity)>() {
            cells.entry(cell(pos.0)).or_default().push((
                entity,
                Bird {
                    pos: pos.0,
                    vel: vel.0,
                },
            ));
        }
        let boids = world.query_mut::<(hecs::Entity, &mut Position, &mut Velocity)>();
        let batches: Vec<_> = boids.into_iter_batched(BATCH as u32).collect();
        batches
            .into_par_iter()
            .flatten_iter()
            .for_each(|(entity, pos, vel)| {
                let (bird, mut view) = (
                    Bird {
                        pos: pos.0,
                        vel: vel.0,
                    },
                    View::default(),
                );
                let home = cell(bird.pos);
                for y in -1..2 {
                    for x in -1..2 {
                        let Some(others) = cells.get(&(home + IVec2::new(x, y))) else {
                            continue;
                        };
                        for &(other_entity, other) in others {
                            if other_entity != entity {
                                view.look(bird.pos, other);
                            }
                        }
                    }
                }
                Bird {
                    pos: pos.0,
                    vel: vel.0,
                } = bird.fly(view.steering(), side);
            });
    }

    fn observe(&self) -> Vec<Observation> {
        let mut boids = self.world.query::<(&Position, &Velocity)>();
        boids
            .iter()
            .map(|(pos, vel)| observe_motion(pos.0, vel.0))
            .collect()
    }
}
