//! Where mirrors are drawn.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Isometry2d, Isometry3d, Quat, Rot2, Vec3};
use bevy_sgl::Pose;
use bevy_sgl::prelude::*;
use bevy_transform::components::Transform;

use crate::game::*;

/// An app with one moth, whose mirror has just been made.
fn one_moth(plugin: impl bevy_app::Plugin) -> (App, Entity) {
    let mut app = app();
    app.add_plugins(plugin);
    let id = simulation(&mut app).world_mut().spawn(moth(0, 99));
    frame(&mut app, Duration::ZERO);
    let mirror = mirror_of(&app, id).unwrap();
    (app, mirror)
}

fn after(app: &mut App, time: Duration, mirror: Entity) -> Transform {
    frame(app, time);
    *app.world().get(mirror).unwrap()
}

#[test]
fn a_mirror_moves_evenly_one_step_behind() {
    let (mut app, mirror) = one_moth(MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos));
    let path = [1, 3, 1, 1, 1, 1, 9].map(|quarters| after(&mut app, STEP * quarters / 4, mirror));
    let expected = [0.0, 0.0, 1.0, 2.0, 3.0, 4.0, 13.0];
    assert_eq!(path.map(|it| it.translation.x), expected);
}

#[test]
fn a_paused_mirror_comes_to_rest_and_is_left_alone() {
    let (mut app, mirror) = one_moth(MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos * 0.1));
    frame(&mut app, STEP * 3);
    app.world_mut().remove_resource::<Wind>();
    assert_eq!(after(&mut app, STEP, mirror).translation.x, 12.0 * 0.1);
    let changed = |app: &App| app.world().entity(mirror).get_change_ticks::<Transform>();
    let before = changed(&app).unwrap().changed;
    (0..9).for_each(|_| frame(&mut app, STEP / 7));
    assert_eq!(changed(&app).unwrap().changed, before);
}

#[test]
fn only_the_mirrors_that_move_are_marked_as_changed() {
    let mut app = app();
    app.add_plugins(MirrorPlugin::new(|moth: sgl::Ref<Moth>| {
        moth.pos * moth.tag as f32
    }));
    let tags = [1, 0, 1, 1, 0, 0, 1];
    let moths = tags.map(|tag| simulation(&mut app).world_mut().spawn(moth(tag, 99)));
    frame(&mut app, STEP * 2);
    let marks = |app: &App| {
        let mirrors = moths.map(|id| app.world().entity(mirror_of(app, id).unwrap()));
        mirrors.map(|it| it.get_change_ticks::<Transform>().unwrap().changed)
    };
    let before = marks(&app);
    frame(&mut app, STEP / 2);
    let changed = std::array::from_fn(|at| u64::from(marks(&app)[at] != before[at]));
    assert_eq!(changed, tags);
}

#[test]
fn a_rewind_between_steps_shows_at_once() {
    let (mut app, mirror) = one_moth(MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos));
    let start = simulation(&mut app).snapshot();
    frame(&mut app, STEP * 5);
    simulation(&mut app).restore(&start);
    assert_eq!(after(&mut app, STEP / 2, mirror).translation.x, 0.0);
}

#[test]
fn only_a_long_move_snaps() {
    let plugin = MirrorPlugin::new(|moth: sgl::Ref<Moth>| moth.pos).snap_beyond(5.0);
    let (mut app, mirror) = one_moth(plugin);
    assert_eq!(after(&mut app, STEP * 3 / 2, mirror).translation.x, 2.0);
    app.world_mut().resource_mut::<Wind>().0.x = 6.0;
    assert_eq!(after(&mut app, STEP, mirror).translation.x, 10.0);
}

#[test]
fn each_pose_blends_its_own_parts_and_leaves_the_bundle_the_rest() {
    fn check<P: Pose>(pose: fn(f32) -> P, expected: Transform) {
        let plugin = MirrorPlugin::new(move |moth: sgl::Ref<Moth>| pose(moth.pos.x));
        let (mut app, mirror) = one_moth(plugin.with_bundle(|_, _| given()));
        let found = after(&mut app, STEP * 3 / 2, mirror).to_matrix();
        assert!(found.abs_diff_eq(expected.to_matrix(), 1e-4), "{found}");
    }
    fn given() -> Transform {
        Transform::from_xyz(7.0, 7.0, 7.0).with_scale(Vec3::splat(3.0))
    }
    fn turn(x: f32) -> Quat {
        Quat::from_rotation_z(x / 4.0)
    }
    let flat = given().with_translation(Vec3::new(2.0, 2.0, 7.0));
    let solid = given().with_translation(Vec3::splat(2.0));
    check(sgl::glam::Vec2::splat, flat);
    check(Vec3::splat, solid);
    check(
        |x| Isometry2d::new([x, x].into(), Rot2::radians(x / 4.0)),
        flat.with_rotation(turn(2.0)),
    );
    check(
        |x| Isometry3d::new([x; 3], turn(x)),
        solid.with_rotation(turn(2.0)),
    );
    check(
        |x| Transform::from_scale(Vec3::splat(x)).with_rotation(turn(x)),
        Transform::from_scale(Vec3::splat(2.0)).with_rotation(turn(2.0)),
    );
}
