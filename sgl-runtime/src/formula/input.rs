//! Reads a formula's inputs as `f64`s, and tells their types.
//!
//! Generated code calls `__sgl_put` on `&&&Leaf(&value)`. Of the traits here with that method, the
//! compiler takes the first whose type fits.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::sync::Arc;

use super::method::{Getter, HasMethods, Method};
use crate::id::Id;
use crate::storage::{Ref, Viewable};
use crate::torus::{Torus, Wraps};

/// A vector's components, and last whether an `Option` is `Some`.
pub type Scalars = [f64; 4];
pub(super) const IS_SOME: usize = 3;

/// The macro fills at most 16 on each side, and the rest are for what methods read.
pub(super) const SLOTS: usize = 24;

/// Whose value an input is. Constants count as the asker's.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Party {
    Element,
    Asker,
}

/// How a scalar is computed with. An integer has its width in bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arithmetic {
    F32,
    F64,
    Signed(u32),
    Unsigned(u32),
}

impl Arithmetic {
    pub(crate) const BOOL: Self = Self::Unsigned(1);

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Below this, an `f64` holds a coordinate exactly and can square differences of its size.
    pub(crate) fn largest_coordinate(self) -> f64 {
        if self.is_float() {
            1e150
        } else {
            (1_u64 << 52) as f64
        }
    }

    /// The least that two values can differ by.
    pub(super) fn least_step(self) -> f64 {
        match self {
            Self::F32 => 0.0_f32.next_up().into(),
            Self::F64 => 0.0_f64.next_up(),
            Self::Signed(_) | Self::Unsigned(_) => 1.0,
        }
    }

    pub(super) fn has_sign(self) -> bool {
        !matches!(self, Self::Unsigned(_))
    }

    /// The type of `abs_diff`.
    pub(super) fn unsigned(self) -> Self {
        match self {
            Self::Signed(bits) => Self::Unsigned(bits),
            other => other,
        }
    }
}

/// Which methods a version of glam has. One that it lacks could be a user's own, of any meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GlamVersion {
    WithoutGridDistances,
    Current,
}

#[derive(Clone, Copy)]
pub enum Type {
    /// Its operators and methods could mean anything.
    Unknown,
    Bool,
    Scalar(Arithmetic),
    /// An entity's id, of which only the low bits are read.
    Id,
    /// The low bits of the hash of a value of this type.
    Key(fn() -> TypeId),
    Vector(Arithmetic, usize, GlamVersion),
    /// Over this type of vector.
    Torus(&'static Type),
    Optional(&'static Type),
    /// A `Ref`, with the way to find a method of its `#[sgl::methods]`.
    View(fn(&str) -> Option<Method>),
    Function(TypeId),
}

/// A type whose operators and methods are known.
pub trait Readable {
    /// The same without references.
    type Owned: Readable + 'static;
    const TYPE: Type;
    fn scalars(&self) -> Scalars;
}

/// What can follow `as`.
pub trait Numeric {
    const TYPE: Type;
}

macro_rules! scalars {
    ($($ty:ty => $arithmetic:expr),* $(,)?) => {$(
        impl Numeric for $ty {
            const TYPE: Type = Type::Scalar($arithmetic);
        }

        impl Readable for $ty {
            type Owned = Self;
            const TYPE: Type = <Self as Numeric>::TYPE;
            #[inline(always)]
            fn scalars(&self) -> Scalars {
                [*self as f64, 0.0, 0.0, 0.0]
            }
        }
    )*};
}

macro_rules! integers {
    ($($signed:ty: $unsigned:ty),*) => {
        scalars!($($signed => Arithmetic::Signed(<$signed>::BITS), $unsigned => Arithmetic::Unsigned(<$unsigned>::BITS)),*);
    };
}

scalars!(f32 => Arithmetic::F32, f64 => Arithmetic::F64);
integers!(i8: u8, i16: u16, i32: u32, i64: u64, i128: u128, isize: usize);

impl Numeric for char {
    const TYPE: Type = Type::Unknown;
}

impl Numeric for bool {
    const TYPE: Type = Type::Unknown;
}

impl Readable for bool {
    type Owned = Self;
    const TYPE: Type = Type::Bool;
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        [f64::from(*self), 0.0, 0.0, 0.0]
    }
}

impl<E: 'static> Readable for Id<E> {
    type Owned = Self;
    const TYPE: Type = Type::Id;
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        (self.to_bits() as u32).scalars()
    }
}

impl Readable for () {
    type Owned = Self;
    const TYPE: Type = Type::Unknown;
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        [0.0; 4]
    }
}

impl<T: Readable> Readable for &T {
    type Owned = T::Owned;
    const TYPE: Type = T::TYPE;
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        T::scalars(self)
    }
}

impl<T: Readable> Readable for Option<T> {
    type Owned = Option<T::Owned>;
    const TYPE: Type = Type::Optional(&T::TYPE);
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        let mut scalars = self.as_ref().map_or([0.0; 4], T::scalars);
        scalars[IS_SOME] = f64::from(self.is_some());
        scalars
    }
}

impl<V: Wraps + Readable + 'static> Readable for Torus<V> {
    type Owned = Self;
    const TYPE: Type = Type::Torus(&V::TYPE);
    #[inline(always)]
    fn scalars(&self) -> Scalars {
        self.size().scalars()
    }
}

/// Something that a method reads of a view, to be read along with that view.
#[derive(Clone)]
pub struct FieldRead {
    pub(super) view: usize,
    pub(super) slot: usize,
    /// A [`Getter`].
    pub(super) getter: Arc<dyn Any + Send + Sync>,
}

/// The inputs of one element or one asker.
pub struct Inputs<'a> {
    pub(super) slots: [Scalars; SLOTS],
    /// Only filled once, before the formula is lowered.
    types: Option<&'a mut [Type; SLOTS]>,
    fields: &'a [FieldRead],
}

impl<'a> Inputs<'a> {
    #[inline]
    pub(super) fn new(fields: &'a [FieldRead]) -> Self {
        Self {
            slots: [[0.0; 4]; SLOTS],
            types: None,
            fields,
        }
    }

    /// The types of what `read` puts.
    pub(super) fn types_of(read: impl FnOnce(&mut Inputs<'_>)) -> [Type; SLOTS] {
        let mut types = [Type::Unknown; SLOTS];
        read(&mut Inputs {
            types: Some(&mut types),
            ..Inputs::new(&[])
        });
        types
    }

    #[inline(always)]
    pub(super) fn declare(&mut self, slot: usize, ty: Type) {
        if let Some(types) = &mut self.types {
            types[slot] = ty;
        }
    }

    /// Notes which function a path names.
    #[inline(always)]
    pub fn function<F>(&mut self, slot: usize, _: &F) {
        if let Some(types) = &mut self.types {
            types[slot] = Type::Function(typeid::of::<F>());
        }
    }

    /// Puts an input that is only read where some conditions hold.
    #[inline(always)]
    pub fn put<T: Readable>(&mut self, slot: usize, read: Option<Read<T>>) {
        self.declare(slot, T::TYPE);
        self.slots[slot] = read.map_or([0.0; 4], |read| read.0);
    }

    #[inline]
    fn view<E: Viewable>(&mut self, slot: usize, view: Ref<'_, E>, ty: Type) {
        self.declare(slot, ty);
        for field in self.fields.iter().filter(|field| field.view == slot) {
            // The compiler has checked the call, so the parameter has the argument's type.
            let getter = (field.getter.downcast_ref::<Getter<E>>())
                .expect("a method's parameter has the type of its argument");
            self.slots[field.slot] = (getter.0)(view);
        }
    }
}

/// A value that generated code wants read.
pub struct Leaf<'a, T: ?Sized>(pub &'a T);

/// What was read of a `T`.
pub struct Read<T>(pub(super) Scalars, PhantomData<T>);

pub trait ReadWithMethods {
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize);
}

impl<E: HasMethods> ReadWithMethods for &&Leaf<'_, Ref<'_, E>> {
    #[inline(always)]
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.view(slot, *self.0, Type::View(E::method));
    }
}

pub trait ReadView {
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize);
}

impl<E: Viewable> ReadView for &Leaf<'_, Ref<'_, E>> {
    #[inline(always)]
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.view(slot, *self.0, Type::View(|_| None));
    }
}

pub trait ReadValue<T: Readable> {
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize);
    fn __sgl_read(&self) -> Read<T::Owned>;
}

impl<T: Readable> ReadValue<T> for &&Leaf<'_, T> {
    #[inline(always)]
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.declare(slot, T::TYPE);
        inputs.slots[slot] = self.0.scalars();
    }

    #[inline(always)]
    fn __sgl_read(&self) -> Read<T::Owned> {
        Read(self.0.scalars(), PhantomData)
    }
}

/// Of an `Option` of any other type, it is still known whether it is `Some`.
pub trait ReadOption {
    fn __sgl_read(&self) -> Read<Option<()>>;

    #[inline(always)]
    fn __sgl_put(&self, inputs: &mut Inputs<'_>, slot: usize) {
        inputs.put(slot, Some(self.__sgl_read()));
    }
}

impl<T> ReadOption for &Leaf<'_, Option<T>> {
    #[inline(always)]
    fn __sgl_read(&self) -> Read<Option<()>> {
        Read(self.0.as_ref().map(|_| ()).scalars(), PhantomData)
    }
}

pub trait ReadOther {
    #[inline(always)]
    fn __sgl_put(&self, _: &mut Inputs<'_>, _: usize) {}

    #[inline(always)]
    fn __sgl_read(&self) -> Read<()> {
        Read([0.0; 4], PhantomData)
    }
}

impl<T: ?Sized> ReadOther for Leaf<'_, T> {}
