//! Any arithmetic condition as a box around the elements that may meet it.
//!
//! The macro writes a loop's conditions down as [`Term`]s over *inputs*, each of which reads only
//! the element or only the asker. [`lower`] gives the terms their meaning by the inputs' types, as a
//! [`Graph`] of scalar operations. [`compile`] turns that into a [`Program`] of interval arithmetic,
//! which works back from "the condition holds" to a range for each coordinate of the element.
//!
//! Whatever is not understood may be any value, and the user's body still tests every candidate.
//! So a gap here only costs speed.

mod cases;
mod compile;
mod graph;
mod idioms;
mod input;
mod input_lanes;
mod interval;
mod keys;
mod lower;
mod method;
mod offsets;
mod program;
mod shorten;
mod swizzles;
mod term;
mod vectors;

pub(crate) use cases::{Case, Cases};
pub(crate) use compile::Goal;
pub(crate) use graph::Graph;
pub(crate) use input::{Arithmetic, GlamVersion, Party, Readable, Scalars};
pub use input::{
    Inputs, Leaf, Numeric, ReadOption, ReadOther, ReadValue, ReadView, ReadWithMethods, Type,
};
pub use input_lanes::InputLanes;
pub(crate) use interval::Interval;
pub use keys::{KeyIsHashed, KeyIsOptional, KeyIsRead, KeyIsUnknown};
pub use method::{Field, HasMethods, IsNoView, IsView, Method, Parameter, Safety};
pub(crate) use offsets::{Offset, Offsets};
pub(crate) use program::{Machine, Program};
pub use swizzles::{NoSwizzles, SwizzleProof, swizzle_specimens};
pub use term::{BestKey, Formula, Guarded, Operator, Term};
