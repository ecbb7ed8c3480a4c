//! A value, with things that point into it.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// Dereferences to its value, and drops all that was derived from it before lending it mutably.
pub struct Lender<T, K> {
    derived: Link<K>,
    value: T,
}

type Link<K> = OnceLock<Box<Derived<K>>>;

/// A list that grows through a shared reference.
struct Derived<K> {
    key: (TypeId, K),
    item: Box<dyn Any + Send + Sync>,
    next: Link<K>,
}

impl<T, K: Copy + PartialEq> Lender<T, K> {
    pub const fn new(value: T) -> Self {
        Self {
            derived: OnceLock::new(),
            value,
        }
    }

    /// The `D` for `key`. It is made on the first call since the value could last be changed.
    #[inline]
    pub fn derived<D: Any + Send + Sync>(&self, key: K, make: impl Fn() -> D) -> &D {
        let (key, mut link) = ((TypeId::of::<D>(), key), &self.derived);
        loop {
            let derived = link.get_or_init(|| {
                Box::new(Derived {
                    key,
                    item: Box::new(make()),
                    next: OnceLock::new(),
                })
            });
            if derived.key == key {
                let item: *const dyn Any = &*derived.item;
                // SAFETY: the key holds the item's type.
                return unsafe { &*item.cast::<D>() };
            }
            link = &derived.next;
        }
    }
}

impl<T, K> Deref for Lender<T, K> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T, K> DerefMut for Lender<T, K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        if self.derived.get_mut().is_some() {
            forget(&mut self.derived);
        }
        &mut self.value
    }
}

#[cold]
fn forget<K>(derived: &mut Link<K>) {
    derived.take();
}
