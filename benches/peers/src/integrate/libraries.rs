use super::{BATCH, DT, motions};
use crate::bevy::BevySim;
use crate::observe_motion;
use bevy_ecs::prelude::*;
use glam::Vec2;
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

#[derive(Component)]
struct Position(Vec2);

#[derive(Component)]
struct Velocity(Vec2);

#[derive(Component)]
struct Acceleration(Vec2);

fn bundles(size: usize) -> impl Iterator<Item = (Position, Velocity, Acceleration)> {
    motions(size).into_iter().map(|motion| {
        (
            Position(motion.pos),
            Velocity(motion.vel),
            Acceleration(motion.accel),
        )
    })
}

pub fn bevy(size: usize) -> BevySim {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles(size)).collect();
    BevySim::new(world, entities, advance, |body| {
        Some(observe_motion(
            body.get::<Position>()?.0,
            body.get::<Velocity>()?.0,
        ))
    })
}

/// Bevy's fastest form: whole slices, without change detection.
fn advance(mut bodies: Query<(&mut Position, &mut Velocity, &Acceleration)>) {
    let tables = bodies
        .contiguous_par_iter_mut()
        .expect("the components are stored in tables");
    tables.for_each(|(mut pos, mut vel, accel)| {
        let motion = pos
            .bypass_change_detection()
            .iter_mut()
            .zip(vel.bypass_change_detection());
        for ((pos, vel), accel) in motion.zip(accel) {
            vel.0 += accel.0 * DT;
            pos.0 += vel.0 * DT;
        }
    });
}

pub struct Hecs(hecs::World);

impl Hecs {
    pub fn new(size: usize) -> Self {
        Self(bundles(size).collect())
    }
}

impl Sim for Hecs {
    fn step(&mut self) {
        let bodies = self
            .0
            .query_mut::<(&mut Position, &mut Velocity, &Acceleration)>();
        let batches: Vec<_> = bodies.into_iter_batched(BATCH as u32).collect();
        batches.into_par_iter().for_each(|batch| {
            for (pos, vel, accel) in batch {
                vel.0 += accel.0 * DT;
                pos.0 += vel.0 * DT;
            }
        });
    }

    fn observe(&self) -> Vec<Observation> {
        let mut bodies = self.0.query::<(&Position, &Velocity)>();
        bodies
            .iter()
            .map(|(pos, vel)| observe_motion(pos.0, vel.0))
            .collect()
    }
}
