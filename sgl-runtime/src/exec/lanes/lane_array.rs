//! One value per lane, stored as one array per 32-bit word. Arrays of structs do not vectorise,
//! and going by words needs to know nothing about the type.

use std::mem::MaybeUninit;

use super::LANES;

/// Any four bytes, padding included.
type Word = MaybeUninit<u32>;

/// A whole number of aligned words.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Padded<T>(T);

#[repr(C, align(64))]
pub(super) struct LaneArray<T>([MaybeUninit<Padded<T>>; LANES]);

impl<T: Copy> LaneArray<T> {
    const WORDS: usize = size_of::<Padded<T>>() / size_of::<Word>();

    #[inline(always)]
    pub fn new(value: impl Fn(usize) -> T) -> Self {
        let mut array = Self([MaybeUninit::uninit(); LANES]);
        for lane in 0..LANES {
            array.set(lane, value(lane));
        }
        array
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        assert!(lane < LANES);
        let mut value = MaybeUninit::<Padded<T>>::uninit();
        let (from, to) = (
            self.0.as_ptr().cast::<Word>(),
            value.as_mut_ptr().cast::<Word>(),
        );
        // SAFETY: there are `WORDS * LANES` words, and `new` had `set` fill every lane's with a `T`.
        unsafe {
            for word in 0..Self::WORDS {
                *to.add(word) = *from.add(word * LANES + lane);
            }
            value.assume_init().0
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        assert!(lane < LANES);
        let value = Padded(value);
        let (from, to) = (
            (&raw const value).cast::<Word>(),
            self.0.as_mut_ptr().cast::<Word>(),
        );
        for word in 0..Self::WORDS {
            // SAFETY: there are `WORDS * LANES` words, and a `Word` may hold any bytes.
            unsafe { *to.add(word * LANES + lane) = *from.add(word) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<T: Copy + PartialEq + std::fmt::Debug>(value: impl Fn(usize) -> T) {
        let mut array = LaneArray::new(&value);
        array.set(3, value(40));
        for lane in 0..LANES {
            assert_eq!(array.get(lane), value(if lane == 3 { 40 } else { lane }));
        }
    }

    #[test]
    fn values_of_any_layout_come_back() {
        round_trip(|_| ());
        round_trip(|lane| lane as u8);
        round_trip(|lane| [lane as u8; 7]);
        round_trip(|lane| (lane as u8, lane as f64, lane % 2 == 0));
        round_trip(|lane| (lane % 3 == 0).then_some((lane as u128) << 90));
        round_trip(|lane| &"a string that is long enough to cut at every lane"[lane..]);
    }
}
