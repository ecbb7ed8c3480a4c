//! Two entity types with the same fields, so that one body can loop over either or both.

use sgl::glam::{IVec2, Vec2, Vec3};
use sgl::{Torus, sgl};

use crate::model::Effects;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Scout,
    Tower,
    Boss,
}

/// What every script is given.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    pub r: f32,
    pub k: i32,
    pub table: [u64; 4],
    pub map: Torus<Vec2>,
}

macro_rules! entities {
    ($($name:ident)*) => {$(
        #[sgl::entity]
        pub struct $name {
            /// The entity's place in the reference order, counting all units and then all rocks.
            pub tag: u32,
            pub pos: Vec2,
            pub vel: Vec2,
            pub spot: Vec3,
            pub goal: Option<Vec2>,
            pub radius: f32,
            pub depth: f64,
            pub cell: IVec2,
            pub n: i32,
            pub hp: u32,
            pub team: u8,
            pub kind: Kind,
            pub name: String,
            #[effect(sum)]
            pub total: i64,
            #[effect(sum)]
            pub push: Vec2,
            #[effect(max)]
            pub most: Option<u32>,
            #[effect(first)]
            pub earliest: Option<u32>,
            #[effect(argmin by f32)]
            pub closest: Option<u32>,
        }
    )*};
}
entities!(Unit Rock);

sgl! {
    pub update report_effects() for (Unit, Rock) {
        world.emit(Effects {
            total: self.total,
            push: self.push,
            most: self.most,
            earliest: self.earliest,
            closest: self.closest,
        });
    }
}
