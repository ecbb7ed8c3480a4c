//! What a rollback, a checksum, a save and a load cost.

use std::hint::black_box;
use std::time::{Duration, Instant};

use rollback_example::game::{Entities, Rock};
use sgl::World;
use sgl::glam::Vec2;

fn rocks(count: usize) -> World {
    let mut world = World::new();
    for index in 0..count {
        world.spawn(Rock {
            pos: Vec2::splat(index as f32),
            vel: Vec2::X,
            radius: 1.0,
        });
    }
    world
}

/// The median time of one call of each job. The jobs take turns, so that noise hits them alike.
fn medians<const N: usize>(calls: u32, mut jobs: [&mut dyn FnMut(); N]) -> [Duration; N] {
    const ROUNDS: usize = 21;
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..calls).for_each(|_| job());
            times.push(start.elapsed() / calls);
        }
    }
    times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)
}

fn main() {
    println!("entities clone_from   checksum       save       load  bytes each");
    for count in [1_000, 100_000, 1_000_000] {
        let calls = (1_000_000 / count) as u32;
        let world = rocks(count);
        let file = world.save::<Entities>().unwrap();
        let mut copy = world.clone();
        let [rollback, checksum, save, load] = medians(
            calls.div_ceil(10),
            [
                &mut || copy.clone_from(black_box(&world)),
                &mut || drop(black_box(world.checksum::<Entities>())),
                &mut || drop(black_box(world.save::<Entities>())),
                &mut || drop(black_box(World::load::<Entities>(&file))),
            ],
        );
        println!(
            "{count:>8} {rollback:>10.1?} {checksum:>10.1?} {save:>10.1?} {load:>10.1?} {:>11.1}",
            file.len() as f64 / count as f64,
        );
    }
}
