//! A send to an effect of a group, which goes to the same effect of the target's own type.

use std::marker::PhantomData;

use super::context::{Cx, Sink};
use super::lane_sends::EachEffect;
use super::send::{Address, Sendable};
use crate::combine::Fold;
use crate::output::{Route, Source};
use crate::storage::{Includes, IsEffect, Viewable};

/// Effect number `N` of a group.
pub trait Forwards<const N: usize>: Viewable {
    type Fold: Fold + 'static;
    /// Offers `parcel` to each member's effect in turn, and gives it back if none takes it.
    fn forward<'a, 'c>(
        parcel: Parcel<'a, 'c, Self, Self::Fold>,
    ) -> Option<Parcel<'a, 'c, Self, Self::Fold>>;
    /// Visits each member's effect, as listed.
    fn each_effect(visitor: &mut impl EachEffect<Self::Fold>);
}

/// Stands for effect number `N` of the group `G`.
pub struct GroupEffect<G, const N: usize>(PhantomData<fn() -> G>);

impl<G, const N: usize> GroupEffect<G, N> {
    pub const MARKER: Self = Self(PhantomData);

    /// A send calls this on its field's marker.
    #[inline(always)]
    pub fn allow(self, (): ()) -> Self {
        self
    }
}

/// A send on its way.
pub struct Parcel<'a, 'c, G, F: Fold> {
    address: Address<G>,
    /// If the sink is to remember where it leads.
    route: Option<Route<F>>,
    value: F::Value,
    key: F::Key,
    source: &'static Source,
    cx: &'a mut Cx<'c>,
}

impl<G, F: Fold> Parcel<'_, '_, G, F> {
    /// Delivers it if its target has that effect's type, and otherwise gives it back.
    #[inline(always)]
    pub fn offer<M: IsEffect<Fold = F>>(self, effect: M) -> Option<Self>
    where
        G: Includes<M::Entity>,
    {
        let Some(address) = self.address.downcast() else {
            return Some(self);
        };
        effect.deliver(address, self.value, self.key, self.source, self.cx);
        match (self.route, &mut self.cx.sink) {
            (Some(route), Sink::Direct) => self.cx.direct.remember::<M>(route),
            (Some(route), Sink::Logged(log)) => log.sends.remember::<M>(route),
            _ => {}
        }
        None
    }
}

impl<G: Forwards<N>, const N: usize> Sendable for GroupEffect<G, N> {
    type Owner = G;
    type Fold = G::Fold;

    #[inline(always)]
    fn deliver(
        &self,
        address: Address<G>,
        value: <G::Fold as Fold>::Value,
        key: <G::Fold as Fold>::Key,
        source: &'static Source,
        cx: &mut Cx<'_>,
    ) {
        let id = match address {
            Address::Nobody => return,
            // Askers come member by member, so this branch is predicted.
            Address::Asker { .. } => {
                G::forward(Parcel {
                    address,
                    route: None,
                    value,
                    key,
                    source,
                    cx,
                });
                return;
            }
            Address::Id(id) => id,
        };
        let route = Route::new::<G, N>(id.tag());
        let unsent = match &mut cx.sink {
            Sink::Direct => cx.direct.add_along(route, id.serial(), (value, key)),
            Sink::Logged(log) => log.sends.push_along(route, id.serial(), (value, key)),
            Sink::Surveying(_) | Sink::Planning(_) => None,
            _ => Some((value, key)),
        };
        if let Some((value, key)) = unsent {
            let (address, route) = (Address::Id(id), Some(route));
            find_route::<G, N>(Parcel {
                address,
                route,
                value,
                key,
                source,
                cx,
            });
        }
    }
}

#[inline(never)]
fn find_route<G: Forwards<N>, const N: usize>(parcel: Parcel<'_, '_, G, G::Fold>) {
    G::forward(parcel);
}
