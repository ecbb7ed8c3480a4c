//! What `world.get` and `world.despawn` accept in a script.

use super::Viewable;
use crate::id::Id;

#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name an entity",
    label = "this takes an `Id`, a reference to one, or an `Option` of one",
    note = "a view gives its id with `.id()`"
)]
pub trait Lookup {
    type Entity: Viewable;
    fn id(&self) -> Option<Id<Self::Entity>>;
}

#[diagnostic::do_not_recommend]
impl<E: Viewable> Lookup for Id<E> {
    type Entity = E;
    #[inline(always)]
    fn id(&self) -> Option<Id<E>> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Lookup> Lookup for &T {
    type Entity = T::Entity;
    #[inline(always)]
    fn id(&self) -> Option<Id<T::Entity>> {
        T::id(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Lookup> Lookup for Option<T> {
    type Entity = T::Entity;
    #[inline(always)]
    fn id(&self) -> Option<Id<T::Entity>> {
        self.as_ref()?.id()
    }
}
