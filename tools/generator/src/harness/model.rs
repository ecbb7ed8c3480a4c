//! The combinators as the reference defines them, fed one value at a time in reference order.

use std::collections::BTreeSet;
use std::ops::Add;

use sgl::glam::Vec2;

/// What a script has put out. The model fills it in, and a tick's outcome is compared with it.
#[derive(Default)]
pub struct Output {
    pub records: Vec<String>,
    pub pairs: Vec<(u32, u32)>,
    /// By tag.
    pub effects: Vec<EffectFolds>,
}

/// An entity's effects, as an update reads them.
#[derive(Debug, PartialEq)]
pub struct Effects {
    pub total: i64,
    pub push: Vec2,
    pub most: Option<u32>,
    pub earliest: Option<u32>,
    pub closest: Option<u32>,
}

pub struct EffectFolds {
    pub total: Fold<i64, i64>,
    pub push: Fold<Vec2, Vec2>,
    pub most: Fold<u32, Option<u32>>,
    pub earliest: Fold<u32, Option<u32>>,
    pub closest: Ranking<u32, f32, Option<u32>>,
}

impl Default for EffectFolds {
    fn default() -> Self {
        Self {
            total: sum(),
            push: sum(),
            most: max(),
            earliest: first(),
            closest: argmin(),
        }
    }
}

impl EffectFolds {
    pub fn result(self) -> Effects {
        Effects {
            total: self.total.result(),
            push: self.push.result(),
            most: self.most.result(),
            earliest: self.earliest.result(),
            closest: self.closest.result(),
        }
    }
}

/// A combinator without a key: values of type `V` change a result of type `R`.
pub struct Fold<V, R> {
    result: R,
    step: fn(&mut R, V),
}

impl<V, R> Fold<V, R> {
    pub fn send(&mut self, value: V) {
        (self.step)(&mut self.result, value);
    }

    pub fn result(self) -> R {
        self.result
    }
}

fn fold<V, R>(result: R, step: fn(&mut R, V)) -> Fold<V, R> {
    Fold { result, step }
}

fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}

pub fn sum<V: Copy + Default + Add<Output = V>>() -> Fold<V, V> {
    fold(V::default(), |total, value| *total = *total + value)
}

pub fn any() -> Fold<bool, bool> {
    fold(false, |any, value| *any |= value)
}

pub fn all() -> Fold<bool, bool> {
    fold(true, |all, value| *all &= value)
}

pub fn min<V: PartialOrd + Copy>() -> Fold<V, Option<V>> {
    fold(None, |least, value| {
        if !is_nan(&value) && least.is_none_or(|least| value < least) {
            *least = Some(value);
        }
    })
}

pub fn max<V: PartialOrd + Copy>() -> Fold<V, Option<V>> {
    fold(None, |most, value| {
        if !is_nan(&value) && most.is_none_or(|most| value > most) {
            *most = Some(value);
        }
    })
}

pub use min as priority;

pub fn first<V>() -> Fold<V, Option<V>> {
    fold(None, |first, value| {
        first.get_or_insert(value);
    })
}

pub fn collect<V>() -> Fold<V, Vec<V>> {
    fold(Vec::new(), Vec::push)
}

pub fn union<V: Ord>() -> Fold<V, BTreeSet<V>> {
    fold(BTreeSet::new(), |set, value| {
        set.insert(value);
    })
}

#[derive(Default)]
pub struct Mean {
    total: f32,
    count: u32,
}

pub fn avg() -> Mean {
    Mean::default()
}

impl Mean {
    pub fn send(&mut self, value: f32) {
        self.total += value;
        self.count += 1;
    }

    pub fn result(self) -> Option<f32> {
        (self.count > 0).then(|| self.total / self.count as f32)
    }
}

pub struct Reduction<V> {
    result: Option<V>,
    join: fn(V, V) -> V,
}

pub fn reduce<V>(join: fn(V, V) -> V) -> Reduction<V> {
    Reduction { result: None, join }
}

impl<V> Reduction<V> {
    pub fn send(&mut self, value: V) {
        self.result = Some(match self.result.take() {
            Some(earlier) => (self.join)(earlier, value),
            None => value,
        });
    }

    pub fn result(self) -> Option<V> {
        self.result
    }
}

/// A combinator with a key. It keeps the best `room` values, from the best on.
pub struct Ranking<V, K, R> {
    kept: Vec<(V, K)>,
    room: usize,
    beats: fn(&K, &K) -> bool,
    finish: fn(Vec<V>) -> R,
}

impl<V, K: PartialOrd, R> Ranking<V, K, R> {
    pub fn send_by(&mut self, value: V, key: K) {
        let place = self
            .kept
            .iter()
            .position(|(_, kept)| (self.beats)(&key, kept));
        let place = place.unwrap_or(self.kept.len());
        if !is_nan(&key) && place < self.room {
            self.kept.insert(place, (value, key));
            self.kept.truncate(self.room);
        }
    }

    pub fn result(self) -> R {
        (self.finish)(self.kept.into_iter().map(|(value, _)| value).collect())
    }
}

pub fn argmin<V, K: PartialOrd>() -> Ranking<V, K, Option<V>> {
    Ranking {
        kept: Vec::new(),
        room: 1,
        beats: K::lt,
        finish: |mut kept| kept.pop(),
    }
}

pub fn argmax<V, K: PartialOrd>() -> Ranking<V, K, Option<V>> {
    Ranking {
        beats: K::gt,
        ..argmin()
    }
}

pub fn smallest<V, K: PartialOrd>(room: usize) -> Ranking<V, K, Vec<V>> {
    Ranking {
        kept: Vec::new(),
        room,
        beats: K::lt,
        finish: |kept| kept,
    }
}

pub fn largest<V, K: PartialOrd>(room: usize) -> Ranking<V, K, Vec<V>> {
    Ranking {
        beats: K::gt,
        ..smallest(room)
    }
}

/// A long list as a number that depends on its order, since printing it would take most of the time.
pub fn digest(values: &[u32]) -> u64 {
    let mix = |hash: u64, &value| {
        (hash ^ u64::from(value))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(23)
    };
    values.iter().fold(1, mix)
}
