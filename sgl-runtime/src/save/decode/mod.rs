//! The serde `Deserializer`. It gives a value only to a type that holds it exactly, and passes over
//! no field unless it is told to.

mod budget;
mod compound;
mod node;
mod number;

use serde::de::value::SeqDeserializer;
use serde::de::{Deserializer, Visitor};

pub use self::budget::Budget;
pub use self::compound::Runs;
use self::compound::{Members, Variant};
pub use self::number::Number;
use super::fault::Fault;
use super::shape::{Code, FieldName, Kind, MAX_DEPTH, Shape, is_padded};
use super::wire::Reader;

/// What all the values of a save share while they are read.
pub struct Decoder<'de> {
    pub input: Reader<'de>,
    pub shapes: &'de [Shape<'de>],
    pub budget: Budget,
    /// The saved fields that are no error where their type does not read them.
    pub passed_over: Vec<FieldName>,
    pub passes_over_all: bool,
    /// Set when a type asks what is there, and so does its own matching.
    pub was_asked_for_any: bool,
}

/// A point that a [`Decoder`] can go back to.
pub struct Checkpoint<'de>(Reader<'de>, Budget);

impl<'de> Decoder<'de> {
    pub fn new(input: Reader<'de>, shapes: &'de [Shape<'de>], budget: Budget) -> Self {
        Self {
            input,
            shapes,
            budget,
            passed_over: Vec::new(),
            passes_over_all: false,
            was_asked_for_any: false,
        }
    }

    /// The outermost value that comes next.
    pub fn value(&mut self, code: Code) -> Value<'_, 'de> {
        Value {
            decoder: self,
            code,
            depth: 0,
            room: 0,
        }
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint<'de> {
        Checkpoint(self.input.clone(), self.budget)
    }

    pub fn rewind(&mut self, to: &Checkpoint<'de>) {
        (self.input, self.budget) = (to.0.clone(), to.1);
    }
}

/// The value that comes next in the input, of a known type.
pub struct Value<'a, 'de> {
    pub decoder: &'a mut Decoder<'de>,
    pub code: Code,
    depth: u32,
    /// The size of the place that the enclosing value has for this one, or 0 if that is unknown.
    room: usize,
}

impl<'de> Value<'_, 'de> {
    #[inline]
    pub fn reborrow(&mut self) -> Value<'_, 'de> {
        Value {
            decoder: self.decoder,
            ..*self
        }
    }

    #[inline]
    fn nested(&mut self, code: Code, room: usize) -> Result<Value<'_, 'de>, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::Malformed);
        }
        Ok(Value {
            decoder: self.decoder,
            code,
            depth: self.depth + 1,
            room,
        })
    }

    /// Pays for a `T`, unless it is what the enclosing value has room for. If it is not, it may be
    /// on its way into a `Box` or an `Arc`.
    #[inline]
    fn pay_for<T>(&mut self) -> Result<(), Fault> {
        if self.room == size_of::<T>() {
            return Ok(());
        }
        self.room = size_of::<T>();
        self.decoder.budget.spend_on_block(self.room)
    }

    #[inline]
    fn shape(&self, code: Code) -> Option<&'de Shape<'de>> {
        self.decoder.shapes.get(code.shape_index()?)
    }

    #[inline]
    fn expect(&self, code: Code) -> Result<(), Fault> {
        if self.code == code {
            return Ok(());
        }
        Err(self.retyped(code.description().unwrap_or_default()))
    }

    #[inline]
    fn expect_shape(&self, kind: Kind, name: &str) -> Result<&'de Shape<'de>, Fault> {
        self.shape(self.code)
            .filter(|shape| shape.kind == kind && shape.name == name)
            .ok_or_else(|| self.retyped(&describe(kind, name)))
    }

    #[cold]
    fn retyped(&self, wanted: &str) -> Fault {
        let saved = match (self.code.description(), self.shape(self.code)) {
            (Some(description), _) => description.to_owned(),
            (_, Some(shape)) if shape.kind != Kind::Variant => describe(shape.kind, shape.name),
            _ => return Fault::Malformed,
        };
        Fault::refused(format_args!(
            "it was saved as {saved}, but its type is now {wanted}"
        ))
    }
}

#[cold]
pub fn describe(kind: Kind, name: &str) -> String {
    match (kind, name) {
        (Kind::Struct, _) => "a struct".to_owned(),
        (_, "") => "a tuple or an array".to_owned(),
        _ => format!("`{name}`"),
    }
}

macro_rules! numbers {
    ($($method:ident: $code:ident, $visit:ident(|$input:ident| $read:expr);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
            self.pay_for::<V::Value>()?;
            if self.code != Code::$code {
                return visitor.$visit(self.converted(Code::$code)?);
            }
            let $input = &mut self.decoder.input;
            visitor.$visit($read)
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'_, 'de> {
    type Error = Fault;

    numbers! {
        deserialize_u8: U8, visit_u8(|r| r.byte()?);
        deserialize_u16: U16, visit_u16(|r| r.varint()?);
        deserialize_u32: U32, visit_u32(|r| r.varint()?);
        deserialize_u64: U64, visit_u64(|r| r.varint()?);
        deserialize_u128: U128, visit_u128(|r| u128::from_le_bytes(r.array()?));
        deserialize_i8: I8, visit_i8(|r| r.byte()? as i8);
        deserialize_i16: I16, visit_i16(|r| r.signed()?);
        deserialize_i32: I32, visit_i32(|r| r.signed()?);
        deserialize_i64: I64, visit_i64(|r| r.signed()?);
        deserialize_i128: I128, visit_i128(|r| i128::from_le_bytes(r.array()?));
        deserialize_f32: F32, visit_f32(|r| f32::from_le_bytes(r.array()?));
        deserialize_f64: F64, visit_f64(|r| f64::from_le_bytes(r.array()?));
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::BOOL)?;
        self.pay_for::<V::Value>()?;
        visitor.visit_bool(self.decoder.input.flag()?)
    }

    fn deserialize_char<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::CHAR)?;
        self.pay_for::<V::Value>()?;
        visitor.visit_char(self.decoder.input.char()?)
    }

    fn deserialize_str<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::STRING)?;
        let text = str::from_utf8(self.counted::<V::Value>()?);
        visitor.visit_borrowed_str(text.map_err(|_| Fault::Malformed)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        if self.code == Code::LIST {
            return self.deserialize_seq(visitor);
        }
        self.expect(Code::BYTES)?;
        visitor.visit_borrowed_bytes(self.counted::<V::Value>()?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::UNIT)?;
        self.pay_for::<V::Value>()?;
        self.decoder.input.padding()?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::OPTION)?;
        self.pay_for::<V::Value>()?;
        match Code(self.decoder.input.varint()?) {
            Code::NONE => visitor.visit_none(),
            code => visitor.visit_some(self.nested(code, 0)?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = self.expect_shape(Kind::Newtype, name)?;
        self.pay_for::<V::Value>()?;
        self.unwrap_newtype(shape, |inner| visitor.visit_newtype_struct(inner))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.code == Code::BYTES {
            return self.visit_each_byte(visitor);
        }
        self.expect(Code::LIST)?;
        Runs::read(self, |runs| visitor.visit_seq(runs))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::MAP)?;
        Runs::read(self, |runs| visitor.visit_map(runs))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        if self.code == Code::BYTES {
            return self.visit_each_byte(visitor);
        }
        self.deserialize_tuple_struct("", len, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = self.expect_shape(Kind::Tuple, name)?;
        Members::read(self, shape, |members| visitor.visit_seq(members))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.visit_fields(name, "", fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.expect(Code::ENUM)?;
        self.pay_for::<V::Value>()?;
        visitor.visit_enum(Variant::read(self, name)?)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.decoder.was_asked_for_any = true;
        self.visit_untyped(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit_untyped(visitor)
    }
}

impl<'de> Value<'_, 'de> {
    /// For types that ask what is there. They get what JSON would give, which is what they expect.
    fn visit_untyped<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.code {
            Code::BOOL => self.deserialize_bool(visitor),
            Code::U8 => self.deserialize_u8(visitor),
            Code::U16 => self.deserialize_u16(visitor),
            Code::U32 => self.deserialize_u32(visitor),
            Code::U64 => self.deserialize_u64(visitor),
            Code::U128 => self.deserialize_u128(visitor),
            Code::I8 => self.deserialize_i8(visitor),
            Code::I16 => self.deserialize_i16(visitor),
            Code::I32 => self.deserialize_i32(visitor),
            Code::I64 => self.deserialize_i64(visitor),
            Code::I128 => self.deserialize_i128(visitor),
            Code::F32 => self.deserialize_f32(visitor),
            Code::F64 => self.deserialize_f64(visitor),
            Code::CHAR => self.deserialize_char(visitor),
            Code::STRING => self.deserialize_str(visitor),
            Code::BYTES => self.deserialize_bytes(visitor),
            Code::UNIT => self.deserialize_unit(visitor),
            Code::OPTION => self.deserialize_option(visitor),
            Code::LIST => self.deserialize_seq(visitor),
            Code::MAP => self.deserialize_map(visitor),
            Code::ENUM => Variant::read(self, "")?.visit_untyped(visitor),
            code => {
                let shape = self.shape(code).ok_or(Fault::Malformed)?;
                // What such a type builds from the members is a collection, not a struct.
                let block = size_of::<V::Value>().saturating_mul(2);
                for at in 0..shape.members.len() {
                    self.decoder.budget.spend_on_slot(block, at == 0)?;
                }
                match shape.kind {
                    Kind::Struct => Members::read(self, shape, |all| visitor.visit_map(all)),
                    Kind::Tuple => Members::read(self, shape, |all| visitor.visit_seq(all)),
                    Kind::Newtype => self.unwrap_newtype(shape, |it| it.visit_untyped(visitor)),
                    Kind::Variant => Err(Fault::Malformed),
                }
            }
        }
    }

    /// Reads the fields of the struct `owner`, or of its `variant` if it is an enum.
    fn visit_fields<V: Visitor<'de>>(
        self,
        owner: &str,
        variant: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = self.expect_shape(Kind::Struct, "")?;
        let has_unread = self.decoder.check_fields(shape, owner, variant, fields)?;
        Members::read(self, shape, |members| {
            members.wanted = has_unread.then_some(fields);
            visitor.visit_map(members)
        })
    }

    /// Reads a string or bytes, which a `T` will copy.
    fn counted<T>(&mut self) -> Result<&'de [u8], Fault> {
        self.pay_for::<T>()?;
        let bytes = self.decoder.input.counted()?;
        if size_of::<T>() > 0 {
            self.decoder.budget.spend_on_block(bytes.len())?;
        }
        Ok(bytes)
    }

    /// Gives what `serialize_bytes` wrote to a list or an array.
    fn visit_each_byte<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        let bytes = self.counted::<V::Value>()?;
        // The elements are not known to be bytes, so allow for a growing list of the widest number.
        let widest = bytes.len().saturating_mul(size_of::<u128>());
        self.decoder.budget.spend_on_slot(widest, false)?;
        SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
    }

    fn unwrap_newtype<T>(
        mut self,
        shape: &Shape<'_>,
        visit: impl FnOnce(Value<'_, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let value = visit(self.nested(shape.members[0].code, self.room)?)?;
        if is_padded(&shape.members) {
            self.decoder.input.padding()?;
        }
        Ok(value)
    }
}

impl Decoder<'_> {
    /// Serde would silently drop a saved field that is not among `fields`. Returns whether there is
    /// one that is meant to be dropped.
    fn check_fields(
        &self,
        shape: &Shape<'_>,
        owner: &str,
        variant: &str,
        fields: &[&str],
    ) -> Result<bool, Fault> {
        let mut has_unread = false;
        for (index, member) in shape.members.iter().enumerate() {
            if fields.get(index) == Some(&member.name) || fields.contains(&member.name) {
                continue;
            }
            let is_it =
                |it: &FieldName| (it.owner, it.variant, it.field) == (owner, variant, member.name);
            if !self.passes_over_all && !self.passed_over.iter().any(is_it) {
                let path = match variant {
                    "" => owner.to_owned(),
                    _ => format!("{owner}::{variant}"),
                };
                return Err(Fault::removed_field(&path, member.name));
            }
            has_unread = true;
        }
        Ok(has_unread)
    }
}
