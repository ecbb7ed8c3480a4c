//! How a transaction's entity is found, moved out of its columns and moved back. For a group, only
//! the fields that it shares are moved.

use std::any::TypeId;
use std::fmt;

use super::tables::TableNumber;
use super::{Entity, FieldSet, Includes, Members, Tables, Viewable, WithMember};
use crate::id::{Id, short_type_name};

/// Where a live entity is: its table and its row.
#[derive(Clone, Copy)]
pub struct Seat {
    pub(super) table: TableNumber,
    pub(super) row: u32,
}

/// Which entity an id names, be it a group's id or a member's. It prints as the member's does.
#[derive(Clone, Copy)]
pub struct EntityKey {
    entity: TypeId,
    type_name: fn() -> &'static str,
    serial: u64,
}

impl EntityKey {
    /// `None` if the id belongs to no member.
    #[inline(always)]
    pub(crate) fn of<E: Viewable>(id: Id<E>) -> Option<Self> {
        struct Key;
        impl<E: Viewable> WithMember<E> for Key {
            type Output = EntityKey;
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> EntityKey {
                EntityKey {
                    entity: TypeId::of::<M>(),
                    type_name: short_type_name::<M>,
                    serial: id.to_bits(),
                }
            }
        }
        E::__members().with(id, Key)
    }
}

impl PartialEq for EntityKey {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.entity == other.entity && self.serial == other.serial
    }
}

impl fmt::Debug for EntityKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", (self.type_name)(), self.serial)
    }
}

/// The right to move each of one row's values out, or each back in, once. With it, generated code
/// needs no `unsafe`. Only this module makes one.
pub struct Vacancy(usize);

impl Vacancy {
    #[inline(always)]
    pub fn take<T>(&self, column: &mut [T]) -> T {
        // SAFETY: a seat's row is in every column. `take_out`'s caller leaves the slot alone, and
        // `Generated` takes it once.
        unsafe { column.as_ptr().add(self.0).read() }
    }

    /// `value` may be unaligned, as an entity may be packed.
    #[inline(always)]
    #[allow(
        clippy::not_unsafe_ptr_arg_deref,
        reason = "only code that has promised `Generated` gets a vacancy"
    )]
    pub fn fill<T>(&self, column: &mut [T], value: *const T) {
        // SAFETY: the row is there, as in `take`. `Generated` passes a field of the entity, which
        // `put_back`'s caller forgets.
        unsafe {
            column
                .as_mut_ptr()
                .add(self.0)
                .write(value.read_unaligned())
        }
    }
}

impl Tables {
    /// Two ids have the same seat only if they have equal keys.
    #[inline(always)]
    pub(crate) fn seat<E: Viewable>(&self, id: Id<E>) -> Option<Seat> {
        struct Find<'a>(&'a Tables);
        impl<E: Viewable> WithMember<E> for Find<'_> {
            type Output = Option<Seat>;
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> Option<Seat> {
                let (table, rows) = self.0.numbered::<M>()?;
                let row = rows.index().row(id.to_bits())?;
                Some(Seat { table, row })
            }
        }
        E::__members().with(id, Find(self))?
    }

    /// Starts to fetch the entity into the cache.
    #[inline(always)]
    pub(crate) fn prefetch<E: Viewable>(&self, id: Id<E>) {
        struct Fetch<'a>(&'a Tables);
        impl<E: Viewable> WithMember<E> for Fetch<'_> {
            type Output = ();
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) {
                self.0.get().prefetch(id);
            }
        }
        E::__members().with(id, Fetch(self));
    }

    /// # Safety
    /// `seat` is that of `id`. Until [`Self::put_back`], which must follow, the row is not read,
    /// taken, removed or dropped. Rows may be added.
    #[inline(always)]
    pub(crate) unsafe fn take_out<E: Viewable>(&mut self, id: Id<E>, seat: Seat) -> E {
        // SAFETY: the caller's promise.
        let columns = unsafe { self.columns_at(id, seat, FieldSet::Only(&[])) };
        E::__move_out(columns, &Vacancy(seat.row as usize))
    }

    /// # Safety
    /// [`Self::take_out`] had this `id` and `seat`, and `entity` is not used or dropped afterwards.
    #[inline(always)]
    pub(crate) unsafe fn put_back<E: Viewable>(
        &mut self,
        id: Id<E>,
        seat: Seat,
        entity: &E,
        written: FieldSet,
    ) {
        // SAFETY: the caller's promise.
        let columns = unsafe { self.columns_at(id, seat, written) };
        E::__move_in(columns, &Vacancy(seat.row as usize), entity);
    }

    /// The columns of the table that has `id`, in which only that row is to be written.
    ///
    /// # Safety
    /// `seat` is that of `id`.
    #[inline(always)]
    unsafe fn columns_at<E: Viewable>(
        &mut self,
        id: Id<E>,
        seat: Seat,
        written: FieldSet,
    ) -> E::ColumnsMut<'_> {
        struct Open<'a>(&'a mut Tables, Seat, FieldSet);
        impl<'a, E: Viewable> WithMember<E> for Open<'a> {
            type Output = E::ColumnsMut<'a>;
            #[inline(always)]
            fn visit<M: Entity>(self, _: Id<M>) -> Self::Output
            where
                E: Includes<M>,
            {
                let Self(tables, seat, written) = self;
                // SAFETY: the seat was found for the same member.
                let table = unsafe { tables.at_mut::<M>(seat.table) };
                E::__narrow_columns_mut(table.columns_for_row(seat.row, written))
            }
        }
        let columns = E::__members().with(id, Open(self, seat, written));
        columns.expect("an id with a seat belongs to a member")
    }
}
