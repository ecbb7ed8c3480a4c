//! Single values through the encoder and the decoder. Whole worlds are in the integration tests.

mod changes;
mod limits;
mod round_trips;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decode::{Budget, Decoder};
use super::encode::Encoder;
use super::fault::Fault;
use super::shape::{Code, read_shapes};
use super::wire::{Reader, put_varint};

/// The shapes, the value's code, and its data.
fn encode(value: &impl Serialize) -> Result<Vec<u8>, Fault> {
    let mut encoder = Encoder::new();
    let code = value.serialize(&mut encoder)?;
    let mut bytes = encoder.shapes.to_bytes();
    put_varint(&mut bytes, code.0.into());
    bytes.extend(encoder.out);
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    let mut input = Reader::new(bytes);
    let shapes = read_shapes(&mut input, &mut { Budget::UNLIMITED })?;
    let code = Code(input.varint()?);
    let mut decoder = Decoder::new(input, &shapes, Budget::UNLIMITED);
    let value = T::deserialize(decoder.value(code))?;
    assert!(decoder.input.is_empty());
    Ok(value)
}

fn reload<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, Fault> {
    decode(&encode(value).unwrap())
}
