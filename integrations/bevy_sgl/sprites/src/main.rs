//! Fireflies about drifting lanterns, drawn by Bevy. Space takes a snapshot, and Backspace goes back
//! to it.

mod game;

use bevy::diagnostic::LogDiagnosticsPlugin;
use bevy::prelude::*;
use bevy_sgl::Snapshot;
use bevy_sgl::prelude::*;

use crate::game::{BurntOut, Firefly, Lantern};

fn main() {
    let fireflies = MirrorPlugin::new(|it: sgl::Ref<Firefly>| {
        Isometry2d::new(it.pos, Rot2::radians(it.velocity.to_angle()))
    })
    .with_bundle(|it, _| Sprite::from_color(Color::hsl(it.hue, 0.9, 0.65), Vec2::new(7.0, 2.0)));
    let lanterns = MirrorPlugin::new(|it: sgl::Ref<Lantern>| it.pos.extend(1.0))
        .with_bundle(|it, _| Sprite::from_color(Color::hsl(it.hue, 1.0, 0.85), Vec2::splat(18.0)));

    let window = WindowPlugin {
        primary_window: Some(Window {
            title: "sgl fireflies".into(),
            ..default()
        }),
        ..default()
    };

    App::new()
        .add_plugins((DefaultPlugins.set(window), LogDiagnosticsPlugin::default()))
        .add_plugins((SglPlugin, fireflies, lanterns))
        .add_sgl_event::<BurntOut>()
        .insert_resource(Simulation::new(game::new_world()))
        .insert_resource(ClearColor(Color::srgb(0.03, 0.04, 0.08)))
        // Slow, so that the smooth motion is plainly the plugin's interpolation.
        .insert_resource(Time::<Fixed>::from_hz(15.0))
        .add_systems(Startup, |mut commands: Commands| {
            _ = commands.spawn(Camera2d)
        })
        .add_systems(FixedUpdate, tick)
        .add_systems(Update, (rewind, flash, fade))
        .run();
}

fn tick(mut simulation: ResMut<Simulation>, time: Res<Time>) {
    simulation.tick(game::steps(time.delta_secs()));
}

fn rewind(
    keys: Res<ButtonInput<KeyCode>>,
    mut simulation: ResMut<Simulation>,
    mut snapshot: Local<Option<Snapshot>>,
) {
    if keys.just_pressed(KeyCode::Space) || snapshot.is_none() {
        *snapshot = Some(simulation.snapshot());
    }
    if let Some(snapshot) = snapshot
        .as_ref()
        .filter(|_| keys.just_pressed(KeyCode::Backspace))
    {
        simulation.restore(snapshot);
    }
}

/// Only for show, so it lives in Bevy and not in the simulation.
#[derive(Component)]
struct Flash;

fn flash(mut events: MessageReader<Emitted<BurntOut>>, mut commands: Commands) {
    for event in events.read() {
        let sprite = Sprite::from_color(Color::WHITE, Vec2::splat(5.0));
        commands.spawn((
            Flash,
            sprite,
            Transform::from_translation(event.pos.extend(0.5)),
        ));
    }
}

fn fade(
    mut flashes: Query<(Entity, &mut Transform), With<Flash>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut transform) in &mut flashes {
        transform.scale -= time.delta_secs() * 3.0;
        if transform.scale.x <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
