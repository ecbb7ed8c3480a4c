//! Hashing that gives the same numbers on every run and platform.

use std::hash::{Hash, Hasher};

/// Folds `word` into `state`, so that every bit of both affects every bit of the result.
#[inline]
pub const fn mix(state: u64, word: u64) -> u64 {
    scramble(state ^ scramble(word.wrapping_add(0x9E37_79B9_7F4A_7C15)))
}

/// The SplitMix64 finaliser.
#[inline]
const fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

pub const fn of_name(name: &str) -> u64 {
    let (bytes, mut state, mut at) = (name.as_bytes(), name.len() as u64, 0);
    while at < bytes.len() {
        state = mix(state, bytes[at] as u64);
        at += 1;
    }
    state
}

#[inline]
pub fn of_key<K: Hash + ?Sized>(key: &K) -> u64 {
    let mut hasher = KeyHasher(0x243F_6A88_85A3_08D3);
    key.hash(&mut hasher);
    hasher.finish()
}

/// One multiplication a word. A poor hash would only cost time, as keys are always compared too.
struct KeyHasher(u64);

macro_rules! words {
    ($($method:ident: $ty:ty),*) => {$(
        #[inline]
        fn $method(&mut self, word: $ty) {
            self.write_u64(word as u64);
        }
    )*};
}

impl Hasher for KeyHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9E37_79B9_7F4A_7C15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    words!(write_u8: u8, write_u16: u16, write_u32: u32, write_usize: usize);

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
