//! Boxes in up to three dimensions. An axis that a loop does not use is all zeros.

pub const DIMS: usize = 3;
pub type Position = [f64; DIMS];

/// `array::from_fn`, but sure to be inlined.
#[inline(always)]
pub fn per_axis<T>(value: impl Fn(usize) -> T) -> [T; DIMS] {
    [value(0), value(1), value(2)]
}

// Unlike `f64::min` and `max`, these are one instruction. A NaN as `a` gives `b`.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A box that includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Position,
    pub high: Position,
}

impl Bounds {
    pub const ALL: Self = Self {
        low: [f64::NEG_INFINITY; DIMS],
        high: [f64::INFINITY; DIMS],
    };
    pub const EMPTY: Self = Self {
        low: Self::ALL.high,
        high: Self::ALL.low,
    };

    #[inline(always)]
    pub fn at(position: Position) -> Self {
        Self {
            low: position,
            high: position,
        }
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            low: per_axis(|axis| lesser(self.low[axis], other.low[axis])),
            high: per_axis(|axis| greater(self.high[axis], other.high[axis])),
        }
    }

    #[inline(always)]
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            low: per_axis(|axis| greater(self.low[axis], other.low[axis])),
            high: per_axis(|axis| lesser(self.high[axis], other.high[axis])),
        }
    }

    #[inline(always)]
    pub fn narrow(&mut self, axis: usize, low: f64, high: f64) {
        self.low[axis] = greater(self.low[axis], low);
        self.high[axis] = lesser(self.high[axis], high);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        (self.low[0] > self.high[0]) | (self.low[1] > self.high[1]) | (self.low[2] > self.high[2])
    }

    #[inline(always)]
    pub fn touches(&self, other: &Self) -> bool {
        let on = |axis: usize| {
            (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        };
        on(0) & on(1) & on(2)
    }

    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        let on = |axis: usize| {
            (self.low[axis] <= other.low[axis]) & (other.high[axis] <= self.high[axis])
        };
        on(0) & on(1) & on(2)
    }

    #[inline(always)]
    pub fn gap(&self, other: &Self, axis: usize) -> f64 {
        greater(
            greater(
                other.low[axis] - self.high[axis],
                self.low[axis] - other.high[axis],
            ),
            0.0,
        )
    }

    /// The share of `room` that it covers, on the axes where that has a width.
    pub fn share_of(&self, room: &Self) -> f64 {
        let overlap = self.intersection(room);
        let [x, y, z] = per_axis(|axis| match room.extent(axis) {
            0.0 => 1.0,
            width => overlap.extent(axis) / width,
        });
        x * y * z
    }

    #[inline(always)]
    pub fn extent(&self, axis: usize) -> f64 {
        greater(self.high[axis] - self.low[axis], 0.0)
    }
}

/// The least and greatest reach among some elements.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub least: f32,
    pub greatest: f32,
}

impl Reach {
    pub const NONE: Self = Self {
        least: f32::INFINITY,
        greatest: f32::NEG_INFINITY,
    };

    #[inline(always)]
    pub fn of(reach: f32) -> Self {
        Self {
            least: reach,
            greatest: reach,
        }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            least: if other.least < self.least {
                other.least
            } else {
                self.least
            },
            greatest: if other.greatest > self.greatest {
                other.greatest
            } else {
                self.greatest
            },
        }
    }
}
