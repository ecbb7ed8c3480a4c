//! One value per lane, stored as one array per word. Arrays of structs do not vectorise, and going
//! by words needs to know nothing about the type but its alignment.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use super::{HALF, LANES};

/// A whole number of aligned words.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Padded<T>(T);

/// Keeps a value's alignment from widening the words. A view has an id, but is read for its fields.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Packed<T: Copy>(pub T);

/// Words have 64 bits if both `T` and `Result`, which the lanes compute from it, have such a field.
/// Smaller words would have to be pieced together, while in larger ones a pair of `f32`s may keep
/// the compiler from vectorising.
///
/// It only ever exists behind a reference. A move would lose the words that lie where a `T` has
/// padding.
#[repr(C, align(64))]
pub struct LaneArray<T, Result = T>([MaybeUninit<Padded<T>>; LANES], PhantomData<Result>);

/// Memory for a [`LaneArray`].
pub struct Room<T, Result = T>(LaneArray<T, Result>);

impl<T, Result> Room<T, Result> {
    pub const EMPTY: Self = Self(LaneArray(
        [const { MaybeUninit::uninit() }; LANES],
        PhantomData,
    ));
}

/// Where the words of one value lie.
#[derive(Clone, Copy)]
struct Spread<Pointer> {
    start: Pointer,
    /// Both in words.
    first: usize,
    step: usize,
}

impl<T: Copy, Result> LaneArray<T, Result> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new_in(room: &mut Room<T, Result>, value: impl Fn(usize) -> T) -> &mut Self {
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
            first: lane,
            step: LANES,
        };
        let to = Spread {
            start: &raw mut value,
            first: 0,
            step: 1,
        };
        // SAFETY: there is room for `LANES` values, and `new_in` had `set` fill every lane with a `T`.
        unsafe {
            copy::<_, Result>(from, to);
            value.assume_init().0
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&mut self, lane: usize, value: T) {
        assert!(lane < LANES);
        let value = MaybeUninit::new(Padded(value));
        let from = Spread {
            start: &raw const value,
            first: 0,
            step: 1,
        };
        let to = Spread {
            start: self.0.as_mut_ptr(),
            first: lane,
            step: LANES,
        };
        // SAFETY: there is room for `LANES` values.
        unsafe { copy::<_, Result>(from, to) };
    }

    /// Exchanges the first [`HALF`] of the lanes with the rest.
    #[inline(always)]
    pub fn swap_halves(&mut self) {
        let (size, start) = (word_size::<T, Result>(), self.0.as_mut_ptr().cast::<u8>());
        for word in 0..size_of::<Padded<T>>() / size {
            // SAFETY: there are `LANES` of each word in a row, and all words of a value move alike.
            unsafe {
                let first = start.add(word * LANES * size);
                ptr::swap_nonoverlapping(first, first.add(HALF * size), HALF * size);
            }
        }
    }
}

#[inline(always)]
const fn word_size<T, Result>() -> usize {
    if align_of::<T>() >= 8 && align_of::<Result>() >= 8 {
        8
    } else {
        4
    }
}

/// # Safety
/// Each side has room for `step` values, and its `first` is below that.
#[inline(always)]
unsafe fn copy<V, Result>(from: Spread<*const V>, to: Spread<*mut V>) {
    #[inline(always)]
    unsafe fn by<Word, V>(from: Spread<*const V>, to: Spread<*mut V>) {
        let (source, target) = (from.start.cast::<Word>(), to.start.cast::<Word>());
        for word in 0..size_of::<V>() / size_of::<Word>() {
            let (read, written) = (from.first + word * from.step, to.first + word * to.step);
            // SAFETY: the caller's promise, and a word may hold any bytes.
            unsafe { target.add(written).write(source.add(read).read()) };
        }
    }
    // SAFETY: the caller's promise. A word is aligned no more strictly than `V`.
    unsafe {
        if word_size::<V, Result>() == 8 {
            by::<MaybeUninit<u64>, V>(from, to);
        } else {
            by::<MaybeUninit<u32>, V>(from, to);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<T: Copy + PartialEq + std::fmt::Debug>(value: impl Fn(usize) -> T) {
        let mut room = Room::<T>::EMPTY;
        let array = LaneArray::new_in(&mut room, &value);
        array.set(3, value(40));
        for lane in 0..LANES {
            assert_eq!(array.get(lane), value(if lane == 3 { 40 } else { lane }));
        }
        array.set(3, value(3));
        array.swap_halves();
        for lane in 0..LANES {
            assert_eq!(array.get(lane), value((lane + HALF) % LANES));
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
