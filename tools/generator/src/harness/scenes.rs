//! The worlds that each script runs on.

use fastrand::Rng;
use sgl::glam::{IVec2, Vec2};
use sgl::{Torus, World};

use crate::entities::{Kind, Parameters, Rock, Unit};

/// How a scene's numbers are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Uniform,
    /// Multiples of a tenth, so that many pairs are within rounding of a limit.
    Tenths,
    /// Small whole numbers, so that many distances and keys tie.
    Lattice,
    Clustered,
    /// Large enough that neighbouring floats are a whole unit apart.
    Distant,
    /// All the same.
    Stacked,
    /// Now and then NaN, an infinity, a zero of either sign, or a float that is huge or tiny.
    OddFloats,
    /// Those, and integers at the ends of their types, so that arithmetic on them wraps.
    Extreme,
}

#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub data: Data,
    pub units: u32,
    pub rocks: u32,
    pub threads: &'static [usize],
}

const fn small(data: Data, units: u32, rocks: u32) -> Scene {
    Scene {
        data,
        units,
        rocks,
        threads: &[1],
    }
}

pub const SCENES: [Scene; 14] = [
    small(Data::Uniform, 0, 5),
    small(Data::Uniform, 40, 0),
    small(Data::Uniform, 1, 1),
    small(Data::OddFloats, 17, 33),
    small(Data::Uniform, 400, 300),
    small(Data::Tenths, 400, 300),
    small(Data::Lattice, 400, 300),
    small(Data::Clustered, 400, 300),
    small(Data::Distant, 200, 200),
    small(Data::Stacked, 100, 100),
    small(Data::OddFloats, 300, 300),
    small(Data::Extreme, 300, 300),
    small(Data::Extreme, 60, 40),
    // The fewest entities with which a tick shares a script between threads.
    Scene {
        data: Data::OddFloats,
        units: 2100,
        rocks: 4100,
        threads: &[2, 5],
    },
];

const ODD_FLOATS: [f32; 11] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    f32::MAX,
    f32::MIN,
    3e19,
    -3e19,
    1e-30,
    1e-42,
];

struct Numbers {
    rng: Rng,
    data: Data,
    /// The side of the square that most entities are in.
    side: f32,
}

impl Numbers {
    fn float(&mut self, range: f32) -> f32 {
        let plain = self.rng.f32() * range;
        match self.data {
            Data::Tenths => (plain * 2.0).floor() * 0.1,
            Data::Lattice => plain.floor(),
            Data::Stacked => 1.0,
            Data::OddFloats | Data::Extreme if self.rng.u8(..25) == 0 => self.pick(&ODD_FLOATS),
            _ => plain,
        }
    }

    fn coordinate(&mut self) -> f32 {
        match self.data {
            Data::Clustered => self.pick(&[-500.0, 0.0, 3.0, 9000.0]) + self.float(4.0),
            Data::Distant => 1e7 + self.float(self.side),
            _ => self.float(self.side) - 2.0,
        }
    }

    fn point(&mut self) -> Vec2 {
        Vec2::new(self.coordinate(), self.coordinate())
    }

    fn integer(&mut self) -> i32 {
        match self.data {
            Data::Stacked => 1,
            Data::Extreme if self.rng.u8(..8) == 0 => self.pick(&[
                i32::MIN,
                i32::MIN + 1,
                i32::MAX,
                i32::MAX - 1,
                1 << 16,
                1 << 30,
            ]),
            _ => self.rng.i32(-4..self.side as i32),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}

impl Scene {
    /// Whether an index has something to work with, so that a forced strategy has to run.
    pub fn is_ordinary(&self) -> bool {
        self.data == Data::Uniform && self.units.min(self.rocks) > 100
    }

    pub fn build(&self, rng: Rng) -> (World, Parameters) {
        let side = (self.units.max(self.rocks) as f32).sqrt() + 4.0;
        let (mut numbers, mut world) = (
            Numbers {
                rng,
                data: self.data,
                side,
            },
            World::new(),
        );
        macro_rules! spawn {
            ($name:ident, $tags:expr) => {
                for tag in $tags {
                    world.spawn($name {
                        tag,
                        pos: numbers.point(),
                        vel: Vec2::new(numbers.float(4.0), numbers.float(4.0)) - 2.0,
                        spot: numbers.point().extend(numbers.float(5.0)),
                        goal: numbers.rng.bool().then(|| numbers.point()),
                        radius: numbers.float(3.0),
                        depth: f64::from(numbers.coordinate()) * 1.1,
                        cell: IVec2::new(numbers.integer(), numbers.integer()),
                        n: numbers.integer(),
                        hp: numbers.integer().wrapping_add(4) as u32,
                        team: numbers
                            .rng
                            .u8(..if self.data == Data::Clustered { 40 } else { 3 }),
                        kind: numbers.pick(&[Kind::Scout, Kind::Scout, Kind::Tower, Kind::Boss]),
                        name: format!("name {}", numbers.rng.u8(..50)),
                    });
                }
            };
        }
        spawn!(Unit, 0..self.units);
        spawn!(Rock, self.units..self.units + self.rocks);
        let is_odd = self.data == Data::Extreme && self.units < 100;
        let parameters = Parameters {
            r: numbers.pick(if is_odd {
                &ODD_FLOATS
            } else {
                &[0.3, 1.0, 2.0, 2.5, 5.0]
            }),
            k: numbers.pick(if is_odd {
                &[-1, 0, i32::MAX, i32::MIN]
            } else {
                &[1, 2, 3]
            }),
            table: [7, 2, 9, 2],
            map: Torus::new(Vec2::new(side, side - 3.0)),
        };
        (world, parameters)
    }
}
