//! Serde for ids.
//!
//! An id is a newtype around its bits that bears the entity's name. Most formats write the number
//! alone; a save keeps the name, so that an `Id<Unit>` never loads as an `Id<Arrow>`.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use serde::ser::{Serialize, Serializer};

use super::group_id::Spelt;
use crate::id::Id;
use crate::storage::Viewable;

impl<E: Viewable> Serialize for Id<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if E::__IS_GROUP {
            serializer.serialize_newtype_struct(E::__NAME, &Spelt(*self))
        } else {
            serializer.serialize_newtype_struct(E::__NAME, &self.to_bits())
        }
    }
}

impl<'de, E: Viewable> Deserialize<'de> for Id<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if E::__IS_GROUP {
            deserializer.deserialize_newtype_struct(E::__NAME, Spelt::visitor())
        } else {
            deserializer.deserialize_newtype_struct(E::__NAME, IdVisitor(PhantomData))
        }
    }
}

struct IdVisitor<E>(PhantomData<E>);

impl<'de, E: Viewable> Visitor<'de> for IdVisitor<E> {
    type Value = Id<E>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the id of a `{}`, which is never zero", E::__NAME)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, bits: D) -> Result<Id<E>, D::Error> {
        self.visit_u64(u64::deserialize(bits)?)
    }

    /// Some formats do not wrap a newtype at all.
    fn visit_u64<Failure: Error>(self, bits: u64) -> Result<Id<E>, Failure> {
        Id::from_bits(bits).ok_or_else(|| Failure::invalid_value(Unexpected::Unsigned(bits), &self))
    }
}
