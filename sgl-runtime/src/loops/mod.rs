//! Loops, as generated code runs them.

mod collection;
mod lone;
mod prepare;
mod rows;
mod run;
mod shortcut;
mod site;
mod summaries;

use std::any::TypeId;

pub use collection::{AnyCollection, Collection, KnownCollection};
pub use rows::Rows;
pub(crate) use run::with_lists;
pub use shortcut::shortcut;
pub use site::{BodyKind, Conditions, KernelInputs, Reuse, Site, TorusScope, VisitOrder};
pub(crate) use site::{CallPath, SiteKey};
pub(crate) use summaries::Whole;

use self::summaries::Contribute;
use crate::combine::{Accumulators, NearestState};
use crate::entity::Entity;
use crate::index::Elements;
use crate::lanes::Lanes;
use crate::shape::{Element, KeyMatch, Probe};
use crate::storage::NamedColumns;
use crate::tick::{Cx, EntityRows};

/// The user's loop, untouched: it runs over some rows, into some accumulators.
enum Body<'a, A> {
    Local(&'a mut dyn FnMut(Rows<'_>, &mut A, &mut Cx<'_>)),
    /// In a script without `self`, where the elements are all there is to share out.
    Shared(&'a SharedBody<'a, A>),
}

type SharedBody<'a, A> = dyn Fn(Rows<'_>, &mut A, &mut Cx<'_>) + Sync + 'a;

/// Gives a body closure its types.
#[inline(always)]
pub fn body<A, F: FnMut(Rows<'_>, &mut A, &mut Cx<'_>)>(_: &A, body: F) -> F {
    body
}

#[inline(always)]
pub fn shared_body<A, F: Fn(Rows<'_>, &mut A, &mut Cx<'_>) + Sync>(_: &A, body: F) -> F {
    body
}

#[derive(Clone, Copy)]
pub(crate) struct KeyComparisons<'a> {
    pub between_elements: &'a (dyn Fn(u32, u32) -> KeyMatch + Sync),
    pub with_asker: &'a dyn Fn(u32) -> KeyMatch,
}

/// A loop's conditions, split into the element's side and the asker's.
#[derive(Clone, Copy)]
pub(crate) struct Shapes<'a> {
    pub entity: TypeId,
    pub elements: &'a dyn Elements,
    /// `None` if the asker's own conditions fail.
    pub probe: &'a dyn Fn() -> Option<Probe>,
    pub keys: Option<KeyComparisons<'a>>,
}

/// One loop over one type, with whichever closures the macro could derive from it.
pub struct Loop<'a, A> {
    site: &'static Site,
    elements: usize,
    entity: fn() -> &'static str,
    entity_type: TypeId,
    columns: &'a dyn NamedColumns,
    asker_columns: Option<&'a dyn NamedColumns>,
    /// The accumulators with nothing sent.
    empty: &'a A,
    shapes: Option<Shapes<'a>>,
    /// Whether the asker's own conditions hold, if there are any.
    gate: Option<&'a dyn Fn() -> bool>,
    contribute: Option<&'a dyn Contribute<A>>,
    nearest_state: Option<&'a dyn Fn(&A) -> NearestState>,
    lanes: Option<&'a dyn Lanes<A>>,
}

impl<'a, A: Accumulators> Loop<'a, A> {
    #[inline(always)]
    pub fn new<E: Entity>(site: &'static Site, rows: EntityRows<'a, E>, empty: &'a A) -> Self {
        let entity = crate::id::short_type_name::<E>;
        Self {
            site,
            elements: rows.count(),
            entity,
            entity_type: TypeId::of::<E>(),
            columns: rows.columns(),
            asker_columns: None,
            empty,
            shapes: None,
            gate: None,
            contribute: None,
            nearest_state: None,
            lanes: None,
        }
    }

    #[inline(always)]
    pub fn shapes(
        &mut self,
        element: &'a (impl Fn(u32) -> Option<Element> + Sync),
        probe: &'a impl Fn() -> Option<Probe>,
    ) {
        self.shapes = Some(Shapes {
            entity: self.entity_type,
            elements: element,
            probe,
            keys: None,
        });
    }

    #[inline(always)]
    pub fn gate(&mut self, gate: &'a impl Fn() -> bool) {
        self.gate = Some(gate);
    }

    #[inline(always)]
    pub fn keys(
        &mut self,
        between_elements: &'a (impl Fn(u32, u32) -> KeyMatch + Sync),
        with_asker: &'a impl Fn(u32) -> KeyMatch,
    ) {
        if let Some(shapes) = &mut self.shapes {
            shapes.keys = Some(KeyComparisons {
                between_elements,
                with_asker,
            });
        }
    }

    /// Only for values that borrow from nothing but the world and the step's parameters, since
    /// they are kept after the asker that made them has returned.
    #[inline(always)]
    pub fn contributions(&mut self, contribute: &'a (impl Fn(u32, &mut A) + Sync)) {
        self.contribute = Some(contribute);
    }

    #[inline(always)]
    pub fn nearest(&mut self, nearest_state: &'a impl Fn(&A) -> NearestState) {
        self.nearest_state = Some(nearest_state);
    }

    #[inline(always)]
    pub fn lanes<L: Lanes<A>, E: Entity>(&mut self, kernel: &'a L, askers: EntityRows<'a, E>) {
        self.lanes = Some(kernel);
        self.asker_columns = Some(askers.columns());
    }

    #[inline(always)]
    pub fn run(&self, body: &mut impl FnMut(Rows<'_>, &mut A, &mut Cx<'_>), cx: &mut Cx<'_>) -> A {
        self.start(&mut Body::Local(body), cx)
    }

    #[inline(always)]
    pub fn run_shared(
        &self,
        body: &(impl Fn(Rows<'_>, &mut A, &mut Cx<'_>) + Sync),
        cx: &mut Cx<'_>,
    ) -> A {
        self.start(&mut Body::Shared(body), cx)
    }
}

/// These give closures their types.
#[inline(always)]
pub fn contribution<A, F: Fn(u32, &mut A)>(_: &A, contribute: F) -> F {
    contribute
}

#[inline(always)]
pub fn element<F: Fn(u32) -> Option<Element>>(element: F) -> F {
    element
}

#[inline(always)]
pub fn probe<F: Fn() -> Option<Probe>>(probe: F) -> F {
    probe
}

#[inline(always)]
pub fn nearest_state<A, F: Fn(&A) -> NearestState>(_: &A, nearest_state: F) -> F {
    nearest_state
}
