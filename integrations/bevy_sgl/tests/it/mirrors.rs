//! Each entity has one mirror, which was made for it.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_sgl::prelude::*;
use bevy_transform::components::Transform;
use sgl::Viewable;

use crate::game::*;

#[derive(Component)]
struct MadeFor(u64);

fn mirrored_app() -> App {
    let mut app = app();
    app.add_plugins((
        MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos)
            .with_bundle(|moth, _| MadeFor(moth.tag))
            .snap_beyond(0.0),
        MirrorPlugin::new(|thing: sgl::Ref<Thing>| thing.pos)
            .with_bundle(|thing, _| MadeFor(thing.tag))
            .snap_beyond(0.0),
    ));
    app
}

fn assert_mirrored<E: Viewable>(app: &mut App, state_of: fn(sgl::Ref<E>) -> (u64, Vec2)) {
    let entities = simulation(app).iter::<E>();
    let mut expected = Vec::from_iter(entities.map(|it| (sgl::Ref::id(&it), state_of(it))));
    let mut query = (app.world_mut()).query::<(Entity, &Mirror<E>, &MadeFor, &Transform)>();
    let mut found = Vec::new();
    for (entity, mirror, made_for, transform) in query.iter(app.world()) {
        assert_eq!(mirror_of(app, mirror.id()), Some(entity));
        found.push((mirror.id(), (made_for.0, transform.translation.truncate())));
    }
    expected.sort_by_key(|it| it.0);
    found.sort_by_key(|it| it.0);
    assert_eq!(found, expected);
}

struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        self.0 >> 24
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.roll() as usize % items.len().max(1))
    }
}

#[test]
fn mirrors_match_the_world_after_any_history() {
    for seed in 0..20 {
        let (mut app, mut dice) = (mirrored_app(), Dice(seed));
        let (mut snapshots, mut saves) = (Vec::new(), Vec::<Vec<u8>>::new());
        for _ in 0..400 {
            let (tag, game) = (dice.roll(), simulation(&mut app));
            match dice.roll() % 20 {
                0..3 => _ = game.world_mut().spawn(moth(tag, 30)),
                3..5 => {
                    let pos = Vec2::splat((tag % 100) as f32);
                    game.world_mut().spawn(Lamp { pos, tag });
                }
                5 => {
                    if let Some(&id) = dice.pick(game.ids::<Moth>()) {
                        game.world_mut().despawn(id);
                    }
                }
                6 => {
                    if let Some(&id) = dice.pick(game.ids::<Lamp>()) {
                        game.world_mut().despawn(id);
                    }
                }
                7..10 => _ = game.tick(hatch(tag)),
                10..12 => snapshots.push(game.snapshot()),
                12..14 => {
                    let recent = &snapshots[snapshots.len().saturating_sub(4)..];
                    if let Some(snapshot) = dice.pick(recent) {
                        game.restore(snapshot);
                    }
                }
                14 if tag % 3 > 0 => saves.push(game.save::<(Moth, Lamp)>().unwrap()),
                14 => {
                    if let Some(save) = dice.pick(&saves) {
                        let loaded = sgl::World::load::<(Moth, Lamp)>(save).unwrap();
                        app.insert_resource(Simulation::new(loaded));
                    }
                }
                _ => {
                    frame(&mut app, STEP * (tag % 5) as u32 / 2);
                    assert_mirrored::<Moth>(&mut app, |it| (it.tag, it.pos));
                    assert_mirrored::<Thing>(&mut app, |it| (it.tag, it.pos));
                }
            }
        }
    }
}

#[test]
fn a_rewind_keeps_older_mirrors_and_renews_that_of_an_id_issued_again() {
    let mut app = mirrored_app();
    let old = simulation(&mut app).world_mut().spawn(moth(1, 99));
    let snapshot = simulation(&mut app).snapshot();
    let young = simulation(&mut app).world_mut().spawn(moth(2, 99));
    frame(&mut app, STEP);
    let [old_mirror, young_mirror] = [old, young].map(|id| mirror_of(&app, id).unwrap());

    simulation(&mut app).restore(&snapshot);
    assert_eq!(simulation(&mut app).world_mut().spawn(moth(3, 99)), young);
    frame(&mut app, STEP);
    assert_eq!(mirror_of(&app, old), Some(old_mirror));
    assert!(app.world().get_entity(young_mirror).is_err());
    assert_mirrored::<Moth>(&mut app, |it| (it.tag, it.pos));
}

#[test]
fn a_world_swapped_in_through_world_mut_is_noticed_by_its_tick_count() {
    let mut app = mirrored_app();
    simulation(&mut app).world_mut().spawn(moth(1, 99));
    frame(&mut app, STEP);
    let mut other = sgl::World::new();
    other.spawn(moth(2, 99));
    *simulation(&mut app).world_mut() = other;
    frame(&mut app, STEP);
    assert_mirrored::<Moth>(&mut app, |it| (it.tag, it.pos));
}

#[test]
fn mirrors_leave_with_the_simulation_even_if_one_is_gone_already() {
    let mut app = mirrored_app();
    let [first, _] = [1, 2].map(|tag| simulation(&mut app).world_mut().spawn(moth(tag, 99)));
    frame(&mut app, Duration::ZERO);
    let mut all = app.world_mut().query::<&MadeFor>();
    assert_eq!(all.iter(app.world()).count(), 4);

    let mirror = mirror_of(&app, first).unwrap();
    app.world_mut().despawn(mirror);
    frame(&mut app, STEP);
    assert_eq!(all.iter(app.world()).count(), 3);
    app.world_mut().remove_resource::<Simulation>();
    frame(&mut app, STEP);
    assert_eq!(all.iter(app.world()).count(), 0);
}

#[test]
#[should_panic = "add `SglPlugin` to the app before a `MirrorPlugin`"]
fn a_missing_plugin_is_named() {
    App::new().add_plugins(MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos));
}

#[test]
#[should_panic = "already added"]
fn a_type_is_mirrored_once() {
    mirrored_app().add_plugins(MirrorPlugin::new(|moth: sgl::Ref<Moth>| -moth.pos));
}
