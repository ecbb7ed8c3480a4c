//! What `#[sgl::methods]` tells a plan about a method, so that a formula can see through a call.

use std::any::Any;
use std::marker::PhantomData;

use super::input::{Read, Readable, Scalars};
use super::term::TermId;
use super::{Term, Type};
use crate::storage::{Ref, Viewable};

pub trait HasMethods: Viewable {
    /// `None` unless that method is one expression, apart from `let`s and early returns.
    fn method(name: &str) -> Option<Method>;
}

pub struct Method {
    pub terms: &'static [Term],
    pub result: TermId,
    pub fields: Vec<Field>,
}

/// A value that a method reads: a constant, or something of one view.
pub struct Field {
    pub(super) ty: Type,
    pub(super) safety: Safety,
    pub(super) source: Source,
}

pub(super) enum Source {
    Constant(Box<dyn FnOnce() -> Scalars>),
    View {
        parameter: usize,
        getter: Box<dyn Any + Send + Sync>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Safety {
    CannotPanic,
    MayPanic,
}

pub(super) struct Getter<E: Viewable>(pub Box<Get<E>>);

type Get<E> = dyn Fn(Ref<'_, E>) -> Scalars + Send + Sync;

impl Field {
    pub fn constant<T: Readable>(
        safety: Safety,
        read: impl FnOnce() -> Option<Read<T>> + 'static,
    ) -> Self {
        Self {
            ty: T::TYPE,
            safety,
            source: Source::Constant(Box::new(move || read().map_or([0.0; 4], |it| it.0))),
        }
    }
}

/// A method's parameter of type `T`, by its position. Generated code calls `__sgl_field` on `&&` of
/// it, and the compiler takes the first trait below if `T` really is a view.
pub struct Parameter<T>(usize, PhantomData<fn(T)>);

impl<T> Parameter<T> {
    pub fn at(position: usize) -> Self {
        Self(position, PhantomData)
    }
}

pub trait IsView<E: Viewable> {
    fn __sgl_field<T: Readable>(
        &self,
        safety: Safety,
        read: impl Fn(Ref<'_, E>) -> Option<Read<T>> + Send + Sync + 'static,
    ) -> Field;
}

impl<E: Viewable> IsView<E> for &Parameter<Ref<'_, E>> {
    fn __sgl_field<T: Readable>(
        &self,
        safety: Safety,
        read: impl Fn(Ref<'_, E>) -> Option<Read<T>> + Send + Sync + 'static,
    ) -> Field {
        let getter = Getter::<E>(Box::new(move |view| read(view).map_or([0.0; 4], |it| it.0)));
        Field {
            ty: T::TYPE,
            safety,
            source: Source::View {
                parameter: self.0,
                getter: Box::new(getter),
            },
        }
    }
}

pub trait IsNoView<T> {
    fn __sgl_field<R>(&self, _: Safety, _: impl Fn(T) -> R) -> Field {
        Field::constant::<()>(Safety::CannotPanic, || None)
    }
}

impl<T> IsNoView<T> for Parameter<T> {}
