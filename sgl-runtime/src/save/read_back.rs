//! Makes sure that a new save loads, and that each value comes back as the type that it was.
//!
//! Where a type asks for what it expects, the decoder checks every step. Under `flatten`, `tag` and
//! `untagged`, serde asks what is there and takes the first type that fits. Such an entity is
//! written a second time, and the two are compared.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SaveError;
use super::body::Body;
use super::decode::{Budget, Decoder, Runs};
use super::encode::Encoder;
use super::fault::Fault;
use super::inspect::Node;
use super::list::Listed;
use super::load::read_entity;
use super::shape::Code;
use super::wire::Reader;

/// `listed` has the types of the tables in `file`, in their order. `encoder` wrote the file, so it
/// gives the same bytes again for the same value.
pub fn check(file: &[u8], listed: &[Listed], encoder: &mut Encoder) -> Result<(), SaveError> {
    let body = Body::open(file, Budget::UNLIMITED).expect("sgl has just written it");
    let mut listed = listed.iter();
    let mut name = "";
    let checked = body.each_table(|_, decoder| {
        let entity = listed.next().ok_or(Fault::Malformed)?;
        name = entity.name;
        decoder.passed_over.clear();
        (entity.read_back)(decoder, encoder)
    });
    checked.map_err(|fault| fault.reading_back(name))
}

pub fn check_rows<E: Serialize + DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    encoder: &mut Encoder,
) -> Result<(), Fault> {
    Runs::read(decoder.value(Code::LIST), |rows| {
        while let Some(mut row) = rows.next_value::<E>()? {
            let (saved_code, start) = (row.code, row.decoder.input.clone());
            row.decoder.was_asked_for_any = false;
            let entity: E = read_entity(row.reborrow())?;
            if !row.decoder.was_asked_for_any {
                continue;
            }
            encoder.out.clear();
            let new_code = entity.serialize(&mut *encoder)?;
            let saved = start.up_to(&row.decoder.input);
            if new_code == saved_code && encoder.out == saved {
                continue;
            }
            let node = |bytes, code| {
                let shapes = encoder.shapes.all();
                let mut decoder = Decoder::new(Reader::new(bytes), shapes, Budget::UNLIMITED);
                // A `HashSet` comes back in another order.
                decoder.value(code).node().map(Node::with_lists_sorted)
            };
            same_types(&node(saved, saved_code)?, &node(&encoder.out, new_code)?)?;
        }
        Ok(())
    })
}

/// Values may differ, since a type is free to reset or correct them as it loads.
fn same_types(saved: &Node<'_>, loaded: &Node<'_>) -> Result<(), Fault> {
    let each = |saved: &[Node<'_>], loaded: &[Node<'_>]| {
        let mut pairs = saved.iter().zip(loaded);
        pairs.try_for_each(|(saved, loaded)| same_types(saved, loaded))
    };
    let found = |name: &str, saved, loaded: Option<&Node<'_>>| {
        let lost = || Fault::refused(format_args!("it would be lost; {ADVICE}"));
        let checked = loaded.ok_or_else(lost).and_then(|it| same_types(saved, it));
        checked.map_err(|fault| fault.within(name))
    };
    match (saved, loaded) {
        _ if saved.type_name() != loaded.type_name() => Err(Fault::refused(format_args!(
            "it is saved as {}, and would come back as {}; {ADVICE}",
            saved.type_name(),
            loaded.type_name()
        ))),
        (Node::Struct(saved), Node::Struct(_)) => {
            (saved.iter()).try_for_each(|(name, value)| found(name, value, loaded.field(name)))
        }
        (Node::Map(saved), Node::Map(entries)) if !entries.is_empty() => {
            saved
                .iter()
                .zip(entries)
                .try_for_each(|(saved, entry)| same_types(&saved.0, &entry.0))?;
            saved.iter().try_for_each(|(key, value)| match key {
                Node::Text(name) => found(name, value, loaded.entry(key)),
                _ => loaded.entry(key).map_or(Ok(()), |it| same_types(value, it)),
            })
        }
        (Node::List(saved), Node::List(loaded))
        | (Node::Tuple(_, saved), Node::Tuple(_, loaded)) => each(saved, loaded),
        (Node::Variant(name, Some(saved)), Node::Variant(loaded_name, Some(loaded)))
            if name == loaded_name =>
        {
            found(name, saved, Some(loaded))
        }
        (Node::Option(Some(saved)), Node::Option(Some(loaded)))
        | (Node::Newtype(_, saved), Node::Newtype(_, loaded)) => same_types(saved, loaded),
        _ => Ok(()),
    }
}

const ADVICE: &str = "an `untagged` enum loads as its first variant that fits, so give it a tag";
