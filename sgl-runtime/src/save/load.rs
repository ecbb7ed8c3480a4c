//! Loading a world, and what a game may say about how.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::LoadError;
use super::body::Body;
use super::decode::{Budget, Value};
use super::encode::Encoder;
use super::fault::{Cause, Fault};
use super::list::{EntityList, by_name};
use super::shape::{Code, FieldName, Kind, Shape};
use crate::world::World;

/// [`World::load`] for a game that has removed something since the save, or does not trust it.
///
/// `LoadOptions::new().drop_field("Unit", "mana").load::<(Unit, Arrow)>(&bytes)`
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    dropped_fields: Vec<FieldName>,
    dropped_entities: Vec<&'static str>,
    memory_limit: Option<usize>,
}

impl LoadOptions {
    /// What [`World::load`] uses: nothing is dropped, and memory has no limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes over a saved field that its type no longer has, wherever that type is used.
    ///
    /// `owner` is a struct, such as `"Unit"`, or a variant, such as `"Weapon::Bow"`. The error for
    /// a removed field shows this call.
    pub fn drop_field(mut self, owner: &'static str, field: &'static str) -> Self {
        let (owner, variant) = owner.split_once("::").unwrap_or((owner, ""));
        self.dropped_fields.push(FieldName {
            owner,
            variant,
            field,
        });
        self
    }

    /// Passes over the saved entities of a type that the list no longer has.
    pub fn drop_entity(mut self, name: &'static str) -> Self {
        self.dropped_entities.push(name);
        self
    }

    /// Refuses a save that may need more than `bytes` of memory, before it has taken them.
    ///
    /// The count allows for collections at their emptiest, so leave several times the room that a
    /// real world takes. It cannot see what a type allocates of its own accord, as in its `Default`.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Reads a save.
    ///
    /// # Errors
    ///
    /// As for [`World::load`], and if the save passes the memory limit.
    pub fn load<L: EntityList>(&self, bytes: &[u8]) -> Result<World, LoadError> {
        let listed = by_name::<L>().map_err(|entity| LoadError::DuplicateName { entity })?;
        let budget = self.memory_limit.map_or(Budget::UNLIMITED, Budget::of);
        let body = Body::open(bytes, budget)?;
        let mut world = World::new();
        world.settings = body.settings;
        body.each_table(|head, decoder| {
            decoder.passed_over.clone_from(&self.dropped_fields);
            if let Some(entity) = listed.iter().find(|entity| entity.name == head.name) {
                return (entity.read)(&mut world.tables, head, decoder)
                    .map_err(|fault| fault.loading(entity.name));
            }
            let left_no_trace = head.ids.is_empty() && !holds_id_of(&body.shapes, head.name);
            if !left_no_trace && !self.dropped_entities.contains(&head.name) {
                let entity = head.name.to_owned();
                return Err(LoadError::UnlistedType { entity });
            }
            IgnoredAny::deserialize(decoder.value(Code::LIST))?;
            Ok(())
        })?;
        Ok(world)
    }
}

/// Forgetting a type restarts its ids, so a saved one would come to name a stranger.
fn holds_id_of(shapes: &[Shape<'_>], entity: &str) -> bool {
    (shapes.iter()).any(|shape| shape.kind == Kind::Newtype && shape.name == entity)
}

/// Reads one entity.
///
/// A saved field that a type does not read is an error, unless the type still writes it, as with
/// `skip_deserializing` or a struct's `tag`. Serde shows what a type writes only given a value, so
/// on meeting such a field this reads the entity without it, and writes the result.
pub fn read_entity<E: Serialize + DeserializeOwned>(mut row: Value<'_, '_>) -> Result<E, Fault> {
    let start = row.decoder.checkpoint();
    let read_again = |row: &mut Value<'_, '_>| E::deserialize(row.reborrow());
    let unknown = match read_again(&mut row) {
        Err(fault) if fault.cause() == Cause::UnknownField => fault,
        result => return result,
    };

    row.decoder.rewind(&start);
    row.decoder.passes_over_all = true;
    let lenient = read_again(&mut row);
    row.decoder.passes_over_all = false;
    let written = match lenient {
        Ok(entity) => Encoder::fields_written_by(&entity)?,
        // Probably a renamed field, for which the first error has the better advice.
        Err(fault) if fault.cause() == Cause::MissingField => return Err(unknown),
        Err(fault) => return Err(fault),
    };
    for field in written {
        if !row.decoder.passed_over.contains(&field) {
            row.decoder.passed_over.push(field);
        }
    }
    row.decoder.rewind(&start);
    read_again(&mut row)
}
