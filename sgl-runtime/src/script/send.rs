//! `target.effect <- value`.

use super::context::{Cx, Sink};
use crate::combine::Unkeyed;
use crate::id::Id;
use crate::storage::{Entity, IsEffect, KeyOf, Ref, Sent, ValueOf};
use crate::vetting::{Judge, Keyed};

/// Which entity a send is for.
pub enum Address<E> {
    Nobody,
    Id(Id<E>),
    /// The row is only a hint, since the view may come from another world.
    View {
        id: Id<E>,
        row: u32,
    },
    Asker(Id<E>),
}

#[diagnostic::on_unimplemented(
    message = "an effect cannot be sent to a `{Self}`",
    label = "the target must be an entity's view or id, a reference to one, or an `Option` of one"
)]
pub trait Target {
    type Entity: Entity;
    fn address(&self) -> Address<Self::Entity>;
}

#[diagnostic::do_not_recommend]
impl<E: Entity> Target for Ref<'_, E> {
    type Entity = E;
    #[inline(always)]
    fn address(&self) -> Address<E> {
        Address::View {
            id: Ref::id(self),
            row: Ref::row(self),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<E: Entity> Target for Id<E> {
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
pub struct Destination<M: IsEffect> {
    effect: M,
    address: Address<M::Entity>,
}

#[inline(always)]
pub fn send_to<T: Target, M: IsEffect<Entity = T::Entity>>(
    target: &T,
    field: impl FnOnce(<T::Entity as Entity>::Fields) -> M,
) -> Destination<M> {
    Destination {
        effect: field(T::Entity::FIELDS),
        address: target.address(),
    }
}

#[inline(always)]
pub fn send_to_self<E: Entity, M: IsEffect<Entity = E>>(
    asker: &Ref<'_, E>,
    field: impl FnOnce(E::Fields) -> M,
) -> Destination<M> {
    Destination {
        effect: field(E::FIELDS),
        address: Address::Asker(Ref::id(asker)),
    }
}

impl<M: IsEffect> Destination<M> {
    #[inline(always)]
    pub fn send(self, value: ValueOf<M>, cx: &mut Cx<'_>)
    where
        KeyOf<M>: Unkeyed,
    {
        self.deliver(value, Unkeyed::KEY, cx);
    }

    #[inline(always)]
    pub fn send_by<Via>(
        self,
        value: ValueOf<M>,
        key: <Judge as Keyed<KeyOf<M>, Via>>::Same,
        cx: &mut Cx<'_>,
    ) where
        Judge: Keyed<KeyOf<M>, Via>,
    {
        self.deliver(value, <Judge as Keyed<_, Via>>::take_back(key), cx);
    }

    #[inline(always)]
    fn deliver(self, value: ValueOf<M>, key: KeyOf<M>, cx: &mut Cx<'_>) {
        let (tables, address) = (cx.env.tables, self.address);
        let (Address::Id(id) | Address::View { id, .. } | Address::Asker(id)) = address else {
            return;
        };
        match (&mut cx.sink, &address) {
            (Sink::Own(sends, _), Address::Asker(_)) => {
                sends.add(&self.effect, cx.asker, value, key, tables)
            }
            (Sink::Logged(log), _) => log.sends.push(&self.effect, id, value, key),
            (Sink::Direct(sends), _) => sends.add(&self.effect, id, value, key, tables),
            (Sink::Recording(recording), _) => recording.add::<M>(id, Sent { value, key }),
            (Sink::Own(..), _) => unreachable!("the macro saw no send to another entity"),
            (Sink::Surveying(_) | Sink::Planning(_), _) => {}
        }
    }
}
