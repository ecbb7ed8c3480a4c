//! The arena: a camera on it, and the mouse.

mod bodies;
mod canvas;
mod figures;
mod ground;
pub mod palette;

use egui::{Color32, CursorIcon, Rect, Response, Sense, Ui};
use sgl::glam::Vec2;

use self::bodies::Body;
pub use self::canvas::Camera;
use self::canvas::Canvas;
use crate::game::Game;
use crate::sim::Player;

#[derive(Default)]
pub struct Scene {
    pub camera: Camera,
}

impl Scene {
    pub fn show(&mut self, ui: &mut Ui, game: &mut Game, seconds: f32) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK);
        let bodies = bodies::all(game);
        let selected = game.inspector.selected();
        let selected = bodies.iter().find(|it| Some(it.id) == selected);
        if response.hovered() {
            self.camera.zoom(ui.input(|it| it.smooth_scroll_delta.y));
        }
        let aim = self.aim(game, selected, area);
        if self.camera.glide_to(aim, seconds) {
            ui.ctx().request_repaint();
        }

        let canvas = Canvas::new(ui.painter_at(area), self.camera);
        ground::draw(&canvas, game.world());
        figures::draw(&canvas, game);
        let hovered = pointed_at(&response, &canvas, &bodies);
        if let Some(body) = hovered {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            canvas.ring(body.pos, body.radius + 0.25, 1.0, Color32::LIGHT_GRAY);
        }
        if let Some(body) = selected {
            canvas.ring(body.pos, body.radius + 0.35, 2.0, Color32::WHITE);
            canvas.tag(
                body.pos - Vec2::Y * (body.radius + 1.2),
                body.id.to_string(),
            );
        }
        if response.clicked() {
            game.inspector.select(hovered.map(|it| it.id));
            ui.ctx().request_repaint();
        }
    }

    /// The camera follows the player. In a pause it moves only to keep the selection in sight.
    fn aim(&self, game: &Game, selected: Option<&Body>, area: Rect) -> Vec2 {
        let centre = self.camera.centre;
        if let Some(body) = selected.filter(|_| !game.is_moving()) {
            let slack = self.camera.reach(area) * 0.85;
            return centre.clamp(body.pos - slack, body.pos + slack);
        }
        let followed = game.player().or(game.world().iter::<Player>().next());
        followed.map_or(centre, |it| bodies::drawn_at!(game, it))
    }
}

/// Of the bodies under the pointer or nearly so, the one whose centre is nearest.
fn pointed_at<'a>(response: &Response, canvas: &Canvas, bodies: &'a [Body]) -> Option<&'a Body> {
    let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
    let pointer = canvas.to_world(pointer);
    let distance = |body: &Body| body.pos.distance(pointer);
    let near = bodies.iter().filter(|it| distance(it) < it.radius + 0.5);
    near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
