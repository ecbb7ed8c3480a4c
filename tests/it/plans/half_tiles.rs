//! With AVX2, each half of a tile is spared the candidates that only the other needs.

use std::env;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use sgl::glam::Vec2;
use sgl::{Strategy, sgl};

use crate::support::{Rng, assert_same, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
struct Fish {
    pos: Vec2,
    sight: f32,
    school: u8,
    weight: i64,
}

static PAIRS: AtomicU64 = AtomicU64::new(0);

fn tally(_: Vec2, _: Vec2) -> bool {
    PAIRS.fetch_add(1, Ordering::Relaxed);
    true
}

sgl! {
    script weigh() for Fish {
        accum count: u32 with sum, weight: i64 with sum over f in Fish {
            if tally(self.pos, f.pos)
                && f.school != self.school
                && self.pos.distance(f.pos) < self.sight
            {
                count <- 1;
                weight <- f.weight;
            }
        }
        world.emit((count, weight));
    }
}

#[test]
fn halves_find_all_that_a_plain_loop_does_in_fewer_pairs() {
    let level = sgl::__private::simd_level();
    if level == "avx512" {
        // A process picks its level once.
        let output = Command::new(env::current_exe().unwrap())
            .arg("plans::half_tiles::")
            .env("SGL_SIMD", "avx2")
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let (mut tested, mut visited) = (0, 0);
    for (seed, size) in [7, 9, 16, 23, 300, 900, 1500].into_iter().enumerate() {
        let rng = &mut Rng::new(seed as u64);
        let world = world_of((0..size).map(|_| Fish {
            pos: if rng.one_in(400) {
                Vec2::NAN
            } else {
                (rng.point((size as f32).sqrt()) * 8.0).round() / 8.0
            },
            sight: rng.pick(&[-1.0, 4.0, 4.5, 4.5, 5.0]),
            school: rng.pick(&[0, 1, 2]),
            weight: i64::from(rng.int(-1000, 1000)) << 30,
        }));
        let all = by_id::<Fish>(&world);
        let expected = Vec::from_iter(all.iter().map(|fish| {
            let seen = (all.iter())
                .filter(|it| it.school != fish.school && fish.pos.distance(it.pos) < fish.sight);
            seen.fold((0, 0), |(count, sum), it| (count + 1, sum + it.weight))
        }));
        PAIRS.store(0, Ordering::Relaxed);
        let outcome = tick_by(&world, Some(Strategy::Prune), weigh());
        assert_same(outcome.events::<(u32, i64)>(), &expected, level);
        let report = only_loop(&outcome);
        if report.vectorised {
            tested += PAIRS.load(Ordering::Relaxed);
            visited += report.visited;
        }
    }
    assert!(visited > 0, "lanes ran");
    assert_eq!(
        tested < visited * 9 / 10,
        level == "avx2",
        "{tested} of {visited}"
    );
}
