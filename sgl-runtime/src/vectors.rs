//! What sgl knows about glam's vectors, for each supported version of glam.

use crate::combine::{Averages, Parts, Saturates, Summable};
use crate::plain::Plain;
use crate::shape::{Form, Kind, Measurable, Scalar, Value};
use crate::torus::{Circle, HasLength, Wraps, saturating_square};

/// A vector as its [`Parts`].
pub trait Split {
    type Parts;
    fn split(self) -> Self::Parts;
    fn join(parts: Self::Parts) -> Self;
}

/// `Parts(a, Parts(b, c))` as a value. The next two make its pattern and its type.
macro_rules! parts {
    ($last:expr) => { $last };
    ($first:expr, $($rest:expr),+) => { Parts($first, parts!($($rest),+)) };
}

macro_rules! parts_pattern {
    ($last:ident) => { $last };
    ($first:ident $($rest:ident)+) => { Parts($first, parts_pattern!($($rest)+)) };
}

macro_rules! parts_type {
    ($scalar:ty: $last:ident) => { $scalar };
    ($scalar:ty: $first:ident $($rest:ident)+) => { Parts<$scalar, parts_type!($scalar: $($rest)+)> };
}

macro_rules! any_vector {
    ($vector:ty, $scalar:ty, $($axis:ident)+) => {
        impl Plain for $vector {
            const ANY: Self = Self::ZERO;
        }

        impl Split for $vector {
            type Parts = parts_type!($scalar: $($axis)+);
            #[inline(always)]
            fn split(self) -> Self::Parts {
                parts!($(self.$axis),+)
            }
            #[inline(always)]
            fn join(parts_pattern!($($axis)+): Self::Parts) -> Self {
                Self::new($($axis),+)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Summable for $vector {
            type Wide = <<Self as Split>::Parts as Summable>::Wide;
            type Lane = <<Self as Split>::Parts as Summable>::Lane;
            #[inline(always)]
            fn to_wide(self) -> Self::Wide {
                self.split().to_wide()
            }
            #[inline]
            fn narrow(total: Self::Wide) -> Option<Self> {
                Summable::narrow(total).map(Self::join)
            }
            #[inline(always)]
            fn to_lane(self) -> Self::Lane {
                self.split().to_lane()
            }
            #[inline]
            fn from_lane(lane: Self::Lane, sends: u64) -> Option<Self::Wide> {
                <Self as Split>::Parts::from_lane(lane, sends)
            }
        }
    };
}

macro_rules! float_vector {
    ($vector:ty, $scalar:ty, $($axis:ident)+) => {
        any_vector!($vector, $scalar, $($axis)+);

        #[diagnostic::do_not_recommend]
        impl Averages for $vector {
            #[inline]
            fn mean(total: Self::Wide, count: u64) -> Self {
                Self::join(Averages::mean(total, count))
            }
        }
    };
}

macro_rules! integer_vector {
    ($vector:ty, $scalar:ty, $($axis:ident)+) => {
        any_vector!($vector, $scalar, $($axis)+);

        #[diagnostic::do_not_recommend]
        impl Saturates for $vector {
            #[inline]
            fn saturate(total: Self::Wide) -> Self {
                Self::join(Saturates::saturate(total))
            }
        }
    };
}

macro_rules! point {
    ($vector:ty, $scalar:ty, $dims:literal) => {
        impl Measurable for $vector {
            type Scalar = $scalar;
            const KIND: Kind = Kind::new(<$scalar>::NUMBER, Form::Vector, $dims);
            #[inline(always)]
            fn measure(&self) -> Value {
                Value::new(Self::KIND, &self.to_array())
            }
        }
    };
}

/// The vectors of one scalar type, with 2, 3 and 4 components.
macro_rules! families {
    ($kind:ident, $glam:ident: $($scalar:ty => $two:ident $three:ident $four:ident),*) => {$(
        $kind!($glam::$two, $scalar, x y);
        $kind!($glam::$three, $scalar, x y z);
        $kind!($glam::$four, $scalar, x y z w);
        point!($glam::$two, $scalar, 2);
        point!($glam::$three, $scalar, 3);
    )*};
}

macro_rules! wrapping {
    ($($vector:ty: $scalar:ty, $($axis:ident)*, $square:expr $(, $root:ident)?;)*) => {$(
        impl Wraps for $vector {
            type Scalar = $scalar;
            #[inline]
            fn is_size(self) -> bool {
                $(self.$axis.is_size())&&*
            }
            #[inline(always)]
            fn wrapped(self, size: Self) -> Self {
                Self::new($(self.$axis.wrapped(size.$axis)),*)
            }
            #[inline(always)]
            fn way_to(self, to: Self, size: Self) -> Self {
                Self::new($(self.$axis.way_to(to.$axis, size.$axis)),*)
            }
            #[inline(always)]
            fn square(self) -> $scalar {
                $square(self)
            }
        }

        $(impl HasLength for $vector {
            #[inline(always)]
            fn norm(self) -> $scalar {
                // As `length`, but with a root that is vectorised under glam's `libm` too.
                self.length_squared().$root()
            }
        })?
    )*};
}

macro_rules! version {
    ($glam:ident) => {
        families!(float_vector, $glam: f32 => Vec2 Vec3 Vec4, f64 => DVec2 DVec3 DVec4);
        float_vector!($glam::Vec3A, f32, x y z);
        point!($glam::Vec3A, f32, 3);
        families!(integer_vector, $glam:
            i16 => I16Vec2 I16Vec3 I16Vec4, u16 => U16Vec2 U16Vec3 U16Vec4,
            i32 => IVec2 IVec3 IVec4, u32 => UVec2 UVec3 UVec4,
            i64 => I64Vec2 I64Vec3 I64Vec4, u64 => U64Vec2 U64Vec3 U64Vec4);
        wrapping! {
            $glam::Vec2: f32, x y, Self::length_squared, sqrt;
            $glam::Vec3: f32, x y z, Self::length_squared, sqrt;
            $glam::DVec2: f64, x y, Self::length_squared, sqrt;
            $glam::DVec3: f64, x y z, Self::length_squared, sqrt;
            $glam::IVec2: i32, x y, |offset: Self| saturating_square(offset.to_array());
            $glam::IVec3: i32, x y z, |offset: Self| saturating_square(offset.to_array());
        }
    };
}

/// A version that also has vectors of bytes and of pointer-sized integers.
macro_rules! recent_version {
    ($glam:ident) => {
        version!($glam);
        families!(integer_vector, $glam:
            i8 => I8Vec2 I8Vec3 I8Vec4, u8 => U8Vec2 U8Vec3 U8Vec4,
            isize => ISizeVec2 ISizeVec3 ISizeVec4, usize => USizeVec2 USizeVec3 USizeVec4);
    };
}

recent_version!(glam);
#[cfg(feature = "glam033")]
recent_version!(glam033);
#[cfg(feature = "glam032")]
recent_version!(glam032);
#[cfg(feature = "glam027")]
version!(glam027);
