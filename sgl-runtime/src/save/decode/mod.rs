//! The serde `Deserializer`. It gives a value only to the type that it was saved from: nothing is
//! converted, and no field is passed over.

mod compound;

use serde::de::{Deserializer, Error, Visitor};

use self::compound::{Members, Runs, Variant};
use super::fault::Fault;
use super::shape::{Code, Kind, MAX_DEPTH, Shape, is_padded};
use super::wire::Reader;

/// The value that comes next in the input, of a known type.
pub struct Value<'a, 'de> {
    input: &'a mut Reader<'de>,
    shapes: &'de [Shape<'de>],
    code: Code,
    depth: u32,
}

impl<'a, 'de> Value<'a, 'de> {
    pub fn new(input: &'a mut Reader<'de>, shapes: &'de [Shape<'de>], code: Code) -> Self {
        Self {
            input,
            shapes,
            code,
            depth: 0,
        }
    }

    #[inline]
    fn nested(&mut self, code: Code) -> Result<Value<'_, 'de>, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::Malformed);
        }
        Ok(Value {
            input: self.input,
            shapes: self.shapes,
            code,
            depth: self.depth + 1,
        })
    }

    #[inline]
    fn shape(&self, code: Code) -> Option<&'de Shape<'de>> {
        self.shapes.get(code.shape_index()?)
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
fn describe(kind: Kind, name: &str) -> String {
    match (kind, name) {
        (Kind::Struct, _) => "a struct".to_owned(),
        (_, "") => "a tuple or an array".to_owned(),
        _ => format!("`{name}`"),
    }
}

macro_rules! scalars {
    ($($method:ident: $code:ident, $visit:ident(|$input:ident| $read:expr);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.expect(Code::$code)?;
            let $input = self.input;
            visitor.$visit($read)
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'_, 'de> {
    type Error = Fault;

    scalars! {
        deserialize_bool: BOOL, visit_bool(|r| r.flag()?);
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
        deserialize_char: CHAR, visit_char(|r| r.char()?);
        deserialize_str: STRING, visit_borrowed_str(|r| r.str()?);
        deserialize_string: STRING, visit_borrowed_str(|r| r.str()?);
        deserialize_bytes: BYTES, visit_borrowed_bytes(|r| r.counted()?);
        deserialize_byte_buf: BYTES, visit_borrowed_bytes(|r| r.counted()?);
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::UNIT)?;
        self.input.padding()?;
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
        match Code(self.input.varint()?) {
            Code::NONE => visitor.visit_none(),
            code => visitor.visit_some(self.nested(code)?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = self.expect_shape(Kind::Newtype, name)?;
        self.unwrap_newtype(shape, |inner| visitor.visit_newtype_struct(inner))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::LIST)?;
        Runs::read(self, |runs| visitor.visit_seq(runs))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Code::MAP)?;
        Runs::read(self, |runs| visitor.visit_map(runs))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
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
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = self.expect_shape(Kind::Struct, "")?;
        check_fields(shape, fields)?;
        Members::read(self, shape, |members| visitor.visit_map(members))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.expect(Code::ENUM)?;
        visitor.visit_enum(Variant::read(self)?)
    }

    /// For types that ask what is there. They get what JSON would give, which is what they expect.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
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
            Code::ENUM => Variant::read(self)?.visit_untyped(visitor),
            code => {
                let shape = self.shape(code).ok_or(Fault::Malformed)?;
                match shape.kind {
                    Kind::Struct => Members::read(self, shape, |all| visitor.visit_map(all)),
                    Kind::Tuple => Members::read(self, shape, |all| visitor.visit_seq(all)),
                    Kind::Newtype => self.unwrap_newtype(shape, |it| it.deserialize_any(visitor)),
                    Kind::Variant => Err(Fault::Malformed),
                }
            }
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_any(visitor)
    }
}

impl<'de> Value<'_, 'de> {
    fn unwrap_newtype<T>(
        mut self,
        shape: &Shape<'_>,
        visit: impl FnOnce(Value<'_, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let value = visit(self.nested(shape.members[0].code)?)?;
        if is_padded(&shape.members) {
            self.input.padding()?;
        }
        Ok(value)
    }
}

/// Serde would drop a saved field that the struct no longer has.
fn check_fields(shape: &Shape<'_>, fields: &'static [&'static str]) -> Result<(), Fault> {
    for (index, member) in shape.members.iter().enumerate() {
        if fields.get(index) != Some(&member.name) && !fields.contains(&member.name) {
            return Err(Fault::unknown_field(member.name, fields));
        }
    }
    Ok(())
}
