//! A small battle that uses most of the language at once.

use sgl::glam::Vec2;
use sgl::{Id, World, sgl};

use crate::support::{Rng, SCAN_NEAREST, by_id, forced_then_free};

#[sgl::entity]
#[derive(Debug, PartialEq, Clone)]
pub struct Unit {
    pub player: u8,
    pub pos: Vec2,
    pub health: f32,
    pub target: Option<Id<Unit>>,

    #[effect(avg)]
    pub velocity: Option<Vec2>,
    #[effect(sum)]
    pub damage: f32,
    #[effect(priority)]
    pub acquired: Option<Id<Unit>>,
}

pub struct Died(pub Id<Unit>);

sgl! {
    /// Attacks the current target, or finds one.
    pub script fight(range: f32) for Unit {
        if let Some(target) = world.get(self.target) {
            if self.pos.distance(target.pos) < range {
                target.damage <- 10.0;
            } else {
                self.velocity <- (target.pos - self.pos).normalize();
            }
        } else {
            accum nearest with argmin over u in Unit {
                if u.player != self.player {
                    nearest <- u.id() by self.pos.distance_squared(u.pos);
                }
            } in {
                if let Some(enemy) = nearest {
                    self.acquired <- enemy;
                }
            }
        }
    }

    pub update advance(dt: f32) for Unit {
        self.pos += self.velocity.unwrap_or_default() * dt;
        self.health -= self.damage;
        self.target = self.acquired.or(self.target);
        if self.health <= 0.0 {
            world.emit(Died(self.id()));
            world.despawn(self.id());
        }
    }
}

#[test]
fn a_duel_leaves_one_survivor() {
    let mut world = World::new();
    for (player, x, health) in [(0, 0.0, 100.0), (1, 5.0, 30.0)] {
        world.spawn(Unit {
            player,
            pos: Vec2::new(x, 0.0),
            health,
            target: None,
        });
    }
    let mut deaths = 0;
    for _ in 0..20 {
        let outcome = world.tick((fight(1.5), advance(1.0)));
        deaths += outcome.events::<Died>().len();
    }
    assert_eq!(deaths, 1);
    assert_eq!(world.columns::<Unit>().health, [70.0]);
}

/// The same tick in plain Rust. Returns who died.
fn model_tick(units: &mut Vec<(Id<Unit>, Unit)>, range: f32, dt: f32) -> Vec<Id<Unit>> {
    let before = units.clone();
    for (at, (_, unit)) in before.iter().enumerate() {
        if let Some(target) = before.iter().position(|(id, _)| Some(*id) == unit.target) {
            let goal = before[target].1.pos;
            if unit.pos.distance(goal) < range {
                units[target].1.health -= 10.0;
            } else {
                units[at].1.pos += (goal - unit.pos).normalize() * dt;
            }
        } else {
            let key = |other: &Unit| unit.pos.distance_squared(other.pos);
            let enemies = before
                .iter()
                .filter(|(_, other)| other.player != unit.player);
            let nearest = enemies.min_by(|a, b| key(&a.1).total_cmp(&key(&b.1)));
            units[at].1.target = nearest.map(|(id, _)| *id).or(unit.target);
        }
    }
    units
        .extract_if(.., |(_, unit)| unit.health <= 0.0)
        .map(|(id, _)| id)
        .collect()
}

#[test]
fn a_battle_follows_the_sequential_program() {
    for strategy in forced_then_free(SCAN_NEAREST) {
        let mut rng = Rng::new(1);
        let mut world = World::new();
        world.force_strategy(strategy);
        let mut model = Vec::new();
        for _ in 0..150 {
            let unit = Unit {
                player: rng.below(3) as u8,
                pos: rng.point(40.0),
                health: 50.0,
                target: None,
            };
            model.push((world.spawn(unit.clone()), unit));
        }
        for _ in 0..40 {
            let outcome = world.tick((fight(1.5), advance(0.5)));
            let died: Vec<_> = outcome
                .events::<Died>()
                .iter()
                .map(|death| death.0)
                .collect();
            assert_eq!(died, model_tick(&mut model, 1.5, 0.5));
            assert!(
                outcome
                    .plan()
                    .loops()
                    .iter()
                    .all(|l| strategy.is_none_or(|s| s == l.strategy))
            );
            let units: Vec<_> = by_id::<Unit>(&world)
                .iter()
                .map(|u| (u.id(), u.cloned()))
                .collect();
            assert_eq!(units, model);
        }
        assert!(model.len() < 75, "most units fell");
    }
}
