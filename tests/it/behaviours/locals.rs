//! What a wait keeps, and the Rust that may stand around one.

use sgl::{Step, World, sgl};

/// Defines a behaviour with this body, and returns what it emits in each of some ticks.
macro_rules! emitted {
    ($event:ty, $ticks:literal, $body:tt) => {{
        #[sgl::entity]
        struct Actor {
            plan: Plan,
        }
        sgl! {
            behavior act() for Actor in plan: Plan $body
        }
        let mut world = World::new();
        world.spawn(Actor {
            plan: Plan::default(),
        });
        events::<$event, $ticks>(world, act())
    }};
}

fn events<T: Clone + Send + Sync + 'static, const N: usize>(
    mut world: World,
    step: impl Step + Copy,
) -> [Vec<T>; N] {
    std::array::from_fn(|_| world.tick(step).events::<T>().to_vec())
}

#[test]
fn a_hidden_or_moved_local_is_still_kept() {
    let seen = emitted!(String, 3, {
        let name: String = "outer".to_owned();
        let spent: String = "spent".to_owned();
        world.emit(spent);
        {
            let name: &'static str = "inner";
            wait 1;
            world.emit(format!("{name}"));
            let name = 5;
            world.emit(name.to_string());
            wait 1;
        }
        world.emit(name);
    });
    assert_eq!(seen, [vec!["spent"], vec!["inner", "5"], vec!["outer"]]);
}

#[test]
fn what_no_wait_follows_needs_no_type_and_no_traits() {
    struct Opaque(u32);
    let seen = emitted!(u32, 2, {
        let early = Opaque(1);
        let borrowed: &Opaque = &early;
        let number = match borrowed.0 {
            0 => {
                wait 5;
                return;
            }
            number => number + early.0,
        };
        let Some(kept): Option<u32> = number.checked_add(1) else { return };
        wait 1;
        let late: Opaque = Opaque(kept);
        world.emit(late.0);
    });
    assert_eq!(seen, [vec![], vec![3]]);
}

#[test]
fn items_and_macros_outlive_a_wait() {
    let seen = emitted!(u32, 3, {
        use std::cmp::max;
        macro_rules! give_up {
            () => {
                return
            };
        }
        wait PAUSE;
        const PAUSE: u32 = 1;
        world.emit(max(PAUSE, 7));
        if PAUSE == 1 {
            give_up!();
        }
        wait 1;
        world.emit(0_u32);
    });
    assert_eq!(seen, [vec![], vec![7], vec![]]);
}

#[test]
fn the_new_words_are_still_names() {
    let seen = emitted!(u32, 6, {
        let wait: u32 = 1;
        let until: u32 = 2;
        wait wait;
        world.emit(wait);
        wait until;
        world.emit(if wait > 0 { wait } else { until });
        wait (until as u8 - 1) as u32;
        accum wait: u32 with sum over n in 0..3_u32 {
            wait <- n;
        }
        world.emit(wait);
    });
    assert_eq!(seen, [vec![], vec![1], vec![], vec![1], vec![3], vec![]]);

    fn wait(runs: u32) -> u32 {
        runs
    }
    sgl! {
        script behaviour() {
            wait(1);
            let behavior = wait(2);
            world.emit(behavior);
        }
    }
    assert_eq!(events::<u32, 1>(World::new(), behaviour()), [[2]]);
}

#[test]
fn a_range_may_be_empty_or_reach_the_greatest_number() {
    let seen = emitted!(u32, 3, {
        for i in 0..world.ticks() as u32 {
            world.emit(i);
            wait 1;
        }
        for i in u32::MAX - 1..=u32::MAX {
            world.emit(i);
            wait 1;
        }
    });
    assert_eq!(seen, [vec![u32::MAX - 1], vec![u32::MAX], vec![]]);
}

#[test]
fn each_lap_of_a_run_has_draws_of_its_own() {
    let seen = emitted!(u64, 2, {
        loop {
            wait until world.ticks() > 0;
            for _ in 0..2 {
                world.emit(world.random::<u64>());
                wait until true;
            }
        }
    });
    let mut draws = seen.concat();
    draws.sort_unstable();
    draws.dedup();
    assert_eq!(draws.len(), 4);
}
