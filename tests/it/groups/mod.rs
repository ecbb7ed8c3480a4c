//! Groups: one name for several entity types.

mod declarations;
mod identity;
mod model;
#[cfg(feature = "serde")]
mod saves;
mod transactions;

use sgl::glam::Vec2;
use sgl::{Id, World};

use crate::support::{Rng, thin_out};

// The members order their fields and effects differently, and each has some of its own.

#[sgl::entity]
pub struct Grunt {
    pub tag: u32,
    pub pos: Vec2,
    pub health: i32,
    pub title: String,
    pub rival: Option<Id<Hostile>>,
    #[effect(sum)]
    pub damage: i32,
    #[effect(collect)]
    pub heard: Vec<u32>,
}

#[sgl::entity]
pub struct Boss {
    pub phase: u8,
    pub rival: Option<Id<Hostile>>,
    pub title: String,
    pub health: i32,
    pub pos: Vec2,
    pub tag: u32,
    #[effect(any)]
    pub enraged: bool,
    #[effect(collect)]
    pub heard: Vec<u32>,
    #[effect(sum)]
    pub damage: i32,
}

pub mod props {
    use super::{Hostile, Id, Vec2};

    #[sgl::entity]
    pub struct Barrel {
        pub pos: Vec2,
        pub tag: u32,
        pub title: String,
        pub rival: Option<Id<Hostile>>,
        pub health: i32,
        #[effect(sum)]
        pub damage: i32,
        #[effect(collect)]
        pub heard: Vec<u32>,
    }
}
use props::Barrel;

#[sgl::group(Grunt, Boss, props::Barrel)]
#[derive(Debug, PartialEq)]
pub struct Hostile {
    pub tag: u32,
    pub pos: Vec2,
    pub health: i32,
    pub title: String,
    pub rival: Option<Id<Hostile>>,
    #[effect(sum)]
    pub damage: i32,
    #[effect(collect)]
    pub heard: Vec<u32>,
}

#[sgl::group(Barrel, Boss)]
pub struct Large {
    pub tag: u32,
    pub pos: Vec2,
}

/// Spawns `state` as the member with this number.
fn spawn(world: &mut World, member: usize, state: Hostile) -> Id<Hostile> {
    let Hostile {
        tag,
        pos,
        health,
        title,
        rival,
    } = state;
    match member {
        0 => world
            .spawn(Grunt {
                tag,
                pos,
                health,
                title,
                rival,
            })
            .upcast(),
        1 => world
            .spawn(Boss {
                phase: 0,
                rival,
                title,
                health,
                pos,
                tag,
            })
            .upcast(),
        _ => world
            .spawn(Barrel {
                pos,
                tag,
                title,
                rival,
                health,
            })
            .upcast(),
    }
}

/// A world with rows out of order and ids that are stale. A member may have no entities.
fn scene(seed: u64, count: u32) -> World {
    let (mut world, rng) = (World::with_seed(seed), &mut Rng::new(seed));
    let members = [&[0, 1, 2][..], &[0, 0, 0, 0, 2], &[1, 2], &[0, 1]][seed as usize % 4];
    let mut ids = vec![None];
    for tag in 0..count {
        let state = Hostile {
            tag,
            pos: rng.point((count as f32).sqrt()),
            health: rng.int(1, 40),
            title: tag.to_string(),
            rival: rng.pick(&ids),
        };
        ids.push(Some(spawn(&mut world, rng.pick(members), state)));
    }
    thin_out::<Grunt>(&mut world, rng);
    thin_out::<Barrel>(&mut world, rng);
    world
}
