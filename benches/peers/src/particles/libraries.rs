use super::{DT, bodies, force};
use crate::bevy::BevySim;
use crate::observe_motion;
use bevy_ecs::prelude::*;
use glam::Vec2;

#[derive(Component)]
struct Position(Vec2);

#[derive(Component)]
struct Velocity(Vec2);

#[derive(Component)]
struct Charge(f32);

pub fn bevy(size: usize) -> BevySim {
    let mut world = World::new();
    let bundles = bodies(size)
        .into_iter()
        .map(|body| (Position(body.pos), Velocity(body.vel), Charge(body.charge)));
    let entities = world.spawn_batch(bundles).collect();
    BevySim::new(world, entities, (interact, advance), |particle| {
        Some(observe_motion(
            particle.get::<Position>()?.0,
            particle.get::<Velocity>()?.0,
        ))
    })
}

fn interact(
    mut particles: Query<(&Position, &Charge, &mut Velocity)>,
    others: Query<(&Position, &Charge)>,
) {
    particles.par_iter_mut().for_each(|(pos, charge, mut vel)| {
        let forces = others
            .iter()
            .map(|(at, other)| force(pos.0 - at.0, charge.0 * other.0));
        vel.0 += forces.sum::<Vec2>() * DT;
    });
}

fn advance(mut particles: Query<(&mut Position, &Velocity)>) {
    particles
        .iter_mut()
        .for_each(|(mut pos, vel)| pos.0 += vel.0 * DT);
}
