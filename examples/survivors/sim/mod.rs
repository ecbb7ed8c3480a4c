//! The rules of the game. A host calls [`setup`] once, and then ticks [`steps`] with one [`Input`]
//! for each player. All state is in the world, so it can be cloned, saved and rolled back.

pub mod boss;
pub mod horde;
pub mod map;
pub mod party;
pub mod trade;
pub mod weapons;

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Step, World, math};

pub use boss::Boss;
pub use horde::Grunt;
pub use map::Map;
pub use party::{Player, Tank};
pub use trade::{Gem, Shop};
pub use weapons::{Shot, Turret};

/// Every type in the world, for `save`, `load` and `checksum`.
#[allow(dead_code, reason = "not every host saves")]
pub type Entities = (Map, Grunt, Boss, Player, Tank, Turret, Shot, Gem, Shop);

/// What one player does in one tick. The speeds suit 30 ticks a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Where to go. A length of 1 or more is full speed.
    pub heading: Vec2,
    /// Buy from a shop that is in reach.
    pub buy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Victory,
    Defeat,
}

/// A party about the origin, in an arena that grows with the horde.
pub fn setup(players: usize, grunts: u32, seed: u64) -> World {
    let mut world = World::with_seed(seed);
    world.tick(map::survey(grunts));
    world.tick((horde::muster(grunts), trade::open(), party::gather(players)));
    world
}

/// One tick. `inputs` is by seat, and a player without one stands still.
pub fn steps(inputs: &[Input]) -> impl Step {
    let horde = (horde::jostle(), horde::hunt(), horde::shamble());
    let boss = (boss::arrive(), boss::fight());
    let party = (party::drive(inputs), party::walk(inputs));
    let weapons = (weapons::aim(), weapons::strike());
    let trade = (trade::attract(), trade::drift(), trade::browse(inputs));
    // Updates run as listed, so turrets fire from where the party has moved to.
    let gunnery = (weapons::fly(), weapons::fire());
    let harm = (horde::suffer(), horde::fall(), party::suffer());
    (horde, boss, party, weapons, trade, gunnery, harm)
}

pub fn ending(world: &World) -> Option<Ending> {
    if world.len::<Player>() == 0 {
        Some(Ending::Defeat)
    } else if world.ticks() > boss::ARRIVAL && world.len::<Boss>() == 0 {
        Some(Ending::Victory)
    } else {
        None
    }
}

pub fn direction(from: Vec2, to: Vec2) -> Vec2 {
    (to - from).normalize_or_zero()
}

/// A point on the unit circle. Unlike `Vec2::from_angle`, it has the same bits on every platform.
pub fn compass(turns: f32) -> Vec2 {
    let angle = turns * std::f32::consts::TAU;
    Vec2::new(math::cos(angle), math::sin(angle))
}
