//! Draws the battlefield.

use sgl::glam::Vec2;
use sgl::{Outcome, World};

use crate::canvas::{BLUE, Canvas, Colour, GOLD, GREEN, GREY, RED, WHITE, blend};
use crate::sim::{self, Army, Arrow, Class, Loot, Unit};

/// How much of the world to show, for a battle that starts with `units`.
pub fn extent(units: u32) -> Vec2 {
    sim::block(units) * Vec2::new(2.0, 1.1) + Vec2::new(16.0, 6.0)
}

fn colour(army: Army) -> Colour {
    match army {
        Army::Blue => BLUE,
        Army::Red => RED,
    }
}

pub fn draw(canvas: &mut Canvas, world: &World, outcome: &Outcome) {
    for loot in world.iter::<Loot>() {
        canvas.disc(loot.pos, 0.3, GOLD);
    }
    for arrow in outcome.events::<Arrow>() {
        canvas.line(arrow.from, arrow.to, GREY);
    }
    for unit in world.iter::<Unit>() {
        match unit.class {
            Class::Knight => canvas.square(unit.pos, 0.9, colour(unit.army)),
            Class::Archer => canvas.disc(unit.pos, 0.3, blend(colour(unit.army), WHITE, 0.4)),
            Class::Healer => canvas.disc(unit.pos, 0.3, GREEN),
        }
    }
    let strength = |army| format!("{army:?} {:<5}", sim::survivors(world, army));
    canvas.caption(&[
        (&format!("tick {:<4}", world.ticks()), WHITE),
        (&strength(Army::Blue), BLUE),
        (&strength(Army::Red), RED),
        ("archers are pale", WHITE),
        ("healers", GREEN),
        ("loot", GOLD),
    ]);
}
