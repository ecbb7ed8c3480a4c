//! Reads an input that is only compared for equality as its hash, so that one case of a condition can go by a key.
//!
//! Generated code calls `__sgl_put_key` on `&&&&Leaf(&value)`, after it has put the value in the usual way.

use std::hash::Hash;

use super::input::IS_SOME;
use super::{Inputs, Leaf, Readable, Scalars, Type};
use crate::storage::{Ref, Viewable};
use crate::support::hash;

#[inline(always)]
fn scalars_of<T: Hash + ?Sized>(key: &T) -> Scalars {
    (hash::of_key(key) as u32).scalars()
}

/// What has been read already needs no hash.
pub trait KeyIsRead {
    #[inline(always)]
    fn __sgl_put_key(&self, _: &mut Inputs<'_>, _: usize) {}
}

impl<T: Readable> KeyIsRead for &&&Leaf<'_, T> {}

/// A view has to stay one, for its methods.
impl<E: Viewable> KeyIsRead for &&&Leaf<'_, Ref<'_, E>> {}

pub trait KeyIsOptional {
    fn __sgl_put_key(&self, inputs: &mut Inputs<'_>, slot: usize);
}

impl<T: Eq + Hash> KeyIsOptional for &&Leaf<'_, Option<T>> {
    #[inline(always)]
    fn __sgl_put_key(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.declare(slot, const { Type::Optional(&Type::Key(typeid::of::<T>)) });
        inputs.slots[slot] = self.0.as_ref().map_or([0.0; 4], scalars_of);
        inputs.slots[slot][IS_SOME] = f64::from(self.0.is_some());
    }
}

pub trait KeyIsHashed {
    fn __sgl_put_key(&self, inputs: &mut Inputs<'_>, slot: usize);
}

impl<T: Eq + Hash + ?Sized> KeyIsHashed for &Leaf<'_, T> {
    #[inline(always)]
    fn __sgl_put_key(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.declare(slot, Type::Key(typeid::of::<T>));
        inputs.slots[slot] = scalars_of(self.0);
    }
}

pub trait KeyIsUnknown {
    #[inline(always)]
    fn __sgl_put_key(&self, _: &mut Inputs<'_>, _: usize) {}
}

impl<T: ?Sized> KeyIsUnknown for Leaf<'_, T> {}
