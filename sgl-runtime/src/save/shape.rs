//! How a save describes its own values.
//!
//! Every value has a [`Code`]. The names and codes of a struct's members stand once, in a
//! [`Shape`], so a million entities of one shape cost their bare data and nothing more.

use std::collections::HashMap;
use std::ptr;

use super::decode::Budget;
use super::fault::Fault;
use super::wire::{Reader, put_counted, put_varint};
pub use crate::checksum::MAX_DEPTH;

/// The longest name, in bytes. A type that keeps names copies one for each value that it reads.
const MAX_NAME: usize = 255;

/// The type of a value: one of the constants, or a shape. The numbers are part of the format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code(pub u32);

macro_rules! codes {
    ($($number:literal $name:ident $description:literal,)*) => {
        impl Code {
            $(pub const $name: Self = Self($number);)*

            /// How a message speaks of a type that is not a shape.
            pub fn description(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($description),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    1 BOOL "`bool`", 2 U8 "`u8`", 3 U16 "`u16`", 4 U32 "`u32`", 5 U64 "`u64`", 6 U128 "`u128`",
    7 I8 "`i8`", 8 I16 "`i16`", 9 I32 "`i32`", 10 I64 "`i64`", 11 I128 "`i128`",
    12 F32 "`f32`", 13 F64 "`f64`", 14 CHAR "`char`", 15 STRING "a string", 16 BYTES "bytes",
    17 UNIT "`()`", 18 OPTION "an `Option`", 19 ENUM "an enum", 20 LIST "a list", 21 MAP "a map",
}

impl Code {
    /// Stands where an `Option` has no value.
    pub const NONE: Self = Self(0);
    const FIRST_SHAPE: u32 = 32;

    #[inline]
    pub fn shape_index(self) -> Option<usize> {
        let index = self.0.checked_sub(Self::FIRST_SHAPE)?;
        Some(index as usize)
    }
}

/// The numbers are part of the format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Named members. The type's own name is not kept, since theirs identify them.
    Struct = 0,
    /// A tuple, an array, or a tuple struct, which alone has a name.
    Tuple = 1,
    /// A name around exactly one member.
    Newtype = 2,
    /// One variant of an enum: its name, and one member unless it is a unit variant.
    Variant = 3,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member<'a> {
    /// Empty outside a struct.
    pub name: &'a str,
    pub code: Code,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub members: Vec<Member<'a>>,
}

/// A field as the game's types name it, which a save does not record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldName {
    /// The struct or the enum.
    pub owner: &'static str,
    /// Empty for a struct.
    pub variant: &'static str,
    pub field: &'static str,
}

/// Whether a struct, tuple or newtype with these members ends in a zero byte.
///
/// Without it, shapes that are empty or only wrap another shape would describe any number of
/// values in no bytes at all. With it a save holds at most two values per byte.
#[inline]
pub fn is_padded(members: &[Member<'_>]) -> bool {
    match members {
        [] => true,
        [only] => only.code.shape_index().is_some(),
        _ => false,
    }
}

pub fn read_shapes<'a>(
    input: &mut Reader<'a>,
    budget: &mut Budget,
) -> Result<Vec<Shape<'a>>, Fault> {
    let read_name = |input: &mut Reader<'a>| match input.str()? {
        name if name.len() <= MAX_NAME => Ok(name),
        _ => Err(Fault::Malformed),
    };
    let mut shapes = Vec::new();
    for _ in 0..input.varint::<u32>()? {
        let (kind, name, len) = (input.byte()?, read_name(input)?, input.varint::<u32>()?);
        let kind = match (kind, len) {
            (0, _) => Kind::Struct,
            (1, _) => Kind::Tuple,
            (2, 1) => Kind::Newtype,
            (3, 0 | 1) => Kind::Variant,
            _ => return Err(Fault::Malformed),
        };
        budget.spend_on_element::<Shape<'_>>(shapes.is_empty())?;
        let mut members = Vec::new();
        for _ in 0..len {
            budget.spend_on_element::<Member<'_>>(members.is_empty())?;
            let (name, code) = (read_name(input)?, Code(input.varint()?));
            members.push(Member { name, code });
        }
        shapes.push(Shape {
            kind,
            name,
            members,
        });
    }
    Ok(shapes)
}

/// The shapes of a save that is being written, numbered in the order in which they were met.
pub struct ShapeTable {
    shapes: Vec<Shape<'static>>,
    indexes: HashMap<Shape<'static>, usize>,
    /// Guesses by the addresses of the names, which spare hashing their text for every value.
    recent: [usize; 64],
}

impl ShapeTable {
    pub fn new() -> Self {
        Self {
            shapes: Vec::new(),
            indexes: HashMap::new(),
            recent: [0; 64],
        }
    }

    pub fn all(&self) -> &[Shape<'static>] {
        &self.shapes
    }

    pub fn code(
        &mut self,
        kind: Kind,
        name: &'static str,
        members: &[Member<'static>],
    ) -> Result<Code, Fault> {
        let address = |name: &str| name.as_ptr().addr() as u64;
        let mixed = members.iter().fold(address(name), |mixed, member| {
            mixed.rotate_left(5) ^ address(member.name) ^ u64::from(member.code.0)
        });
        let slot = (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize;

        let same = |a: &str, b: &str| ptr::eq(a, b) || a == b;
        let guessed = self.shapes.get(self.recent[slot]).is_some_and(|shape| {
            let mut pairs = shape.members.iter().zip(members);
            (shape.kind == kind && same(shape.name, name) && shape.members.len() == members.len())
                && pairs.all(|(a, b)| a.code == b.code && same(a.name, b.name))
        });
        if !guessed {
            self.recent[slot] = self.find_or_add(Shape {
                kind,
                name,
                members: members.to_vec(),
            })?;
        }
        Ok(Code(Code::FIRST_SHAPE + self.recent[slot] as u32))
    }

    fn find_or_add(&mut self, shape: Shape<'static>) -> Result<usize, Fault> {
        if let Some(&index) = self.indexes.get(&shape) {
            return Ok(index);
        }
        let names = shape.members.iter().map(|member| member.name);
        if let Some(name) = names.chain([shape.name]).find(|name| name.len() > MAX_NAME) {
            return Err(Fault::refused(format_args!(
                "the name `{name}` is longer than {MAX_NAME} bytes"
            )));
        }
        self.indexes.insert(shape.clone(), self.shapes.len());
        self.shapes.push(shape);
        Ok(self.shapes.len() - 1)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        put_varint(&mut out, self.shapes.len() as u64);
        for shape in &self.shapes {
            out.push(shape.kind as u8);
            put_counted(&mut out, shape.name.as_bytes());
            put_varint(&mut out, shape.members.len() as u64);
            for member in &shape.members {
                put_counted(&mut out, member.name.as_bytes());
                put_varint(&mut out, member.code.0.into());
            }
        }
        out
    }
}
