//! Discs of several sizes that drift over a map. Each model works out a number or a vector for each.

use super::Plain;
use super::cell_list::CellList;
use crate::{direction, in_square, seeded};
use glam::Vec2;
use harness::sim::Observation;

const AREA_EACH: f32 = 3.0;
pub const LARGEST: f32 = 0.9;
pub const DT: f32 = 0.01;
pub const SIGHT: f32 = 6.0;
/// The cosine of half the angle of view.
pub const VIEW: f32 = 0.7;
/// How far a disc sweeps ahead.
pub const LUNGE: f32 = 1.5;
/// How near a disc lets others come.
pub const PERSONAL: f32 = 2.0;
/// How many of its nearest neighbours a disc follows.
pub const FOLLOWED: usize = 7;

#[derive(Clone, Copy)]
pub struct Disc {
    pub pos: Vec2,
    pub heading: Vec2,
    pub radius: f32,
    pub result: Vec2,
}

impl Disc {
    pub fn observe(&self) -> Observation {
        crate::observe_motion(self.pos, self.result)
    }
}

fn side(size: usize) -> f32 {
    (size as f32 * AREA_EACH).sqrt()
}

pub fn scene(size: usize) -> Vec<Disc> {
    seeded(size, |rng| Disc {
        pos: in_square(rng, side(size)),
        heading: direction(rng),
        radius: [0.3, 0.3, 0.4, 0.5, LARGEST][rng.usize(..5)],
        result: Vec2::ZERO,
    })
}

/// Sets each disc's result to the sum of `rule` over the others within `reach`.
#[inline]
fn step(discs: &mut [Disc], reach: f32, rule: impl Fn(&Disc, &Disc) -> Option<Vec2>) {
    let cells = CellList::new(discs, side(discs.len()), reach, |it| it.pos.to_array());
    for (own, disc) in &cells.items {
        let mut result = Vec2::ZERO;
        cells.near(disc.pos.to_array(), 0, |index, other| {
            if let Some(part) = rule(disc, other).filter(|_| index != *own) {
                result += part;
            }
        });
        let pos = disc.pos + disc.heading * DT;
        discs[*own as usize] = Disc {
            pos,
            result,
            ..*disc
        };
    }
}

fn plain(size: usize, step: fn(&mut Vec<Disc>)) -> Plain<Vec<Disc>> {
    Plain {
        state: scene(size),
        step,
        observe: |discs| discs.iter().map(Disc::observe).collect(),
    }
}

pub fn separation(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        step(discs, 2.0 * LARGEST, |own, other| {
            let (away, least) = (own.pos - other.pos, own.radius + other.radius);
            (away.length_squared() < least * least)
                .then(|| away.normalize_or_zero() * (least - away.length()))
        });
    })
}

pub fn cones(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        step(discs, SIGHT + LARGEST, |own, other| {
            let (to, range) = (other.pos - own.pos, SIGHT + other.radius);
            (to.length_squared() < range * range && to.dot(own.heading) > VIEW * to.length())
                .then_some(to)
        });
    })
}

pub fn sweeps(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        step(discs, LUNGE + 2.0 * LARGEST, |own, other| {
            let along = (other.pos - own.pos).dot(own.heading).clamp(0.0, LUNGE);
            let (gap, least) = (
                own.pos + own.heading * along - other.pos,
                own.radius + other.radius,
            );
            (gap.length_squared() < least * least).then_some(Vec2::new(1.0, along))
        });
    })
}

/// The same for a heading and its opposite.
pub fn axis(heading: Vec2) -> Vec2 {
    Vec2::from_angle(2.0 * heading.to_angle())
}

/// It works out each disc's axis once, as anyone who cares for speed would.
pub fn alignment(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        discs.iter_mut().for_each(|it| it.result = axis(it.heading));
        step(discs, SIGHT, |own, other| {
            (own.pos.distance_squared(other.pos) < SIGHT * SIGHT)
                .then_some(other.result * other.radius)
        });
    })
}

pub fn following(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        let cells = CellList::new(discs, side(discs.len()), SIGHT, |it| it.pos.to_array());
        for (own, disc) in &cells.items {
            let mut nearest = [(SIGHT * SIGHT, Vec2::ZERO); FOLLOWED];
            cells.near(disc.pos.to_array(), 0, |index, other| {
                let (square, mut at) = (disc.pos.distance_squared(other.pos), FOLLOWED - 1);
                if square < nearest[at].0 && index != *own {
                    while at > 0 && square < nearest[at - 1].0 {
                        (nearest[at], at) = (nearest[at - 1], at - 1);
                    }
                    nearest[at] = (square, other.heading);
                }
            });
            let (pos, result) = (
                disc.pos + disc.heading * DT,
                nearest.iter().map(|it| it.1).sum(),
            );
            discs[*own as usize] = Disc {
                pos,
                result,
                ..*disc
            };
        }
    })
}

/// The grid nearly always has the nearest large disc within sight. Where it does not, all discs are tested.
pub fn fleeing(size: usize) -> Plain<Vec<Disc>> {
    plain(size, |discs| {
        let cells = CellList::new(discs, side(discs.len()), SIGHT, |it| it.pos.to_array());
        for (own, disc) in &cells.items {
            let (mut threat, mut room) = ((f32::INFINITY, Vec2::ZERO), Vec2::ZERO);
            cells.near(disc.pos.to_array(), 0, |index, other| {
                let away = disc.pos - other.pos;
                let square = away.length_squared();
                if square < threat.0 && other.radius == LARGEST && index != *own {
                    threat = (square, away);
                }
                if square < PERSONAL * PERSONAL {
                    room += away;
                }
            });
            if threat.0 > SIGHT * SIGHT {
                for (index, other) in &cells.items {
                    let away = disc.pos - other.pos;
                    if away.length_squared() < threat.0 && other.radius == LARGEST && index != own {
                        threat = (away.length_squared(), away);
                    }
                }
            }
            let (pos, result) = (disc.pos + disc.heading * DT, threat.1 + room);
            discs[*own as usize] = Disc {
                pos,
                result,
                ..*disc
            };
        }
    })
}
