//! Entities and scripts are declared wherever, and however, Rust's own items can be.

use sgl::{World, sgl};

macro_rules! resource {
    ($entity:ident { $field:ident: $ty:ty, $effect:ident with $combinator:ident }, $script:ident, $update:ident, $share:expr) => {
        #[sgl::entity]
        struct $entity {
            $field: $ty,
            #[effect($combinator)]
            $effect: $ty,
        }

        sgl! {
            script $script() for $entity {
                accum total: $ty with $combinator over other in $entity {
                    if other.$field > self.$field {
                        total <- other.$field * $share;
                    }
                }
                self.$effect <- total;
            }

            update $update() for $entity {
                self.$field += self.$effect;
            }
        }
    };
}

resource!(Well { water: u32, inflow with sum }, seep, fill, 1 + 1);

#[test]
fn a_macro_may_declare_them_in_a_module_or_a_function() {
    resource!(Mine { ore: i64, found with saturating_sum }, dig, haul, 3);

    let mut world = World::new();
    for amount in [1, 10] {
        world.spawn(Well { water: amount });
        world.spawn(Mine { ore: amount.into() });
    }
    world.tick((seep(), fill(), dig(), haul()));
    assert_eq!(world.columns::<Well>().water, [21, 10]);
    assert_eq!(world.columns::<Mine>().ore, [31, 10]);
}

#[test]
fn cfg_works_on_state_effects_and_scripts() {
    #[sgl::entity]
    struct Unit {
        #[cfg(not(test))]
        absent: NoSuchType,
        #[cfg(test)]
        health: u32,
        #[cfg(not(test))]
        #[effect(sum)]
        healing: NoSuchType,
        #[cfg(test)]
        #[effect(sum)]
        healing: u32,
    }

    sgl! {
        #[cfg(not(test))]
        script heal() for NoSuchType {}

        #[cfg(test)]
        script heal() for Unit {
            self.healing <- 2;
        }

        update recover() for Unit {
            #[cfg(not(test))]
            {
                self.absent = 0;
            }
            self.health += self.healing;
        }
    }

    let mut world = World::new();
    world.spawn(Unit { health: 1 });
    world.tick((heal(), recover()));
    assert_eq!(world.columns::<Unit>().health, [3]);
}

/// `tests/ui/entities/private_field.rs` shows that the field stays private.
mod vault {
    #[derive(Clone, Default)]
    struct Code(u32);

    #[sgl::entity]
    #[derive(Default)]
    pub struct Vault {
        pub gold: u32,
        code: Code,
        #[effect(first)]
        guess: Option<Code>,
    }

    sgl::sgl! {
        pub script crack() for Vault {
            self.guess <- Code(self.code.0 + 7);
        }

        pub update open() for Vault {
            self.gold = self.guess.as_ref().map_or(0, |code| code.0);
        }
    }
}

#[test]
fn a_public_entity_may_have_private_fields_of_private_types() {
    let mut world = World::new();
    world.spawn(vault::Vault::default());
    world.tick((vault::crack(), vault::open()));
    assert_eq!(world.columns::<vault::Vault>().gold, [7]);
}

#[test]
fn an_entity_may_have_no_effects_no_state_or_neither() {
    #[sgl::entity]
    struct Rock {
        mass: u32,
    }
    #[sgl::entity]
    struct Scale {
        #[effect(sum)]
        load: u32,
    }
    #[sgl::entity]
    struct Marker;

    sgl! {
        script weigh() for Scale {
            for rock in Rock {
                for _ in Marker {
                    self.load <- rock.mass;
                }
            }
        }

        update show() for Scale {
            world.emit(self.load);
        }
    }

    let mut world = World::new();
    world.spawn(Rock { mass: 5 });
    world.spawn(Scale {});
    world.spawn(Marker);
    world.spawn(Marker);
    assert_eq!(world.tick((weigh(), show())).events::<u32>(), [10]);
}

#[test]
fn an_entity_may_have_64_fields() {
    macro_rules! wide {
        ($($field:ident)*) => {
            #[sgl::entity]
            #[derive(Default)]
            struct Wide {
                $($field: u32,)*
            }

            sgl! {
                update number() for Wide {
                    let mut next = 0..;
                    $(self.$field = next.next().unwrap();)*
                }

                script total() for Wide {
                    world.emit(0 $(+ self.$field)*);
                }
            }
        };
    }
    wide!(
        a0 a1 a2 a3 a4 a5 a6 a7 b0 b1 b2 b3 b4 b5 b6 b7 c0 c1 c2 c3 c4 c5 c6 c7 d0 d1 d2 d3 d4 d5 d6 d7
        e0 e1 e2 e3 e4 e5 e6 e7 f0 f1 f2 f3 f4 f5 f6 f7 g0 g1 g2 g3 g4 g5 g6 g7 h0 h1 h2 h3 h4 h5 h6 h7
    );

    let mut world = World::new();
    world.spawn(Wide::default());
    world.tick(number());
    assert_eq!(world.columns::<Wide>().h7, [63]);
    assert_eq!(world.tick(total()).events::<u32>(), [63 * 64 / 2]);
}

#[test]
fn a_panic_reports_the_line_of_the_script() {
    #[sgl::entity]
    struct Unit {
        level: u32,
    }

    #[track_caller]
    fn caller() -> (&'static str, u32) {
        let place = std::panic::Location::caller();
        (place.file(), place.line())
    }

    let first_line = line!();
    sgl! {
        script locate() for Unit {
            accum place with first over u in Unit {
                if u.level == self.level {
                    place <- caller();
                }
            }
            world.emit(place);
        }
    }

    let mut world = World::new();
    world.spawn(Unit { level: 1 });
    let outcome = world.tick(locate());
    let place = Some((file!(), first_line + 5));
    assert_eq!(outcome.events::<Option<(&str, u32)>>(), [place]);
}
