//! What the entity attribute accepts around a struct's fields.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

use sgl::{Entity, World};

#[deny(deprecated)]
mod retiring {
    #[deprecated]
    #[derive(Clone, Default)]
    pub struct Flint;

    #[deprecated]
    fn larger(a: u8, b: u8) -> u8 {
        a.max(b)
    }

    #[sgl::entity]
    #[derive(Default)]
    pub struct Lamp {
        pub oil: u8,
        #[deprecated]
        pub wick: u8,
    }

    #[sgl::entity]
    pub struct Stove {
        #[expect(deprecated)]
        pub lighter: Flint,
    }

    #[sgl::entity]
    pub struct Kiln {
        #[cfg_attr(test, allow(deprecated))]
        #[effect(reduce(larger))]
        pub heat: Option<u8>,
    }

    #[sgl::entity]
    #[deprecated]
    pub struct Candle {
        pub wax: u8,
    }
}

#[test]
#[expect(deprecated)]
fn deprecation_warns_only_where_the_user_names_the_item() {
    use retiring::{Candle, Flint, Kiln, Lamp, Stove};

    let mut world = World::new();
    let lamp = world.spawn(Lamp { oil: 1, wick: 2 });
    let candle = world.spawn(Candle { wax: 3 });
    world.spawn(Stove { lighter: Flint });
    world.spawn(Kiln {});
    assert_eq!(world.get(lamp).unwrap().wick, 2);
    assert_eq!(world.despawn(candle).unwrap().wax, 3);
}

/// `tests/ui/entities/with_drop.rs` shows the other case.
#[test]
fn a_struct_of_copy_fields_may_have_a_drop_which_runs_at_the_spawn() {
    static DROPPED: AtomicU32 = AtomicU32::new(0);

    #[sgl::entity]
    struct Ticket {
        number: u32,
    }

    impl Drop for Ticket {
        fn drop(&mut self) {
            DROPPED.fetch_add(self.number, Ordering::Relaxed);
        }
    }

    let mut world = World::new();
    world.spawn(Ticket { number: 7 });
    assert_eq!(world.columns::<Ticket>().number, [7]);
    assert_eq!(DROPPED.load(Ordering::Relaxed), 7);
}

#[test]
fn a_field_is_judged_by_its_type_and_not_by_its_name() {
    #[derive(Clone, Copy)]
    struct GridCell<T>(T);
    #[derive(Clone, Copy)]
    struct HitBox(u8);
    #[derive(Clone)]
    struct Link<E: Entity>(PhantomData<fn() -> E>);

    #[sgl::entity]
    #[derive(Clone)]
    struct Tile {
        cell: GridCell<u8>,
        hit_box: HitBox,
        link: Link<Self>,
        inside: Vec<Self>,
    }

    let mut world = World::new();
    let id = world.spawn(Tile {
        cell: GridCell(1),
        hit_box: HitBox(2),
        link: Link(PhantomData),
        inside: Vec::new(),
    });
    let tile = world.get(id).unwrap();
    let (cell, hit_box, inside): (GridCell<u8>, HitBox, &Vec<Tile>) =
        (tile.cell, tile.hit_box, tile.inside);
    assert_eq!((cell.0, hit_box.0, inside.len()), (1, 2, 0));
}

#[test]
fn a_macro_may_hide_a_type_that_is_named_like_a_view() {
    #[derive(Clone, Copy)]
    struct ScoutView(u8);
    macro_rules! sight {
        () => {
            ScoutView
        };
    }

    #[sgl::entity]
    struct Scout {
        sight: sight!(),
    }

    let mut world = World::new();
    let id = world.spawn(Scout {
        sight: ScoutView(4),
    });
    assert_eq!(world.get(id).unwrap().sight.0, 4);
}
