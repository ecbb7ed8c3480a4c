//! The vectors of other glam versions get the same combinators and indexes.

#[allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "this binary needs few of the helpers"
)]
#[path = "it/support/mod.rs"]
mod support;

macro_rules! version {
    ($($version:ident),*) => {$(
        mod $version {
            use sgl::__private::$version::{DVec3, IVec2, Vec2};
            use sgl::{Torus, sgl};

            use crate::support::{SCAN_NEAREST, UP_TO_AGGREGATE, assert_events, world_of};

            #[sgl::entity]
            struct Mote {
                pos: Vec2,
                deep: DVec3,
                cell: IVec2,
                #[effect(sum)]
                push: Vec2,
                #[effect(avg)]
                drift: Option<DVec3>,
                #[effect(saturating_sum)]
                shove: IVec2,
            }

            /// A row of motes, one apart.
            fn row() -> sgl::World {
                world_of((0..100).map(|n| Mote { pos: Vec2::X * n as f32, deep: DVec3::Z * f64::from(n), cell: IVec2::Y * n }))
            }

            sgl! {
                script blow() for Mote {
                    for _ in 0..2 {
                        self.push <- self.pos;
                        self.drift <- self.deep;
                        self.shove <- IVec2::MAX;
                    }
                }

                update feel() for Mote {
                    world.emit(self.push == self.pos * 2.0 && self.drift == Some(self.deep) && self.shove == IVec2::MAX);
                }

                script count(torus: Torus<Vec2>) for Mote {
                    accum ball: Vec2 with sum over u in Mote {
                        if self.pos.distance(u.pos) <= 2.0 { ball <- Vec2::ONE; }
                    }
                    accum square: IVec2 with sum over u in Mote {
                        if (u.cell - self.cell).abs().max_element() < 3 { square <- IVec2::ONE; }
                    }
                    accum wrapped: i32 with sum over u in Mote {
                        if torus.distance(self.pos, u.pos) <= 2.0 { wrapped <- 1; }
                    }
                    world.emit([ball.x as i32, square.x, wrapped]);
                }

                script find() for Mote {
                    accum nearest with argmin over u in Mote {
                        if u != self { nearest <- u.cell.y by (u.deep - self.deep).length(); }
                    }
                    world.emit(nearest);
                }
            }

            #[test]
            fn combinators() {
                assert_eq!(row().tick((blow(), feel())).events::<bool>(), [true; 100]);
            }

            #[test]
            fn indexes() {
                let counts = (0..100).map(|n: i32| 1 + n.min(2) + (99 - n).min(2)).map(|near| [near, near, 5]);
                assert_events(&row(), UP_TO_AGGREGATE, || count(Torus::new(Vec2::splat(100.0))), &Vec::from_iter(counts));
                assert_events(&row(), SCAN_NEAREST, find, &Vec::from_iter((0..100).map(|n: i32| Some((n - 1).abs()))));
            }
        }
    )*};
}

version!(glam027, glam032, glam033);
