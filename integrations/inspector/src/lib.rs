#![doc = include_str!("../README.md")]

mod catalog;
mod filter;
mod history;
mod inspector;
mod listing;
mod panel;
mod series;
mod session;
mod value;

pub use crate::catalog::AnyId;
pub use crate::history::Steps;
pub use crate::inspector::Inspector;
