//! A transaction's entity parameters: what a request may pass for one, and what the body gets.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::context::Transacting;
use crate::id::Id;
use crate::storage::{Covers, EntityKey, FieldSet, Ref, Seat, Tables, Viewable};

/// What a request may pass for a parameter of entity type `E`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name an entity of type `{E}`",
    label = "this parameter takes a view or an id of that type, a reference to one, or an `Option` of one"
)]
pub trait Names<E> {
    fn named(&self) -> Option<Id<E>>;
}

#[diagnostic::do_not_recommend]
impl<E: Viewable + Covers<M>, M: Viewable> Names<E> for Ref<'_, M> {
    #[inline(always)]
    fn named(&self) -> Option<Id<E>> {
        Ref::id(self).cast()
    }
}

#[diagnostic::do_not_recommend]
impl<E: Viewable + Covers<M>, M: Viewable> Names<E> for Id<M> {
    #[inline(always)]
    fn named(&self) -> Option<Id<E>> {
        self.cast()
    }
}

#[diagnostic::do_not_recommend]
impl<E, T: Names<E>> Names<E> for &T {
    #[inline(always)]
    fn named(&self) -> Option<Id<E>> {
        T::named(self)
    }
}

#[diagnostic::do_not_recommend]
impl<E, T: Names<E>> Names<E> for Option<T> {
    #[inline(always)]
    fn named(&self) -> Option<Id<E>> {
        self.as_ref()?.named()
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    label = "in a transaction, a reference without a lifetime is an entity",
    note = "a request outlives its script, so pass this by value, in an `Arc`, or as `&'static {Self}`"
)]
pub trait Participant {}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Participant for E {}

pub const fn is_participant<E: Participant>() -> bool {
    true
}

/// An entity in a transaction's body. The odd names keep these fields from hiding its own.
pub struct Party<E> {
    __sgl_id: Id<E>,
    /// Generated code goes through this field where it can, since Rust lets two fields be borrowed
    /// apart only if no `deref` is on the way to them.
    #[doc(hidden)]
    pub __sgl_entity: E,
}

impl<E> Party<E> {
    /// The entity's id.
    #[inline(always)]
    pub fn id(&self) -> Id<E> {
        self.__sgl_id
    }
}

impl<E: Viewable> Party<E> {
    /// The entity as it is now, for a function or method that takes a [`Ref`].
    #[inline(always)]
    pub fn view(&self) -> Ref<'_, E> {
        let view = E::__value_view(&self.__sgl_entity)
            .expect("the fields of a `repr(packed)` entity cannot be borrowed for a view");
        Ref::new(view, self.__sgl_id, u32::MAX)
    }
}

impl<E> Deref for Party<E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        &self.__sgl_entity
    }
}

impl<E> DerefMut for Party<E> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut E {
        &mut self.__sgl_entity
    }
}

impl<E: fmt::Debug> fmt::Debug for Party<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.__sgl_entity.fmt(f)
    }
}

/// One entity parameter, or a list of them as nested pairs that ends in `()`.
pub trait Parameters: Send + 'static {
    type Seats: Copy;
    type Held;
    /// It lets the body change what is held, but never take it away.
    type Lent<'a>;

    fn each_key(&self, visit: &mut impl FnMut(EntityKey));
    fn prefetch(&self, tables: &Tables);
    #[inline(always)]
    fn names_one_twice(&self) -> bool {
        false
    }
    /// `None` if the request is to be dropped.
    fn seats(&self, cx: &mut Transacting<'_>) -> Option<Self::Seats>;
    /// # Safety
    /// As for [`Tables::take_out`], and the seats differ.
    unsafe fn take_out(seats: Self::Seats, tables: &mut Tables) -> Self::Held;
    fn lend(held: &mut Self::Held) -> Self::Lent<'_>;
    /// # Safety
    /// As for [`Tables::put_back`].
    unsafe fn put_back(held: &Self::Held, seats: Self::Seats, tables: &mut Tables);
}

/// What a parameter's type lets the body do.
pub trait Access: Send + 'static {
    const WRITTEN: FieldSet;
}

/// `&E`
pub struct Shared;
/// `&mut E`
pub struct Exclusive;

impl Access for Shared {
    const WRITTEN: FieldSet = FieldSet::Only(&[]);
}

impl Access for Exclusive {
    const WRITTEN: FieldSet = FieldSet::Unknown;
}

/// A parameter written `&mut E` or `&E`.
pub struct Required<E, A>(pub Option<Id<E>>, pub A);

/// A parameter written `Option<&mut E>` or `Option<&E>`.
pub struct Optional<E, A>(pub Required<E, A>);

impl<E: Viewable, A: Access> Parameters for Required<E, A> {
    type Seats = (Id<E>, Seat);
    type Held = Party<E>;
    type Lent<'a> = &'a mut Party<E>;

    #[inline(always)]
    fn each_key(&self, visit: &mut impl FnMut(EntityKey)) {
        if let Some(key) = self.0.and_then(EntityKey::of) {
            visit(key);
        }
    }

    #[inline(always)]
    fn prefetch(&self, tables: &Tables) {
        if let Some(id) = self.0 {
            tables.prefetch(id);
        }
    }

    #[inline(always)]
    fn seats(&self, cx: &mut Transacting<'_>) -> Option<Self::Seats> {
        let id = self.0?;
        Some((id, cx.seat(id)?))
    }

    #[inline(always)]
    unsafe fn take_out((id, seat): Self::Seats, tables: &mut Tables) -> Party<E> {
        Party {
            __sgl_id: id,
            // SAFETY: the caller's promise.
            __sgl_entity: unsafe { tables.take_out(id, seat) },
        }
    }

    #[inline(always)]
    fn lend(held: &mut Party<E>) -> &mut Party<E> {
        held
    }

    #[inline(always)]
    unsafe fn put_back(held: &Party<E>, (id, seat): Self::Seats, tables: &mut Tables) {
        // SAFETY: the caller's promise.
        unsafe { tables.put_back(id, seat, &held.__sgl_entity, A::WRITTEN) };
    }
}

impl<E: Viewable, A: Access> Parameters for Optional<E, A> {
    type Seats = Option<(Id<E>, Seat)>;
    type Held = Option<Party<E>>;
    type Lent<'a> = Option<&'a mut Party<E>>;

    #[inline(always)]
    fn each_key(&self, visit: &mut impl FnMut(EntityKey)) {
        self.0.each_key(visit);
    }

    #[inline(always)]
    fn prefetch(&self, tables: &Tables) {
        self.0.prefetch(tables);
    }

    #[inline(always)]
    fn seats(&self, cx: &mut Transacting<'_>) -> Option<Self::Seats> {
        Some(self.0.seats(cx))
    }

    #[inline(always)]
    unsafe fn take_out(seats: Self::Seats, tables: &mut Tables) -> Self::Held {
        // SAFETY: the caller's promise.
        Some(unsafe { Required::<E, A>::take_out(seats?, tables) })
    }

    #[inline(always)]
    fn lend(held: &mut Self::Held) -> Self::Lent<'_> {
        held.as_mut()
    }

    #[inline(always)]
    unsafe fn put_back(held: &Self::Held, seats: Self::Seats, tables: &mut Tables) {
        if let (Some(held), Some(seats)) = (held, seats) {
            // SAFETY: the caller's promise.
            unsafe { Required::<E, A>::put_back(held, seats, tables) };
        }
    }
}

impl Parameters for () {
    type Seats = ();
    type Held = ();
    type Lent<'a> = ();

    #[inline(always)]
    fn each_key(&self, _: &mut impl FnMut(EntityKey)) {}
    #[inline(always)]
    fn prefetch(&self, _: &Tables) {}
    #[inline(always)]
    fn seats(&self, _: &mut Transacting<'_>) -> Option<()> {
        Some(())
    }
    #[inline(always)]
    unsafe fn take_out((): (), _: &mut Tables) {}
    #[inline(always)]
    fn lend((): &mut ()) {}
    #[inline(always)]
    unsafe fn put_back((): &(), (): (), _: &mut Tables) {}
}

impl<A: Parameters, B: Parameters> Parameters for (A, B) {
    type Seats = (A::Seats, B::Seats);
    type Held = (A::Held, B::Held);
    type Lent<'a> = (A::Lent<'a>, B::Lent<'a>);

    #[inline(always)]
    fn each_key(&self, visit: &mut impl FnMut(EntityKey)) {
        self.0.each_key(visit);
        self.1.each_key(visit);
    }

    #[inline(always)]
    fn prefetch(&self, tables: &Tables) {
        self.0.prefetch(tables);
        self.1.prefetch(tables);
    }

    #[inline(always)]
    fn names_one_twice(&self) -> bool {
        let mut is_twice = self.0.names_one_twice() || self.1.names_one_twice();
        (self.0).each_key(&mut |a| self.1.each_key(&mut |b| is_twice |= a == b));
        is_twice
    }

    #[inline(always)]
    fn seats(&self, cx: &mut Transacting<'_>) -> Option<Self::Seats> {
        Some((self.0.seats(cx)?, self.1.seats(cx)?))
    }

    #[inline(always)]
    unsafe fn take_out((a, b): Self::Seats, tables: &mut Tables) -> Self::Held {
        // SAFETY: the caller's promise covers both halves.
        unsafe { (A::take_out(a, tables), B::take_out(b, tables)) }
    }

    #[inline(always)]
    fn lend((a, b): &mut Self::Held) -> Self::Lent<'_> {
        (A::lend(a), B::lend(b))
    }

    #[inline(always)]
    unsafe fn put_back(held: &Self::Held, (a, b): Self::Seats, tables: &mut Tables) {
        // SAFETY: the caller's promise covers both halves.
        unsafe {
            A::put_back(&held.0, a, tables);
            B::put_back(&held.1, b, tables);
        }
    }
}
