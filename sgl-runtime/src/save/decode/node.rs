//! Reading a value without its type.

use super::compound::{Runs, Variant};
use super::{Number, Value};
use crate::save::fault::Fault;
use crate::save::inspect::Node;
use crate::save::shape::{Code, Kind, is_padded};

impl<'de> Value<'_, 'de> {
    pub fn node(mut self) -> Result<Node<'de>, Fault> {
        let number =
            |code: Code, value| Node::Number(code.description().unwrap_or_default(), value);
        if let Some(value) = self.number()? {
            return Ok(number(self.code, value));
        }
        let input = &mut self.decoder.input;
        Ok(match self.code {
            Code::BOOL => Node::Bool(input.flag()?),
            Code::CHAR => Node::Char(input.char()?),
            Code::STRING => Node::Text(input.str()?),
            Code::BYTES => {
                let byte = |&byte: &u8| number(Code::U8, Number::Unsigned(byte.into()));
                Node::List(input.counted()?.iter().map(byte).collect())
            }
            Code::UNIT => input.padding().map(|()| Node::Unit)?,
            Code::OPTION => Node::Option(match Code(input.varint()?) {
                Code::NONE => None,
                code => Some(self.nested(code, 0)?.node()?.into()),
            }),
            Code::LIST => Node::List(self.list_nodes()?),
            Code::MAP => Node::Map(self.map_nodes()?),
            Code::ENUM => {
                let variant = Variant::read(self, "")?;
                let shape = variant.shape;
                let content = match shape.members[..] {
                    [] => None,
                    _ => Some(variant.content(|content| content.node())?.into()),
                };
                Node::Variant(shape.name, content)
            }
            _ => self.record_node()?,
        })
    }

    fn list_nodes(self) -> Result<Vec<Node<'de>>, Fault> {
        Runs::read(self, |runs| {
            let mut elements = Vec::new();
            while let Some(element) = runs.next_value::<Node<'_>>()? {
                elements.push(element.node()?);
            }
            Ok(elements)
        })
    }

    fn map_nodes(self) -> Result<Vec<(Node<'de>, Node<'de>)>, Fault> {
        Runs::read(self, |runs| {
            let mut entries = Vec::new();
            while let Some(key) = runs.next_key_value::<Node<'_>>()? {
                entries.push((key.node()?, runs.value_of_key::<Node<'_>>()?.node()?));
            }
            entries.sort();
            Ok(entries)
        })
    }

    fn record_node(mut self) -> Result<Node<'de>, Fault> {
        let shape = self.shape(self.code).ok_or(Fault::Malformed)?;
        let mut values = Vec::new();
        for member in &shape.members {
            values.push(self.nested(member.code, 0)?.node()?);
        }
        if is_padded(&shape.members) {
            self.decoder.input.padding()?;
        }
        let names = shape.members.iter().map(|member| member.name);
        match shape.kind {
            Kind::Struct => Ok(Node::Struct(names.zip(values).collect())),
            Kind::Tuple => Ok(Node::Tuple(shape.name, values)),
            Kind::Newtype => Ok(Node::Newtype(shape.name, values.remove(0).into())),
            Kind::Variant => Err(Fault::Malformed),
        }
    }
}
