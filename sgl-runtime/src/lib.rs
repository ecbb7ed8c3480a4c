//! The runtime of [sgl](https://docs.rs/sgl-lang). Depend on `sgl-lang`, not on this crate.

// Most of what is `pub` here is only for generated code. The modules that users see opt back in.
#![allow(missing_docs)]

mod checks;
mod combine;
mod effects;
#[warn(missing_docs)]
mod entity;
mod entity_checks;
#[warn(missing_docs)]
mod id;
mod index;
mod lanes;
mod loops;
#[warn(missing_docs)]
mod plan;
mod random;
#[cfg(feature = "serde")]
#[warn(missing_docs)]
mod save;
mod shape;
mod storage;
mod support;
mod tick;
#[warn(missing_docs)]
mod torus;
mod vectors;
mod vetting;
mod view;
#[warn(missing_docs)]
mod world;

pub use entity::Entity;
pub use glam;
pub use id::Id;
pub use plan::{LoopReport, Plan, Strategy};
#[cfg(feature = "serde")]
pub use save::{EntityList, LoadError, SaveError};
pub use tick::{Outcome, Step};
pub use torus::Torus;
pub use view::{Mut, Ref};
pub use world::World;

/// What generated code uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use std::vec::Vec;

    // For the tests, since a dev-dependency cannot be optional.
    #[cfg(feature = "glam027")]
    pub use glam027;
    #[cfg(feature = "glam032")]
    pub use glam032;
    #[cfg(feature = "glam033")]
    pub use glam033;

    pub use crate::checks::{Allowed, Checked, Declared, Passed, fits, is_entity, is_state};
    pub use crate::combine::{
        Accumulators, All, Any, ArgMax, ArgMin, Avg, Collect, Combinator, First, Largest, Max, Min,
        Priority, Product, Reduce, SaturatingSum, Smallest, Sum, Union, accumulator,
    };
    pub use crate::effects::{Effect, Effects, send_to, send_to_self};
    pub use crate::entity::Generated;
    pub use crate::entity_checks::*;
    pub use crate::lanes::{Capture, Kernel, threshold};
    pub use crate::loops::{
        BodyKind, Collection, Conditions, KernelInputs, Loop, Reuse, Site, TorusScope, VisitOrder,
        body, contribution, element, nearest_state, probe, shared_body, shortcut,
    };
    pub use crate::shape::{
        Both, Distance, Either, Element, KeyMatch, Kind, Limit, Never, Operand, Pair, Probe, Scale,
        Side, Spelling, require,
    };
    pub use crate::storage::{AnyColumns, Columns, Strides, Table, take_rows};
    pub use crate::support::simd::simd_level;
    pub use crate::tick::{
        Action, EffectsAreReadOnlyInUpdates, Nesting, Outline, Place, SendTargets, action,
        lone_script, script, step, update,
    };
    pub use crate::vetting::Given;
    pub use crate::view::{Access, Reads};

    /// The traits whose methods generated code picks between by the types at hand.
    pub mod dispatch {
        pub use crate::lanes::{
            CaptureCopy as _, CaptureNoCopy as _, CaptureNoPlain as _, CapturePlain as _,
        };
        pub use crate::loops::{AnyCollection as _, KnownCollection as _};
        pub use crate::shape::{
            ConfirmKey as _, ConfirmMeasure as _, ConfirmNoKey as _, ConfirmNoMeasure as _,
            InferNothing as _, InferSame as _, InferScalar as _, InferUnsigned as _,
        };
    }
}
