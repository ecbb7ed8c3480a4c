//! Serde for the ids of groups.
//!
//! One is written as text, such as `Boss#3`. Its tag would not do, since that changes with the list
//! of members.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserializer, Error, Unexpected, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::id::{Id, MOST_TAGGED_SERIAL, NO_MEMBER};
use crate::storage::{EachMember, Entity, Includes, Members, Viewable, WithMember};
use crate::support::hash::of_name;

pub struct Spelt<G>(pub Id<G>);

struct MemberName;

impl<G: Viewable> WithMember<G> for MemberName {
    type Output = &'static str;

    fn visit<M: Entity>(self, _: Id<M>) -> &'static str {
        M::NAME
    }
}

impl<G: Viewable> Serialize for Spelt<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let member = G::__members().with(self.0, MemberName).unwrap_or_default();
        serializer.collect_str(&format_args!("{member}#{}", self.0.serial()))
    }
}

impl<G> Spelt<G> {
    pub fn visitor() -> SpeltVisitor<G> {
        SpeltVisitor(PhantomData)
    }
}

struct MemberTag<'a> {
    name: &'a str,
    tag: Option<u8>,
}

impl<G: Viewable> EachMember<G> for MemberTag<'_> {
    fn visit<M: Entity>(&mut self)
    where
        G: Includes<M>,
    {
        if M::NAME == self.name {
            self.tag = Some(G::__TAG);
        }
    }
}

fn parse<G: Viewable>(text: &str) -> Option<Id<G>> {
    let (name, serial) = text.rsplit_once('#')?;
    let serial: u64 = serial.parse().ok().filter(|&it| it <= MOST_TAGGED_SERIAL)?;
    let mut member = MemberTag { name, tag: None };
    G::__members().each(&mut member);
    Some(match member.tag {
        Some(tag) => Id::tagged(tag, serial),
        None if name.is_empty() => Id::tagged(NO_MEMBER, serial),
        // The member has left. Its name keeps its ids apart from those of others that have.
        None => Id::tagged(NO_MEMBER, (serial ^ of_name(name)) & MOST_TAGGED_SERIAL),
    })
}

pub struct SpeltVisitor<G>(PhantomData<G>);

impl<'de, G: Viewable> Visitor<'de> for SpeltVisitor<G> {
    type Value = Id<G>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the id of a `{}`, such as `Member#1`", G::__NAME)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, text: D) -> Result<Id<G>, D::Error> {
        text.deserialize_str(self)
    }

    /// Some formats do not wrap a newtype at all.
    fn visit_str<Failure: Error>(self, text: &str) -> Result<Id<G>, Failure> {
        parse(text).ok_or_else(|| Failure::invalid_value(Unexpected::Str(text), &self))
    }
}
