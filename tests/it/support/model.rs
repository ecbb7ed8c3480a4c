//! What each combinator means, given the values sent in reference order.

use std::cmp::Ordering;

fn is_ordered<K: PartialOrd>(key: &K) -> bool {
    key.partial_cmp(key).is_some()
}

fn best<T, K: PartialOrd>(
    mut sent: Vec<(T, K)>,
    k: usize,
    order: fn(Ordering) -> Ordering,
) -> Vec<T> {
    sent.retain(|(_, key)| is_ordered(key));
    sent.sort_by(|a, b| order(a.1.partial_cmp(&b.1).unwrap()));
    sent.into_iter().take(k).map(|(value, _)| value).collect()
}

pub fn smallest<T, K: PartialOrd>(k: usize) -> impl Fn(Vec<(T, K)>) -> Vec<T> {
    move |sent| best(sent, k, |order| order)
}

pub fn largest<T, K: PartialOrd>(k: usize) -> impl Fn(Vec<(T, K)>) -> Vec<T> {
    move |sent| best(sent, k, Ordering::reverse)
}

pub fn argmin<T, K: PartialOrd>(sent: Vec<(T, K)>) -> Option<T> {
    smallest(1)(sent).pop()
}

pub fn argmax<T, K: PartialOrd>(sent: Vec<(T, K)>) -> Option<T> {
    largest(1)(sent).pop()
}

pub fn min<T: PartialOrd + Copy>(sent: Vec<T>) -> Option<T> {
    argmin(sent.into_iter().map(|value| (value, value)).collect())
}

pub fn max<T: PartialOrd + Copy>(sent: Vec<T>) -> Option<T> {
    argmax(sent.into_iter().map(|value| (value, value)).collect())
}

pub fn sum<T: Default + std::ops::Add<Output = T>>(sent: Vec<T>) -> T {
    sent.into_iter()
        .fold(T::default(), |total, value| total + value)
}

pub fn clamped_sum<T: Into<i128> + TryFrom<i128> + Copy>(low: T, high: T) -> impl Fn(Vec<T>) -> T {
    move |sent| {
        let total: i128 = sent.into_iter().map(Into::into).sum();
        T::try_from(total).unwrap_or(if total < 0 { low } else { high })
    }
}

/// `count` turns the number of values into what they are divided by.
pub fn avg<T, N>(count: fn(u16) -> N) -> impl Fn(Vec<T>) -> Option<T>
where
    T: Default + std::ops::Add<Output = T> + std::ops::Div<N, Output = T>,
{
    move |sent| {
        let len = u16::try_from(sent.len()).unwrap();
        (len > 0).then(|| sum(sent) / count(len))
    }
}
