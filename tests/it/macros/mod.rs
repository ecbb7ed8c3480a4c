//! The macros work in whatever code surrounds them. `tests/strict` adds lints, an older edition and a
//! renamed dependency.

mod declarations;
mod drops;
mod entities;
mod functions;
mod hidden_meanings;
mod names;
