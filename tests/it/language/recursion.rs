//! Actions that `do` themselves: deep chains work, and endless ones panic.

use std::thread;

use sgl::{Id, Ref, World, sgl};

use crate::support::{assert_panics, on_threads};

#[sgl::entity]
struct Link {
    number: u32,
    next: Option<Id<Link>>,
    pulls: u32,
    #[effect(sum)]
    pulled: u32,
}

sgl! {
    action pull(link: Ref<'_, Link>) {
        if let Some(next) = world.get(link.next) {
            do pull(next);
        }
        link.pulled <- 1;
    }

    /// Each call is inside a loop, which takes several times as much stack.
    action pull_by_number(number: u32) {
        for link in Link {
            if link.number == number {
                do pull_by_number(number + 1);
                link.pulled <- 1;
            }
        }
    }

    script pull_from(first: u32) for Link {
        if self.number == first {
            do pull(self);
        }
    }

    script search_from(first: u32) for Link {
        if self.number >= first && self.number % 10_000 == 0 {
            do pull_by_number(self.number);
        }
    }

    update count() for Link {
        self.pulls += self.pulled;
    }
}

/// Each link leads to the one spawned after it.
fn chain(length: u32) -> World {
    let mut world = World::new();
    let ids: Vec<_> = (0..length)
        .map(|number| {
            world.spawn(Link {
                number,
                next: None,
                pulls: 0,
            })
        })
        .collect();
    for pair in ids.windows(2) {
        *world.get_mut(pair[0]).unwrap().next = Some(pair[1]);
    }
    world
}

/// Runs `work` here, on a thread with a small stack, and in pools.
fn on_any_thread(work: impl Fn() + Sync) {
    work();
    thread::scope(|scope| {
        let small = thread::Builder::new().stack_size(128 << 10);
        small.spawn_scoped(scope, &work).unwrap().join().unwrap();
    });
    on_threads(1, &work);
    on_threads(3, &work);
}

#[test]
fn a_chain_of_ten_thousand_is_followed_to_its_end() {
    on_any_thread(|| {
        let mut world = chain(10_000);
        world.tick((pull_from(0), count()));
        assert_eq!(world.columns::<Link>().pulls, [1; 10_000]);
    });
}

#[test]
fn depth_does_not_depend_on_the_stack_of_the_thread() {
    sgl! {
        action descend(left: u32, trail: [u64; 64]) {
            if left > 0 {
                do descend(left - 1, trail.map(|step| step + 1));
            } else {
                world.emit(trail[63]);
            }
        }

        script dive() {
            do descend(10_000, [0; 64]);
        }
    }
    on_any_thread(|| assert_eq!(World::new().tick(dive()).events::<u64>(), [10_000]));
}

#[test]
fn a_chain_may_run_through_loops() {
    let mut world = chain(10_000);
    world.force_strategy(Some(sgl::Strategy::Prune));
    world.tick((search_from(0), count()));
    assert_eq!(world.columns::<Link>().pulls, [1; 10_000]);
}

#[test]
fn a_cycle_panics_and_leaves_the_world_as_it_was() {
    // The larger world runs its scripts on the pool's threads.
    for length in [2, 5000] {
        on_any_thread(|| {
            let mut world = chain(length);
            let (first, last) = (world.ids::<Link>()[0], *world.ids::<Link>().last().unwrap());
            *world.get_mut(last).unwrap().next = Some(first);
            assert_panics(&["`pull`", "recursion"], || {
                world.tick((pull_from(1), count()))
            });
            assert_eq!(world.ticks(), 0);

            *world.get_mut(last).unwrap().next = None;
            world.tick((pull_from(0), count()));
            assert_eq!(world.columns::<Link>().pulls, vec![1; length as usize]);
        });
    }
}

#[test]
fn the_limit_is_a_hundred_thousand_calls() {
    sgl! {
        action ping(left: u32) {
            if left > 1 {
                do pong(left - 1);
            }
        }

        action pong(left: u32) {
            if left > 1 {
                do ping(left - 1);
            }
        }

        script rally(calls: u32) {
            do ping(calls);
            world.emit(calls);
        }
    }
    assert_eq!(
        World::new().query(rally(100_000)).events::<u32>(),
        [100_000]
    );
    assert_panics(&["`ping`", "100000"], || World::new().query(rally(100_001)));
}
