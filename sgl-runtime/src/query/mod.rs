//! What generated code hands over: descriptions of its scripts and loops, and closures.

mod askers;
mod capture;
mod collection;
mod hoisted;
mod outline;
mod proofs;
mod reader;
mod roots;
mod rows;
mod site;
mod wrapped;

use std::any::TypeId;

pub(crate) use askers::{Askers, Stop};
pub(crate) use capture::Captured;
pub use capture::{
    Capture, CaptureCopy, CaptureNoCopy, CaptureNoPlain, CapturePlain, Unread, require_lanes,
    stored,
};
pub use collection::{AnyCollection, Collection, KnownCollection, TypeInCapitals};
pub(crate) use hoisted::Verdicts;
pub use hoisted::{Hoisted, Hoisting, HoldNoPlain, HoldPlain, enter_hoisting, or_blank, shown};
pub use outline::{Nesting, Outline, SendTargets};
pub(crate) use proofs::UNPROVEN;
pub use proofs::{
    Agree, Differ, IsNotSync, IsSync, Shareable, Unshareable, Witness, Witnesses, never_returns,
    run_once, stop,
};
pub use reader::{EntityRows, Reader};
pub use roots::{DistanceOf, IsNoRoot, IsRoot, LengthOf, RootTest, SqrtOf};
pub use rows::Rows;
pub use site::{BodyKind, Conditions, KernelInputs, Reuse, Sequel, Site, TorusScope, VisitOrder};
pub(crate) use site::{CallPath, SiteKey};
pub use wrapped::{IsNoTorus, IsTorus};

use crate::formula::{Formula, Inputs};
use crate::index::{CompareElements, Elements};
use crate::shape::{KeyMatch, Probe};
use crate::storage::NamedColumns;

/// One loop as one asker has reached it, without the types of its accumulators.
pub struct Query<'a> {
    pub(crate) site: &'static Site,
    /// The name of the type that it loops over.
    pub(crate) entity: fn() -> &'static str,
    pub(crate) entity_type: TypeId,
    /// How many entities of that type there are.
    pub(crate) elements: usize,
    pub(crate) element_columns: &'a dyn NamedColumns,
    /// Only known for a loop with a kernel.
    pub(crate) asker_columns: Option<&'a dyn NamedColumns>,
    /// What its outputs and its accumulators need together.
    pub(crate) visit_order: VisitOrder,
    pub(crate) shapes: Option<Shapes<'a>>,
    pub(crate) formula: Option<FormulaInputs<'a>>,
    /// Why no index can serve it, if none can.
    pub(crate) obstacle: Option<&'static str>,
}

/// A loop's conditions, split into the element's side and the asker's.
#[derive(Clone, Copy)]
pub(crate) struct Shapes<'a> {
    pub elements: &'a dyn Elements,
    /// Gives `None` if the asker's gates fail.
    pub probe: &'a dyn Fn() -> Option<Probe>,
    pub keys: Option<KeyComparisons<'a>>,
}

/// A loop's conditions as a formula, and the closures that read its inputs.
#[derive(Clone, Copy)]
pub(crate) struct FormulaInputs<'a> {
    pub terms: &'static Formula,
    /// Gives false if the element in that row fails a filter.
    pub element: &'a (dyn Fn(u32, &mut Inputs<'_>) -> bool + Sync),
    /// Only for an asker whose gates hold.
    pub asker: &'a dyn Fn(&mut Inputs<'_>),
}

/// Compare keys and labels by row, since the values may borrow and so cannot be stored.
#[derive(Clone, Copy)]
pub(crate) struct KeyComparisons<'a> {
    pub between_elements: &'a dyn CompareElements,
    pub with_asker: &'a dyn Fn(u32) -> KeyMatch,
}

impl Query<'_> {
    /// What the asker looks for. `None` if the loop has no shapes, or the asker's gates fail.
    #[inline(always)]
    pub(crate) fn probe(&self) -> Option<Probe> {
        (self.shapes?.probe)()
    }

    /// Compares the asker's key and label with those of the element in `row`.
    #[inline]
    pub(crate) fn compare_keys(&self, row: u32) -> KeyMatch {
        let keys = self.shapes.and_then(|shapes| shapes.keys);
        keys.map_or_else(KeyMatch::default, |keys| (keys.with_asker)(row))
    }
}
