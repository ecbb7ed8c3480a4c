//! The serde `Serializer`. Each call writes a value's bare data and returns its [`Code`], which
//! the enclosing value then puts in a shape or in the data.

mod compound;

use serde::ser::{Serialize, Serializer};

use self::compound::{Record, Runs};
use super::fault::Fault;
use super::shape::{Code, FieldName, Kind, MAX_DEPTH, Member, ShapeTable};
use super::wire::{insert_varints, put_counted, put_signed, put_varint};

pub struct Encoder {
    pub out: Vec<u8>,
    pub shapes: ShapeTable,
    /// The members written so far of all the unfinished records, outermost first.
    members: Vec<Member<'static>>,
    depth: u32,
    /// Kept only by [`Self::fields_written_by`].
    fields: Option<Vec<FieldName>>,
}

impl Encoder {
    pub fn new() -> Self {
        Self {
            out: Vec::new(),
            shapes: ShapeTable::new(),
            members: Vec::new(),
            depth: 0,
            fields: None,
        }
    }

    /// The named fields that `value` writes or skips, at any depth.
    pub fn fields_written_by(value: &impl Serialize) -> Result<Vec<FieldName>, Fault> {
        let mut encoder = Self::new();
        encoder.fields = Some(Vec::new());
        value.serialize(&mut encoder)?;
        Ok(encoder.fields.unwrap_or_default())
    }

    /// Refuses what the decoder would, so that no save is written that cannot be loaded.
    #[inline]
    fn descend(&mut self) -> Result<(), Fault> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::refused(format_args!(
                "the value is nested more than {MAX_DEPTH} levels deep"
            )));
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Code, Fault> {
        self.descend()?;
        let code = value.serialize(&mut *self);
        self.depth -= 1;
        code
    }

    /// Makes the bytes from `start` on the content of the variant `name`.
    fn variant(
        &mut self,
        start: usize,
        name: &'static str,
        content: Option<Code>,
    ) -> Result<Code, Fault> {
        let content = content.map(|code| Member { name: "", code });
        let code = self.shapes.code(Kind::Variant, name, content.as_slice())?;
        insert_varints(&mut self.out, start, &[code.0.into()]);
        Ok(Code::ENUM)
    }
}

macro_rules! scalars {
    ($($method:ident($value:ident: $type:ty) -> $code:ident, |$encoder:ident| $write:expr;)*) => {$(
        #[inline]
        fn $method(self, $value: $type) -> Result<Code, Fault> {
            let $encoder = self;
            $write;
            Ok(Code::$code)
        }
    )*};
}

// `is_human_readable` stays true. Serde's `flatten` and `untagged` read as if it always were, and
// the readable forms of other crates (flags by name, say) are the ones that survive a change.
impl<'a> Serializer for &'a mut Encoder {
    type Ok = Code;
    type Error = Fault;
    type SerializeSeq = Runs<'a>;
    type SerializeMap = Runs<'a>;
    type SerializeTuple = Record<'a>;
    type SerializeTupleStruct = Record<'a>;
    type SerializeTupleVariant = Record<'a>;
    type SerializeStruct = Record<'a>;
    type SerializeStructVariant = Record<'a>;

    scalars! {
        serialize_bool(v: bool) -> BOOL, |e| e.out.push(v.into());
        serialize_u8(v: u8) -> U8, |e| e.out.push(v);
        serialize_u16(v: u16) -> U16, |e| put_varint(&mut e.out, v.into());
        serialize_u32(v: u32) -> U32, |e| put_varint(&mut e.out, v.into());
        serialize_u64(v: u64) -> U64, |e| put_varint(&mut e.out, v);
        serialize_u128(v: u128) -> U128, |e| e.out.extend(v.to_le_bytes());
        serialize_i8(v: i8) -> I8, |e| e.out.push(v as u8);
        serialize_i16(v: i16) -> I16, |e| put_signed(&mut e.out, v.into());
        serialize_i32(v: i32) -> I32, |e| put_signed(&mut e.out, v.into());
        serialize_i64(v: i64) -> I64, |e| put_signed(&mut e.out, v);
        serialize_i128(v: i128) -> I128, |e| e.out.extend(v.to_le_bytes());
        serialize_f32(v: f32) -> F32, |e| e.out.extend(v.to_le_bytes());
        serialize_f64(v: f64) -> F64, |e| e.out.extend(v.to_le_bytes());
        serialize_char(v: char) -> CHAR, |e| put_varint(&mut e.out, v.into());
        serialize_str(v: &str) -> STRING, |e| put_counted(&mut e.out, v.as_bytes());
        serialize_bytes(v: &[u8]) -> BYTES, |e| put_counted(&mut e.out, v);
    }

    fn serialize_unit(self) -> Result<Code, Fault> {
        self.out.push(0);
        Ok(Code::UNIT)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Code, Fault> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_none(self) -> Result<Code, Fault> {
        put_varint(&mut self.out, Code::NONE.0.into());
        Ok(Code::OPTION)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Code, Fault> {
        let start = self.out.len();
        let code = self.nested(value)?;
        insert_varints(&mut self.out, start, &[code.0.into()]);
        Ok(Code::OPTION)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Code, Fault> {
        let mut record = Record::new(self, Kind::Newtype, name);
        record.member("", value)?;
        record.finish()
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Code, Fault> {
        self.variant(self.out.len(), variant, None)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Code, Fault> {
        let start = self.out.len();
        let code = self.nested(value).map_err(|fault| fault.within(variant))?;
        self.variant(start, variant, Some(code))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Runs<'a>, Fault> {
        Ok(Runs::new(self))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Runs<'a>, Fault> {
        Ok(Runs::new(self))
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Record<'a>, Fault> {
        Ok(Record::new(self, Kind::Tuple, ""))
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Record<'a>, Fault> {
        Ok(Record::new(self, Kind::Tuple, name))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Record<'a>, Fault> {
        Ok(Record::new(self, Kind::Struct, "").owned_by(name))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Record<'a>, Fault> {
        Record::in_variant(self, Kind::Tuple, variant)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Record<'a>, Fault> {
        Ok(Record::in_variant(self, Kind::Struct, variant)?.owned_by(name))
    }
}
