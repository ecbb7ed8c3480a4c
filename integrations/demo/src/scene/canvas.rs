//! Shapes in the world's units.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};
use sgl::glam::Vec2;

use super::palette::NIGHT;

#[derive(Clone, Copy)]
pub struct Camera {
    pub centre: Vec2,
    /// Points on the screen for each unit of the world.
    scale: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            centre: Vec2::ZERO,
            scale: 18.0,
        }
    }
}

impl Camera {
    pub fn zoom(&mut self, scroll: f32) {
        self.scale = (self.scale * (scroll * 0.003).exp()).clamp(6.0, 60.0);
    }

    /// Returns whether it is still on its way.
    pub fn glide_to(&mut self, aim: Vec2, seconds: f32) -> bool {
        self.centre = aim.lerp(self.centre, (-8.0 * seconds).exp());
        let is_far = self.centre.distance(aim) * self.scale > 0.5;
        if !is_far {
            self.centre = aim;
        }
        is_far
    }

    /// From the centre of `area` to its corner.
    pub fn reach(self, area: Rect) -> Vec2 {
        Vec2::new(area.width(), area.height()) / (2.0 * self.scale)
    }

    pub fn to_screen(self, area: Rect, pos: Vec2) -> Pos2 {
        let offset = (pos - self.centre) * self.scale;
        area.center() + vec2(offset.x, offset.y)
    }
}

pub struct Canvas {
    painter: Painter,
    camera: Camera,
}

impl Canvas {
    pub fn new(painter: Painter, camera: Camera) -> Self {
        painter.rect_filled(painter.clip_rect(), 0, NIGHT);
        Self { painter, camera }
    }

    fn to_screen(&self, pos: Vec2) -> Pos2 {
        self.camera.to_screen(self.painter.clip_rect(), pos)
    }

    pub fn to_world(&self, point: Pos2) -> Vec2 {
        let offset = (point - self.painter.clip_rect().center()) / self.camera.scale;
        self.camera.centre + Vec2::new(offset.x, offset.y)
    }

    /// The least and the greatest corner of what is in sight.
    pub fn bounds(&self) -> [Vec2; 2] {
        let area = self.painter.clip_rect();
        [area.min, area.max].map(|corner| self.to_world(corner))
    }

    pub fn disc(&self, pos: Vec2, radius: f32, colour: Color32) {
        (self.painter).circle_filled(self.to_screen(pos), radius * self.camera.scale, colour);
    }

    /// `width` is in points, so that a ring stays thin when the camera zooms in.
    pub fn ring(&self, pos: Vec2, radius: f32, width: f32, colour: Color32) {
        let radius = radius * self.camera.scale;
        (self.painter).circle_stroke(self.to_screen(pos), radius, (width, colour));
    }

    pub fn line(&self, from: Vec2, to: Vec2, width: f32, colour: Color32) {
        let ends = [from, to].map(|it| self.to_screen(it));
        (self.painter).line_segment(ends, (width * self.camera.scale, colour));
    }

    pub fn block(&self, centre: Vec2, size: Vec2, rounding: f32, colour: Color32) {
        let [min, max] = [-0.5, 0.5].map(|side| self.to_screen(centre + size * side));
        (self.painter).rect_filled(Rect { min, max }, rounding * self.camera.scale, colour);
    }

    /// The corners go clockwise.
    pub fn polygon<const N: usize>(&self, corners: [Vec2; N], colour: Color32) {
        let points = corners.map(|it| self.to_screen(it)).into();
        (self.painter).add(Shape::convex_polygon(points, colour, Stroke::NONE));
    }

    pub fn text(&self, centre: Vec2, text: &str, colour: Color32) {
        let font = FontId::proportional((0.75 * self.camera.scale).round());
        (self.painter).text(
            self.to_screen(centre),
            Align2::CENTER_CENTER,
            text,
            font,
            colour,
        );
    }

    /// Text on a plate, which can be read over anything.
    pub fn tag(&self, centre: Vec2, text: String) {
        let text = (self.painter).layout_no_wrap(text, FontId::monospace(12.0), NIGHT);
        let place = Rect::from_center_size(self.to_screen(centre), text.size());
        (self.painter).rect_filled(place.expand2(vec2(5.0, 2.0)), 4, Color32::WHITE);
        self.painter.galley(place.min, text, NIGHT);
    }
}
