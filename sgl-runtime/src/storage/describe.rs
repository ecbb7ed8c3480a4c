//! Puts an effect's values into words, for `World::explain`.

use std::any::{Any, TypeId, type_name};
use std::fmt::Debug;
use std::marker::PhantomData;

use super::effect::{IsEffect, KeyOf, OutputOf, ValueOf};
use super::effect_columns::Effects;
use crate::combine::{Fold, NoKey};

type Print<T> = fn(&T) -> String;

/// `PRINT` is the inherent constant where `T` has `Debug`, and that of [`WithoutDebug`] elsewhere.
pub struct Printer<T>(PhantomData<T>);

impl<T: Debug> Printer<T> {
    pub const PRINT: Print<T> = |value| format!("{value:?}");
}

pub trait WithoutDebug<T> {
    const PRINT: Print<T> = |_| format!("<{}>", type_name::<T>());
}

impl<T> WithoutDebug<T> for Printer<T> {}

/// One effect of an entity type.
pub trait DescribedEffect: Send + Sync {
    fn name(&self) -> &'static str;
    /// The value and the key, if `sent` is a [`Sent`] of this effect.
    fn send(&self, sent: &dyn Any) -> Option<(String, Option<String>)>;
    /// What an update would read in `row`.
    fn result(&self, effects: &Effects, row: u32) -> String;
}

/// What one send carries.
pub(crate) struct Sent<M: IsEffect> {
    pub value: ValueOf<M>,
    pub key: KeyOf<M>,
}

struct Described<M: IsEffect> {
    effect: M,
    value: Print<ValueOf<M>>,
    key: Print<KeyOf<M>>,
    result: Print<OutputOf<M>>,
}

impl<M: IsEffect> DescribedEffect for Described<M> {
    fn name(&self) -> &'static str {
        self.effect.name()
    }

    fn send(&self, sent: &dyn Any) -> Option<(String, Option<String>)> {
        let Sent::<M> { value, key } = sent.downcast_ref()?;
        let has_key = TypeId::of::<KeyOf<M>>() != TypeId::of::<NoKey>();
        Some(((self.value)(value), has_key.then(|| (self.key)(key))))
    }

    fn result(&self, effects: &Effects, row: u32) -> String {
        match effects.fold_of(&self.effect, row).finish() {
            Some(result) => (self.result)(&result),
            None => "<a sum that does not fit its type>".to_owned(),
        }
    }
}

/// The effects of one entity type, as declared.
#[derive(Default)]
pub struct DescribedEffects(pub(crate) Vec<Box<dyn DescribedEffect>>);

impl DescribedEffects {
    pub fn add<M: IsEffect>(
        &mut self,
        effect: M,
        value: Print<ValueOf<M>>,
        key: Print<KeyOf<M>>,
        result: Print<OutputOf<M>>,
    ) {
        self.0.push(Box::new(Described {
            effect,
            value,
            key,
            result,
        }));
    }
}
