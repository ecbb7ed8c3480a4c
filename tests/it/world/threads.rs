//! Ticks on any pool give the same bits, and large ones really use it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rayon::prelude::*;
use sgl::glam::Vec2;
use sgl::{Id, Step, World, sgl};

use crate::support::{Rng, by_id, model, on_threads, thin_out, world_of};

#[sgl::entity]
struct Star {
    pos: Vec2,
    mass: f32,
    class: u8,
    #[effect(sum)]
    pull: Vec2,
    #[effect(collect)]
    notes: Vec<u32>,
}

fn galaxy(size: usize) -> World {
    let rng = &mut Rng::new(1);
    let side = (size as f32).sqrt() * 3.0;
    let mut world = world_of((0..size).map(|_| Star {
        pos: rng.point(side),
        mass: rng.float(0.0, 10.0).exp2() as f32,
        class: rng.below(7) as u8,
    }));
    thin_out::<Star>(&mut world, rng);
    world
}

sgl! {
    script attract() for Star {
        accum centre with avg over u in Star {
            if self.pos.distance(u.pos) < 5.0 {
                centre <- u.pos;
            }
        }
        for u in Star {
            if u != self && self.pos.distance(u.pos) < 4.0 {
                u.pull <- (centre.unwrap() - u.pos) * self.mass;
            }
        }
    }

    update drift() for Star {
        self.pos += self.pull * 1e-4;
    }
}

fn evolve(mut world: World) -> Vec<[u32; 2]> {
    for _ in 0..2 {
        world.tick((attract(), drift()));
    }
    world
        .columns::<Star>()
        .pos
        .iter()
        .map(|pos| pos.to_array().map(f32::to_bits))
        .collect()
}

#[test]
fn a_tick_finishes_with_the_same_bits_wherever_it_is_called() {
    let world = galaxy(3500);
    let expected = on_threads(1, || evolve(world.clone()));
    assert!(evolve(world.clone()) == expected, "from outside any pool");
    let at_once = || {
        (0..3)
            .into_par_iter()
            .all(|_| evolve(world.clone()) == expected)
    };
    assert!(
        on_threads(3, at_once),
        "from workers, on several worlds at once"
    );
}

#[test]
fn a_single_asker_with_a_huge_loop_is_deterministic() {
    sgl! {
        script survey() {
            accum
                mass: f32 with sum,
                count: u32 with sum,
                brightest with argmax,
                rare with collect,
                oldest with first,
                dimmest with smallest(3)
            over u in Star {
                mass <- u.mass;
                count <- 1;
                brightest <- u.id() by u.class;
                dimmest <- u.id() by u.class;
                if u.mass > 1000.0 {
                    rare <- u.id();
                    oldest <- u.id();
                }
            }
            world.emit((count, brightest, oldest, rare, dimmest));
            world.emit(mass.to_bits());
            for u in Star {
                if u.mass > 1000.0 {
                    world.emit(u.id());
                    oldest.notes <- u.mass.to_bits();
                }
            }
        }

        update publish() for Star {
            if !self.notes.is_empty() {
                world.emit(self.notes.clone());
            }
        }
    }
    let mut world = galaxy(60_000);
    let all = by_id::<Star>(&world);
    let classes = || all.iter().map(|u| (u.id(), u.class)).collect::<Vec<_>>();
    let (rare, notes): (Vec<Id<Star>>, Vec<u32>) = all
        .iter()
        .filter(|u| u.mass > 1000.0)
        .map(|u| (u.id(), u.mass.to_bits()))
        .unzip();
    let summary = (
        all.len() as u32,
        model::argmax(classes()),
        Some(rare[0]),
        rare.clone(),
        model::smallest(3)(classes()),
    );
    let exact: f64 = all.iter().map(|u| f64::from(u.mass)).sum();

    let masses = [1, 2, 3, 16].map(|threads| {
        let outcome = on_threads(threads, || world.tick((survey(), publish())));
        crate::support::assert_same(
            outcome.events(),
            std::slice::from_ref(&summary),
            "the summary",
        );
        assert_eq!(outcome.events::<Id<Star>>(), rare);
        assert_eq!(outcome.events::<Vec<u32>>(), std::slice::from_ref(&notes));
        outcome.events::<u32>()[0]
    });
    assert_eq!(masses, [masses[0]; 4]);
    assert!((f64::from(f32::from_bits(masses[0])) / exact - 1.0).abs() < 1e-3);
}

/// Notes the threads that call it. It is slow until it has seen two, so that one cannot do all the work.
#[derive(Default)]
struct Witness {
    threads: Mutex<BTreeSet<Option<usize>>>,
    delay: std::time::Duration,
}

impl Witness {
    fn see(&self, value: f32) -> f32 {
        let mut threads = self.threads.lock().unwrap();
        threads.insert(rayon::current_thread_index());
        if threads.len() < 2 {
            drop(threads);
            std::thread::sleep(self.delay);
        }
        value
    }
}

sgl! {
    script each_alone(witness: &Witness) for Star {
        self.pull <- Vec2::splat(witness.see(self.mass));
    }

    script each_to_one(witness: &Witness, target: Id<Star>) for Star {
        target.pull <- Vec2::splat(witness.see(self.mass));
    }

    script one_adds_up(witness: &Witness) {
        accum total: f32 with sum over u in Star {
            total <- witness.see(u.mass);
        }
        world.emit(total);
    }

    script one_to_each(witness: &Witness) {
        for u in Star {
            u.pull <- Vec2::splat(witness.see(u.mass));
        }
    }

    update each_moves(witness: &Witness) for Star {
        self.mass = witness.see(self.mass);
    }
}

fn steps<'a>(witness: &'a Witness, world: &World) -> Vec<Box<dyn Step + 'a>> {
    vec![
        Box::new(each_alone(witness)),
        Box::new(each_to_one(witness, world.ids()[0])),
        Box::new(one_adds_up(witness)),
        Box::new(one_to_each(witness)),
        Box::new(each_moves(witness)),
    ]
}

#[test]
fn large_worlds_use_the_pool_if_the_feature_is_on() {
    let parallel = cfg!(feature = "parallel");
    let mut world = galaxy(60_000);
    for at in 0..5 {
        let witness = Witness {
            delay: std::time::Duration::from_micros(if parallel { 500 } else { 0 }),
            ..Witness::default()
        };
        on_threads(2, || {
            world.tick((steps(&witness, &world).remove(at), drift()))
        });
        assert_eq!(
            witness.threads.lock().unwrap().len(),
            if parallel { 2 } else { 1 },
            "step {at}"
        );
    }
}

#[test]
fn small_worlds_stay_on_the_calling_thread() {
    let mut world = galaxy(50);
    let witness = Witness::default();
    world.tick((steps(&witness, &world), drift()));
    assert_eq!(*witness.threads.lock().unwrap(), BTreeSet::from([None]));
}

macro_rules! with_many_effects {
    ($($effect:ident)*) => {
        #[test]
        fn a_script_may_send_to_many_of_its_own_effects() {
            #[sgl::entity]
            struct Dial {
                seed: u32,
                readings: Vec<Vec<u32>>,
                $(#[effect(collect)] $effect: Vec<u32>,)*
            }

            sgl::sgl! {
                script twice() for Dial {
                    for round in 0..2 {
                        $(self.$effect <- self.seed + round + stringify!($effect).len() as u32;)*
                    }
                }

                update read() for Dial {
                    self.readings = Vec::from([$(self.$effect.clone()),*]);
                }
            }

            let mut world = crate::support::world_of((0..3000).map(|seed| Dial { seed, readings: Vec::new() }));
            crate::support::on_threads(3, || world.tick((twice(), read())));
            for dial in world.iter::<Dial>() {
                let expected = [$(stringify!($effect).len() as u32),*].map(|len| vec![dial.seed + len, dial.seed + len + 1]);
                assert_eq!(*dial.readings, expected);
            }
        }
    };
}
// The last two are remembered in the same places as the first two.
with_many_effects!(a b c d e f g h i j k l m n o p qq rrr);
