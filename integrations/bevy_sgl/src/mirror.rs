//! Which Bevy entity stands for which sgl entity.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use sgl::{Id, Viewable};

/// Marks the Bevy entity that stands for an sgl entity of the type or group `E`. It derefs to the id.
#[derive(Component)]
#[component(immutable)]
#[require(Transform)]
pub struct Mirror<E: Viewable> {
    pub(crate) id: Id<E>,
}

impl<E: Viewable> Mirror<E> {
    /// The sgl entity.
    pub fn id(&self) -> Id<E> {
        self.id
    }
}

impl<E: Viewable> Deref for Mirror<E> {
    type Target = Id<E>;

    fn deref(&self) -> &Id<E> {
        &self.id
    }
}

/// A mirror's place in the lists that are kept for each, which stays while other mirrors come and go.
/// It is a component of its own so that interpolation does not read the ids.
#[derive(Component, Clone, Copy)]
pub(crate) struct Slot(u32);

impl Slot {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A mirror, as [`Mirrors`] lists it.
struct Entry<E> {
    id: Id<E>,
    slot: Slot,
}

/// Finds the mirror of an sgl entity, as of the last [sync](crate::SglSystems::Sync).
#[derive(Resource)]
pub struct Mirrors<E: Viewable> {
    by_id: Vec<Entry<E>>,
    /// By slot.
    entities: Vec<Entity>,
    vacant: Vec<Slot>,
}

impl<E: Viewable> Default for Mirrors<E> {
    fn default() -> Self {
        Self {
            by_id: Vec::new(),
            entities: Vec::new(),
            vacant: Vec::new(),
        }
    }
}

impl<E: Viewable> Mirrors<E> {
    /// The Bevy entity that stands for `id`.
    pub fn get(&self, id: Id<E>) -> Option<Entity> {
        Some(self.entities[self.slot_of(id)?.index()])
    }

    fn slot_of(&self, id: Id<E>) -> Option<Slot> {
        let at = self.by_id.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(self.by_id[at].slot)
    }

    /// Despawns the mirrors whose ids `keep` refuses. It is asked in their order.
    pub(crate) fn retain(&mut self, commands: &mut Commands, mut keep: impl FnMut(Id<E>) -> bool) {
        for Entry { slot, .. } in self.by_id.extract_if(.., |it| !keep(it.id)) {
            self.vacant.push(slot);
            // The user may have despawned it already.
            if let Ok(mut entity) = commands.get_entity(self.entities[slot.index()]) {
                entity.try_despawn();
            }
        }
    }

    /// Writes the pose of each entity that has a mirror into its slot, despawns the other mirrors,
    /// and returns the entities that have none.
    ///
    /// Rows are mostly in the order of their ids, so the two lists are walked side by side. Only
    /// where they disagree is anything looked up.
    #[inline]
    pub(crate) fn match_up<'w, P>(
        &mut self,
        world: &'w sgl::World,
        commands: &mut Commands,
        poses: &mut [P],
        pose_of: &impl Fn(sgl::Ref<'w, E>) -> P,
    ) -> Vec<sgl::Ref<'w, E>> {
        let (mut rows, mut ahead) = (world.iter::<E>(), self.by_id.as_slice());
        let (mut gone, mut newcomers) = (Vec::new(), Vec::new());
        loop {
            let run = write_run(rows.clone(), ahead, poses, pose_of);
            let stray = rows.nth(run);
            ahead = &ahead[run..];
            while let [next, rest @ ..] = ahead
                && !world.contains(next.id)
            {
                gone.push(next.id);
                ahead = rest;
            }
            let Some(row) = stray else { break };
            if let [next, rest @ ..] = ahead
                && next.id == sgl::Ref::id(&row)
            {
                ahead = rest;
                poses[next.slot.index()] = pose_of(row);
            } else if let Some(slot) = self.slot_of(sgl::Ref::id(&row)) {
                poses[slot.index()] = pose_of(row);
            } else {
                newcomers.push(row);
            }
        }
        gone.extend(
            ahead
                .iter()
                .map(|it| it.id)
                .filter(|&id| !world.contains(id)),
        );
        if !gone.is_empty() {
            let mut gone = gone.into_iter().peekable();
            self.retain(commands, |id| gone.next_if_eq(&id).is_none());
        }
        newcomers
    }

    /// Lists a new mirror. [`sort`](Self::sort) must follow the last.
    pub(crate) fn add(&mut self, id: Id<E>, entity: Entity) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.entities.push(entity);
            Slot(self.entities.len() as u32 - 1)
        });
        self.entities[slot.index()] = entity;
        self.by_id.push(Entry { id, slot });
        slot
    }

    /// Puts the last `added` mirrors in their places.
    pub(crate) fn sort(&mut self, added: usize) {
        let joint = self.by_id.len().saturating_sub(added + 1);
        if !self.by_id[joint..].is_sorted_by_key(|it| it.id) {
            // The stable sort merges sorted runs in linear time.
            self.by_id.sort_by_key(|it| it.id);
        }
    }
}

/// Writes poses for as long as each row belongs to the next entry, and returns how many that was.
/// It is kept apart from the rare cases, whose calls would push this loop's state out of registers.
#[inline(never)]
fn write_run<'w, E: Viewable, P>(
    rows: impl Iterator<Item = sgl::Ref<'w, E>>,
    entries: &[Entry<E>],
    poses: &mut [P],
    pose_of: &impl Fn(sgl::Ref<'w, E>) -> P,
) -> usize {
    let mut write = |(row, entry): (sgl::Ref<'w, E>, &Entry<E>)| {
        let belongs = entry.id == sgl::Ref::id(&row);
        if belongs {
            poses[entry.slot.index()] = pose_of(row);
        }
        belongs
    };
    // The first goes before the loop, which lets the compiler find the columns once for all rows.
    let mut pairs = rows.zip(entries);
    if !pairs.next().is_some_and(&mut write) {
        return 0;
    }
    1 + pairs.map(write).take_while(|&belongs| belongs).count()
}
