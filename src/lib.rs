#![doc = include_str!("../README.md")]

pub use sgl_macros::{entity, sgl};
#[doc(hidden)]
pub use sgl_runtime::__private;
pub use sgl_runtime::{
    Entity, Id, LoopReport, Mut, Outcome, Plan, Ref, Step, Strategy, Torus, World, glam,
};
