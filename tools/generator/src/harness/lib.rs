//! What generated scripts run on, and what they are compared with.

mod compare;
mod entities;
pub mod model;
mod scenes;

pub use compare::{Case, record};
pub use entities::{Kind, Parameters, Rock, Unit};
