//! Any serde value, as a checksum takes it.
//!
//! Data goes into a buffer. Names and types go into one running number, most of which the compiler
//! works out.

use std::fmt::{self, Display};
use std::mem;

use serde::ser::{self, Serialize, Serializer};

use super::Checksum;
use super::plain::Plain;

/// How deep values may nest, here and in a save. It keeps a cycle or a crafted file from
/// overflowing the stack.
pub const MAX_DEPTH: u32 = 256;

/// What comes next. Values that a save tells apart differ in their marks, names or data.
#[derive(Clone, Copy)]
#[rustfmt::skip]
enum Mark {
    End, Bool, U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F32, F64, Char, String, Bytes,
    Unit, Option, Enum, List, Map, Struct, Tuple, Newtype,
}

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
pub fn write(sum: &mut Checksum, value: &impl Serialize) -> Result<(), Failed> {
    Hasher { sum, depth: 0 }.element(value)
}

/// Constant wherever the name is.
#[inline(always)]
fn hash_name(name: &str) -> u64 {
    let mix = |hash: u64, word: [u8; 8]| {
        let product = (hash ^ u64::from_le_bytes(word)).wrapping_mul(MULTIPLIER);
        product ^ (product >> 29)
    };
    let (words, rest) = name.as_bytes().as_chunks();
    let mut last = [0xff; 8];
    last[..rest.len()].copy_from_slice(rest);
    mix(words.iter().copied().fold(0, mix), last)
}

/// A value's `Serialize` failed, or the value nests too deeply.
#[derive(Debug)]
pub struct Failed;

impl Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its `Serialize` failed")
    }
}

impl std::error::Error for Failed {}

impl ser::Error for Failed {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

struct Hasher<'a> {
    sum: &'a mut Checksum,
    depth: u32,
}

impl Hasher<'_> {
    /// Linear, so that the notes of all an entity's fields fold into one.
    #[inline(always)]
    fn note(&mut self, word: u64) {
        let structure = &mut self.sum.structure;
        *structure = structure.wrapping_mul(MULTIPLIER).wrapping_add(word);
    }

    #[inline(always)]
    fn mark(&mut self, mark: Mark) {
        self.note(mark as u64);
    }

    #[inline(always)]
    fn open(mut self, mark: Mark, name: &str) -> Self {
        self.mark(mark);
        self.note(hash_name(name));
        self
    }

    #[inline(always)]
    fn close(mut self) -> Result<(), Failed> {
        self.mark(Mark::End);
        Ok(())
    }

    #[inline(always)]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        if self.depth == MAX_DEPTH {
            return Err(Failed);
        }
        let (sum, depth) = (&mut *self.sum, self.depth + 1);
        value.serialize(Hasher { sum, depth })
    }

    /// The rotation keeps long patterns of elements from cancelling out in a linear sum.
    #[inline(always)]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.sum.structure = self.sum.structure.rotate_left(23);
        self.nested(value)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) -> $mark:ident;)*) => {$(
        #[inline(always)]
        fn $method(mut self, value: $type) -> Result<(), Failed> {
            self.mark(Mark::$mark);
            let mut bytes = [0; <$type>::SIZE];
            value.write(&mut bytes);
            self.sum.bytes.extend_from_slice(&bytes);
            Ok(())
        }
    )*};
}

impl<'a> Serializer for Hasher<'a> {
    type Ok = ();
    type Error = Failed;
    type SerializeSeq = Self;
    type SerializeMap = Entries<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool(bool) -> Bool;
        serialize_u8(u8) -> U8;
        serialize_u16(u16) -> U16;
        serialize_u32(u32) -> U32;
        serialize_u64(u64) -> U64;
        serialize_u128(u128) -> U128;
        serialize_i8(i8) -> I8;
        serialize_i16(i16) -> I16;
        serialize_i32(i32) -> I32;
        serialize_i64(i64) -> I64;
        serialize_i128(i128) -> I128;
        serialize_f32(f32) -> F32;
        serialize_f64(f64) -> F64;
        serialize_char(char) -> Char;
    }

    #[inline]
    fn serialize_str(mut self, text: &str) -> Result<(), Failed> {
        self.mark(Mark::String);
        self.serialize_bytes(text.as_bytes())
    }

    #[inline]
    fn serialize_bytes(mut self, bytes: &[u8]) -> Result<(), Failed> {
        self.mark(Mark::Bytes);
        self.sum
            .bytes
            .extend_from_slice(&(bytes.len() as u64).to_le_bytes());
        self.sum.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit(mut self) -> Result<(), Failed> {
        self.mark(Mark::Unit);
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Result<(), Failed> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<(), Failed> {
        self.open(Mark::Option, "None").close()
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Failed> {
        self.open(Mark::Option, "Some").nested(value)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Failed> {
        self.open(Mark::Newtype, name).nested(value)
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<(), Failed> {
        self.open(Mark::Enum, variant).close()
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Failed> {
        self.open(Mark::Enum, variant).nested(value)
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Failed> {
        Ok(self.open(Mark::List, ""))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a>, Failed> {
        let map = self.open(Mark::Map, "");
        Ok(Entries {
            start: map.sum.bytes.len(),
            structure: mem::take(&mut map.sum.structure),
            total: 0,
            map,
        })
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Self, Failed> {
        Ok(self.open(Mark::Tuple, ""))
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Self, Failed> {
        Ok(self.open(Mark::Tuple, name))
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Failed> {
        Ok(self.open(Mark::Struct, ""))
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, Failed> {
        self.open(Mark::Enum, variant).serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, Failed> {
        self.open(Mark::Enum, variant).serialize_struct(name, len)
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?) by $add:ident;)*) => {$(
        impl ser::$trait for Hasher<'_> {
            type Ok = ();
            type Error = Failed;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: &'static str,)?
                value: &T,
            ) -> Result<(), Failed> {
                $(self.note(hash_name($key));)?
                self.$add(value)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Failed> {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() by element;
    SerializeTuple::serialize_element() by nested;
    SerializeTupleStruct::serialize_field() by nested;
    SerializeTupleVariant::serialize_field() by nested;
    SerializeStruct::serialize_field(key) by nested;
    SerializeStructVariant::serialize_field(key) by nested;
}

/// A map. Each entry is hashed alone and the hashes are added, so their order does not matter.
struct Entries<'a> {
    map: Hasher<'a>,
    /// Where each entry's data starts.
    start: usize,
    /// As it was before the first entry.
    structure: u64,
    total: u64,
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = Failed;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failed> {
        self.map.nested(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.map.nested(value)?;
        self.total = self.total.wrapping_add(self.map.sum.take_hash(self.start));
        Ok(())
    }

    fn end(self) -> Result<(), Failed> {
        self.map.sum.structure = self.structure;
        self.map.serialize_u64(self.total)
    }
}
