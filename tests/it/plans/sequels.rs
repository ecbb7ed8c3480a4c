//! Askers are only run again to see where they go after a loop if the script leaves that open.

use std::cell::Cell;

use sgl::{Ref, Step, Strategy, World, sgl};

use crate::support::{Rng, assert_same, by_id, tick_by, world_of};

const UNITS: u32 = 400;

#[sgl::entity]
struct Unit {
    x: i32,
    kind: i32,
}

#[sgl::entity]
struct Rock {
    x: i32,
}

thread_local! {
    /// A world this small is ticked on one thread.
    static STARTS: Cell<u32> = const { Cell::new(0) };
}

fn note_start() {
    STARTS.set(STARTS.get() + 1);
}

sgl! {
    script in_a_row() for Unit {
        note_start();
        if self.kind == 0 {
            return;
        }
        accum a: i32 with sum over u in Unit {
            if (u.x - self.x).abs() < 3 {
                a <- 1;
            }
        }
        // Some askers pass this one by, and are at the next before the others.
        accum b: i32 with sum over u in Unit {
            if self.kind == 1 && (u.x - self.x).abs() < 4 {
                b <- 10;
            }
        }
        accum c: i32 with sum over u in (Unit, Rock) {
            if (u.x - self.x).abs() < 5 {
                c <- 100;
            }
        }
        world.emit(a + b + c);
    }

    script with_locals() for Unit {
        note_start();
        let range = 2 + self.kind;
        if self.kind % 2 == 0 {
            accum a: i32 with sum over u in Unit {
                if (u.x - self.x).abs() < range {
                    a <- 1;
                }
            }
            world.emit(a);
        } else {
            let weight = i64::from(self.x);
            accum b: i64 with sum over u in Rock {
                if (u.x - self.x).abs() < range {
                    b <- weight;
                }
            }
            world.emit(b as i32);
        }
    }

    script in_branches() for Unit {
        note_start();
        match self.kind {
            0 => {
                accum a: i32 with sum over u in Unit {
                    if (u.x - self.x).abs() < 3 {
                        a <- 1;
                    }
                } in {
                    world.emit(a);
                }
            }
            1 => {
                accum a: i32 with sum over u in Unit {
                    if (u.x - self.x).abs() < 4 {
                        a <- 1;
                    }
                }
                world.emit(a);
            }
            _ => {
                accum a: i32 with sum over u in Unit {
                    if (u.x - self.x).abs() < 5 {
                        a <- 1;
                    }
                }
                world.emit(a);
            }
        }
    }

    // Each later loop would divide by zero for an asker that has left.
    script with_exits() for Unit {
        'search: {
            accum a: i32 with sum over u in Unit {
                if (u.x - self.x).abs() < 3 {
                    a <- 1;
                }
            } in {
                world.emit(a);
                if self.kind == 1 {
                    return;
                }
            }
            accum b: i32 with sum over u in Unit {
                if (u.x - self.x).abs() < 4 {
                    b <- 6 / (self.kind - 1);
                }
            }
            world.emit(b);
            if self.kind == 2 {
                break 'search;
            }
            accum c: i32 with sum over u in Unit {
                if (u.x - self.x).abs() < 5 {
                    c <- 6 / (self.kind - 2);
                }
            }
            world.emit(c);
        }
    }
}

/// Compares the events with `model`, which gets a count of the units within some distance, and one
/// of the rocks. Returns how often the average asker was started.
#[track_caller]
fn starts(
    step: impl Step,
    model: impl Fn(Ref<'_, Unit>, &dyn Fn(i32) -> [i32; 2]) -> Vec<i32>,
) -> f64 {
    let rng = &mut Rng::new(3);
    let mut world: World = world_of((0..UNITS).map(|number| Unit {
        x: rng.int(0, 40),
        // The first asker goes all the way, and so is no guide to the others.
        kind: if number == 0 { 3 } else { rng.int(0, 3) },
    }));
    for _ in 0..UNITS {
        world.spawn(Rock { x: rng.int(0, 40) });
    }
    let (units, rocks) = (world.columns::<Unit>().x, world.columns::<Rock>().x);
    let expected = Vec::from_iter(by_id::<Unit>(&world).into_iter().flat_map(|unit| {
        let count = |xs: &[i32], range| xs.iter().filter(|&x| (x - unit.x).abs() < range).count();
        model(unit, &|range| {
            [units, rocks].map(|xs| count(xs, range) as i32)
        })
    }));
    STARTS.set(0);
    let outcome = tick_by(&world, Some(Strategy::Prune), step);
    assert_same(outcome.events::<i32>(), &expected, "against the model");
    let plan = outcome.plan();
    assert!(plan.loops().iter().all(|it| it.vectorised), "{plan}");
    f64::from(STARTS.get()) / f64::from(UNITS)
}

#[test]
fn loops_in_a_row_share_a_survey() {
    let starts = starts(in_a_row(), |unit, near| {
        let gated = if unit.kind == 1 { near(4)[0] * 10 } else { 0 };
        let total = near(3)[0] + gated + (near(5)[0] + near(5)[1]) * 100;
        Vec::from_iter((unit.kind != 0).then_some(total))
    });
    // One survey of all, one of those that come to the gate, the real run, and some samples.
    assert!((2.7..3.1).contains(&starts), "{starts}");
}

#[test]
fn the_last_loop_of_a_branch_needs_no_survey_after_it() {
    let starts = starts(in_branches(), |unit, near| {
        vec![near(3 + unit.kind.min(2))[0]]
    });
    assert!((2.0..2.3).contains(&starts), "{starts}");
}

#[test]
fn one_survey_saves_the_locals_of_askers_that_take_turns_between_loops() {
    let starts = starts(with_locals(), |unit, near| {
        let [units, rocks] = near(2 + unit.kind);
        vec![if unit.kind % 2 == 0 {
            units
        } else {
            rocks * unit.x
        }]
    });
    assert!((2.0..2.3).contains(&starts), "{starts}");
}

#[test]
fn an_asker_that_leaves_between_two_loops_stays_out_of_the_second() {
    starts(with_exits(), |unit, near| {
        let mut events = vec![near(3)[0]];
        if unit.kind != 1 {
            events.push(near(4)[0] * (6 / (unit.kind - 1)));
            events.extend((unit.kind != 2).then(|| near(5)[0] * (6 / (unit.kind - 2))));
        }
        events
    });
}
