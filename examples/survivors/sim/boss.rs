//! The boss. Its whole fight is one behaviour, whose progress is saved with the rest of its state.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::sgl;

use super::horde::Statuses;
use super::party::Ally;
use super::{Grunt, compass, direction};

/// The tick in which it appears.
pub const ARRIVAL: u64 = 300;
pub const HEALTH: f32 = 900.0;
pub const SLAM_RADIUS: f32 = 8.0;

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Boss {
    pub pos: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub health: f32,
    pub statuses: Statuses,
    pub plan: Fight,

    #[effect(sum)]
    pub heading: Vec2,
    #[effect(sum)]
    pub push: Vec2,
    #[effect(sum)]
    pub crush: f32,
    #[effect(sum)]
    pub damage: f32,
    #[effect(sum)]
    pub inflicted: Statuses,
}

sgl! {
    pub script arrive() {
        if world.ticks() == ARRIVAL {
            world.spawn(Boss {
                pos: compass(world.random()) * 22.0,
                radius: 2.2,
                speed: 0.15,
                health: HEALTH,
                statuses: Statuses::default(),
                plan: Fight::default(),
            });
        }
    }

    /// It charges until half its health is gone, and from then on summons runners and slams the ground.
    #[derive(Serialize, Deserialize)]
    pub behaviour fight() for Boss in plan: Fight {
        while self.health > HEALTH / 2.0 {
            accum nearest with argmin over ally in Ally {
                nearest <- ally.pos by self.pos.distance(ally.pos);
            }
            let Some(prey) = nearest else { return };
            let heading: Vec2 = direction(self.pos, prey);
            wait 24 as Aiming;
            for _ in 0..24 {
                self.push <- heading * 0.7;
                wait 1 as Charging;
            }
            wait 30 as Stalking;
        }
        loop {
            for i in 0..40 {
                world.spawn(Grunt::new(self.pos + compass(i as f32 / 40.0) * 4.0, 0.0));
            }
            wait 24 as Summoning;
            wait 30 as Rearing;
            for ally in Ally {
                if self.pos.distance(ally.pos) < SLAM_RADIUS {
                    ally.damage <- 25.0;
                }
            }
            wait 8 as Slamming;
        }
    }
}
