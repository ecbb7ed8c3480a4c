//! A saved value as a tree. Two are equal where their checksums would be.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use crate::save::decode::{Number, describe};
use crate::save::shape::{Code, Kind};

/// How many elements of a list or a map are printed.
const SHOWN: usize = 12;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node<'a> {
    Unit,
    Bool(bool),
    /// The type, as a message speaks of it, and the value.
    Number(&'static str, Number),
    Char(char),
    Text(&'a str),
    Option(Option<Box<Self>>),
    List(Vec<Self>),
    /// Sorted by key.
    Map(Vec<(Self, Self)>),
    Struct(Vec<(&'a str, Self)>),
    /// The name is empty unless it is a tuple struct.
    Tuple(&'a str, Vec<Self>),
    Newtype(&'a str, Box<Self>),
    Variant(&'a str, Option<Box<Self>>),
}

impl<'a> Node<'a> {
    /// A struct's field.
    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else {
            return None;
        };
        let found = fields.iter().find(|field| field.0 == name);
        found.map(|(_, value)| value)
    }

    /// A map's value.
    pub(crate) fn entry(&self, key: &Self) -> Option<&Self> {
        let Self::Map(entries) = self else {
            return None;
        };
        let at = entries.binary_search_by(|entry| entry.0.cmp(key)).ok()?;
        Some(&entries[at].1)
    }

    /// How a message speaks of the type.
    pub(crate) fn type_name(&self) -> String {
        let code = match self {
            Self::Number(name, _) => return (*name).to_owned(),
            Self::Struct(_) => return describe(Kind::Struct, ""),
            Self::Tuple(name, _) => return describe(Kind::Tuple, name),
            Self::Newtype(name, _) => return describe(Kind::Newtype, name),
            Self::Unit => Code::UNIT,
            Self::Bool(_) => Code::BOOL,
            Self::Char(_) => Code::CHAR,
            Self::Text(_) => Code::STRING,
            Self::Option(_) => Code::OPTION,
            Self::List(_) => Code::LIST,
            Self::Map(_) => Code::MAP,
            Self::Variant(..) => Code::ENUM,
        };
        code.description().unwrap_or_default().to_owned()
    }

    /// The same value whatever order its lists had, at any depth.
    pub(crate) fn with_lists_sorted(mut self) -> Self {
        self.sort_lists();
        self
    }

    fn sort_lists(&mut self) {
        match self {
            Self::List(elements) => {
                elements.iter_mut().for_each(Self::sort_lists);
                elements.sort();
            }
            Self::Map(entries) => entries.iter_mut().for_each(|entry| entry.1.sort_lists()),
            Self::Struct(fields) => fields.iter_mut().for_each(|field| field.1.sort_lists()),
            Self::Tuple(_, members) => members.iter_mut().for_each(Self::sort_lists),
            Self::Option(Some(inner)) | Self::Newtype(_, inner) | Self::Variant(_, Some(inner)) => {
                inner.sort_lists();
            }
            _ => {}
        }
    }
}

/// Much as `Debug` would print the game's value.
impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(_, value) => value.fmt(f),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(value)) => write!(f, "Some({value})"),
            Self::List(elements) => write!(f, "[{}]", abridged(elements.iter())),
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{key}: {value}"));
                write!(f, "{{{}}}", abridged(entries))
            }
            Self::Struct(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name}: {value}"));
                write!(f, "{{ {} }}", Vec::from_iter(fields).join(", "))
            }
            Self::Tuple(name, members) => write!(f, "{name}({})", abridged(members.iter())),
            Self::Newtype(name, value) => write!(f, "{name}({value})"),
            Self::Variant(name, None) => f.write_str(name),
            Self::Variant(name, Some(content)) => match **content {
                Self::Struct(_) => write!(f, "{name} {content}"),
                Self::Tuple("", _) => write!(f, "{name}{content}"),
                _ => write!(f, "{name}({content})"),
            },
        }
    }
}

fn abridged(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let hidden = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).map(|item| item.to_string());
    let rest = (hidden > 0).then(|| format!("and {hidden} more"));
    Vec::from_iter(shown.chain(rest)).join(", ")
}

/// Within a type, by value. The two zeros are equal, and so are all NaNs.
impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let floats = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
        let rank = |number: &Self| match number {
            Self::Unsigned(_) => 0,
            Self::Signed(_) => 1,
            Self::F32(_) => 2,
            Self::F64(_) => 3,
        };
        match (*self, *other) {
            (Self::Unsigned(a), Self::Unsigned(b)) => a.cmp(&b),
            (Self::Signed(a), Self::Signed(b)) => a.cmp(&b),
            (Self::F32(a), Self::F32(b)) => floats(a.into(), b.into()),
            (Self::F64(a), Self::F64(b)) => floats(a, b),
            _ => rank(self).cmp(&rank(other)),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
