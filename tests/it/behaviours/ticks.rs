//! A behaviour among the other steps of a tick.

use sgl::{World, sgl};

use crate::support::{assert_panics, on_threads};

#[sgl::entity]
struct Archer {
    health: i32,
    plan: Volley,
    #[effect(sum)]
    shots: u32,
}

#[sgl::entity]
struct Tower {
    plan: Volley,
    health: i32,
    #[effect(sum)]
    shots: u32,
}

#[sgl::group(Archer, Tower)]
struct Shooter {
    health: i32,
    plan: Volley,
    #[effect(sum)]
    shots: u32,
}

sgl! {
    /// Aims, and then shoots twice.
    #[derive(Clone, Copy, PartialEq)]
    behaviour volley(arrows: u32) for Shooter in plan: Volley {
        let health: i32 = self.health;
        wait 2 as Aiming;
        assert!(self.health != 13, "unlucky");
        for _ in 0..2 {
            self.shots <- arrows;
            wait 1 as Shooting;
        }
        wait until self.health < health as Resting;
    }

    update report() for Shooter {
        let phase = match self.plan {
            Volley::Aiming { .. } => 'a',
            Volley::Shooting { .. } => 's',
            Volley::Resting { health, .. } if health == self.health => 'r',
            Volley::Done => 'd',
            _ => '?',
        };
        world.emit((phase, self.shots));
    }

    update startle() for Archer {
        self.plan = Volley::default();
    }
}

fn shooters(count: i32) -> World {
    let mut world = World::new();
    for health in (100..).take(count as usize) {
        let plan = Volley::default();
        world.spawn(Tower { plan, health });
        world.spawn(Archer { health, plan });
    }
    world
}

fn tick(world: &mut World, arrows: u32) -> Vec<(char, u32)> {
    world.tick((report(), volley(arrows))).events().to_vec()
}

#[test]
fn updates_see_the_new_progress_and_parameters_are_those_of_the_tick() {
    let mut world = shooters(1);
    let seen: Vec<_> = (0..6).map(|arrows| tick(&mut world, arrows)[0]).collect();
    assert_eq!(
        seen,
        [('a', 0), ('a', 0), ('s', 2), ('s', 3), ('r', 0), ('r', 0)]
    );
    world.columns_mut::<Tower>().health[0] -= 1;
    assert_eq!(tick(&mut world, 1), [('r', 0), ('d', 0)]);
}

#[test]
fn a_wait_counts_runs_and_not_ticks() {
    let mut world = shooters(1);
    tick(&mut world, 1);
    (0..5).for_each(|_| drop(world.tick(())));
    assert_eq!(tick(&mut world, 1)[0], ('a', 0));
    assert_eq!(tick(&mut world, 1)[0], ('s', 1));
}

#[test]
fn assigning_to_the_field_interrupts() {
    let mut world = shooters(1);
    tick(&mut world, 1);
    world.tick((volley(1), startle()));
    assert_eq!(tick(&mut world, 1), [('a', 0), ('s', 1)]);
    world.columns_mut::<Tower>().plan[0] = Volley::Done;
    assert_eq!(tick(&mut world, 1), [('a', 0), ('d', 0)]);
}

#[test]
fn each_member_of_a_group_gets_its_own_progress_on_any_threads() {
    for threads in [1, 3] {
        let mut world = shooters(1500);
        tick(&mut world, 1);
        world.columns_mut::<Archer>().plan.fill(Volley::default());
        on_threads(threads, || tick(&mut world, 1));
        let seen = on_threads(threads, || tick(&mut world, 4));
        assert!(seen[..1500] == [('a', 0); 1500] && seen[1500..] == [('s', 4); 1500]);
    }
}

#[test]
fn a_panic_leaves_the_progress_as_it_was() {
    let mut world = shooters(2);
    tick(&mut world, 1);
    tick(&mut world, 1);
    let plans = |world: &World| Vec::from_iter(world.iter::<Shooter>().map(|it| it.plan));
    let before = plans(&world);

    assert_panics(&["plan", "Archer", "volley"], || {
        world.tick((volley(1), report(), volley(2)))
    });
    assert_panics(&["query", "volley", "behaviour"], || world.query(volley(1)));
    assert_panics(&["shots", "lost"], || world.tick(volley(1)));
    world.columns_mut::<Tower>().health[1] = 13;
    assert_panics(&["unlucky"], || tick(&mut world, 1));
    assert_eq!(plans(&world), before);

    world.columns_mut::<Tower>().health[1] = 14;
    assert_eq!(tick(&mut world, 1), [('s', 1); 4]);
}

#[test]
fn askers_that_are_run_twice_advance_once() {
    #[sgl::entity]
    struct Crier {
        plan: Cry,
        #[effect(sum)]
        noise: u32,
    }

    sgl! {
        // So many sends overflow a thread's log, and its askers are then run again.
        behaviour cry() for Crier in plan: Cry {
            for _ in 0..if self.id().to_bits() == 1000 {
                270_000
            } else {
                1
            } {
                self.id().noise <- 1;
            }
            wait 2;
            world.emit(self.id());
        }

        update listen() for Crier {
            assert!(self.noise <= 270_000);
        }
    }
    let mut world = World::new();
    let ids: Vec<_> = (0..2100)
        .map(|_| {
            world.spawn(Crier {
                plan: Cry::default(),
            })
        })
        .collect();
    let mut tick = || {
        on_threads(3, || {
            world
                .tick((cry(), listen()))
                .events::<sgl::Id<Crier>>()
                .to_vec()
        })
    };
    assert_eq!([tick(), tick(), tick()], [vec![], vec![], ids]);
}

#[test]
fn a_behaviour_requests_and_a_transaction_interrupts() {
    #[sgl::entity]
    struct Miner {
        ore: u32,
        plan: Dig,
    }

    #[sgl::entity]
    struct Seam {
        ore: u32,
    }

    sgl! {
        transaction hew(miner: &mut Miner, seam: &mut Seam, load: u32) {
            let taken = load.min(seam.ore);
            (seam.ore, miner.ore) = (seam.ore - taken, miner.ore + taken);
            if taken == 0 {
                miner.plan = Dig::Done;
            }
        }

        behaviour dig() for Miner in plan: Dig {
            for load in 1..100 {
                request hew(self, world.single::<Seam>(), load) by self.ore;
                wait 2;
            }
        }
    }
    let mut world = World::new();
    world.spawn(Seam { ore: 8 });
    for ore in [10, 0] {
        world.spawn(Miner {
            ore,
            plan: Dig::default(),
        });
    }
    (0..5).for_each(|_| drop(world.tick(dig())));
    let miners = world.columns::<Miner>();
    assert_eq!(miners.ore, [13, 5]);
    assert!(matches!(miners.plan[0], Dig::Done) && !matches!(miners.plan[1], Dig::Done));
}
