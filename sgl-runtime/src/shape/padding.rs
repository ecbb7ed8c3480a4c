//! Turns a ball with a reach into a plain one.

use super::geometry::{Bounds, Position, lesser, per_axis};
use super::region::{Ball, Metric};

/// Stands in for each element's reach: at least the greatest of them, added to the asker's radius.
#[derive(Clone, Copy)]
pub struct Padding {
    pub(super) length: f64,
    /// 1 on the axes that the ball measures along, and 0 on the rest.
    weights: Position,
}

impl Padding {
    /// For balls with this metric, and elements that reach no farther than `reach`.
    pub fn new(metric: &Metric, reach: f32) -> Self {
        Self {
            length: f64::from(reach.max(0.0)) * (1.0 + Ball::REACH_ROUNDING),
            weights: metric.weights,
        }
    }

    /// Widens a box around a ball that leaves the reach out.
    #[inline(always)]
    pub fn widen(&self, Bounds { low, high }: Bounds) -> Bounds {
        // The second term undoes the rounding of the face. It stays finite, so that no face is NaN.
        let margin = |axis: usize, face: f64| {
            self.length * self.weights[axis] + lesser(face.abs(), f64::MAX) * f64::EPSILON
        };
        Bounds {
            low: per_axis(|axis| low[axis] - margin(axis, low[axis])),
            high: per_axis(|axis| high[axis] + margin(axis, high[axis])),
        }
    }
}
