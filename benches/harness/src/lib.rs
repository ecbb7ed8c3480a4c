//! Agreement, timing and reports. It knows nothing of sgl, so a change there does not rebuild it.

pub mod agreement;
pub mod chart;
pub mod heap;
pub mod noise;
pub mod peer;
pub mod race;
pub mod sim;
pub mod table;
pub mod target;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
