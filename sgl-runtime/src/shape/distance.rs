//! The two sides of a comparison with a distance.

use super::element::first_axis;
use super::geometry::{Bounds, DIMS, Position, per_axis};
use super::region::Metric;
use super::value::{Form, Kind, Number, Value};
use crate::torus::Circle;

/// The value at which `distance_squared` on an integer torus saturates.
pub(super) const SATURATED_SQUARE: f64 = i32::MAX as f64;

/// The size of the torus on each axis that wraps.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Period {
    pub sizes: Position,
    numbers: [Number; DIMS],
}

impl Period {
    pub const NONE: Self = Self {
        sizes: [f64::INFINITY; DIMS],
        numbers: [Number::F64; DIMS],
    };

    /// Wraps exactly as the user's `Torus` does.
    #[inline(always)]
    fn wrap_axis(&self, axis: usize, coordinate: f64) -> f64 {
        let size = self.sizes[axis];
        match self.numbers[axis] {
            _ if size.is_infinite() => coordinate,
            Number::F32 => (coordinate as f32).wrapped(size as f32).into(),
            Number::F64 | Number::Fixed { .. } => coordinate.wrapped(size),
            Number::Integer => (coordinate as i32).wrapped(size as i32).into(),
        }
    }

    /// Whether wrapping changes nothing in `bounds`.
    #[inline(always)]
    pub fn holds(&self, bounds: &Bounds) -> bool {
        let [x, y, z] = per_axis(|axis| {
            let size = self.sizes[axis];
            (size == f64::INFINITY) | ((bounds.low[axis] >= 0.0) & (bounds.high[axis] < size))
        });
        x & y & z
    }

    #[inline(always)]
    pub fn wrap(&self, position: Position) -> Position {
        if self.holds(&Bounds::at(position)) {
            return position;
        }
        Self::wrap_outsider(self.sizes, self.numbers, position)
    }

    #[cold]
    fn wrap_outsider(sizes: Position, numbers: [Number; DIMS], position: Position) -> Position {
        per_axis(|axis| Self { sizes, numbers }.wrap_axis(axis, position[axis]))
    }
}

/// Which types a spelling is known to measure a distance for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `(a - b).abs()`, `dx * dx`
    Scalars,
    /// `a.abs_diff(b)`
    Integers,
    /// `distance_squared`, `length_squared`, `max_element`
    Vectors,
    /// `distance`, `length`
    FloatVectors,
    /// `(a - b).x` and so on
    Component(usize),
}

/// How a distance is written in its comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// `distance < r`
    Linear,
    /// `distance_squared < r`
    Squared,
    /// `distance_squared < r * r`
    BothSquared,
}

/// The distance from an asker's point to the element's, along the axes added so far.
#[derive(Clone, Copy)]
pub struct Distance {
    pub(super) center: Position,
    pub(super) weights: Position,
    pub(super) period: Period,
    pub(super) number: Number,
    pub(super) is_known: bool,
    pub(super) is_indexable: bool,
}

impl Distance {
    pub const NEW: Self = Self {
        center: [0.0; DIMS],
        weights: [0.0; DIMS],
        period: Period::NONE,
        number: Number::F64,
        is_known: true,
        is_indexable: true,
    };

    /// Adds the difference between the element's `slot` and `center`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn along(mut self, slots: &[Kind], slot: usize, center: Value, spelling: Spelling) -> Self {
        let kind = center.kind;
        let (fits, parts) = match spelling {
            Spelling::Scalars => (kind.form == Form::Scalar, 0..1),
            Spelling::Integers => (
                kind.form == Form::Scalar && kind.number.unit().is_some(),
                0..1,
            ),
            Spelling::Vectors => (kind.form == Form::Vector, 0..kind.dims),
            Spelling::FloatVectors => (
                kind.form == Form::Vector && kind.number != Number::Integer,
                0..kind.dims,
            ),
            Spelling::Component(part) => (
                kind.form == Form::Vector && part < kind.dims,
                part..part + 1,
            ),
        };
        let Some(first) = first_axis(slots, slot).filter(|_| fits && kind == slots[slot]) else {
            self.is_known = false;
            return self;
        };
        self.number = kind.number;
        for part in parts {
            // An axis that counts twice has no single centre.
            self.is_known &= self.weights[first + part] == 0.0;
            self.weights[first + part] = 1.0;
            self.is_indexable &= kind.number.is_indexable(center.parts[part]);
            self.center[first + part] = center.parts[part];
        }
        self
    }

    /// Measures the shortest way round `torus`. The slot is used for nothing else.
    #[inline(always)]
    pub fn wrapping(mut self, slots: &[Kind], slot: usize, torus: Value) -> Self {
        let Some(first) =
            first_axis(slots, slot).filter(|_| self.is_known && torus.kind.form == Form::Torus)
        else {
            self.is_known = false;
            return self;
        };
        for part in 0..torus.kind.dims.min(slots[slot].dims) {
            self.period.sizes[first + part] = torus.parts[part];
            self.period.numbers[first + part] = torus.kind.number;
        }
        self.center = self.period.wrap(self.center);
        self.is_indexable &= torus
            .parts
            .iter()
            .all(|&size| self.number.is_indexable(size));
        self
    }

    /// The greatest value that its square can take. All distances past its root look alike.
    #[inline(always)]
    pub(super) fn greatest_square(&self) -> f64 {
        if self.number == Number::Integer && self.period != Period::NONE {
            SATURATED_SQUARE
        } else {
            f64::INFINITY
        }
    }

    /// Integers have no linear distance, since the user could round the root in any way.
    #[inline(always)]
    pub(super) fn can_be(&self, scale: Scale) -> bool {
        scale != Scale::Linear || self.number != Number::Integer
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn metric(&self) -> Metric {
        let rounding = self.number.rounding();
        // Going round the back subtracts numbers as large as the torus.
        let [x, y, z] = per_axis(|axis| {
            if self.period.sizes[axis].is_finite() {
                self.period.sizes[axis]
            } else {
                0.0
            }
        });
        let around = x + y + z;
        let noise = 1.0 / self.number.largest() + around * rounding + self.number.truncation();
        Metric {
            center: self.center,
            weights: self.weights,
            period: self.period.sizes,
            rounding,
            noise,
            largest: self.number.largest(),
        }
    }
}

/// The sum that a distance is compared with.
#[derive(Clone, Copy)]
pub struct Limit {
    pub(super) sum: f64,
    pub(super) magnitude: f64,
    number: Option<Number>,
    is_known: bool,
    pub(super) has_reach: bool,
}

impl Limit {
    pub const NEW: Self = Self {
        sum: 0.0,
        magnitude: 0.0,
        number: None,
        is_known: true,
        has_reach: false,
    };

    #[inline(always)]
    pub fn plus(mut self, term: Value) -> Self {
        self.sum += term.parts[0];
        self.magnitude += term.parts[0].abs();
        self.of_kind(term.kind)
    }

    #[inline(always)]
    pub fn plus_reach(mut self, reach: Kind) -> Self {
        self.has_reach = true;
        self.of_kind(reach)
    }

    #[inline(always)]
    fn of_kind(mut self, kind: Kind) -> Self {
        self.is_known &= kind.is_scalar(*self.number.get_or_insert(kind.number));
        self
    }

    #[inline(always)]
    pub(super) fn suits(&self, distance: &Distance) -> bool {
        let compares = |limit| distance.number.compares_with(limit);
        self.is_known && distance.is_known && self.number.is_some_and(compares)
    }
}
