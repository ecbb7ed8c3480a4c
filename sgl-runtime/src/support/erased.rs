//! Like `Box<dyn Any>`, for values that may borrow.

use std::any::TypeId;
use std::mem;

trait Held: Send + Sync {}
impl<T: Send + Sync> Held for T {}

pub struct Erased {
    value: Box<dyn Held>,
    shape: TypeId,
}

impl Erased {
    /// # Safety
    /// Whatever `value` borrows must outlive the result, and all that is taken out of it.
    pub unsafe fn new<T: Send + Sync>(value: T) -> Self {
        let value: Box<dyn Held + '_> = Box::new(value);
        // SAFETY: only the lifetime changes, and the caller answers for it.
        let value = unsafe { mem::transmute::<Box<dyn Held + '_>, Box<dyn Held>>(value) };
        Self {
            value,
            shape: typeid::of::<T>(),
        }
    }

    pub fn owned<T: Send + Sync + 'static>(value: T) -> Self {
        // SAFETY: it borrows nothing.
        unsafe { Self::new(value) }
    }

    /// The value, if it is a `T` apart from lifetimes.
    #[inline]
    pub fn get<T>(&self) -> Option<&T> {
        let value: *const dyn Held = &*self.value;
        // SAFETY: the type was just compared, and its lifetimes are covered by `new`.
        (self.shape == typeid::of::<T>()).then(|| unsafe { &*value.cast::<T>() })
    }
}
