//! All entities of one type.

use std::any::TypeId;
use std::mem;
use std::ops::Range;
use std::sync::OnceLock;

use super::cache::{Cache, FieldSet, Watched};
use super::id_index::IdIndex;
use super::ownership::{Dependents, OwnerColumn, Suspects};
use super::strides::{NamedColumns, Strides};
use super::{AnyColumns, Column, Columns, Entity, Ref};
use crate::id::{Id, short_type_name};

/// Rows are numbered in 32 bits, with room for markers.
pub(super) const MOST_ROWS: usize = (1 << 30) - 1;

pub struct Table<E: Entity> {
    storage: Watched<E::Storage>,
    ids: Columns<Column<Id<E>>>,
    index: IdIndex,
    pub(super) suspects: Suspects,
    /// `World::query` needs rows in id order but may not move them, so it gets a copy.
    ordered_copy: OnceLock<Box<Self>>,
}

impl<E: Entity> Table<E> {
    pub const fn empty() -> Self {
        Self {
            storage: Watched::new(E::NO_ROWS),
            ids: Columns::EMPTY,
            index: IdIndex::starting_at(1),
            suspects: Suspects::ALL,
            ordered_copy: OnceLock::new(),
        }
    }

    /// A table with these rows, unless no history of spawns and despawns could give their ids.
    #[cfg(feature = "serde")]
    pub(crate) fn from_rows(
        next_serial: u64,
        ids: Vec<Id<E>>,
        entities: impl Iterator<Item = E>,
    ) -> Option<Self> {
        if ids.len() > MOST_ROWS {
            return None;
        }
        let mut order: Vec<u32> = (0..ids.len() as u32).collect();
        order.sort_unstable_by_key(|&row| ids[row as usize]);
        let serials = order.iter().map(|&row| ids[row as usize].to_bits());
        if next_serial == 0 || !serials.chain([next_serial]).is_sorted_by(|a, b| a < b) {
            return None;
        }
        let mut table = Self {
            index: IdIndex::starting_at(next_serial),
            ..Self::empty()
        };
        ids.into_iter().for_each(|id| table.ids.push(id));
        table.reindex((!order.is_sorted()).then_some(order));
        let rows = entities
            .map(|entity| E::__push(&mut table.storage, entity))
            .count();
        (rows == table.ids().len()).then_some(table)
    }

    pub(crate) fn next_serial(&self) -> u64 {
        self.index.next_serial()
    }

    pub(crate) fn next_id(&self) -> Id<E> {
        Id::from_bits(self.next_serial()).expect("serials start at 1")
    }

    #[inline]
    pub(crate) fn ids(&self) -> &[Id<E>] {
        self.ids.slices()
    }

    pub(crate) fn index(&self) -> &IdIndex {
        &self.index
    }

    #[inline]
    pub(crate) fn row_of(&self, id: Id<E>) -> Option<u32> {
        self.index.row(id.to_bits())
    }

    #[inline(always)]
    pub(crate) fn view(&self, row: u32) -> Ref<'_, E> {
        Ref::new(
            E::__view(&self.storage, row as usize),
            *self.ids.row(row as usize),
            row,
        )
    }

    #[inline(always)]
    pub(super) fn for_each_view<'a>(
        &'a self,
        rows: Range<usize>,
        visit: impl FnMut(usize, Ref<'a, E>),
    ) {
        /// Only of parameters does the compiler know that `visit` cannot change them. It then finds
        /// the columns once, and not for each row.
        #[inline(never)]
        fn each<'a, E: Entity>(
            storage: &'a E::Storage,
            ids: &[Id<E>],
            rows: Range<usize>,
            mut visit: impl FnMut(usize, Ref<'a, E>),
        ) {
            for (row, &id) in (rows.start..).zip(&ids[rows]) {
                visit(row, Ref::new(E::__view(storage, row), id, row as u32));
            }
        }
        each(&*self.storage, self.ids(), rows, visit);
    }

    /// Starts to fetch the entity's state into the cache, if it exists.
    #[inline(always)]
    pub(super) fn prefetch(&self, id: Id<E>) {
        if let Some(row) = self.index.rank(id.to_bits()) {
            E::__prefetch(&self.storage, row as usize);
        }
    }

    pub(crate) fn columns(&self) -> E::Columns<'_> {
        E::__columns(&self.storage)
    }

    pub(crate) fn columns_mut(&mut self) -> (&[Id<E>], E::ColumnsMut<'_>) {
        self.columns_to_update([FieldSet::Unknown])
    }

    /// The columns, for an update that writes only what is in `written`.
    pub(crate) fn columns_to_update(
        &mut self,
        written: impl IntoIterator<Item = FieldSet>,
    ) -> (&[Id<E>], E::ColumnsMut<'_>) {
        for fields in written {
            if Self::may_change_owners(fields) {
                self.suspects = Suspects::ALL;
            }
            self.storage.write_only(fields);
        }
        let storage = self.storage.write_only(FieldSet::Only(&[]));
        (self.ids.slices(), E::__columns_mut(storage))
    }

    pub(super) fn count_tick(&mut self) {
        self.storage.count_tick();
    }

    /// The columns, for a borrower that writes only `written`, and only in `row`.
    #[inline(always)]
    pub(super) fn columns_for_row(&mut self, row: u32, written: FieldSet) -> E::ColumnsMut<'_> {
        if Self::may_change_owners(written) {
            self.suspect(row);
        }
        E::__columns_mut(self.storage.write_only(written))
    }

    #[inline(always)]
    fn may_change_owners(written: FieldSet) -> bool {
        !E::OWNER_FIELDS.is_empty() && written.may_overlap(FieldSet::Only(E::OWNER_FIELDS))
    }

    /// Notes that a row's `#[despawn_with]` fields may be written.
    #[inline(always)]
    fn suspect(&mut self, row: u32) {
        if !E::OWNER_FIELDS.is_empty() {
            let ids = self.ids.slices();
            self.suspects.add(ids[row as usize].to_bits(), ids.len());
        }
    }

    #[inline]
    pub(crate) fn spawn(&mut self, entity: E) -> Id<E> {
        let row = self.ids.slices().len();
        assert!(
            row < MOST_ROWS,
            "a world holds at most {MOST_ROWS} of `{}`",
            short_type_name::<E>()
        );
        let id = Id::from_bits(self.index.issue(row as u32)).expect("serials start at 1");
        E::__push(&mut self.storage, entity);
        self.ids.push(id);
        self.suspect(row as u32);
        id
    }

    /// Takes constant time, and leaves it to the next tick to put the rows in order again.
    pub(crate) fn despawn(&mut self, id: Id<E>) -> Option<E> {
        let (row, rows) = (self.row_of(id)?, self.ids().len());
        let last = self.ids().last()?.to_bits();
        self.index.swap_remove(id.to_bits(), row, last, rows);
        self.ids.swap_remove(row as usize);
        self.renew_index();
        Some(E::__swap_remove(&mut self.storage, row as usize))
    }

    /// Removes ascending `rows` from a table in id order, and keeps it so.
    pub(crate) fn remove(&mut self, rows: &[u32]) {
        let ids = self.ids.slices();
        (self.index).remove(rows.iter().map(|&row| ids[row as usize].to_bits()));
        self.ids.remove(rows);
        self.renew_index();
        E::__any_columns(&mut self.storage).remove(rows);
    }

    fn renew_index(&mut self) {
        let rows = self.ids().len();
        if self.index.is_worn(rows) {
            self.reindex(self.index.tail().map(|tail| ending_with(tail, rows)));
        }
    }

    /// `order` is the rows by ascending id, if they are not in that order.
    fn reindex(&mut self, order: Option<Vec<u32>>) {
        match order {
            None => self
                .index
                .rebuild(self.ids.slices().iter().map(|id| id.to_bits()), None),
            Some(order) => {
                let serials: Vec<u64> = order
                    .iter()
                    .map(|&row| self.ids.slices()[row as usize].to_bits())
                    .collect();
                self.index.rebuild(serials.into_iter(), Some(order));
            }
        }
    }

    fn move_to_end(&mut self, rows: &[u32]) {
        E::__any_columns(&mut self.storage).move_to_end(rows);
        self.ids.move_to_end(rows);
    }

    /// Puts the rows in id order. If they were not, returns those that it moved to the end.
    pub(super) fn settle(&mut self) -> Option<Vec<u32>> {
        let tail = self.index.tail()?;
        self.move_to_end(&tail);
        self.index.settle();
        Some(tail)
    }

    /// Undoes [`Self::settle`].
    pub(super) fn unsettle(&mut self, tail: Vec<u32>) {
        let order = ending_with(tail, self.ids().len());
        let mut inverse = vec![0; order.len()];
        for (row, &from) in order.iter().enumerate() {
            inverse[from as usize] = row as u32;
        }
        self.move_to_end(&inverse);
        self.reindex(Some(order));
    }

    /// This table, or a copy of it, with rows in id order.
    #[inline]
    pub(crate) fn in_order(&self) -> &Self {
        if self.index.is_in_order() {
            self
        } else {
            self.ordered_copy()
        }
    }

    #[cold]
    fn ordered_copy(&self) -> &Self {
        self.ordered_copy.get_or_init(|| {
            let mut copy = Box::new(Self::empty());
            copy.copy_from(self);
            copy.settle();
            copy
        })
    }

    #[inline(always)]
    pub(super) fn expect_changes(&mut self) {
        if self.ordered_copy.get_mut().is_some() {
            self.drop_ordered_copy();
        }
    }

    #[cold]
    fn drop_ordered_copy(&mut self) {
        self.ordered_copy.take();
    }

    /// Leaves the table empty if a `clone` or a `drop` panics.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.suspects = Suspects::ALL;
        let mut ids = mem::replace(&mut self.ids, Columns::EMPTY);
        let mut index = mem::replace(
            &mut self.index,
            IdIndex::starting_at(source.index.next_serial()),
        );
        E::__clone_storage(&mut self.storage, &source.storage);
        ids.copy_from(&source.ids);
        index.copy_from(&source.index);
        (self.ids, self.index) = (ids, index);
        self.expect_changes();
    }
}

/// All of `rows` rows in order, but with `tail` at the end.
fn ending_with(tail: Vec<u32>, rows: usize) -> Vec<u32> {
    let mut is_in_tail = vec![false; rows];
    tail.iter().for_each(|&row| is_in_tail[row as usize] = true);
    let others = (0..rows as u32).filter(|&row| !is_in_tail[row as usize]);
    others.chain(tail).collect()
}

impl<E: Entity> Dependents for Table<E> {
    fn each_column(&self, visit: &mut dyn FnMut(&dyn OwnerColumn)) {
        E::__each_owner_column(self.columns(), visit);
    }

    fn suspect_rows(&self, despawns: u64) -> Option<Vec<u32>> {
        let serials = self.suspects.serials(despawns)?.iter();
        Some(serials.filter_map(|&it| self.index.row(it)).collect())
    }
}

impl<E: Entity> NamedColumns for Table<E> {
    fn strides(&self, fields: &[&str]) -> Strides {
        let mut strides = Strides::default();
        if fields.contains(&"id") {
            strides.add(self.ids());
        }
        E::__add_strides(&self.storage, fields, &mut strides);
        strides
    }

    fn cache(&self) -> Option<&Cache> {
        // An empty table may be the one that all worlds share.
        (!self.ids().is_empty()).then(|| self.storage.cache())
    }

    fn version(&self, fields: &[&str]) -> u64 {
        self.storage.cache().version(fields)
    }

    fn covers(&self, entity: TypeId) -> bool {
        entity == TypeId::of::<E>()
    }
}
