use crate::armies::{Soldier, Trees};
use fearless_simd::{Level, dispatch};

pub fn packets() -> impl FnMut(&[Soldier], &mut [Option<u32>]) {
    let (level, mut trees) = (Level::new(), Trees::default());
    move |soldiers, targets| {
        trees.ask(
            soldiers,
            |enemies, askers| dispatch!(level, simd => enemies.nearest(simd, askers)),
            |index, target| targets[index] = target,
        );
    }
}
