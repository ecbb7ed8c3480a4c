//! Runs a script's code: first as often as its loops need to be planned, then for real.
//!
//! Scripts are pure, so they can be replayed. A *survey* runs every asker up to the first loop that
//! has no plan, and records who gets there. A few of those are run to that loop again, where its
//! closures are at hand for the planner. That repeats until every loop that is reached has a plan.

mod action;
mod context;
mod group_send;
mod lane_sends;
mod loops;
mod replay;
mod send;
mod solo;
mod stack;
mod survey;
mod waves;

pub use action::{Action, action};
pub use context::Cx;
pub(crate) use context::{Items, ScriptEnv};
pub use group_send::{Forwards, GroupEffect, Parcel};
pub use lane_sends::{EachEffect, EffectOf, IsNoTotal, IsTotal};
pub use loops::{
    Loop, NoContributions, RunLoop, body, contribution, either_shortcut, element, element_inputs,
    nearest_state, probe, shared_body, shortcut, shortcut_to_outputs,
};
pub(crate) use replay::Replay;
pub use send::{send_to, send_to_self};
pub(crate) use waves::{Start, record, run_apart, run_in_order};
