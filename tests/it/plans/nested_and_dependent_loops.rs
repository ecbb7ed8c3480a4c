//! A script is run again and again while its loops are planned. None of that may show.

use sgl::glam::Vec2;
use sgl::{Ref, Strategy, Torus, World, sgl};

use crate::support::{
    EVERY_STRATEGY, Rng, SCAN_NEAREST, SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, assert_same,
    by_id, forced_then_free, model, thin_out, world_of,
};

#[sgl::entity]
struct Bee {
    pos: Vec2,
    hive: u8,
    load: u32,
}

fn swarm() -> World {
    let rng = &mut Rng::new(6);
    let mut world = world_of((0..120).map(|_| Bee {
        pos: rng.point(20.0).round(),
        hive: rng.below(3) as u8,
        load: rng.below(50) as u32 + 1,
    }));
    thin_out::<Bee>(&mut world, rng);
    world
}

/// What `answer` gives for each bee, in order.
fn each<T>(world: &World, answer: impl Fn(Ref<Bee>, &[Ref<Bee>]) -> T) -> Vec<T> {
    let all = by_id::<Bee>(world);
    all.iter().map(|&me| answer(me, &all)).collect()
}

fn near<'a, 'w>(at: Vec2, all: &'a [Ref<'w, Bee>]) -> impl Iterator<Item = &'a Ref<'w, Bee>> {
    all.iter().filter(move |u| at.distance(u.pos) < 4.0)
}

#[test]
fn an_inner_for_each_feeds_an_outer_accumulator_that_a_later_loop_needs() {
    sgl! {
        script forage() for Bee {
            accum total: u32 with sum over step in [Vec2::ZERO, Vec2::X] {
                for u in Bee {
                    if (self.pos + step).distance(u.pos) < 4.0 {
                        total <- u.load;
                    }
                }
            }
            let limit = 5000 / total;
            accum lighter: u32 with sum over u in Bee {
                if u.load < limit {
                    lighter <- u.load * self.load;
                }
            }
            world.emit(lighter);
        }
    }
    let world = swarm();
    let expected = each(&world, |me, all| -> u32 {
        let total: u32 = near(me.pos, all)
            .chain(near(me.pos + Vec2::X, all))
            .map(|u| u.load)
            .sum();
        all.iter()
            .filter(|u| u.load < 5000 / total)
            .map(|u| u.load * me.load)
            .sum()
    });
    assert_events(&world, SCAN_PRUNE, forage, &expected);
}

#[test]
fn askers_reach_loops_in_different_orders() {
    sgl! {
        script wander() for Bee {
            for turn in 0..3 {
                if (turn + self.hive).is_multiple_of(2) {
                    accum total: u32 with sum over u in Bee {
                        if self.pos.distance(u.pos) < 4.0 {
                            total <- u.load;
                        }
                    }
                    world.emit(total);
                } else {
                    accum total: u32 with sum over u in Bee {
                        if u.hive == turn {
                            total <- u.load;
                        }
                    }
                    world.emit(total);
                }
            }
        }
    }
    let world = swarm();
    let expected = each(&world, |me, all| {
        [0, 1, 2].map(|turn| match (turn + me.hive) % 2 {
            0 => near(me.pos, all).map(|u| u.load).sum::<u32>(),
            _ => all.iter().filter(|u| u.hive == turn).map(|u| u.load).sum(),
        })
    });
    assert_events(&world, UP_TO_AGGREGATE, wander, expected.as_flattened());
}

#[test]
fn an_action_does_itself_from_inside_a_search() {
    sgl! {
        action follow(from: Ref<'_, Bee>, hops: u32) {
            accum next with argmin over u in Bee {
                if u.load > from.load {
                    next <- u by from.pos.distance(u.pos);
                }
            }
            match next {
                Some(next) if hops > 0 => do follow(next, hops - 1),
                _ => world.emit(from.load),
            }
        }

        action spread(from: Ref<'_, Bee>) {
            world.emit(from.load);
            for u in Bee {
                if u.load > from.load && from.pos.distance(u.pos) < 4.0 {
                    do spread(u);
                }
            }
        }

        script climb() for Bee {
            do follow(self, 5);
        }
        script gossip() for Bee {
            if self.load > 30 {
                do spread(self);
            }
        }
    }
    fn followed(from: Ref<Bee>, all: &[Ref<Bee>], hops: u32) -> u32 {
        let heavier = all.iter().filter(|u| u.load > from.load);
        match model::argmin(heavier.map(|&u| (u, from.pos.distance(u.pos))).collect()) {
            Some(next) if hops > 0 => followed(next, all, hops - 1),
            _ => from.load,
        }
    }
    fn told(from: Ref<Bee>, all: &[Ref<Bee>]) -> Vec<u32> {
        let further = near(from.pos, all)
            .filter(|u| u.load > from.load)
            .flat_map(|&u| told(u, all));
        [from.load].into_iter().chain(further).collect()
    }
    let world = swarm();
    assert_events(
        &world,
        SCAN_NEAREST,
        climb,
        &each(&world, |me, all| followed(me, all, 5)),
    );
    let expected = each(&world, |me, all| {
        if me.load > 30 {
            told(me, all)
        } else {
            Vec::new()
        }
    });
    assert_events(&world, SCAN_PRUNE, gossip, &expected.concat());
}

#[test]
fn one_element_may_send_several_times_and_its_first_send_wins_a_tie() {
    sgl! {
        script rank() for Bee {
            accum best with argmax, top with largest(3), start with first, least with min
            over u in Bee {
                if self.pos.distance(u.pos) < 4.0 {
                    best <- u.load by u.hive;
                    best <- u.load + 100 by u.hive.max(1);
                    top <- u.load by u.hive;
                    top <- u.load + 100 by u.hive;
                    if u.hive == 0 {
                        start <- 0;
                    }
                    start <- u.load;
                    least <- u.load;
                    least <- 60 - u.load;
                }
            }
            accum again with argmax over u in Bee {
                if self.pos.distance(u.pos) < 4.0 {
                    again <- u.load by u.hive;
                    again <- u.load + 100 by u.hive.max(1);
                }
            }
            assert_eq!(again, best);
            world.emit((best, top, start, least));
        }
    }
    let world = swarm();
    let expected = each(&world, |me, all| {
        let twice = |floor| {
            near(me.pos, all)
                .flat_map(|u| [(u.load, u.hive), (u.load + 100, u.hive.max(floor))])
                .collect()
        };
        let start = near(me.pos, all)
            .next()
            .map(|u| if u.hive == 0 { 0 } else { u.load });
        let least = near(me.pos, all).map(|u| u.load.min(60 - u.load)).min();
        (
            model::argmax(twice(1)),
            model::largest(3)(twice(0)),
            start,
            least,
        )
    });
    assert_events(&world, UP_TO_AGGREGATE, rank, &expected);
}

#[test]
fn each_asker_may_have_its_own_torus() {
    sgl! {
        script look() for Bee {
            let torus = Torus::new(Vec2::splat(8.0 + f32::from(self.hive) * 5.0));
            accum total: u32 with sum over u in Bee {
                if torus.distance(self.pos, u.pos) < 3.0 {
                    total <- u.load;
                }
            }
            accum nearest with argmin over u in Bee {
                if u != self {
                    nearest <- u.load by torus.distance(self.pos, u.pos);
                }
            }
            world.emit((total, nearest));
        }
    }
    let mut world = swarm();
    let expected = each(&world, |me, all| {
        let gap = |u: &Ref<Bee>| {
            Torus::new(Vec2::splat(8.0 + f32::from(me.hive) * 5.0)).distance(me.pos, u.pos)
        };
        let others = all.iter().filter(|u| u.id() != me.id());
        (
            all.iter()
                .filter(|u| gap(u) < 3.0)
                .map(|u| u.load)
                .sum::<u32>(),
            model::argmin(others.map(|u| (u.load, gap(u))).collect()),
        )
    });
    for strategy in forced_then_free(EVERY_STRATEGY) {
        world.force_strategy(strategy);
        assert_same(
            world.tick(look()).events(),
            &expected,
            &format!("under {strategy:?}"),
        );
    }
}

#[test]
fn inner_loops_aggregate_and_search() {
    sgl! {
        script scout() for Bee {
            for other in Bee {
                if other.load == self.load {
                    accum total: u32 with sum over u in Bee {
                        if other.pos.distance(u.pos) < 4.0 {
                            total <- u.load;
                        }
                    }
                    accum nearest with argmin over u in Bee {
                        if u.hive != other.hive {
                            nearest <- u.load by other.pos.distance(u.pos);
                        }
                    }
                    world.emit((total, nearest));
                }
            }
        }
    }
    let mut world = swarm();
    let expected = each(&world, |me, all| {
        let twins = all
            .iter()
            .filter(|other| other.load == me.load)
            .map(|other| {
                let rivals = all
                    .iter()
                    .filter(|u| u.hive != other.hive)
                    .map(|u| (u.load, other.pos.distance(u.pos)));
                (
                    near(other.pos, all).map(|u| u.load).sum::<u32>(),
                    model::argmin(rivals.collect()),
                )
            });
        twins.collect::<Vec<_>>()
    });
    for (strategy, at) in [(Strategy::Aggregate, 1), (Strategy::Nearest, 2)] {
        world.force_strategy(Some(strategy));
        let outcome = world.tick(scout());
        assert_eq!(outcome.plan().loops()[at].strategy, strategy);
        assert_same(
            outcome.events(),
            &expected.concat(),
            &format!("under {strategy:?}"),
        );
    }
}
