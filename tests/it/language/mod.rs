//! What scripts, loops, effects and updates mean.

mod actions;
mod combinators;
mod loops;
mod methods;
mod random;
mod recursion;
mod scripts;
mod simultaneous_effects;
mod sum_overflow;
mod ticks;
mod updates;
mod whole_program;
