use std::time::Duration;

use bevy_app::App;
use bevy_example::game::{self, Firefly};
use bevy_example::{Mirror, Simulation};
use bevy_math::Vec2;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use sgl::{Id, Strategy};

/// Bevy's default for `FixedUpdate`.
const TIMESTEP: Duration = Duration::from_micros(15_625);

fn app(frame_time: Duration) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, bevy_example::plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame_time));
    // The first frame only starts the clock.
    app.update();
    app
}

fn simulation(app: &mut App) -> &mut sgl::World {
    &mut app.world_mut().resource_mut::<Simulation>().into_inner().0
}

fn fireflies(world: &sgl::World) -> Vec<(Id<Firefly>, Vec2)> {
    let mut all: Vec<_> = world.iter::<Firefly>().map(|f| (f.id(), f.pos)).collect();
    all.sort_by_key(|&(id, _)| id);
    all
}

fn mirrors(app: &mut App) -> Vec<(Id<Firefly>, Vec2)> {
    let mut query = app.world_mut().query::<(&Mirror, &Transform)>();
    let mut all: Vec<_> = query
        .iter(app.world())
        .map(|(mirror, transform)| (mirror.0, transform.translation.truncate()))
        .collect();
    all.sort_by_key(|&(id, _)| id);
    all
}

#[test]
fn bevy_entities_follow_spawns_despawns_and_positions() {
    let mut app = app(TIMESTEP);
    let founders = simulation(&mut app).ids::<Firefly>().to_vec();
    for _ in 0..200 {
        app.update();
        assert_eq!(mirrors(&mut app), fireflies(simulation(&mut app)));
    }
    let descendants = mirrors(&mut app);
    assert!(descendants.len() > 20);
    assert!(descendants.iter().all(|(id, _)| !founders.contains(id)));
}

#[test]
fn bevy_entities_follow_a_rewind_and_the_hosts_own_changes() {
    let mut app = app(TIMESTEP);
    let snapshot = simulation(&mut app).clone();
    (0..100).for_each(|_| app.update());

    let world = simulation(&mut app);
    world.clone_from(&snapshot);
    world.despawn(snapshot.ids::<Firefly>()[50]).unwrap();
    let newcomer = world.spawn(Firefly {
        pos: Vec2::splat(500.0),
        seconds_left: 1.0,
    });
    app.update();
    let mirrored = mirrors(&mut app);
    assert_eq!(mirrored, fireflies(simulation(&mut app)));
    assert!(mirrored.iter().any(|&(id, _)| id == newcomer));
}

#[test]
fn the_frame_rate_does_not_change_the_game() {
    let mut expected = game::new_world();
    for _ in 0..128 {
        expected.tick(game::steps(TIMESTEP.as_secs_f32()));
    }
    for frames_per_second in [10, 50, 250] {
        let mut app = app(Duration::from_secs(1) / frames_per_second);
        (0..2 * frames_per_second).for_each(|_| app.update());
        assert_eq!(simulation(&mut app).ticks(), 128);
        assert_eq!(mirrors(&mut app), fireflies(&expected));
    }
}

#[test]
fn bevys_vectors_are_indexed() {
    let run = |strategy| {
        let mut world = game::new_world();
        world.force_strategy(Some(strategy));
        let outcome = world.tick(game::steps(0.1));
        let report = &outcome.plan().loops()[0];
        assert_eq!(report.strategy, strategy);
        (report.visited, fireflies(&world))
    };
    let (scanned, expected) = run(Strategy::Scan);
    let (pruned, found) = run(Strategy::Prune);
    assert!(pruned < scanned, "{pruned} {scanned}");
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.0 == expected.0 && found.1.abs_diff_eq(expected.1, 1e-4));
    }
}
