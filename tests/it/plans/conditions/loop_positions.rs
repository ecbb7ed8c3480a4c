//! Shapes wherever a loop may stand: for-each, nested, in an action, over several types.

use sgl::glam::Vec2;
use sgl::{Id, Ref, Strategy, World, sgl};

use crate::support::{
    Rng, SCAN_NEAREST, SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, by_id, model, thin_out, tick_by,
};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    team: u8,
    tag: u32,
    #[effect(collect)]
    hit_by: Vec<u32>,
}

#[sgl::entity]
struct Tower {
    tag: u32,
    team: u8,
    pos: Vec2,
    #[effect(collect)]
    hit_by: Vec<u32>,
}

const RANGE: f32 = 5.0;

fn field() -> World {
    let rng = &mut Rng::new(3);
    let mut world = World::new();
    for tag in 0..200 {
        let (pos, team) = (rng.point(30.0).round(), rng.below(2) as u8);
        if rng.one_in(4) {
            world.spawn(Tower { tag, team, pos });
        } else {
            world.spawn(Unit { pos, team, tag });
        }
    }
    thin_out::<Unit>(&mut world, rng);
    thin_out::<Tower>(&mut world, rng);
    world
}

/// A unit or a tower, for the models.
#[derive(Clone, Copy)]
struct Piece {
    pos: Vec2,
    team: u8,
    tag: u32,
}

impl Piece {
    fn sees(&self, other: &Piece) -> bool {
        self.pos.distance(other.pos) <= RANGE
    }
    fn attacks(&self, other: &Piece) -> bool {
        self.sees(other) && self.team != other.team
    }
}

fn units(world: &World) -> Vec<Piece> {
    by_id::<Unit>(world)
        .iter()
        .map(|u| Piece {
            pos: u.pos,
            team: u.team,
            tag: u.tag,
        })
        .collect()
}

fn units_then_towers(world: &World) -> Vec<Piece> {
    let towers = by_id::<Tower>(world).into_iter().map(|t| Piece {
        pos: t.pos,
        team: t.team,
        tag: t.tag,
    });
    units(world).into_iter().chain(towers).collect()
}

fn pairs(pieces: &[Piece], keep: impl Fn(&Piece, &Piece) -> bool) -> Vec<(Piece, Piece)> {
    let all = pieces
        .iter()
        .flat_map(|&a| pieces.iter().map(move |&b| (a, b)));
    all.filter(|(a, b)| keep(a, b)).collect()
}

sgl! {
    script nested_ifs() for Unit {
        #[indexed(ball)]
        for u in Unit {
            if u.team != self.team {
                let d = self.pos.distance(u.pos);
                if d <= RANGE {
                    world.emit((self.tag, u.tag));
                }
            }
        }
    }

    script else_branch() for Unit {
        for u in Unit {
            if u.team == self.team {
            } else if self.pos.distance(u.pos) <= RANGE {
                world.emit((self.tag, u.tag));
            }
        }
    }

    script let_chain() for Unit {
        for u in Unit {
            if u.team != self.team
                && let Some(tag) = u.tag.checked_add(0)
                && self.pos.distance(u.pos) <= RANGE
            {
                world.emit((self.tag, tag));
            }
        }
    }

    script from_one_asker() {
        for a in Unit {
            if a.tag < u32::MAX {
                #[indexed(ball)]
                for b in Unit {
                    if a.team != b.team && a.pos.distance(b.pos) <= RANGE {
                        world.emit((a.tag, b.tag));
                    }
                }
            }
        }
    }

    action spot(by: Ref<'_, Unit>, range: f32) {
        #[indexed(ball)]
        for u in Unit {
            if u.team != by.team && by.pos.distance(u.pos) <= range {
                world.emit((by.tag, u.tag));
            }
        }
    }

    script through_an_action() for Unit {
        do spot(self, RANGE);
    }
}

#[test]
fn events_come_in_reference_order_however_the_loop_is_written() {
    let world = field();
    let expected: Vec<_> = pairs(&units(&world), Piece::attacks)
        .iter()
        .map(|(a, b)| (a.tag, b.tag))
        .collect();
    assert!(expected.len() > 100);
    assert_events(&world, SCAN_PRUNE, nested_ifs, &expected);
    assert_events(&world, SCAN_PRUNE, else_branch, &expected);
    assert_events(&world, SCAN_PRUNE, let_chain, &expected);
    assert_events(&world, SCAN_PRUNE, from_one_asker, &expected);
    assert_events(&world, SCAN_PRUNE, through_an_action, &expected);
}

sgl! {
    script volley() for (Unit, Tower) {
        for u in (Unit, Tower) {
            if u.team != self.team && self.pos.distance(u.pos) <= RANGE {
                u.hit_by <- self.tag;
            }
        }
    }

    update report_hits() for (Unit, Tower) {
        world.emit(self.hit_by.clone());
    }

    script census() for (Unit, Tower) {
        accum total: u32 with sum, oldest: Option<u32> with first over u in (Unit, Tower) {
            if self.pos.distance(u.pos) <= RANGE {
                total <- u.tag;
                oldest <- u.tag;
            }
        }
        world.emit((total, oldest));
    }

    script closest() for (Unit, Tower) {
        accum best with smallest(4) over u in (Unit, Tower) {
            if u.team != self.team {
                best <- u.tag by self.pos.distance(u.pos);
            }
        }
        world.emit(best);
    }
}

#[test]
fn several_types_ask_and_are_visited_in_the_order_written() {
    let world = field();
    let all = units_then_towers(&world);
    let tags = |keep: &dyn Fn(&Piece) -> bool| -> Vec<u32> {
        all.iter().filter(|p| keep(p)).map(|p| p.tag).collect()
    };

    let hits: Vec<_> = all
        .iter()
        .map(|target| tags(&|p| p.attacks(target)))
        .collect();
    assert_events(&world, SCAN_PRUNE, || (volley(), report_hits()), &hits);

    let seen = all.iter().map(|asker| tags(&|p| asker.sees(p)));
    let totals: Vec<_> = seen
        .map(|tags| (tags.iter().sum::<u32>(), tags.first().copied()))
        .collect();
    assert_events(&world, UP_TO_AGGREGATE, census, &totals);

    let nearest = all.iter().map(|asker| {
        let enemies = all.iter().filter(|p| p.team != asker.team);
        model::smallest(4)(
            enemies
                .map(|p| (p.tag, asker.pos.distance(p.pos)))
                .collect(),
        )
    });
    assert_events(&world, SCAN_NEAREST, closest, &nearest.collect::<Vec<_>>());
}

sgl! {
    script friends_of_enemies() for Unit {
        accum total: u64 with sum over enemy in Unit {
            if enemy.team != self.team && self.pos.distance(enemy.pos) <= RANGE {
                for friend in Unit {
                    if friend.team == enemy.team && enemy.pos.distance(friend.pos) <= RANGE {
                        total <- u64::from(friend.tag);
                    }
                }
            }
        }
        world.emit(total);
    }

    script crowded_enemies() for Unit {
        accum total: u64 with sum over enemy in Unit {
            if enemy.team != self.team && self.pos.distance(enemy.pos) <= RANGE {
                accum crowd: u64 with sum over friend in Unit {
                    if friend.team == enemy.team && enemy.pos.distance(friend.pos) <= RANGE {
                        crowd <- u64::from(friend.tag);
                    }
                }
                total <- crowd;
            }
        }
        world.emit(total);
    }
}

#[test]
fn an_inner_loop_asks_about_the_outer_element() {
    let world = field();
    let all = units(&world);
    let crowd = |enemy: &Piece| -> u64 {
        all.iter()
            .filter(|p| p.team == enemy.team && enemy.sees(p))
            .map(|p| u64::from(p.tag))
            .sum()
    };
    let totals: Vec<u64> = all
        .iter()
        .map(|a| all.iter().filter(|e| a.attacks(e)).map(crowd).sum())
        .collect();
    assert_events(&world, SCAN_PRUNE, friends_of_enemies, &totals);
    assert_events(&world, SCAN_PRUNE, crowded_enemies, &totals);
}

sgl! {
    script partly_guarded() for Unit {
        accum near: u32 with sum, enemies: u32 with sum over u in Unit {
            if u.team != self.team {
                enemies <- 1;
                if self.pos.distance(u.pos) <= RANGE {
                    near <- 1;
                }
            }
        }
        world.emit((near, enemies));
    }

    script sent_before_the_skip() for Unit {
        accum near: u32 with sum, enemies: u32 with sum over u in Unit {
            if u.team == self.team {
                continue;
            }
            enemies <- 1;
            if self.pos.distance(u.pos) > RANGE {
                continue;
            }
            near <- 1;
        }
        world.emit((near, enemies));
    }

    script sent_in_the_skip() for Unit {
        accum near: u32 with sum, far: u32 with sum over u in Unit {
            if u.team == self.team {
                continue;
            }
            if self.pos.distance(u.pos) > RANGE {
                far <- 1;
                continue;
            }
            near <- 1;
        }
        world.emit((near, near + far));
    }
}

#[test]
fn only_conditions_that_guard_every_output_may_prune() {
    let world = field();
    let all = units(&world);
    let count = |keep: &dyn Fn(&Piece) -> bool| all.iter().filter(|p| keep(p)).count() as u32;
    let expected: Vec<_> = all
        .iter()
        .map(|a| (count(&|p| a.attacks(p)), count(&|p| p.team != a.team)))
        .collect();
    assert_events(&world, SCAN_PRUNE, partly_guarded, &expected);
    assert_events(&world, SCAN_PRUNE, sent_before_the_skip, &expected);
    assert_events(&world, SCAN_PRUNE, sent_in_the_skip, &expected);

    let mut world = world;
    world.force_strategy(Some(Strategy::Aggregate));
    let outcome = world.tick((partly_guarded(), sent_before_the_skip(), sent_in_the_skip()));
    assert_eq!(outcome.events::<(u32, u32)>(), expected.repeat(3));
}

sgl! {
    script raze() for Tower {
        for u in Unit {
            if u.team != self.team && self.pos.distance(u.pos) <= RANGE {
                world.despawn(u.id());
                world.spawn(Tower {
                    tag: self.tag * 1000 + u.tag,
                    team: self.team,
                    pos: u.pos,
                });
            }
        }
    }
}

#[test]
fn spawns_and_despawns_from_a_pruned_loop_match_a_scan() {
    let results = [Strategy::Scan, Strategy::Prune].map(|strategy| {
        let mut world = field();
        tick_by(&world, Some(strategy), raze());
        world.force_strategy(Some(strategy));
        let outcome = world.tick(raze());
        let built: Vec<u32> = outcome
            .spawned::<Tower>()
            .iter()
            .map(|&id| world.get(id).unwrap().tag)
            .collect();
        let razed: Vec<Id<Unit>> = outcome.despawned().to_vec();
        (built, razed, world.ids::<Unit>().to_vec())
    });
    assert!(results[0].0.len() > 50 && results[0].0.is_sorted());
    assert_eq!(results[0], results[1]);
}

sgl! {
    action count_within(asker: Ref<'_, Unit>, limit: u32) {
        accum n: u32 with sum over u in Unit {
            if u.tag < limit && asker.pos.distance(u.pos) <= RANGE {
                n <- 1;
            }
        }
        world.emit(n);
    }

    script limit_from_an_action() for Unit {
        do count_within(self, self.tag);
    }

    script limit_from_a_local(limit: u32) for Unit {
        let limit = self.tag + limit;
        accum n: u32 with sum over u in Unit {
            if u.tag < limit && self.pos.distance(u.pos) <= RANGE {
                n <- 1;
            }
        }
        world.emit(n);
    }

    script limit_from_a_parameter(limit: u32) for Unit {
        accum n: u32 with sum over u in Unit {
            if u.tag < limit && self.pos.distance(u.pos) <= RANGE {
                n <- 1;
            }
        }
        world.emit(n);
    }
}

#[test]
fn an_index_is_not_reused_where_its_filter_differs() {
    let world = field();
    let all = units(&world);
    let count =
        |a: &Piece, limit: u32| all.iter().filter(|p| p.tag < limit && a.sees(p)).count() as u32;
    let older: Vec<_> = all.iter().map(|a| count(a, a.tag)).collect();
    assert_events(&world, SCAN_PRUNE, limit_from_an_action, &older);
    assert_events(&world, SCAN_PRUNE, || limit_from_a_local(0), &older);

    let twice: Vec<_> = [50, 150]
        .iter()
        .flat_map(|&limit| all.iter().map(move |a| count(a, limit)))
        .collect();
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || (limit_from_a_parameter(50), limit_from_a_parameter(150)),
        &twice,
    );
}
