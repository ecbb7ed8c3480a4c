//! The rules of the field hospital. The loops never change, but the data under them does: at first
//! a healer sees thousands of wounded allies, and at the end a handful.

use sgl::glam::Vec2;
use sgl::{Step, World, sgl};

/// Half the side of the square that a healer sees.
pub const SIGHT: f32 = 64.0;
/// What one healer gives in a tick, shared between the wounded in sight.
const POWER: f32 = 0.6;
/// The most that a soldier can mend in a tick, however many healers help.
const FASTEST_RECOVERY: f32 = 0.5;
const SPEED: f32 = 0.03;

#[sgl::entity]
pub struct Soldier {
    pub army: u8,
    pub pos: Vec2,
    /// From 0, when healthy, to 100.
    pub wound: f32,

    #[effect(sum)]
    pub healing: f32,
}

#[sgl::entity]
pub struct Healer {
    pub army: u8,
    pub pos: Vec2,
    /// What each wounded ally in sight gets from this healer.
    pub dose: f32,

    #[effect(sum)]
    pub patients: u32,
    #[effect(first)]
    pub needed_at: Option<Vec2>,
}

sgl! {
    /// Mixes two armies on the field. Every soldier is wounded, and worst near the middle.
    script scatter(units: u32, side: f32) {
        for i in 0..units {
            let army = u8::from(i % 2 == 1);
            let place = Vec2::new(world.random::<f32>(), world.random::<f32>()) - 0.5;
            let pos = place * side;
            if i % 8 < 2 {
                world.spawn(Healer {
                    army,
                    pos,
                    dose: 0.0,
                });
            } else {
                let danger = (1.0 - place.length() * 1.3) * world.random::<f32>();
                world.spawn(Soldier {
                    army,
                    pos,
                    wound: 2.0 + 98.0 * danger * danger,
                });
            }
        }
    }

    /// Counts the wounded allies in sight, and finds their middle.
    script search() for Healer {
        accum patients: u32 with sum, middle: Option<Vec2> with avg over s in Soldier {
            let in_sight = (s.pos - self.pos).abs().max_element() < SIGHT;
            if s.wound > 0.0 && s.army == self.army && in_sight {
                patients <- 1;
                middle <- s.pos;
            }
        }
        self.patients <- patients;
        if let Some(middle) = middle {
            self.needed_at <- middle;
        }
    }

    /// The same join from the other side: here it is the askers that dwindle.
    script take_doses() for Soldier {
        if self.wound > 0.0 {
            accum doses: f32 with sum over h in Healer {
                if h.army == self.army && (h.pos - self.pos).abs().max_element() < SIGHT {
                    doses <- h.dose;
                }
            }
            self.healing <- doses;
        }
    }

    update tend() for Healer {
        self.dose = POWER / self.patients.max(1) as f32;
        if let Some(goal) = self.needed_at {
            self.pos = self.pos.move_towards(goal, SPEED);
        }
    }

    update mend() for Soldier {
        self.wound = (self.wound - self.healing.min(FASTEST_RECOVERY)).max(0.0);
    }
}

/// The side of the square field that holds `units`, one to a unit of area.
pub fn side(units: u32) -> f32 {
    (units as f32).sqrt()
}

/// `units` soldiers and healers, three to one, about the origin. Healing them all takes about 200
/// ticks, whatever their number.
pub fn setup(units: u32, seed: u64) -> World {
    let mut world = World::with_seed(seed);
    world.tick(scatter(units, side(units)));
    world
}

/// One tick of healing.
pub fn steps() -> impl Step {
    (search(), take_doses(), tend(), mend())
}

pub fn wounded(world: &World) -> usize {
    let wounds = world.columns::<Soldier>().wound;
    wounds.iter().filter(|&&wound| wound > 0.0).count()
}
