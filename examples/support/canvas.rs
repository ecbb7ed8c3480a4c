//! A frame buffer with a camera. Nothing is anti-aliased, so a frame has few colours and its GIF is
//! small.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X13};
pub use embedded_graphics::pixelcolor::Rgb888 as Colour;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle, StyledDrawable};
use embedded_graphics::text::{Baseline, Text};
use sgl::glam::Vec2;

pub const NIGHT: Colour = Colour::new(16, 20, 28);
pub const SLATE: Colour = Colour::new(44, 52, 66);
pub const GREY: Colour = Colour::new(130, 140, 155);
pub const WHITE: Colour = Colour::new(232, 236, 242);
pub const BLUE: Colour = Colour::new(70, 140, 255);
pub const RED: Colour = Colour::new(245, 75, 70);
pub const GREEN: Colour = Colour::new(90, 215, 130);
pub const GOLD: Colour = Colour::new(255, 205, 60);

/// The size of one character, in pixels.
pub const LETTER: Vec2 = Vec2::new(7.0, 13.0);

/// Maps the world to pixels. The default maps every point to itself.
#[derive(Clone, Copy)]
pub struct Camera {
    origin: Vec2,
    zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            origin: Vec2::ZERO,
            zoom: 1.0,
        }
    }
}

impl Camera {
    /// Fits the part of the world of size `extent` about `centre` into `pixels`.
    pub fn framing(centre: Vec2, extent: Vec2, pixels: Vec2) -> Self {
        let zoom = (pixels / extent).min_element();
        Self {
            origin: pixels / 2.0 - centre * zoom,
            zoom,
        }
    }

    pub fn to_world(self, pixel: Vec2) -> Vec2 {
        (pixel - self.origin) / self.zoom
    }

    pub fn to_pixel(self, pos: Vec2) -> Vec2 {
        self.origin + pos * self.zoom
    }

    fn point(self, pos: Vec2) -> Point {
        let pixel = self.to_pixel(pos).round();
        Point::new(pixel.x as i32, pixel.y as i32)
    }
}

/// Positions and lengths go through the camera.
pub struct Canvas {
    pub camera: Camera,
    pub width: u16,
    pub height: u16,
    /// `0xRRGGBB`, row by row.
    pub pixels: Vec<u32>,
}

impl Canvas {
    pub fn new(width: u16, height: u16) -> Self {
        let pixels = vec![NIGHT.into_storage(); usize::from(width) * usize::from(height)];
        Self {
            camera: Camera::default(),
            width,
            height,
            pixels,
        }
    }

    /// Points the camera at `centre`, with all of `extent` in view.
    pub fn frame(&mut self, centre: Vec2, extent: Vec2) {
        let pixels = Vec2::new(self.width.into(), self.height.into());
        self.camera = Camera::framing(centre, extent, pixels);
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.paint(
            self.circle(centre, radius),
            PrimitiveStyle::with_fill(colour),
        );
    }

    pub fn ring(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.paint(
            self.circle(centre, radius),
            PrimitiveStyle::with_stroke(colour, 1),
        );
    }

    pub fn square(&mut self, centre: Vec2, side: f32, colour: Colour) {
        let shape =
            Rectangle::with_center(self.camera.point(centre), Size::new_equal(self.span(side)));
        self.paint(shape, PrimitiveStyle::with_fill(colour));
    }

    pub fn block(&mut self, corner: Vec2, opposite: Vec2, colour: Colour) {
        self.paint(
            self.rectangle(corner, opposite),
            PrimitiveStyle::with_fill(colour),
        );
    }

    pub fn outline(&mut self, corner: Vec2, opposite: Vec2, colour: Colour) {
        self.paint(
            self.rectangle(corner, opposite),
            PrimitiveStyle::with_stroke(colour, 1),
        );
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, colour: Colour) {
        let shape = Line::new(self.camera.point(from), self.camera.point(to));
        self.paint(shape, PrimitiveStyle::with_stroke(colour, 1));
    }

    pub fn text(&mut self, top_left: Vec2, text: &str, colour: Colour) {
        let style = MonoTextStyle::new(&FONT_7X13, colour);
        let Ok(_) =
            Text::with_baseline(text, self.camera.point(top_left), style, Baseline::Top).draw(self);
    }

    /// Writes a bar of coloured phrases across the top. What is drawn after it is placed in pixels.
    pub fn caption(&mut self, phrases: &[(&str, Colour)]) {
        self.camera = Camera::default();
        self.block(
            Vec2::ZERO,
            Vec2::new(self.width.into(), LETTER.y + 6.0),
            SLATE,
        );
        let mut at = Vec2::new(8.0, 4.0);
        for &(phrase, colour) in phrases {
            self.text(at, phrase, colour);
            at.x += (phrase.chars().count() + 2) as f32 * LETTER.x;
        }
    }

    /// A length in pixels. However far the camera is, nothing vanishes.
    fn span(&self, length: f32) -> u32 {
        (length * self.camera.zoom).round().max(1.0) as u32
    }

    fn circle(&self, centre: Vec2, radius: f32) -> Circle {
        Circle::with_center(self.camera.point(centre), self.span(radius * 2.0))
    }

    fn rectangle(&self, corner: Vec2, opposite: Vec2) -> Rectangle {
        Rectangle::with_corners(self.camera.point(corner), self.camera.point(opposite))
    }

    fn paint(&mut self, shape: impl StyledDrawable<Style, Color = Colour>, style: Style) {
        let Ok(_) = shape.draw_styled(&style, self);
    }
}

type Style = PrimitiveStyle<Colour>;

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.width.into(), self.height.into())
    }
}

impl DrawTarget for Canvas {
    type Color = Colour;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Colour>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let (width, height) = (i32::from(self.width), i32::from(self.height));
        for Pixel(Point { x, y }, colour) in pixels {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                self.pixels[(y * width + x) as usize] = colour.into_storage();
            }
        }
        Ok(())
    }
}

/// `from` at 0 and `to` at 1, in eight steps.
pub fn blend(from: Colour, to: Colour, amount: f32) -> Colour {
    let amount = (amount.clamp(0.0, 1.0) * 8.0).round() / 8.0;
    let mix = |a: u8, b: u8| (f32::from(a) + (f32::from(b) - f32::from(a)) * amount) as u8;
    Colour::new(
        mix(from.r(), to.r()),
        mix(from.g(), to.g()),
        mix(from.b(), to.b()),
    )
}

/// A bright colour from a wheel of twelve, where `turns` of 1 is once around.
pub fn hue(turns: f32) -> Colour {
    let channel = |offset: f32| {
        let angle = ((turns * 12.0).round() / 12.0 - offset) * std::f32::consts::TAU;
        (170.0 + 85.0 * angle.cos()) as u8
    };
    Colour::new(channel(0.0), channel(1.0 / 3.0), channel(2.0 / 3.0))
}
