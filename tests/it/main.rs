//! The language and the host API, tested from outside as a game would use them.

mod support;

mod behaviours;
mod groups;
mod language;
mod macros;
mod plans;
#[cfg(feature = "serde")]
mod saves;
mod world;
