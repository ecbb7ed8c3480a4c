//! The error that travels through serde, and collects the path to the field on its way out.

use std::fmt::{self, Display};

use super::{LoadError, SaveError};

#[derive(Debug)]
pub enum Fault {
    /// Bytes that no version of sgl wrote.
    Malformed,
    /// A value that the game's type refused to give or to take.
    Refused(Box<Refusal>),
}

#[derive(Debug)]
pub struct Refusal {
    /// Field and variant names, innermost first.
    path: Vec<String>,
    reason: String,
}

impl Fault {
    #[cold]
    pub fn refused(reason: impl Display) -> Self {
        Self::Refused(Box::new(Refusal {
            path: Vec::new(),
            reason: reason.to_string(),
        }))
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
            Self::Malformed => LoadError::Damaged,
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

    fn no_longer(what: &str, name: &str) -> Self {
        Self::refused(format_args!(
            "the save holds this {what}, but the type does not; \
             if it was renamed, give it `#[serde(alias = {name:?})]`"
        ))
        .within(name)
    }

    fn field(&self) -> String {
        let Self::Refused(refusal) = self else {
            return String::new();
        };
        let names: Vec<_> = refusal.path.iter().rev().map(String::as_str).collect();
        names.join(".")
    }
}

/// Outside an entity's own data there is no game type to refuse anything.
impl From<Fault> for LoadError {
    fn from(_: Fault) -> Self {
        Self::Damaged
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => f.write_str("the save is damaged"),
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
        Self::refused("the save has no such field; a new field needs `#[serde(default)]`")
            .within(field)
    }

    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::no_longer("field", field)
    }

    fn unknown_variant(variant: &str, _: &'static [&'static str]) -> Self {
        Self::no_longer("variant", variant)
    }
}
