//! glam's vectors as inputs, for each supported version of glam.

use std::any::TypeId;

use super::lower::{Function, identify};
use super::{GlamVersion, Numeric, Readable, Scalars, Type};

macro_rules! vector {
    ($version:ident, $vector:ty, $scalar:ty, $dims:literal) => {
        impl Readable for $vector {
            type Owned = Self;
            const TYPE: Type = match <$scalar as Numeric>::TYPE {
                Type::Scalar(arithmetic) => Type::Vector(arithmetic, $dims, GlamVersion::$version),
                other => other,
            };

            #[inline(always)]
            fn scalars(&self) -> Scalars {
                let (parts, mut scalars) = (self.to_array(), [0.0; 4]);
                for at in 0..$dims {
                    scalars[at] = parts[at] as f64;
                }
                scalars
            }
        }
    };
}

macro_rules! versions {
    ($($(#[$gate:meta])* $glam:ident: $version:ident;)*) => {
        $($(#[$gate])* const _: () = {
            vector!($version, $glam::Vec3A, f32, 3);
            versions!(@types $glam $version:
                f32 => Vec2 Vec3, f64 => DVec2 DVec3, i16 => I16Vec2 I16Vec3, u16 => U16Vec2 U16Vec3,
                i32 => IVec2 IVec3, u32 => UVec2 UVec3, i64 => I64Vec2 I64Vec3, u64 => U64Vec2 U64Vec3);
        };)*

        /// The functions of the commonest vectors.
        pub(super) fn functions() -> Vec<(TypeId, Function)> {
            let mut all = Vec::new();
            $($(#[$gate])* {
                versions!(@makers all $glam: Vec2 vec2, Vec3 vec3, DVec2 dvec2, DVec3 dvec3, IVec2 ivec2, IVec3 ivec3);
                versions!(@measures all $glam: Vec2 Vec3 DVec2 DVec3);
            })*
            all
        }
    };
    (@types $glam:ident $version:ident: $($scalar:ty => $two:ident $three:ident),*) => {$(
        vector!($version, $glam::$two, $scalar, 2);
        vector!($version, $glam::$three, $scalar, 3);
    )*};
    (@makers $all:ident $glam:ident: $($vector:ident $function:ident),*) => {$(
        let meaning = Function::Vector(<$glam::$vector as Readable>::TYPE);
        $all.extend([
            identify($glam::$vector::new, meaning),
            identify($glam::$vector::splat, meaning),
            identify($glam::$function, meaning),
        ]);
    )*};
    (@measures $all:ident $glam:ident: $($vector:ident)*) => {$(
        $all.extend([
            identify($glam::$vector::distance, Function::Method("distance")),
            identify($glam::$vector::distance_squared, Function::Method("distance_squared")),
            identify($glam::$vector::length, Function::Method("length")),
            identify($glam::$vector::dot, Function::Method("dot")),
        ]);
    )*};
}

versions! {
    glam: Current;
    #[cfg(feature = "glam033")] glam033: Current;
    #[cfg(feature = "glam032")] glam032: Current;
    #[cfg(feature = "glam027")] glam027: WithoutGridDistances;
}
