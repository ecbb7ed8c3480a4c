//! A loop over a type, as generated code sets it up and runs it.

mod lone;
mod prepare;
mod run;
mod shortcut;

use std::any::TypeId;

pub use shortcut::{either_shortcut, shortcut, shortcut_to_outputs};

use super::Cx;
use crate::combine::{Accumulators, NearestState, SummaryAccumulators};
use crate::exec::{Contribute, Lanes};
use crate::formula::{Formula, Inputs};
use crate::id::short_type_name;
use crate::query::{
    EntityRows, FormulaInputs, Hoisting, KeyComparisons, Query, Rows, Shapes, Shareable, Site,
    UNPROVEN, Unshareable, Verdicts, VisitOrder, Witness,
};
use crate::shape::{Element, KeyMatch, Probe};
use crate::storage::Viewable;

/// The user's loop, untouched: it runs over some rows, into some accumulators.
enum Body<'a, A> {
    Local(&'a mut dyn FnMut(Rows<'_>, &mut A, &mut Cx<'_>)),
    /// In a script without `self`, where threads share the elements as there is only one asker.
    Shared(&'a SharedBody<'a, A>),
}

type SharedBody<'a, A> = dyn Fn(Rows<'_>, &mut A, &mut Cx<'_>) + Sync + 'a;

/// One loop over one type, with whichever closures the macro could derive from it.
pub struct Loop<'a, A> {
    query: Query<'a>,
    /// The accumulators with nothing sent.
    empty: &'a A,
    /// Whether the asker's gates hold, if there are any.
    gate: Option<&'a dyn Fn() -> bool>,
    contribute: Option<&'a dyn Contribute<A>>,
    nearest_state: Option<&'a dyn Fn(&A) -> NearestState>,
    lanes: Option<&'a dyn Lanes<A>>,
    hoisting_lanes: Option<(&'a dyn Lanes<A>, Hoisting)>,
}

impl<'a, A: Accumulators> Loop<'a, A> {
    #[inline(always)]
    pub fn new<E: Viewable>(site: &'static Site, rows: EntityRows<'a, E>, empty: &'a A) -> Self {
        Self {
            query: Query {
                site,
                entity: short_type_name::<E>,
                entity_type: TypeId::of::<E>(),
                elements: rows.count(),
                element_columns: rows.columns(),
                asker_columns: None,
                visit_order: if A::NEEDS_ORDER {
                    VisitOrder::ById
                } else {
                    site.visit_order
                },
                shapes: None,
                formula: None,
                obstacle: site.conditions.obstacle,
            },
            empty,
            gate: None,
            contribute: None,
            nearest_state: None,
            lanes: None,
            hoisting_lanes: None,
        }
    }

    #[inline(always)]
    pub fn shapes(
        &mut self,
        element: &'a (impl Fn(u32) -> Option<Element> + Sync),
        probe: &'a impl Fn() -> Option<Probe>,
    ) {
        self.query.shapes = Some(Shapes {
            elements: element,
            probe,
            keys: None,
        });
    }

    #[inline(always)]
    pub fn formula(
        &mut self,
        terms: &'static Formula,
        element: &'a (impl Fn(u32, &mut Inputs<'_>) -> bool + Sync),
        asker: &'a impl Fn(&mut Inputs<'_>),
    ) {
        self.query.formula = Some(FormulaInputs {
            terms,
            element,
            asker,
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
        if let Some(shapes) = &mut self.query.shapes {
            shapes.keys = Some(KeyComparisons {
                between_elements,
                with_asker,
            });
        }
    }

    #[inline(always)]
    pub fn nearest(&mut self, state: &'a impl Fn(&A) -> NearestState) {
        self.nearest_state = Some(state);
    }

    #[inline(always)]
    pub fn lanes(&mut self, kernel: &'a impl Lanes<A>) {
        self.lanes = Some(kernel);
    }

    /// Offers a second kernel. It takes the same locals as the first.
    #[inline(always)]
    pub fn hoisting_lanes<V: Verdicts>(
        &mut self,
        kernel: &'a impl Lanes<A>,
        hoisting: Hoisting,
        _: V,
        _: Witness<V::Entrance>,
    ) {
        // A constant, so that a kernel which cannot run is not compiled.
        if const { V::ARE_ALL_HELD } {
            self.hoisting_lanes = Some((kernel, hoisting));
        }
    }

    /// Tells the lanes where to prefetch the askers from.
    #[inline(always)]
    pub fn askers<E: Viewable>(&mut self, askers: EntityRows<'a, E>) {
        self.query.asker_columns = Some(askers.columns());
    }

    /// Forgets all the closures unless the compiler has proved that they read what they seem to.
    #[inline(always)]
    pub fn require(&mut self, is_proven: bool) {
        if !is_proven {
            (self.query.shapes, self.query.formula) = (None, None);
            self.query.obstacle = Some(UNPROVEN);
            (self.gate, self.contribute, self.nearest_state, self.lanes) = (None, None, None, None);
        }
    }

    #[inline(always)]
    pub fn run<Given: Copy>(
        &self,
        given: Given,
        body: &mut impl FnMut(Given, Rows<'_>, &mut A, &mut Cx<'_>),
        cx: &mut Cx<'_>,
    ) -> A {
        let body = &mut move |rows: Rows<'_>, totals: &mut A, cx: &mut Cx<'_>| {
            body(given, rows, totals, cx)
        };
        // A copy, or else the usual result, from a shortcut, would pass through memory as this does.
        self.start(&mut Body::Local(body), cx).clone()
    }
}

/// Runs a loop of a script without `self`: on many threads if they can share what its body reads.
pub trait RunLoop<A, Given, F> {
    fn run(self, search: &Loop<'_, A>, given: Given, body: &F, cx: &mut Cx<'_>) -> A;
}

impl<A: Accumulators, Given: Copy + Sync, F> RunLoop<A, Given, F> for Shareable
where
    F: Fn(Given, Rows<'_>, &mut A, &mut Cx<'_>) + Sync,
{
    #[inline(always)]
    fn run(self, search: &Loop<'_, A>, given: Given, body: &F, cx: &mut Cx<'_>) -> A {
        let body = &|rows: Rows<'_>, totals: &mut A, cx: &mut Cx<'_>| body(given, rows, totals, cx);
        search.start(&mut Body::Shared(body), cx)
    }
}

impl<A: Accumulators, Given: Copy, F> RunLoop<A, Given, F> for Unshareable
where
    F: Fn(Given, Rows<'_>, &mut A, &mut Cx<'_>),
{
    #[inline(always)]
    fn run(self, search: &Loop<'_, A>, given: Given, mut body: &F, cx: &mut Cx<'_>) -> A {
        search.run(given, &mut body, cx)
    }
}

impl<'a, A: SummaryAccumulators> Loop<'a, A> {
    /// `contribute` sends what the element in a row sends if it passes, whoever the asker is.
    #[inline(always)]
    pub fn contributions(&mut self, contribute: &'a (impl Fn(u32, &mut A) + Sync)) {
        if A::IS_SAME_FOR_ALL_ASKERS {
            self.contribute = Some(contribute);
        }
    }
}

/// The compiler falls back to this `contributions` for accumulators that have no summary.
pub trait NoContributions {
    #[inline(always)]
    fn contributions<F>(&mut self, _: &F) {}
}

impl<A> NoContributions for Loop<'_, A> {}

// Each function below returns its closure unchanged. Its bound tells the compiler the closure's
// signature before the closure's body is checked.

/// `Given` is the world, the draws and usually `self`. If the body captured them, every asker would have
/// to store them in memory, for the few that take no shortcut.
#[inline(always)]
pub fn body<A, Given, F: FnMut(Given, Rows<'_>, &mut A, &mut Cx<'_>)>(
    _: &A,
    _: Given,
    body: F,
) -> F {
    body
}

#[inline(always)]
pub fn shared_body<A, Given, F: Fn(Given, Rows<'_>, &mut A, &mut Cx<'_>)>(
    _: &A,
    _: Given,
    body: F,
) -> F {
    body
}

#[inline(always)]
pub fn contribution<A, F: Fn(u32, &mut A)>(_: &A, contribute: F) -> F {
    contribute
}

#[inline(always)]
pub fn element<F: Fn(u32) -> Option<Element>>(element: F) -> F {
    element
}

#[inline(always)]
pub fn element_inputs<F: Fn(u32, &mut Inputs<'_>) -> bool>(put: F) -> F {
    put
}

#[inline(always)]
pub fn probe<F: Fn() -> Option<Probe>>(probe: F) -> F {
    probe
}

#[inline(always)]
pub fn nearest_state<A, F: Fn(&A) -> NearestState>(_: &A, state: F) -> F {
    state
}
