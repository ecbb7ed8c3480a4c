//! Single values through the encoder and the decoder. Whole worlds are in the integration tests.

mod changes;
mod limits;
mod round_trips;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decode::Value;
use super::encode::{Encoder, Nans};
use super::fault::Fault;
use super::shape::{Code, read_shapes};
use super::wire::{Reader, put_varint};

/// The shapes, the value's code, and its data.
fn encode(value: &impl Serialize) -> Result<Vec<u8>, Fault> {
    let mut encoder = Encoder::new(Nans::Exact);
    let code = value.serialize(&mut encoder)?;
    let mut bytes = encoder.shapes.to_bytes();
    put_varint(&mut bytes, code.0.into());
    bytes.extend(encoder.out);
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    let mut input = Reader::new(bytes);
    let shapes = read_shapes(&mut input)?;
    let code = Code(input.varint()?);
    let value = T::deserialize(Value::new(&mut input, &shapes, code))?;
    assert!(input.is_empty());
    Ok(value)
}

fn reload<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, Fault> {
    decode(&encode(value).unwrap())
}
