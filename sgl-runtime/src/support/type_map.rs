//! A map from types to values of those types, quick enough to ask once per send.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};

const HINTS: usize = 64;

/// Holds at most one value per concrete type, each behind the trait object `V`.
pub struct TypeMap<V: ?Sized> {
    entries: Vec<(TypeId, Box<V>)>,
    /// Where in `entries` to look first.
    hints: [u8; HINTS],
}

impl<V: ?Sized> Default for TypeMap<V> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            hints: [0; HINTS],
        }
    }
}

impl<V: ?Sized + Any> TypeMap<V> {
    #[inline]
    pub fn position(&self, key: TypeId) -> Option<usize> {
        let hinted = usize::from(self.hints[hint_for(key)]);
        match self.entries.get(hinted) {
            Some((found, _)) if *found == key => Some(hinted),
            _ => self.search(key),
        }
    }

    #[cold]
    fn search(&self, key: TypeId) -> Option<usize> {
        self.entries.iter().position(|(found, _)| *found == key)
    }

    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        Some(self.find()?.1)
    }

    /// The same, after the value's position in [`Self::values`].
    #[inline(always)]
    pub fn find<T: Any>(&self) -> Option<(usize, &T)> {
        let at = self.position(TypeId::of::<T>())?;
        let value: *const V = &*self.entries[at].1;
        // SAFETY: `insert` files every value under the id of its own concrete type.
        Some((at, unsafe { &*value.cast::<T>() }))
    }

    #[inline]
    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        let at = self.position(TypeId::of::<T>())?;
        let value: *mut V = &mut *self.entries[at].1;
        // SAFETY: as in `get`.
        Some(unsafe { &mut *value.cast::<T>() })
    }

    /// The value of type `T`. `make` must box a `T`.
    #[inline]
    pub fn get_or_insert<T: Any>(&mut self, make: impl FnOnce() -> Box<V>) -> &mut T {
        self.entry(make).1
    }

    /// The same, after the value's position in [`Self::values`].
    #[inline(always)]
    pub fn entry<T: Any>(&mut self, make: impl FnOnce() -> Box<V>) -> (usize, &mut T) {
        let key = TypeId::of::<T>();
        let at = self
            .position(key)
            .unwrap_or_else(|| self.insert(key, make()));
        let value: *mut V = &mut *self.entries[at].1;
        // SAFETY: as in `get`.
        (at, unsafe { &mut *value.cast::<T>() })
    }

    /// The value at a [`position`](Self::position), which never changes.
    #[inline(always)]
    pub fn at_mut(&mut self, position: usize) -> &mut V {
        &mut self.entries[position].1
    }

    /// The value that has the same concrete type as `like`.
    pub fn twin_of(&self, like: &V) -> Option<&V> {
        Some(&self.entries[self.position(V::type_id(like))?].1)
    }

    /// Like [`Self::twin_of`], but adds a missing value.
    pub fn twin_or_insert(&mut self, like: &V, make: impl FnOnce() -> Box<V>) -> &mut V {
        let key = V::type_id(like);
        let at = self
            .position(key)
            .unwrap_or_else(|| self.insert(key, make()));
        &mut self.entries[at].1
    }

    #[cold]
    fn insert(&mut self, key: TypeId, value: Box<V>) -> usize {
        assert_eq!(
            V::type_id(&*value),
            key,
            "a value was filed under another type"
        );
        let at = self.entries.len();
        self.hints[hint_for(key)] = u8::try_from(at).unwrap_or(0);
        self.entries.push((key, value));
        at
    }

    /// The values in the order of insertion, which results must never depend on.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter().map(|(_, value)| &**value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().map(|(_, value)| &mut **value)
    }
}

/// A `TypeId` is already a hash, so this folds to a constant.
#[inline]
fn hint_for(key: TypeId) -> usize {
    struct LastWord(u64);
    impl Hasher for LastWord {
        #[inline]
        fn write_u64(&mut self, word: u64) {
            self.0 = word;
        }
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.first().copied().map_or(0, u64::from);
        }
        #[inline]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = LastWord(0);
    key.hash(&mut hasher);
    hasher.finish() as usize % HINTS
}
