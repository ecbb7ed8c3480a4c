//! General tools that know nothing of entities or ticks.

pub mod any_box;
pub mod buffer;
pub mod clock;
pub mod hash;
pub mod hint;
pub mod lender;
pub mod sample;
pub mod scatter;
pub mod simd;
pub mod sort;
pub mod text_table;
pub mod threads;
pub mod trace;
pub mod type_key;
pub mod type_map;
