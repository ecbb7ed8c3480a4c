//! Where the elements that pass an asker's ranges and balls are, allowing for rounding.

use super::geometry::{Bounds, DIMS, Position, Reach, greater, lesser, per_axis};

/// Measures squared distances from one point.
#[derive(Clone, Copy)]
pub struct Metric {
    pub center: Position,
    /// 1 on the axes that count, and 0 on the rest.
    pub weights: Position,
    /// Infinite on an axis that does not wrap.
    pub period: Position,
    /// The user's distance is within `rounding * distance + noise` of the true one.
    pub rounding: f64,
    pub noise: f64,
    /// Beyond this distance, the user's squares may overflow.
    pub largest: f64,
}

impl Metric {
    #[inline(always)]
    fn sum(&self, bounds: &Bounds, way: impl Fn(f64, f64, f64) -> f64) -> f64 {
        let on = |axis: usize| {
            let (below, above) = (
                bounds.low[axis] - self.center[axis],
                self.center[axis] - bounds.high[axis],
            );
            let way = way(
                greater(greater(below, above), 0.0),
                -lesser(below, above),
                self.period[axis],
            );
            way * way * self.weights[axis]
        };
        on(0) + on(1) + on(2)
    }

    #[inline(always)]
    pub fn nearest(&self, bounds: &Bounds) -> f64 {
        self.sum(bounds, |near, far, period| lesser(near, period - far))
    }

    #[inline(always)]
    pub fn farthest(&self, bounds: &Bounds) -> f64 {
        self.sum(bounds, |near, far, period| lesser(far, period - near))
    }

    #[inline(always)]
    pub fn to(&self, position: &Position) -> f64 {
        let on = |axis: usize| {
            let direct = (position[axis] - self.center[axis]).abs();
            let way = lesser(direct, self.period[axis] - direct);
            way * way * self.weights[axis]
        };
        on(0) + on(1) + on(2)
    }

    /// Narrows `bounds` to within `radius` of the centre. Rounding the faces to the nearest `f64`
    /// never moves them past a coordinate.
    #[inline(always)]
    pub fn confine(&self, bounds: &mut Bounds, radius: f64) {
        for axis in 0..DIMS {
            if self.weights[axis] > 0.0 {
                bounds.narrow(axis, self.center[axis] - radius, self.center[axis] + radius);
            }
        }
    }

    /// No element that the user's code puts within `distance` is truly beyond this.
    #[inline(always)]
    pub fn widen(&self, distance: f64) -> f64 {
        distance + distance.abs() * self.rounding + self.noise
    }
}

#[derive(Clone, Copy)]
pub struct Ball {
    pub metric: Metric,
    /// The radius to which an element's own reach is added, with its errors and without.
    pub outer: f64,
    pub inner: f64,
    /// 1 if elements have a reach, and 0 if not.
    pub reach_weight: f64,
}

impl Ball {
    /// Covers the rounding of a reach to `f32`, and in the user's sum.
    pub(super) const REACH_ROUNDING: f64 = 2e-6;

    /// These keep their signs when squared, so that a negative radius holds nothing.
    #[inline(always)]
    pub(super) fn outer_square(&self, reach: f32) -> f64 {
        let reach = f64::from(reach) * self.reach_weight;
        let radius = self.outer + reach + reach.abs() * Self::REACH_ROUNDING;
        radius * radius.abs()
    }

    #[inline(always)]
    pub(super) fn inner_square(&self, reach: f32) -> f64 {
        let reach = f64::from(reach) * self.reach_weight;
        let radius = lesser(
            self.inner + reach - reach.abs() * Self::REACH_ROUNDING,
            self.metric.largest,
        );
        radius * radius.abs()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overlap {
    None,
    Some,
    All,
}

/// No element beyond `outer` passes, and all within `inner` do, if the ball agrees.
#[derive(Clone, Copy)]
pub struct Region {
    pub outer: Bounds,
    pub inner: Bounds,
    pub ball: Option<Ball>,
}

impl Region {
    pub const ALL: Self = Self {
        outer: Bounds::ALL,
        inner: Bounds::ALL,
        ball: None,
    };
    /// Every element may pass, and none is sure to.
    pub const UNSURE: Self = Self {
        inner: Bounds::EMPTY,
        ..Self::ALL
    };

    #[inline(always)]
    pub fn may_hold(&self, position: &Position, reach: f32) -> bool {
        self.outer.contains(&Bounds::at(*position))
            & self
                .ball
                .as_ref()
                .is_none_or(|ball| ball.metric.to(position) <= ball.outer_square(reach))
    }

    /// A quicker [`Self::may_hold`], if the region is just a ball that neither wraps nor has a reach.
    #[inline(always)]
    pub fn plain_ball(&self) -> Option<impl Fn(&Position) -> bool> {
        let ball = self.ball.as_ref()?;
        let Metric {
            center,
            weights,
            period,
            ..
        } = ball.metric;
        let is_plain =
            ball.reach_weight == 0.0 && period == Bounds::ALL.high && self.outer == Bounds::ALL;
        let square = ball.outer_square(0.0);
        is_plain.then_some(move |position: &Position| {
            let [x, y, z] = per_axis(|axis| (position[axis] - center[axis]) * weights[axis]);
            x * x + y * y + z * z <= square
        })
    }

    #[inline(always)]
    pub fn surely_holds(&self, position: &Position, reach: f32) -> bool {
        self.inner.contains(&Bounds::at(*position))
            & self
                .ball
                .as_ref()
                .is_none_or(|ball| ball.metric.to(position) < ball.inner_square(reach))
    }

    #[inline(always)]
    pub fn may_touch(&self, bounds: &Bounds, reach: Reach) -> bool {
        self.outer.touches(bounds)
            && self
                .ball
                .as_ref()
                .is_none_or(|ball| ball.metric.nearest(bounds) <= ball.outer_square(reach.greatest))
    }

    #[inline(always)]
    pub fn overlap(&self, bounds: &Bounds, reach: Reach) -> Overlap {
        let within = |ball: &Ball| ball.metric.farthest(bounds) < ball.inner_square(reach.least);
        if !self.may_touch(bounds, reach) {
            Overlap::None
        } else if self.inner.contains(bounds) && self.ball.as_ref().is_none_or(within) {
            Overlap::All
        } else {
            Overlap::Some
        }
    }

    /// A box around the region, leaving out the elements' reach. It may stick out of a torus.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let mut bounds = self.outer;
        if let Some(ball) = &self.ball {
            ball.metric.confine(&mut bounds, ball.outer);
        }
        bounds
    }
}
