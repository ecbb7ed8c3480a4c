//! A group's entities as one table, which points into the columns of its members and copies nothing.

use std::any::TypeId;
use std::mem::{self, ManuallyDrop};

use super::members::{EachMember, Includes, Members};
use super::strides::{NamedColumns, Strides};
use super::table::MOST_ROWS;
use super::viewable::{RowOrder, ViewTable};
use super::{Cache, Entity, IdIndex, Ref, Table, Tables, Viewable};
use crate::id::{Id, MOST_TAGGED_SERIAL, short_type_name};

/// What `#[sgl::group]` implements besides [`Viewable`].
pub trait Group: Viewable {
    /// One member's columns, as [`Slices`](super::Slices).
    type Rows<'a>: Send + Sync;
    fn rows(columns: Self::Columns<'_>, rows: usize) -> Self::Rows<'_>;
    fn view<'a>(rows: &Self::Rows<'a>, row: usize) -> Self::View<'a>;
}

/// One member's rows.
struct Segment<'a, G: Group> {
    first_row: u32,
    serials: &'a [u64],
    index: &'a IdIndex,
    rows: G::Rows<'a>,
    /// The member's own table, and never a copy of it in id order.
    stored: &'a (dyn NamedColumns + Sync),
}

/// The rows of the `N` members of `G`. It is only ever borrowed from the `Tables` that it points
/// into, which drop it before they change.
pub struct GroupTable<G: Group, const N: usize> {
    segments: [Segment<'static, G>; N],
    count: usize,
}

struct Segments<'a, G: Group> {
    tables: &'a Tables,
    order: RowOrder,
    count: usize,
    found: Vec<Segment<'a, G>>,
}

impl<G: Group> EachMember<G> for Segments<'_, G> {
    fn visit<M: Entity>(&mut self)
    where
        G: Includes<M>,
    {
        let table = Table::<M>::of(self.tables, self.order);
        assert!(
            table.index().next_serial() <= MOST_TAGGED_SERIAL,
            "`{}` has issued more ids than a group can tell apart",
            short_type_name::<M>()
        );
        self.found.push(Segment {
            first_row: self.count as u32,
            serials: Id::all_to_bits(table.ids()),
            index: table.index(),
            stored: self.tables.get::<M>(),
            rows: G::rows(G::__narrow_columns(table.columns()), table.count()),
        });
        self.count += table.count();
        assert!(
            self.count <= MOST_ROWS,
            "a world holds at most {MOST_ROWS} of `{}`",
            short_type_name::<G>()
        );
    }
}

impl<G: Group, const N: usize> GroupTable<G, N> {
    #[cold]
    fn new(tables: &Tables, order: RowOrder) -> Self {
        let mut all = Segments {
            tables,
            order,
            count: 0,
            found: Vec::with_capacity(N),
        };
        G::__members().each(&mut all);
        let segments: [Segment<'_, G>; N] =
            (all.found.try_into().ok()).expect("`N` counts the members");
        Self {
            // SAFETY: only the lifetime changes, and `segments` gives it back.
            segments: unsafe { mem::transmute_copy(&ManuallyDrop::new(segments)) },
            count: all.count,
        }
    }

    #[inline(always)]
    fn segments(&self) -> &[Segment<'_, G>; N] {
        // SAFETY: the tables are borrowed for as long as `self` is, and have not changed since
        // `new`. `G: Generated` lets the lifetime of its rows be shortened.
        unsafe { &*(&raw const self.segments).cast() }
    }

    #[inline(always)]
    fn segment_of(&self, id: Id<G>) -> Option<&Segment<'_, G>> {
        self.segments().get(usize::from(id.tag()).wrapping_sub(1))
    }
}

impl<G: Group, const N: usize> ViewTable<G> for GroupTable<G, N> {
    #[inline]
    fn of(tables: &Tables, order: RowOrder) -> &Self {
        tables.derived(order, Self::new)
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    fn member_ends(&self) -> impl Iterator<Item = usize> {
        (self.segments().iter()).map(|segment| segment.first_row as usize + segment.serials.len())
    }

    #[inline(always)]
    fn first_row(&self, id: Id<G>) -> u32 {
        self.segment_of(id).map_or(0, |segment| segment.first_row)
    }

    #[inline(always)]
    fn at(&self, row: u32) -> Ref<'_, G> {
        // Neighbours in space belong to any member, so a branch here could not be predicted.
        let later = self.segments()[1..].iter();
        let member: usize = later.map(|it| usize::from(row >= it.first_row)).sum();
        let segment = &self.segments()[member];
        let row = row - segment.first_row;
        let id = Id::tagged_in_range(member as u8 + 1, segment.serials[row as usize]);
        Ref::new(G::view(&segment.rows, row as usize), id, row)
    }

    #[inline(always)]
    fn find(&self, id: Id<G>) -> Option<Ref<'_, G>> {
        let segment = self.segment_of(id)?;
        let row = segment.index.row(id.serial())?;
        Some(Ref::new(G::view(&segment.rows, row as usize), id, row))
    }
}

impl<G: Group, const N: usize> NamedColumns for GroupTable<G, N> {
    fn strides(&self, _: &[&str]) -> Strides {
        Strides::default()
    }

    /// A group has no storage, so it shares that of a member.
    fn cache(&self) -> Option<&Cache> {
        self.segments().iter().find_map(|it| it.stored.cache())
    }

    fn version(&self, fields: &[&str]) -> u64 {
        (self.segments().iter().map(|it| it.stored.version(fields))).sum()
    }

    fn covers(&self, entity: TypeId) -> bool {
        self.segments().iter().any(|it| it.stored.covers(entity))
    }
}
