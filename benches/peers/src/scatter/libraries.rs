//! Neither library lets threads write to other entities, so the strikes run on one.

use super::{FULL_HEALTH, attacks, observe};
use crate::bevy::BevySim;
use bevy_ecs::prelude::*;
use harness::sim::{Observation, Sim};

#[derive(Component)]
struct Target<Handle: Send + Sync + 'static>(Handle);

#[derive(Component)]
struct Power(f32);

#[derive(Component)]
struct Health(f32);

#[derive(Component)]
struct Damage(f32);

fn bundles<Handle: Copy + Send + Sync + 'static>(
    size: usize,
    nobody: Handle,
) -> impl Iterator<Item = (Target<Handle>, Power, Health, Damage)> {
    attacks(size).into_iter().map(move |attack| {
        (
            Target(nobody),
            Power(attack.power),
            Health(FULL_HEALTH),
            Damage(0.0),
        )
    })
}

pub fn bevy(size: usize) -> BevySim {
    let mut world = World::new();
    let entities: Vec<_> = world
        .spawn_batch(bundles(size, Entity::PLACEHOLDER))
        .collect();
    for (mut target, attack) in world
        .query::<&mut Target<Entity>>()
        .iter_mut(&mut world)
        .zip(attacks(size))
    {
        target.0 = entities[attack.target as usize];
    }
    BevySim::new(world, entities, (strike, suffer), |unit| {
        Some(observe(&unit.get::<Health>()?.0))
    })
}

fn strike(attackers: Query<(&Target<Entity>, &Power)>, mut victims: Query<&mut Damage>) {
    attackers.iter().for_each(|(target, power)| {
        if let Ok(mut damage) = victims.get_mut(target.0) {
            damage.bypass_change_detection().0 += power.0;
        }
    });
}

fn suffer(mut units: Query<(&mut Health, &mut Damage)>) {
    units
        .par_iter_mut()
        .for_each(|(mut health, mut damage)| health.0 -= std::mem::take(&mut damage.0));
}

pub struct Hecs(hecs::World);

impl Hecs {
    pub fn new(size: usize) -> Self {
        let mut world = hecs::World::new();
        let entities: Vec<_> = world
            .spawn_batch(bundles(size, hecs::Entity::DANGLING))
            .collect();
        for (target, attack) in world
            .query_mut::<&mut Target<hecs::Entity>>()
            .into_iter()
            .zip(attacks(size))
        {
            target.0 = entities[attack.target as usize];
        }
        Self(world)
    }
}

impl Sim for Hecs {
    fn step(&mut self) {
        let mut victims = self.0.view::<&mut Damage>();
        for (target, power) in &mut self.0.query::<(&Target<hecs::Entity>, &Power)>() {
            if let Some(damage) = victims.get_mut(target.0) {
                damage.0 += power.0;
            }
        }
        drop(victims);
        for (health, damage) in self.0.query_mut::<(&mut Health, &mut Damage)>() {
            health.0 -= std::mem::take(&mut damage.0);
        }
    }

    fn observe(&self) -> Vec<Observation> {
        self.0
            .query::<&Health>()
            .iter()
            .map(|health| observe(&health.0))
            .collect()
    }
}
