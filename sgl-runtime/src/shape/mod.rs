//! A loop's conditions as geometry.
//!
//! The macro sees only spellings. Here their operands are confirmed by type and turned into plain
//! numbers: an [`Element`] for each entity, and a [`Probe`] for each asker. A probe knows an outer
//! region, beyond which no element passes, and an inner one, within which all do. Rounding can only
//! matter between the two, and there the user's own code decides.

mod chords;
mod distance;
mod element;
mod geometry;
mod operand;
mod padding;
mod probe;
mod region;
mod required;
mod rounded_box;
mod sure_region;
mod value;

pub(crate) use chords::{Chords, Faces};
pub(crate) use distance::Period;
pub use distance::{Distance, Limit, Scale, Spelling};
pub use element::{Element, KeyMatch};
pub(crate) use geometry::{Bounds, DIMS, Position, Reach, greater, lesser, per_axis};
pub use operand::{
    ConfirmKey, ConfirmMeasure, ConfirmNoKey, ConfirmNoMeasure, ConfirmNoPlain, ConfirmPlain,
    InferNothing, InferSame, InferScalar, InferUnsigned, Operand, Pair,
};
pub(crate) use padding::Padding;
pub(crate) use probe::{Origin, Shape};
pub use probe::{Probe, Side};
#[cfg(test)]
pub(crate) use region::Ball;
pub(crate) use region::{Metric, Overlap, Region};
pub use required::{Both, Either, Never, require};
pub(crate) use rounded_box::RoundedBox;
pub(crate) use sure_region::SureRegion;
#[cfg(feature = "fixed")]
pub(crate) use value::Number;
pub(crate) use value::{Form, Measurable, Scalar, Value};
pub use value::{Kind, first_part};
