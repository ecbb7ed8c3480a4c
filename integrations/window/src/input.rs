//! Turns the mouse and keyboard into commands.

use std::sync::mpsc::{Receiver, Sender, channel};

use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};
use sgl::glam::Vec2;

use crate::canvas::Camera;
use crate::game::{Area, Command};

/// A drag shorter than this many pixels is a click.
const CLICK_SLOP: f32 = 4.0;

pub const HELP: &str = "\
left click   select a blue unit
left drag    select many
right click  send them there
space        pause or resume
R            rewind a second
S            force Scan, or let sgl plan
escape       quit";

/// Hears every key press, even one that is over within a slow frame.
struct Keyboard(Sender<Command>);

impl InputCallback for Keyboard {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, down: bool) {
        let command = match key {
            Key::Space if down => Command::TogglePause,
            Key::R if down => Command::Rewind,
            Key::S if down => Command::ToggleScan,
            Key::Escape if down => Command::Quit,
            _ => return,
        };
        // The receiver is gone only while the window closes.
        let _ = self.0.send(command);
    }
}

pub struct Input {
    keys: Receiver<Command>,
    camera: Camera,
    /// In pixels, as is `drag_start`.
    cursor: Vec2,
    drag_start: Option<Vec2>,
    right_was_down: bool,
}

impl Input {
    pub fn attach(window: &mut Window, camera: Camera) -> Self {
        let (sender, keys) = channel();
        window.set_input_callback(Box::new(Keyboard(sender)));
        Self {
            keys,
            camera,
            cursor: Vec2::ZERO,
            drag_start: None,
            right_was_down: false,
        }
    }

    /// What the player has asked for since the last call.
    pub fn poll(&mut self, window: &Window) -> Vec<Command> {
        let mut commands: Vec<_> = self.keys.try_iter().collect();
        self.cursor = window
            .get_mouse_pos(MouseMode::Clamp)
            .map_or(self.cursor, Vec2::from);
        let pointed = self.camera.to_world(self.cursor);

        if window.get_mouse_down(MouseButton::Left) {
            self.drag_start.get_or_insert(self.cursor);
        } else if self.drag_start.is_some() {
            commands.push(
                self.dragging()
                    .map_or(Command::SelectAt(pointed), Command::SelectIn),
            );
            self.drag_start = None;
        }

        let right_is_down = window.get_mouse_down(MouseButton::Right);
        if right_is_down && !self.right_was_down {
            commands.push(Command::SendTo(pointed));
        }
        self.right_was_down = right_is_down;
        commands
    }

    /// The part of the world inside the box that the player is dragging.
    pub fn dragging(&self) -> Option<Area> {
        let start = self
            .drag_start
            .filter(|start| start.distance(self.cursor) >= CLICK_SLOP)?;
        Some(Area::between(
            self.camera.to_world(start),
            self.camera.to_world(self.cursor),
        ))
    }
}
