//! Arrangements of points that are hard on an index, for any kind of coordinate.

use crate::support::Rng;

/// The scene in which an index has to save work.
pub const SPREAD: &str = "spread";
/// The scene in which large boxes have to be swept.
pub const FINE_LATTICE: &str = "fine lattice";

pub trait Coordinate: Copy + 'static {
    /// Values that no index likes. Integers have none, since a script's own arithmetic on them would overflow.
    const WILD: &[Self];
    /// Places that scenes are moved to, with the scale of the scene there.
    const FRAMES: &[(Self, f64)];

    fn of(value: f64) -> Self;
    fn plus(self, offset: f64) -> Self;
    /// One rounding step down, none, or one up.
    fn nudged(self, rng: &mut Rng) -> Self;
}

macro_rules! float_coordinate {
    ($float:ident, $tiny:literal, $huge:literal) => {
        impl Coordinate for $float {
            const WILD: &[Self] = &[
                $float::NAN,
                $float::INFINITY,
                $float::NEG_INFINITY,
                $float::MAX,
                $float::MIN,
                $float::MIN_POSITIVE,
                1e30,
                -1e30,
                0.0,
                -0.0,
                -1.0,
            ];
            // In the last two, squares underflow and overflow.
            const FRAMES: &[(Self, f64)] = &[
                (0.3, 0.1),
                (-0.1 / $float::EPSILON, 0.1),
                (0.0, $tiny),
                (0.0, $huge),
            ];

            fn of(value: f64) -> Self {
                value as Self
            }
            fn plus(self, offset: f64) -> Self {
                self + offset as Self
            }
            fn nudged(self, rng: &mut Rng) -> Self {
                rng.pick(&[self.next_down(), self, self, self.next_up()])
            }
        }
    };
}
float_coordinate!(f32, 1e-23, 3e18);
float_coordinate!(f64, 1e-162, 2e153);

macro_rules! integer_coordinate {
    ($($integer:ident),*) => {$(
        impl Coordinate for $integer {
            const WILD: &[Self] = &[];
            const FRAMES: &[(Self, f64)] = &[(-5, 1000.0), ($integer::MIN, 1.0), ($integer::MAX - 8, 1.0)];

            fn of(value: f64) -> Self {
                value.round() as Self
            }
            fn plus(self, offset: f64) -> Self {
                self.saturating_add(Self::of(offset))
            }
            fn nudged(self, rng: &mut Rng) -> Self {
                self.saturating_add(rng.pick(&[-1, 0, 0, 1]))
            }
        }
    )*};
}
integer_coordinate!(i32, i64);

#[derive(Clone, Copy)]
pub struct Spot<C> {
    pub at: [C; 3],
    /// How far it looks.
    pub radius: C,
    /// How far away it can be seen from.
    pub reach: C,
}

pub struct Scene<C> {
    pub name: String,
    pub spots: Vec<Spot<C>>,
}

fn scattered<C: Coordinate>(rng: &mut Rng, side: f64, radius: f64) -> Spot<C> {
    Spot {
        at: [(); 3].map(|()| C::of(rng.float(-side, side))),
        radius: C::of(radius),
        reach: C::of(rng.float(0.0, 6.0)),
    }
}

/// A lattice is full of pairs at exactly 3 and 5, along an axis and across.
fn on_lattice<C: Coordinate>(rng: &mut Rng, origin: C, scale: f64) -> Spot<C> {
    Spot {
        at: [8, 8, 2].map(|cells| origin.plus(f64::from(rng.int(0, cells)) * scale)),
        radius: C::of(rng.pick(&[3.0, 5.0]) * scale),
        reach: C::of(rng.pick(&[0.0, 2.0, 5.0]) * scale),
    }
}

/// Large boxes of two sizes and a few tiny ones, whose sides each have an element or two on them.
fn on_fine_lattice<C: Coordinate>(rng: &mut Rng) -> Spot<C> {
    let radius = if rng.one_in(20) {
        1.0
    } else {
        rng.pick(&[900.0, 1100.0])
    };
    Spot {
        at: [(); 3].map(|()| C::of(f64::from(rng.int(-1000, 1000))).nudged(rng)),
        radius: C::of(radius),
        reach: C::of(3.0),
    }
}

/// Half of the spots share a centre, and the others lie on its rim, to within rounding.
fn around_rim<C: Coordinate>(rng: &mut Rng) -> Spot<C> {
    let centre = [100.7, -3.1, 0.9].map(C::of);
    let (sin, cos) = rng.float(0.0, 0.2).sin_cos();
    let offset = rng.pick(&[[cos, sin], [-1.0, 0.0], [1.0, 1.0], [0.0; 2], [0.0; 2]]);
    let [x, y] = [0, 1].map(|axis| centre[axis].plus(offset[axis] * 17.3));
    Spot {
        at: [x.nudged(rng), y, centre[2]],
        radius: C::of(17.3).nudged(rng),
        reach: C::of(17.3),
    }
}

fn with_wild_values<C: Coordinate>(rng: &mut Rng, spot: Spot<C>, one_in: usize) -> Spot<C> {
    let mut spoil = |value| {
        if rng.one_in(one_in) {
            rng.pick(C::WILD)
        } else {
            value
        }
    };
    Spot {
        at: spot.at.map(&mut spoil),
        radius: spoil(spot.radius),
        reach: spoil(spot.reach),
    }
}

pub fn scenes<C: Coordinate>(seed: u64, size: usize) -> Vec<Scene<C>> {
    let rng = &mut Rng::new(seed);
    let mut scenes = Vec::new();
    let mut add = |name: &str, size: usize, spot: &mut dyn FnMut(&mut Rng) -> Spot<C>| {
        scenes.push(Scene {
            name: name.to_owned(),
            spots: (0..size).map(|_| spot(rng)).collect(),
        });
    };
    add("alone", 1, &mut |rng| scattered(rng, 5.0, 4.0));
    add("a handful", 7, &mut |rng| scattered(rng, 5.0, 4.0));
    add(SPREAD, 2 * size, &mut |rng| scattered(rng, 60.0, 9.0));
    add("wide", size, &mut |rng| scattered(rng, 30.0, 25.0));
    add("radii of every size", size, &mut |rng| {
        let radius = rng.pick(&[-1.0, 0.0, 2.0, 7.5, 20.0, 1000.0]);
        Spot {
            reach: C::of(rng.pick(&[-3.0, 0.0, 1.0, 1.0, 50.0])),
            ..scattered(rng, 30.0, radius)
        }
    });
    add("lattice", size, &mut |rng| {
        on_lattice(rng, C::of(-4.0), 1.0)
    });
    add(FINE_LATTICE, size, &mut on_fine_lattice);
    add("rim", size, &mut around_rim);
    add("piles", size, &mut |rng| {
        let at = rng
            .pick(&[[0.0; 3], [3.0, 4.0, 0.0], [9000.0; 3]])
            .map(C::of);
        Spot {
            at,
            ..on_lattice(rng, C::of(0.0), 1.0)
        }
    });
    for &(origin, scale) in C::FRAMES {
        add(
            &format!("nudged lattice of scale {scale:e}"),
            size,
            &mut |rng| {
                let spot = on_lattice(rng, origin, scale);
                Spot {
                    at: spot.at.map(|c| c.nudged(rng)),
                    radius: spot.radius.nudged(rng),
                    ..spot
                }
            },
        );
    }
    if !C::WILD.is_empty() {
        add("far clusters", size, &mut |rng| {
            let origin = C::of(rng.pick(&[0.0, 1e9]));
            on_lattice(rng, origin, 32.0)
        });
        add("fine lattice with a few wild values", size, &mut |rng| {
            let spot = on_fine_lattice(rng);
            with_wild_values(rng, spot, 400)
        });
        for one_in in [2, 12] {
            add(
                &format!("one value in {one_in} is wild"),
                size,
                &mut |rng| {
                    let spot = scattered(rng, 12.0, 6.0);
                    with_wild_values(rng, spot, one_in)
                },
            );
        }
    }
    scenes
}
