//! A flock. Each boid looks at every other boid; sgl turns that loop into an indexed search.
//!
//! `cargo run --release --example boids`

mod support;

use std::f32::consts::{PI, TAU};

use sgl::glam::Vec2;
use sgl::{Outcome, Torus, World, sgl};
use support::canvas::{Canvas, NIGHT, blend, hue};
use support::{Example, Run, Simulation};

const SIGHT: f32 = 5.0;
const PERSONAL_SPACE: f32 = 1.6;
const SPEED: f32 = 0.5;
/// How many boids are in sight before they gather.
const NEIGHBOURS: f32 = 5.0;

#[sgl::entity]
struct Boid {
    pos: Vec2,
    heading: Vec2,

    #[effect(sum)]
    steering: Vec2,
}

sgl! {
    script hatch(boids: u32, size: Vec2) {
        for _ in 0..boids {
            let pos = Vec2::new(world.random::<f32>(), world.random::<f32>()) * size;
            world.spawn(Boid {
                pos,
                heading: Vec2::from_angle(world.random_range(0.0..TAU)),
            });
        }
    }

    script flock(sky: Torus<Vec2>) for Boid {
        accum centre: Option<Vec2> with avg, heading: Option<Vec2> with avg, away: Vec2 with sum
        over other in Boid {
            let offset = sky.offset(self.pos, other.pos);
            if other != self && offset.length() < SIGHT {
                centre <- offset;
                heading <- other.heading;
                if offset.length() < PERSONAL_SPACE {
                    away <- -offset;
                }
            }
        }
        if let (Some(centre), Some(heading)) = (centre, heading) {
            self.steering <- centre * 0.03 + heading * 0.25 + away * 0.05;
        }
    }

    update fly(sky: Torus<Vec2>) for Boid {
        let whim = self.heading.perp() * world.random_range(-0.08_f32..0.08);
        self.heading = (self.heading + self.steering + whim).normalize_or(self.heading);
        self.pos = sky.wrap(self.pos + self.heading * SPEED);
    }
}

struct Flock {
    world: World,
    size: Vec2,
}

impl Simulation for Flock {
    fn tick(&mut self) -> Outcome {
        let sky = Torus::new(self.size);
        self.world.tick((flock(sky), fly(sky)))
    }

    /// The colour is the heading, so a flock shows as one colour.
    fn draw(&self, canvas: &mut Canvas, _: &Outcome) {
        canvas.frame(self.size / 2.0, self.size);
        for boid in self.world.iter::<Boid>() {
            let colour = hue(boid.heading.to_angle() / TAU);
            canvas.line(
                boid.pos - boid.heading * 1.8,
                boid.pos,
                blend(NIGHT, colour, 0.6),
            );
            canvas.disc(boid.pos, 0.35, colour);
        }
    }

    fn summary(&self) -> String {
        format!("{} boids", self.world.len::<Boid>())
    }
}

fn main() {
    let run = Run::start(Example {
        name: "boids",
        about: "Boids gather into flocks, in a sky that wraps around",
        size: 1500,
        ticks: 280,
        ticks_per_frame: 4,
        width: 640,
        height: 360,
    });
    let area = run.options.size as f32 * PI * SIGHT * SIGHT / NEIGHBOURS;
    let size = Vec2::new(16.0, 9.0) * (area / (16.0 * 9.0)).sqrt();
    let mut world = World::with_seed(run.options.seed);
    world.tick(hatch(run.options.size, size));
    run.play(&mut Flock { world, size });
}
