//! Checks that a call such as `.xz()` is glam's. It comes from a trait, so a user's own could have that name.
//!
//! Generated code makes the same call on an unusual vector of each version of glam. If that gives a vector, glam's
//! trait is in scope, and a call on a vector by value would be ambiguous with any other. A trait that a user has implemented
//! for all of glam's vectors at once passes too.

use std::marker::PhantomData;

use super::input::Read;
use super::{Readable, Scalars, Type};

macro_rules! specimens {
    ($($alias:ident: $glam:ident if $feature:literal,)*) => {$(
        #[cfg(feature = $feature)]
        type $alias = $glam::U16Vec3;
        #[cfg(not(feature = $feature))]
        type $alias = ();
    )*};
}

specimens! {
    Of033: glam033 if "glam033",
    Of032: glam032 if "glam032",
    Of027: glam027 if "glam027",
}

/// One for each version, or `()` where that is turned off.
#[inline(always)]
pub fn swizzle_specimens() -> (glam::U16Vec3, Of033, Of032, Of027) {
    Default::default()
}

/// What the call comes to without glam's trait. The compiler tries `&mut self` last.
pub trait NoSwizzles {
    fn xy(&mut self) {}
    fn xz(&mut self) {}
    fn yx(&mut self) {}
    fn yz(&mut self) {}
    fn zx(&mut self) {}
    fn zy(&mut self) {}
}

impl<T> NoSwizzles for T {}

/// An input that is read as a `bool` if one of the `Results` is a vector, and is otherwise unknown.
pub struct SwizzleProof<Results>(PhantomData<Results>);

impl<A, B, C, D> SwizzleProof<(A, B, C, D)> {
    #[inline(always)]
    pub fn new(_: Read<A>, _: Read<B>, _: Read<C>, _: Read<D>) -> Self {
        Self(PhantomData)
    }
}

impl<A, B, C, D> Readable for SwizzleProof<(A, B, C, D)>
where
    A: Readable + 'static,
    B: Readable + 'static,
    C: Readable + 'static,
    D: Readable + 'static,
{
    type Owned = Self;
    const TYPE: Type = match (A::TYPE, B::TYPE, C::TYPE, D::TYPE) {
        (Type::Vector(..), ..)
        | (_, Type::Vector(..), ..)
        | (.., Type::Vector(..), _)
        | (.., Type::Vector(..)) => Type::Bool,
        _ => Type::Unknown,
    };

    #[inline(always)]
    fn scalars(&self) -> Scalars {
        Scalars::default()
    }
}
