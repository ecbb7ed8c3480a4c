//! The same flock, as other designers might write it.

mod entities;
mod kinds;
mod scripts;

use super::{fly, observe, world};
use crate::scripted::Scripted;
use entities::{in_space, laden, telling};
use peers::boids::side;
use scripts::{
    by_closures, by_continue, by_distance, by_helper, by_hidden_condition, by_length_squared,
    by_three_like_loops, by_three_loops,
};
use sgl::Step;

pub struct Spelling {
    pub name: &'static str,
    pub start: fn(usize) -> Scripted,
}

pub const ORIGINAL: Spelling = Spelling {
    name: "distance_squared",
    start: super::start,
};

pub const INDEXABLE: [Spelling; 10] = [
    Spelling {
        name: "distance",
        start: |size| respelt(size, by_distance),
    },
    Spelling {
        name: "length_squared",
        start: |size| respelt(size, by_length_squared),
    },
    Spelling {
        name: "early continue",
        start: |size| respelt(size, by_continue),
    },
    Spelling {
        name: "helper function in the body",
        start: |size| respelt(size, by_helper),
    },
    Spelling {
        name: "closures in the conditions",
        start: |size| respelt(size, by_closures),
    },
    Spelling {
        name: "three loops with one condition",
        start: |size| respelt(size, by_three_like_loops),
    },
    Spelling {
        name: "three loops with two radii",
        start: |size| respelt(size, by_three_loops),
    },
    Spelling {
        name: "Vec3",
        start: in_space,
    },
    Spelling {
        name: "30 more fields",
        start: laden,
    },
    Spelling {
        name: "a match, and != on a family",
        start: kinds::of_kinds,
    },
];

/// Its lanes hold the elements, which gather what their neighbours send.
pub const SENDING: Spelling = Spelling {
    name: "a for-each that sends to the neighbours",
    start: telling,
};

/// The planner cannot see into a function outside the block, so this one tests every pair.
pub const OPAQUE: Spelling = Spelling {
    name: "helper function in the condition",
    start: |size| respelt(size, by_hidden_condition),
};

fn respelt<S: Step + 'static>(size: usize, flock: fn() -> S) -> Scripted {
    let side = side(size);
    Scripted::new(
        world(size),
        move |world| world.tick((flock(), fly(side))),
        observe,
    )
}
