//! The types that are hashed straight from their columns.

use crate::id::Id;

/// A value that a fixed number of bytes describe, the same on every platform. The two zeros have
/// the same bytes, and so have all NaNs, since which one arises differs between processors.
pub trait Plain: Copy {
    const SIZE: usize;

    /// `out` has [`Self::SIZE`] bytes.
    fn write(self, out: &mut [u8]);

    #[inline(always)]
    fn write_all(values: &[Self], out: &mut [u8]) {
        for (value, out) in values.iter().zip(out.chunks_exact_mut(Self::SIZE.max(1))) {
            value.write(out);
        }
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Plain for $type {
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn write(self, out: &mut [u8]) {
                out.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

/// Types that are written as another is.
macro_rules! written_as {
    ($(impl$(<$parameter:ident>)? for $type:ty as $other:ty, |$value:ident| $convert:expr;)*) => {$(
        impl$(<$parameter>)? Plain for $type {
            const SIZE: usize = <$other>::SIZE;

            #[inline(always)]
            fn write(self, out: &mut [u8]) {
                let $value = self;
                <$other>::write($convert, out);
            }
        }
    )*};
}

written_as! {
    impl for bool as u8, |value| value.into();
    impl for char as u32, |value| value.into();
    impl for usize as u64, |value| value as u64;
    impl for isize as i64, |value| value as i64;
    // Adding zero turns -0.0 into 0.0.
    impl for f32 as u32, |value| if value.is_nan() { !0 } else { (value + 0.0).to_bits() };
    impl for f64 as u64, |value| if value.is_nan() { !0 } else { (value + 0.0).to_bits() };
    impl<E> for Id<E> as u64, |id| id.to_bits();
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const SIZE: usize = N * T::SIZE;

    #[inline(always)]
    fn write(self, out: &mut [u8]) {
        T::write_all(&self, out);
    }

    #[inline(always)]
    fn write_all(values: &[Self], out: &mut [u8]) {
        T::write_all(values.as_flattened(), out);
    }
}

impl<T: Plain> Plain for Option<T> {
    // A whole word for the tag keeps most values aligned, which lets the loop run in lanes.
    const SIZE: usize = T::SIZE
        + if T::SIZE < 8 {
            T::SIZE.next_power_of_two()
        } else {
            8
        };

    #[inline(always)]
    fn write(self, out: &mut [u8]) {
        let (data, tag) = out.split_at_mut(T::SIZE);
        tag.fill(self.is_some().into());
        match self {
            Some(value) => value.write(data),
            None => data.fill(0),
        }
    }
}

macro_rules! tuples {
    ($(($($type:ident $at:tt),+))*) => {$(
        impl<$($type: Plain),+> Plain for ($($type,)+) {
            const SIZE: usize = 0 $(+ $type::SIZE)+;

            #[inline(always)]
            fn write(self, mut out: &mut [u8]) {
                $(self.$at.write(out.split_off_mut(..$type::SIZE).unwrap_or_default());)+
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

macro_rules! vectors {
    ($glam:ident) => {
        vectors!($glam:
            Vec2 [f32; 2], Vec3 [f32; 3], Vec3A [f32; 3], Vec4 [f32; 4], Quat [f32; 4],
            DVec2 [f64; 2], DVec3 [f64; 3], DVec4 [f64; 4], DQuat [f64; 4],
            I16Vec2 [i16; 2], I16Vec3 [i16; 3], U16Vec2 [u16; 2], U16Vec3 [u16; 3],
            IVec2 [i32; 2], IVec3 [i32; 3], IVec4 [i32; 4],
            UVec2 [u32; 2], UVec3 [u32; 3], UVec4 [u32; 4],
            I64Vec2 [i64; 2], I64Vec3 [i64; 3], U64Vec2 [u64; 2], U64Vec3 [u64; 3]
        );
    };
    ($glam:ident: $($vector:ident $array:ty),*) => {
        written_as! { $(impl for $glam::$vector as $array, |vector| vector.to_array();)* }
    };
}

vectors!(glam);
#[cfg(feature = "glam033")]
vectors!(glam033);
#[cfg(feature = "glam032")]
vectors!(glam032);
#[cfg(feature = "glam027")]
vectors!(glam027);
