//! One shape that covers a box, a ball, or the balls of a tile's askers.

use super::geometry::{Bounds, DIMS, Position};
use super::region::{Metric, Region};

/// All points whose gaps to `core`, each in units of its axis's radius, have a length of at most 1.
pub struct RoundedBox {
    pub core: Bounds,
    pub radii: Position,
}

impl RoundedBox {
    /// `outer`, but on the axes of `metric` what lies within `radius` of `centers`.
    #[inline(always)]
    pub(super) fn new(outer: Bounds, metric: &Metric, centers: &Bounds, radius: f64) -> Self {
        let (mut core, mut radii) = (outer, [0.0; DIMS]);
        for (axis, &weight) in metric.weights.iter().enumerate() {
            if weight > 0.0 {
                (core.low[axis], core.high[axis]) = (centers.low[axis], centers.high[axis]);
                radii[axis] = radius;
            }
        }
        Self { core, radii }
    }

    #[inline(always)]
    pub fn sharp(core: Bounds) -> Self {
        let radii = [0.0; DIMS];
        Self { core, radii }
    }

    /// Covers `region`, leaving out the elements' reach.
    #[inline(always)]
    pub fn around(region: &Region) -> Self {
        match &region.ball {
            Some(ball) => Self::new(
                region.outer,
                &ball.metric,
                &Bounds::at(ball.metric.center),
                ball.outer,
            ),
            None => Self::sharp(region.outer),
        }
    }
}
