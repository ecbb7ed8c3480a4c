//! Four players hold out against a horde, and then its boss. The rules are in `sim/`.
//!
//! `cargo run --release --example survivors`

mod autopilot;
mod picture;
mod sim;
#[path = "../support/mod.rs"]
mod support;
#[cfg(test)]
mod tests;

use sgl::glam::Vec2;
use sgl::{Outcome, World};
use sim::{Grunt, Player};
use support::canvas::{self, Canvas};
use support::{Example, Run, Simulation};

const PLAYERS: usize = 4;

struct Survivors {
    world: World,
    slain: usize,
}

impl Simulation for Survivors {
    fn tick(&mut self) -> Outcome {
        let inputs = autopilot::inputs(&self.world, PLAYERS);
        let outcome = self.world.tick(sim::steps(&inputs));
        self.slain += outcome.despawned::<Grunt>().len();
        outcome
    }

    fn is_over(&self) -> bool {
        sim::ending(&self.world).is_some()
    }

    fn draw(&self, canvas: &mut Canvas, _: &Outcome) {
        picture::draw(canvas, &self.world, Vec2::ZERO);
    }

    fn summary(&self) -> String {
        let ending = sim::ending(&self.world).map_or("Undecided".into(), |it| format!("{it:?}"));
        let (standing, slain) = (self.world.len::<Player>(), self.slain);
        format!("{ending}, with {standing} of {PLAYERS} standing and {slain} grunts slain")
    }
}

fn main() {
    let run = Run::start(Example {
        name: "survivors",
        about: "Four players hold out against a horde, and then its boss",
        size: 1600,
        ticks: 3000,
        ticks_per_frame: 7,
        width: 504,
        height: 378,
    });
    let world = sim::setup(PLAYERS, run.options.size, run.options.seed);
    run.play(&mut Survivors { world, slain: 0 });
}
