//! Views of one entity's state.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;

use super::Viewable;
use crate::id::Id;

/// A `Copy` view of one entity's state: `self` in a script, a loop's element, and what `get` gives.
///
/// A `Copy` field reads as its value, any other as a shared reference. `==` compares identity.
pub struct Ref<'a, E: Viewable> {
    // Rust takes `E::View<'a>` to be invariant in `'a`. With the lifetime kept apart, two views
    // with different lifetimes can be compared or put in one `if`. The odd names keep these
    // fields from hiding the entity's own.
    __view: E::View<'static>,
    __id: Id<E>,
    __row: u32,
    __borrow: PhantomData<&'a ()>,
}

/// A mutable view of one entity's state. It has `id()`, and each field is a `&mut T`:
/// `*unit.health = 1.0`.
pub type Mut<'a, E> = <E as Viewable>::Mut<'a>;

impl<'a, E: Viewable> Ref<'a, E> {
    #[inline(always)]
    pub(crate) fn new(view: E::View<'a>, id: Id<E>, row: u32) -> Self {
        // SAFETY: only the lifetime changes, and `deref` gives it back.
        let view = unsafe { *(&raw const view).cast::<E::View<'static>>() };
        Self {
            __view: view,
            __id: id,
            __row: row,
            __borrow: PhantomData,
        }
    }

    /// The entity's id.
    #[inline(always)]
    pub fn id(&self) -> Id<E> {
        self.__id
    }

    /// The entity by value, with each field cloned.
    pub fn cloned(&self) -> E {
        E::__cloned(self)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __sgl_state(&self) -> E::Readable {
        E::READABLE
    }

    /// The row that the view was made from, in the table of its entity type. It may be another world's.
    #[inline(always)]
    pub(crate) fn row(this: &Self) -> u32 {
        this.__row
    }
}

impl<'a, E: Viewable> Deref for Ref<'a, E> {
    type Target = E::View<'a>;

    #[inline(always)]
    fn deref(&self) -> &E::View<'a> {
        // SAFETY: the view was made for `'a` or longer, and `E: Generated` lets that be shortened.
        unsafe { &*(&raw const self.__view).cast::<E::View<'a>>() }
    }
}

impl<E: Viewable> Clone for Ref<'_, E> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Viewable> Copy for Ref<'_, E> {}

/// Any two views can be compared, so `u != self` also works in a loop over several types. A group's
/// view equals its member's view of the same entity.
impl<E: Viewable, Other: Viewable> PartialEq<Ref<'_, Other>> for Ref<'_, E> {
    #[inline(always)]
    fn eq(&self, other: &Ref<'_, Other>) -> bool {
        other.__id.cast() == Some(self.__id)
    }
}

impl<E: Viewable> Eq for Ref<'_, E> {}

impl<E: Viewable> Hash for Ref<'_, E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.__id.hash(state);
    }
}

impl<E: Viewable + fmt::Debug> fmt::Debug for Ref<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cloned().fmt(f)
    }
}

/// How a view holds a field: by value or by reference.
pub struct Access<const COPY: bool>;

pub trait Reads<'a, T: 'a> {
    /// `T` or `&'a T`, both of which are covariant.
    type Field: Copy;
    fn read(stored: &'a T) -> Self::Field;
    fn borrow(field: &Self::Field) -> &T;
    fn to_owned(field: Self::Field) -> T;
}

impl<'a, T: Copy + 'a> Reads<'a, T> for Access<true> {
    type Field = T;

    #[inline(always)]
    fn read(stored: &'a T) -> T {
        *stored
    }

    #[inline(always)]
    fn borrow(field: &T) -> &T {
        field
    }

    fn to_owned(field: T) -> T {
        field
    }
}

impl<'a, T: Clone + 'a> Reads<'a, T> for Access<false> {
    type Field = &'a T;

    #[inline(always)]
    fn read(stored: &'a T) -> &'a T {
        stored
    }

    #[inline(always)]
    fn borrow<'b>(field: &'b &'a T) -> &'b T {
        field
    }

    fn to_owned(field: &'a T) -> T {
        field.clone()
    }
}
