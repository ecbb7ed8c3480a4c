//! Where a grid's rows are high for the askers' boxes, lanes skip the candidates outside those.

use std::sync::atomic::{AtomicU64, Ordering};

use sgl::glam::{Vec2, Vec3, Vec3Swizzles};
use sgl::{Step, Strategy, Torus, World, sgl};

use crate::support::{Rng, assert_same, by_id, only_loop, tick_by, world_of};

const SIDE: f32 = 32.0;

#[sgl::entity]
#[derive(Clone, Copy)]
struct Mote {
    pos: Vec3,
    flat: Vec2,
    radius: f32,
    weight: i32,
    #[effect(sum)]
    felt: i32,
}

static PAIRS: AtomicU64 = AtomicU64::new(0);

fn tally(_: Vec2, _: Vec2) -> bool {
    PAIRS.fetch_add(1, Ordering::Relaxed);
    true
}

sgl! {
    script in_discs() for Mote {
        for m in Mote {
            if tally(self.flat, m.flat) && self.flat.distance(m.flat) <= self.radius + m.radius {
                self.felt <- m.weight;
            }
        }
    }

    script to_others() for Mote {
        for m in Mote {
            if tally(self.flat, m.flat) && (m.flat - self.flat).abs().max_element() <= 0.5 {
                m.felt <- self.weight;
            }
        }
    }

    script by_formula() for Mote {
        for m in Mote {
            if tally(self.flat, m.flat) && 1.0 - (m.flat - self.flat).length() * 2.0 >= 0.0 {
                self.felt <- m.weight;
            }
        }
    }

    script on_torus(map: Torus<Vec2>) for Mote {
        for m in Mote {
            if tally(self.flat, m.flat) && map.distance(self.flat, m.flat) <= 0.5 {
                self.felt <- m.weight;
            }
        }
    }

    script in_balls() for Mote {
        for m in Mote {
            if tally(self.flat, m.flat) && self.pos.distance(m.pos) <= 2.0 {
                self.felt <- m.weight;
            }
        }
    }

    update report() for Mote {
        world.emit(self.felt);
    }
}

/// On a lattice of eighths, so that many pairs lie on the very edge of a range.
fn motes(seed: u64, first: Vec3) -> World {
    let rng = &mut Rng::new(seed);
    world_of((0..1000).map(|number| {
        let pos = match number {
            0 => first,
            _ => Vec3::from_array([(); 3].map(|()| rng.int(0, 255) as f32 / 8.0)),
        };
        Mote {
            pos,
            flat: pos.xy(),
            radius: rng.pick(&[0.125, 0.25]),
            weight: rng.int(1, 1000),
        }
    }))
}

#[track_caller]
fn check(script: impl Step + Copy, is_near: impl Fn(&Mote, &Mote) -> bool) {
    for (seed, first) in [(1, Vec3::ZERO), (2, Vec3::NAN)] {
        let world = motes(seed, first);
        let all = Vec::from_iter(by_id::<Mote>(&world).iter().map(|it| it.cloned()));
        let expected = Vec::from_iter(all.iter().map(|mote| {
            let near = all.iter().filter(|it| is_near(mote, it));
            near.map(|it| it.weight).sum::<i32>()
        }));
        PAIRS.store(0, Ordering::Relaxed);
        let outcome = tick_by(&world, Some(Strategy::Prune), (script, report()));
        assert_same(outcome.events::<i32>(), &expected, "sifted");
        let (report, tested) = (only_loop(&outcome), PAIRS.load(Ordering::Relaxed));
        // An asker at NaN makes its tile test every element.
        assert!(
            report.vectorised && (first.is_nan() || tested < report.visited * 3 / 5),
            "{tested} pairs were tested:\n{}",
            outcome.plan()
        );
    }
}

#[test]
fn lanes_find_all_that_a_plain_loop_does_in_fewer_pairs() {
    let map = Torus::new(Vec2::splat(SIDE));
    check(in_discs(), |a, b| {
        a.flat.distance(b.flat) <= a.radius + b.radius
    });
    check(to_others(), |a, b| {
        (a.flat - b.flat).abs().max_element() <= 0.5
    });
    check(by_formula(), |a, b| a.flat.distance(b.flat) <= 0.5);
    check(on_torus(map), |a, b| map.distance(a.flat, b.flat) <= 0.5);
    check(in_balls(), |a, b| a.pos.distance(b.pos) <= 2.0);
}
