//! Script code shared through `do`.

use sgl::{Id, World, sgl};

use crate::support::world_of;

mod spells {
    use sgl::{Id, Ref, sgl};

    #[sgl::entity]
    pub struct Mage {
        pub rank: i32,
        #[effect(collect)]
        pub marks: Vec<i32>,
    }

    sgl! {
        pub action mark(target: Id<Mage>, with: i32) {
            if with < 0 {
                return;
            }
            target.marks <- with;
        }

        /// Marks everyone of a lower rank.
        pub action overawe(by: Ref<'_, Mage>) {
            for mage in Mage {
                if mage.rank < by.rank {
                    do mark(mage.id(), by.rank);
                }
            }
        }

        pub action succeed(old: Ref<'_, Mage>, title: String, ranks: &[i32]) {
            accum total with sum over rank in ranks {
                total <- *rank;
            }
            world.despawn(old.id());
            world.spawn(Mage {
                rank: old.rank + total,
            });
            world.emit(title);
        }

        pub update recall() for Mage {
            world.emit(self.marks.clone());
        }
    }
}

use spells::{Mage, mark, recall};

fn circle() -> World {
    world_of([1, 2, 3].map(|rank| Mage { rank }))
}

#[test]
fn an_action_runs_in_place_and_return_leaves_only_the_action() {
    sgl! {
        script cast() for Mage {
            self.marks <- 10;
            do mark(self.id(), self.rank - 2);
            do spells::overawe(self);
            match self.rank {
                1 => do mark(self.id(), 30),
                _ => do mark(self.id(), 20),
            }
        }
    }
    let outcome = circle().tick((cast(), recall()));
    assert_eq!(
        outcome.events::<Vec<i32>>(),
        [vec![10, 30, 2, 3], vec![10, 0, 20, 3], vec![10, 1, 20]]
    );
}

#[test]
fn an_action_takes_owned_and_borrowed_parameters_and_calls_the_world() {
    sgl! {
        script retire() for Mage {
            if self.rank > 1 {
                do spells::succeed(self, format!("rank {}", self.rank), &[self.rank, 100]);
            }
        }
    }
    let mut world = circle();
    assert_eq!(
        world.tick(retire()).events::<String>(),
        ["rank 2", "rank 3"]
    );
    assert_eq!(world.columns::<Mage>().rank, [1, 104, 106]);
}

#[test]
fn an_action_may_do_itself() {
    sgl! {
        action count_down(target: Id<Mage>, from: i32) {
            if from > 0 {
                target.marks <- from;
                do count_down(target, from - 1);
            }
        }

        script launch() for Mage {
            do count_down(self.id(), self.rank);
        }
    }
    assert_eq!(
        circle().tick((launch(), recall())).events::<Vec<i32>>(),
        [vec![1], vec![2, 1], vec![3, 2, 1]]
    );
}

#[test]
fn arguments_may_call_the_world() {
    sgl! {
        script echo() for Mage {
            do mark(
                world.get(self.id()).unwrap().id(),
                world.random_range(4..5) + world.ticks() as i32,
            );
        }
    }
    assert_eq!(
        circle().tick((echo(), recall())).events::<Vec<i32>>(),
        [[4]; 3]
    );
}
