//! A `TypeId` that takes one word, for a check that is made for each asker or send.

use std::any::TypeId;
use std::ptr;

#[derive(Clone, Copy)]
pub struct TypeKey(fn() -> TypeId);

#[inline(never)]
fn id_of<T: 'static>() -> TypeId {
    TypeId::of::<T>()
}

impl TypeKey {
    #[inline(always)]
    pub fn of<T: 'static>() -> Self {
        Self(id_of::<T>)
    }

    /// Like `==`, but quick also if they differ. It may miss that two are equal.
    #[inline(always)]
    pub fn is_surely(self, other: Self) -> bool {
        ptr::fn_addr_eq(self.0, other.0)
    }

    #[cold]
    fn gives_same_id(self, other: Self) -> bool {
        self.0() == other.0()
    }
}

/// Functions at one address give one id. The compiler may also have copied a function.
impl PartialEq for TypeKey {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.is_surely(*other) || self.gives_same_id(*other)
    }
}
