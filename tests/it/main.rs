//! The language and the host API, tested from outside as a game would use them.

mod support;

mod actions;
mod cliffs;
mod combinators;
mod effects_and_time;
mod entities;
mod guards;
mod hidden_dependence;
mod host;
mod inference;
mod lanes;
mod loops;
mod macros;
mod neighbours;
mod panics;
mod passing;
mod planner;
mod random;
mod replays;
#[cfg(feature = "serde")]
mod saves;
mod scaling;
mod scripts;
mod shapes;
mod sums;
mod threads;
mod ticks;
mod torus;
mod updates;
mod whole_program;
