//! What a tick means: steps, phases and reference order.

use sgl::{Id, Step, World, sgl};

use crate::support::{by_id, world_of};

#[sgl::entity]
struct Counter {
    value: i32,
    #[effect(sum)]
    bonus: i32,
    #[effect(collect)]
    heard: Vec<(char, i32)>,
}

#[sgl::entity]
struct Other {
    value: i32,
}

sgl! {
    script say(word: u32) {
        world.emit(word);
    }

    script look() for Counter {
        world.emit(("script", self.value));
        self.bonus <- self.value;
    }

    update scale(by: i32) for Counter {
        self.value = self.value * by + self.bonus;
        world.emit(("update", self.value));
    }

    script shout(name: char) for Counter {
        for u in Counter {
            u.heard <- (name, self.value);
        }
    }

    update listen() for Counter {
        world.emit(self.heard.clone());
    }

    script split() for Counter {
        world.despawn(self.id());
        world.spawn(Counter {
            value: self.value + 10,
        });
        self.bonus <- 1;
    }

    update bud() for Counter {
        world.spawn(Counter {
            value: self.value + 20 + self.bonus,
        });
        world.despawn(self.id());
    }

    script head_count() {
        accum n: usize with sum over _u in Counter {
            n <- 1;
        }
        world.emit(n);
    }

    script values() for (Other, Counter) {
        world.emit(self.value);
    }

    script clock() {
        world.emit(world.ticks());
    }

    update stamp() for Counter {
        world.emit(world.ticks());
    }
}

fn counters(values: &[i32]) -> World {
    world_of(values.iter().map(|&value| Counter { value }))
}

fn values_by_id(world: &World) -> Vec<i32> {
    by_id::<Counter>(world)
        .iter()
        .map(|counter| counter.value)
        .collect()
}

#[test]
fn steps_nest_and_keep_their_order() {
    let boxed: Vec<Box<dyn Step>> = vec![
        Box::new(say(4)),
        Box::new((say(5), ())),
        Box::new(vec![say(6), say(7)]),
    ];
    let absent = Some(say(99)).filter(|_| false);
    let outcome = World::new().tick((say(1), (), (Some(say(2)), absent, (say(3),)), boxed));
    assert_eq!(outcome.events::<u32>(), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_tuple_holds_twelve_steps() {
    let s = say;
    let outcome = World::new().tick((
        s(0),
        s(1),
        s(2),
        s(3),
        s(4),
        s(5),
        s(6),
        s(7),
        s(8),
        s(9),
        s(10),
        s(11),
    ));
    assert_eq!(outcome.events::<u32>(), Vec::from_iter(0..12));
}

#[test]
fn a_boxed_step_may_borrow() {
    sgl! {
        script recite(words: &[u32], ending: &u32) {
            for word in words {
                world.emit(*word + ending);
            }
        }
    }
    fn schedule<'a>(words: &'a [u32], ending: &'a u32) -> Box<dyn Step + 'a> {
        Box::new(recite(words, ending))
    }
    let words = Vec::from([1, 2]);
    let outcome = World::new().tick(schedule(&words, &10));
    drop(words);
    assert_eq!(outcome.events::<u32>(), [11, 12]);
}

#[test]
fn scripts_see_the_old_state_wherever_they_stand() {
    let outcome = counters(&[1, 2]).tick((scale(10), look()));
    assert_eq!(
        outcome.events::<(&str, i32)>(),
        [("script", 1), ("script", 2), ("update", 11), ("update", 22)]
    );
}

#[test]
fn each_update_sees_the_one_before_and_the_same_effects() {
    let mut world = counters(&[1, 2]);
    let outcome = world.tick((look(), scale(10), scale(2)));
    let seen: Vec<_> = outcome
        .events::<(&str, i32)>()
        .iter()
        .map(|event| event.1)
        .collect();
    assert_eq!(seen, [1, 2, 11, 22, 23, 46]);
}

#[test]
fn effects_do_not_carry_into_the_next_tick() {
    let mut world = counters(&[3]);
    world.tick((look(), shout('a'), scale(1), listen()));
    let outcome = world.tick((scale(1), listen()));
    assert_eq!(values_by_id(&world), [6]);
    assert_eq!(outcome.events::<Vec<(char, i32)>>(), [vec![]]);
}

#[test]
fn sends_are_ordered_by_step_and_then_by_id_not_by_row() {
    let mut world = counters(&[0, 1, 2, 3]);
    world.despawn(world.ids::<Counter>()[0]);
    let outcome = world.tick((shout('b'), listen(), shout('a')));
    let heard = vec![('b', 1), ('b', 2), ('b', 3), ('a', 1), ('a', 2), ('a', 3)];
    assert_eq!(outcome.events::<Vec<(char, i32)>>(), vec![heard; 3]);
}

#[test]
fn spawns_and_despawns_wait_for_the_end_of_the_tick() {
    let mut world = counters(&[0, 1, 2]);
    world.despawn(world.ids::<Counter>()[0]);
    let old: Vec<Id<Counter>> = by_id::<Counter>(&world)
        .iter()
        .map(|counter| counter.id())
        .collect();

    let outcome = world.tick((bud(), split(), head_count()));

    assert_eq!(outcome.events::<usize>(), [2]);
    assert_eq!(
        values_by_id(&world),
        [11, 12, 22, 23],
        "scripts spawn before updates, and the doomed still update"
    );
    let new: Vec<Id<Counter>> = by_id::<Counter>(&world)
        .iter()
        .map(|counter| counter.id())
        .collect();
    assert_eq!(outcome.spawned::<Counter>(), new);
    let mut despawned = outcome.despawned::<Counter>().to_vec();
    despawned.sort();
    assert_eq!(despawned, old, "each id once");
    assert!(old.iter().all(|&id| !world.contains(id) && id < new[0]));
    assert!(outcome.spawned::<Other>().is_empty() && outcome.despawned::<Other>().is_empty());
    assert!(outcome.events::<String>().is_empty());
}

#[test]
fn a_script_for_several_types_runs_them_in_the_order_written() {
    let mut world = counters(&[1, 2]);
    world.spawn(Other { value: 3 });
    assert_eq!(world.tick(values()).events::<i32>(), [3, 1, 2]);
}

#[test]
fn ticks_counts_completed_ticks() {
    let mut world = counters(&[0]);
    world.tick(());
    assert_eq!(world.tick((clock(), stamp())).events::<u64>(), [1, 1]);
    assert_eq!(world.ticks(), 2);
}

#[test]
fn steps_for_a_type_that_was_never_spawned_do_nothing() {
    let mut world = World::new();
    let outcome = world.tick((look(), scale(2), head_count()));
    assert!(outcome.events::<(&str, i32)>().is_empty());
    assert_eq!(outcome.events::<usize>(), [0]);
}
