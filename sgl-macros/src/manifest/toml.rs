//! A TOML document as a flat list of its values.

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

/// Each value outside an array, with the full path of keys to it. A table has an empty value.
pub struct Document(Vec<(Vec<String>, String)>);

impl Document {
    /// Skips what is malformed, which Cargo has reported already.
    pub fn parse(text: &str) -> Self {
        let source = Source::new(text);
        let mut events: Vec<Event> = Vec::new();
        parse_document(&source.lex().into_vec(), &mut events, &mut ());

        let (mut values, mut path) = (Vec::new(), Vec::new());
        // The length of the path to each table that is open.
        let mut tables = vec![0];
        let mut open_arrays = 0;
        for event in events {
            let (Some(raw), mut decoded) = (source.get(event), String::new()) else {
                continue;
            };
            match event.kind() {
                EventKind::ArrayOpen => open_arrays += 1,
                EventKind::ArrayClose => open_arrays -= 1,
                _ if open_arrays > 0 => {}
                EventKind::StdTableOpen | EventKind::ArrayTableOpen => {
                    tables.clear();
                    path.clear();
                }
                EventKind::StdTableClose
                | EventKind::ArrayTableClose
                | EventKind::InlineTableOpen => {
                    values.push((path.clone(), decoded));
                    tables.push(path.len());
                }
                EventKind::InlineTableClose => drop(tables.pop()),
                EventKind::SimpleKey => {
                    raw.decode_key(&mut decoded, &mut ());
                    path.push(decoded);
                }
                EventKind::Scalar => {
                    let _kind = raw.decode_scalar(&mut decoded, &mut ());
                    values.push((path.clone(), decoded));
                }
                _ => {}
            }
            if let EventKind::Scalar | EventKind::ArrayClose | EventKind::InlineTableClose =
                event.kind()
                && open_arrays == 0
            {
                path.truncate(tables.last().copied().unwrap_or(0));
            }
        }
        Self(values)
    }

    pub fn paths(&self) -> impl Iterator<Item = Vec<&str>> {
        (self.0.iter()).map(|(path, _)| path.iter().map(String::as_str).collect())
    }

    pub fn get(&self, wanted: &[&str]) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(path, _)| path == wanted)?;
        Some(value)
    }
}
