//! What askers want, in brief: enough to plan a loop and to form tiles.

use crate::shape::{Bounds, DIMS, Origin, Position, Probe, per_axis};
use crate::support::scatter::prefetch;

/// An asker's question, and where the asker waits.
#[derive(Clone, Copy)]
pub struct Ask {
    /// The corners of a box around its region. In a nearest search, which needs the origin as
    /// well, they are that point and the box's reach from it.
    corners: [[f32; DIMS]; 2],
    pub hashes: Hashes,
    /// The place in the script of the loop that it waits at.
    pub(super) order: u16,
}

/// The low bits of the hashes of an asker's key and label.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed(2))]
pub struct Hashes {
    pub key: u32,
    pub label: u16,
}

impl Hashes {
    #[inline(always)]
    fn of(probe: &Probe) -> Self {
        Self {
            key: probe.key as u32,
            label: probe.label as u16,
        }
    }
}

/// More than the relative error of a number that is rounded to `f32`.
pub const ASK_ROUNDING: f64 = 2e-7;
const LARGEST: f64 = 3e38;

/// `face` as an `f32` that is no less, for a `sign` of 1, or no greater, for -1.
#[inline(always)]
fn outward(face: f64, sign: f64) -> f32 {
    let face = if face * sign < -LARGEST {
        -LARGEST * sign
    } else {
        face
    };
    (face + (face.abs() * ASK_ROUNDING + 1e-37) * sign) as f32
}

impl Ask {
    pub(super) const STARTING: u16 = u16::MAX - 1;
    pub(super) const FINISHED: u16 = u16::MAX;
    pub const ANYTHING: Self = Self {
        corners: [[f32::NEG_INFINITY; DIMS], [f32::INFINITY; DIMS]],
        hashes: Hashes { key: 0, label: 0 },
        order: Self::STARTING,
    };

    #[inline(always)]
    pub fn of(probe: &Probe) -> Self {
        let Bounds { low, high } = probe.region().bounds();
        let corners = match &probe.origin {
            None => [
                per_axis(|axis| outward(low[axis], -1.0)),
                per_axis(|axis| outward(high[axis], 1.0)),
            ],
            Some(Origin {
                ruler,
                is_tame: true,
                ..
            }) if ruler.center.iter().all(|part| part.abs() < LARGEST) => {
                let origin = per_axis(|axis| ruler.center[axis] as f32);
                let reach = |axis: usize| {
                    (f64::from(origin[axis]) - low[axis]).max(high[axis] - f64::from(origin[axis]))
                };
                [origin, per_axis(|axis| outward(reach(axis), 1.0))]
            }
            Some(_) => [[f32::MAX; DIMS], [f32::INFINITY; DIMS]],
        };
        Self {
            corners,
            hashes: Hashes::of(probe),
            order: Self::STARTING,
        }
    }

    /// An ask whose box is around those of `asks`, none of which has an origin.
    #[inline(always)]
    pub fn union(asks: &[Self]) -> Self {
        asks.iter().fold(asks[0], |all, ask| {
            let ([low, high], [other_low, other_high]) = (all.corners, ask.corners);
            let low = per_axis(|axis| {
                if other_low[axis] < low[axis] {
                    other_low[axis]
                } else {
                    low[axis]
                }
            });
            let high = per_axis(|axis| {
                if other_high[axis] > high[axis] {
                    other_high[axis]
                } else {
                    high[axis]
                }
            });
            Self {
                corners: [low, high],
                ..all
            }
        })
    }

    /// Where a nearest search starts, unless geometry cannot tell.
    #[inline(always)]
    pub fn origin(&self) -> Option<Position> {
        (self.corners[0][0] != f32::MAX).then(|| per_axis(|axis| self.corners[0][axis].into()))
    }
}

/// The questions of the askers that wait at one loop, by row.
#[derive(Clone, Copy)]
pub struct Asks<'a> {
    pub(super) all: &'a [Ask],
    pub(super) order: u16,
    /// Whether they were made by probes with an origin.
    pub have_origins: bool,
}

impl<'a> Asks<'a> {
    pub fn rows(self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn get(self, row: usize) -> Option<&'a Ask> {
        Some(&self.all[row]).filter(|ask| ask.order == self.order)
    }

    #[inline(always)]
    pub fn prefetch(self, row: usize) {
        prefetch(self.all.as_ptr().wrapping_add(row));
    }

    /// A box around the region of `ask`.
    #[inline(always)]
    pub fn bounds(self, ask: &Ask) -> Bounds {
        let [first, second]: [Position; 2] = [
            per_axis(|axis| ask.corners[0][axis].into()),
            per_axis(|axis| ask.corners[1][axis].into()),
        ];
        if !self.have_origins {
            return Bounds {
                low: first,
                high: second,
            };
        }
        let reach = |axis: usize| second[axis] + first[axis].abs().min(LARGEST) * f64::EPSILON;
        Bounds {
            low: per_axis(|axis| first[axis] - reach(axis)),
            high: per_axis(|axis| first[axis] + reach(axis)),
        }
    }
}

/// The first item that `get` gives in each of up to `most` equal stretches of `0..len`.
pub fn sample<T>(len: usize, most: usize, get: impl Fn(usize) -> Option<T>) -> Vec<T> {
    let stretch = len.div_ceil(most).max(1);
    let mut samples = Vec::with_capacity(most);
    samples.extend(
        (0..len)
            .step_by(stretch)
            .filter_map(|first| (first..len.min(first + stretch)).find_map(&get)),
    );
    samples
}
