//! The trait that `#[sgl::entity]` implements.

use super::{
    AnyColumns, DescribedEffects, Effects, FieldSet, OwnerColumn, Strides, Table, Vacancy,
};
#[cfg(feature = "serde")]
use crate::checksum::{Checksum, Failed};
use crate::id::Id;

/// The promise that `#[sgl::entity]` makes, and that safe code cannot.
///
/// # Safety
/// A value of `Self::View<'long>` is a valid `View<'short>`, and so for a group's `Rows`.
/// The compiler cannot be
/// asked for this, as it takes any struct with an associated type in a field to be invariant.
///
/// `__move_out` and `__move_in` only give their [`Vacancy`] each state field and its column, once.
#[diagnostic::on_unimplemented(
    message = "`Entity` cannot be implemented by hand",
    label = "only `#[sgl::entity]` can promise that views of this type are sound",
    note = "remove this impl, and put `#[sgl::entity]` on `{Self}`"
)]
pub unsafe trait Generated {}

/// A field as it is written, for a group to compare with its own.
pub struct Declaration {
    /// The field's name.
    pub field: &'static str,
    /// `None` for state.
    pub combinator: Option<&'static str>,
}

/// A struct marked `#[sgl::entity]`. Use it as a bound; only the attribute may implement it.
// The hidden items move values between the struct, its columns and its views. They are the only
// code that can name the fields, and hold no logic.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    label = "a world only holds entities",
    note = "put `#[sgl::entity]` on the struct, above its derives",
    note = "a group is not stored itself, so in its place name one of its members"
)]
pub trait Entity: Generated + Sized + Send + Sync + 'static {
    /// The type's name in saves and in the keys of random draws.
    const NAME: &'static str;

    /// One slice per state field, in row order: what [`World::columns`](crate::World::columns) gives.
    type Columns<'a>;
    /// The same as [`Self::Columns`], with mutable slices.
    type ColumnsMut<'a>: Send;
    /// See [`Mut`](crate::Mut).
    type Mut<'a>;
    /// One merged value per effect: what [`Preview::effects`](crate::Preview::effects) gives.
    type Effects;

    #[doc(hidden)]
    type Storage: Send + Sync;
    /// Each field as a value or a shared reference, and so covariant in `'a`: see [`Generated`].
    #[doc(hidden)]
    type View<'a>: Copy + Send + Sync;
    /// A marker per field that says whether it is state or which effect it is.
    #[doc(hidden)]
    type Fields;
    /// A marker per field that says whether a script may read it.
    #[doc(hidden)]
    type Readable;
    /// A slice of combined values per effect.
    #[doc(hidden)]
    type Results<'a>: Copy + Send + Sync;
    /// What `self` is in an update.
    #[doc(hidden)]
    type Updating<'a>;

    #[doc(hidden)]
    const __DECLARATIONS: &'static [Declaration];
    #[doc(hidden)]
    const NO_ROWS: Self::Storage;
    #[doc(hidden)]
    const FIELDS: Self::Fields;
    #[doc(hidden)]
    const READABLE: Self::Readable;
    /// The fields marked `#[despawn_with]`.
    #[doc(hidden)]
    const OWNER_FIELDS: &'static [&'static str] = &[];

    #[doc(hidden)]
    fn __empty_table() -> &'static Table<Self>;
    #[doc(hidden)]
    fn __any_columns(storage: &mut Self::Storage) -> &mut dyn AnyColumns;
    #[doc(hidden)]
    fn __clone_storage(storage: &mut Self::Storage, source: &Self::Storage);
    #[doc(hidden)]
    fn __push(storage: &mut Self::Storage, entity: Self);
    #[doc(hidden)]
    fn __swap_remove(storage: &mut Self::Storage, row: usize) -> Self;
    #[doc(hidden)]
    fn __view(storage: &Self::Storage, row: usize) -> Self::View<'_>;
    #[doc(hidden)]
    fn __prefetch(storage: &Self::Storage, row: usize);
    #[doc(hidden)]
    fn __cloned(view: &Self::View<'_>) -> Self;
    #[doc(hidden)]
    fn __add_strides(storage: &Self::Storage, fields: &[&str], strides: &mut Strides);
    #[doc(hidden)]
    fn __columns(storage: &Self::Storage) -> Self::Columns<'_>;
    #[doc(hidden)]
    fn __columns_mut(storage: &mut Self::Storage) -> Self::ColumnsMut<'_>;
    /// Takes the first `rows` rows off `columns`.
    #[doc(hidden)]
    fn __take<'a>(columns: &mut Self::ColumnsMut<'a>, rows: usize) -> Self::ColumnsMut<'a>;
    #[doc(hidden)]
    fn __first_mut(columns: Self::ColumnsMut<'_>, id: Id<Self>) -> Self::Mut<'_>;
    #[doc(hidden)]
    fn __move_out(columns: Self::ColumnsMut<'_>, row: &Vacancy) -> Self;
    #[doc(hidden)]
    fn __move_in(columns: Self::ColumnsMut<'_>, row: &Vacancy, entity: &Self);
    #[doc(hidden)]
    fn __each_owner_column(_: Self::Columns<'_>, _: &mut dyn FnMut(&dyn OwnerColumn)) {}
    #[doc(hidden)]
    fn __finish_effects(effects: &mut Effects, rows: usize, mentioned: &[&str]);
    #[doc(hidden)]
    fn __results(effects: &Effects) -> Self::Results<'_>;
    #[doc(hidden)]
    fn __effects_of(effects: &Effects, row: u32) -> Self::Effects;
    #[doc(hidden)]
    fn __describe_effects(list: &mut DescribedEffects);
    /// Row `at` of `columns`, which is row `row` of the table.
    #[doc(hidden)]
    fn __updating<'a, 'r: 'a>(
        columns: &'a mut Self::ColumnsMut<'_>,
        at: usize,
        results: Self::Results<'r>,
        row: usize,
    ) -> Self::Updating<'a>;
    #[doc(hidden)]
    fn __written_by(method: &str) -> FieldSet;
    #[doc(hidden)]
    fn __updating_view<'a>(updating: &'a Self::Updating<'_>) -> Self::View<'a>;
    #[doc(hidden)]
    fn __value_view(entity: &Self) -> Option<Self::View<'_>>;
    /// Fails unless the attribute has put `hash_columns!` in its place.
    #[cfg(feature = "serde")]
    #[doc(hidden)]
    fn __hash_columns(_: Self::Columns<'_>, _: &mut Checksum) -> Result<(), Failed> {
        Err(Failed)
    }
}

/// Defines [`Entity::__hash_columns`] over the given fields.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __hash_columns {
    ($($(#[$gate:meta])* $field:ident)*) => {
        #[inline]
        fn __hash_columns(
            __sgl_columns: Self::Columns<'_>,
            __sgl_sum: &mut $crate::__private::checksum::Checksum,
        ) -> ::core::result::Result<(), $crate::__private::checksum::Failed> {
            use $crate::__private::checksum::{OpaqueColumn as _, SerializedColumn as _};
            $($(#[$gate])* $crate::__private::checksum::Column(__sgl_columns.$field).__sgl_hash(__sgl_sum)?;)*
            ::core::result::Result::Ok(())
        }
    };
}

/// Without serde there are no checksums. The attribute cannot tell which features are on.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __hash_columns {
    ($($fields:tt)*) => {};
}
