//! Agent-based models with random activation: in each step, every agent acts once, in a random
//! order, and sees what those before it did.

pub mod pasture;
pub mod schelling;

use std::collections::VecDeque;

pub const PLAIN: &str = "a shuffled Vec";

/// Whose turn it is, and the one random number that the turn uses.
#[derive(Clone, Copy)]
pub struct Turn<Agent> {
    pub agent: Agent,
    pub roll: u64,
}

/// The turns that sgl takes in its first steps. A peer repeats those, so that the two can be
/// compared exactly, and from then on shuffles and draws for itself.
pub type Opening<Agent> = VecDeque<Vec<Turn<Agent>>>;

/// A number below `end`, from the low half of `roll`.
#[inline]
fn below(roll: u64, end: usize) -> usize {
    ((u64::from(roll as u32) * end as u64) >> 32) as usize
}
