//! The combinators that are arithmetic: `sum`, `saturating_sum`, `product`, `avg`, `any`, `all`.

use std::cell::Cell;

use super::numbers::{Averages, Bits, Factor, Monoid, Saturates, Summable};
use super::own_sum::{Adds, Subtotal};
use super::{Combinator, Fold, LaneFold, NoKey, Regroups, SummaryFold, WideWords};

/// How a combinator totals values of type `V`.
pub trait Arithmetic<V> {
    type Total: Monoid;
    type Lane: Monoid;
    type Output;
    fn total(value: V) -> Self::Total;
    fn lane(value: V) -> Self::Lane;
    fn to_wide(lane: Self::Lane, sends: u64) -> Option<Self::Total>;
    fn output(total: Self::Total) -> Option<Self::Output>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be multiplied",
    label = "`product` takes `f32` or `f64`"
)]
pub trait Multiplies: Copy + Send {}
impl Multiplies for f32 {}
impl Multiplies for f64 {}

macro_rules! totals {
    ($(
        $name:ident[$($generics:tt)*] $(where [$($bounds:tt)*])? ($value:ty) -> $output:ty {
            $total:ty = |$to_total:ident| $make_total:expr;
            $lane:ty = |$to_lane:ident| $make_lane:expr;
            |$narrow:pat_param, $sends:pat_param| $to_wide:expr;
            |$done:pat_param| $finish:expr;
        }
    )*) => {$(
        #[derive(Default)]
        pub struct $name;

        impl<$($generics)*> Arithmetic<$value> for $name $(where $($bounds)*)? {
            type Total = $total;
            type Lane = $lane;
            type Output = $output;
            #[inline(always)]
            fn total($to_total: $value) -> $total {
                $make_total
            }
            #[inline(always)]
            fn lane($to_lane: $value) -> $lane {
                $make_lane
            }
            #[inline]
            fn to_wide($narrow: $lane, $sends: u64) -> Option<$total> {
                $to_wide
            }
            #[inline]
            fn output($done: $total) -> Option<$output> {
                $finish
            }
        }

        impl<$($generics)*> Combinator<$output> for $name $(where $($bounds)*)? {
            type Fold = Total<Self, $value>;
            #[inline]
            fn start(self) -> Self::Fold {
                Total(Monoid::NEUTRAL)
            }
        }
    )*};
}

totals! {
    Sum[V: Summable] (V) -> V {
        V::Wide = |value| value.to_wide();
        V::Lane = |value| value.to_lane();
        |lane, sends| V::from_lane(lane, sends);
        |total| V::narrow(total);
    }
    OwnSum[V: Adds] (V) -> V {
        Subtotal<V> = |value| Subtotal(Some(value));
        Subtotal<V> = |value| Subtotal(Some(value));
        |lane, _| Some(lane);
        |total| Some(total.finish());
    }
    SaturatingSum[V: Saturates] (V) -> V {
        V::Wide = |value| value.to_wide();
        V::Lane = |value| value.to_lane();
        |lane, sends| V::from_lane(lane, sends);
        |total| Some(V::saturate(total));
    }
    Product[V: Multiplies] where [Factor<V>: Monoid] (V) -> V {
        Factor<V> = |value| Factor(value);
        Factor<V> = |value| Factor(value);
        |lane, _| Some(lane);
        |total| Some(total.0);
    }
    Avg[V: Averages] (V) -> Option<V> {
        (V::Wide, u64) = |value| (value.to_wide(), 1);
        (V::Lane, u32) = |value| (value.to_lane(), 1);
        |(lane, count), sends| V::from_lane(lane, sends).zip(u32::try_from(sends).ok().map(|_| count.into()));
        |(total, count)| Some((count > 0).then(|| V::mean(total, count)));
    }
    Any[] (bool) -> bool {
        Bits = |value| Bits(value.into());
        Bits = |value| Bits(value.into());
        |lane, _| Some(lane);
        |trues| Some(trues.0 != 0);
    }
    All[] (bool) -> bool {
        Bits = |value| Bits((!value).into());
        Bits = |value| Bits((!value).into());
        |lane, _| Some(lane);
        |falses| Some(falses.0 == 0);
    }
}

pub struct Total<C: Arithmetic<V>, V>(C::Total);

impl<C: Arithmetic<V>, V> Total<C, V> {
    pub const EMPTY: Self = Self(Monoid::NEUTRAL);
}

impl<C: Arithmetic<V>, V: Send> Regroups for Total<C, V> {
    #[inline(always)]
    fn add_total(&mut self, total: C::Total) {
        self.0 = self.0.join(total);
    }
}

impl<C: Arithmetic<V>, V> Clone for Total<C, V> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<C: Arithmetic<V>, V: Send> Fold for Total<C, V> {
    type Value = V;
    type Key = NoKey;
    type Output = C::Output;
    type Memo = C::Total;
    type Progress = ();

    const HAS_MEMO: bool = true;

    #[inline(always)]
    fn add(&mut self, value: V, _: NoKey, _: u32) {
        self.0 = self.0.join(C::total(value));
    }

    #[inline]
    fn merge(&mut self, later: &Self) {
        self.0 = self.0.join(later.0);
    }

    #[inline]
    fn finish(self) -> Option<C::Output> {
        C::output(self.0)
    }

    #[inline]
    fn memo(&self) -> C::Total {
        self.0
    }

    #[inline]
    fn recall(&mut self, memo: C::Total, _: &mut impl FnMut(u32) -> Self) {
        self.0 = memo;
    }
}

impl<C: Arithmetic<V>, V: Send> SummaryFold for Total<C, V> {
    type Summary = C::Total;

    #[inline]
    fn summary(&self) -> C::Total {
        self.0
    }

    #[inline(always)]
    fn merge_summary(&mut self, summary: &C::Total, _: &mut impl FnMut(u32) -> Self) {
        self.0 = self.0.join(*summary);
    }
}

/// What one candidate adds to a total.
pub struct Addend<C: Arithmetic<V>, V> {
    lane: Cell<C::Lane>,
    /// The optimiser knows this at each send, so the first one compiles to a move and not an addition.
    is_sent: Cell<bool>,
}

impl<C: Arithmetic<V>, V> Addend<C, V> {
    #[inline(always)]
    pub fn send(&self, value: V) {
        let lane = C::lane(value);
        self.lane.set(if self.is_sent.replace(true) {
            self.lane.get().join(lane)
        } else {
            lane
        });
    }
}

impl<C: Arithmetic<V>, V: Send> LaneFold for Total<C, V> {
    type Lane = C::Lane;
    type Sent = Addend<C, V>;
    const WIDE_WORDS: WideWords = C::Lane::WIDE_WORDS;

    fn effort() -> u32 {
        C::Lane::PARTS
    }

    #[inline(always)]
    fn empty_lane() -> C::Lane {
        Monoid::NEUTRAL
    }

    #[inline(always)]
    fn nothing_sent(masks: bool) -> Addend<C, V> {
        Addend {
            lane: Cell::new(if masks {
                Monoid::IDENTITY
            } else {
                Monoid::NEUTRAL
            }),
            is_sent: Cell::new(false),
        }
    }

    #[inline(always)]
    fn absorb(lane: C::Lane, sent: Addend<C, V>, _: u32) -> C::Lane {
        lane.join(sent.lane.get())
    }

    #[inline]
    fn memo_with(&self, lane: C::Lane, sends: u64) -> Option<C::Total> {
        C::to_wide(lane, sends).map(|total| total.join(self.0))
    }
}
