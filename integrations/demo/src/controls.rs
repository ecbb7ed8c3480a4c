//! The keyboard.

use egui::{Context, Key};
use sgl::glam::Vec2;

/// Each key or gesture, and what it does.
pub const HELP: [(&str, &str); 6] = [
    ("WASD", "move"),
    ("E", "buy"),
    ("Space", "pause"),
    ("R", "hold to rewind"),
    ("N", "new game"),
    ("Click", "inspect"),
];

/// What the player asks for in one frame.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    pub heading: Vec2,
    pub buy: bool,
    pub toggle_pause: bool,
    pub rewind: bool,
    pub new_game: bool,
}

impl Controls {
    pub fn read(context: &Context) -> Self {
        // The keys then belong to the inspector, as when a filter is typed.
        if context.egui_wants_keyboard_input() {
            return Self::default();
        }
        context.input(|input| {
            // A tap may begin and end within one frame.
            let is_held = |key| input.key_down(key) || input.key_pressed(key);
            let either = |letter, arrow| f32::from(is_held(letter) || is_held(arrow));
            let is_struck = |wanted| {
                input.events.iter().any(|event| {
                    matches!(event, egui::Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted)
                })
            };
            Self {
                heading: Vec2::new(
                    either(Key::D, Key::ArrowRight) - either(Key::A, Key::ArrowLeft),
                    either(Key::S, Key::ArrowDown) - either(Key::W, Key::ArrowUp),
                ),
                buy: is_struck(Key::E),
                toggle_pause: is_struck(Key::Space),
                rewind: is_held(Key::R),
                new_game: is_struck(Key::N),
            }
        })
    }
}
