//! The subcommands.

#[cfg(feature = "examples")]
pub mod battle;
pub mod compare;
pub mod drafts;
#[cfg(feature = "examples")]
pub mod healers;
pub mod language;
pub mod memory;
pub mod plan;
pub mod planner;
pub mod requests;
pub mod scaling;
pub mod snapshot;
#[cfg(feature = "spellings")]
pub mod spellings;
mod strategies;
pub mod threads;
