//! Sorts short lists. Each use of the standard sort adds much more to the time of a build.

/// A stable insertion sort.
#[inline]
pub fn sort_few<T, K: PartialOrd>(items: &mut [T], key: impl Fn(&T) -> K) {
    for end in 1..items.len() {
        let mut at = end;
        while at > 0 && key(&items[at]) < key(&items[at - 1]) {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
}

/// Calls `put` with the position of each of the first `len` keys, and its position once those are sorted. No two
/// may be equal, and `N` is a multiple of 8.
///
/// Counting the keys below each one takes no branch, and so beats a real sort on a few dozen.
#[inline(always)]
pub fn by_counting<const N: usize>(
    keys: &mut [i32; N],
    len: usize,
    mut put: impl FnMut(usize, usize),
) {
    let padded = len.next_multiple_of(8);
    keys[len..padded].fill(i32::MAX);
    for (at, &key) in keys[..len].iter().enumerate() {
        let count = |rivals: &[i32; 8]| rivals.iter().map(|&it| u32::from(it < key)).sum::<u32>();
        let below: u32 = keys[..padded].as_chunks().0.iter().map(count).sum();
        put(at, below as usize);
    }
}
