//! The demo, played with keys and the mouse. Each frame is one tick long.

use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use sgl::glam::Vec2;

use crate::Demo;
use crate::sim::{Player, Shop, Turret};

fn start() -> Harness<'static, Demo> {
    let builder = Harness::builder()
        .with_size([1360.0, 800.0])
        .with_step_dt(0.0334);
    builder.build_ui_state(|ui, demo| demo.ui(ui), Demo::new(20))
}

fn hold(demo: &mut Harness<Demo>, key: Key, frames: usize) {
    demo.key_down(key);
    demo.run_steps(frames);
    demo.key_up(key);
    demo.step();
}

fn ticks(demo: &Harness<Demo>) -> u64 {
    demo.state().game.world().ticks()
}

fn edit_player(demo: &mut Harness<Demo>, edit: impl FnOnce(sgl::Mut<'_, Player>)) {
    let game = &mut demo.state_mut().game;
    let id = game.player().unwrap().id();
    edit(game.inspector.world_mut().get_mut(id).unwrap());
}

#[test]
fn keys_move_pause_rewind_and_start_again() {
    let mut demo = start();
    let pos = |demo: &Harness<Demo>| demo.state().game.player().unwrap().pos;
    let before = pos(&demo);
    hold(&mut demo, Key::A, 8);
    assert!((pos(&demo) - before).abs_diff_eq(Vec2::new(-2.0, 0.0), 1e-3));

    hold(&mut demo, Key::Space, 1);
    let paused_at = ticks(&demo);
    demo.run_steps(3);
    assert_eq!(ticks(&demo), paused_at);
    hold(&mut demo, Key::R, 4);
    assert_eq!(
        (ticks(&demo), pos(&demo).x > before.x - 0.3),
        (paused_at - 8, true)
    );

    hold(&mut demo, Key::N, 1);
    assert!(*demo.state().game.inspector.timeline().end() < paused_at);
}

#[test]
fn one_press_buys_one_turret() {
    let mut demo = start();
    hold(&mut demo, Key::W, 1);
    let shop = demo.state().game.world().columns::<Shop>().pos[0];
    edit_player(&mut demo, |player| {
        (*player.pos, *player.gold) = (shop, 100)
    });
    let turrets = demo.state().game.world().len::<Turret>();
    hold(&mut demo, Key::E, 2);
    assert_eq!(demo.state().game.world().len::<Turret>(), turrets + 1);
}

#[test]
fn typing_a_filter_does_not_play() {
    let mut demo = start();
    demo.get_by_role(Role::TextInput).focus();
    demo.run_steps(2);
    hold(&mut demo, Key::D, 1);
    hold(&mut demo, Key::Space, 1);
    let game = &demo.state().game;
    assert!(!game.is_steered && !game.inspector.is_paused());
}

#[test]
fn a_click_in_the_scene_selects() {
    let mut demo = start();
    hold(&mut demo, Key::Space, 20);
    let Demo { game, scene } = demo.state();
    let shop = game.world().iter::<Shop>().next().unwrap();
    let area = egui::Rect::from_min_size(egui::Pos2::ZERO, [800.0; 2].into());
    let (id, point) = (shop.id(), scene.camera.to_screen(area, shop.pos));
    demo.hover_at(point);
    demo.drag_at(point);
    demo.drop_at(point);
    demo.run_steps(2);
    assert_eq!(demo.state().game.inspector.selected(), Some(id.into()));
    demo.get_by_label("Shop#1");
}

#[test]
fn a_death_pauses_on_the_fallen_player() {
    let mut demo = start();
    edit_player(&mut demo, |player| *player.health = -1.0);
    let last_alive = ticks(&demo);
    demo.run_steps(4);
    assert_eq!(ticks(&demo), last_alive + 1);
    demo.get_by_label("despawned in this tick");
    demo.get_by_label_contains("You have fallen");
}
