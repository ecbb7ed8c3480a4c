//! Any mix of spawns and despawns, by the host and by scripts, against a list.

use std::panic::{AssertUnwindSafe, catch_unwind};

use sgl::{Id, World, sgl};

use crate::support::Rng;

#[sgl::entity]
struct Leaf {
    name: String,
    touches: u32,
    #[effect(sum)]
    touched: u32,
}

sgl! {
    script touch_and_remove(touched: &[Id<Leaf>], doomed: &[Id<Leaf>]) {
        for id in touched {
            id.touched <- 1;
        }
        for id in doomed {
            world.despawn(id);
        }
    }

    update count() for Leaf {
        self.touches = self.touched;
    }

    script fail() {
        panic!("on purpose");
    }
}

/// Picks rows from the front, the back or anywhere.
fn pick(rng: &mut Rng, style: usize, len: usize) -> usize {
    [
        rng.below(len.min(3)),
        len - 1 - rng.below(len.min(3)),
        rng.below(len),
    ][style]
}

#[test]
fn rows_and_lookups_follow_a_plain_list() {
    for seed in 0..12 {
        let (rng, mut world, mut spare) = (&mut Rng::new(seed), World::new(), World::new());
        let (mut rows, mut issued) = (Vec::<Id<Leaf>>::new(), Vec::new());
        for round in 0..150 {
            // With some seeds, a few early entities outlive thousands of later ones.
            let (style, spared) = (rng.below(3), seed as usize % 3 * 2);
            for _ in 0..rng.below(if round % 50 < 10 { 120 } else { 12 }) {
                let name = (issued.len() + 1).to_string();
                rows.push(world.spawn(Leaf { name, touches: 0 }));
                issued.extend(rows.last());
                if rng.one_in(3) {
                    let id = rows.swap_remove(pick(rng, style, rows.len()));
                    assert_eq!(world.despawn(id).unwrap().name, id.to_bits().to_string());
                }
            }
            let spared = if round < 130 { spared } else { 0 };
            let candidates = rows.get(spared..).unwrap_or_default().to_vec();
            let doomed: Vec<_> = (0..rng.below(candidates.len() / 2 + 1))
                .map(|_| candidates[pick(rng, style, candidates.len())])
                .collect();
            match rng.below(8) {
                0 => {
                    spare.clone_from(&world);
                    std::mem::swap(&mut world, &mut spare);
                }
                1 => assert!(catch_unwind(AssertUnwindSafe(|| world.tick(fail()))).is_err()),
                2 | 3 => {
                    for id in doomed {
                        let row = rows.iter().position(|&it| it == id);
                        assert_eq!(
                            world.despawn(id).is_some(),
                            row.map(|row| rows.swap_remove(row)).is_some()
                        );
                    }
                }
                _ => {
                    world.tick((touch_and_remove(&issued, &doomed), count()));
                    rows.sort();
                    rows.retain(|id| !doomed.contains(id));
                    assert!(world.iter::<Leaf>().all(|leaf| leaf.touches == 1));
                }
            }
            assert_eq!(world.ids::<Leaf>(), rows, "seed {seed}, round {round}");
            for &id in &rows {
                assert_eq!(world.get(id).unwrap().name, &id.to_bits().to_string());
            }
            assert_eq!(
                issued.iter().filter(|&&id| world.contains(id)).count(),
                rows.len()
            );
        }
    }
}

#[test]
fn despawning_the_oldest_moves_no_other_entity() {
    let mut world = World::new();
    let ids: Vec<_> = (0..1000)
        .map(|_| {
            world.spawn(Leaf {
                name: String::new(),
                touches: 0,
            })
        })
        .collect();
    let address = |world: &World| &raw const *world.get(ids[500]).unwrap().name;
    let before = address(&world);
    world.tick(touch_and_remove(&[], &ids[..3]));
    assert_eq!(address(&world), before);
    world.despawn(ids[3]);
    world.tick(());
    assert_eq!(address(&world), before);
    assert_eq!(world.ids::<Leaf>(), &ids[4..]);
}
