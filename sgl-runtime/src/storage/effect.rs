//! The marker type that stands for one effect field.

use std::marker::PhantomData;

use super::Entity;
use crate::combine::Fold;

/// Stands for effect number `N` of `E`.
pub struct Effect<E, F, const N: usize> {
    name: &'static str,
    start: fn() -> F,
    entity: PhantomData<fn() -> E>,
}

impl<E, F, const N: usize> Effect<E, F, N> {
    pub const fn new(name: &'static str, start: fn() -> F) -> Self {
        Self {
            name,
            start,
            entity: PhantomData,
        }
    }

    /// A send calls this on its field's marker. On a state field's, the call does not compile.
    #[inline(always)]
    pub fn allow(self, (): ()) -> Self {
        self
    }
}

pub trait IsEffect: Send + Sync + 'static {
    type Entity: Entity;
    type Fold: Fold<Output: Send + Sync> + 'static;
    /// Its place among its entity's effects.
    const NUMBER: usize;
    fn name(&self) -> &'static str;
    fn start(&self) -> Self::Fold;
    fn copy(&self) -> Self;
}

impl<E: Entity, F: Fold<Output: Send + Sync> + 'static, const N: usize> IsEffect
    for Effect<E, F, N>
{
    type Entity = E;
    type Fold = F;
    const NUMBER: usize = N;

    fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    fn start(&self) -> F {
        (self.start)()
    }

    #[inline(always)]
    fn copy(&self) -> Self {
        Self::new(self.name, self.start)
    }
}

pub type ValueOf<M> = <<M as IsEffect>::Fold as Fold>::Value;
pub type KeyOf<M> = <<M as IsEffect>::Fold as Fold>::Key;
pub type OutputOf<M> = <<M as IsEffect>::Fold as Fold>::Output;
