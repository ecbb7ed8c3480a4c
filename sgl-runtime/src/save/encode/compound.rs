//! Writing the values that hold other values.

use serde::ser::{self, Serialize};

use super::Encoder;
use crate::save::fault::Fault;
use crate::save::shape::{Code, FieldName, Kind, Member, is_padded};
use crate::save::wire::insert_varints;

/// A struct, tuple or newtype: its members' data, one after the other.
pub struct Record<'a> {
    encoder: &'a mut Encoder,
    kind: Kind,
    name: &'static str,
    /// The struct or enum that has these fields.
    owner: &'static str,
    /// The variant whose content this is.
    variant: Option<&'static str>,
    start: usize,
    first_member: usize,
}

impl<'a> Record<'a> {
    #[inline]
    pub fn new(encoder: &'a mut Encoder, kind: Kind, name: &'static str) -> Self {
        Self {
            kind,
            name,
            owner: "",
            variant: None,
            start: encoder.out.len(),
            first_member: encoder.members.len(),
            encoder,
        }
    }

    pub fn in_variant(
        encoder: &'a mut Encoder,
        kind: Kind,
        variant: &'static str,
    ) -> Result<Self, Fault> {
        encoder.descend()?;
        Ok(Self {
            variant: Some(variant),
            ..Self::new(encoder, kind, "")
        })
    }

    #[inline]
    pub fn owned_by(self, owner: &'static str) -> Self {
        Self { owner, ..self }
    }

    #[inline]
    fn note_field(&mut self, field: &'static str) {
        if let Some(fields) = &mut self.encoder.fields {
            let (owner, variant) = (self.owner, self.variant.unwrap_or(""));
            let name = FieldName {
                owner,
                variant,
                field,
            };
            if !fields.contains(&name) {
                fields.push(name);
            }
        }
    }

    #[inline]
    pub fn member<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        let locate = |fault: Fault| fault.within(name).within(self.variant.unwrap_or(""));
        let code = self.encoder.nested(value).map_err(locate)?;
        self.encoder.members.push(Member { name, code });
        Ok(())
    }

    pub fn finish(self) -> Result<Code, Fault> {
        let encoder = self.encoder;
        let members = &encoder.members[self.first_member..];
        if is_padded(members) {
            encoder.out.push(0);
        }
        let code = encoder.shapes.code(self.kind, self.name, members)?;
        encoder.members.truncate(self.first_member);
        let Some(variant) = self.variant else {
            return Ok(code);
        };
        encoder.depth -= 1;
        encoder.variant(self.start, variant, Some(code))
    }
}

macro_rules! records {
    ($($trait:ident::$method:ident($($key:ident)?) named $name:expr;)*) => {$(
        impl ser::$trait for Record<'_> {
            type Ok = Code;
            type Error = Fault;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: &'static str,)?
                value: &T,
            ) -> Result<(), Fault> {
                $(self.note_field($key);)?
                self.member($name, value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, $key: &'static str) -> Result<(), Fault> {
                    self.note_field($key);
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Result<Code, Fault> {
                self.finish()
            }
        }
    )*};
}

records! {
    SerializeTuple::serialize_element() named "";
    SerializeTupleStruct::serialize_field() named "";
    SerializeTupleVariant::serialize_field() named "";
    SerializeStruct::serialize_field(key) named key;
    SerializeStructVariant::serialize_field(key) named key;
}

/// A list, or a map as a list of pairs: runs of elements that share a code, then a zero.
pub struct Runs<'a> {
    encoder: &'a mut Encoder,
    /// The open run, which has no header yet: its code, its length, and where its bytes lie.
    code: Code,
    len: u64,
    start: usize,
    end: usize,
    /// The code of the map key that awaits its value.
    key: Code,
}

impl<'a> Runs<'a> {
    pub fn new(encoder: &'a mut Encoder) -> Self {
        Self {
            code: Code::NONE,
            len: 0,
            start: encoder.out.len(),
            end: encoder.out.len(),
            key: Code::NONE,
            encoder,
        }
    }

    /// Counts the element that was just written.
    #[inline]
    fn count(&mut self, code: Code) {
        if code != self.code {
            self.close_run();
            self.code = code;
        }
        self.len += 1;
        self.end = self.encoder.out.len();
    }

    fn close_run(&mut self) {
        if self.len > 0 {
            let header = [self.len, self.code.0.into()];
            self.start = self.end + insert_varints(&mut self.encoder.out, self.start, &header);
            self.len = 0;
        }
    }

    fn finish(mut self, code: Code) -> Result<Code, Fault> {
        self.close_run();
        self.encoder.out.push(0);
        Ok(code)
    }
}

impl ser::SerializeSeq for Runs<'_> {
    type Ok = Code;
    type Error = Fault;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        let code = self.encoder.nested(value)?;
        self.count(code);
        Ok(())
    }

    fn end(self) -> Result<Code, Fault> {
        self.finish(Code::LIST)
    }
}

impl ser::SerializeMap for Runs<'_> {
    type Ok = Code;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        self.key = self.encoder.nested(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        let pair = [self.key, self.encoder.nested(value)?].map(|code| Member { name: "", code });
        let code = self.encoder.shapes.code(Kind::Tuple, "", &pair)?;
        self.count(code);
        Ok(())
    }

    fn end(self) -> Result<Code, Fault> {
        self.finish(Code::MAP)
    }
}
