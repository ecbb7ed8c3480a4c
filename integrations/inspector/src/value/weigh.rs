//! Estimates the memory behind a value's strings, lists and maps.

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

/// What an allocator keeps beside each block.
const BLOCK_OVERHEAD: usize = 16;
const WORD: usize = size_of::<usize>();

pub fn heap_bytes(value: &impl Serialize) -> usize {
    value.serialize(Scale).map_or(0, |weight| weight.heap)
}

#[derive(Default)]
struct Weight {
    inline: usize,
    heap: usize,
}

impl Weight {
    fn plain(inline: usize) -> Result<Self, Error> {
        Ok(Self { inline, heap: 0 })
    }

    /// A `Vec` or the like, with this many bytes in its block and behind its elements.
    fn owning(block: usize, heap: usize) -> Result<Self, Error> {
        Ok(Self {
            inline: 3 * WORD,
            heap: heap + block + if block > 0 { BLOCK_OVERHEAD } else { 0 },
        })
    }

    fn tagged(mut self) -> Result<Self, Error> {
        self.inline += self.inline.clamp(1, WORD);
        Ok(self)
    }
}

struct Scale;

#[derive(Default)]
struct Parts {
    sum: Weight,
    widest: usize,
    count: usize,
}

impl Parts {
    fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let weight = value.serialize(Scale)?;
        self.sum.inline += weight.inline;
        self.sum.heap += weight.heap;
        self.widest = self.widest.max(weight.inline);
        self.count += 1;
        Ok(())
    }

    fn padded(mut self) -> Result<Weight, Error> {
        let alignment = self.widest.next_power_of_two().min(WORD);
        self.sum.inline = self.sum.inline.next_multiple_of(alignment);
        Ok(self.sum)
    }
}

macro_rules! plain {
    ($($method:ident $type:ty),*) => {$(
        fn $method(self, _: $type) -> Result<Weight, Error> {
            Weight::plain(size_of::<$type>())
        }
    )*};
}

macro_rules! compound {
    ($($associated:ident $method:ident($($type:ty),*);)*) => {$(
        type $associated = Parts;

        fn $method(self, $(_: $type),*) -> Result<Parts, Error> {
            Ok(Parts::default())
        }
    )*};
}

impl Serializer for Scale {
    type Ok = Weight;
    type Error = Error;

    plain! {
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128,
        serialize_f32 f32, serialize_f64 f64, serialize_bool bool, serialize_char char
    }

    compound! {
        SerializeSeq serialize_seq(Option<usize>);
        SerializeTuple serialize_tuple(usize);
        SerializeTupleStruct serialize_tuple_struct(&str, usize);
        SerializeTupleVariant serialize_tuple_variant(&str, u32, &str, usize);
        SerializeMap serialize_map(Option<usize>);
        SerializeStruct serialize_struct(&str, usize);
        SerializeStructVariant serialize_struct_variant(&str, u32, &str, usize);
    }

    fn serialize_str(self, text: &str) -> Result<Weight, Error> {
        Weight::owning(text.len(), 0)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Weight, Error> {
        Weight::owning(bytes.len(), 0)
    }

    fn serialize_none(self) -> Result<Weight, Error> {
        Weight::plain(1)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Weight, Error> {
        value.serialize(self)?.tagged()
    }

    fn serialize_unit(self) -> Result<Weight, Error> {
        Weight::plain(0)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Weight, Error> {
        Weight::plain(0)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, _: &str) -> Result<Weight, Error> {
        Weight::plain(1)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<Weight, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        value: &T,
    ) -> Result<Weight, Error> {
        value.serialize(self)?.tagged()
    }
}

macro_rules! parts {
    ($($trait:ident $($method:ident($($name:ty)?))* |$parts:ident| $weight:expr;)*) => {$(
        impl ser::$trait for Parts {
            type Ok = Weight;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<(), Error> {
                self.add(value)
            })*

            fn end(self) -> Result<Weight, Error> {
                let $parts = self;
                $weight
            }
        }
    )*};
}

parts! {
    SerializeSeq serialize_element() |it| Weight::owning(it.count * it.widest, it.sum.heap);
    // Hash tables and trees are about half empty.
    SerializeMap serialize_key() serialize_value() |it| Weight::owning(it.sum.inline * 2 + it.count, it.sum.heap);
    SerializeTuple serialize_element() |it| it.padded();
    SerializeTupleStruct serialize_field() |it| it.padded();
    SerializeStruct serialize_field(&str) |it| it.padded();
    SerializeTupleVariant serialize_field() |it| it.padded()?.tagged();
    SerializeStructVariant serialize_field(&str) |it| it.padded()?.tagged();
}
