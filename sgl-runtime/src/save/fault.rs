//! The error that travels through serde, and collects the path to the field on its way out.

use std::fmt::{self, Display};

use super::{LoadError, SaveError};

#[derive(Debug)]
pub enum Fault {
    /// Bytes that no version of sgl wrote.
    Malformed,
    OverMemoryLimit,
    /// A value that the game's type refused to give or to take.
    Refused(Box<Refusal>),
}

#[derive(Debug)]
pub struct Refusal {
    /// Field and variant names, innermost first.
    path: Vec<String>,
    reason: String,
    cause: Cause,
}

/// The refusals that loading tells apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    UnknownField,
    UnknownVariant,
    MissingField,
    Other,
}

impl Fault {
    #[cold]
    pub fn refused(reason: impl Display) -> Self {
        Self::because(Cause::Other, reason)
    }

    fn because(cause: Cause, reason: impl Display) -> Self {
        Self::Refused(Box::new(Refusal {
            path: Vec::new(),
            reason: reason.to_string(),
            cause,
        }))
    }

    /// The save holds a `field` that `owner`, a struct or a variant, does not read.
    #[cold]
    pub fn removed_field(owner: &str, field: &str) -> Self {
        let renamed = no_longer("field", field);
        let reason = format_args!(
            "{renamed}; if it was removed, load with \
             `LoadOptions::new().drop_field({owner:?}, {field:?})`"
        );
        Self::because(Cause::UnknownField, reason).within(field)
    }

    pub fn cause(&self) -> Cause {
        match self {
            Self::Refused(refusal) => refusal.cause,
            _ => Cause::Other,
        }
    }

    /// Notes that the fault lies inside the field or variant `name`.
    #[cold]
    pub fn within(mut self, name: &str) -> Self {
        if let Self::Refused(refusal) = &mut self
            && !name.is_empty()
        {
            refusal.path.push(name.to_owned());
        }
        self
    }

    pub fn loading(self, entity: &'static str) -> LoadError {
        match self {
            Self::Malformed | Self::OverMemoryLimit => self.into(),
            Self::Refused(_) => LoadError::Mismatch {
                entity,
                field: self.field(),
                reason: self.to_string(),
            },
        }
    }

    pub fn saving(self, entity: &'static str) -> SaveError {
        SaveError::Unserializable {
            entity,
            field: self.field(),
            reason: self.to_string(),
        }
    }

    pub fn reading_back(self, entity: &'static str) -> SaveError {
        // The advice for an old save does not apply to one that has just been written.
        let reason = match self.cause() {
            Cause::UnknownField => "the type writes this field, but does not read it".to_owned(),
            Cause::UnknownVariant => {
                "the type writes this variant, but does not read it".to_owned()
            }
            Cause::MissingField => "the type needs this field, but does not write it".to_owned(),
            Cause::Other => self.to_string(),
        };
        SaveError::Unloadable {
            entity,
            field: self.field(),
            reason,
        }
    }

    fn field(&self) -> String {
        let Self::Refused(refusal) = self else {
            return String::new();
        };
        let names: Vec<_> = refusal.path.iter().rev().map(String::as_str).collect();
        names.join(".")
    }
}

fn no_longer(what: &str, name: &str) -> String {
    format!(
        "the save holds this {what}, but the type does not; \
         if it was renamed, give it `#[serde(alias = {name:?})]`"
    )
}

/// Outside an entity's own data there is no game type to refuse anything.
impl From<Fault> for LoadError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::OverMemoryLimit => Self::OverMemoryLimit,
            _ => Self::Damaged,
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => f.write_str("the save is damaged"),
            Self::OverMemoryLimit => LoadError::OverMemoryLimit.fmt(f),
            Self::Refused(refusal) => f.write_str(&refusal.reason),
        }
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::refused(message)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::refused(message)
    }

    fn missing_field(field: &'static str) -> Self {
        let reason = "the save has no such field; a new field needs `#[serde(default)]`";
        Self::because(Cause::MissingField, reason).within(field)
    }

    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::refused(no_longer("field", field)).within(field)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        // Only the enum of a behaviour starts so.
        if known.first() == Some(&"_Start") {
            let reason = "it was saved at a wait that cannot be found, as the behaviour has been \
                edited since; a wait survives an edit only if it keeps a name, as in `wait 30 as Resting`";
            return Self::because(Cause::UnknownVariant, reason).within(variant);
        }
        Self::because(Cause::UnknownVariant, no_longer("variant", variant)).within(variant)
    }
}
