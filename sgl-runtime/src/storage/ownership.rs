//! `#[despawn_with]`: finds and removes the entities whose owners are gone.

use super::removal::grown_to;
use super::{Departures, Doomed, EachMember, Entity, Members, Seat, Tables, Viewable};
use crate::id::Id;

/// The type of a field marked `#[despawn_with]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name an owner",
    label = "`#[despawn_with]` marks a field of type `Id<E>` or `Option<Id<E>>`",
    note = "to own several entities, give each of them a marked field with the owner's id"
)]
pub trait Owner {
    type Entity: Viewable;
    fn owner(&self) -> Option<Id<Self::Entity>>;
}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Owner for Id<E> {
    type Entity = E;
    #[inline(always)]
    fn owner(&self) -> Option<Id<E>> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Owner for Option<Id<E>> {
    type Entity = E;
    #[inline(always)]
    fn owner(&self) -> Option<Id<E>> {
        *self
    }
}

/// A marked column, without its type.
pub trait OwnerColumn {
    /// How many entities of the owners' type were ever despawned.
    fn despawns(&self, tables: &Tables) -> u64;
    /// Visits those of `rows`, or of all rows, whose owners are gone.
    fn each_orphan(&self, tables: &Tables, rows: Option<&[u32]>, visit: &mut dyn FnMut(u32));
    /// Visits each row that has a live owner.
    fn each_owned(&self, tables: &Tables, visit: &mut dyn FnMut(u32, Seat));
}

pub fn owners<O: Owner>(column: &[O], visit: &mut dyn FnMut(&dyn OwnerColumn)) {
    visit(&column);
}

impl<O: Owner> OwnerColumn for &[O] {
    fn despawns(&self, tables: &Tables) -> u64 {
        struct Count<'a>(&'a Tables, u64);
        impl<E: Viewable> EachMember<E> for Count<'_> {
            fn visit<M: Entity>(&mut self) {
                let table = self.0.get::<M>();
                let despawns = table.next_serial() - 1 - table.ids().len() as u64;
                self.1 = self.1.wrapping_add(despawns);
            }
        }
        let mut count = Count(tables, 0);
        O::Entity::__members().each(&mut count);
        count.1
    }

    fn each_orphan(&self, tables: &Tables, rows: Option<&[u32]>, visit: &mut dyn FnMut(u32)) {
        // Neighbours often have the same owner.
        let mut last_alive = None;
        let mut check = |row: u32| match self[row as usize].owner() {
            owner if owner == last_alive => {}
            Some(id) if tables.seat(id).is_none() => visit(row),
            owner => last_alive = owner,
        };
        match rows {
            Some(rows) => rows.iter().copied().for_each(&mut check),
            None => (0..self.len() as u32).for_each(&mut check),
        }
    }

    fn each_owned(&self, tables: &Tables, visit: &mut dyn FnMut(u32, Seat)) {
        for (row, field) in (0..).zip(*self) {
            if let Some(seat) = field.owner().and_then(|id| tables.seat(id)) {
                visit(row, seat);
            }
        }
    }
}

/// Which of a table's entities may have lost an owner since the last check. It only saves work:
/// checking all of them gives the same result, and a new, loaded or restored table starts so.
pub(super) struct Suspects {
    /// The serials of those whose marked fields may have been written. `None` stands for all.
    written: Option<Vec<u64>>,
    /// The sum of [`OwnerColumn::despawns`] at that check.
    despawns: u64,
}

impl Suspects {
    pub const ALL: Self = Self {
        written: None,
        despawns: 0,
    };

    #[inline]
    pub fn add(&mut self, serial: u64, rows: usize) {
        match &mut self.written {
            Some(serials) if serials.len() < rows => serials.push(serial),
            _ => self.written = None,
        }
    }

    /// Their serials, or `None` for all.
    pub fn serials(&self, despawns: u64) -> Option<&[u64]> {
        (self.written.as_deref()).filter(|_| despawns == self.despawns)
    }

    pub fn clear(&mut self, despawns: u64) {
        self.written.get_or_insert_default().clear();
        self.despawns = despawns;
    }
}

/// A table with marked fields, without its type.
pub(super) trait Dependents {
    fn each_column(&self, visit: &mut dyn FnMut(&dyn OwnerColumn));
    /// See [`Suspects::serials`].
    fn suspect_rows(&self, despawns: u64) -> Option<Vec<u32>>;
}

/// Each round removes one generation, and reads whole columns. Longer chains are followed link by link.
const ROUNDS: usize = 3;

/// Removes each entity whose owner is gone, and so on down the chain. The tables are in id order.
pub(crate) fn remove_orphans(tables: &mut Tables, departures: &mut Departures) {
    for round in 1.. {
        let mut orphans = find_orphans(tables);
        if orphans.is_empty() {
            break;
        }
        let links = (round >= ROUNDS).then(|| Links::of(tables));
        let mut doomed = Doomed::default();
        while let Some(seat) = orphans.pop() {
            if doomed.insert(seat) {
                orphans.extend(links.iter().flat_map(|links| links.owned_by(seat)));
            }
        }
        doomed.remove(tables, departures);
    }
}

/// Checks the suspects, which then stop being suspects.
fn find_orphans(tables: &mut Tables) -> Vec<Seat> {
    let (mut orphans, mut checked) = (Vec::new(), Vec::new());
    for (table, dependents) in tables.dependents() {
        let mut despawns = 0_u64;
        dependents.each_column(&mut |it| despawns = despawns.wrapping_add(it.despawns(tables)));
        let rows = dependents.suspect_rows(despawns);
        let mut add = |row| orphans.push(Seat { table, row });
        dependents.each_column(&mut |it| it.each_orphan(tables, rows.as_deref(), &mut add));
        checked.push((table, despawns));
    }
    for (table, despawns) in checked {
        tables.clear_suspects(table, despawns);
    }
    orphans
}

/// For each owner, a linked list of what it owns.
#[derive(Default)]
struct Links {
    /// By table and row, the owner's latest link.
    latest: Vec<Vec<Option<usize>>>,
    links: Vec<Link>,
}

struct Link {
    owned: Seat,
    earlier: Option<usize>,
}

impl Links {
    fn of(tables: &Tables) -> Self {
        let mut this = Self::default();
        for (table, dependents) in tables.dependents() {
            let mut add = |row, owner| this.add(owner, Seat { table, row });
            dependents.each_column(&mut |column| column.each_owned(tables, &mut add));
        }
        this
    }

    fn add(&mut self, owner: Seat, owned: Seat) {
        let rows = grown_to(&mut self.latest, owner.table.index());
        let earlier = grown_to(rows, owner.row as usize).replace(self.links.len());
        self.links.push(Link { owned, earlier });
    }

    fn owned_by(&self, owner: Seat) -> impl Iterator<Item = Seat> {
        let rows = self.latest.get(owner.table.index());
        let latest = rows.and_then(|rows| *rows.get(owner.row as usize)?);
        std::iter::successors(latest, |&at| self.links[at].earlier).map(|at| self.links[at].owned)
    }
}
