//! What the regions of a whole tile of askers have in common.

use super::geometry::{Bounds, DIMS, Position, per_axis};
use super::region::{Ball, Region, Ruler};

/// A guess at a core that all of a tile's askers take whole, and at how far any of them looks.
///
/// It is made from their boxes alone. Each asker checks it against its real region before using
/// the tile's result, so a wrong guess only costs time.
#[derive(Clone, Copy)]
pub struct Shell(Region);

/// More than the boxes' own error, and than the margin between a region's outer and inner edge.
const MARGIN: f64 = 1e-5;

impl Shell {
    /// `like` is any one asker's region, which tells whether the boxes are around balls.
    pub fn around(boxes: impl Iterator<Item = Bounds> + Clone, like: &Region) -> Self {
        let outer = boxes
            .clone()
            .fold(Bounds::EMPTY, |all, one| all.union(&one));
        let shared = boxes
            .clone()
            .fold(Bounds::ALL, |all, one| all.intersection(&one));
        let size = |face: f64| if face.is_finite() { face.abs() } else { 0.0 };
        let margin =
            per_axis(|axis| (size(outer.low[axis]) + size(outer.high[axis])) * MARGIN + 1e-30);
        let inner = Bounds {
            low: per_axis(|axis| shared.low[axis] + margin[axis]),
            high: per_axis(|axis| shared.high[axis] - margin[axis]),
        };
        let Some(Ball { ruler, .. }) = like.ball else {
            return Self(Region {
                outer,
                inner,
                ball: None,
            });
        };

        let on_ball = |value: &dyn Fn(usize) -> f64| -> Position {
            per_axis(|axis| {
                if ruler.weights[axis] > 0.0 {
                    value(axis)
                } else {
                    0.0
                }
            })
        };
        let middle =
            |bounds: &Bounds| on_ball(&|axis| (bounds.low[axis] + bounds.high[axis]) * 0.5);
        let ruler = Ruler {
            center: middle(&outer),
            ..ruler
        };
        let margin: f64 = on_ball(&|axis| margin[axis]).iter().sum();
        let mut ball = Ball {
            ruler,
            outer: 0.0,
            inner: f64::INFINITY,
            reach_weight: 0.0,
        };
        for bounds in boxes {
            let radius = on_ball(&|axis| bounds.extent(axis) * 0.5)
                .into_iter()
                .fold(0.0, f64::max);
            let offset = ruler.to(&middle(&bounds)).sqrt();
            ball.outer = ball.outer.max(radius + offset + margin);
            ball.inner = ball.inner.min(radius - offset - margin);
        }
        // An endless box gives no centre.
        let is_sound = ball.outer.is_finite() && ruler.center.iter().all(|part| part.is_finite());
        Self(if is_sound {
            Region {
                outer,
                inner,
                ball: Some(ball),
            }
        } else {
            Region {
                outer,
                ..Region::UNSURE
            }
        })
    }

    pub fn region(&self) -> &Region {
        &self.0
    }

    /// Whether all of the core passes `region`, and nothing beyond the shell's ball can.
    pub fn fits(&self, region: &Region) -> bool {
        let Self(shell) = self;
        let (core_is_empty, box_fits) =
            (shell.inner.is_empty(), region.inner.contains(&shell.inner));
        match (&shell.ball, &region.ball) {
            (None, None) => core_is_empty || box_fits,
            (None, Some(_)) => core_is_empty,
            (Some(_), None) => false,
            (Some(shared), Some(own)) => {
                let offset = shared.ruler.to(&own.ruler.center).sqrt();
                let slack = (offset + shared.outer) * 16.0 * f64::EPSILON * DIMS as f64;
                let core_fits =
                    box_fits && offset + shared.inner + slack < own.inner.min(own.ruler.largest);
                offset + own.outer + slack <= shared.outer
                    && (core_is_empty || shared.inner <= 0.0 || core_fits)
            }
        }
    }
}
