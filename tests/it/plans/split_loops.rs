//! Loops whose sends look for different elements, which the macro runs in parts. The macro's own tests
//! show which it splits.

use sgl::glam::Vec2;
use sgl::{Ref, Strategy, World, sgl};

use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, model, only_loop, tick_by, world_of};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    team: u8,
    tag: u32,
    gold: Option<u32>,
    #[effect(sum)]
    pushes: u32,
    #[effect(first)]
    first_ally: Option<u32>,
}

#[sgl::entity]
struct Tower {
    pos: Vec2,
    team: u8,
    tag: u32,
}

fn army(count: u32) -> World {
    let (rng, side) = (&mut Rng::new(5), (count as f32).sqrt() * 2.0);
    let mut world = world_of((0..count).map(|tag| Unit {
        pos: rng.point(side),
        team: rng.below(2) as u8,
        tag,
        gold: rng.one_in(3).then_some(tag % 7),
    }));
    for tag in count..count + 40 {
        let (pos, team) = (rng.point(side), rng.below(2) as u8);
        world.spawn(Tower { pos, team, tag });
    }
    world
}

/// An element, as one asker sees it.
struct Seen {
    gap: f32,
    is_ally: bool,
    tag: u32,
    gold: Option<u32>,
}

/// For each unit, what `result` makes of all units and then all towers.
fn model<T>(world: &World, result: impl Fn(&[Seen], &[Seen]) -> T) -> Vec<T> {
    let (units, towers) = (by_id::<Unit>(world), by_id::<Tower>(world));
    let of_asker = |me: &Ref<'_, Unit>| {
        let seen = |pos: Vec2, team: u8, tag, gold| Seen {
            gap: pos.distance(me.pos),
            is_ally: team == me.team,
            tag,
            gold,
        };
        result(
            &Vec::from_iter(units.iter().map(|u| seen(u.pos, u.team, u.tag, u.gold))),
            &Vec::from_iter(towers.iter().map(|t| seen(t.pos, t.team, t.tag, None))),
        )
    };
    units.iter().map(of_asker).collect()
}

fn nearest_enemy<'a>(all: impl IntoIterator<Item = &'a Seen>) -> Option<u32> {
    let enemies = all.into_iter().filter(|it| !it.is_ally);
    model::argmin(enemies.map(|it| (it.tag, it.gap)).collect())
}

fn count<'a>(all: impl IntoIterator<Item = &'a Seen>, test: impl Fn(&Seen) -> bool) -> u32 {
    all.into_iter().filter(|it| test(it)).count() as u32
}

sgl! {
    script look_around() for Unit {
        #[indexed]
        accum enemy: Option<u32> with argmin, allies: u32 with sum, total: u32 with sum
        over u in Unit {
            let gap = u.pos.distance(self.pos);
            total <- u.tag;
            if u.team != self.team {
                enemy <- u.tag by gap;
            } else if gap < 4.0 {
                allies <- 1;
            }
        }
        world.emit((enemy, allies, total));
    }

    // Only the send to `wide` settles the type of `weight`, and only the one to `loot` reads `gold`.
    script share_names() for Unit {
        accum wide: u64 with sum, size with sum, loot: u32 with sum, unused: u32 with sum
        over u in Unit {
            let (gap, weight) = (u.pos.distance(self.pos), 3);
            if gap < 2.0 {
                wide <- weight;
                loot <- 100;
                continue;
            }
            let Some(gold) = u.gold else { continue };
            if gap < 5.0 {
                size <- size_of_val(&weight) as u32;
            }
            if u.team == self.team && gap < 7.0 {
                loot <- gold;
            }
        }
        world.emit((wide, size, loot, unused));
    }

    // The same for variables of patterns. Those inside a closure or a constant need no such help.
    script share_patterns() for Unit {
        accum wide: u64 with sum, tags: u64 with sum, size: usize with sum over u in Unit {
            let gap = u.pos.distance(self.pos);
            let square: fn(usize) -> usize = |it| {
                let copy = it;
                copy * it
            };
            if let Ok(tag) = i64::from(u.tag).try_into() {
                match (u.gold, 5) {
                    (None, _) => {}
                    (_, weight) => {
                        if gap < 3.0 {
                            wide <- weight;
                            tags <- tag;
                        }
                        if gap < 5.0 {
                            size <- square(size_of_val(&weight)) + size_of_val(&tag);
                        }
                    }
                }
            }
        }
        world.emit((wide, tags, size));
    }

    action scout(pos: Vec2, team: u8) {
        accum enemy: Option<u32> with argmin, near: u32 with sum over u in (Unit, Tower) {
            if u.team != team {
                enemy <- u.tag by u.pos.distance(pos);
            }
            if u.pos.distance(pos) < 3.0 {
                near <- 1;
            }
        }
        world.emit((enemy, near));
    }

    script scout_twice() for Unit {
        do scout(self.pos, self.team);
        do scout(self.pos, self.team);
    }

    script jostle() for Unit {
        for u in Unit {
            let gap = u.pos.distance(self.pos);
            if gap < 2.0 {
                u.pushes <- 1;
            }
            if gap < 6.0 && u.team == self.team {
                self.first_ally <- u.tag;
            }
        }
    }

    update report() for Unit {
        world.emit((self.pushes, self.first_ally));
    }
}

#[test]
fn a_search_and_two_totals_each_get_their_own_plan_in_one_row() {
    let world = army(2000);
    let outcome = tick_by(&world, None, look_around());
    let expected = model(&world, |units, _| {
        let allies = count(units, |it| it.is_ally && it.gap < 4.0);
        (nearest_enemy(units), allies, 1999 * 1000)
    });
    assert_eq!(outcome.events::<(Option<u32>, u32, u32)>(), expected);
    let (report, plan) = (only_loop(&outcome), outcome.plan().to_string());
    assert_eq!((report.strategy, report.runs), (Strategy::Prune, 2000));
    assert!(report.visited < 2000 * 2000 / 8, "{plan}");
    assert!(
        plan.contains("+ Nearest in lanes + Prune in lanes"),
        "{plan}"
    );
}

#[test]
fn parts_share_types_totals_and_skips() {
    let world = army(300);
    let expected = model(&world, |units, _| {
        let close = count(units, |it| it.gap < 2.0);
        let rich = || units.iter().filter(|it| it.gap >= 2.0 && it.gold.is_some());
        let looted = rich().filter(|it| it.is_ally && it.gap < 7.0);
        let loot = close * 100 + looted.filter_map(|it| it.gold).sum::<u32>();
        (
            u64::from(close) * 3,
            count(rich(), |it| it.gap < 5.0) * 8,
            loot,
            0_u32,
        )
    });
    assert_events(&world, SCAN_PRUNE, share_names, &expected);
    let plan = tick_by(&world, None, share_names()).plan().to_string();
    assert_eq!(plan.matches(" + ").count(), 2, "{plan}");
}

#[test]
fn parts_share_the_types_of_patterns() {
    let world = army(300);
    let expected = model(&world, |units, _| {
        let rich = |range| count(units, |it| it.gold.is_some() && it.gap < range);
        let near = units.iter().filter(|it| it.gold.is_some() && it.gap < 3.0);
        let tags: u64 = near.map(|it| u64::from(it.tag)).sum();
        (
            u64::from(rich(3.0)) * 5,
            tags,
            rich(5.0) as usize * (64 + 8),
        )
    });
    assert_events(&world, SCAN_PRUNE, share_patterns, &expected);
    let plan = tick_by(&world, None, share_patterns()).plan().to_string();
    assert!(plan.contains(" + "), "{plan}");
}

#[test]
fn each_type_and_each_way_to_an_action_keeps_one_row() {
    let world = army(300);
    let expected = model(&world, |units, towers| {
        let all = || units.iter().chain(towers);
        [(nearest_enemy(all()), count(all(), |it| it.gap < 3.0)); 2]
    });
    assert_events(&world, SCAN_PRUNE, scout_twice, expected.as_flattened());
    let outcome = tick_by(&world, Some(Strategy::Scan), scout_twice());
    let rows = outcome
        .plan()
        .loops()
        .iter()
        .map(|it| (it.entity, it.visited));
    let each = [("Unit", 2 * 300 * 300), ("Tower", 2 * 300 * 40)];
    assert_eq!(Vec::from_iter(rows), [each; 2].as_flattened());
}

#[test]
fn sends_to_different_effects_are_split_and_keep_their_order() {
    let world = army(300);
    let expected = model(&world, |units, _| {
        let ally = units.iter().find(|it| it.is_ally && it.gap < 6.0);
        (count(units, |it| it.gap < 2.0), ally.map(|it| it.tag))
    });
    assert_events(&world, SCAN_PRUNE, || (jostle(), report()), &expected);
    let plan = tick_by(&world, None, (jostle(), report()))
        .plan()
        .to_string();
    assert!(plan.contains(" + "), "{plan}");
}
