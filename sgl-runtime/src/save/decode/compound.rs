//! Reading the values that hold other values.
//!
//! None gives a `size_hint`, so a collection grows only by elements that are really there,
//! whatever length the save claims.

use std::iter;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::Value;
use crate::save::fault::Fault;
use crate::save::shape::{Code, Kind, Member, Shape, is_padded};
use crate::save::wire::Reader;

#[cold]
fn left_over() -> Fault {
    Fault::refused("the save holds more elements than its type now has")
}

/// The members of a struct or tuple that are still to be read.
pub struct Members<'a, 'de> {
    record: Value<'a, 'de>,
    rest: &'a [Member<'de>],
    /// The fields that the type reads, if the save has others.
    pub wanted: Option<&'static [&'static str]>,
}

impl<'a, 'de> Members<'a, 'de> {
    pub fn read<T>(
        mut record: Value<'a, 'de>,
        shape: &'de Shape<'de>,
        visit: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        record.pay_for::<T>()?;
        let mut members = Self {
            record,
            rest: &shape.members,
            wanted: None,
        };
        let value = visit(&mut members)?;
        if !members.rest.is_empty() {
            return Err(left_over());
        }
        if is_padded(&shape.members) {
            members.record.decoder.input.padding()?;
        }
        Ok(value)
    }

    fn skip_unwanted(&mut self, wanted: &[&str]) -> Result<(), Fault> {
        while self
            .rest
            .first()
            .is_some_and(|next| !wanted.contains(&next.name))
        {
            self.next_element::<IgnoredAny>()?;
        }
        Ok(())
    }
}

impl<'de> SeqAccess<'de> for Members<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(member) = self.rest.split_off_first() else {
            return Ok(None);
        };
        match seed.deserialize(self.record.nested(member.code, size_of::<S::Value>())?) {
            Ok(value) => Ok(Some(value)),
            Err(fault) => Err(fault.within(member.name)),
        }
    }
}

impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if let Some(wanted) = self.wanted {
            self.skip_unwanted(wanted)?;
        }
        let name = |member: &Member<'de>| BorrowedStrDeserializer::new(member.name);
        let key = self.rest.first().map(name);
        key.map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.next_element_seed(seed)?.ok_or(Fault::Malformed)
    }
}

/// The elements of a list, or the pairs of a map, that are still to be read.
pub struct Runs<'a, 'de> {
    list: Value<'a, 'de>,
    code: Code,
    left_in_run: u64,
    ended: bool,
    elements: u64,
    /// Where the latest key of a map stands.
    key: Reader<'de>,
}

impl<'a, 'de> Runs<'a, 'de> {
    pub fn read<T>(
        mut list: Value<'a, 'de>,
        visit: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        list.pay_for::<T>()?;
        let mut runs = Self {
            key: list.decoder.input.clone(),
            list,
            elements: 0,
            code: Code::NONE,
            left_in_run: 0,
            ended: false,
        };
        let value = visit(&mut runs)?;
        if runs.advance()? {
            return Err(left_over());
        }
        Ok(value)
    }

    /// Moves to the next element, if there is one.
    fn advance(&mut self) -> Result<bool, Fault> {
        if self.left_in_run == 0 && !self.ended {
            self.left_in_run = self.list.decoder.input.varint()?;
            self.ended = self.left_in_run == 0;
            if !self.ended {
                self.code = Code(self.list.decoder.input.varint()?);
            }
        }
        self.left_in_run = self.left_in_run.saturating_sub(1);
        self.elements += 1;
        Ok(!self.ended)
    }

    /// The next element of a list of `T`.
    #[inline]
    pub fn next_value<T>(&mut self) -> Result<Option<Value<'_, 'de>>, Fault> {
        if !self.advance()? {
            return Ok(None);
        }
        self.stored::<T>(self.code).map(Some)
    }

    /// The next key of a map, which [`Self::value_of_key`] must follow.
    pub(super) fn next_key_value<T>(&mut self) -> Result<Option<Value<'_, 'de>>, Fault> {
        if !self.advance()? {
            return Ok(None);
        }
        self.key = self.list.decoder.input.clone();
        self.stored::<T>(self.pair()?[0]).map(Some)
    }

    pub(super) fn value_of_key<T>(&mut self) -> Result<Value<'_, 'de>, Fault> {
        self.stored::<T>(self.pair()?[1])
    }

    /// A value that the collection will store as a `T`.
    #[inline]
    fn stored<T>(&mut self, code: Code) -> Result<Value<'_, 'de>, Fault> {
        let budget = &mut self.list.decoder.budget;
        budget.spend_on_element::<T>(self.elements == 1)?;
        self.list.nested(code, size_of::<T>())
    }

    /// Adds the latest key to the path, if it is a string. A struct with `flatten` is such a map.
    #[cold]
    fn within_key(&self, fault: Fault) -> Fault {
        match (self.pair(), self.key.clone().str()) {
            (Ok([Code::STRING, _]), Ok(key)) => fault.within(key),
            _ => fault,
        }
    }

    fn pair(&self) -> Result<[Code; 2], Fault> {
        let shape = self.list.shape(self.code).ok_or(Fault::Malformed)?;
        match (shape.kind, shape.members.as_slice()) {
            (Kind::Tuple, [key, value]) => Ok([key.code, value.code]),
            _ => Err(Fault::Malformed),
        }
    }
}

impl<'de> SeqAccess<'de> for Runs<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let element = self.next_value::<S::Value>()?;
        element.map(|element| seed.deserialize(element)).transpose()
    }
}

impl<'de> MapAccess<'de> for Runs<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let key = self.next_key_value::<S::Value>()?;
        key.map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let value = seed.deserialize(self.value_of_key::<S::Value>()?);
        value.map_err(|fault| self.within_key(fault))
    }
}

/// An enum's value, of which the variant is known.
pub struct Variant<'a, 'de> {
    value: Value<'a, 'de>,
    pub shape: &'de Shape<'de>,
    /// The name of the game's enum.
    owner: &'static str,
}

impl<'a, 'de> Variant<'a, 'de> {
    pub fn read(value: Value<'a, 'de>, owner: &'static str) -> Result<Self, Fault> {
        let code = Code(value.decoder.input.varint()?);
        match value.shape(code) {
            Some(shape) if shape.kind == Kind::Variant => Ok(Self {
                value,
                shape,
                owner,
            }),
            _ => Err(Fault::Malformed),
        }
    }

    /// A unit variant shows as its name, and any other as a map from its name to its content.
    pub fn visit_untyped<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.shape.members.is_empty() {
            return visitor.visit_borrowed_str(self.shape.name);
        }
        let content = [Member {
            name: self.shape.name,
            code: self.shape.members[0].code,
        }];
        let entry = size_of::<V::Value>().saturating_mul(2);
        self.value.decoder.budget.spend_on_slot(entry, true)?;
        visitor.visit_map(Members {
            wanted: None,
            record: self.value,
            rest: &content,
        })
    }

    pub fn content<T>(
        mut self,
        visit: impl FnOnce(Value<'_, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self.shape.members.first() {
            Some(content) => visit(self.value.nested(content.code, 0)?),
            None => Err(Fault::refused(
                "it was saved with no data, but now has some",
            )),
        }
        .map_err(|fault| fault.within(self.shape.name))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        let name = BorrowedStrDeserializer::<Fault>::new(self.shape.name);
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        if self.shape.members.is_empty() {
            return Ok(());
        }
        Err(Fault::refused("it was saved with data, but now has none").within(self.shape.name))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        self.content(|content| seed.deserialize(content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.content(|content| content.deserialize_tuple(len, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.shape.members.is_empty() {
            // A unit variant that has gained its first fields, which load if they have defaults.
            let no_fields = MapDeserializer::<_, Fault>::new(iter::empty::<(&str, ())>());
            let value = visitor.visit_map(no_fields);
            return value.map_err(|fault| fault.within(self.shape.name));
        }
        let (owner, variant) = (self.owner, self.shape.name);
        self.content(|content| content.visit_fields(owner, variant, fields, visitor))
    }
}
