//! `target.effect <- value`.

use super::context::{Cx, Sink};
use crate::combine::{Fold, Unkeyed};
use crate::id::Id;
use crate::output::Source;
use crate::storage::{Entity, Includes, IsEffect, Ref, Sent, Viewable};
use crate::vetting::{Judge, Keyed};

/// Which entity a send is for.
pub enum Address<E> {
    Nobody,
    Id(Id<E>),
    Asker { id: Id<E>, row: u32 },
}

impl<E> Address<E> {
    /// The same address, if its entity is an `M`.
    #[inline(always)]
    pub(super) fn downcast<M: Entity>(&self) -> Option<Address<M>>
    where
        E: Includes<M>,
    {
        match *self {
            Self::Nobody => None,
            Self::Id(id) => id.downcast().map(Address::Id),
            Self::Asker { id, row } => id.downcast().map(|id| Address::Asker { id, row }),
        }
    }
}

/// The marker of an entity's effect, or of a group's.
pub trait Sendable {
    type Owner: Viewable;
    type Fold: Fold;
    fn deliver(
        &self,
        address: Address<Self::Owner>,
        value: ValueOf<Self>,
        key: KeyOf<Self>,
        source: &'static Source,
        cx: &mut Cx<'_>,
    );
}

type ValueOf<M> = <<M as Sendable>::Fold as Fold>::Value;
type KeyOf<M> = <<M as Sendable>::Fold as Fold>::Key;

#[diagnostic::on_unimplemented(
    message = "an effect cannot be sent to a `{Self}`",
    label = "the target must be an entity's view or id, a reference to one, or an `Option` of one"
)]
pub trait Target {
    type Entity: Viewable;
    fn address(&self) -> Address<Self::Entity>;
}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Target for Ref<'_, E> {
    type Entity = E;
    #[inline(always)]
    fn address(&self) -> Address<E> {
        Address::Id(Ref::id(self))
    }
}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Target for Id<E> {
    type Entity = E;
    #[inline(always)]
    fn address(&self) -> Address<E> {
        Address::Id(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Target> Target for &T {
    type Entity = T::Entity;
    #[inline(always)]
    fn address(&self) -> Address<T::Entity> {
        T::address(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Target> Target for Option<T> {
    type Entity = T::Entity;
    #[inline(always)]
    fn address(&self) -> Address<T::Entity> {
        self.as_ref().map_or(Address::Nobody, T::address)
    }
}

/// One effect of one entity.
pub struct Destination<M: Sendable> {
    effect: M,
    address: Address<M::Owner>,
}

#[inline(always)]
pub fn send_to<T: Target, M: Sendable<Owner = T::Entity>>(
    target: &T,
    field: impl FnOnce(<T::Entity as Viewable>::Fields) -> M,
) -> Destination<M> {
    Destination {
        effect: field(T::Entity::FIELDS),
        address: target.address(),
    }
}

#[inline(always)]
pub fn send_to_self<E: Viewable, M: Sendable<Owner = E>>(
    asker: &Ref<'_, E>,
    field: impl FnOnce(E::Fields) -> M,
) -> Destination<M> {
    Destination {
        effect: field(E::FIELDS),
        address: Address::Asker {
            id: Ref::id(asker),
            row: Ref::row(asker),
        },
    }
}

impl<M: Sendable> Destination<M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send(self, value: ValueOf<M>, source: &'static Source, cx: &mut Cx<'_>)
    where
        KeyOf<M>: Unkeyed,
    {
        self.effect
            .deliver(self.address, value, Unkeyed::KEY, source, cx);
    }

    #[inline(always)]
    pub fn send_by<Via>(
        self,
        value: ValueOf<M>,
        key: <Judge as Keyed<KeyOf<M>, Via>>::Same,
        source: &'static Source,
        cx: &mut Cx<'_>,
    ) where
        Judge: Keyed<KeyOf<M>, Via>,
    {
        let key = <Judge as Keyed<_, Via>>::take_back(key);
        self.effect.deliver(self.address, value, key, source, cx);
    }
}

impl<M: IsEffect> Sendable for M {
    type Owner = M::Entity;
    type Fold = M::Fold;

    #[inline(always)]
    fn deliver(
        &self,
        address: Address<M::Entity>,
        value: ValueOf<M>,
        key: KeyOf<M>,
        source: &'static Source,
        cx: &mut Cx<'_>,
    ) {
        let tables = cx.env.tables;
        let (Address::Id(id) | Address::Asker { id, .. }) = address else {
            return;
        };
        if let (Sink::Own(sends, _), Address::Asker { row, .. }) = (&mut cx.sink, address) {
            return sends.add(self, row, value, key, tables);
        }
        let Some(sent) = cx.direct.try_add::<M>(id, Sent { value, key }) else {
            return;
        };
        match &mut cx.sink {
            Sink::Logged(log) => log.sends.push(self, id, sent.value, sent.key),
            _ => deliver_slowly(self.copy(), id, sent, source, cx),
        }
    }
}

/// The first send to an effect, or one outside the real run.
#[cold]
#[inline(never)]
fn deliver_slowly<M: IsEffect>(
    effect: M,
    target: Id<M::Entity>,
    sent: Sent<M>,
    source: &Source,
    cx: &mut Cx<'_>,
) {
    match &mut cx.sink {
        Sink::Direct => cx.direct.add(&effect, target, sent, cx.env.tables),
        Sink::Recording(recording) => recording.add(target, sent, source),
        Sink::Surveying(_) | Sink::Planning(_) => {}
        _ => unreachable!("the macro saw no send to another entity"),
    }
}
