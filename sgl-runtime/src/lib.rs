//! The runtime of [sgl](https://docs.rs/sgl-lang). Depend on `sgl-lang`, not on this crate.

// Most of what is `pub` here is only for generated code. The modules that users see opt back in.
#![allow(missing_docs)]

mod checks;
#[cfg(feature = "serde")]
mod checksum;
mod combine;
mod entity_checks;
mod exec;
#[cfg(feature = "fixed")]
mod fixed_point;
mod formula;
mod group_checks;
#[warn(missing_docs)]
mod id;
mod index;
#[warn(missing_docs)]
pub mod math;
mod output;
mod plain;
mod planner;
mod progress;
mod query;
mod random;
#[cfg(feature = "serde")]
#[warn(missing_docs)]
mod save;
mod script;
mod shape;
mod storage;
mod support;
mod tick;
#[warn(missing_docs)]
mod torus;
mod vectors;
mod vetting;
#[warn(missing_docs)]
mod world;

pub use exec::Strategy;
pub use glam;
pub use id::Id;
pub use output::{RequestReport, SendReport};
pub use planner::{LoopReport, Plan};
#[cfg(feature = "serde")]
pub use save::{Difference, EntityList, LoadError, LoadOptions, SaveError};
pub use storage::{Entity, Includes, Mut, Ref, Viewable};
pub use tick::{Explanation, Outcome, Preview, Step, Timing};
pub use torus::Torus;
pub use world::World;

/// What generated code uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    // For the tests, since a dev-dependency cannot be optional.
    #[cfg(feature = "fixed")]
    pub use fixed;
    #[cfg(feature = "glam027")]
    pub use glam027;
    #[cfg(feature = "glam032")]
    pub use glam032;
    #[cfg(feature = "glam033")]
    pub use glam033;

    pub use crate::__hash_columns as hash_columns;
    pub use crate::checks::{Allowed, Checked, Declared, Passed, fits, is_entity, is_state};
    pub use crate::combine::combinators::*;
    pub use crate::combine::{Accumulators, Combinator, Fold, accumulator};
    pub use crate::entity_checks::*;
    pub use crate::exec::{
        Accumulating, HasKeys, Kernel, OnlyTests, Outputting, Packed, Shortlisting, threshold,
    };
    pub use crate::formula::{
        BestKey, Field, Formula, Guarded, HasMethods, Inputs, Leaf, Method, Numeric, Operator,
        Parameter, Safety, Term,
    };
    pub use crate::formula::{NoSwizzles, SwizzleProof, swizzle_specimens};
    pub use crate::group_checks::*;
    pub use crate::output::Source;
    pub use crate::output::transactions::{
        Call, Definition, Exclusive, Names, Optional, Required, Shared, Transacting,
        is_participant, is_request_value, transact,
    };
    pub use crate::progress::{Lap, Progress, first_lap, holds_progress, is_kept, next_lap};
    pub use crate::query::{
        BodyKind, Capture, Collection, Conditions, KernelInputs, Nesting, Outline, Reuse,
        SendTargets, Sequel, Site, TorusScope, TypeInCapitals, VisitOrder, Witness, Witnesses,
        never_returns, run_once, stop,
    };
    pub use crate::query::{DistanceOf, LengthOf, Reader, RootTest, SqrtOf, require_lanes, stored};
    pub use crate::query::{Hoisted, Hoisting, Unread, enter_hoisting, or_blank, shown};
    pub use crate::random::RequestDraws;
    #[cfg(feature = "serde")]
    pub use crate::save::inspect;
    pub use crate::script::{
        Action, Loop, RunLoop, action, body, contribution, element, element_inputs, nearest_state,
        probe, send_to, send_to_self, shared_body, shortcut,
    };
    pub use crate::script::{EachEffect, EffectOf, either_shortcut, shortcut_to_outputs};
    pub use crate::script::{Forwards, GroupEffect, Parcel};
    pub use crate::shape::first_part;
    pub use crate::shape::{
        Both, Distance, Either, Element, KeyMatch, Kind, Limit, Never, Operand, Pair, Probe, Scale,
        Side, Spelling, require,
    };
    pub use crate::storage::{
        Access, AnyColumns, Column, Columns, DescribedEffects, Effect, Effects, FieldSet,
        Generated, Printer, Reads, Strides, Table, WithoutDebug, take_rows,
    };
    pub use crate::storage::{Covers, Overlaps, OwnerColumn, Vacancy, owners};
    pub use crate::storage::{Declaration, Group, GroupTable, Members, Slices, Start};
    pub use crate::support::simd::simd_level;
    pub use crate::tick::{
        EffectsAreReadOnlyInUpdates, NoMethods, Place, behaviour, lone_script, script, step, update,
    };
    pub use crate::vetting::Given;

    #[cfg(feature = "serde")]
    pub mod checksum {
        pub use crate::checksum::{Checksum, Column, Failed, OpaqueColumn, SerializedColumn};
    }

    /// The traits whose methods generated code picks between by the types at hand.
    pub mod dispatch {
        pub use crate::formula::{
            IsNoView as _, IsView as _, ReadOption as _, ReadOther as _, ReadValue as _,
            ReadView as _, ReadWithMethods as _,
        };
        pub use crate::formula::{
            KeyIsHashed as _, KeyIsOptional as _, KeyIsRead as _, KeyIsUnknown as _,
        };
        pub use crate::query::{
            Agree as _, AnyCollection as _, CaptureCopy as _, CaptureNoCopy as _,
            CaptureNoPlain as _, CapturePlain as _, Differ as _, HoldNoPlain as _, HoldPlain as _,
            IsNoRoot as _, IsNoTorus as _, IsNotSync as _, IsRoot as _, IsSync as _, IsTorus as _,
            KnownCollection as _,
        };
        pub use crate::script::{IsNoTotal as _, IsTotal as _, NoContributions as _};
        pub use crate::shape::{
            ConfirmKey as _, ConfirmMeasure as _, ConfirmNoKey as _, ConfirmNoMeasure as _,
            ConfirmNoPlain as _, ConfirmPlain as _, InferNothing as _, InferSame as _,
            InferScalar as _, InferUnsigned as _,
        };
    }
}
