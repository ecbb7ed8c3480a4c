//! A game's entity types, with the types erased.

use std::any::type_name;
use std::fmt;
use std::mem::needs_drop;

use serde::Serialize;
use sgl::__private::inspect::EachType;
use sgl::{Entity, EntityList, Explanation, Id, Step, World};

use crate::value::{Capture, Key, Value, heap_bytes};

/// The id of an entity of any type. It prints as `Name#1`, with the name that the type has in saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AnyId {
    pub(crate) type_name: &'static str,
    pub(crate) bits: u64,
}

impl AnyId {
    /// The typed id, if the entity is an `E`.
    pub fn downcast<E: Entity>(self) -> Option<Id<E>> {
        Id::from_bits(self.bits).filter(|_| self.type_name == E::NAME)
    }
}

impl<E: Entity> From<Id<E>> for AnyId {
    fn from(id: Id<E>) -> Self {
        Self {
            type_name: E::NAME,
            bits: id.to_bits(),
        }
    }
}

impl fmt::Display for AnyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.type_name, self.bits)
    }
}

pub struct EntityType {
    pub name: &'static str,
    /// What the `Debug` of an id calls it.
    struct_name: &'static str,
    pub count: fn(&World) -> usize,
    /// Their bits, in row order.
    pub ids: fn(&World) -> Vec<u64>,
    read: fn(&World, AnyId, Capture<'_>) -> Option<Value>,
    explain: fn(&World, AnyId, &dyn Step) -> Option<Explanation>,
    bytes: fn(&World) -> usize,
}

/// The types, as they were listed.
pub struct Catalog(Vec<EntityType>);

impl EachType for Catalog {
    fn visit<E: Entity + Serialize>(&mut self) {
        assert!(
            self.find(E::NAME).is_none(),
            "two of the inspector's entity types are named `{}`",
            E::NAME
        );
        self.0.push(EntityType {
            name: E::NAME,
            struct_name: type_name::<E>().rsplit("::").next().unwrap_or_default(),
            count: World::len::<E>,
            ids: |world| world.ids::<E>().iter().map(|id| id.to_bits()).collect(),
            read: |world, id, capture| Some(capture.of(&world.get(id.downcast::<E>()?)?.cloned())),
            explain: |world, id, steps| Some(world.explain(id.downcast::<E>()?, steps)),
            bytes: table_bytes::<E>,
        });
    }
}

fn table_bytes<E: Entity + Serialize>(world: &World) -> usize {
    /// The table itself, and the padding of its columns.
    const FIXED: usize = 1024;
    /// An id, and its share of the index that finds it.
    const PER_ROW: usize = 12;
    let columns = world.len::<E>() * (size_of::<E>() + PER_ROW);
    let rows = world.iter::<E>().filter(|_| needs_drop::<E>());
    let heap: usize = rows.map(|row| heap_bytes(&row.cloned())).sum();
    FIXED + columns + heap
}

impl Catalog {
    pub fn of<L: EntityList>() -> Self {
        let mut catalog = Self(Vec::new());
        L::__each(&mut catalog);
        catalog
    }

    pub fn types(&self) -> &[EntityType] {
        &self.0
    }

    pub fn find(&self, name: &str) -> Option<&EntityType> {
        self.0.iter().find(|it| it.name == name)
    }

    /// The part of an entity at `path`, with at most `longest` elements of each list. `None` if the
    /// entity does not exist.
    pub fn read(&self, world: &World, id: AnyId, path: &[Key], longest: usize) -> Option<Value> {
        let capture = Capture {
            catalog: self,
            path,
            longest,
        };
        (self.find(id.type_name)?.read)(world, id, capture)
    }

    pub fn explain(&self, world: &World, id: AnyId, steps: &dyn Step) -> Option<Explanation> {
        (self.find(id.type_name)?.explain)(world, id, steps)
    }

    /// An estimate of the memory that a clone of `world` takes.
    pub fn bytes(&self, world: &World) -> usize {
        size_of::<World>() + self.0.iter().map(|it| (it.bytes)(world)).sum::<usize>()
    }

    /// Reads a group's id as it is saved.
    pub fn parse_saved_id(&self, text: &str) -> Option<AnyId> {
        self.parse_id(text, |it| it.name)
    }

    /// Reads an id as an explanation prints it.
    pub fn parse_debug_id(&self, text: &str) -> Option<AnyId> {
        self.parse_id(text, |it| it.struct_name)
    }

    fn parse_id(&self, text: &str, name_of: fn(&EntityType) -> &str) -> Option<AnyId> {
        let (name, bits) = text.rsplit_once('#')?;
        let mut namesakes = self.0.iter().filter(|it| name_of(it) == name);
        let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
        Some(AnyId {
            type_name: only.name,
            bits: bits.parse().ok()?,
        })
    }
}
