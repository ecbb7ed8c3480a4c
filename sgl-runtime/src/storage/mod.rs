//! Where entities live: one table per type, one column per state field, and one per effect.
//!
//! During a tick, rows are in ascending order of id. So the reference order is plain row order,
//! and every pass over a table reads memory front to back.

mod cache;
mod column;
mod columns;
mod describe;
mod effect;
mod effect_columns;
#[warn(missing_docs)]
mod entity;
mod group_table;
mod id_index;
mod lookup;
mod members;
mod ownership;
mod participant;
mod ranks;
mod removal;
mod single;
mod slices;
mod strides;
mod table;
mod tables;
mod view;
mod viewable;

pub use cache::{Cache, FieldSet};
pub use column::Column;
pub use columns::{AnyColumns, Columns, take_rows};
pub(crate) use describe::Sent;
pub use describe::{DescribedEffects, Printer, WithoutDebug};
pub use effect::Effect;
pub(crate) use effect::{IsEffect, KeyOf, ValueOf};
pub use effect_columns::Effects;
pub use entity::{Declaration, Entity, Generated};
pub use group_table::{Group, GroupTable};
pub(crate) use id_index::IdIndex;
pub use lookup::Lookup;
pub use members::{Covers, Includes, Members, Overlaps};
pub(crate) use members::{EachMember, WithMember, member_types};
pub(crate) use ownership::remove_orphans;
pub use ownership::{OwnerColumn, owners};
pub use participant::{EntityKey, Seat, Vacancy};
pub(crate) use ranks::RankLookup;
pub(crate) use removal::{Departures, Doomed};
pub use single::Single;
pub use slices::{Slices, Start};
pub use strides::Strides;
pub(crate) use strides::{NamedColumns, Stride};
pub use table::Table;
pub(crate) use tables::Tables;
pub use view::{Access, Mut, Reads, Ref};
pub use viewable::Viewable;
pub(crate) use viewable::{RowOrder, ViewTable};
