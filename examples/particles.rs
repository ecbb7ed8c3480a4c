//! Charged particles. Every pair attracts or repels, friction cools them, and they settle into salt
//! crystals. Collisions are the host's work, as they would be with a physics engine.
//!
//! `cargo run --release --example particles`

mod support;

use sgl::glam::Vec2;
use sgl::{Id, Outcome, World, sgl};
use support::canvas::{BLUE, Canvas, RED, WHITE};
use support::{Example, Run, Simulation};

const DIAMETER: f32 = 1.0;
const AREA_PER_PARTICLE: f32 = 3.0;
const DT: f32 = 0.1;
const FRICTION: f32 = 0.15;
/// Keeps the force finite at no distance, so that a particle's force on itself is zero.
const SOFTENING: f32 = 0.01;
/// Backing out of one particle can back into another, so it takes a few rounds.
const COLLISION_ROUNDS: usize = 4;

#[sgl::entity]
struct Particle {
    pos: Vec2,
    vel: Vec2,
    charge: f32,

    #[effect(sum)]
    force: Vec2,
}

/// A particle is inside others, and `way_out` is its half of the move that would part them.
struct Overlap {
    particle: Id<Particle>,
    way_out: Vec2,
}

sgl! {
    script scatter(particles: u32, size: Vec2) {
        for i in 0..particles {
            let pos = Vec2::new(world.random::<f32>(), world.random::<f32>()) * size;
            let charge = if i % 2 == 0 { 1.0 } else { -1.0 };
            world.spawn(Particle {
                pos,
                vel: Vec2::ZERO,
                charge,
            });
        }
    }

    /// No index can help a loop with no condition. It still runs on every core, in SIMD lanes.
    script coulomb() for Particle {
        accum force: Vec2 with sum over other in Particle {
            let away = self.pos - other.pos;
            let squared = away.length_squared() + SOFTENING;
            force <- away * (self.charge * other.charge / (squared * squared.sqrt()));
        }
        self.force <- force;
    }

    update drift() for Particle {
        self.vel += (self.force - self.vel * FRICTION) * DT;
        self.pos += self.vel * DT;
    }

    script find_overlaps() for Particle {
        accum way_out: Vec2 with sum over other in Particle {
            let away = self.pos - other.pos;
            if other != self && away.length() < DIAMETER {
                way_out <- away.normalize_or_zero() * (DIAMETER - away.length()) / 2.0;
            }
        }
        if way_out != Vec2::ZERO {
            world.emit(Overlap {
                particle: self.id(),
                way_out,
            });
        }
    }
}

struct Dish {
    world: World,
    size: Vec2,
}

impl Dish {
    /// Between ticks the host may change any state. Here it backs particles out of each other and
    /// off the walls, and takes away the speed that carried them in.
    fn collide(&mut self) {
        for _ in 0..COLLISION_ROUNDS {
            for overlap in self.world.query(find_overlaps()).events::<Overlap>() {
                let particle = self
                    .world
                    .get_mut(overlap.particle)
                    .expect("none is despawned");
                *particle.pos += overlap.way_out;
                *particle.vel += overlap.way_out / DT;
            }
        }
        let margin = Vec2::splat(DIAMETER / 2.0);
        for particle in self.world.iter_mut::<Particle>() {
            let way_in = particle.pos.clamp(margin, self.size - margin) - *particle.pos;
            *particle.pos += way_in;
            *particle.vel += way_in / DT;
        }
    }
}

impl Simulation for Dish {
    fn tick(&mut self) -> Outcome {
        self.collide();
        self.world.tick((coulomb(), drift()))
    }

    fn draw(&self, canvas: &mut Canvas, _: &Outcome) {
        canvas.frame(self.size / 2.0, self.size * 1.15);
        for particle in self.world.iter::<Particle>() {
            let colour = if particle.charge > 0.0 { RED } else { BLUE };
            canvas.disc(particle.pos, DIAMETER / 2.0, colour);
        }
        let tick = format!("tick {:<4}", self.world.ticks());
        canvas.caption(&[(&tick, WHITE), ("positive", RED), ("negative", BLUE)]);
    }

    fn summary(&self) -> String {
        let velocities = self.world.columns::<Particle>().vel;
        let speed =
            velocities.iter().map(|vel| vel.length()).sum::<f32>() / velocities.len() as f32;
        format!(
            "{} particles, at a mean speed of {speed:.3}",
            velocities.len()
        )
    }
}

fn main() {
    let run = Run::start(Example {
        name: "particles",
        about: "Charged particles settle into crystals",
        size: 600,
        ticks: 1200,
        ticks_per_frame: 30,
        width: 560,
        height: 360,
    });
    let area = run.options.size as f32 * AREA_PER_PARTICLE;
    let size = Vec2::new(5.0, 3.0) * (area / (5.0 * 3.0)).sqrt();
    let mut world = World::with_seed(run.options.seed);
    world.tick(scatter(run.options.size, size));
    run.play(&mut Dish { world, size });
}
