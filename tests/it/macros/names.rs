//! The user's names never collide with generated ones.

use sgl::glam::Vec2;
use sgl::{World, sgl};

#[test]
fn fields_may_have_the_names_of_methods_and_keywords() {
    #[sgl::entity]
    struct Cell {
        len: u32,
        index: u32,
        id: u32,
        world: u32,
        row: u32,
        r#type: u32,
        value: u32,
        #[effect(sum)]
        r#match: u32,
        #[effect(sum)]
        allow: u32,
    }

    sgl! {
        script tally() for Cell {
            accum total: u32 with sum over u in Cell {
                if u.r#type == self.r#type && u.id() != self.id() {
                    total <- u.len + u.index + u.id + u.world + u.row + u.value;
                }
            }
            self.r#match <- total;
            self.allow <- self.id;
        }

        update store() for Cell {
            self.world = self.r#match;
            self.id = self.allow + self.view().r#type;
        }
    }

    let mut world = World::new();
    for id in [100, 200] {
        world.spawn(Cell {
            len: 1,
            index: 2,
            id,
            world: 4,
            row: 8,
            r#type: 7,
            value: 16,
        });
    }
    world.tick((tally(), store()));
    assert_eq!(world.columns::<Cell>().world, [231, 131]);
    assert_eq!(world.columns::<Cell>().id, [107, 207]);
}

/// With no prelude, and with other things under its names.
#[no_implicit_prelude]
#[expect(dead_code)]
mod hostile {
    pub struct Ok;
    pub struct Err;
    pub struct Some;
    pub struct None;
    pub struct Vec;
    pub struct Option;
    pub struct Result;
    pub struct T;
    pub trait Copy {}
    pub trait Clone {}
    pub mod core {}
    pub mod std {}
    pub mod sgl {}

    #[derive(::core::clone::Clone, ::core::marker::Copy)]
    pub struct UnitState(pub u8);
    pub struct UnitRef;
    pub struct UnitView;

    #[::sgl::entity]
    pub struct Unit {
        pub x: f32,
        pub state: UnitState,
        pub seen: u32,
        pub friends: ::std::vec::Vec<::sgl::Id<Unit>>,
        #[effect(sum)]
        pub sightings: u32,
        #[effect(reduce(|a, b| a | b))]
        pub flags: ::core::option::Option<u8>,
    }

    ::sgl::sgl! {
        action wave(at: ::sgl::Id<Unit>) {
            at.sightings <- 10;
        }

        pub script look(range: f32) for Unit {
            accum near with sum, last with argmax over u in Unit {
                if (u.x - self.x).abs() < range && u.state.0 == self.state.0 {
                    near <- 1;
                    last <- u.id() by u.x;
                }
            }
            self.sightings <- near;
            last.flags <- 1;
            for friend in self.friends {
                do wave(*friend);
            }
        }

        pub update remember() for Unit {
            self.seen = self.sightings + self.flags.unwrap_or(0) as u32 * 100;
        }
    }
}

#[test]
fn the_module_may_redefine_the_prelude_and_the_generated_types() {
    use hostile::{Unit, UnitState, look, remember};

    let mut world = World::new();
    for x in [0.0, 1.0, 9.0] {
        let friends = world.ids::<Unit>().to_vec();
        world.spawn(Unit {
            x,
            state: UnitState(0),
            seen: 0,
            friends,
        });
    }
    world.tick((look(2.0), remember()));
    assert_eq!(world.columns::<Unit>().seen, [22, 112, 101]);
}

#[test]
fn locals_and_parameters_may_share_names_with_generated_ones() {
    #[sgl::entity]
    struct Unit {
        pos: Vec2,
        score: f32,
        #[effect(sum)]
        gain: f32,
    }

    sgl! {
        script score(cx: f32, __sgl_rows: f32, by: f32) for Unit {
            let (__sgl_row, __sgl_totals, __sgl_fields, accum) = (8.0, 16.0, 32.0, 64.0);
            accum __sgl_empty: f32 with sum, over: f32 with sum over __sgl_element in Unit {
                if __sgl_element.pos.distance(self.pos) < cx {
                    __sgl_empty <- __sgl_rows + __sgl_row;
                    over <- by + __sgl_totals;
                }
            }
            for __sgl_items in [__sgl_fields, accum] {
                self.gain <- __sgl_items;
            }
            self.gain <- __sgl_empty + over + cx;
        }

        update keep(draws: f32) for Unit {
            let id = draws;
            self.score = self.gain + id;
        }
    }

    let mut world = World::new();
    world.spawn(Unit {
        pos: Vec2::ZERO,
        score: 0.0,
    });
    world.tick((score(1.0, 2.0, 4.0), keep(128.0)));
    assert_eq!(world.columns::<Unit>().score, [255.0]);
}

#[test]
fn other_types_keep_their_fields_under_a_name_that_is_also_a_view() {
    #[sgl::entity]
    struct Unit {
        level: u32,
    }
    struct Bonus {
        level: u32,
    }

    sgl! {
        script report(bonuses: &[Bonus]) {
            for u in Unit {
                world.emit(u.level);
                assert!(bonuses.iter().all(|u| u.level > 1));
            }
            for u in bonuses {
                world.emit(u.level);
            }
        }
    }

    let mut world = World::new();
    world.spawn(Unit { level: 1 });
    let outcome = world.tick(report(&[Bonus { level: 2 }]));
    assert_eq!(outcome.events::<u32>(), [1, 2]);
}

#[test]
fn sgl_may_be_reached_through_a_re_export() {
    mod engine {
        pub use sgl as sim;
    }

    #[engine::sim::entity(crate = engine::sim)]
    struct Timer {
        left: u8,
    }

    engine::sim::sgl! {
        #![crate = engine::sim]
        update count_down() for Timer {
            self.left -= 1;
        }
    }

    let mut world = World::new();
    world.spawn(Timer { left: 3 });
    world.tick(count_down());
    assert_eq!(world.columns::<Timer>().left, [2]);
}
