//! `Aggregate` shares work between askers, but never a value or a function.

use std::sync::{Arc, OnceLock};

use sgl::{Ref, Strategy, World, sgl};

use crate::support::{UP_TO_AGGREGATE, assert_events, only_loop, world_of};

const COUNT: u32 = 300;

#[sgl::entity]
struct Crate {
    x: u32,
    weight: u32,
    mark: String,
}

fn weight_of(x: u32) -> u32 {
    x * 37 % 101
}

fn yard() -> World {
    world_of((0..COUNT).map(|x| Crate {
        x,
        weight: weight_of(x),
        mark: format!("{:03}", weight_of(x)),
    }))
}

fn expected<T>(of: impl Fn(u32) -> T) -> Vec<T> {
    (0..COUNT).map(of).collect()
}

#[test]
fn each_asker_gets_a_value_of_its_own() {
    sgl! {
        action label(me: Ref<'_, Crate>) {
            let text = me.x.to_string();
            accum slot with first, slots with largest(2) over c in Crate {
                slot <- Arc::new(OnceLock::<&str>::new());
                slots <- Arc::new(OnceLock::<&str>::new()) by c.weight;
            }
            let read = |slot: &OnceLock<_>| str::to_owned(*slot.get_or_init(|| text.as_str()));
            world.emit([read(&slot.unwrap()), read(&slots[1])]);
        }

        script label_all() for Crate {
            do label(self);
        }
    }
    let texts = expected(|x| [x.to_string(), x.to_string()]);
    assert_events(
        &yard(),
        &[Strategy::Scan, Strategy::Aggregate],
        label_all,
        &texts,
    );
}

#[test]
fn keys_may_borrow_and_an_element_may_send_twice() {
    sgl! {
        script rank() for Crate {
            accum least with min, top with smallest(5) over c in Crate {
                if c.x >= self.x {
                    least <- c.mark.as_str();
                    top <- c.x by c.mark.as_str();
                    top <- c.x + 1000 by &c.mark[1..];
                }
            }
            world.emit((least.unwrap().to_owned(), top));
        }
    }
    let ranks = expected(|first| {
        let mark = |x| format!("{:03}", weight_of(x));
        let mut sent: Vec<_> = (first..COUNT)
            .flat_map(|x| [(mark(x), x), (mark(x)[1..].to_owned(), x + 1000)])
            .collect();
        sent.sort_by(|a, b| a.0.cmp(&b.0));
        let top: Vec<u32> = sent.iter().take(5).map(|sent| sent.1).collect();
        ((first..COUNT).map(mark).min().unwrap(), top)
    });
    assert_events(&yard(), UP_TO_AGGREGATE, rank, &ranks);
}

#[test]
fn a_reduce_function_that_captures_nothing_is_precombined() {
    sgl! {
        script fold() for Crate {
            accum most with reduce(u32::max), bits with reduce(|a, b| a ^ b) over c in Crate {
                if c.x >= self.x {
                    most <- c.weight;
                    bits <- c.weight;
                }
            }
            world.emit((most, bits));
        }
    }
    let folds = expected(|first| {
        let weights = (first..COUNT).map(weight_of);
        (weights.clone().max(), weights.reduce(|a, b| a ^ b))
    });
    assert_events(&yard(), UP_TO_AGGREGATE, fold, &folds);
}

#[test]
fn other_reduce_loops_are_run_by_each_asker() {
    sgl! {
        script by_pointer() for Crate {
            let pick: fn(u32, u32) -> u32 = if self.x % 2 == 0 { u32::min } else { u32::max };
            accum picked with reduce(pick) over c in Crate {
                picked <- c.weight;
            }
            world.emit(picked.unwrap());
        }

        script by_capture() for Crate {
            let is_even = self.x % 2 == 0;
            accum picked with reduce(|a: u32, b| if is_even { a.min(b) } else { a.max(b) })
            over c in Crate {
                picked <- c.weight;
            }
            world.emit(picked.unwrap());
        }

        script of_borrows() for Crate {
            accum picked with reduce(Ord::max) over c in Crate {
                picked <- c.mark.as_str();
            }
            world.emit(picked.unwrap().parse::<u32>().unwrap() * (self.x % 2));
        }
    }
    for strategy in [Some(Strategy::Aggregate), None] {
        let mut world = yard();
        world.force_strategy(strategy);
        for outcome in [
            world.tick(by_pointer()),
            world.tick(by_capture()),
            world.tick(of_borrows()),
        ] {
            assert_eq!(outcome.events::<u32>(), expected(|x| x % 2 * 100));
            assert_eq!(only_loop(&outcome).strategy, Strategy::Scan);
        }
    }
}
