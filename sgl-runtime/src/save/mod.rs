//! Saving, loading, checksums and differences. `docs/saves.md` specifies the format.
//!
//! `envelope` is a file's header, and `body` and `list` are the rest. `encode`, `decode` and
//! `shape` turn any serde value into bytes and back, and know nothing of worlds. `inspect` reads a
//! save without the game's types.

mod body;
mod decode;
mod encode;
mod envelope;
mod error;
mod fault;
mod group_id;
mod id;
pub mod inspect;
mod list;
mod load;
mod read_back;
mod shape;
#[cfg(test)]
mod tests;
mod wire;

use self::encode::Encoder;
pub use self::error::{LoadError, SaveError};
use self::inspect::Contents;
pub use self::inspect::Difference;
pub use self::list::EntityList;
use self::list::{Listed, by_name};
pub use self::load::LoadOptions;
use self::wire::put_counted;
use crate::checksum::Checksum;
use crate::world::World;

impl World {
    /// Writes the whole world. `L` lists its entity types, in any order: `(Unit, Arrow)`.
    ///
    /// Each entity is read back once, so that no save is handed out that would not load.
    ///
    /// # Errors
    ///
    /// If the world has ever spawned a type that `L` leaves out, if a panic left it partly changed,
    /// or if serde cannot write a value or read it back.
    pub fn save<L: EntityList>(&self) -> Result<Vec<u8>, SaveError> {
        self.save_with_version::<L>(0)
    }

    /// Like [`save`](Self::save), and stores the game's own version for
    /// [`saved_version`](Self::saved_version).
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save).
    pub fn save_with_version<L: EntityList>(&self, version: u32) -> Result<Vec<u8>, SaveError> {
        let listed = self.types_to_save::<L>()?;
        let mut encoder = self.encode(&listed)?;
        let file = seal(&encoder, version);
        read_back::check(&file, &listed, &mut encoder)?;
        Ok(file)
    }

    /// The version that the game gave to [`save_with_version`](Self::save_with_version), or 0 for
    /// a plain [`save`](Self::save). It reads no entity.
    ///
    /// # Errors
    ///
    /// If `bytes` is not an intact save.
    pub fn saved_version(bytes: &[u8]) -> Result<u32, LoadError> {
        Ok(envelope::open(bytes)?.game_version)
    }

    /// Reads a save. The world goes on exactly as the saved one would have.
    ///
    /// Types, fields and variants are matched by name, so the game may have reordered them since,
    /// or added fields that have `#[serde(default)]`. [`LoadOptions`] drops what the game has
    /// removed, and caps the memory.
    ///
    /// # Errors
    ///
    /// If `bytes` is not an intact save, or holds anything that the types in `L` have no place for.
    pub fn load<L: EntityList>(bytes: &[u8]) -> Result<Self, LoadError> {
        LoadOptions::new().load::<L>(bytes)
    }

    /// A hash of everything that [`save`](Self::save) would write. All NaNs hash alike, and so do
    /// the two zeros, and equal maps in any order. It is the same on every platform.
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save), except that nothing is read back.
    pub fn checksum<L: EntityList>(&self) -> Result<u64, SaveError> {
        let mut checksum = Checksum::default();
        let settings = body::settings_bytes(&self.settings);
        checksum.add_bytes(&settings);
        for entity in self.types_to_save::<L>()? {
            checksum.add_bytes(entity.name.as_bytes());
            (entity.hash)(&self.tables, &mut checksum).map_err(|it| it.saving(entity.name))?;
        }
        Ok(checksum.finish())
    }

    /// Where this world and `other` differ: empty if their [checksums](Self::checksum) agree.
    ///
    /// # Errors
    ///
    /// As for [`checksum`](Self::checksum), for either world.
    pub fn diff<L: EntityList>(&self, other: &Self) -> Result<Vec<Difference>, SaveError> {
        if self.checksum::<L>()? == other.checksum::<L>()? {
            return Ok(Vec::new());
        }
        let ours = seal(&self.encode(&self.types_to_save::<L>()?)?, 0);
        let theirs = seal(&other.encode(&other.types_to_save::<L>()?)?, 0);
        let [ours, theirs] =
            [&ours, &theirs].map(|file| Contents::read(file).expect("sgl has just written it"));
        Ok(ours.diff(&theirs))
    }

    /// The types that the world has spawned, in the order of their names.
    fn types_to_save<L: EntityList>(&self) -> Result<Vec<Listed>, SaveError> {
        if self.poisoned {
            return Err(SaveError::Poisoned);
        }
        let mut listed = by_name::<L>().map_err(|entity| SaveError::DuplicateName { entity })?;
        // A table that never held an entity is no part of the world's state.
        let spawned: Vec<_> = self.tables.ever_spawned().collect();
        listed.retain(|entity| spawned.contains(&(entity.name, entity.type_id)));
        let is_listed = |type_id| listed.iter().any(|entity| entity.type_id == type_id);
        let unlisted = spawned.iter().filter(|&&(_, type_id)| !is_listed(type_id));
        match unlisted.map(|&(name, _)| name).min() {
            Some(entity) => Err(SaveError::UnlistedType { entity }),
            None => Ok(listed),
        }
    }

    fn encode(&self, listed: &[Listed]) -> Result<Encoder, SaveError> {
        let mut encoder = Encoder::new();
        encoder.out = body::settings_bytes(&self.settings);
        wire::put_varint(&mut encoder.out, listed.len() as u64);
        for entity in listed {
            put_counted(&mut encoder.out, entity.name.as_bytes());
            (entity.write)(&self.tables, &mut encoder).map_err(|it| it.saving(entity.name))?;
        }
        Ok(encoder)
    }
}

fn seal(encoder: &Encoder, game_version: u32) -> Vec<u8> {
    envelope::seal(game_version, &[&encoder.shapes.to_bytes(), &encoder.out])
}
