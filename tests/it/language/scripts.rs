//! Script bodies: sends, `world` calls, and the ordinary Rust around them.

use sgl::{Id, World, sgl};

use crate::support::world_of;

#[sgl::entity]
struct Ship {
    hull: i32,
    escort: Option<Id<Ship>>,
    cargo: Vec<Id<Crate>>,
    #[effect(collect)]
    log: Vec<i32>,
    #[effect(argmax by i32)]
    best: Option<&'static str>,
}

#[sgl::entity]
struct Crate {
    weight: i32,
    #[effect(sum)]
    bumps: u32,
}

enum Order {
    Hold,
    Ram(i32),
}

sgl! {
    update read_log() for Ship {
        world.emit(self.log.clone());
    }
}

/// Three ships with hulls of 0, 1 and 2, each escorted by the one before.
fn convoy() -> World {
    let mut world = World::new();
    let mut escort = None;
    for hull in 0..3 {
        escort = Some(world.spawn(Ship {
            hull,
            escort,
            cargo: Vec::new(),
        }));
    }
    world
}

fn logs(world: &mut World, step: impl sgl::Step) -> Vec<Vec<i32>> {
    world.tick((step, read_log())).events().to_vec()
}

#[test]
fn a_target_is_a_view_or_an_id_or_a_reference_or_an_option() {
    sgl! {
        script hail(ids: &[Id<Ship>]) {
            let id = ids[0];
            let ship = world.get(id).unwrap();
            ship.log <- 1;
            id.log <- 2;
            (&id).log <- 3;
            (&ship).log <- 4;
            Some(id).log <- 5;
            world.get(id).log <- 6;
            ids.first().log <- 7;
            ids[0].log <- 8;
            world.get(ids[1]).unwrap().escort.log <- 9;
            (if ship.hull == 0 { id } else { ids[1] }).log <- 10;
            (&Some(id)).log <- 11;
            ship.escort.log <- -1;
            ids.get(7).log <- -2;
            None::<Id<Ship>>.log <- -3;
        }
    }
    let mut world = convoy();
    let ids = world.ids::<Ship>().to_vec();
    assert_eq!(
        logs(&mut world, hail(&ids)),
        [Vec::from_iter(1..=11), vec![], vec![]]
    );
}

#[test]
fn get_and_despawn_take_ids_references_and_options() {
    sgl! {
        script scuttle(ids: &[Id<Ship>], dead: Id<Ship>) {
            let found = [
                world.get(ids[0]),
                world.get(&ids[1]),
                world.get(Some(ids[2])),
                world.get(ids.first()),
            ];
            world.emit(found.map(|ship| ship.unwrap().hull));
            world.emit(world.get(dead).is_none() && world.get(None::<Id<Ship>>).is_none());
            world.despawn(ids[0]);
            world.despawn(&ids[0]);
            world.despawn(ids.get(1));
            world.despawn(Some(dead));
            world.despawn(None::<Id<Ship>>);
            dead.log <- 1;
        }
    }
    let mut world = convoy();
    let ids = world.ids::<Ship>().to_vec();
    let dead = world.spawn(Ship {
        hull: 9,
        escort: None,
        cargo: Vec::new(),
    });
    world.despawn(dead);
    let outcome = world.tick(scuttle(&ids, dead));
    assert_eq!(outcome.events::<[i32; 4]>(), [[0, 1, 2, 0]]);
    assert_eq!(outcome.events::<bool>(), [true]);
    assert_eq!(outcome.despawned::<Ship>().len(), 2);
    assert_eq!(world.ids::<Ship>(), [ids[2]]);
}

#[test]
fn a_send_needs_no_semicolon_at_the_end_of_a_block_or_as_an_arm() {
    sgl! {
        script obey(order: &Order) for Ship {
            match order {
                Order::Ram(force) if self.hull > 0 => self.escort.log <- *force,
                Order::Ram(_) => self.log <- -1,
                Order::Hold => self.log <- i32::max(self.hull, 1),
            }
            if self.hull == 2 {
                self.log <- 20
            } else {
                self.log <- 10
            }
        }
    }
    assert_eq!(
        logs(&mut convoy(), obey(&Order::Ram(7))),
        [vec![-1, 10, 7], vec![10, 7], vec![20]]
    );
    assert_eq!(
        logs(&mut convoy(), obey(&Order::Hold)),
        [[1, 10], [1, 10], [2, 20]]
    );
}

#[test]
fn values_and_keys_are_any_expression() {
    sgl! {
        script name() for Ship {
            let by = self.hull;
            match by {
                0 => self.best <- "low" by by,
                _ => {
                    self.best <- if by < 2 { "middle" } else { "high" }
                        by Vec::<(i32, i32)>::new().len() as i32 + by
                }
            }
            self.best <- "plain"
                by match self.hull {
                    1 => 5,
                    _ => -5,
                };
            self.log <- by;
            self.log <- [1, 2].iter().fold(0, |a, b| a + b * by);
            self.log <- {
                self.log <- 7;
                8
            };
        }

        update read_best() for Ship {
            world.emit(self.best);
        }
    }
    let outcome = convoy().tick((name(), read_best(), read_log()));
    assert_eq!(
        outcome.events::<Option<&str>>(),
        [Some("low"), Some("plain"), Some("high")]
    );
    assert_eq!(outcome.events::<Vec<i32>>()[2], [2, 6, 7, 8]);
}

#[test]
fn less_than_minus_with_a_space_compares() {
    sgl! {
        script compare() for Ship {
            let below = self.hull - 3 < -1;
            if 0 - self.hull < -self.hull / 2 {
                world.emit(below);
            }
        }
    }
    assert_eq!(convoy().tick(compare()).events::<bool>(), [true, false]);
}

#[test]
fn bodies_are_ordinary_rust() {
    sgl! {
        script inspect(bonus: i32, label: &str) for Ship {
            const FACTOR: i32 = 100;
            fn twice(n: i32) -> i32 {
                n * 2
            }
            let Some(escort) = world.get(self.escort) else {
                self.log <- -1;
                return;
            };
            let scaled = |n: i32| n * FACTOR + self.hull;
            assert!(matches!(self.hull, 1 | 2), "{label}: hull {}", self.hull);
            if let Some(lead) = world.get(escort.escort)
                && lead.hull == 0
                && bonus > 0
            {
                self.log <- scaled(bonus);
                return;
            }
            let size = 'size: {
                if label.is_empty() {
                    break 'size 0;
                }
                format!("{label}{}", self.hull).len()
            };
            self.log <- twice(size as i32);
        }
    }
    assert_eq!(logs(&mut convoy(), inspect(3, "ship")), [[-1], [10], [302]]);
}

#[test]
fn world_calls_nest_in_each_other_in_sends_and_in_macros() {
    sgl! {
        script relay() for Ship {
            world
                .get(world.get(self.escort).and_then(|ship| ship.escort))
                .log <- world.ticks() as i32;
            assert!(world.get(self.id()).is_some());
            world.emit(format!("{}:{}", world.ticks(), self.hull));
            match self.hull {
                0 => world.spawn(Crate {
                    weight: world.random_range(5..6),
                }),
                1 => world.despawn(world.get(self.escort).map(|ship| ship.id())),
                _ => world.emit(vec![self.hull; 2]),
            }
        }
    }
    let mut world = convoy();
    world.tick(());
    let outcome = world.tick((relay(), read_log()));
    assert_eq!(
        outcome.events::<Vec<i32>>(),
        [vec![2, 2], vec![1], vec![], vec![]]
    );
    assert_eq!(outcome.events::<String>(), ["1:0", "1:1", "1:2"]);
    assert_eq!(
        (world.columns::<Crate>().weight, world.len::<Ship>()),
        (&[5][..], 2)
    );
}

#[test]
fn sends_cross_types_and_events_come_back_as_parameters() {
    struct Storm(i32);
    sgl! {
        script forecast() {
            world.emit(Storm(2));
        }

        script rock(storms: &[Storm]) for Ship {
            for storm in storms {
                for id in self.cargo {
                    id.bumps <- storm.0 as u32;
                }
                for id in &self.cargo {
                    id.bumps <- 10;
                }
            }
        }

        update settle() for Crate {
            self.weight -= self.bumps as i32;
        }
    }
    let mut world = world_of([Crate { weight: 100 }, Crate { weight: 100 }]);
    let cargo = vec![world.ids::<Crate>()[1]; 2];
    world.spawn(Ship {
        hull: 0,
        escort: None,
        cargo,
    });
    let last = world.tick(forecast());
    world.tick((rock(last.events()), settle()));
    assert_eq!(world.columns::<Crate>().weight, [100, 76]);
}

#[test]
fn a_sent_value_can_start_with_a_block() {
    #[sgl::entity]
    struct Lamp {
        level: u32,
        #[effect(sum)]
        light: u32,
    }
    macro_rules! two {
        () => {
            2
        };
    }
    sgl! {
        script shine() for Lamp {
            self.light <- 'dim: {
                if self.level > 1 {
                    break 'dim 100;
                }
                10
            } * self.level;
            self.light <- two! {} + self.level;
        }

        update report() for Lamp {
            world.emit(self.light);
        }
    }
    let mut world = World::new();
    world.spawn(Lamp { level: 1 });
    world.spawn(Lamp { level: 3 });
    assert_eq!(world.tick((shine(), report())).events::<u32>(), [13, 305]);
}
