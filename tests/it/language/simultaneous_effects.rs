//! Cases of simultaneous action that have broken other frameworks.

use sgl::glam::Vec2;
use sgl::{Id, World, sgl};

use crate::support::{Rng, assert_panics, on_threads, world_of};

#[sgl::entity]
#[derive(Default)]
struct Target {
    health: i32,
    #[effect(sum)]
    heat: f32,
    #[effect(sum)]
    wear: u8,
    #[effect(saturating_sum)]
    glare: u8,
    #[effect(sum)]
    score: i32,
    #[effect(collect)]
    claims: Vec<(Id<Shooter>, i32)>,
}

#[sgl::entity]
struct Shooter {
    target: Id<Target>,
    power: f32,
    points: i32,
    #[effect(any)]
    cleared: bool,
}

fn firing_line(shots: impl IntoIterator<Item = (f32, i32)>) -> World {
    let mut world = World::new();
    let target = world.spawn(Target { health: 25 });
    for (power, points) in shots {
        world.spawn(Shooter {
            target,
            power,
            points,
        });
    }
    world
}

sgl! {
    script warm() for Shooter {
        self.target.heat <- self.power;
    }
    script scuff() for Shooter {
        self.target.wear <- 200;
    }
    script dazzle() for Shooter {
        self.target.glare <- 200;
    }
    script award() for Shooter {
        self.target.score <- self.points;
    }

    update report() for Target {
        world.emit(self.heat.to_bits());
        world.emit(self.wear.max(self.glare));
        world.emit(self.score);
    }
}

#[test]
fn floats_of_mixed_size_give_the_same_bits_on_any_number_of_threads() {
    let rng = &mut Rng::new(1);
    let mut world = firing_line(
        (0..100_000).map(|_| (rng.float(-1.0, 2.0) as f32 * 10_f32.powi(rng.int(-6, 6)), 0)),
    );
    let exact: f64 = world
        .columns::<Shooter>()
        .power
        .iter()
        .copied()
        .map(f64::from)
        .sum();
    let bits = [1, 2, 3, 16].map(|threads| {
        on_threads(threads, || {
            world.tick((warm(), report())).events::<u32>()[0]
        })
    });
    assert_eq!(bits, [bits[0]; 4]);
    assert!((f64::from(f32::from_bits(bits[0])) / exact - 1.0).abs() < 1e-3);
}

#[test]
fn two_hundred_twice_saturates_or_panics_by_name() {
    let mut world = firing_line([(0.0, 0); 2]);
    assert_panics(&["wear"], || world.tick((scuff(), report())));
    assert_eq!(world.tick((dazzle(), report())).events::<u8>(), [255]);
}

#[test]
fn a_total_that_fits_is_exact_in_any_order() {
    let max = i32::MAX;
    for points in [
        [max, 1, -1],
        [max, -1, 1],
        [1, max, -1],
        [1, -1, max],
        [-1, max, 1],
        [-1, 1, max],
    ] {
        let mut world = firing_line(points.map(|points| (0.0, points)));
        assert_eq!(world.tick((award(), report())).events::<i32>(), [max]);
    }
}

#[test]
fn an_unrelated_entity_or_script_leaves_draws_alone() {
    sgl! {
        script scatter() for Shooter {
            world.emit(world.random::<u64>());
        }
        script flicker() for Target {
            world.emit(world.random::<f32>());
        }
    }
    let before = firing_line([(0.0, 0); 5]).tick(scatter());
    let mut world = firing_line([(0.0, 0); 6]);
    world.spawn(Target::default());
    let after = world.tick((flicker(), scatter()));
    assert_eq!(&after.events::<u64>()[..5], before.events::<u64>());
}

#[test]
fn of_two_players_at_one_pickup_exactly_one_gets_it() {
    #[sgl::entity]
    struct Player {
        pos: Vec2,
    }
    #[sgl::entity]
    struct Pickup {
        pos: Vec2,
        #[effect(priority)]
        taker: Option<Id<Player>>,
    }
    sgl! {
        script grab() for Player {
            for pickup in Pickup {
                if self.pos.distance(pickup.pos) < 2.0 {
                    pickup.taker <- self.id();
                }
            }
        }

        update hand_over() for Pickup {
            if let Some(player) = self.taker {
                world.emit(player);
                world.despawn(self.id());
            }
        }
    }
    let mut world = world_of([Vec2::splat(9.0), Vec2::X, Vec2::Y].map(|pos| Player { pos }));
    world.spawn(Pickup { pos: Vec2::ZERO });
    assert_eq!(
        world.tick((grab(), hand_over())).events::<Id<Player>>(),
        [world.ids()[1]]
    );
    assert!(
        world
            .tick((grab(), hand_over()))
            .events::<Id<Player>>()
            .is_empty()
    );
}

#[test]
fn claim_then_grant_fires_exactly_enough_shots() {
    struct Granted(Id<Shooter>);
    sgl! {
        script claim() for Shooter {
            self.target.claims <- (self.id(), self.points);
        }

        update grant() for Target {
            for &(shooter, damage) in &self.claims {
                if self.health > 0 {
                    self.health -= damage;
                    world.emit(Granted(shooter));
                }
            }
        }

        script clear(grants: &[Granted]) {
            for grant in grants {
                grant.0.cleared <- true;
            }
        }

        update shoot() for Shooter {
            if self.cleared {
                world.emit(self.id());
            }
        }
    }
    let mut world = firing_line([(0.0, 10); 10]);
    let grants = world.tick((claim(), grant()));
    let shots = world.tick((clear(grants.events()), shoot()));
    assert_eq!(shots.events::<Id<Shooter>>(), &world.ids()[..3]);
}
