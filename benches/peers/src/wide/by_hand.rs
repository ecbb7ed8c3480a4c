use super::{REACH, Threat};
use crate::armies::{Soldier, Trees};
use fearless_simd::{Level, dispatch};

pub fn tree_of_sums() -> impl FnMut(&[Soldier], &mut [Threat]) {
    let (level, mut trees) = (Level::new(), Trees::default());
    move |soldiers, threats| {
        trees.ask(
            soldiers,
            |enemies, askers| dispatch!(level, simd => enemies.sums_in_box(simd, askers, REACH)),
            |index, (count, sum)| threats[index] = Threat::from_sum(count as u32, sum),
        );
    }
}
