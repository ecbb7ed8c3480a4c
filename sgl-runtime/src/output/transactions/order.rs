//! The order in which requests run: by ascending key, and then as they were queued.

use std::mem;

/// What may follow a request's `by`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a request's key",
    label = "this must be a primitive number, as the requests of all transactions are put in one order",
    note = "fold several keys into one number, as in `by rank as f64 + world.random::<f64>()`"
)]
pub trait RequestKey {
    fn to_f64(self) -> f64;
}

macro_rules! keys {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl RequestKey for $ty {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
keys!(
    f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

#[diagnostic::do_not_recommend]
impl<K: RequestKey + Copy> RequestKey for &K {
    #[inline(always)]
    fn to_f64(self) -> f64 {
        K::to_f64(*self)
    }
}

/// The key with one zero and one NaN, which `total_cmp` puts last.
#[inline(always)]
pub(super) fn normalised(key: impl RequestKey) -> f64 {
    let key = key.to_f64();
    if key.is_nan() {
        f64::NAN.abs()
    } else {
        key + 0.0
    }
}

/// A key's position in the queue, and the part of the keys' range that it lies in.
#[derive(Clone, Copy, Default)]
struct Entry {
    cell: u32,
    position: u32,
}

/// Fewer keys are sorted by comparing.
const RADIX_KEYS: usize = 128;
const MOST_DIGIT_BITS: u32 = 11;
/// There are about two to this power as many cells as keys, so that few keys share one.
const SPARE_BITS: u32 = 5;

/// Memory for sorting items by their keys.
#[derive(Default)]
pub(super) struct Sorter<T> {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    sorted: Vec<T>,
}

impl<T: Copy> Sorter<T> {
    /// A stable sort. Each item has one of `keys`, which are [`normalised`].
    pub fn sorted<'a>(&'a mut self, items: &'a [T], keys: &[f64]) -> &'a [T] {
        if keys.is_sorted_by(|a, b| a <= b) {
            return items;
        }
        let entries = &mut self.entries;
        entries.clear();
        if keys.len() < RADIX_KEYS {
            entries.extend((0..keys.len() as u32).map(|position| Entry { cell: 0, position }));
        } else {
            sort_by_cell(entries, &mut self.spare, keys);
        }
        let key = |entry: &Entry| &keys[entry.position as usize];
        for tied in entries.chunk_by_mut(|a, b| a.cell == b.cell) {
            if tied.len() > 1 {
                tied.sort_by(|a, b| key(a).total_cmp(key(b)));
            }
        }
        self.sorted.clear();
        (self.sorted).extend(entries.iter().map(|entry| items[entry.position as usize]));
        &self.sorted
    }
}

/// Adds an entry for each key. It cuts their range into equal cells, and sorts by cell in two stable
/// counting passes.
fn sort_by_cell(entries: &mut Vec<Entry>, spare: &mut Vec<Entry>, keys: &[f64]) {
    let bits = ((keys.len().ilog2() + 1 + SPARE_BITS) / 2).min(MOST_DIGIT_BITS);
    let cell = cells(keys, 1 << (2 * bits));
    let low = |entry: &Entry| entry.cell as usize & ((1 << bits) - 1);
    let high = |entry: &Entry| (entry.cell >> bits) as usize;
    let [lows, highs] = &mut [[0; 1 << MOST_DIGIT_BITS]; 2];
    entries.extend(keys.iter().enumerate().map(|(position, &key)| {
        let entry = Entry {
            cell: cell(key),
            position: position as u32,
        };
        lows[low(&entry)] += 1;
        highs[high(&entry)] += 1;
        entry
    }));
    spare.resize(entries.len(), Entry::default());
    deal(entries, spare, &mut lows[..1 << bits], low);
    deal(spare, entries, &mut highs[..1 << bits], high);
}

/// Gives each key one of `count` cells. A greater key never has an earlier cell.
fn cells(keys: &[f64], count: u32) -> impl Fn(f64) -> u32 + use<> {
    let (least, greatest) = finite_range(keys);
    let (scale, last) = (f64::from(count) / (greatest - least), count - 1);
    move |key| {
        if key <= greatest {
            (((key - least) * scale) as u32).min(last)
        } else {
            last
        }
    }
}

fn finite_range(keys: &[f64]) -> (f64, f64) {
    let (mut least, mut greatest) = (f64::MAX, f64::MIN);
    for &key in keys {
        // Rare, so that one key need not wait for the one before it.
        if !(key >= least && key <= greatest) && key.is_finite() {
            (least, greatest) = (least.min(key), greatest.max(key));
        }
    }
    (least, greatest)
}

/// One pass of a counting sort. `counts` has how often each digit occurs.
fn deal(from: &[Entry], to: &mut [Entry], counts: &mut [u32], digit: impl Fn(&Entry) -> usize) {
    let mut total = 0;
    for count in &mut *counts {
        total += mem::replace(count, total);
    }
    for entry in from {
        let place = &mut counts[digit(entry)];
        to[*place as usize] = *entry;
        *place += 1;
    }
}
