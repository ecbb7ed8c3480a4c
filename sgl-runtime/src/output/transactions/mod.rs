//! Transactions: scripts and updates queue requests, which run one at a time when the tick ends.

mod call;
mod context;
mod order;
mod parameters;
mod queue;

pub use call::{Call, Definition, Transaction, is_request_value, transact};
pub use context::Transacting;
pub use order::RequestKey;
pub use parameters::{Exclusive, Names, Optional, Required, Shared, is_participant};
pub use queue::RequestSummary;
pub(crate) use queue::Requests;
