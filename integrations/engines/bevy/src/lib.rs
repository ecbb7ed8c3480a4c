//! An sgl world inside a Bevy app. sgl owns the simulation; each of its entities has a Bevy entity
//! that follows it and carries whatever is drawn or heard.

pub mod game;

use std::collections::BTreeSet;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;

use crate::game::Firefly;

#[derive(Resource)]
pub struct Simulation(pub sgl::World);

/// The sgl entity that this Bevy entity stands for.
#[derive(Component)]
pub struct Mirror(pub sgl::Id<Firefly>);

pub fn plugin(app: &mut App) {
    app.insert_resource(Simulation(game::new_world()))
        .add_systems(FixedUpdate, (tick, mirror).chain());
}

fn tick(mut simulation: ResMut<Simulation>, time: Res<Time>) {
    simulation.0.tick(game::steps(time.delta_secs()));
}

/// Compares the two worlds rather than reading the tick's `Outcome`, so that it also follows what
/// the host did: a spawn from another system, a rewind, a loaded save.
fn mirror(
    simulation: Res<Simulation>,
    mut mirrors: Query<(Entity, &Mirror, &mut Transform)>,
    mut commands: Commands,
) {
    let world = &simulation.0;
    let mut unmirrored: BTreeSet<_> = world.ids::<Firefly>().iter().collect();
    for (entity, Mirror(id), mut transform) in &mut mirrors {
        unmirrored.remove(id);
        match world.get(*id) {
            Some(firefly) => transform.translation = firefly.pos.extend(0.0),
            None => commands.entity(entity).despawn(),
        }
    }
    for firefly in unmirrored.into_iter().filter_map(|&id| world.get(id)) {
        let transform = Transform::from_translation(firefly.pos.extend(0.0));
        commands.spawn((Mirror(firefly.id()), transform));
    }
}
