//! Where a ball cuts the rows of a grid.

use super::geometry::{Bounds, greater, lesser};
use super::region::Ball;
use super::sure_region::SLACK;

/// From a low face to a high one, along one axis.
pub type Faces = [f64; 2];

/// What is left of the squared radii of a ball, once a point is confined on some axes. The ball neither
/// wraps nor has a reach.
#[derive(Clone, Copy)]
pub struct Chords<'a> {
    ball: &'a Ball,
    outer: f64,
    inner: f64,
}

impl<'a> Chords<'a> {
    #[inline(always)]
    pub fn new(ball: &'a Ball) -> Self {
        debug_assert!(ball.reach_weight == 0.0 && ball.metric.period == Bounds::ALL.high);
        Self {
            ball,
            outer: ball.outer_square(0.0) * (1.0 + SLACK),
            inner: ball.inner_square(0.0) * (1.0 - SLACK),
        }
    }

    /// For the points between two faces on `axis`.
    #[inline(always)]
    pub fn between(self, axis: usize, [low, high]: Faces) -> Self {
        let metric = &self.ball.metric;
        if metric.weights[axis] == 0.0 {
            return self;
        }
        let (below, above) = (low - metric.center[axis], metric.center[axis] - high);
        let (near, far) = (greater(greater(below, above), 0.0), lesser(below, above));
        Self {
            outer: self.outer - near * near,
            inner: self.inner - far * far,
            ..self
        }
    }

    /// No point beyond these faces on the last `axis` is in the ball. `None` if none at all is.
    #[inline(always)]
    pub fn outer(&self, axis: usize) -> Option<Faces> {
        // Squares that overflow leave a NaN.
        let square = lesser(self.outer, f64::INFINITY);
        (square >= 0.0).then(|| self.faces(axis, square))
    }

    /// Every point strictly between these is in the ball.
    #[inline(always)]
    pub fn inner(&self, axis: usize) -> Option<Faces> {
        (self.inner > 0.0).then(|| self.faces(axis, self.inner))
    }

    /// Rounding the faces to the nearest `f64` never moves them past a coordinate.
    #[inline(always)]
    fn faces(&self, axis: usize, square: f64) -> Faces {
        let metric = &self.ball.metric;
        match metric.weights[axis] > 0.0 {
            true => [-square.sqrt(), square.sqrt()].map(|half| metric.center[axis] + half),
            false => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }
}
