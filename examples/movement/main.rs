//! Squads cross a field of rocks. `search.rs` finds their routes with an A* that is spread over
//! ticks, and `walk.rs` follows them.
//!
//! `cargo run --release --example movement`

mod search;
#[path = "../support/mod.rs"]
mod support;
#[cfg(test)]
mod tests;
mod walk;

use std::iter::successors;

use search::{Node, Rock, Squad, centre};
use sgl::glam::Vec2;
use sgl::{Id, Outcome, World};
use support::canvas::{Canvas, Colour, GREY, NIGHT, SLATE, WHITE, blend, hue};
use support::{Example, Run, Simulation};
use walk::{BODY, Layout, Walker};

struct Crossing {
    world: World,
    layout: Layout,
}

impl Crossing {
    fn colour(&self, squad: Id<Squad>) -> Colour {
        let squads = self.world.ids::<Squad>();
        hue(squads.partition_point(|&other| other < squad) as f32 / squads.len() as f32)
    }
}

impl Simulation for Crossing {
    fn tick(&mut self) -> Outcome {
        self.world.tick(walk::steps(self.layout))
    }

    fn is_over(&self) -> bool {
        walk::arrivals(&self.world) == self.world.len::<Walker>()
    }

    /// A search in progress shows as its tree, and a finished one as its route.
    fn draw(&self, canvas: &mut Canvas, _: &Outcome) {
        let world = &self.world;
        canvas.frame(
            Vec2::NEG_Y * 2.0,
            Vec2::splat((self.layout.ring + self.layout.camp) * 2.15),
        );
        for rock in world.iter::<Rock>() {
            canvas.disc(rock.pos, rock.radius, blend(SLATE, GREY, 0.3));
        }
        for squad in world.iter::<Squad>() {
            let colour = blend(NIGHT, self.colour(squad.id()), 0.5);
            let nodes: Vec<_> = match squad.route.and_then(|first| world.get(first)) {
                None => world
                    .iter::<Node>()
                    .filter(|node| node.squad == squad.id())
                    .collect(),
                first => successors(first, |node| world.get(node.way.next?)).collect(),
            };
            for node in nodes {
                if let Some(next) = node.way.next.and_then(|next| world.get(next)) {
                    canvas.line(centre(node.cell), centre(next.cell), colour);
                }
            }
            canvas.ring(centre(squad.goal), self.layout.camp, colour);
        }
        for walker in world.iter::<Walker>() {
            canvas.disc(walker.pos, BODY, self.colour(walker.squad));
        }
        canvas.caption(&[
            (&format!("tick {:<4}", world.ticks()), WHITE),
            (&self.summary(), WHITE),
        ]);
    }

    fn summary(&self) -> String {
        let searching = self
            .world
            .iter::<Squad>()
            .filter(|squad| squad.route.is_none())
            .count();
        let (arrived, walkers) = (walk::arrivals(&self.world), self.world.len::<Walker>());
        format!("{searching} squads searching, {arrived} of {walkers} walkers arrived")
    }
}

fn main() {
    let run = Run::start(Example {
        name: "movement",
        about: "Squads find routes with A*, and steer around each other and the rocks",
        size: 300,
        ticks: 10_000,
        ticks_per_frame: 14,
        width: 480,
        height: 500,
    });
    let world = walk::setup(run.options.size, run.options.seed);
    let layout = Layout::new(run.options.size);
    run.play(&mut Crossing { world, layout });
}
