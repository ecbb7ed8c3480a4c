//! What the regions of a whole tile of askers have in common.

use super::geometry::{Bounds, DIMS, Position, greater, lesser, per_axis};
use super::region::{Ball, Region, Ruler};

/// What one asker's region adds to the box around it.
#[derive(Clone, Copy)]
pub struct Core {
    /// Within this, and its ball, everything passes.
    pub inner: Bounds,
    /// Its ball, which is endless if it has none.
    center: Position,
    outer_radius: f64,
    inner_radius: f64,
}

/// More than the relative error of a distance and a sum in `f64`.
const SLACK: f64 = 16.0 * f64::EPSILON * DIMS as f64;

impl Core {
    /// Vouches for nothing.
    pub const NONE: Self = Self {
        inner: Bounds::EMPTY,
        center: [0.0; DIMS],
        outer_radius: f64::INFINITY,
        inner_radius: f64::INFINITY,
    };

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
                center: ball.ruler.center,
                outer_radius: ball.outer,
                inner_radius: lesser(ball.inner, ball.ruler.largest),
            },
        }
    }
}

impl Region {
    /// Rules out what all of `cores` do, and vouches for what all of them do. `outer` is around
    /// their regions, and `ruler` is that of their balls.
    pub fn shared<'a>(
        outer: Bounds,
        cores: impl Iterator<Item = &'a Core> + Clone,
        ruler: Option<Ruler>,
    ) -> Self {
        let inner = cores
            .clone()
            .fold(Bounds::ALL, |all, core| all.intersection(&core.inner));
        let ball = ruler.map(|ruler| {
            let centers = cores.clone().fold(Bounds::EMPTY, |all, core| {
                all.union(&Bounds::at(core.center))
            });
            let center = per_axis(|axis| (centers.low[axis] + centers.high[axis]) * 0.5);
            let mut ball = Ball {
                ruler: Ruler { center, ..ruler },
                outer: 0.0,
                inner: f64::INFINITY,
                reach_weight: 0.0,
            };
            for core in cores {
                // The constant covers squares that underflow.
                let offset = ball.ruler.to(&core.center).sqrt() * (1.0 + SLACK) + 1e-150;
                ball.outer = greater(ball.outer, (core.outer_radius + offset) * (1.0 + SLACK));
                ball.inner = lesser(ball.inner, core.inner_radius * (1.0 - SLACK) - offset);
            }
            ball
        });
        Self { outer, inner, ball }
    }
}
