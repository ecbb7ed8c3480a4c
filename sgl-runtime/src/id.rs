//! Typed handles.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU64;

/// A handle to an entity of type `E`: 8 bytes, also inside an `Option`.
///
/// A type's ids ascend in spawn order, so the lowest is the oldest entity. A world never gives an
/// id to a second entity, so a stale one finds nothing.
#[repr(transparent)]
pub struct Id<E>(NonZeroU64, PhantomData<fn() -> E>);

impl<E> Id<E> {
    /// The id as a number, which is never zero.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The id that [`to_bits`](Self::to_bits) turned into `bits`, or `None` if no id gives them.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(serial) => Some(Self(serial, PhantomData)),
            None => None,
        }
    }
}

/// A group's id is a member's id with a tag in its top byte, which says which member. So ids sort by
/// member and then by age.
const TAG_SHIFT: u32 = 56;
pub(crate) const MOST_TAGGED_SERIAL: u64 = (1 << TAG_SHIFT) - 1;
/// The tag of an id that belongs to no member.
pub(crate) const NO_MEMBER: u8 = u8::MAX;

impl<E> Id<E> {
    /// A serial that is too great for a tag gives an id that finds nothing.
    #[inline(always)]
    pub(crate) fn tagged(tag: u8, serial: u64) -> Self {
        if serial <= MOST_TAGGED_SERIAL {
            Self::tagged_in_range(tag, serial)
        } else {
            Self::tagged_in_range(NO_MEMBER, serial)
        }
    }

    #[inline(always)]
    pub(crate) fn tagged_in_range(tag: u8, serial: u64) -> Self {
        let bits = u64::from(tag) << TAG_SHIFT | serial;
        Self(
            NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX),
            PhantomData,
        )
    }

    #[inline(always)]
    pub(crate) fn tag(self) -> u8 {
        (self.to_bits() >> TAG_SHIFT) as u8
    }

    /// A group's id without its tag.
    #[inline(always)]
    pub(crate) fn serial(self) -> u64 {
        self.to_bits() & MOST_TAGGED_SERIAL
    }

    #[inline(always)]
    pub(crate) fn retyped<Other>(self) -> Id<Other> {
        Id(self.0, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn all_to_bits(ids: &[Self]) -> &[u64] {
        // SAFETY: an id is laid out as a `NonZeroU64`, and that as a `u64`.
        unsafe { std::slice::from_raw_parts(ids.as_ptr().cast(), ids.len()) }
    }
}

impl<E> Clone for Id<E> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Id<E> {}

impl<E> PartialEq for Id<E> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E> Eq for Id<E> {}

impl<E> PartialOrd for Id<E> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> Ord for Id<E> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<E> Hash for Id<E> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E> fmt::Debug for Id<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = short_type_name::<E>();
        match self.tag() {
            0 => write!(f, "{name}#{}", self.0),
            tag => write!(f, "{name}#{tag}:{}", self.serial()),
        }
    }
}

/// A type's name without its module.
pub(crate) fn short_type_name<T>() -> &'static str {
    let path = std::any::type_name::<T>();
    path.rsplit("::").next().unwrap_or(path)
}
