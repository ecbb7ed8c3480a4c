//! The list of entity types that a caller names, and how one type's table is written and read.

use std::any::TypeId;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::decode::Value;
use super::encode::Encoder;
use super::fault::Fault;
use super::shape::{Code, Shape};
use super::wire::{Reader, put_signed, put_varint};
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
    // Other crates cannot name the parameter's type, which seals the trait.
    #[doc(hidden)]
    fn __list(list: &mut Vec<Listed>);
}

/// One entity type, with its type erased.
pub struct Listed {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    pub(super) write: fn(&Tables, &mut Encoder) -> Result<(), Fault>,
    pub(super) read: ReadTable,
}

type ReadTable = for<'a> fn(&mut Tables, &mut Reader<'a>, &'a [Shape<'a>]) -> Result<(), Fault>;

impl<E: Entity + Serialize + DeserializeOwned> EntityList for E {
    fn __list(list: &mut Vec<Listed>) {
        list.push(Listed {
            name: E::NAME,
            type_id: TypeId::of::<E>(),
            write: write_table::<E>,
            read: read_table::<E>,
        });
    }
}

macro_rules! tuples {
    () => {
        #[doc(hidden)]
        impl EntityList for () {
            fn __list(_: &mut Vec<Listed>) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        #[doc(hidden)]
        impl<$first: EntityList, $($rest: EntityList),*> EntityList for ($first, $($rest,)*) {
            fn __list(list: &mut Vec<Listed>) {
                $first::__list(list);
                $($rest::__list(list);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z A2 B2 C2 D2 E2 F2);

/// The types in the order of their names, or a name that two of them have.
pub fn by_name<L: EntityList>() -> Result<Vec<Listed>, &'static str> {
    let mut list = Vec::new();
    L::__list(&mut list);
    list.sort_by_key(|entity| entity.name);
    match list.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some(pair) => Err(pair[0].name),
        None => Ok(list),
    }
}

fn write_table<E: Entity + Serialize>(tables: &Tables, encoder: &mut Encoder) -> Result<(), Fault> {
    let table = tables.get::<E>();
    put_varint(&mut encoder.out, table.next_serial());
    put_varint(&mut encoder.out, table.ids().len() as u64);
    let mut previous = 0;
    for id in table.ids() {
        put_signed(&mut encoder.out, id.to_bits().wrapping_sub(previous) as i64);
        previous = id.to_bits();
    }
    let rows = 0..table.ids().len() as u32;
    encoder.collect_seq(rows.map(|row| table.view(row).cloned()))?;
    Ok(())
}

fn read_table<'a, E: Entity + DeserializeOwned>(
    tables: &mut Tables,
    input: &mut Reader<'a>,
    shapes: &'a [Shape<'a>],
) -> Result<(), Fault> {
    let next_serial = input.counter()?;
    let mut ids = Vec::new();
    let mut serial = 0_u64;
    for _ in 0..input.varint::<u32>()? {
        serial = serial.wrapping_add_signed(input.signed()?);
        ids.push(Id::from_bits(serial).ok_or(Fault::Malformed)?);
    }
    let entities = Vec::<E>::deserialize(Value::new(input, shapes, Code::LIST))?;
    *tables.get_mut() = Table::from_rows(next_serial, ids, entities).ok_or(Fault::Malformed)?;
    Ok(())
}
