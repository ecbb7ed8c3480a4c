//! Why a world could not be saved or loaded.

use std::error::Error;
use std::fmt::{self, Display};

use super::envelope::VERSION;

/// Why [`World::save`](crate::World::save) or [`World::checksum`](crate::World::checksum) failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveError {
    /// An update, a `Drop` or a `clone_from` panicked, so the world may be partly changed.
    Poisoned,
    /// The world has spawned an entity of a type that the list leaves out.
    #[non_exhaustive]
    UnlistedType {
        /// The type's name in saves.
        entity: &'static str,
    },
    /// Two types in the list have one name in saves.
    #[non_exhaustive]
    DuplicateName {
        /// That name.
        entity: &'static str,
    },
    /// A value's `Serialize` failed, or the value passes a limit of the format.
    #[non_exhaustive]
    Unserializable {
        /// The name in saves of the type that holds the value.
        entity: &'static str,
        /// The fields and variants that lead to the value, joined by dots.
        field: String,
        /// What went wrong.
        reason: String,
    },
    /// Serde wrote a value, but would not read it back, or would read it as another type.
    #[non_exhaustive]
    Unloadable {
        /// The name in saves of the type that holds the value.
        entity: &'static str,
        /// The fields and variants that lead to the value, joined by dots.
        field: String,
        /// What would go wrong.
        reason: String,
    },
}

/// Why [`World::load`](crate::World::load) failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are some other kind of file.
    NotASave,
    /// The end of the save is missing.
    CutShort,
    /// The bytes are not the ones that were saved.
    Damaged,
    /// The save is intact, but a later version of sgl wrote it in a format that this one lacks.
    #[non_exhaustive]
    NewerVersion {
        /// The save's format version.
        version: u32,
    },
    /// The save holds a type that the list leaves out.
    #[non_exhaustive]
    UnlistedType {
        /// The type's name in the save.
        entity: String,
    },
    /// Two types in the list have one name in saves.
    #[non_exhaustive]
    DuplicateName {
        /// That name.
        entity: &'static str,
    },
    /// The save is intact, but a value in it does not fit the type as the game now declares it.
    #[non_exhaustive]
    Mismatch {
        /// The name in saves of the type that holds the value.
        entity: &'static str,
        /// The fields and variants that lead to the value, joined by dots.
        field: String,
        /// How the two differ.
        reason: String,
    },
    /// Loading may need more than the [limit](crate::LoadOptions::memory_limit).
    OverMemoryLimit,
}

impl Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Poisoned => f.write_str(
                "this world cannot be saved: an earlier panic may have left it partly changed; \
                 replace it, or restore a snapshot with `clone_from`",
            ),
            Self::UnlistedType { entity } => write!(
                f,
                "the world has spawned `{entity}`, which the list of types leaves out; add it"
            ),
            Self::DuplicateName { entity } => duplicate_name(f, entity),
            Self::Unserializable {
                entity,
                field,
                reason,
            } => at_field(f, "save", entity, field, reason),
            Self::Unloadable {
                entity,
                field,
                reason,
            } => {
                let reason = format!("it would not load again: {reason}");
                at_field(f, "save", entity, field, &reason)
            }
        }
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASave => f.write_str("this is not an sgl save"),
            Self::CutShort => f.write_str("the save is cut short: its end is missing"),
            Self::Damaged => f.write_str("the save is damaged: its bytes have been changed"),
            Self::NewerVersion { version } => write!(
                f,
                "the save has format version {version}, which is newer than the version {VERSION} \
                 that this program reads"
            ),
            Self::UnlistedType { entity } => write!(
                f,
                "the save holds `{entity}`, which the list of types leaves out; add it; if it \
                 was renamed, give it `#[sgl::entity(name = {entity:?})]`; if it was removed, \
                 load with `LoadOptions::new().drop_entity({entity:?})`"
            ),
            Self::DuplicateName { entity } => duplicate_name(f, entity),
            Self::Mismatch {
                entity,
                field,
                reason,
            } => at_field(f, "load", entity, field, reason),
            Self::OverMemoryLimit => {
                f.write_str("the save needs more memory than the limit allows")
            }
        }
    }
}

fn duplicate_name(f: &mut fmt::Formatter<'_>, entity: &str) -> fmt::Result {
    write!(
        f,
        "the list of types has two that are named `{entity}` in saves; list a type once, and tell \
         different types apart with `#[sgl::entity(name = \"...\")]`"
    )
}

fn at_field(
    f: &mut fmt::Formatter<'_>,
    verb: &str,
    entity: &str,
    field: &str,
    reason: &str,
) -> fmt::Result {
    match field {
        "" => write!(f, "cannot {verb} `{entity}`: {reason}"),
        _ => write!(f, "cannot {verb} field `{field}` of `{entity}`: {reason}"),
    }
}

impl Error for SaveError {}

impl Error for LoadError {}
