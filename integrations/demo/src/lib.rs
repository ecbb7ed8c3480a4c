//! The survivors game, with the inspector beside it. The rules are those of `examples/survivors`.

#[path = "../../../examples/survivors/autopilot.rs"]
mod autopilot;
mod controls;
mod game;
mod hud;
mod scene;
#[path = "../../../examples/survivors/sim/mod.rs"]
mod sim;
#[cfg(test)]
mod tests;

use egui::{CentralPanel, Color32, Context, Frame, Panel, Theme, Ui};

use crate::controls::Controls;
use crate::game::Game;
use crate::scene::Scene;

/// The whole demo, for any egui host.
pub struct Demo {
    game: Game,
    scene: Scene,
}

impl Demo {
    /// A game against a horde of this size.
    pub fn new(grunts: u32) -> Self {
        Self {
            game: Game::new(grunts, 1),
            scene: Scene::default(),
        }
    }

    /// Plays and shows one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        let seconds = ui.input(|it| it.stable_dt);
        self.game.advance(Controls::read(ui.ctx()), seconds);
        Panel::right("inspector")
            .frame(Frame::side_top_panel(ui.style()).inner_margin(10))
            .default_size(560.0)
            .size_range(420.0..=900.0)
            .show(ui, |ui| self.game.inspector.ui(ui));
        CentralPanel::no_frame().show(ui, |ui| {
            let area = ui.max_rect();
            self.scene.show(ui, &mut self.game, seconds);
            hud::show(ui, area, &self.game);
        });
        if self.game.is_moving() {
            ui.ctx().request_repaint();
        }
    }
}

/// Gives the inspector the colours of the game.
pub fn set_style(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(19, 23, 32);
        visuals.extreme_bg_color = Color32::from_rgb(11, 14, 20);
        visuals.faint_bg_color = Color32::from_rgb(25, 30, 42);
        visuals.selection.bg_fill = Color32::from_rgb(36, 84, 140);
        visuals.warn_fg_color = Color32::from_rgb(255, 196, 84);
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(190, 198, 212);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_rgb(210, 216, 228);
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(42, 50, 68);
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(36, 43, 59);
    });
}
