//! One value per lane, stored as one array per word. Arrays of structs do not vectorise, and going
//! by words needs to know nothing about the type but how wide they are.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use super::{HALF, LANES};
use crate::combine::{LaneAccumulators, WideWords};

/// A whole number of aligned words.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Padded<T>(T);

/// Keeps a value's alignment from widening the words. A view has an id, but is read for its fields.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Packed<T: Copy>(pub T);

/// Picks the words of a [`LaneArray`]. Any choice is safe.
pub trait Layout {
    const WIDE: WideWords;
}

/// For a `T` that lanes compute a `Result` from. Its words have 64 bits if both have such a field.
pub struct Inputs<T, Result = T>(PhantomData<(T, Result)>);

impl<T, Result> Layout for Inputs<T, Result> {
    const WIDE: WideWords = match align_of::<T>() >= 8 {
        true => WideWords::by_alignment::<Result>(),
        false => WideWords::NONE,
    };
}

/// For the running totals of `A`.
pub struct Totals<A>(PhantomData<A>);

impl<A: LaneAccumulators> Layout for Totals<A> {
    const WIDE: WideWords = A::WIDE_WORDS;
}

/// A word that starts at some offset in a `T` has its lanes in a row, from [`LANES`] times that.
///
/// It only ever exists behind a reference. A move would lose the words that lie where a `T` has
/// padding.
#[repr(C, align(64))]
pub struct LaneArray<T, L = Inputs<T>>([MaybeUninit<Padded<T>>; LANES], PhantomData<L>);

/// Memory for a [`LaneArray`].
pub struct Room<T, L = Inputs<T>>(LaneArray<T, L>);

impl<T, L> Room<T, L> {
    pub const EMPTY: Self = Self(LaneArray(
        [const { MaybeUninit::uninit() }; LANES],
        PhantomData,
    ));
}

/// Where the words of one value lie.
#[derive(Clone, Copy)]
struct Spread<Pointer> {
    start: Pointer,
    lane: usize,
    lanes: usize,
}

impl<T: Copy, L: Layout> LaneArray<T, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new_in(room: &mut Room<T, L>, value: impl Fn(usize) -> T) -> &mut Self {
        let array = &mut room.0;
        for lane in 0..LANES {
            array.set(lane, value(lane));
        }
        array
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, lane: usize) -> T {
        assert!(lane < LANES);
        let mut value = MaybeUninit::<Padded<T>>::uninit();
        let from = Spread {
            start: self.0.as_ptr(),
            lane,
            lanes: LANES,
        };
        let to = Spread {
            start: &raw mut value,
            lane: 0,
            lanes: 1,
        };
        // SAFETY: there is room for `LANES` values, and `new_in` had `set` fill every lane with a `T`.
        unsafe {
            copy::<_, L>(from, to);
            value.assume_init().0
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&mut self, lane: usize, value: T) {
        assert!(lane < LANES);
        let value = MaybeUninit::new(Padded(value));
        let from = Spread {
            start: &raw const value,
            lane: 0,
            lanes: 1,
        };
        let to = Spread {
            start: self.0.as_mut_ptr(),
            lane,
            lanes: LANES,
        };
        // SAFETY: there is room for `LANES` values.
        unsafe { copy::<_, L>(from, to) };
    }

    /// Exchanges the first [`HALF`] of the lanes with the rest. Its words must have 32 bits.
    #[inline(always)]
    pub fn swap_halves(&mut self) {
        assert!(L::WIDE.is_none());
        let start = self.0.as_mut_ptr().cast::<MaybeUninit<u32>>();
        for word in 0..size_of::<Padded<T>>() / size_of::<u32>() {
            // SAFETY: there are `LANES` of each word in a row, and all words of a value move alike.
            unsafe {
                let first = start.add(word * LANES);
                ptr::swap_nonoverlapping(first, first.add(HALF), HALF);
            }
        }
    }
}

/// # Safety
/// Each side has room for `lanes` values, and its `lane` is below that.
#[inline(always)]
unsafe fn copy<V, L: Layout>(from: Spread<*const V>, to: Spread<*mut V>) {
    /// Copies the words that lie in these bytes of a `V`.
    #[inline(always)]
    unsafe fn by<Word, V>(from: Spread<*const V>, to: Spread<*mut V>, bytes: Range<usize>) {
        let (source, target) = (from.start.cast::<Word>(), to.start.cast::<Word>());
        for word in bytes.start / size_of::<Word>()..bytes.end / size_of::<Word>() {
            let (read, written) = (from.lane + word * from.lanes, to.lane + word * to.lanes);
            // SAFETY: the caller's promise, and a word may hold any bytes.
            unsafe { target.add(written).write(source.add(read).read()) };
        }
    }
    // SAFETY: the caller's promise. A word is aligned no more strictly than `V`.
    unsafe {
        if const { align_of::<V>() < 8 || L::WIDE.is_none() } {
            by::<MaybeUninit<u32>, V>(from, to, 0..size_of::<V>());
        } else if const { L::WIDE.covers::<V>() } {
            by::<MaybeUninit<u64>, V>(from, to, 0..size_of::<V>());
        } else {
            for offset in (0..size_of::<V>() / 8).map(|word| word * 8) {
                if L::WIDE.has(offset) {
                    by::<MaybeUninit<u64>, V>(from, to, offset..offset + 8);
                } else {
                    by::<MaybeUninit<u32>, V>(from, to, offset..offset + 8);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<T: Copy + PartialEq + std::fmt::Debug, L: Layout>(value: impl Fn(usize) -> T) {
        let mut room = Room::<T, L>::EMPTY;
        let array = LaneArray::new_in(&mut room, &value);
        array.set(3, value(40));
        for lane in 0..LANES {
            assert_eq!(array.get(lane), value(if lane == 3 { 40 } else { lane }));
        }
        if L::WIDE.is_none() {
            array.set(3, value(3));
            array.swap_halves();
            for lane in 0..LANES {
                assert_eq!(array.get(lane), value((lane + HALF) % LANES));
            }
        }
    }

    struct SecondIsWide;

    impl Layout for SecondIsWide {
        const WIDE: WideWords = WideWords::of_pair::<u64, u64>(WideWords::NONE, WideWords::ALL);
    }

    fn in_any_words<T: Copy + PartialEq + std::fmt::Debug>(value: impl Fn(usize) -> T) {
        round_trip::<T, Inputs<T>>(&value);
        round_trip::<T, Inputs<T, u32>>(&value);
        round_trip::<T, SecondIsWide>(&value);
    }

    #[test]
    fn values_of_any_layout_come_back() {
        in_any_words(|_| ());
        in_any_words(|lane| lane as u8);
        in_any_words(|lane| [lane as u8; 7]);
        in_any_words(|lane| (lane as u8, lane as f64, lane % 2 == 0));
        in_any_words(|lane| (lane % 3 == 0).then_some((lane as u128) << 90));
        in_any_words(|lane| &"a string that is long enough to cut at every lane"[lane..]);
    }
}
