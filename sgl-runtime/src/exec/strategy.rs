//! The names that users know the operators by.

use std::fmt;

/// How a loop over a type finds its elements. All give the result of the naive loop.
// The plan of a split loop reports the first of these that a part ran by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Visits every element.
    Scan,
    /// Visits only the elements that an index cannot rule out.
    Prune,
    /// Takes whole groups of elements from precombined results. It applies when every condition is
    /// a shape or `u != self`, and the body only sends values of the element alone to accumulators
    /// other than `collect` and `union`.
    Aggregate,
    /// Searches outward and stops early. It applies when the loop's only output is a send to
    /// `min`, `max`, `argmin`, `argmax`, `smallest(k)` or `largest(k)`, and what that
    /// compares gets worse with distance.
    Nearest,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scan => "Scan",
            Self::Prune => "Prune",
            Self::Aggregate => "Aggregate",
            Self::Nearest => "Nearest",
        })
    }
}
