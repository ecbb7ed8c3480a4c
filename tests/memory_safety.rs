//! Small worlds that between them reach every `unsafe` block. `.ci/miri` runs them under Miri,
//! where the runtime uses threads from a few dozen entities on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use sgl::glam::Vec2;
use sgl::{Id, Ref, Strategy, World, sgl};

/// Outside Miri, it takes this many times as many entities to reach the same code.
const SCALE: u32 = if cfg!(miri) { 1 } else { 128 };

#[sgl::entity]
struct Ant {
    x: f32,
    number: u32,
    name: String,
    friend: Option<Id<Ant>>,
    #[effect(sum)]
    nudges: u32,
    #[effect(collect)]
    heard: Vec<String>,
}

fn colony(count: u32) -> World {
    let (mut world, mut friend) = (World::new(), None);
    for number in 0..count {
        friend = Some(world.spawn(Ant {
            x: number as f32,
            number,
            name: number.to_string(),
            friend,
        }));
    }
    world
}

fn on_two_threads(work: impl FnOnce() + Send) {
    if cfg!(feature = "parallel") {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
        pool.unwrap().install(work);
    } else {
        work();
    }
}

#[test]
fn columns_own_their_values_through_removal_and_reordering() {
    sgl! {
        script cull() for Ant {
            if self.number % 3 == 0 {
                world.despawn(self.id());
            }
            world.emit(self.name.clone());
        }

        script fail() for Ant {
            assert!(self.name != "5");
        }
    }
    let mut world = colony(8);
    let second = world.ids::<Ant>()[1];
    assert_eq!(world.despawn(second).unwrap().name, "1");
    let before = world.clone();
    assert!(catch_unwind(AssertUnwindSafe(|| world.tick(fail()))).is_err());
    assert_eq!(world.columns::<Ant>().name, before.columns::<Ant>().name);

    assert_eq!(
        world.tick(cull()).events::<String>(),
        ["0", "2", "3", "4", "5", "6", "7"]
    );
    assert_eq!(world.columns::<Ant>().name, ["2", "4", "5", "7"]);
    world.clone_from(&before);
    assert_eq!(world.len::<Ant>(), 7);

    // Removing the oldest leaves room at the front, which later spawns take back.
    for _ in 0..12 {
        world.tick(());
        let oldest = world.despawn(world.ids::<Ant>()[0]).unwrap();
        world.spawn(oldest);
    }
    world.tick(());
    assert_eq!(
        world.columns::<Ant>().name,
        ["6", "7", "0", "2", "3", "4", "5"]
    );
}

#[test]
fn threads_send_and_update_without_racing() {
    sgl! {
        script nudge_self() for Ant {
            self.nudges <- 1;
        }

        script greet() for Ant {
            self.friend.nudges <- 2;
            self.friend.heard <- self.name.clone();
        }

        update listen() for Ant {
            self.number = self.nudges;
            self.name = self.heard.concat();
        }
    }
    on_two_threads(|| {
        let count = 130 * SCALE as usize;
        let mut world = colony(count as u32);
        world.tick((nudge_self(), greet(), listen()));
        let ants = world.columns::<Ant>();
        assert_eq!(ants.number, [vec![3; count - 1], vec![1]].concat());
        assert!((1..count).all(|next| ants.name[next - 1] == next.to_string()));
    });
}

#[test]
fn lanes_list_matches_and_send_to_elements() {
    sgl! {
        script tell() for Ant {
            for a in Ant {
                if (a.x - self.x) * (a.x - self.x) * 2.0 < 3.0 {
                    a.heard <- self.name.clone();
                }
            }
        }

        script nudge() for Ant {
            for a in Ant {
                if (a.x - self.x).abs() < 1.5 {
                    a.nudges <- 1;
                }
            }
        }

        update count() for Ant {
            self.number = self.nudges + self.heard.len() as u32;
        }
    }
    on_two_threads(|| {
        let mut world = colony(64 * SCALE);
        world.force_strategy(Some(Strategy::Prune));
        let outcome = world.tick((tell(), nudge(), count()));
        let plan = outcome.plan();
        assert!(plan.loops().iter().all(|it| it.vectorised), "{plan}");
        let inner = vec![6; 64 * SCALE as usize - 2];
        assert_eq!(
            world.columns::<Ant>().number,
            [&[4], &inner[..], &[4]].concat()
        );
    });
}

#[test]
fn every_strategy_runs_in_lanes() {
    sgl! {
        script count() for Ant {
            let range = 1.5 + self.x * 0.0;
            accum near: u32 with sum, last with argmax over a in Ant {
                if (a.x - self.x).abs() < range {
                    near <- 1;
                    last <- a.name by a.x;
                }
            }
            world.emit((near, last.unwrap().clone()));
        }

        script closest() for Ant {
            accum closest with argmin over a in Ant {
                if a != self {
                    closest <- a.number by Vec2::splat(a.x).distance(Vec2::splat(self.x));
                }
            }
            world.emit(closest.unwrap());
        }
    }
    on_two_threads(|| {
        for (strategy, ants) in [
            (Strategy::Scan, 32),
            (Strategy::Prune, 64 * SCALE),
            (Strategy::Aggregate, 32),
        ] {
            let mut world = colony(ants);
            world.force_strategy(Some(strategy));
            let outcome = world.tick(count());
            let report = &outcome.plan().loops()[0];
            assert_eq!((report.strategy, report.vectorised), (strategy, true));
            let expected: Vec<_> = (0..ants)
                .map(|at| {
                    (
                        2 + u32::from(at > 0 && at < ants - 1),
                        (at + 1).min(ants - 1).to_string(),
                    )
                })
                .collect();
            assert_eq!(outcome.events::<(u32, String)>(), expected);
        }
        let mut world = colony(32);
        world.force_strategy(Some(Strategy::Nearest));
        let outcome = world.tick(closest());
        let report = &outcome.plan().loops()[0];
        assert_eq!(
            (report.strategy, report.vectorised),
            (Strategy::Nearest, true)
        );
        assert_eq!(
            outcome.events::<u32>(),
            [1].into_iter().chain(0..31).collect::<Vec<_>>()
        );
    });
}

/// With AVX2 this exchanges the halves of a tile's lanes.
#[test]
fn lanes_take_totals_from_a_grid() {
    sgl! {
        script count() for Ant {
            accum near: u32 with sum over a in Ant {
                if (a.x - self.x).abs() < 1.5 {
                    near <- 1;
                }
            }
            world.emit(near);
        }
    }
    let ants = 64 * SCALE;
    let mut world = colony(ants);
    world.force_strategy(Some(Strategy::Prune));
    let outcome = world.tick(count());
    assert!(outcome.plan().loops()[0].vectorised);
    assert_eq!(outcome.events::<u32>().iter().sum::<u32>(), 3 * ants - 2);
}

#[test]
fn no_asker_sees_a_borrow_of_another() {
    sgl! {
        action remember(me: Ref<'_, Ant>) {
            let local = me.name.repeat(2);
            accum slot with first over _a in Ant {
                slot <- Arc::new(OnceLock::<&str>::new());
            }
            world.emit(slot.unwrap().get_or_init(|| local.as_str()).to_string());
        }

        script remember_all() for Ant {
            do remember(self);
        }
    }
    let mut world = colony(4);
    world.force_strategy(Some(Strategy::Aggregate));
    let outcome = world.tick(remember_all());
    assert_eq!(outcome.plan().loops()[0].strategy, Strategy::Aggregate);
    assert_eq!(outcome.events::<String>(), ["00", "11", "22", "33"]);
}

#[test]
fn a_transaction_moves_its_entities_out_and_back_even_if_it_panics() {
    #[sgl::entity]
    #[repr(Rust, packed)]
    struct Crumb {
        size: u8,
        label: Box<u64>,
    }
    sgl! {
        transaction rename(ant: &mut Ant, friend: Option<&mut Ant>, crumb: &Crumb, last: u32) {
            ant.name = format!("{} of {}", ant.name, { crumb.size });
            // These move the columns that the two were taken from.
            for number in 100..110 {
                world.spawn(Ant {
                    x: 0.0,
                    number,
                    name: "egg".into(),
                    friend: None,
                });
            }
            if let Some(friend) = friend {
                std::mem::swap(&mut ant.name, &mut friend.name);
                world.despawn(friend.id());
            }
            assert!(ant.number < last);
        }

        script ask(last: u32) for Ant {
            request rename(self, self.friend, world.single::<Crumb>(), last);
        }
    }
    let mut world = colony(3);
    let label = Box::new(1);
    world.spawn(Crumb { size: 7, label });
    let mut broken = world.clone();
    world.tick(ask(3));
    assert_eq!(world.columns::<Ant>().name[..2], ["0 of 7", "egg"]);
    assert!(catch_unwind(AssertUnwindSafe(|| broken.tick(ask(1)))).is_err());
    assert_eq!(broken.columns::<Ant>().name[..3], ["1 of 7", "0 of 7", "2"]);
}
