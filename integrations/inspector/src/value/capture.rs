//! The serializer that makes a [`Value`].

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

use super::{Compound, Key, Kind, Number, Value};
use crate::catalog::{AnyId, Catalog};

/// Captures the part of a value at `path`. The rest is skipped, so sorting by one field is quick.
#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub catalog: &'a Catalog,
    pub path: &'a [Key],
    /// The most elements that are kept of a list.
    pub longest: usize,
}

impl<'a> Capture<'a> {
    pub fn of<T: Serialize + ?Sized>(self, value: &T) -> Value {
        (value.serialize(self)).unwrap_or_else(|error| Value::Text(format!("<{error}>")))
    }

    fn leaf(self, value: Value) -> Result<Value, Error> {
        Ok(match self.path {
            [] => value,
            _ => Value::Missing,
        })
    }

    fn begin(self, kind: Kind, variant: &'static str) -> Result<Members<'a>, Error> {
        Ok(Members {
            capture: self,
            whole: Compound {
                name: variant,
                len: 0,
                members: Vec::new(),
                kind,
                is_fixed: variant.is_empty() && matches!(kind, Kind::Struct | Kind::Tuple),
            },
            part: Value::Missing,
            names: &[],
            map_key: None,
        })
    }
}

pub struct Members<'a> {
    capture: Capture<'a>,
    /// The result if the path is empty.
    whole: Compound,
    /// The result if it is not.
    part: Value,
    /// For members that serde only counts.
    names: &'static [&'static str],
    map_key: Option<Key>,
}

impl Members<'_> {
    fn add<T: Serialize + ?Sized>(&mut self, key: Key, value: &T) -> Result<(), Error> {
        let Self { capture, whole, .. } = self;
        whole.len += 1;
        match capture.path {
            [] if whole.kind == Kind::List && whole.len > capture.longest => {}
            [] => whole.members.push((key, capture.of(value))),
            [wanted, path @ ..] if *wanted == key => {
                self.part = Capture { path, ..*capture }.of(value);
            }
            _ => {}
        }
        Ok(())
    }

    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let at = self.whole.len;
        let name = self.names.get(at).map(|&name| Key::Name(name.into()));
        self.add(name.unwrap_or(Key::Index(at)), value)
    }

    fn finish(mut self) -> Result<Value, Error> {
        if !self.capture.path.is_empty() {
            return Ok(self.part);
        }
        if self.whole.kind == Kind::Map {
            // Equal hash maps may list their entries in different orders.
            self.whole.members.sort();
        }
        Ok(Value::Compound(self.whole))
    }
}

macro_rules! leaves {
    ($($method:ident($value:ident: $type:ty) $result:expr;)*) => {$(
        fn $method(self, $value: $type) -> Result<Value, Error> {
            self.leaf($result)
        }
    )*};
}

fn integer(value: impl Into<i128>) -> Value {
    Value::Number(Number::Integer(value.into()))
}

impl<'a> Serializer for Capture<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Members<'a>;
    type SerializeTuple = Members<'a>;
    type SerializeTupleStruct = Members<'a>;
    type SerializeTupleVariant = Members<'a>;
    type SerializeMap = Members<'a>;
    type SerializeStruct = Members<'a>;
    type SerializeStructVariant = Members<'a>;

    leaves! {
        serialize_bool(value: bool) Value::Word(if value { "true" } else { "false" });
        serialize_i8(value: i8) integer(value);
        serialize_i16(value: i16) integer(value);
        serialize_i32(value: i32) integer(value);
        serialize_i64(value: i64) integer(value);
        serialize_i128(value: i128) integer(value);
        serialize_u8(value: u8) integer(value);
        serialize_u16(value: u16) integer(value);
        serialize_u32(value: u32) integer(value);
        serialize_u64(value: u64) integer(value);
        serialize_u128(value: u128) i128::try_from(value).map_or_else(|_| Value::Text(value.to_string()), integer);
        serialize_f32(value: f32) Value::Number(Number::F32(value));
        serialize_f64(value: f64) Value::Number(Number::F64(value));
        serialize_char(value: char) Value::Text(value.into());
        serialize_str(value: &str) Value::Text(value.into());
        serialize_unit_struct(name: &'static str) Value::Word(name);
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Value, Error> {
        self.leaf(Value::Word("None"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        let mut value = self.of(value);
        if let Value::Compound(compound) = &mut value {
            compound.is_fixed = false;
        }
        Ok(value)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        self.leaf(Value::Word("()"))
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Result<Value, Error> {
        self.leaf(Value::Word(name))
    }

    /// An id is a newtype with its type's name around its bits, or for a group around `Member#1`.
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        type_name: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        let value = self.of(value);
        let id = match &value {
            Value::Number(Number::Integer(bits)) if self.catalog.find(type_name).is_some() => {
                (u64::try_from(*bits).ok()).map(|bits| AnyId { type_name, bits })
            }
            Value::Text(text) => self.catalog.parse_saved_id(text),
            _ => None,
        };
        Ok(id.map_or(value, Value::Link))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        let mut members = self.begin(Kind::Tuple, name)?;
        members.push(value)?;
        members.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Members<'a>, Error> {
        self.begin(Kind::List, "")
    }

    fn serialize_tuple(self, _: usize) -> Result<Members<'a>, Error> {
        self.begin(Kind::Tuple, "")
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Members<'a>, Error> {
        let mut members = self.begin(Kind::Tuple, "")?;
        // glam writes its vectors as tuples.
        let endings = ["Vec2", "Vec3", "Vec3A", "Vec4", "Quat"];
        if endings.iter().any(|it| name.ends_with(it)) {
            members.names = &["x", "y", "z", "w"];
        }
        Ok(members)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a>, Error> {
        self.begin(Kind::Tuple, name)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members<'a>, Error> {
        self.begin(Kind::Map, "")
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Members<'a>, Error> {
        self.begin(Kind::Struct, "")
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a>, Error> {
        self.begin(Kind::Struct, name)
    }
}

macro_rules! counted_members {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Members<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.push(value)
            }

            fn end(self) -> Result<Value, Error> {
                self.finish()
            }
        }
    )*};
}

counted_members!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! named_members {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Members<'_> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.add(Key::Name(name.into()), value)
            }

            /// A field that only some entities write still needs its column.
            fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
                self.add(Key::Name(name.into()), &())
            }

            fn end(self) -> Result<Value, Error> {
                self.finish()
            }
        }
    )*};
}

named_members!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Members<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let whole = Capture {
            path: &[],
            ..self.capture
        };
        self.map_key = Some(Key::Name(match whole.of(key) {
            Value::Text(text) => text.into(),
            other => other.to_string().into(),
        }));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = self.map_key.take().unwrap_or(Key::Index(self.whole.len));
        self.add(key, value)
    }

    fn end(self) -> Result<Value, Error> {
        self.finish()
    }
}
