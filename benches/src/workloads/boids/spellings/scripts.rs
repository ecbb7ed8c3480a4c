//! Other scripts for the same entity.

use crate::workloads::boids::Boid;
use peers::boids::{CROWDED, SIGHT, steering};
use sgl::glam::Vec2;
use sgl::{Ref, sgl};

fn push_away(boid: Ref<'_, Boid>, other: Ref<'_, Boid>) -> Vec2 {
    let away = boid.pos - other.pos;
    if away.length_squared() < CROWDED * CROWDED {
        away
    } else {
        Vec2::ZERO
    }
}

fn sees(boid: Ref<'_, Boid>, other: Ref<'_, Boid>) -> bool {
    boid != other && boid.pos.distance_squared(other.pos) < SIGHT * SIGHT
}

sgl! {
    pub script by_distance() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            if other != self && self.pos.distance(other.pos) < SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if self.pos.distance(other.pos) < CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_length_squared() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            let offset = other.pos - self.pos;
            if offset.length_squared() < SIGHT * SIGHT && other != self {
                count <- 1;
                offsets <- offset;
                velocities <- other.vel;
                if offset.length_squared() < CROWDED * CROWDED {
                    repulsion <- -offset;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_closures() for Boid {
        let pos = self.pos;
        let is_within = |point: Vec2, reach: f32| pos.distance_squared(point) < reach * reach;
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            if other != self && is_within(other.pos, SIGHT) {
                count <- 1;
                offsets <- other.pos - pos;
                velocities <- other.vel;
                if is_within(other.pos, CROWDED) {
                    repulsion <- pos - other.pos;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_continue() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            if other == self {
                continue;
            }
            let square = self.pos.distance_squared(other.pos);
            if square >= SIGHT * SIGHT {
                continue;
            }
            count <- 1;
            offsets <- other.pos - self.pos;
            velocities <- other.vel;
            if square < CROWDED * CROWDED {
                repulsion <- self.pos - other.pos;
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_helper() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                repulsion <- push_away(self, other);
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_hidden_condition() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            if sees(self, other) {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                repulsion <- push_away(self, other);
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    pub script by_three_like_loops() for Boid {
        accum offset: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                offset <- other.pos - self.pos;
            }
        }
        accum velocity: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                velocity <- other.vel;
            }
        }
        accum repulsion: Vec2 with sum over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                let is_close = self.pos.distance_squared(other.pos) < CROWDED * CROWDED;
                repulsion <- if is_close {
                    self.pos - other.pos
                } else {
                    Vec2::ZERO
                };
            }
        }
        self.steering <- steering(
            1,
            offset.unwrap_or_default(),
            velocity.unwrap_or_default(),
            repulsion,
        );
    }

    pub script by_three_loops() for Boid {
        accum offset: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                offset <- other.pos - self.pos;
            }
        }
        accum velocity: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                velocity <- other.vel;
            }
        }
        accum repulsion: Vec2 with sum over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < CROWDED * CROWDED {
                repulsion <- self.pos - other.pos;
            }
        }
        self.steering <- steering(
            1,
            offset.unwrap_or_default(),
            velocity.unwrap_or_default(),
            repulsion,
        );
    }
}
