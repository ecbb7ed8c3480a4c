//! A saved number of any type, and its conversion to the types that hold it exactly.

use std::fmt::{self, Display};

use super::Value;
use crate::save::fault::Fault;
use crate::save::shape::Code;

/// A saved number.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Number {
    Unsigned(u128),
    Signed(i128),
    F32(f32),
    F64(f64),
}

impl Number {
    /// The nearest `f64`, if it is equal.
    fn exact_f64(self) -> Option<f64> {
        let (magnitude, rounded) = match self {
            Self::F32(value) => return Some(value.into()),
            Self::F64(value) => return Some(value),
            Self::Unsigned(value) => (value, value as f64),
            Self::Signed(value) => (value.unsigned_abs(), value as f64),
        };
        let unused_bits = magnitude.leading_zeros() + magnitude.trailing_zeros();
        (unused_bits + f64::MANTISSA_DIGITS >= u128::BITS).then_some(rounded)
    }

    fn exact_integer<T: TryFrom<u128> + TryFrom<i128>>(self) -> Option<T> {
        let float = match self {
            Self::Unsigned(value) => return value.try_into().ok(),
            Self::Signed(value) => return value.try_into().ok(),
            Self::F32(_) | Self::F64(_) => self.exact_f64()?,
        };
        // `u128::MAX` rounds up to 2^128, which is the first float that does not fit.
        if float.fract() != 0.0 || !(i128::MIN as f64..u128::MAX as f64).contains(&float) {
            None
        } else if float < 0.0 {
            (float as i128).try_into().ok()
        } else {
            (float as u128).try_into().ok()
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Signed(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
        }
    }
}

pub trait Exact: Sized {
    fn exactly(number: Number) -> Option<Self>;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Exact for $type {
            fn exactly(number: Number) -> Option<Self> {
                number.exact_integer()
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

impl Exact for f64 {
    fn exactly(number: Number) -> Option<Self> {
        number.exact_f64()
    }
}

impl Exact for f32 {
    fn exactly(number: Number) -> Option<Self> {
        let wide = number.exact_f64()?;
        (f64::from(wide as Self) == wide || wide.is_nan()).then_some(wide as Self)
    }
}

impl Value<'_, '_> {
    /// Reads the value if it is a number.
    pub(super) fn number(&mut self) -> Result<Option<Number>, Fault> {
        let input = &mut self.decoder.input;
        Ok(Some(match self.code {
            Code::U8 => Number::Unsigned(input.byte()?.into()),
            Code::U16 => Number::Unsigned(input.varint::<u16>()?.into()),
            Code::U32 => Number::Unsigned(input.varint::<u32>()?.into()),
            Code::U64 => Number::Unsigned(input.varint::<u64>()?.into()),
            Code::U128 => Number::Unsigned(u128::from_le_bytes(input.array()?)),
            Code::I8 => Number::Signed(input.byte()?.cast_signed().into()),
            Code::I16 => Number::Signed(input.signed::<i16>()?.into()),
            Code::I32 => Number::Signed(input.signed::<i32>()?.into()),
            Code::I64 => Number::Signed(input.signed::<i64>()?.into()),
            Code::I128 => Number::Signed(i128::from_le_bytes(input.array()?)),
            Code::F32 => Number::F32(f32::from_le_bytes(input.array()?)),
            Code::F64 => Number::F64(f64::from_le_bytes(input.array()?)),
            _ => return Ok(None),
        }))
    }

    /// Reads a value of another type than `T`, whose code is `wanted`.
    #[cold]
    pub(super) fn converted<T: Exact>(&mut self, wanted: Code) -> Result<T, Fault> {
        let wanted = wanted.description().unwrap_or_default();
        let number = self.number()?.ok_or_else(|| self.retyped(wanted))?;
        T::exactly(number)
            .ok_or_else(|| self.retyped(&format!("{wanted}, which cannot hold {number} exactly")))
    }
}
