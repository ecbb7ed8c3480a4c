//! A feature of the language, and the same simulation written in sgl without it.

pub mod behaviours;
pub mod groups;

use crate::scripted::Scripted;
use sgl::glam::Vec2;
use sgl::{World, sgl};

pub struct Pair {
    pub name: &'static str,
    pub with: fn(usize) -> Scripted,
    pub without: fn(usize) -> Scripted,
}

sgl! {
    script scatter(count: usize) {
        for _ in 0..count {
            world.emit(Vec2::new(world.random(), world.random()) * (count as f32).sqrt());
        }
    }
}

/// One for each unit of area, the same on every call.
fn places(count: usize) -> Vec<Vec2> {
    World::new().query(scatter(count)).events().to_vec()
}
