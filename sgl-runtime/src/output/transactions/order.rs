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

/// A request's key, and where the request is kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    pub key: f64,
    pub list: u32,
    pub slot: u32,
}

/// Fewer turns are sorted by comparing.
const RADIX_TURNS: usize = 1024;
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
const CELLS: u32 = 1 << (2 * DIGIT_BITS);

/// A stable sort. `spare` is scratch memory.
///
/// It cuts the keys' range into equal cells, sorts by cell in two counting passes, and compares
/// only the keys that share a cell.
pub(super) fn sort(turns: &mut [Turn], spare: &mut Vec<Turn>) {
    let by_key = |a: &Turn, b: &Turn| a.key.total_cmp(&b.key);
    if turns.is_sorted_by(|a, b| by_key(a, b).is_le()) {
        return;
    }
    if turns.len() < RADIX_TURNS {
        return turns.sort_by(by_key);
    }
    let cell = cells(turns);
    let low = |turn: &Turn| cell(turn) as usize % DIGITS;
    let high = |turn: &Turn| (cell(turn) >> DIGIT_BITS) as usize % DIGITS;
    spare.resize(turns.len(), Turn::default());
    deal(turns, spare, low);
    deal(spare, turns, high);
    for tied in turns.chunk_by_mut(|a, b| cell(a) == cell(b)) {
        if tied.len() > 1 {
            tied.sort_by(by_key);
        }
    }
}

/// Gives each key a cell below [`CELLS`]. A greater key never has an earlier cell.
fn cells(turns: &[Turn]) -> impl Fn(&Turn) -> u32 + use<> {
    let (mut least, mut greatest) = (f64::MAX, f64::MIN);
    for key in turns.iter().map(|turn| turn.key) {
        if key < least && key.is_finite() {
            least = key;
        }
        if key > greatest && key.is_finite() {
            greatest = key;
        }
    }
    let scale = f64::from(CELLS) / (greatest - least);
    move |turn| {
        if turn.key <= greatest {
            (((turn.key - least) * scale) as u32).min(CELLS - 1)
        } else {
            CELLS - 1
        }
    }
}

/// One pass of a counting sort.
fn deal(from: &[Turn], to: &mut [Turn], digit: impl Fn(&Turn) -> usize) {
    let mut places = [0_u32; DIGITS];
    from.iter().for_each(|turn| places[digit(turn)] += 1);
    let mut total = 0;
    for place in &mut places {
        total += mem::replace(place, total);
    }
    for turn in from {
        let place = &mut places[digit(turn)];
        to[*place as usize] = *turn;
        *place += 1;
    }
}
