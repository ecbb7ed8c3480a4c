//! The checksum.
//!
//! Where the entity's attribute can see that `Serialize` writes each field as it is, the table is
//! hashed a column at a time, and a column of [`Plain`] data without serde. Any other entity is put
//! together and serialised, row by row.

mod plain;
mod values;

use std::mem;

use serde::Serialize;
use twox_hash::XxHash3_64;

use self::plain::Plain;
pub use self::values::{Failed, MAX_DEPTH};
use crate::support::simd::widest;

/// Data is hashed in pieces of about this many bytes, which stay in the first-level cache.
const PIECE: usize = 8_192;

#[derive(Default)]
pub struct Checksum {
    /// Of everything before what the next two fields hold.
    hash: u64,
    /// Of the names and types that serde has given, in their order.
    structure: u64,
    /// The data that serde has given.
    bytes: Vec<u8>,
    /// Where plain data is laid out.
    piece: Vec<u8>,
}

impl Checksum {
    pub(crate) fn add_bytes(&mut self, bytes: &[u8]) {
        self.hash = chain(self.hash, XxHash3_64::oneshot(bytes));
    }

    pub(crate) fn add_plain<T: Plain>(&mut self, values: &[T]) {
        let mut piece = mem::take(&mut self.piece);
        for values in values.chunks(PIECE.div_ceil(T::SIZE.max(1))) {
            let len = values.len() * T::SIZE;
            piece.resize(len.max(piece.len()), 0);
            let mut out = &mut piece[..len];
            widest(
                &values,
                &(),
                &mut out,
                #[inline(always)]
                |values, (), out, _| T::write_all(values, out),
            );
            self.add_bytes(out);
        }
        self.piece = piece;
    }

    pub(crate) fn add_serialized(
        &mut self,
        values: impl Iterator<Item = impl Serialize>,
    ) -> Result<(), Failed> {
        for value in values {
            values::write(self, &value)?;
            if self.bytes.len() >= PIECE {
                self.flush();
            }
        }
        self.flush();
        Ok(())
    }

    pub(crate) fn finish(self) -> u64 {
        self.hash
    }

    fn flush(&mut self) {
        self.hash = chain(self.hash, self.take_hash(0));
    }

    /// Hashes the structure and the data from `start` on, and removes them.
    fn take_hash(&mut self, start: usize) -> u64 {
        let data = XxHash3_64::oneshot(&self.bytes[start..]);
        self.bytes.truncate(start);
        chain(mem::take(&mut self.structure), data)
    }
}

#[inline]
fn chain(first: u64, second: u64) -> u64 {
    XxHash3_64::oneshot([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}

/// `Column(..).__sgl_hash(..)` is the inherent method for plain data, and else one of the traits'.
pub struct Column<'a, T>(pub &'a [T]);

impl<T: Plain> Column<'_, T> {
    #[inline]
    pub fn __sgl_hash(self, sum: &mut Checksum) -> Result<(), Failed> {
        sum.add_plain(self.0);
        Ok(())
    }
}

pub trait SerializedColumn {
    fn __sgl_hash(self, sum: &mut Checksum) -> Result<(), Failed>;
}

impl<T: Serialize> SerializedColumn for Column<'_, T> {
    fn __sgl_hash(self, sum: &mut Checksum) -> Result<(), Failed> {
        sum.add_serialized(self.0.iter())
    }
}

/// For an entity whose derive is some other crate's `Serialize`.
pub trait OpaqueColumn {
    fn __sgl_hash(&self, _: &mut Checksum) -> Result<(), Failed> {
        Err(Failed)
    }
}

impl<T> OpaqueColumn for Column<'_, T> {}
