//! Where entities live: one table per type, one column per field.
//!
//! During a tick, rows are in ascending order of id. So the reference order is plain row order,
//! and every pass over a table reads memory front to back.

mod columns;
mod id_index;
mod strides;
mod table;
mod tables;

pub use columns::{AnyColumns, Columns, take_rows};
pub(crate) use id_index::IdIndex;
pub use strides::Strides;
pub(crate) use strides::{NamedColumns, Stride};
pub use table::Table;
pub(crate) use tables::Tables;
