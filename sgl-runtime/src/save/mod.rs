//! Saving, loading and checksums. `docs/saves.md` specifies the format.
//!
//! `envelope` is the header; this file and `list` are the body; `encode`, `decode` and `shape` turn
//! any serde value into bytes and back, and know nothing of worlds.

mod decode;
mod encode;
mod envelope;
mod error;
mod fault;
mod id;
mod list;
mod shape;
#[cfg(test)]
mod tests;
mod wire;

use xxhash_rust::xxh3::Xxh3Default;

use self::encode::{Encoder, Nans};
pub use self::error::{LoadError, SaveError};
pub use self::list::EntityList;
use self::list::by_name;
use self::wire::{Reader, put_counted, put_varint};
use crate::exec::Strategy;
use crate::world::World;

impl World {
    /// Writes the whole world. `L` lists its entity types, in any order: `(Unit, Arrow)`.
    ///
    /// # Errors
    ///
    /// If the world has ever spawned a type that `L` leaves out, if a panic left it partly changed,
    /// or if a value cannot be serialised.
    pub fn save<L: EntityList>(&self) -> Result<Vec<u8>, SaveError> {
        let encoder = self.encode::<L>(Nans::Exact)?;
        Ok(envelope::seal(&[&encoder.shapes.to_bytes(), &encoder.out]))
    }

    /// A hash of everything that [`save`](Self::save) would write, with all NaNs alike. Equal
    /// worlds have equal checksums on every platform.
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save).
    pub fn checksum<L: EntityList>(&self) -> Result<u64, SaveError> {
        let encoder = self.encode::<L>(Nans::Alike)?;
        let mut hasher = Xxh3Default::new();
        hasher.update(&encoder.shapes.to_bytes());
        hasher.update(&encoder.out);
        Ok(hasher.digest())
    }

    /// Reads a save. The world goes on exactly as the saved one would have.
    ///
    /// Types, fields and variants are matched by name, so the game may have reordered them since,
    /// or added fields that have `#[serde(default)]`.
    ///
    /// # Errors
    ///
    /// If `bytes` is not an intact save, or holds anything that the types in `L` have no place for.
    pub fn load<L: EntityList>(bytes: &[u8]) -> Result<Self, LoadError> {
        let listed = by_name::<L>().map_err(|entity| LoadError::DuplicateName { entity })?;
        let mut input = Reader::new(envelope::open(bytes)?);
        let shapes = shape::read_shapes(&mut input)?;

        let mut world = Self::with_seed(input.varint()?);
        world.settings.ticks = input.counter()?;
        let forced = STRATEGIES.get(usize::from(input.byte()?));
        world.force_strategy(*forced.ok_or(LoadError::Damaged)?);

        let mut previous = None;
        for _ in 0..input.varint::<u32>()? {
            let name = input.str()?;
            if previous.replace(name) >= Some(name) {
                return Err(LoadError::Damaged);
            }
            let Some(entity) = listed.iter().find(|entity| entity.name == name) else {
                let entity = name.to_owned();
                return Err(LoadError::UnlistedType { entity });
            };
            (entity.read)(&mut world.tables, &mut input, &shapes)
                .map_err(|fault| fault.loading(entity.name))?;
        }
        if !input.is_empty() {
            return Err(LoadError::Damaged);
        }
        Ok(world)
    }

    fn encode<L: EntityList>(&self, nans: Nans) -> Result<Encoder, SaveError> {
        if self.poisoned {
            return Err(SaveError::Poisoned);
        }
        let mut listed = by_name::<L>().map_err(|entity| SaveError::DuplicateName { entity })?;
        // A table that never held an entity is no part of the world's state.
        let spawned: Vec<_> = self.tables.ever_spawned().collect();
        listed.retain(|entity| spawned.contains(&(entity.name, entity.type_id)));
        let is_listed = |type_id| listed.iter().any(|entity| entity.type_id == type_id);
        let unlisted = spawned.iter().filter(|&&(_, type_id)| !is_listed(type_id));
        if let Some(entity) = unlisted.map(|&(name, _)| name).min() {
            return Err(SaveError::UnlistedType { entity });
        }

        let mut encoder = Encoder::new(nans);
        put_varint(&mut encoder.out, self.settings.seed);
        put_varint(&mut encoder.out, self.settings.ticks);
        encoder.out.push(strategy_byte(self.settings.forced));
        put_varint(&mut encoder.out, listed.len() as u64);
        for entity in listed {
            put_counted(&mut encoder.out, entity.name.as_bytes());
            (entity.write)(&self.tables, &mut encoder).map_err(|it| it.saving(entity.name))?;
        }
        Ok(encoder)
    }
}

/// The forced strategy that each byte stands for.
const STRATEGIES: [Option<Strategy>; 5] = [
    None,
    Some(Strategy::Scan),
    Some(Strategy::Prune),
    Some(Strategy::Aggregate),
    Some(Strategy::Nearest),
];

/// A `match`, so that a new strategy does not compile until it has a byte.
fn strategy_byte(forced: Option<Strategy>) -> u8 {
    match forced {
        None => 0,
        Some(Strategy::Scan) => 1,
        Some(Strategy::Prune) => 2,
        Some(Strategy::Aggregate) => 3,
        Some(Strategy::Nearest) => 4,
    }
}
