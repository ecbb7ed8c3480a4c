//! What an index knows about one entity.

use super::distance::SATURATED_SQUARE;
use super::geometry::{DIMS, Position};
use super::value::{Form, Kind, Value};

/// A loop's coordinates are *slots*: a scalar or a vector each, laid out along the axes in order.
/// This is the first axis of `slot`, unless it is not a point or there is no room left for it.
#[inline(always)]
pub(super) fn first_axis(slots: &[Kind], slot: usize) -> Option<usize> {
    let fits = |kind: Kind, used: usize| kind.is_point() && used + kind.dims <= DIMS;
    let used = slots[..slot].iter().fold(0, |used, &kind| {
        if fits(kind, used) {
            used + kind.dims
        } else {
            used
        }
    });
    fits(slots[slot], used).then_some(used)
}

#[derive(Clone, Copy)]
pub struct Element {
    pub(crate) position: Position,
    /// How many axes it uses. It is at zero on the others.
    pub(crate) axes: usize,
    pub(crate) reach: Option<f32>,
    /// If not, no index can place it, and every asker has to test it.
    pub(crate) is_indexable: bool,
    /// The hash of what is compared with `==`.
    pub(crate) key: u64,
    /// The hash of what is compared with `!=`.
    pub(crate) label: u64,
}

impl Element {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<const N: usize>(slots: [Value; N]) -> Self {
        let mut element = Self {
            position: [0.0; DIMS],
            axes: 0,
            reach: None,
            is_indexable: true,
            key: 0,
            label: 0,
        };
        let mut kinds = [Kind::UNKNOWN; N];
        for slot in 0..N {
            kinds[slot] = slots[slot].kind;
        }
        for (slot, value) in slots.iter().enumerate() {
            let Some(first) = first_axis(&kinds, slot) else {
                continue;
            };
            element.axes = first + value.kind.dims;
            for part in 0..value.kind.dims {
                element.position[first + part] = value.parts[part];
                element.is_indexable &= value.kind.number.is_indexable(value.parts[part]);
            }
        }
        element
    }

    #[inline]
    pub fn reach(mut self, reach: Value) -> Self {
        if reach.kind.form == Form::Scalar {
            let narrow = *self.reach.insert(reach.parts[0] as f32);
            // Between zero and the normal numbers, `f32` would lose more than a rounding.
            self.is_indexable &= narrow.is_normal() || reach.parts[0] == 0.0;
        }
        self
    }

    /// A reach that is squared before it is compared, so a negative one would count as positive,
    /// and a huge one as infinite.
    #[inline]
    pub fn reach_to_square(mut self, reach: Value) -> Self {
        self.is_indexable &= (0.0..=reach.kind.number.largest()).contains(&reach.parts[0]);
        self.reach(reach)
    }

    /// A reach that is given as its square.
    #[inline]
    pub fn squared_reach(mut self, mut square: Value) -> Self {
        // On an integer torus, every distance is at most this one.
        self.is_indexable &= square.parts[0] != SATURATED_SQUARE;
        square.parts[0] = square.parts[0].sqrt();
        self.reach(square)
    }

    #[inline]
    pub fn key(mut self, hash: Option<u64>) -> Self {
        self.key = join_keys(self.key, hash);
        self
    }

    #[inline]
    pub fn label(mut self, hash: Option<u64>) -> Self {
        self.label = hash.unwrap_or(0);
        self
    }
}

#[inline]
pub(super) fn join_keys(earlier: u64, hash: Option<u64>) -> u64 {
    hash.map_or(earlier, |hash| {
        earlier
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .wrapping_add(hash)
    })
}

/// Whether two sides really are equal, which their hashes cannot prove.
#[derive(Clone, Copy, Default)]
pub struct KeyMatch {
    pub key: bool,
    pub label: bool,
}
