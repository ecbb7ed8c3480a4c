//! What a save holds around the entities' own data: the world's settings and each table's ids.

use super::LoadError;
use super::decode::{Budget, Decoder};
use super::envelope;
use super::fault::Fault;
use super::shape::{Shape, read_shapes};
use super::wire::{Reader, put_signed, put_varint};
use crate::exec::Strategy;
use crate::tick::Settings;

/// The most that a row's id takes while it is loaded: in a growing list, sorted, and in the index.
const BYTES_PER_ID: usize = 48;

/// An intact save, read as far as its first table.
pub struct Body<'a> {
    pub game_version: u32,
    pub shapes: Vec<Shape<'a>>,
    pub settings: Settings,
    tables: u32,
    rest: Reader<'a>,
    budget: Budget,
}

impl<'a> Body<'a> {
    pub fn open(file: &'a [u8], mut budget: Budget) -> Result<Self, LoadError> {
        let opened = envelope::open(file)?;
        let mut rest = opened.body;
        let shapes = read_shapes(&mut rest, &mut budget)?;
        let (seed, ticks) = (rest.varint()?, rest.counter()?);
        let forced = STRATEGIES.get(usize::from(rest.byte()?));
        Ok(Self {
            game_version: opened.game_version,
            shapes,
            settings: Settings {
                seed,
                ticks,
                forced: *forced.ok_or(LoadError::Damaged)?,
            },
            tables: rest.varint()?,
            rest,
            budget,
        })
    }

    /// Calls `read_rows` for each table in turn, which must read the list of its entities.
    pub fn each_table<'de, Failure: From<Fault>>(
        &'de self,
        mut read_rows: impl FnMut(TableHead<'de>, &mut Decoder<'de>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut decoder = Decoder::new(self.rest.clone(), &self.shapes, self.budget);
        let mut previous = None;
        for _ in 0..self.tables {
            let head = TableHead::read(&mut decoder)?;
            if previous.replace(head.name) >= Some(head.name) {
                return Err(Fault::Malformed.into());
            }
            read_rows(head, &mut decoder)?;
        }
        if !decoder.input.is_empty() {
            return Err(Fault::Malformed.into());
        }
        Ok(())
    }
}

/// What stands before a table's entities.
pub struct TableHead<'a> {
    pub name: &'a str,
    pub next_id: u64,
    /// In row order.
    pub ids: Vec<u64>,
}

impl<'a> TableHead<'a> {
    fn read(decoder: &mut Decoder<'a>) -> Result<Self, Fault> {
        let input = &mut decoder.input;
        let (name, next_id) = (input.str()?, input.counter()?);
        let mut ids = Vec::new();
        let mut id = 0_u64;
        for _ in 0..input.varint::<u32>()? {
            id = id.wrapping_add_signed(input.signed()?);
            decoder.budget.spend(BYTES_PER_ID)?;
            ids.push(id);
        }
        Ok(Self { name, next_id, ids })
    }
}

pub fn put_ids(out: &mut Vec<u8>, next_id: u64, ids: impl ExactSizeIterator<Item = u64>) {
    put_varint(out, next_id);
    put_varint(out, ids.len() as u64);
    let mut previous = 0;
    for id in ids {
        put_signed(out, id.wrapping_sub(previous) as i64);
        previous = id;
    }
}

pub fn settings_bytes(settings: &Settings) -> Vec<u8> {
    let mut out = Vec::new();
    put_varint(&mut out, settings.seed);
    put_varint(&mut out, settings.ticks);
    out.push(strategy_byte(settings.forced));
    out
}

/// The forced strategy that each byte stands for.
const STRATEGIES: [Option<Strategy>; 5] = [
    None,
    Some(Strategy::Scan),
    Some(Strategy::Prune),
    Some(Strategy::Aggregate),
    Some(Strategy::Nearest),
];

/// A `match`, so that a new strategy does not compile until it has a byte.
fn strategy_byte(forced: Option<Strategy>) -> u8 {
    match forced {
        None => 0,
        Some(Strategy::Scan) => 1,
        Some(Strategy::Prune) => 2,
        Some(Strategy::Aggregate) => 3,
        Some(Strategy::Nearest) => 4,
    }
}
