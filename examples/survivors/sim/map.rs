//! The ground: one entity that holds every tile, and that any update can read.

use serde::{Deserialize, Serialize};
use sgl::glam::{UVec2, Vec2};
use sgl::{math, sgl};

/// The side of a tile.
pub const TILE: f32 = 2.0;
/// The radius of the open ground about the origin.
pub const CLEARING: f32 = 15.0;
const AREA_PER_GRUNT: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tile {
    Grass,
    Water,
    Rock,
}

/// A square about the origin.
#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Map {
    pub side: u32,
    pub tiles: Vec<Tile>,
}

#[sgl::methods]
impl Map {
    /// From the origin to an edge.
    pub fn reach(&self) -> f32 {
        self.side as f32 * TILE / 2.0
    }

    pub fn tile(&self, pos: Vec2) -> Tile {
        let cell = ((pos + self.reach()) / TILE).as_uvec2();
        let cell = cell.min(UVec2::splat(self.side - 1));
        self.tiles[(cell.y * self.side + cell.x) as usize]
    }

    /// Where a step ends. Water slows it, and it slides along rock.
    pub fn walk(&self, from: Vec2, step: Vec2) -> Vec2 {
        let is_open = |step: &Vec2| self.tile(from + *step) != Tile::Rock;
        let slide = |step: Vec2| {
            [step, step * Vec2::X, step * Vec2::Y]
                .into_iter()
                .find(is_open)
        };
        let step = match self.tile(from) {
            Tile::Grass => slide(step),
            Tile::Water => slide(step * 0.5),
            // Whatever was spawned in a rock may leave it.
            Tile::Rock => Some(step),
        };
        let corner = Vec2::splat(self.reach());
        (from + step.unwrap_or_default()).clamp(-corner, corner)
    }
}

sgl! {
    pub script survey(grunts: u32) {
        let half = (grunts as f32 * AREA_PER_GRUNT).sqrt() / 2.0;
        let side = (half.max(CLEARING * 2.0) / TILE) as u32 * 2;
        let phase = Vec2::new(world.random(), world.random()) * 100.0;
        accum tiles: Vec<Tile> with collect over i in 0..side * side {
            let pos = (UVec2::new(i % side, i / side).as_vec2() + 0.5 - side as f32 / 2.0) * TILE;
            let wave = pos * 0.17 + phase;
            let depth = math::sin(wave.x + math::sin(wave.y)) * math::sin(wave.y * 1.3);
            if pos.length() < CLEARING {
                tiles <- Tile::Grass;
            } else if depth > 0.6 {
                tiles <- Tile::Water;
            } else if world.random::<f32>() < 0.04 {
                tiles <- Tile::Rock;
            } else {
                tiles <- Tile::Grass;
            }
        }
        world.spawn(Map { side, tiles });
    }
}
