//! What entity types and groups have in common. An entity type is treated as a group of one.

use std::marker::PhantomData;
use std::ops::Range;

use super::members::{Includes, Members};
use super::strides::NamedColumns;
use super::{Entity, FieldSet, Generated, Ref, Table, Tables, Vacancy};
use crate::id::Id;

/// An entity type or a group: whatever has views and ids. Use it as a bound; only
/// `#[sgl::entity]` and `#[sgl::group]` may implement it.
// The hidden items mean what those of `Entity` do.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    label = "a world only holds entities",
    note = "put `#[sgl::entity]` on the struct, above its derives"
)]
pub trait Viewable: Generated + Sized + Send + Sync + 'static {
    /// See [`Mut`](crate::Mut).
    type Mut<'a>;
    /// One merged value per effect: what [`Preview::effects`](crate::Preview::effects) gives.
    type Effects;

    #[doc(hidden)]
    type Table: ViewTable<Self>;
    #[doc(hidden)]
    type Columns<'a>;
    #[doc(hidden)]
    type ColumnsMut<'a>: Send;
    #[doc(hidden)]
    type View<'a>: Copy + Send + Sync;
    #[doc(hidden)]
    type Fields;
    #[doc(hidden)]
    type Readable;
    #[doc(hidden)]
    type Results<'a>: Copy + Send + Sync;
    #[doc(hidden)]
    type Updating<'a>;

    #[doc(hidden)]
    const __NAME: &'static str;
    #[doc(hidden)]
    const __IS_GROUP: bool;
    #[doc(hidden)]
    const FIELDS: Self::Fields;
    #[doc(hidden)]
    const READABLE: Self::Readable;

    /// Not a type, since a public group may have private members.
    #[doc(hidden)]
    fn __members() -> impl Members<Self>;
    #[doc(hidden)]
    fn __cloned(view: &Self::View<'_>) -> Self;
    #[doc(hidden)]
    fn __take<'a>(columns: &mut Self::ColumnsMut<'a>, rows: usize) -> Self::ColumnsMut<'a>;
    #[doc(hidden)]
    fn __first_mut(columns: Self::ColumnsMut<'_>, id: Id<Self>) -> Self::Mut<'_>;
    #[doc(hidden)]
    fn __move_out(columns: Self::ColumnsMut<'_>, row: &Vacancy) -> Self;
    #[doc(hidden)]
    fn __move_in(columns: Self::ColumnsMut<'_>, row: &Vacancy, entity: &Self);
    #[doc(hidden)]
    fn __updating<'a, 'r: 'a>(
        columns: &'a mut Self::ColumnsMut<'_>,
        at: usize,
        results: Self::Results<'r>,
        row: usize,
    ) -> Self::Updating<'a>;
    #[doc(hidden)]
    fn __written_by(method: &str) -> FieldSet;
    #[doc(hidden)]
    fn __updating_view<'a>(updating: &'a Self::Updating<'_>) -> Self::View<'a>;
    #[doc(hidden)]
    fn __value_view(entity: &Self) -> Option<Self::View<'_>>;
}

#[diagnostic::do_not_recommend]
impl<E: Entity> Viewable for E {
    type Mut<'a> = E::Mut<'a>;
    type Effects = E::Effects;
    type Table = Table<E>;
    type Columns<'a> = E::Columns<'a>;
    type ColumnsMut<'a> = E::ColumnsMut<'a>;
    type View<'a> = E::View<'a>;
    type Fields = E::Fields;
    type Readable = E::Readable;
    type Results<'a> = E::Results<'a>;
    type Updating<'a> = E::Updating<'a>;

    const __NAME: &'static str = E::NAME;
    const __IS_GROUP: bool = false;
    const FIELDS: E::Fields = <E as Entity>::FIELDS;
    const READABLE: E::Readable = <E as Entity>::READABLE;

    #[inline(always)]
    fn __members() -> impl Members<E> {
        PhantomData::<(E, ())>
    }

    #[inline(always)]
    fn __cloned(view: &E::View<'_>) -> E {
        <E as Entity>::__cloned(view)
    }

    #[inline(always)]
    fn __take<'a>(columns: &mut Self::ColumnsMut<'a>, rows: usize) -> Self::ColumnsMut<'a> {
        <E as Entity>::__take(columns, rows)
    }

    #[inline(always)]
    fn __first_mut(columns: Self::ColumnsMut<'_>, id: Id<E>) -> Self::Mut<'_> {
        <E as Entity>::__first_mut(columns, id)
    }

    #[inline(always)]
    fn __move_out(columns: Self::ColumnsMut<'_>, row: &Vacancy) -> E {
        <E as Entity>::__move_out(columns, row)
    }

    #[inline(always)]
    fn __move_in(columns: Self::ColumnsMut<'_>, row: &Vacancy, entity: &E) {
        <E as Entity>::__move_in(columns, row, entity);
    }

    #[inline(always)]
    fn __updating<'a, 'r: 'a>(
        columns: &'a mut Self::ColumnsMut<'_>,
        at: usize,
        results: Self::Results<'r>,
        row: usize,
    ) -> Self::Updating<'a> {
        <E as Entity>::__updating(columns, at, results, row)
    }

    fn __written_by(method: &str) -> FieldSet {
        <E as Entity>::__written_by(method)
    }

    #[inline(always)]
    fn __updating_view<'a>(updating: &'a Self::Updating<'_>) -> Self::View<'a> {
        <E as Entity>::__updating_view(updating)
    }

    #[inline(always)]
    fn __value_view(entity: &Self) -> Option<Self::View<'_>> {
        <E as Entity>::__value_view(entity)
    }
}

#[diagnostic::do_not_recommend]
impl<E: Entity> Includes<E> for E {
    const __TAG: u8 = 0;

    #[inline(always)]
    fn __narrow_view<'a>(view: E::View<'a>) -> E::View<'a> {
        view
    }

    #[inline(always)]
    fn __narrow_columns<'a>(columns: E::Columns<'a>) -> E::Columns<'a> {
        columns
    }

    #[inline(always)]
    fn __narrow_columns_mut<'a>(columns: E::ColumnsMut<'a>) -> E::ColumnsMut<'a> {
        columns
    }

    #[inline(always)]
    fn __narrow_results<'a>(results: E::Results<'a>) -> E::Results<'a> {
        results
    }

    fn __narrow_effects(effects: E::Effects) -> E::Effects {
        effects
    }
}

/// The order of the rows within each entity type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowOrder {
    Stored,
    ById,
}

/// The entities of a type or a group, for reading. A group's rows are those of its members, one
/// member after another.
pub trait ViewTable<E: Viewable>: NamedColumns + Sync + 'static {
    fn of(tables: &Tables, order: RowOrder) -> &Self;
    fn count(&self) -> usize;
    /// The number of rows up to the end of each member.
    fn member_ends(&self) -> impl Iterator<Item = usize>;
    /// The first row of the member that `id` belongs to.
    fn first_row(&self, id: Id<E>) -> u32;
    fn at(&self, row: u32) -> Ref<'_, E>;
    fn find(&self, id: Id<E>) -> Option<Ref<'_, E>>;

    /// Calls `visit` with each of `rows` and its entity.
    #[inline(always)]
    fn for_each<'a>(&'a self, rows: Range<usize>, mut visit: impl FnMut(usize, Ref<'a, E>)) {
        for row in rows {
            visit(row, self.at(row as u32));
        }
    }
}

impl<E: Entity> ViewTable<E> for Table<E> {
    #[inline(always)]
    fn of(tables: &Tables, order: RowOrder) -> &Self {
        match order {
            RowOrder::Stored => tables.get(),
            RowOrder::ById => tables.get().in_order(),
        }
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.ids().len()
    }

    fn member_ends(&self) -> impl Iterator<Item = usize> {
        [self.count()].into_iter()
    }

    #[inline(always)]
    fn first_row(&self, _: Id<E>) -> u32 {
        0
    }

    #[inline(always)]
    fn at(&self, row: u32) -> Ref<'_, E> {
        self.view(row)
    }

    #[inline(always)]
    fn find(&self, id: Id<E>) -> Option<Ref<'_, E>> {
        Some(self.view(self.row_of(id)?))
    }

    #[inline(always)]
    fn for_each<'a>(&'a self, rows: Range<usize>, visit: impl FnMut(usize, Ref<'a, E>)) {
        self.for_each_view(rows, visit);
    }
}
