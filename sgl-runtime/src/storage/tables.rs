//! The tables of all types. A type gets one when it is first changed.

use std::any::Any;
#[cfg(feature = "serde")]
use std::any::TypeId;
use std::mem;

use super::ownership::Dependents;
use super::table::Table;
use super::viewable::RowOrder;
use super::{Departures, Entity};
use crate::support::lender::Lender;
use crate::support::type_map::TypeMap;

trait AnyTable: Any + Send + Sync {
    fn rows(&self) -> usize;
    #[cfg(feature = "serde")]
    fn ever_spawned(&self) -> Option<(&'static str, TypeId)>;
    fn empty_twin(&self) -> Box<dyn AnyTable>;
    /// Becomes a copy of `source`, which has the same type, or empty without one.
    fn become_copy(&mut self, source: Option<&dyn AnyTable>);
    fn put_in_order(&mut self) -> Option<Vec<u32>>;
    fn put_back(&mut self, order: Vec<u32>);
    fn depart(&mut self, rows: &[u32], departures: &mut Departures);
    fn as_dependents(&self) -> Option<&dyn Dependents>;
    fn clear_suspects(&mut self, despawns: u64);
}

impl<E: Entity> AnyTable for Table<E> {
    fn rows(&self) -> usize {
        self.ids().len()
    }

    #[cfg(feature = "serde")]
    fn ever_spawned(&self) -> Option<(&'static str, TypeId)> {
        (self.next_serial() > 1).then(|| (E::NAME, TypeId::of::<E>()))
    }

    fn empty_twin(&self) -> Box<dyn AnyTable> {
        Box::new(Self::empty())
    }

    fn become_copy(&mut self, source: Option<&dyn AnyTable>) {
        let source = source.and_then(|source| (source as &dyn Any).downcast_ref());
        self.copy_from(source.unwrap_or(E::__empty_table()));
    }

    fn put_in_order(&mut self) -> Option<Vec<u32>> {
        self.expect_changes();
        self.count_tick();
        self.settle()
    }

    fn put_back(&mut self, order: Vec<u32>) {
        self.unsettle(order);
    }

    fn depart(&mut self, rows: &[u32], departures: &mut Departures) {
        departures.add(rows.iter().map(|&row| self.ids()[row as usize]).collect());
        self.expect_changes();
        self.remove(rows);
    }

    fn as_dependents(&self) -> Option<&dyn Dependents> {
        (!E::OWNER_FIELDS.is_empty()).then_some(self as _)
    }

    fn clear_suspects(&mut self, despawns: u64) {
        self.suspects.clear(despawns);
    }
}

/// A table's place among those of one world. It never changes.
#[derive(Clone, Copy)]
pub(super) struct TableNumber(u32);

impl TableNumber {
    #[inline(always)]
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Tables(Lender<TypeMap<dyn AnyTable>, RowOrder>);

impl Default for Tables {
    fn default() -> Self {
        Self(Lender::new(TypeMap::default()))
    }
}

impl Tables {
    #[inline]
    pub fn get<E: Entity>(&self) -> &Table<E> {
        self.0.get().unwrap_or(E::__empty_table())
    }

    #[inline]
    pub fn get_mut<E: Entity>(&mut self) -> &mut Table<E> {
        let table: &mut Table<E> = self.0.get_or_insert(|| Box::new(Table::<E>::empty()));
        table.expect_changes();
        table
    }

    /// `None` if the type has no table yet.
    #[inline(always)]
    pub(super) fn numbered<E: Entity>(&self) -> Option<(TableNumber, &Table<E>)> {
        let (index, table) = self.0.find()?;
        Some((TableNumber::new(index), table))
    }

    /// Only for a tick, in which no table has an ordered copy to drop.
    ///
    /// # Safety
    /// [`Self::numbered`] gave `number` for `E`.
    #[inline(always)]
    pub(super) unsafe fn at_mut<E: Entity>(&mut self, number: TableNumber) -> &mut Table<E> {
        let table: *mut dyn AnyTable = self.0.at_mut(number.index());
        // SAFETY: the caller's promise.
        unsafe { &mut *table.cast::<Table<E>>() }
    }

    /// What `make` gives, kept until a table may have changed. So it can point into the tables.
    #[inline]
    pub(super) fn derived<D: Any + Send + Sync>(
        &self,
        order: RowOrder,
        make: fn(&Self, RowOrder) -> D,
    ) -> &D {
        self.0.derived(order, || make(self, order))
    }

    /// Lets `change` change one table while it reads the others. Among those, that type is empty.
    pub fn split<E: Entity>(&mut self, change: impl FnOnce(&mut Table<E>, &Self)) {
        struct Apart<'a, E: Entity>(&'a mut Tables, Table<E>);
        impl<E: Entity> Drop for Apart<'_, E> {
            fn drop(&mut self) {
                mem::swap(self.0.get_mut(), &mut self.1);
            }
        }
        let table = mem::replace(self.get_mut(), Table::empty());
        let mut apart = Apart(self, table);
        change(&mut apart.1, apart.0);
    }

    /// Removes ascending `rows` from a table in id order.
    pub(super) fn remove(&mut self, table: TableNumber, rows: &[u32], departures: &mut Departures) {
        self.0.at_mut(table.index()).depart(rows, departures);
    }

    /// The tables that have `#[despawn_with]` fields.
    pub(super) fn dependents(&self) -> impl Iterator<Item = (TableNumber, &dyn Dependents)> {
        let tables = self.0.values().enumerate();
        tables.filter_map(|(at, table)| Some((TableNumber::new(at), table.as_dependents()?)))
    }

    pub(super) fn clear_suspects(&mut self, table: TableNumber, despawns: u64) {
        self.0.at_mut(table.index()).clear_suspects(despawns);
    }

    /// The number of rows in the largest table.
    pub fn most_rows(&self) -> usize {
        self.0.values().map(AnyTable::rows).max().unwrap_or(0)
    }

    /// The entity types that have been given an id, in no particular order.
    #[cfg(feature = "serde")]
    pub fn ever_spawned(&self) -> impl Iterator<Item = (&'static str, TypeId)> {
        self.0.values().filter_map(AnyTable::ever_spawned)
    }

    pub fn copy_from(&mut self, source: &Self) {
        for table in source.0.values() {
            self.0.twin_or_insert(table, || table.empty_twin());
        }
        for table in self.0.values_mut() {
            table.become_copy(source.0.twin_of(table));
        }
    }

    /// Puts every table in id order for `read`, and back as it was if `read` panics.
    pub fn settle_for(&mut self, read: impl FnOnce(&Self)) {
        struct Undo<'a>(&'a mut Tables, Vec<(usize, Vec<u32>)>);
        impl Drop for Undo<'_> {
            fn drop(&mut self) {
                for (at, order) in self.1.drain(..) {
                    if let Some(table) = self.0.0.values_mut().nth(at) {
                        table.put_back(order);
                    }
                }
            }
        }
        let tables = self.0.values_mut().enumerate();
        let moves = tables
            .filter_map(|(at, table)| Some((at, table.put_in_order()?)))
            .collect();
        let mut undo = Undo(self, moves);
        read(undo.0);
        undo.1.clear();
    }
}
