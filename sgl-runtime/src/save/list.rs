//! The list of entity types that a caller names, and what is done with each type's table.

use std::any::TypeId;
use std::iter;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::body::{TableHead, put_ids};
use super::decode::{Decoder, Runs};
use super::encode::Encoder;
use super::fault::Fault;
use super::load::read_entity;
use super::read_back::check_rows;
use super::shape::Code;
use crate::checksum::Checksum;
use crate::id::Id;
use crate::storage::{Entity, Table, Tables};

/// The entity types of a save: a tuple of up to 32, such as `(Unit, Arrow)`. Tuples nest.
///
/// Each type must implement serde's `Serialize` and `Deserialize`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    label = "expected a tuple of entity types, such as `(Unit, Arrow)`",
    note = "each needs `#[sgl::entity]` and, below it, `#[derive(Serialize, Deserialize)]`"
)]
pub trait EntityList {
    // Only `__private` names the visitor's trait, which seals this one.
    #[doc(hidden)]
    fn __each(visitor: &mut impl EachType);
}

/// Something to do for each type of an [`EntityList`].
#[allow(missing_docs)]
pub trait EachType {
    fn visit<E: Entity + Serialize + DeserializeOwned>(&mut self);
}

/// One entity type, with its type erased.
pub struct Listed {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    pub(super) write: fn(&Tables, &mut Encoder) -> Result<(), Fault>,
    pub(super) read: fn(&mut Tables, TableHead<'_>, &mut Decoder<'_>) -> Result<(), Fault>,
    pub(super) read_back: fn(&mut Decoder<'_>, &mut Encoder) -> Result<(), Fault>,
    pub(super) hash: fn(&Tables, &mut Checksum) -> Result<(), Fault>,
}

impl EachType for Vec<Listed> {
    fn visit<E: Entity + Serialize + DeserializeOwned>(&mut self) {
        self.push(Listed {
            name: E::NAME,
            type_id: TypeId::of::<E>(),
            write: write_table::<E>,
            read: read_table::<E>,
            read_back: check_rows::<E>,
            hash: hash_table::<E>,
        });
    }
}

impl<E: Entity + Serialize + DeserializeOwned> EntityList for E {
    fn __each(visitor: &mut impl EachType) {
        visitor.visit::<E>();
    }
}

macro_rules! tuples {
    () => {
        #[doc(hidden)]
        impl EntityList for () {
            fn __each(_: &mut impl EachType) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        #[doc(hidden)]
        impl<$first: EntityList, $($rest: EntityList),*> EntityList for ($first, $($rest,)*) {
            fn __each(visitor: &mut impl EachType) {
                $first::__each(visitor);
                $($rest::__each(visitor);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z A2 B2 C2 D2 E2 F2);

/// The types in the order of their names, or a name that two of them have.
pub fn by_name<L: EntityList>() -> Result<Vec<Listed>, &'static str> {
    let mut list = Vec::<Listed>::new();
    L::__each(&mut list);
    list.sort_by_key(|entity| entity.name);
    match list.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some(pair) => Err(pair[0].name),
        None => Ok(list),
    }
}

fn write_table<E: Entity + Serialize>(tables: &Tables, encoder: &mut Encoder) -> Result<(), Fault> {
    let table = tables.get::<E>();
    let ids = table.ids().iter().map(|id| id.to_bits());
    put_ids(&mut encoder.out, table.next_serial(), ids);
    let rows = 0..table.ids().len() as u32;
    encoder.collect_seq(rows.map(|row| table.view(row).cloned()))?;
    Ok(())
}

fn read_table<E: Entity + Serialize + DeserializeOwned>(
    tables: &mut Tables,
    head: TableHead<'_>,
    decoder: &mut Decoder<'_>,
) -> Result<(), Fault> {
    let ids: Option<_> = head.ids.into_iter().map(Id::from_bits).collect();
    let ids = ids.ok_or(Fault::Malformed)?;
    *tables.get_mut() = Runs::read(decoder.value(Code::LIST), |rows| {
        let mut next = || rows.next_value::<E>()?.map(read_entity::<E>).transpose();
        let mut failure = None;
        let entities = iter::from_fn(|| next().map_err(|fault| failure = Some(fault)).ok()?);
        let table = Table::from_rows(head.next_id, ids, entities);
        failure.map_or(table.ok_or(Fault::Malformed), Err)
    })?;
    Ok(())
}

fn hash_table<E: Entity + Serialize>(tables: &Tables, sum: &mut Checksum) -> Result<(), Fault> {
    let table = tables.get::<E>();
    sum.add_bytes(&table.next_serial().to_le_bytes());
    sum.add_plain(table.ids());
    let hashed = E::__hash_columns(table.columns(), sum).or_else(|_| {
        let rows = 0..table.ids().len() as u32;
        sum.add_serialized(rows.map(|row| table.view(row).cloned()))
    });
    // To be quick, hashing keeps no account of a failure. The encoder meets the same one.
    hashed.map_err(|failed| {
        let fault = write_table::<E>(tables, &mut Encoder::new()).err();
        fault.unwrap_or_else(|| Fault::refused(failed))
    })
}
