//! `sum` of a user's type, and rankings whose length is only known at run time.

use std::num::Wrapping;
use std::ops::Add;
use std::time::Duration;

use sgl::{Strategy, World, sgl};

use crate::support::{
    Rng, SCAN_NEAREST, SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, forced_then_free, on_threads,
    tick_by, world_of,
};

#[derive(Clone, Copy, Default, Debug, PartialEq)]
struct Cargo {
    crates: i32,
    weight: f32,
}

impl Add for Cargo {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            crates: self.crates + other.crates,
            weight: self.weight + other.weight,
        }
    }
}

#[sgl::entity]
#[derive(Clone)]
struct Port {
    x: i32,
    number: usize,
    wanted: usize,
    cargo: Cargo,
    #[effect(sum)]
    landed: Cargo,
    #[effect(sum)]
    delay: Duration,
}

/// Weights are multiples of `grain`, so that a power of two makes their sums exact.
fn ports(seed: u64, count: usize, grain: f32) -> Vec<Port> {
    let mut rng = Rng::new(seed);
    let port = |number| Port {
        x: rng.int(0, count as i32),
        number,
        wanted: rng.pick(&[0, 1, 2, 5, usize::MAX]),
        cargo: Cargo {
            crates: rng.int(-9, 9),
            weight: rng.int(0, 99) as f32 * grain,
        },
    };
    (0..count).map(port).collect()
}

fn near<'a>(ports: &'a [Port], to: &Port) -> impl Iterator<Item = &'a Port> + use<'a> {
    let x = to.x;
    ports.iter().filter(move |port| (port.x - x).abs() <= 8)
}

sgl! {
    script gather() for Port {
        accum total: Cargo with sum, count: Wrapping<u8> with sum over port in Port {
            if (port.x - self.x).abs() <= 8 {
                total <- port.cargo;
                count <- Wrapping(100);
            }
        }
        world.emit((total, count));
    }

    script ship() for Port {
        for port in Port {
            if (port.x - self.x).abs() <= 8 && self.wanted == 1 {
                port.landed <- self.cargo;
                port.delay <- Duration::from_secs(1);
            }
        }
    }

    update unload() for Port {
        world.emit((self.landed, self.delay));
    }
}

fn total<'a>(ports: impl Iterator<Item = &'a Port>) -> (Cargo, u32) {
    ports.fold(Default::default(), |(sum, count), port| {
        (sum + port.cargo, count + 1)
    })
}

#[test]
fn own_sums_agree_with_a_plain_fold() {
    for seed in 0..12 {
        let ports = ports(seed, 1 + seed as usize * 15, 0.25);
        let world = world_of(ports.clone());
        let gathered = ports.iter().map(|port| {
            let (sum, count) = total(near(&ports, port));
            (sum, Wrapping((count * 100) as u8))
        });
        assert_events(&world, UP_TO_AGGREGATE, gather, &Vec::from_iter(gathered));
        let landed = ports.iter().map(|port| {
            let (sum, count) = total(near(&ports, port).filter(|it| it.wanted == 1));
            (sum, Duration::from_secs(count.into()))
        });
        assert_events(
            &world,
            SCAN_PRUNE,
            || (ship(), unload()),
            &Vec::from_iter(landed),
        );
    }
}

#[test]
fn own_sums_round_alike_on_any_threads() {
    let world = world_of(ports(1, 4500, 0.1));
    for strategy in forced_then_free(&[Strategy::Prune, Strategy::Aggregate]) {
        let [one, three] = [1, 3].map(|threads| {
            let outcome = on_threads(threads, || tick_by(&world, strategy, gather()));
            outcome.events::<(Cargo, Wrapping<u8>)>().to_vec()
        });
        assert!(one.len() == 4500 && one == three, "{strategy:?}");
    }
    let [one, three] = [1, 3].map(|threads| {
        let outcome = on_threads(threads, || tick_by(&world, None, (ship(), unload())));
        outcome.events::<(Cargo, Duration)>().to_vec()
    });
    assert!(one.len() == 4500 && one == three);
}

sgl! {
    script closest() for Port {
        accum found with smallest(self.wanted) over port in Port {
            found <- port.number by (port.x - self.x) * (port.x - self.x);
        }
        world.emit(found);
    }

    script fullest(k: usize) for Port {
        accum found: Vec<usize> with largest(k + 1) over port in Port {
            if (port.x - self.x).abs() <= 8 {
                found <- port.number by port.cargo.crates;
            }
        }
        world.emit(found);
    }

    script fullest_as_wanted() for Port {
        let wanted = self.wanted;
        accum found with largest(wanted) by i32 over port in Port {
            if (port.x - self.x).abs() <= 8 {
                found <- port.number by port.cargo.crates;
            }
        }
        world.emit(found);
    }
}

fn best<'a>(
    ports: impl Iterator<Item = &'a Port>,
    k: usize,
    key: impl Fn(&Port) -> i32,
) -> Vec<usize> {
    let mut ports = Vec::from_iter(ports);
    ports.sort_by_key(|port| key(port));
    ports.iter().take(k).map(|port| port.number).collect()
}

#[test]
fn a_ranking_keeps_as_many_as_each_asker_wants() {
    for seed in 0..10 {
        let ports = ports(seed, 1 + seed as usize * 12, 1.0);
        let world = world_of(ports.clone());
        let each = |find: &dyn Fn(&Port) -> Vec<usize>| Vec::from_iter(ports.iter().map(find));
        let expected = each(&|it| best(ports.iter(), it.wanted, |port| (port.x - it.x).abs()));
        assert_events(&world, SCAN_NEAREST, closest, &expected);

        let (k, fullness) = (seed as usize % 4, |port: &Port| -port.cargo.crates);
        let expected = each(&|it| best(near(&ports, it), k + 1, fullness));
        assert_events(&world, UP_TO_AGGREGATE, || fullest(k), &expected);

        let expected = each(&|it| best(near(&ports, it), it.wanted, fullness));
        assert_events(&world, SCAN_PRUNE, fullest_as_wanted, &expected);
        // One asker's summaries would be too short for another.
        let mut world = world;
        world.force_strategy(Some(Strategy::Aggregate));
        let outcome = world.tick(fullest_as_wanted());
        assert_eq!(outcome.events::<Vec<usize>>(), expected);
    }
}

#[test]
fn a_count_may_draw_and_may_read_an_outer_element() {
    sgl! {
        script nested() {
            for outer in Port {
                accum few with smallest(outer.wanted.min(2) + world.random_range(0..2_usize))
                over i in 0..9 {
                    few <- i by i;
                }
                world.emit(few.len() - outer.wanted.min(2));
            }
        }
    }
    let mut world: World = world_of(ports(3, 40, 1.0));
    let outcome = world.tick(nested());
    let extras = outcome.events::<usize>();
    assert!(extras.contains(&0) && extras.contains(&1) && extras.iter().all(|&it| it < 2));
}
