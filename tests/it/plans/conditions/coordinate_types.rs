//! One entity type for each kind of coordinate, and its worlds.

macro_rules! space {
    ($name:ident: $scalar:ty, $two:ident, $three:ident) => {
        pub mod $name {
            use std::sync::LazyLock;

            use crate::plans::conditions::Stage;
            use crate::plans::conditions::scenes::{Coordinate, Spot, scenes};
            use crate::support::{Rng, thin_out, world_of};

            pub type Scalar = $scalar;
            pub type V2 = sgl::glam::$two;
            pub type V3 = sgl::glam::$three;

            #[sgl::entity]
            pub struct Body {
                pub x: Scalar,
                pub y: Scalar,
                pub z: Scalar,
                pub flat: V2,
                pub pos: V3,
                pub r: Scalar,
                pub reach: Scalar,
                /// `x - r`
                pub left: Scalar,
                /// `x + r`
                pub right: Scalar,
                pub team: u8,
                pub health: u8,
                /// Small enough that a sum of tags fits, and large enough that it tells sets apart.
                pub tag: u32,
            }

            fn body(spot: Spot<Scalar>, rng: &mut Rng) -> Body {
                let [x, y, z] = spot.at;
                Body {
                    x,
                    y,
                    z,
                    flat: V2::new(x, y),
                    pos: V3::new(x, y, z),
                    r: spot.radius,
                    reach: spot.reach,
                    left: x.plus(-spot.radius as f64),
                    right: x.plus(spot.radius as f64),
                    team: rng.below(3) as u8,
                    health: rng.below(100) as u8,
                    tag: rng.below(1 << 22) as u32,
                }
            }

            pub static STAGES: LazyLock<Vec<Stage>> = LazyLock::new(|| stages(90));

            pub fn stages(size: usize) -> Vec<Stage> {
                let seed = crate::plans::conditions::seed();
                let rng = &mut Rng::new(seed);
                let stages = scenes(seed, size).into_iter().map(|scene| {
                    let mut world = world_of(scene.spots.iter().map(|&spot| body(spot, rng)));
                    if scene.spots.len() > 10 {
                        thin_out::<Body>(&mut world, rng);
                    }
                    Stage {
                        name: scene.name,
                        world,
                    }
                });
                stages.collect()
            }
        }
    };
}

space!(single: f32, Vec2, Vec3);
space!(double: f64, DVec2, DVec3);
space!(int: i32, IVec2, IVec3);
space!(long: i64, I64Vec2, I64Vec3);
