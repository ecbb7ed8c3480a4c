//! Merges the regions of a tile's askers into one.

use super::geometry::{Bounds, DIMS, Position, greater, lesser, per_axis};
use super::padding::Padding;
use super::region::{Ball, Metric, Region};
use super::rounded_box::RoundedBox;

/// The part of one asker's region in which every element passes.
#[derive(Clone, Copy)]
pub struct SureRegion {
    /// Within this, and its ball, everything passes.
    pub inner: Bounds,
    /// Its ball, which is infinite if it has none.
    center: Position,
    outer_radius: f64,
    inner_radius: f64,
}

/// More than the relative error of a distance and a sum in `f64`.
pub(super) const SLACK: f64 = 16.0 * f64::EPSILON * DIMS as f64;

impl SureRegion {
    /// No element is sure to pass.
    pub const NONE: Self = Self {
        inner: Bounds::EMPTY,
        center: [0.0; DIMS],
        outer_radius: f64::INFINITY,
        inner_radius: f64::INFINITY,
    };

    #[inline(always)]
    pub fn pad(&mut self, padding: &Padding) {
        self.outer_radius += padding.length;
    }

    #[inline(always)]
    pub(super) fn of(region: &Region) -> Self {
        let inner = region.inner;
        match &region.ball {
            None => Self {
                inner,
                ..Self::NONE
            },
            Some(ball) => Self {
                inner,
                center: ball.metric.center,
                outer_radius: ball.outer,
                inner_radius: lesser(ball.inner, ball.metric.largest),
            },
        }
    }
}

impl RoundedBox {
    /// Covers the regions of all askers. `outer` is a box around them, and `metric` is that of
    /// their balls.
    pub fn shared<'a>(
        outer: Bounds,
        regions: impl Iterator<Item = &'a SureRegion>,
        metric: &Metric,
    ) -> Self {
        let (centers, radius) = regions.fold((Bounds::EMPTY, 0.0), |(centers, radius), sure| {
            (
                centers.union(&Bounds::at(sure.center)),
                greater(sure.outer_radius, radius),
            )
        });
        Self::new(outer, metric, &centers, radius)
    }
}

impl Region {
    /// A region whose outer part covers those of all askers, and whose inner part lies within all of
    /// theirs. `outer` is a box around their regions, and `metric` is that of their balls.
    pub fn shared<'a>(
        outer: Bounds,
        regions: impl Iterator<Item = &'a SureRegion> + Clone,
        metric: Option<Metric>,
    ) -> Self {
        let inner = regions
            .clone()
            .fold(Bounds::ALL, |all, sure| all.intersection(&sure.inner));
        let ball = metric.map(|metric| {
            let centers = regions.clone().fold(Bounds::EMPTY, |all, sure| {
                all.union(&Bounds::at(sure.center))
            });
            let center = per_axis(|axis| (centers.low[axis] + centers.high[axis]) * 0.5);
            let mut ball = Ball {
                metric: Metric { center, ..metric },
                outer: 0.0,
                inner: f64::INFINITY,
                reach_weight: 0.0,
            };
            for sure in regions {
                // The constant covers squares that underflow.
                let offset = ball.metric.to(&sure.center).sqrt() * (1.0 + SLACK) + 1e-150;
                ball.outer = greater(ball.outer, (sure.outer_radius + offset) * (1.0 + SLACK));
                ball.inner = lesser(ball.inner, sure.inner_radius * (1.0 - SLACK) - offset);
            }
            ball
        });
        Self { outer, inner, ball }
    }
}
