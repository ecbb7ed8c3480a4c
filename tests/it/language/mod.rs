//! What scripts, loops, effects and updates mean.

mod actions;
mod borrowed_results;
mod combinators;
mod lookups;
mod loops;
mod methods;
mod own_numbers;
mod ownership;
mod random;
mod recursion;
mod scripts;
mod simultaneous_effects;
mod sum_overflow;
mod ticks;
mod transaction_model;
mod transactions;
mod updates;
mod whole_program;
