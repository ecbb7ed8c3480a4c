//! An entity's state as a tree, got from its `Serialize`.

mod capture;
mod weigh;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Display};

pub use self::capture::Capture;
pub use self::weigh::heap_bytes;
use crate::catalog::AnyId;

/// How many members of a list or a map are printed.
pub const PRINTED_MEMBERS: usize = 8;

/// Values sort as a person expects within a column. `Some` and newtypes leave no trace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// There is nothing at the path that was asked for.
    Missing,
    /// `None`, a `bool` or a variant without fields.
    Word(&'static str),
    Number(Number),
    Link(AnyId),
    Text(String),
    Compound(Compound),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Compound {
    /// Empty unless it is a variant.
    pub name: &'static str,
    /// The number of members, some of which may have been left out.
    pub len: usize,
    pub members: Vec<(Key, Value)>,
    pub kind: Kind,
    /// Whether every value of this type has these members.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Struct,
    Tuple,
    List,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(Cow<'static, str>),
    Index(usize),
}

/// The way from an entity to one of its parts.
pub type Path = Vec<Key>;

pub fn path_name(path: &[Key]) -> String {
    Vec::from_iter(path.iter().map(Key::to_string)).join(".")
}

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    F32(f32),
    F64(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::F32(value) => value.into(),
            Self::F64(value) => value,
        }
    }

    pub fn is_nan(self) -> bool {
        self.to_f64().is_nan()
    }
}

/// By value, with NaN last.
impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        // Large integers that differ can round to one float.
        let exact = |number: &Self| match *number {
            Self::Integer(value) => value,
            _ => number.to_f64() as i128,
        };
        match self.to_f64().partial_cmp(&other.to_f64()) {
            Some(order) => order.then_with(|| exact(self).cmp(&exact(other))),
            None => self.is_nan().cmp(&other.is_nan()),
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

impl Value {
    pub fn members(&self) -> &[(Key, Self)] {
        match self {
            Self::Compound(compound) => &compound.members,
            _ => &[],
        }
    }

    pub fn at(&self, path: &[Key]) -> &Self {
        let Some((key, rest)) = path.split_first() else {
            return self;
        };
        let member = match key {
            Key::Index(index) => self.members().get(*index).filter(|it| it.0 == *key),
            Key::Name(_) => self.members().iter().find(|it| it.0 == *key),
        };
        member.map_or(&Self::Missing, |it| it.1.at(rest))
    }

    /// An entity's fields, with small structs and tuples taken apart: `pos.x` and `pos.y`.
    pub fn field_paths(&self) -> Vec<Path> {
        const MOST_TAKEN_APART: usize = 8;
        let mut paths = Vec::new();
        for (key, value) in self.members() {
            match value {
                Self::Compound(it) if it.is_fixed && (1..=MOST_TAKEN_APART).contains(&it.len) => {
                    let inner = value.field_paths().into_iter();
                    paths.extend(inner.map(|rest| [vec![key.clone()], rest].concat()));
                }
                _ => paths.push(vec![key.clone()]),
            }
        }
        paths
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Index(index) => write!(f, "{index}"),
        }
    }
}

/// Much as `Debug` would print the game's value. A precision applies to its floats.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Word(word) => f.write_str(word),
            Self::Number(Number::Integer(value)) => write!(f, "{value}"),
            Self::Number(Number::F32(value)) => fmt::Debug::fmt(value, f),
            Self::Number(Number::F64(value)) => fmt::Debug::fmt(value, f),
            Self::Link(id) => write!(f, "{id}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Compound(compound) => compound.fmt(f),
        }
    }
}

impl Display for Compound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match self.kind {
            Kind::Struct if !self.name.is_empty() => (" {", "}"),
            Kind::Struct | Kind::Map => ("{", "}"),
            Kind::Tuple => ("(", ")"),
            Kind::List => ("[", "]"),
        };
        write!(f, "{}{open}", self.name)?;
        let shown = &self.members[..self.members.len().min(PRINTED_MEMBERS)];
        for (at, (key, value)) in shown.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { ", " })?;
            if matches!(self.kind, Kind::Struct | Kind::Map) {
                write!(f, "{key}: ")?;
            }
            value.fmt(f)?;
        }
        if self.len > shown.len() {
            write!(f, ", and {} more", self.len - shown.len())?;
        }
        f.write_str(close)
    }
}
