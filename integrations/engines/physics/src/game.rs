//! Two teams of wrestlers shove each other out of a ring. Each phase of a step is a tick.

use rapier2d::dynamics::RigidBodyHandle;
// rapier's vector is glam's, so scripts use it as it is.
use rapier2d::math::Vector;
use sgl::{Id, sgl};

pub const RING: f32 = 8.0;
pub const RADIUS: f32 = 0.5;
pub const DRIVE: f32 = 4.0;
pub const SHOVE: f32 = 60.0;
const REACH: f32 = 1.6;

#[sgl::entity]
pub struct Wrestler {
    pub team: u8,
    pub body: RigidBodyHandle,
    /// Where rapier left the body after the last step, and after the one before.
    pub pos: Vector,
    pub previous_pos: Vector,
    pub facing: Vector,
    /// Seconds into the shoving animation, while it plays.
    pub swing: Option<f32>,
    /// Where the animation has put the hand, while it is stretched out.
    pub hand: Option<Vector>,
    /// All the forces of this step, for rapier.
    pub force: Vector,
    /// The impulse taken from opponents so far. A tired wrestler pushes less.
    pub fatigue: f32,

    #[effect(first)]
    pub opponent_at: Option<Vector>,
    #[effect(sum)]
    pub push: Vector,
    #[effect(sum)]
    pub jolt: f32,
}

/// Two wrestlers that touched during a physics step.
pub struct Contact {
    pub between: [Id<Wrestler>; 2],
    pub impulse: f32,
}

/// A wrestler has left the ring, and its body should go too.
pub struct Out(pub RigidBodyHandle);

sgl! {
    /// Before animation: chooses an opponent.
    pub script size_up() for Wrestler {
        accum nearest with argmin over other in Wrestler {
            if other.team != self.team {
                nearest <- other.pos by self.pos.distance_squared(other.pos);
            }
        }
        if let Some(pos) = nearest {
            self.opponent_at <- pos;
        }
    }

    /// Before animation: turns, and starts the clip.
    pub update wind_up() for Wrestler {
        self.facing = Vector::ZERO;
        if let Some(opponent) = self.opponent_at {
            self.facing = (opponent - self.pos).normalize_or_zero();
            let in_reach = self.pos.distance(opponent) < REACH;
            if in_reach && self.swing.is_none() && world.random::<f32>() < 0.1 {
                self.swing = Some(0.0);
            }
        }
    }

    /// After animation: the legs drive, and a hand shoves whoever it is on.
    pub script shove() for Wrestler {
        self.push <- self.facing * DRIVE / (1.0 + self.fatigue * 0.02);
        if let Some(hand) = self.hand {
            for other in Wrestler {
                if other.team != self.team && hand.distance(other.pos) < RADIUS {
                    other.push <- self.facing * SHOVE;
                }
            }
        }
    }

    /// After animation: effects end with the tick, so the total is kept for the host.
    pub update keep_force() for Wrestler {
        self.force = self.push;
    }

    /// After physics: a collision with an opponent tires both.
    pub script collide(contacts: &[Contact]) {
        for contact in contacts {
            let [a, b] = contact.between;
            if let (Some(a), Some(b)) = (world.get(a), world.get(b))
                && a.team != b.team
            {
                a.jolt <- contact.impulse;
                b.jolt <- contact.impulse;
            }
        }
    }

    /// After physics.
    pub update referee() for Wrestler {
        self.fatigue += self.jolt;
        if self.pos.length() > RING {
            world.emit(Out(self.body));
            world.despawn(self.id());
        }
    }
}
