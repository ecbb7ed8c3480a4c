//! Several scripts are planned at once, and that shows in no result or plan.

use std::sync::atomic::{AtomicBool, Ordering};

use sgl::glam::Vec2;
use sgl::{Outcome, Step, Strategy, World, sgl};

use crate::support::{Rng, assert_panics, assert_same, by_id, on_threads, world_of};

#[sgl::entity]
struct Cow {
    pos: Vec2,
    herd: u8,
    felt: f32,
    #[effect(sum)]
    pull: f32,
}

#[sgl::entity]
struct Dog {
    pos: Vec2,
}

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

sgl! {
    script count(range: f32) for Cow {
        accum near: u32 with sum over c in Cow {
            if c.herd == self.herd && self.pos.distance(c.pos) < range {
                near <- 1;
            }
        }
        world.emit(near);
    }

    // The bits of a float sum show the order of the index, and that of the scripts.
    script graze(range: f32) for Cow {
        accum pull: f32 with sum over c in Cow {
            if c.herd != self.herd && self.pos.distance(c.pos) < range {
                pull <- c.pos.x;
            }
        }
        self.pull <- pull;
    }

    script nudge() for Cow {
        for c in Cow {
            if self.pos.distance(c.pos) < 1.0 {
                c.pull <- self.pos.y;
            }
        }
    }

    script watch(range: f32) for (Dog, Cow) {
        accum near: u32 with sum over c in Cow {
            if self.pos.x < 9.0 && self.pos.distance(c.pos) < range {
                near <- 1;
            }
        }
        world.emit(u64::from(near));
    }

    script bark(range: f32) for Dog {
        for c in Cow {
            if self.pos.distance(c.pos) < range {
                c.pull <- 0.1;
            }
        }
    }

    script pick(least: f32) for Cow {
        accum near: u32 with sum over c in Cow {
            if c.pos.x > least && c.herd == self.herd && self.pos.distance(c.pos) < 2.0 {
                near <- 1;
            }
        }
        world.emit(near);
    }

    script fence(half: Vec2) for Cow {
        accum near: f32 with sum over c in Cow {
            let way = (c.pos - self.pos).abs();
            if way.x < half.x && way.y < half.y {
                near <- c.pos.x * self.pos.x;
            }
        }
        world.emit(near);
    }

    // Its askers have too many matches for lanes to list, and so search the grid one at a time.
    script stare() for Dog {
        for c in Cow {
            if c.felt * self.pos.x < 1.0 {
                accum dogs: u32 with sum over d in Dog {
                    if d.pos.distance(c.pos) < 0.5 {
                        dogs <- 1;
                    }
                }
                if self.pos.distance(c.pos) < 15.0 {
                    world.emit(dogs);
                }
            }
        }
    }

    script glance() for Dog {
        for _ in 0..1 {
            for c in Cow {
                if self.pos.distance(c.pos) < 15.0 && c.felt > self.pos.x {
                    world.emit(0_u8);
                }
            }
        }
    }

    script earlier() for Cow {
        accum near: u32 with sum over c in Cow {
            if self.pos.distance(c.pos) < 1.0 {
                near <- 1;
            }
        }
        world.emit(near > 0 && HAS_STARTED.load(Ordering::Relaxed));
    }

    script later() for Cow {
        HAS_STARTED.store(true, Ordering::Relaxed);
        for c in Cow {
            if self.pos.distance(c.pos) < 0.1 {
                c.pull <- 1.0;
            }
        }
    }

    script stumble() for Cow {
        accum near: u32 with sum over c in Cow {
            if self.pos.distance(c.pos) < 1.0 {
                near <- 1 / u32::from(c.herd);
            }
        }
        world.emit(near);
    }

    update amble() for Cow {
        self.felt += self.pull;
        self.pos += Vec2::new(world.random(), world.random()) - 0.5;
    }
}

fn pasture() -> World {
    let rng = &mut Rng::new(5);
    let mut world = world_of((0..2100).map(|_| Cow {
        pos: rng.point(50.0),
        herd: rng.pick(&[0, 1]),
        felt: 0.0,
    }));
    for _ in 0..300 {
        world.spawn(Dog {
            pos: rng.point(50.0),
        });
    }
    world
}

fn tick_on(threads: usize, world: &mut World, steps: impl Step) -> Outcome {
    on_threads(threads, || world.tick(steps))
}

#[test]
fn only_several_threads_plan_a_script_before_an_earlier_one_has_run() {
    for threads in [1, 2] {
        HAS_STARTED.store(false, Ordering::Relaxed);
        let outcome = tick_on(threads, &mut pasture(), (earlier(), later(), amble()));
        assert_eq!(
            outcome.events::<bool>()[0],
            threads > 1 && cfg!(feature = "parallel")
        );
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits_and_plans() {
    let steps = || {
        let herding = (watch(2.0), bark(3.0), bark(1.0));
        (
            count(4.0),
            graze(4.0),
            graze(1.5),
            nudge(),
            herding,
            amble(),
        )
    };
    let (mut alone, mut shared) = (pasture(), pasture());
    for threads in [2, 3, 8] {
        let cows = by_id::<Cow>(&alone);
        let counts = Vec::from_iter(cows[..50].iter().map(|cow| {
            let near = cows
                .iter()
                .filter(|it| it.herd == cow.herd && cow.pos.distance(it.pos) < 4.0);
            near.count() as u32
        }));
        let expected = tick_on(1, &mut alone, steps());
        let outcome = tick_on(threads, &mut shared, steps());
        assert_same(&outcome.events::<u32>()[..50], &counts, "against the model");
        assert_eq!(outcome.plan(), expected.plan());
        assert_same(outcome.events::<u64>(), expected.events(), "watches");
        let felt = [&shared, &alone].map(|world| world.columns::<Cow>().felt);
        assert_same(felt[0], felt[1], &format!("on {threads} threads"));
    }
}

fn indexed(outcome: &Outcome) -> Vec<u64> {
    Vec::from_iter(outcome.plan().loops().iter().map(|it| it.indexed))
}

#[test]
fn each_use_of_a_script_has_its_own_elements_and_equal_ones_share() {
    let mut world = pasture();
    let counts = [10.0, 30.0].map(|least| {
        let all = world.iter::<Cow>();
        all.filter(|cow| cow.pos.x > least).count() as u64
    });
    for threads in [1, 2, 4] {
        let outcome = tick_on(threads, &mut world, [pick(10.0), pick(30.0), pick(10.0)]);
        assert_eq!(indexed(&outcome), [counts[0], counts[1], 0]);
    }
}

#[test]
fn many_grids_over_still_elements_are_all_kept() {
    let mut world = pasture();
    let steps = [0.2, 0.4, 0.7, 1.0, 1.5, 2.5, 4.0].map(|width| fence(Vec2::new(width, 1.0)));
    assert_eq!(indexed(&tick_on(2, &mut world, steps)), [2100; 7]);
    assert_eq!(indexed(&tick_on(2, &mut world, steps)), [0; 7]);
}

#[test]
fn what_another_script_adds_to_a_shared_grid_changes_no_plan() {
    let mut warm = pasture();
    warm.force_strategy(Some(Strategy::Prune));
    let mut cold = warm.clone();
    warm.tick(glance());
    let [warm, cold] = [warm.tick(stare()), cold.tick(stare())];
    assert_eq!(indexed(&warm)[0], 0, "the grid is shared:\n{}", warm.plan());
    let work =
        |it: &Outcome| Vec::from_iter(it.plan().loops().iter().map(|it| (it.runs, it.visited)));
    assert_eq!(work(&warm), work(&cold));
}

#[test]
fn scripts_with_few_askers_share_an_index_whatever_their_ranges() {
    let outcome = pasture().tick((bark(1.0), bark(2.5), bark(7.0), amble()));
    assert_eq!(indexed(&outcome), [2100, 0, 0]);
}

#[test]
fn a_panic_while_planning_leaves_the_world_unchanged() {
    let mut world = pasture();
    assert_panics(&["divide by zero"], || {
        tick_on(2, &mut world, (nudge(), stumble(), amble()))
    });
    let mut fresh = pasture();
    for world in [&mut world, &mut fresh] {
        tick_on(2, world, (nudge(), graze(2.0), amble()));
    }
    assert_eq!(world.columns::<Cow>().felt, fresh.columns::<Cow>().felt);
}
