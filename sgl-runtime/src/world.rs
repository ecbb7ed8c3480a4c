//! The world, as the host sees it.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::exec::Strategy;
use crate::id::Id;
use crate::storage::{Entity, Mut, Ref, RowOrder, Tables, ViewTable, Viewable};
use crate::tick::{self, Explanation, Outcome, Preview, Scratch, Settings, Step, WorldParts};

/// All entities of a simulation. Types need no registration.
///
/// Row order is deterministic but otherwise unspecified. It is spawn order until something is
/// despawned; after a [`despawn`](Self::despawn), the next tick may change it again.
#[derive(Default)]
pub struct World {
    pub(crate) tables: Tables,
    pub(crate) settings: Settings,
    /// Set while state is being changed, so it stays set if that panics.
    pub(crate) poisoned: bool,
    pub(crate) scratch: Scratch,
}

// A panic either leaves the world as it was or poisons it.
impl UnwindSafe for World {}
impl RefUnwindSafe for World {}

impl World {
    /// An empty world with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty world whose random draws follow from `seed`.
    pub fn with_seed(seed: u64) -> Self {
        Self {
            settings: Settings {
                seed,
                ..Settings::default()
            },
            ..Self::default()
        }
    }

    /// Adds an entity.
    #[inline]
    pub fn spawn<E: Entity>(&mut self, entity: E) -> Id<E> {
        self.tables.get_mut().spawn(entity)
    }

    /// Removes an entity and returns it, or `None` if it is already gone.
    pub fn despawn<E: Entity>(&mut self, id: Id<E>) -> Option<E> {
        self.tables.get_mut().despawn(id)
    }

    /// A view of an entity, if it is alive.
    #[inline]
    pub fn get<E: Viewable>(&self, id: Id<E>) -> Option<Ref<'_, E>> {
        self.tables.find(id)
    }

    /// A mutable view of an entity, if it is alive.
    #[inline]
    pub fn get_mut<E: Viewable>(&mut self, id: Id<E>) -> Option<Mut<'_, E>> {
        self.tables.find_mut(id)
    }

    /// A view of the only entity of a type or a group.
    ///
    /// # Panics
    /// If there is not exactly one.
    #[track_caller]
    pub fn single<E: Viewable>(&self) -> Ref<'_, E> {
        self.tables.single().expect()
    }

    /// A mutable view of the only entity of a type or a group.
    ///
    /// # Panics
    /// If there is not exactly one.
    #[track_caller]
    pub fn single_mut<E: Viewable>(&mut self) -> Mut<'_, E> {
        let id = Ref::id(&self.single::<E>());
        self.get_mut(id).expect("it was just found")
    }

    /// Whether an entity is alive.
    #[inline]
    pub fn contains<E: Viewable>(&self, id: Id<E>) -> bool {
        self.tables.find(id).is_some()
    }

    /// The number of entities of a type or a group.
    #[inline]
    #[allow(
        clippy::len_without_is_empty,
        reason = "it counts one type, not the world"
    )]
    pub fn len<E: Viewable>(&self) -> usize {
        self.tables.count::<E>()
    }

    /// Every entity of a type, in row order. A group gives its members one after another.
    pub fn iter<E: Viewable>(
        &self,
    ) -> impl ExactSizeIterator<Item = Ref<'_, E>> + DoubleEndedIterator + Clone {
        let table = E::Table::of(&self.tables, RowOrder::Stored);
        (0..table.count() as u32).map(|row| table.at(row))
    }

    /// Every entity of a type, mutably, in row order.
    pub fn iter_mut<E: Entity>(&mut self) -> impl ExactSizeIterator<Item = Mut<'_, E>> {
        let (ids, mut columns) = self.tables.get_mut::<E>().columns_mut();
        ids.iter()
            .map(move |&id| <E as Entity>::__first_mut(<E as Entity>::__take(&mut columns, 1), id))
    }

    /// The ids of a type, in row order.
    #[inline]
    pub fn ids<E: Entity>(&self) -> &[Id<E>] {
        self.tables.get().ids()
    }

    /// A struct with one slice per state field, in row order.
    pub fn columns<E: Entity>(&self) -> E::Columns<'_> {
        self.tables.get::<E>().columns()
    }

    /// A struct with one mutable slice per state field, in row order.
    pub fn columns_mut<E: Entity>(&mut self) -> E::ColumnsMut<'_> {
        self.tables.get_mut::<E>().columns_mut().1
    }

    /// Runs the scripts among `steps`, combines their effects, runs the updates, applies
    /// despawns and spawns, and runs the requested transactions. It uses the ambient rayon pool.
    ///
    /// # Panics
    /// If a script panics, a sum does not fit its type, or an effect was sent that no update
    /// mentions: the world is then as it was. If an update, a transaction or a `Drop` panics, the world may be
    /// partly changed; it stays readable, but refuses to tick until
    /// [`clone_from`](Clone::clone_from) restores it.
    pub fn tick(&mut self, steps: impl Step) -> Outcome {
        let parts = WorldParts {
            tables: &mut self.tables,
            settings: &mut self.settings,
            poisoned: &mut self.poisoned,
            scratch: &mut self.scratch,
        };
        tick::tick(parts, &steps)
    }

    /// Runs scripts that only `emit`, without counting a tick: for picking or fog of war.
    ///
    /// The first query after a [`despawn`](Self::despawn) by the host copies that type's entities,
    /// unless a tick came in between.
    ///
    /// # Panics
    /// If a script panics, sends, spawns, despawns or requests, or if `steps` has an update.
    pub fn query(&self, steps: impl Step) -> Outcome {
        tick::query(&self.tables, self.settings, &steps)
    }

    /// What the scripts and behaviours among `steps` would send and emit in the next tick. The world
    /// does not change.
    ///
    /// The scripts run on a copy of it, with the plans and the random draws of that tick. Updates
    /// and transactions do not run, and effects that none of them mentions are no error.
    ///
    /// # Panics
    /// If a script panics.
    #[must_use]
    pub fn preview(&self, steps: impl Step) -> Preview {
        Preview::new(&self.tables, self.settings, &steps, None)
    }

    /// Who would send what to an entity in the next tick, and which requests would name it. It is a
    /// [`preview`](Self::preview) in which each script runs once more, on one thread.
    ///
    /// # Panics
    /// If a script panics.
    #[must_use]
    pub fn explain<E: Viewable>(&self, id: Id<E>, steps: impl Step) -> Explanation {
        Explanation::new(&self.tables, self.settings, id, &steps)
    }

    /// The number of ticks completed.
    pub fn ticks(&self) -> u64 {
        self.settings.ticks
    }

    /// Uses `strategy` for every loop that it applies to, at any world size. `None` restores the
    /// planner's choice.
    pub fn force_strategy(&mut self, strategy: Option<Strategy>) {
        self.settings.forced = strategy;
    }
}

impl Clone for World {
    /// A complete snapshot.
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Restores a snapshot into this world's buffers.
    fn clone_from(&mut self, source: &Self) {
        self.poisoned = true;
        self.tables.copy_from(&source.tables);
        self.settings = source.settings;
        self.poisoned = source.poisoned;
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { seed, ticks, .. } = self.settings;
        f.debug_struct("World")
            .field("seed", &seed)
            .field("ticks", &ticks)
            .finish_non_exhaustive()
    }
}
