//! The members of a group, and the way from a group's ids to theirs and back.

use std::any::TypeId;
use std::marker::PhantomData;

use super::{Entity, FieldSet, Mut, Ref, Tables, Viewable};
use crate::id::Id;

/// Says that the entity type `M` is a member of this group. Only `#[sgl::group]` may implement it.
// The hidden functions keep the fields that the group has.
#[diagnostic::on_unimplemented(
    message = "`{M}` is not a member of `{Self}`",
    label = "an id converts only between a group and its members",
    note = "list `{M}` in the `#[sgl::group(..)]` above `{Self}`"
)]
pub trait Includes<M: Entity>: Viewable {
    /// The member's place in the list, from 1. It is 0 for an entity type and itself.
    #[doc(hidden)]
    const __TAG: u8;

    #[doc(hidden)]
    fn __narrow_view<'a>(view: M::View<'a>) -> Self::View<'a>;
    #[doc(hidden)]
    fn __narrow_columns<'a>(columns: M::Columns<'a>) -> Self::Columns<'a>;
    #[doc(hidden)]
    fn __narrow_columns_mut<'a>(columns: M::ColumnsMut<'a>) -> Self::ColumnsMut<'a>;
    #[doc(hidden)]
    fn __narrow_results<'a>(results: M::Results<'a>) -> Self::Results<'a>;
    #[doc(hidden)]
    fn __narrow_effects(effects: M::Effects) -> Self::Effects;
}

/// Every `E` is one of these: it is `E` itself, or a group that lists `E`.
pub trait Covers<E> {}

#[diagnostic::do_not_recommend]
impl<E> Covers<E> for E {}

/// Both this and `Other` cover the entity type `Common`.
pub trait Overlaps<Other, Common> {}

impl<E: Entity, Other: Includes<E>> Overlaps<Other, E> for E {}

impl<E: Viewable> Id<E> {
    /// The same entity's id in the group `G`.
    #[inline(always)]
    pub fn upcast<G>(self) -> Id<G>
    where
        E: Entity,
        G: Includes<E>,
    {
        if G::__IS_GROUP {
            Id::tagged(G::__TAG, self.to_bits())
        } else {
            self.retyped()
        }
    }

    /// The same entity's id as an `M`, if it is of that member of the group.
    #[inline(always)]
    pub fn downcast<M: Entity>(self) -> Option<Id<M>>
    where
        E: Includes<M>,
    {
        if !E::__IS_GROUP {
            return Some(self.retyped());
        }
        Id::from_bits(self.serial()).filter(|_| self.tag() == E::__TAG)
    }

    /// The same entity's id as a `To`, if `To` covers its type.
    #[inline(always)]
    pub(crate) fn cast<To: Viewable>(self) -> Option<Id<To>> {
        struct Cast<To>(PhantomData<To>);
        impl<E: Viewable, To: Viewable> WithMember<E> for Cast<To> {
            type Output = Option<Id<To>>;
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> Option<Id<To>> {
                To::__members().upcast(id)
            }
        }
        if TypeId::of::<E>() == TypeId::of::<To>() {
            return Some(self.retyped());
        }
        E::__members().with(self, Cast(PhantomData))?
    }
}

/// Something to do with an id of `E`, once it is known which member it belongs to.
pub trait WithMember<E: Viewable> {
    type Output;
    fn visit<M: Entity>(self, id: Id<M>) -> Self::Output
    where
        E: Includes<M>;
}

/// Something to do for each member of `E`.
pub trait EachMember<E: Viewable> {
    fn visit<M: Entity>(&mut self)
    where
        E: Includes<M>;
}

/// The members of `E`, as a `PhantomData` of nested pairs that end in `()`.
pub trait Members<E: Viewable> {
    fn each(self, visitor: &mut impl EachMember<E>);
    /// `None` if the id belongs to no member.
    fn with<V: WithMember<E>>(self, id: Id<E>, visitor: V) -> Option<V::Output>;
    /// `None` if `Other` is not a member.
    fn upcast<Other: Entity>(self, id: Id<Other>) -> Option<Id<E>>;
}

impl<E: Viewable> Members<E> for PhantomData<()> {
    #[inline(always)]
    fn each(self, _: &mut impl EachMember<E>) {}

    #[inline(always)]
    fn with<V: WithMember<E>>(self, _: Id<E>, _: V) -> Option<V::Output> {
        None
    }

    #[inline(always)]
    fn upcast<Other: Entity>(self, _: Id<Other>) -> Option<Id<E>> {
        None
    }
}

impl<E: Includes<M>, M: Entity, Rest> Members<E> for PhantomData<(M, Rest)>
where
    PhantomData<Rest>: Members<E>,
{
    #[inline(always)]
    fn each(self, visitor: &mut impl EachMember<E>) {
        visitor.visit::<M>();
        PhantomData::<Rest>.each(visitor);
    }

    #[inline(always)]
    fn with<V: WithMember<E>>(self, id: Id<E>, visitor: V) -> Option<V::Output> {
        match id.downcast::<M>() {
            Some(id) => Some(visitor.visit(id)),
            None => PhantomData::<Rest>.with(id, visitor),
        }
    }

    #[inline(always)]
    fn upcast<Other: Entity>(self, id: Id<Other>) -> Option<Id<E>> {
        if TypeId::of::<Other>() == TypeId::of::<M>() {
            Some(id.retyped::<M>().upcast())
        } else {
            PhantomData::<Rest>.upcast(id)
        }
    }
}

// These go straight to the member's table, so they need no table for the whole group.
impl Tables {
    #[inline(always)]
    pub(crate) fn find<E: Viewable>(&self, id: Id<E>) -> Option<Ref<'_, E>> {
        struct Find<'a>(&'a Tables);
        impl<'a, E: Viewable> WithMember<E> for Find<'a> {
            type Output = Option<Ref<'a, E>>;
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> Self::Output
            where
                E: Includes<M>,
            {
                let table = self.0.get();
                let row = table.row_of(id)?;
                let view = E::__narrow_view(*table.view(row));
                Some(Ref::new(view, id.upcast(), row))
            }
        }
        E::__members().with(id, Find(self))?
    }

    #[inline(always)]
    pub(crate) fn find_mut<E: Viewable>(&mut self, id: Id<E>) -> Option<Mut<'_, E>> {
        struct Find<'a>(&'a mut Tables);
        impl<'a, E: Viewable> WithMember<E> for Find<'a> {
            type Output = Option<Mut<'a, E>>;
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> Self::Output
            where
                E: Includes<M>,
            {
                let table = self.0.get_mut();
                let row = table.row_of(id)?;
                let columns = table.columns_for_row(row, FieldSet::Unknown);
                let mut columns = E::__narrow_columns_mut(columns);
                E::__take(&mut columns, row as usize);
                Some(E::__first_mut(columns, id.upcast()))
            }
        }
        E::__members().with(id, Find(self))?
    }

    #[inline(always)]
    pub(crate) fn count<E: Viewable>(&self) -> usize {
        struct Count<'a>(&'a Tables, usize);
        impl<E: Viewable> EachMember<E> for Count<'_> {
            #[inline(always)]
            fn visit<M: Entity>(&mut self) {
                self.1 += self.0.get::<M>().ids().len();
            }
        }
        let mut count = Count(self, 0);
        E::__members().each(&mut count);
        count.1
    }
}

/// The entity types that `E` covers.
pub(crate) fn member_types<E: Viewable>() -> Vec<TypeId> {
    struct Types(Vec<TypeId>);
    impl<E: Viewable> EachMember<E> for Types {
        fn visit<M: Entity>(&mut self) {
            self.0.push(TypeId::of::<M>());
        }
    }
    let mut types = Types(Vec::new());
    E::__members().each(&mut types);
    types.0
}
