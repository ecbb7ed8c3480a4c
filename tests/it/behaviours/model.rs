//! Behaviours, compared with the same bodies as `async` Rust that is polled once in each tick.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use sgl::{Step, World, sgl};

use crate::support::{Rng, assert_same, on_threads};

/// A choice that differs by entity, by tick and by `salt`.
fn roll(seed: u32, tick: u64, salt: u32, sides: usize) -> u32 {
    Rng::new(u64::from(seed) << 40 ^ tick << 20 ^ u64::from(salt)).below(sides) as u32
}

/// Who noted what.
type Note = (u32, u32);

#[sgl::entity]
struct Actor {
    seed: u32,
    tangle: Tangle,
    values: Values,
}

sgl! {
    behaviour tangle(now: u64) for Actor in tangle: Tangle {
        let base: u32 = roll(self.seed, now, 0, 5) * 1000;
        'outer: while roll(self.seed, now, 1, 30) > 0 {
            world.emit((self.seed, base + 1));
            if roll(self.seed, now, 2, 3) == 0 {
                wait roll(self.seed, now, 3, 4);
            }
            world.emit((self.seed, base + 2));
            for i in (0..=roll(self.seed, now, 4, 6)).rev().step_by(2) {
                let twice: u32 = i * 2;
                match roll(self.seed, now, 5 + i, 8) {
                    0 => continue,
                    1 => break,
                    2 => continue 'outer,
                    3 => wait 2,
                    4 => {
                        wait until roll(self.seed, now, 20, 2) == 0;
                        if roll(self.seed, now, 21, 20) == 0 {
                            break 'outer;
                        }
                    }
                    5 => loop {
                        world.emit((self.seed, base + 3));
                        if roll(self.seed, now, 22, 3) == 0 {
                            break;
                        }
                        if roll(self.seed, now, 23, 3) == 0 {
                            wait 1;
                        }
                    },
                    _ => {}
                }
                world.emit((self.seed, base + 100 + twice + i));
            }
            if roll(self.seed, now, 24, 40) == 0 {
                return;
            }
            wait until roll(self.seed, now, 25, 4) > 0;
        }
        wait 0;
        world.emit((self.seed, base + 4));
    }

    behaviour values(now: u64) for Actor in values: Values {
        loop {
            let side = roll(self.seed, now, 0, 4);
            let Some(less) = side.checked_sub(1) else {
                wait 2;
                continue;
            };
            for i in 0..5 {
                world.emit((self.seed, less * 10 + i));
                if roll(self.seed, now, 1 + i, 3) == 0 {
                    wait 1;
                    break;
                }
            }
            let found: u32 = loop {
                match roll(self.seed, now, 7, 3) {
                    0 => break now as u32,
                    1 => wait 2,
                    _ => {}
                }
            };
            let (low, high): (u32, u32) = if found % 2 == 0 {
                wait 1;
                (found, now as u32)
            } else {
                (0, found)
            };
            'rest: {
                if low % 4 == 0 {
                    break 'rest;
                }
                wait 3;
            }
            world.emit((self.seed, low * 100 + high));
        }
    }
}

/// One entity of the model.
#[derive(Default)]
struct Run {
    seed: u32,
    now: Cell<u64>,
    stops: Cell<u32>,
    notes: RefCell<Vec<Note>>,
}

impl Run {
    fn roll(&self, salt: u32, sides: usize) -> u32 {
        roll(self.seed, self.now.get(), salt, sides)
    }

    fn note(&self, value: u32) {
        self.notes.borrow_mut().push((self.seed, value));
    }

    async fn wait(&self, runs: u32) {
        self.stops.set(self.stops.get() + 1);
        let end = self.now.get() + u64::from(runs.max(1));
        let poll = |_: &mut Context<'_>| match self.now.get() < end {
            true => Poll::Pending,
            false => Poll::Ready(()),
        };
        std::future::poll_fn(poll).await;
    }

    async fn until(&self, holds: impl Fn() -> bool) {
        while !holds() {
            self.wait(1).await;
        }
    }

    /// Stands before the condition of a `loop` or a `while`.
    async fn lap(&self, stops_at_start: &mut Option<u32>) -> bool {
        if *stops_at_start == Some(self.stops.get()) {
            self.wait(1).await;
        }
        *stops_at_start = Some(self.stops.get());
        true
    }

    async fn tangle(&self) {
        let (base, outer) = (self.roll(0, 5) * 1000, &mut None);
        'outer: while self.lap(outer).await && self.roll(1, 30) > 0 {
            self.note(base + 1);
            if self.roll(2, 3) == 0 {
                self.wait(self.roll(3, 4)).await;
            }
            self.note(base + 2);
            for i in (0..=self.roll(4, 6)).rev().step_by(2) {
                match self.roll(5 + i, 8) {
                    0 => continue,
                    1 => break,
                    2 => continue 'outer,
                    3 => self.wait(2).await,
                    4 => {
                        self.until(|| self.roll(20, 2) == 0).await;
                        if self.roll(21, 20) == 0 {
                            break 'outer;
                        }
                    }
                    5 => {
                        let inner = &mut None;
                        while self.lap(inner).await {
                            self.note(base + 3);
                            if self.roll(22, 3) == 0 {
                                break;
                            }
                            if self.roll(23, 3) == 0 {
                                self.wait(1).await;
                            }
                        }
                    }
                    _ => {}
                }
                self.note(base + 100 + i * 3);
            }
            if self.roll(24, 40) == 0 {
                return;
            }
            self.until(|| self.roll(25, 4) > 0).await;
        }
        self.wait(0).await;
        self.note(base + 4);
    }

    async fn values(&self) {
        let outer = &mut None;
        while self.lap(outer).await {
            let Some(less) = self.roll(0, 4).checked_sub(1) else {
                self.wait(2).await;
                continue;
            };
            for i in 0..5 {
                self.note(less * 10 + i);
                if self.roll(1 + i, 3) == 0 {
                    self.wait(1).await;
                    break;
                }
            }
            let inner = &mut None;
            let found = loop {
                self.lap(inner).await;
                match self.roll(7, 3) {
                    0 => break self.now.get() as u32,
                    1 => self.wait(2).await,
                    _ => {}
                }
            };
            let (mut low, mut high) = (0, found);
            if found % 2 == 0 {
                self.wait(1).await;
                (low, high) = (found, self.now.get() as u32);
            }
            if low % 4 != 0 {
                self.wait(3).await;
            }
            self.note(low * 100 + high);
        }
    }
}

type Task<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Returns the world, and whether each entity's model has ended.
fn compare<S: Step>(
    (actors, ticks): (u32, u64),
    step: impl Fn(u64) -> S,
    model: impl Fn(&Run) -> Task<'_>,
) -> (World, Vec<bool>) {
    let mut world = World::new();
    let runs: Vec<_> = (0..actors)
        .map(|seed| Run {
            seed,
            ..Run::default()
        })
        .collect();
    let mut tasks: Vec<_> = runs.iter().map(|run| Some(model(run))).collect();
    for seed in 0..actors {
        let (tangle, values) = Default::default();
        world.spawn(Actor {
            seed,
            tangle,
            values,
        });
    }
    for now in 0..ticks {
        let mut expected = Vec::new();
        for (run, task) in runs.iter().zip(&mut tasks) {
            run.now.set(now);
            task.take_if(|task| {
                (task.as_mut().poll(&mut Context::from_waker(Waker::noop()))).is_ready()
            });
            expected.append(&mut run.notes.borrow_mut());
        }
        // All progress is in the state, so a copy goes on as the original would.
        if now % 7 == 3 {
            world = world.clone();
        }
        let outcome = world.tick(step(now));
        assert_same(
            outcome.events::<Note>(),
            &expected,
            &format!("in tick {now}"),
        );
    }
    (world, tasks.iter().map(Option::is_none).collect())
}

#[test]
fn branches_and_loops_resume_where_they_stopped() {
    let (world, ended) = compare((300, 60), tangle, |run| Box::pin(run.tangle()));
    let is_done = |progress: &Tangle| matches!(progress, Tangle::Done);
    assert_eq!(
        Vec::from_iter(world.columns::<Actor>().tangle.iter().map(is_done)),
        ended
    );
    assert!(ended.contains(&true) && ended.contains(&false));
}

#[test]
fn a_let_may_get_its_value_across_waits() {
    compare((200, 60), values, |run| Box::pin(run.values()));
}

#[test]
fn threads_change_nothing() {
    for threads in [1, 3] {
        on_threads(threads, || {
            compare((17_000, 6), tangle, |run| Box::pin(run.tangle()));
        });
    }
}
