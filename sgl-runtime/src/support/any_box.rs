//! A `Box<dyn Any>` whose downcast needs no virtual call, for code that runs once per asker.

use std::any::Any;

use super::type_key::TypeKey;

pub struct AnyBox {
    value: Box<dyn Any + Send + Sync>,
    key: TypeKey,
}

impl AnyBox {
    pub fn new<T: Any + Send + Sync>(value: T) -> Self {
        Self {
            value: Box::new(value),
            key: TypeKey::of::<T>(),
        }
    }

    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        let value: *const dyn Any = &*self.value;
        // SAFETY: `new` stored the key of the value's type, and it is `T`'s.
        (self.key == TypeKey::of::<T>()).then(|| unsafe { &*value.cast::<T>() })
    }

    #[inline]
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        let value: *mut dyn Any = &mut *self.value;
        // SAFETY: as in `get`.
        (self.key == TypeKey::of::<T>()).then(|| unsafe { &mut *value.cast::<T>() })
    }
}
