//! Ticks over a group, compared with plain loops over a list.

use std::collections::BTreeMap;

use sgl::{Id, Ref, Strategy, World, sgl};

use super::{Barrel, Boss, Grunt, Hostile, scene};
use crate::support::{SCAN_NEAREST, SCAN_PRUNE, UP_TO_AGGREGATE};
use crate::support::{assert_events, assert_panics, forced_then_free, on_threads, tick_by};

const REACH: f32 = 1.5;

type Model = BTreeMap<Id<Hostile>, Hostile>;

/// Reads each member by itself, so that nothing here rests on the group's table.
fn model_of(world: &World) -> Model {
    macro_rules! states {
        ($member:ty) => {
            world.iter::<$member>().map(|it| {
                let (tag, pos, health, rival) = (it.tag, it.pos, it.health, it.rival);
                let title = it.title.clone();
                (
                    it.id().upcast(),
                    Hostile {
                        tag,
                        pos,
                        health,
                        title,
                        rival,
                    },
                )
            })
        };
    }
    (states!(Grunt).chain(states!(Boss)).chain(states!(Barrel))).collect()
}

sgl! {
    action shout(from: Ref<'_, Hostile>) {
        if let Some(rival) = world.get(from.rival) {
            rival.heard <- from.tag + rival.title.len() as u32;
        }
    }

    script brawl() for Hostile {
        do shout(self);
        for other in Hostile {
            if other != self && other.pos.distance(self.pos) < REACH {
                other.damage <- 3;
                other.heard <- self.tag;
            }
        }
        self.rival.damage <- 1;
    }

    script roar() for Boss {
        self.heard <- 0;
    }

    script brood() for Hostile {
        self.heard <- 7;
        self.damage <- self.tag as i32 % 3;
    }

    update suffer() for Hostile {
        self.health -= self.damage;
        self.title.push('!');
        world.emit((self.id(), self.heard.clone()));
        if self.health <= 0 {
            world.despawn(self.id());
        }
    }
}

/// Returns what `suffer` emits.
fn model_tick(all: &mut Model) -> Vec<(Id<Hostile>, Vec<u32>)> {
    let mut effects: BTreeMap<_, (i32, Vec<u32>)> = BTreeMap::new();
    for (&id, me) in &*all {
        if let Some((rival, state)) = me.rival.and_then(|it| all.get_key_value(&it)) {
            let (damage, heard) = effects.entry(*rival).or_default();
            heard.push(me.tag + state.title.len() as u32);
            *damage += 1;
        }
        for (&other, state) in &*all {
            if other != id && state.pos.distance(me.pos) < REACH {
                let (damage, heard) = effects.entry(other).or_default();
                heard.push(me.tag);
                *damage += 3;
            }
        }
    }
    let mut emitted = Vec::new();
    all.retain(|&id, me| {
        let (damage, mut heard) = effects.remove(&id).unwrap_or_default();
        heard.extend(id.downcast::<Boss>().map(|_| 0));
        heard.push(7);
        me.health -= damage + me.tag as i32 % 3;
        me.title.push('!');
        emitted.push((id, heard));
        me.health > 0
    });
    emitted
}

fn play(mut world: World, strategy: Option<Strategy>, ticks: usize) {
    let mut model = model_of(&world);
    let before = model.len();
    world.force_strategy(strategy);
    for _ in 0..ticks {
        let outcome = world.tick((brawl(), roar(), brood(), suffer()));
        let [report] = outcome.plan().loops() else {
            panic!("a group is one loop:\n{}", outcome.plan());
        };
        assert!(strategy.is_none_or(|forced| report.strategy == forced));
        assert!(outcome.events::<(Id<Hostile>, Vec<u32>)>() == model_tick(&mut model));
        assert!(model_of(&world) == model);
    }
    assert!(model.len() < before, "nobody was despawned");
}

#[test]
fn ticks_match_plain_loops() {
    for seed in 0..8 {
        for strategy in forced_then_free(SCAN_PRUNE) {
            play(scene(seed, 120), strategy, 3);
        }
    }
}

#[test]
fn threads_change_nothing() {
    for threads in [1, 3] {
        on_threads(threads, || play(scene(0, 2600), Some(Strategy::Prune), 1));
    }
}

sgl! {
    script census() for Hostile {
        accum total: u32 with sum, oldest with priority over other in Hostile {
            if other != self && other.pos.distance(self.pos) < 3.0 {
                total <- other.tag;
                oldest <- other.id();
            }
        }
        world.emit((total, oldest));
    }

    script nearest() for Boss {
        accum nearest with argmin over other in Hostile {
            if other != self {
                nearest <- other.title by other.pos.distance(self.pos);
            }
        }
        world.emit(nearest.cloned());
    }
}

#[test]
fn every_strategy_has_one_index_over_all_members() {
    for seed in 0..4 {
        let world = scene(seed, 200);
        let all = model_of(&world);
        let others = |id| all.iter().filter(move |(other, _)| **other != id);
        let census_of = |(&id, me): (_, &Hostile)| {
            let near = others(id).filter(|(_, it)| it.pos.distance(me.pos) < 3.0);
            let total: u32 = near.clone().map(|(_, it)| it.tag).sum();
            (total, near.map(|(&id, _)| id).min())
        };
        let expected: Vec<_> = all.iter().map(census_of).collect();
        assert_events(&world, UP_TO_AGGREGATE, census, &expected);
        assert_eq!(
            world.query(census()).events::<(u32, Option<Id<Hostile>>)>(),
            expected
        );

        let outcome = tick_by(&world, Some(Strategy::Prune), census());
        let report = &outcome.plan().loops()[0];
        assert_eq!(report.indexed as usize, all.len());
        assert!(report.vectorised);

        let bosses = all.iter().filter(|(id, _)| id.downcast::<Boss>().is_some());
        let nearest_to = |(&id, me): (_, &Hostile)| {
            let distance = |it: &Hostile| it.pos.distance(me.pos);
            let best = others(id).min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            best.map(|(_, it)| it.title.clone())
        };
        let expected: Vec<_> = bosses.map(nearest_to).collect();
        if !expected.is_empty() {
            assert_events(&world, SCAN_NEAREST, nearest, &expected);
        }
    }
}

#[test]
fn lanes_add_totals_to_each_members_own_effect() {
    sgl! {
        script give() for Hostile {
            for other in Hostile {
                if other.pos.distance(self.pos) < 3.0 && other.tag % 3 != 0 {
                    other.damage <- self.tag as i32;
                }
            }
        }

        script take() for Hostile {
            for other in Hostile {
                if other.pos.distance(self.pos) < 3.0 && self.tag % 3 != 0 {
                    self.damage <- other.tag as i32;
                }
            }
        }

        update report() for Hostile {
            world.emit(self.damage);
        }
    }
    for seed in 0..4 {
        let world = scene(seed, 600);
        let all = model_of(&world);
        let total = |me: &Hostile| {
            let near = all.values().filter(|it| it.pos.distance(me.pos) < 3.0);
            near.map(|it| it.tag as i32).sum::<i32>() * i32::from(!me.tag.is_multiple_of(3))
        };
        let expected: Vec<_> = all.values().map(total).collect();
        assert_events(&world, SCAN_PRUNE, || (give(), report()), &expected);
        assert_events(&world, SCAN_PRUNE, || (take(), report()), &expected);
        let outcome = tick_by(&world, Some(Strategy::Prune), (give(), take(), report()));
        assert!(outcome.plan().loops().iter().all(|it| it.vectorised));
    }
}

#[test]
fn lanes_lose_no_effect_on_a_member_that_gets_nothing() {
    sgl! {
        script hurt_bosses() for Hostile {
            for other in Hostile {
                if other.pos.distance(self.pos) < 3.0 && other.id().downcast::<Boss>().is_some() {
                    other.damage <- 1;
                }
            }
        }

        update report() for Boss {
            world.emit(self.damage > 0);
        }
    }
    let is_mixed = |world: &World| world.len::<Boss>() > 0 && world.len::<Grunt>() > 0;
    let world = (0..8).map(|seed| scene(seed, 600)).find(is_mixed).unwrap();
    let expected = vec![true; world.len::<Boss>()];
    assert_events(&world, SCAN_PRUNE, || (hurt_bosses(), report()), &expected);
}

#[test]
fn an_effect_is_lost_if_its_member_has_no_update() {
    sgl! {
        script hurt() for Hostile {
            self.damage <- 1;
        }

        update bleed() for (Grunt, Boss) {
            self.health -= self.damage;
        }
    }
    let mut world = scene(0, 20);
    assert_panics(&["damage", "Barrel", "lost"], || {
        world.tick((hurt(), bleed()))
    });
}

#[test]
fn an_index_is_kept_until_any_member_changes() {
    sgl! {
        script grunts_near() for Grunt {
            accum near: u32 with sum over other in Grunt {
                if other.pos.distance(self.pos) < 3.0 {
                    near <- 1;
                }
            }
            world.emit(u64::from(near));
        }
    }
    let mut world = scene(0, 300);
    world.force_strategy(Some(Strategy::Prune));
    let mut indexed = |change: fn(&mut World)| {
        change(&mut world);
        // A copy has nothing kept.
        let expected = world.clone().tick((census(), grunts_near()));
        let outcome = world.tick((census(), grunts_near()));
        type Census = (u32, Option<Id<Hostile>>);
        assert_eq!(outcome.events::<Census>(), expected.events::<Census>());
        assert_eq!(outcome.events::<u64>(), expected.events::<u64>());
        outcome.plan().loops()[0].indexed > 0
    };
    assert!(indexed(|_| ()));
    assert!(!indexed(|_| ()));
    assert!(indexed(
        |world| world.columns_mut::<Barrel>().pos[0].x += 5.0
    ));
    assert!(indexed(|world| drop(world.despawn(world.ids::<Boss>()[3]))));
    assert!(!indexed(|_| ()));
}
