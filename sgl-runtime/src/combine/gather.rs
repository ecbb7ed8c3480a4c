//! The combinators that keep every value: `collect` and `union`.

use std::collections::BTreeSet;

use super::{Combinator, Fold, NoKey};

pub struct Collect;
pub struct Union;

/// A collection that values are added to as they come.
#[derive(Clone)]
pub struct Gathered<C>(C);

/// Most lists are short and soon dropped, so a short one grows fourfold. That halves their allocations.
#[inline]
fn push<T>(list: &mut Vec<T>, value: T) {
    const SHORT: usize = 64;
    if list.len() == list.capacity() && list.len() < SHORT {
        list.reserve_exact(list.len() * 3);
    }
    list.push(value);
}

macro_rules! gathers {
    ($($name:ident: $collection:ident<$($bound:ident)?>, $insert:path;)*) => {$(
        impl<T: Clone + Send + Sync $(+ $bound)?> Combinator<$collection<T>> for $name {
            type Fold = Gathered<$collection<T>>;

            fn start(self) -> Self::Fold {
                Gathered($collection::new())
            }
        }

        impl<T: Clone + Send + Sync $(+ $bound)?> Fold for Gathered<$collection<T>> {
            type Value = T;
            type Key = NoKey;
            type Output = $collection<T>;
            type Progress = super::Progress;
            type Memo = ();

            // Also for a set: of two values that compare equal, it keeps the first.
            const NEEDS_ORDER: bool = true;

            #[inline]
            fn add(&mut self, value: T, _: NoKey, _: u32) {
                $insert(&mut self.0, value);
            }

            fn merge(&mut self, later: &Self) {
                self.0.extend(later.0.iter().cloned());
            }

            fn finish(self) -> Option<Self::Output> {
                Some(self.0)
            }

            fn memo(&self) {}
        }
    )*};
}

gathers! {
    Collect: Vec<>, push;
    Union: BTreeSet<Ord>, BTreeSet::insert;
}
