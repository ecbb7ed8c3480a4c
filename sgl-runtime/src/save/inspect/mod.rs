//! A save's contents, read without the game's types: for `World::diff`, `cargo sgl` and the inspector.

#![allow(missing_docs, reason = "users see only `Difference`")]

mod diff;
mod node;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::diff::Difference;
pub use self::node::Node;
use super::LoadError;
use super::body::Body;
pub use super::decode::Number;
use super::decode::{Budget, Decoder, Runs};
use super::fault::Fault;
pub use super::list::EachType;
use super::shape::{Code, Shape};
use super::wire::Reader;
use crate::exec::Strategy;

/// An intact save. Its entities stay encoded until they are asked for, one at a time.
pub struct Contents<'a> {
    pub game_version: u32,
    pub seed: u64,
    pub ticks: u64,
    pub forced_strategy: Option<Strategy>,
    /// In the order of their names.
    pub tables: Vec<SavedTable<'a>>,
    shapes: Vec<Shape<'a>>,
}

pub struct SavedTable<'a> {
    pub name: String,
    pub next_id: u64,
    pub rows: Vec<SavedRow<'a>>,
}

pub struct SavedRow<'a> {
    pub id: u64,
    code: Code,
    bytes: &'a [u8],
}

impl<'a> Contents<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, LoadError> {
        let body = Body::open(file, Budget::UNLIMITED)?;
        let mut tables = Vec::new();
        body.each_table(|head, decoder| {
            let mut rows = Vec::new();
            Runs::read(decoder.value(Code::LIST), |runs| {
                for &id in &head.ids {
                    let mut row = runs.next_value::<()>()?.ok_or(Fault::Malformed)?;
                    // The body is the end of the file, so what is left tells where a row lies.
                    let start = file.len() - row.decoder.input.len();
                    IgnoredAny::deserialize(row.reborrow())?;
                    let bytes = &file[start..file.len() - row.decoder.input.len()];
                    let code = row.code;
                    rows.push(SavedRow { id, code, bytes });
                }
                Ok(())
            })?;
            let mut ids = head.ids;
            ids.sort_unstable();
            let bounded = [0].iter().chain(&ids).chain([&head.next_id]);
            if !bounded.is_sorted_by(|a, b| a < b) {
                return Err(Fault::Malformed);
            }
            let (name, next_id) = (head.name.to_owned(), head.next_id);
            tables.push(SavedTable {
                name,
                next_id,
                rows,
            });
            Ok(())
        })?;
        Ok(Self {
            game_version: body.game_version,
            seed: body.settings.seed,
            ticks: body.settings.ticks,
            forced_strategy: body.settings.forced,
            tables,
            shapes: body.shapes,
        })
    }

    /// The entity in one of this save's rows.
    pub fn entity<'b>(&'b self, row: &SavedRow<'b>) -> Node<'b> {
        let mut decoder = Decoder::new(Reader::new(row.bytes), &self.shapes, Budget::UNLIMITED);
        let entity = decoder.value(row.code).node();
        entity.expect("`read` has been through these bytes")
    }
}
