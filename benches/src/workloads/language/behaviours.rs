//! A behaviour that rests and charges, against the same machine as an enum that a script matches
//! and an update advances.

use super::{Pair, places};
use crate::scripted::Scripted;
use sgl::glam::Vec2;
use sgl::{Entity, Step, World, sgl};

const SPEED: f32 = 0.05;
const CHARGE: u32 = 20;
/// Ticks before the first that is timed, so that the entities are spread over all stances.
const HEAD_START: usize = 150;

#[sgl::entity]
struct Post {
    pos: Vec2,
}

#[sgl::entity]
struct Bull {
    pos: Vec2,
    rest: u32,
    plan: Rush,
    #[effect(sum)]
    steer: Vec2,
}

#[sgl::entity]
struct Hunter {
    pos: Vec2,
    rest: u32,
    plan: Hunt,
    #[effect(sum)]
    steer: Vec2,
}

#[derive(Clone, Copy)]
enum Stance {
    Resting { left: u32 },
    Charging { heading: Vec2, left: u32 },
}

#[sgl::entity]
struct ByHand {
    pos: Vec2,
    rest: u32,
    stance: Stance,
    #[effect(sum)]
    steer: Vec2,
}

sgl! {
    behaviour rush() for Bull in plan: Rush {
        loop {
            wait self.rest;
            let heading: Vec2 = -self.pos.normalize_or_zero() * SPEED;
            for _ in 0..CHARGE {
                self.steer <- heading;
                wait 1;
            }
        }
    }

    behaviour hunt() for Hunter in plan: Hunt {
        loop {
            wait self.rest;
            accum nearest with argmin over post in Post {
                nearest <- post.pos by post.pos.distance(self.pos);
            }
            let heading: Vec2 =
                (nearest.unwrap_or(self.pos) - self.pos).normalize_or_zero() * SPEED;
            for _ in 0..CHARGE {
                self.steer <- heading;
                wait 1;
            }
        }
    }

    update walk() for (Bull, Hunter) {
        self.pos += self.steer;
    }

    script rush_by_hand() for ByHand {
        match self.stance {
            Stance::Resting { left: 0 } => self.steer <- -self.pos.normalize_or_zero() * SPEED,
            Stance::Charging { heading, left: 1.. } => self.steer <- heading,
            _ => {}
        }
    }

    script hunt_by_hand() for ByHand {
        match self.stance {
            Stance::Resting { left: 0 } => {
                accum nearest with argmin over post in Post {
                    nearest <- post.pos by post.pos.distance(self.pos);
                }
                self.steer <- (nearest.unwrap_or(self.pos) - self.pos).normalize_or_zero() * SPEED;
            }
            Stance::Charging { heading, left: 1.. } => self.steer <- heading,
            _ => {}
        }
    }

    update advance() for ByHand {
        self.pos += self.steer;
        self.stance = match self.stance {
            Stance::Resting { left: 0 } => Stance::Charging {
                heading: self.steer,
                left: CHARGE - 1,
            },
            Stance::Resting { left } => Stance::Resting { left: left - 1 },
            Stance::Charging { left: 0, .. } => Stance::Resting {
                left: self.rest - 1,
            },
            Stance::Charging { heading, left } => Stance::Charging {
                heading,
                left: left - 1,
            },
        };
    }
}

/// Rests last from one tick to `longest_rest`.
fn start<E: Entity>(
    (size, longest_rest): (usize, u32),
    entity: fn(Vec2, u32) -> E,
    steps: impl Step + Copy + 'static,
) -> Scripted {
    let mut world = World::new();
    for (at, pos) in places(size).into_iter().enumerate() {
        world.spawn(entity(pos, 1 + (pos.x * 977.0) as u32 % longest_rest));
        if at % 100 == 0 {
            world.spawn(Post { pos: pos + 0.5 });
        }
    }
    for _ in 0..HEAD_START {
        world.tick(steps);
    }
    Scripted::new(
        world,
        move |world| world.tick(steps),
        |world| {
            let (bulls, hunters) = (world.columns::<Bull>().pos, world.columns::<Hunter>().pos);
            let all = [bulls, hunters, world.columns::<ByHand>().pos].concat();
            all.iter().map(|pos| [pos.x, pos.y, 0.0, 0.0]).collect()
        },
    )
}

fn bull(pos: Vec2, rest: u32) -> Bull {
    let plan = Rush::default();
    Bull { pos, rest, plan }
}

fn hunter(pos: Vec2, rest: u32) -> Hunter {
    let plan = Hunt::default();
    Hunter { pos, rest, plan }
}

fn by_hand(pos: Vec2, rest: u32) -> ByHand {
    let stance = Stance::Resting { left: rest };
    ByHand { pos, rest, stance }
}

pub const PAIRS: &[Pair] = &[
    Pair {
        name: "resting and charging",
        with: |size| start((size, 60), bull, (rush(), walk())),
        without: |size| start((size, 60), by_hand, (rush_by_hand(), advance())),
    },
    Pair {
        name: "the same, with a search",
        with: |size| start((size, 60), hunter, (hunt(), walk())),
        without: |size| start((size, 60), by_hand, (hunt_by_hand(), advance())),
    },
    Pair {
        name: "nearly all resting",
        with: |size| start((size, 10_000), bull, (rush(), walk())),
        without: |size| start((size, 10_000), by_hand, (rush_by_hand(), advance())),
    },
    Pair {
        name: "all charging in step",
        with: |size| start((size, 1), bull, (rush(), walk())),
        without: |size| start((size, 1), by_hand, (rush_by_hand(), advance())),
    },
];
