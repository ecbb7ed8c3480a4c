//! Two armies of knights, archers and healers fight until one is left. The rules are in `sim.rs`.
//!
//! `cargo run --release --example battle`

mod picture;
mod sim;
#[path = "../support/mod.rs"]
mod support;
#[cfg(test)]
mod tests;

use sgl::glam::Vec2;
use sgl::{Outcome, World};
use sim::{Army, Unit};
use support::canvas::{self, Canvas};
use support::{Example, Run, Simulation};

struct Battle {
    world: World,
    extent: Vec2,
}

impl Simulation for Battle {
    fn tick(&mut self) -> Outcome {
        self.world.tick(sim::steps())
    }

    fn is_over(&self) -> bool {
        [Army::Blue, Army::Red]
            .iter()
            .any(|&army| sim::survivors(&self.world, army) == 0)
    }

    fn draw(&self, canvas: &mut Canvas, outcome: &Outcome) {
        canvas.frame(Vec2::ZERO, self.extent);
        picture::draw(canvas, &self.world, outcome);
    }

    fn summary(&self) -> String {
        let standing = self.world.len::<Unit>();
        let gold: u32 = self.world.columns::<Unit>().gold.iter().sum();
        match sim::winner(&self.world) {
            Some(army) => format!("{army:?} wins, with {standing} standing and {gold} gold"),
            None => format!("no winner, with {standing} standing"),
        }
    }
}

fn main() {
    let run = Run::start(Example {
        name: "battle",
        about: "Two armies of knights, archers and healers fight until one is left",
        size: 4000,
        ticks: 5000,
        ticks_per_frame: 16,
        width: 560,
        height: 480,
    });
    let world = sim::setup(run.options.size, run.options.seed);
    let extent = picture::extent(run.options.size);
    run.play(&mut Battle { world, extent });
}
