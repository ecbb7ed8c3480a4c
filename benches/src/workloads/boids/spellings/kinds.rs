//! The flock with the fields that a game would give it: a family to compare, and a kind to match on.

use crate::scripted::Scripted;
use peers::boids::{Bird, CROWDED, SIGHT, birds, side, steering};
use peers::observe_motion;
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[derive(Clone, Copy)]
enum Kind {
    Wren,
    Crow,
    Goose,
}

#[sgl::entity]
struct KindOfBoid {
    pos: Vec2,
    vel: Vec2,
    kind: Kind,
    /// Each has its own, so that `!=` leaves out just the asker.
    family: u32,
    #[effect(sum)]
    steering: Vec2,
}

sgl! {
    script flock_by_kind() for KindOfBoid {
        accum
            count: u32 with sum,
            bulk: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in KindOfBoid {
            let distance = self.pos.distance(other.pos);
            if other.family != self.family && distance < SIGHT {
                count <- 1;
                bulk <- match other.kind {
                    Kind::Wren => 1,
                    Kind::Crow => 4,
                    Kind::Goose => 9,
                };
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if distance < CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        }
        // The bulk is never the smaller, so the flock flies as the others do.
        self.steering <- steering(count.min(bulk), offsets, velocities, repulsion);
    }

    update fly_by_kind(side: f32) for KindOfBoid {
        let moved = Bird {
            pos: self.pos,
            vel: self.vel,
        }
        .fly(self.steering, side);
        self.pos = moved.pos;
        self.vel = moved.vel;
    }
}

pub fn of_kinds(size: usize) -> Scripted {
    let (mut world, side) = (World::new(), side(size));
    for (family, Bird { pos, vel }) in (0..).zip(birds(size)) {
        let kind = [Kind::Wren, Kind::Crow, Kind::Goose][family as usize % 3];
        world.spawn(KindOfBoid {
            pos,
            vel,
            kind,
            family,
        });
    }
    Scripted::new(
        world,
        move |world| world.tick((flock_by_kind(), fly_by_kind(side))),
        |world| {
            let boids = world.iter::<KindOfBoid>();
            boids.map(|it| observe_motion(it.pos, it.vel)).collect()
        },
    )
}
