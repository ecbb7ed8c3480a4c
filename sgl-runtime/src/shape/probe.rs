//! What one asker is looking for, built up condition by condition.

use super::distance::{Distance, Limit, Period, Scale};
use super::element::{first_axis, join_keys};
use super::geometry::{Bounds, DIMS};
use super::padding::Padding;
use super::region::{Ball, Metric, Region};
use super::sure_region::SureRegion;
use super::value::{Form, Kind, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    AtMost,
    AtLeast,
    Above,
}

/// The point that a nearest search starts from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// Its centre means nothing unless `is_indexable`.
    pub metric: Metric,
    pub is_indexable: bool,
    pub scale: Scale,
    /// All elements from some distance on have this key, and tie.
    greatest_key: f64,
}

impl Origin {
    /// The distance beyond which no element can beat or tie `key`.
    #[inline(always)]
    pub fn reach(&self, key: f64) -> f64 {
        let distance = if self.scale == Scale::Linear {
            key
        } else {
            key.sqrt()
        };
        // A key that overflowed to a negative number says nothing, and gives NaN here.
        let reach = self.metric.widen(distance);
        if (reach >= 0.0) & (key < self.greatest_key) {
            reach
        } else {
            f64::INFINITY
        }
    }

    /// The square of [`Self::reach`].
    #[inline(always)]
    pub fn horizon(&self, key: f64) -> f64 {
        let reach = self.reach(key);
        reach * reach
    }
}

/// A kind of condition that a probe may have. All askers of a loop have the same ones.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A range or a ball.
    Region,
    /// A ball whose radius has a term of the element's.
    Reach,
    /// `==`
    Key,
    /// `!=`
    Label,
    /// A condition that is spelt like one of those, on types that could mean something else.
    Unconfirmed,
}

#[derive(Clone, Copy)]
pub struct Probe {
    region: Region,
    /// Whether its numbers are NaN or too large to trust, so that it has to test every element.
    is_unbounded: bool,
    /// One bit per [`Shape`].
    shapes: u8,
    pub(crate) period: Period,
    pub(crate) origin: Option<Origin>,
    pub(crate) key: u64,
    pub(crate) label: u64,
    /// The row that `u != self` rules out.
    pub(crate) own_row: Option<u32>,
}

impl Probe {
    pub const NEW: Self = Self {
        region: Region::ALL,
        is_unbounded: false,
        shapes: 0,
        period: Period::NONE,
        origin: None,
        key: 0,
        label: 0,
        own_row: None,
    };

    #[inline(always)]
    pub(crate) fn has(&self, shape: Shape) -> bool {
        self.shapes & 1 << shape as u8 != 0
    }

    /// Whether it matters where an element is.
    pub(crate) fn is_spatial(&self) -> bool {
        self.has(Shape::Region) || self.origin.is_some()
    }

    #[inline(always)]
    fn add(&mut self, shape: Shape, is_present: bool) {
        self.shapes |= u8::from(is_present) << shape as u8;
    }

    #[inline(always)]
    pub(crate) fn region(&self) -> &Region {
        if self.is_unbounded {
            &Region::UNSURE
        } else {
            &self.region
        }
    }

    /// The bounds of [`Self::region`]. Taking no reference lets an inlined probe stay in registers.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> Bounds {
        if self.is_unbounded {
            Bounds::ALL
        } else {
            self.region.bounds()
        }
    }

    #[inline(always)]
    pub(crate) fn sure_region(&self) -> SureRegion {
        if self.is_unbounded {
            SureRegion::NONE
        } else {
            SureRegion::of(&self.region)
        }
    }

    /// Whether its region is a box, inside which everything passes.
    pub(crate) fn is_box(&self) -> bool {
        self.region.ball.is_none() && self.region.inner != Bounds::EMPTY
    }

    /// How its ball measures, which all askers of a loop agree on, apart from the centre.
    pub(crate) fn metric(&self) -> Option<Metric> {
        self.region.ball.map(|ball| ball.metric)
    }

    /// The same keys, with a box that a formula gave in place of all its geometry.
    pub(crate) fn confined_to(&self, outer: Bounds) -> Self {
        let mut probe = Self {
            region: Region {
                outer,
                ..Region::UNSURE
            },
            key: self.key,
            label: self.label,
            ..Self::NEW
        };
        probe.add(Shape::Region, true);
        probe.add(Shape::Key, self.has(Shape::Key));
        probe.add(Shape::Label, self.has(Shape::Label));
        probe
    }

    /// The same, with `padding` in place of the elements' reach.
    #[inline(always)]
    pub(crate) fn padded(mut self, padding: Padding) -> Self {
        if let Some(ball) = &mut self.region.ball {
            (ball.outer, ball.reach_weight) = (ball.outer + padding.length, 0.0);
        }
        self.shapes &= !(1 << Shape::Reach as u8);
        self.unsure();
        self
    }

    /// Drops the region, for use with an index that was built for another torus.
    pub(crate) fn make_unbounded(&mut self) {
        self.is_unbounded = true;
        if let Some(origin) = &mut self.origin {
            origin.is_indexable = false;
        }
    }

    /// Records a condition that the region leaves out, so that no element passes without a test.
    #[inline(always)]
    pub fn unsure(&mut self) {
        self.region.inner = Bounds::EMPTY;
    }

    /// Records whether the types of a condition confirm its shape, and returns that.
    #[inline(always)]
    fn confirm(&mut self, is_shape: bool) -> bool {
        if !is_shape {
            self.add(Shape::Unconfirmed, true);
            self.unsure();
        }
        is_shape
    }

    #[inline(always)]
    fn interval(&mut self, slots: &[Kind], slot: usize, low: f64, high: f64) {
        let Some(axis) = first_axis(slots, slot) else {
            return self.unsure();
        };
        self.add(Shape::Region, true);
        self.is_unbounded |= low.is_nan() | high.is_nan();
        self.region.outer.narrow(axis, low, high);
        self.region.inner.narrow(axis, low, high);
    }

    /// `slot < bound`, and the other three.
    #[inline(always)]
    pub fn compare(&mut self, slots: &[Kind], slot: usize, side: Side, bound: Value) {
        let (kind, own) = (bound.kind, slots[slot]);
        let are_scalars = kind.form == Form::Scalar && own.form == Form::Scalar;
        if self.confirm(are_scalars && own.number.compares_with(kind.number)) {
            let bound = bound.parts[0];
            let (low, high) = match side {
                Side::Below => (f64::NEG_INFINITY, bound.next_down()),
                Side::AtMost => (f64::NEG_INFINITY, bound),
                Side::AtLeast => (bound, f64::INFINITY),
                Side::Above => (bound.next_up(), f64::INFINITY),
            };
            self.interval(slots, slot, low, high);
        }
    }

    /// `range.contains(&slot)`
    #[inline(always)]
    pub fn within(&mut self, slots: &[Kind], slot: usize, range: Value) {
        if self.confirm(range.kind.form == Form::Range && slots[slot].is_scalar(range.kind.number))
        {
            self.interval(slots, slot, range.parts[0], range.parts[1]);
        }
    }

    /// The distance along each axis is below the limit, or at most it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cube(&mut self, distance: Distance, side: Side, limit: Limit) {
        if !self.confirm(limit.suits(&distance)) {
            return;
        }
        self.add(Shape::Region, true);
        self.is_unbounded |= !(distance.is_indexable & limit.sum.is_finite());
        let (outer, inner) = if let Some(unit) = distance.number.unit()
            && distance.number.is_indexable(limit.magnitude)
        {
            let radius = if side == Side::Below {
                limit.sum - unit
            } else {
                limit.sum
            };
            (radius, radius)
        } else {
            let error = limit.magnitude * distance.number.rounding();
            (
                limit.sum + error,
                (limit.sum - error).min(distance.number.largest()),
            )
        };
        for axis in (0..DIMS).filter(|&axis| distance.weights[axis] > 0.0) {
            let center = distance.center[axis];
            self.region
                .outer
                .narrow(axis, center - outer, center + outer);
            let (low, high) = (center - inner, center + inner);
            if outer == inner && distance.number.unit().is_some() {
                self.region.inner.narrow(axis, low, high);
            } else {
                // At least the next number inward, in fewer instructions than `next_up`.
                let step = |face: f64| face.abs() * f64::EPSILON + f64::MIN_POSITIVE;
                self.region
                    .inner
                    .narrow(axis, low + step(low), high - step(high));
            }
        }
    }

    /// The distance is below the limit, or at most it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ball(&mut self, distance: Distance, scale: Scale, limit: Limit) {
        if !self.confirm(limit.suits(&distance) && distance.can_be(scale)) {
            return;
        }
        let metric = distance.metric();
        let error = limit.magnitude * metric.rounding;
        let (mut outer, mut inner) = (limit.sum + error, limit.sum - error);
        match scale {
            Scale::Linear => {}
            Scale::Squared => {
                (outer, inner) = (
                    outer.abs().sqrt().copysign(outer),
                    inner.abs().sqrt().copysign(inner),
                )
            }
            Scale::BothSquared if limit.has_reach => self.is_unbounded |= inner < 0.0,
            Scale::BothSquared => {
                (outer, inner) = (limit.sum.abs() + error, limit.sum.abs() - error)
            }
        }

        // A limit that overflows to infinity, or that a saturated square meets, lets everything in.
        let overflows = match scale {
            Scale::Linear => false,
            Scale::Squared => limit.sum >= distance.greatest_square(),
            Scale::BothSquared => outer > metric.largest,
        };
        self.is_unbounded |= !(distance.is_indexable & limit.sum.is_finite()) | overflows;
        (outer, inner) = (
            metric.widen(outer),
            inner - inner.abs() * metric.rounding - metric.noise,
        );
        if self.region.ball.is_none() && self.adopt_period(&distance) {
            self.add(Shape::Region, true);
            self.add(Shape::Reach, limit.has_reach);
            self.region.ball = Some(Ball {
                metric,
                outer,
                inner,
                reach_weight: limit.has_reach.into(),
            });
        } else {
            self.unsure();
            if !limit.has_reach && distance.period == Period::NONE {
                self.add(Shape::Region, true);
                metric.confine(&mut self.region.outer, outer);
            }
        }
    }

    /// Whether `distance` fits the probe, which can hold only one torus.
    #[inline(always)]
    fn adopt_period(&mut self, distance: &Distance) -> bool {
        if self.period == Period::NONE {
            self.period = distance.period;
        }
        distance.period == Period::NONE || distance.period == self.period
    }

    /// The loop's only output is keyed by this distance.
    #[inline(always)]
    pub fn nearest(&mut self, distance: Distance, scale: Scale) {
        if distance.is_known && distance.can_be(scale) && self.adopt_period(&distance) {
            self.origin = Some(Origin {
                metric: distance.metric(),
                is_indexable: distance.is_indexable,
                scale,
                greatest_key: distance.greatest_square(),
            });
        }
    }

    #[inline(always)]
    pub fn key(&mut self, hash: Option<u64>) {
        let is_key = self.confirm(hash.is_some());
        self.add(Shape::Key, is_key);
        self.key = join_keys(self.key, hash);
    }

    #[inline(always)]
    pub fn label(&mut self, hash: Option<u64>) {
        let is_label = self.confirm(hash.is_some());
        self.add(Shape::Label, is_label);
        self.label = hash.unwrap_or(0);
    }

    /// `u != self`
    #[inline(always)]
    pub fn other_than(&mut self, row: u32) {
        self.own_row = Some(row);
    }
}
