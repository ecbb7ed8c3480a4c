//! Two folds that only kernels use.

use super::numbers::{Bits, Monoid};
use super::total::{Arithmetic, Total};

/// Which of some outputs were reached, a bit for each.
pub type Flags = Total<Or, u32>;
/// Takes values and drops them.
pub type Ignored<V> = Total<Discard, V>;

pub struct Or;
pub struct Discard;

impl Arithmetic<u32> for Or {
    type Total = Bits;
    type Lane = Bits;
    type Output = u32;
    #[inline(always)]
    fn total(flags: u32) -> Bits {
        Bits(flags)
    }
    #[inline(always)]
    fn lane(flags: u32) -> Bits {
        Bits(flags)
    }
    #[inline]
    fn to_wide(lane: Bits, _: u64) -> Option<Bits> {
        Some(lane)
    }
    fn output(total: Bits) -> Option<u32> {
        Some(total.0)
    }
}

impl Monoid for () {
    const NEUTRAL: Self = ();
    #[inline(always)]
    fn join(self, (): ()) {}
}

impl<V> Arithmetic<V> for Discard {
    type Total = ();
    type Lane = ();
    type Output = ();
    #[inline(always)]
    fn total(_: V) {}
    #[inline(always)]
    fn lane(_: V) {}
    fn to_wide((): (), _: u64) -> Option<()> {
        Some(())
    }
    fn output((): ()) -> Option<()> {
        Some(())
    }
}
