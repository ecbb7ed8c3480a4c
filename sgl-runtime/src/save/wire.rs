//! The smallest pieces of the format: variable-length integers and counted strings.

use super::fault::Fault;

/// Appends `value` seven bits at a time, lowest first; a set top bit says that more follow.
#[inline]
pub fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Interleaves the signs, so that small magnitudes stay short.
#[inline]
pub fn put_signed(out: &mut Vec<u8>, value: i64) {
    put_varint(out, ((value << 1) ^ (value >> 63)) as u64);
}

#[inline]
pub fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Puts `header` before the bytes from `at` on, and returns how far those moved.
///
/// Serde tells a value's type only by writing the value, so a header is known after what it heads.
pub fn insert_varints(out: &mut Vec<u8>, at: usize, header: &[u64]) -> usize {
    let end = out.len();
    for &value in header {
        put_varint(out, value);
    }
    let inserted = out.len() - end;
    out[at..].rotate_right(inserted);
    inserted
}

/// A cursor over bytes that are not trusted. It only ever borrows from them.
#[derive(Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    /// The number of bytes left.
    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The bytes between this cursor and a `later` copy of it.
    pub fn up_to(&self, later: &Self) -> &'a [u8] {
        &self.rest[..self.rest.len() - later.rest.len()]
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(Fault::Malformed)?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8, Fault> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool, Fault> {
        match self.byte()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(Fault::Malformed),
        }
    }

    /// The zero that stands in for a value with no bytes of its own.
    pub fn padding(&mut self) -> Result<(), Fault> {
        match self.byte()? {
            0 => Ok(()),
            _ => Err(Fault::Malformed),
        }
    }

    #[inline]
    pub fn varint<T: TryFrom<u64>>(&mut self) -> Result<T, Fault> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u64::from(byte & 0x7f);
            if bits << shift >> shift != bits {
                break;
            }
            value |= bits << shift;
            if byte < 0x80 {
                return T::try_from(value).map_err(|_| Fault::Malformed);
            }
        }
        Err(Fault::Malformed)
    }

    /// A number that goes up by one at a time. One above `i64::MAX` is refused, so that counting on
    /// from a loaded one cannot overflow.
    pub fn counter(&mut self) -> Result<u64, Fault> {
        self.varint().map(i64::cast_unsigned)
    }

    #[inline]
    pub fn signed<T: TryFrom<i64>>(&mut self) -> Result<T, Fault> {
        let bits: u64 = self.varint()?;
        T::try_from((bits >> 1) as i64 ^ -((bits & 1) as i64)).map_err(|_| Fault::Malformed)
    }

    pub fn char(&mut self) -> Result<char, Fault> {
        char::from_u32(self.varint()?).ok_or(Fault::Malformed)
    }

    pub fn counted(&mut self) -> Result<&'a [u8], Fault> {
        let len = self.varint()?;
        let (head, rest) = self.rest.split_at_checked(len).ok_or(Fault::Malformed)?;
        self.rest = rest;
        Ok(head)
    }

    pub fn str(&mut self) -> Result<&'a str, Fault> {
        str::from_utf8(self.counted()?).map_err(|_| Fault::Malformed)
    }
}
