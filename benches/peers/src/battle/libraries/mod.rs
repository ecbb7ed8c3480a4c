//! One query per fighter, at the widest radius, serves all of its rules.

mod bevy_kiddo;
mod hecs_rstar;

use super::rules::{ARM_LENGTH, ELBOW_ROOM, Intent, SIGHT, Senses};
use super::{Army, Fighter, Roll};
pub use bevy_kiddo::BevyKiddo;
use glam::Vec2;
pub use hecs_rstar::HecsRstar;

/// A library's spatial index.
trait Tree: Send + Sync {
    fn of(points: Vec<[f32; 2]>) -> Self;
    fn within(&self, pos: Vec2, radius: f32, visit: impl FnMut(usize));
    /// Only asked of a tree with a point in it.
    fn nearest(&self, pos: Vec2) -> usize;
}

/// Both armies as they stood before the step.
struct Survey<T> {
    sides: [(Vec<Fighter>, T); 2],
}

impl<T: Tree> Survey<T> {
    fn of(fighters: impl Iterator<Item = Fighter>) -> Self {
        let (blue, red) = fighters.partition(|fighter| fighter.army == Army::Blue);
        let index = |fighters: Vec<Fighter>| {
            let tree = T::of(
                fighters
                    .iter()
                    .map(|fighter| fighter.pos.to_array())
                    .collect(),
            );
            (fighters, tree)
        };
        Self {
            sides: rayon::join(|| index(blue), || index(red)).into(),
        }
    }

    fn decide(&self, own: &Fighter, rolls: &[Roll]) -> Intent {
        let mut senses = Senses::default();
        self.around(own.pos, SIGHT, |other, distance| {
            let crowd = if other.army == own.army {
                senses.feel_aura(other, distance);
                &mut senses.allies
            } else {
                senses.aim(own, other, distance);
                &mut senses.enemies
            };
            crowd.count += 1;
            crowd.sum += other.pos;
            if distance < ELBOW_ROOM {
                senses.push += (own.pos - other.pos).normalize_or_zero() * (ELBOW_ROOM - distance);
            }
        });
        let (enemies, tree) = &self.sides[usize::from(own.army == Army::Blue)];
        senses.nearest_enemy = (!enemies.is_empty()).then(|| enemies[tree.nearest(own.pos)].pos);
        senses.decide(own, rolls[own.seniority as usize])
    }

    /// The seniority of the fighter who gets a purse at `pos`.
    fn claimant(&self, pos: Vec2) -> Option<u32> {
        let mut claimant = None;
        self.around(pos, ARM_LENGTH, |fighter, _| {
            claimant = Some(fighter.seniority.min(claimant.unwrap_or(u32::MAX)));
        });
        claimant
    }

    fn around(&self, pos: Vec2, radius: f32, mut visit: impl FnMut(&Fighter, f32)) {
        for (fighters, tree) in &self.sides {
            tree.within(pos, radius, |index| {
                visit(&fighters[index], pos.distance(fighters[index].pos))
            });
        }
    }
}
