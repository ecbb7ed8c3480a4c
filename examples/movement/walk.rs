//! Walkers follow their squad's waypoints, and steer around each other and the rocks.

use std::f32::consts::TAU;

use sgl::glam::Vec2;
use sgl::{Id, Step, World, sgl};

use crate::search::{self, CELL, Node, Rock, Squad, centre};

pub const BODY: f32 = 0.4;
const SQUADS: u32 = 5;
const SPEED: f32 = 0.2;
const ELBOW_ROOM: f32 = 1.4;
const ROCK_SPACING: f32 = 13.0;

#[sgl::entity]
pub struct Walker {
    pub squad: Id<Squad>,
    pub pos: Vec2,
    pub arrived: bool,

    #[effect(sum)]
    heading: Vec2,
    #[effect(any)]
    at_goal: bool,
}

sgl! {
    /// Strews rocks over a disc, on a loose grid so that there is always a way between them.
    script strew(field: f32) {
        let rows = (field / ROCK_SPACING) as i32 + 1;
        for row in -rows..rows {
            for column in -rows..rows {
                let jitter = Vec2::new(world.random::<f32>(), world.random::<f32>()) * 0.3;
                let pos = (Vec2::new(column as f32, row as f32) + 0.35 + jitter) * ROCK_SPACING;
                if pos.length() < field {
                    world.spawn(Rock {
                        pos,
                        radius: world.random_range(1.5_f32..4.5),
                    });
                }
            }
        }
    }

    /// Heads for the waypoint after the nearest one, so a walker that is jostled off the route
    /// finds it again.
    script follow(camp: f32) for Walker {
        let Some(squad) = world.get(self.squad) else {
            return;
        };
        let goal = centre(squad.goal);
        if self.arrived || self.pos.distance(goal) < camp {
            self.at_goal <- true;
            self.heading <- (goal - self.pos) * (0.3 / camp);
        } else if squad.route.is_some() {
            accum nearest with argmin over node in Node {
                if node.squad == self.squad {
                    nearest <- node by self.pos.distance_squared(centre(node.cell));
                }
            }
            if let Some(nearest) = nearest {
                let waypoint = world.get(nearest.way.next).unwrap_or(nearest);
                self.heading <- (centre(waypoint.cell) - self.pos).normalize_or_zero();
            }
        }
    }

    script give_way() for Walker {
        accum crowd: Vec2 with sum over other in Walker {
            let away = self.pos - other.pos;
            if other != self && away.length() < ELBOW_ROOM {
                // Strangers also step to the same side, so that two who meet head on slide past.
                let sidestep = if other.squad == self.squad {
                    Vec2::ZERO
                } else {
                    away.perp()
                };
                crowd <- (away + sidestep * 0.5).normalize_or_zero() * (ELBOW_ROOM - away.length());
            }
        }
        accum rocks: Vec2 with sum over rock in Rock {
            let away = self.pos - rock.pos;
            if away.length() < ELBOW_ROOM + rock.radius {
                rocks <- away.normalize_or_zero() * (ELBOW_ROOM + rock.radius - away.length());
            }
        }
        self.heading <- crowd * 2.0 + rocks * 6.0;
    }

    update walk() for Walker {
        self.pos += self.heading.clamp_length_max(1.0) * SPEED;
        self.arrived = self.at_goal;
    }
}

/// The sizes that follow from the number of walkers.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The radius of the ground that one squad stands on.
    pub camp: f32,
    /// The radius of the ring of camps, around the rocks.
    pub ring: f32,
}

impl Layout {
    pub fn new(walkers: u32) -> Self {
        let camp = (walkers as f32 / SQUADS as f32).sqrt() * 0.75 + 1.0;
        Self {
            camp,
            ring: 16.0 + camp * 4.0,
        }
    }
}

/// Squads on a ring, each bound for the far side.
pub fn setup(walkers: u32, seed: u64) -> World {
    let Layout { camp, ring } = Layout::new(walkers);
    let mut world = World::with_seed(seed);
    world.tick(strew(ring - camp - 6.0));
    for number in 0..SQUADS {
        let start = (Vec2::from_angle(TAU * number as f32 / SQUADS as f32) * ring / CELL)
            .round()
            .as_ivec2();
        let squad = search::begin(&mut world, start, -start);
        // A sunflower's spiral fills a disc evenly.
        for i in (number..walkers).step_by(SQUADS as usize) {
            let turn = Vec2::from_angle((i / SQUADS) as f32 * 2.4);
            let pos = centre(start) + turn * (i as f32 / walkers as f32).sqrt() * (camp - 1.0);
            world.spawn(Walker {
                squad,
                pos,
                arrived: false,
            });
        }
    }
    world
}

pub fn steps(layout: Layout) -> impl Step {
    (search::steps(), follow(layout.camp), give_way(), walk())
}

pub fn arrivals(world: &World) -> usize {
    world
        .iter::<Walker>()
        .filter(|walker| walker.arrived)
        .count()
}
