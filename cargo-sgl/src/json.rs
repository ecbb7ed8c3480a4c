//! A save as JSON. Entities are decoded as they are written, so a large save takes little memory.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use sgl_runtime::__private::inspect::{Contents, Node, Number, SavedRow, SavedTable};

pub struct Json<T>(pub T);

impl Serialize for Json<&Contents<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let save = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("game_version", &save.game_version)?;
        map.serialize_entry("seed", &save.seed)?;
        map.serialize_entry("ticks", &save.ticks)?;
        let strategy = save.forced_strategy.map(|it| format!("{it:?}"));
        map.serialize_entry("forced_strategy", &strategy)?;
        map.serialize_entry("entities", &Within(save, &save.tables[..]))?;
        map.end()
    }
}

/// A part of a save, which needs the whole to be read.
struct Within<'a, T: ?Sized>(&'a Contents<'a>, &'a T);

impl Serialize for Within<'_, [SavedTable<'_>]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.1
                .iter()
                .map(|table| (&table.name, Within(self.0, table))),
        )
    }
}

impl Serialize for Within<'_, SavedTable<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("next_id", &self.1.next_id)?;
        map.serialize_entry("rows", &Within(self.0, &self.1.rows[..]))?;
        map.end()
    }
}

impl Serialize for Within<'_, [SavedRow<'_>]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.1.iter().map(|row| Within(self.0, row)))
    }
}

impl Serialize for Within<'_, SavedRow<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.1.id)?;
        map.serialize_entry("state", &Json(&self.0.entity(self.1)))?;
        map.end()
    }
}

impl Serialize for Json<&Node<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Node::Unit | Node::Option(None) => serializer.serialize_none(),
            Node::Bool(value) => value.serialize(serializer),
            Node::Char(value) => value.serialize(serializer),
            Node::Text(text) | Node::Variant(text, None) => text.serialize(serializer),
            Node::Number(_, number) => match *number {
                Number::Unsigned(value) => value.serialize(serializer),
                Number::Signed(value) => value.serialize(serializer),
                Number::F32(value) if value.is_finite() => value.serialize(serializer),
                Number::F64(value) if value.is_finite() => value.serialize(serializer),
                _ => serializer.collect_str(number),
            },
            Node::Option(Some(inner)) | Node::Newtype(_, inner) => {
                Json(&**inner).serialize(serializer)
            }
            Node::List(items) | Node::Tuple(_, items) => {
                serializer.collect_seq(items.iter().map(Json))
            }
            Node::Struct(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, Json(value))))
            }
            Node::Variant(name, Some(content)) => {
                serializer.collect_map([(name, Json(&**content))])
            }
            Node::Map(entries) => {
                let mut map = serializer.serialize_map(None)?;
                for (key, value) in entries {
                    map.serialize_entry(&key_text(key).map_err(S::Error::custom)?, &Json(value))?;
                }
                map.end()
            }
        }
    }
}

/// JSON's keys are strings.
fn key_text(key: &Node<'_>) -> serde_json::Result<String> {
    let text = serde_json::to_string(&Json(key))?;
    Ok(serde_json::from_str(&text).unwrap_or(text))
}
