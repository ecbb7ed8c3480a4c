//! What sgl knows about the numbers of the `fixed` crate. They sum as the integers of their bits.

use fixed::types::extra::{LeEqU8, LeEqU16, LeEqU32, LeEqU64, LeEqU128};

use crate::combine::{Saturates, Summable};
use crate::plain::Plain;
use crate::shape::{Form, Kind, Measurable, Number, Scalar, Value};

macro_rules! coordinates {
    ($($name:ident: $fraction:ident),*) => {$(
        impl<F: $fraction + Send + Sync> Plain for fixed::$name<F> {
            const ANY: Self = Self::ZERO;
        }

        impl<F: $fraction> Scalar for fixed::$name<F> {
            const NUMBER: Number = Number::Fixed {
                fraction_bits: Self::FRAC_NBITS as u8,
            };
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.to_bits() as f64 * const { Self::NUMBER.unit().unwrap() }
            }
        }

        impl<F: $fraction> Measurable for fixed::$name<F> {
            type Scalar = Self;
            const KIND: Kind = Kind::new(Self::NUMBER, Form::Scalar, 1);
            #[inline(always)]
            fn measure(&self) -> Value {
                Value::new(Self::KIND, &[*self])
            }
        }
    )*};
}

macro_rules! sums {
    ($($name:ident: $fraction:ident, $bits:ty;)*) => {$(
        coordinates!($name: $fraction);

        #[diagnostic::do_not_recommend]
        impl<F: $fraction + Send + Sync> Summable for fixed::$name<F> {
            type Wide = <$bits as Summable>::Wide;
            type Lane = <$bits as Summable>::Lane;
            #[inline(always)]
            fn to_wide(self) -> Self::Wide {
                Summable::to_wide(self.to_bits())
            }
            #[inline]
            fn narrow(total: Self::Wide) -> Option<Self> {
                <$bits as Summable>::narrow(total).map(Self::from_bits)
            }
            #[inline(always)]
            fn to_lane(self) -> Self::Lane {
                self.to_bits().to_lane()
            }
            #[inline]
            fn from_lane(lane: Self::Lane, sends: u64) -> Option<Self::Wide> {
                <$bits>::from_lane(lane, sends)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F: $fraction + Send + Sync> Saturates for fixed::$name<F> {
            #[inline]
            fn saturate(total: Self::Wide) -> Self {
                Self::from_bits(Saturates::saturate(total))
            }
        }
    )*};
}

sums! {
    FixedI8: LeEqU8, i8;
    FixedU8: LeEqU8, u8;
    FixedI16: LeEqU16, i16;
    FixedU16: LeEqU16, u16;
    FixedI32: LeEqU32, i32;
    FixedU32: LeEqU32, u32;
    FixedI64: LeEqU64, i64;
    FixedU64: LeEqU64, u64;
}

// Like the integers of their width, these sum by their own `+`.
coordinates!(FixedI128: LeEqU128, FixedU128: LeEqU128);
