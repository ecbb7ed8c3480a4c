//! One simulation gives the same bits however it is run.
//!
//! This binary compares thread counts and prints a digest, which `.ci/determinism` compares across
//! builds and SIMD levels.

mod kernels;
#[allow(dead_code, reason = "the other tests use more of it")]
#[path = "../it/support/rng.rs"]
mod rng;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Add;

use sgl::glam::Vec2;
use sgl::{Id, Strategy, Torus, World, sgl};

#[sgl::entity]
struct Ant {
    pos: Vec2,
    energy: f32,
    nest: Id<Nest>,
    #[effect(sum)]
    push: Vec2,
    #[effect(avg)]
    mood: Option<f32>,
    #[effect(product)]
    fatigue: f32,
}

#[sgl::entity]
struct Nest {
    pos: Vec2,
    store: f32,
    #[effect(sum)]
    food: f32,
}

#[sgl::entity]
struct Crumb {
    #[despawn_with]
    carrier: Id<Ant>,
    size: f32,
}

#[sgl::methods]
impl Ant {
    fn scent(&self) -> Scent {
        Scent(self.energy * 0.3)
    }
}

/// A number that sgl knows only by its `+`.
#[derive(Clone, Copy, Default)]
struct Scent(f32);

impl Add for Scent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

sgl! {
    script jostle(torus: Torus<Vec2>) for Ant {
        accum away: Vec2 with sum, scent: Scent with sum over u in Ant {
            let offset = u.pos - self.pos;
            if u != self && offset.length() < 2.0 {
                away <- offset * -u.energy / (offset.length_squared() + 0.1).sqrt();
                scent <- u.scent();
            }
        }
        self.mood <- scent.0 * 0.1;
        self.push <- away + Vec2::new(world.random(), world.random()) - 0.5;
        self.nest.food <- self.energy * world.random_range(1e-6..1e-2);

        accum rival with argmin over u in Ant {
            if u.nest != self.nest {
                rival <- u.id() by torus.distance(self.pos, u.pos);
            }
        }
        rival.mood <- self.energy;
        rival.fatigue <- 0.97;
    }

    script survey(half: f32) for Ant {
        accum energy with avg over u in Ant {
            if (u.pos - self.pos).abs().max_element() < half {
                energy <- u.energy;
            }
        }
        self.mood <- energy.unwrap();
    }

    script call_home() for Nest {
        for ant in Ant {
            if ant.nest == self.id() && self.pos.distance(ant.pos) < 30.0 {
                ant.push <- (self.pos - ant.pos) * 0.01;
            }
        }
    }

    script census() {
        accum total: f32 with sum over ant in Ant {
            total <- ant.energy * ant.pos.x;
        }
        world.emit(total);
    }

    script forage() for Nest {
        accum nearest with smallest(1 + world.ticks() as usize % 3) over ant in Ant {
            nearest <- ant by self.pos.distance(ant.pos);
        }
        for ant in nearest {
            request load(ant, self) by world.random::<f64>();
        }
    }

    transaction load(ant: &Ant, nest: &mut Nest) {
        nest.store *= world.random_range(0.9..1.0);
        world.spawn(Crumb {
            carrier: ant.id(),
            size: nest.store,
        });
    }

    update wear() for Crumb {
        self.size -= world.get(self.carrier).map_or(0.0, |ant| ant.energy) * 0.01;
    }

    update live(torus: Torus<Vec2>) for Ant {
        self.pos = torus.wrap(self.pos + self.push * 0.3);
        self.energy = self.energy * self.fatigue + self.mood.unwrap_or(0.0) * 0.03;
        if world.random::<f32>() < 0.02 {
            world.despawn(self.id());
            world.spawn(Ant {
                pos: self.pos,
                energy: world.random_range(0.5..2.0),
                nest: self.nest,
            });
        }
    }

    update stock() for Nest {
        self.store = self.store * 0.9 + self.food;
        world.emit(self.store);
    }

    script found(ants: u32, side: f32) for Nest {
        for _ in 0..ants {
            let pos = Vec2::new(world.random(), world.random()) * side;
            world.spawn(Ant {
                pos,
                energy: world.random(),
                nest: self.id(),
            });
        }
    }
}

struct Run {
    ants: u32,
    ticks: u32,
    strategy: Option<Strategy>,
}

/// A long run whose scripts use threads, a run large enough for updates to use them too, and each strategy in turn.
const RUNS: [Run; 6] = [
    Run {
        ants: 375,
        ticks: 200,
        strategy: None,
    },
    Run {
        ants: 18_000,
        ticks: 2,
        strategy: None,
    },
    Run {
        ants: 450,
        ticks: 3,
        strategy: Some(Strategy::Scan),
    },
    Run {
        ants: 900,
        ticks: 3,
        strategy: Some(Strategy::Prune),
    },
    Run {
        ants: 900,
        ticks: 3,
        strategy: Some(Strategy::Aggregate),
    },
    Run {
        ants: 900,
        ticks: 3,
        strategy: Some(Strategy::Nearest),
    },
];

fn digest(run: &Run) -> u64 {
    let side = (run.ants as f32).sqrt() * 1.5;
    let torus = Torus::new(Vec2::splat(side));
    let mut world = World::with_seed(7);
    world.force_strategy(run.strategy);
    for at in [0.2, 0.5, 0.9] {
        world.spawn(Nest {
            pos: Vec2::splat(side * at),
            store: 0.0,
        });
    }
    world.tick(found(run.ants / 3, side));

    let mut hasher = DefaultHasher::new();
    let (mut in_lanes, mut forced) = (false, run.strategy.is_none());
    for _ in 0..run.ticks {
        let outcome = world.tick((
            jostle(torus),
            survey(6.0),
            call_home(),
            census(),
            forage(),
            live(torus),
            wear(),
            stock(),
        ));
        outcome
            .events::<f32>()
            .iter()
            .for_each(|value| value.to_bits().hash(&mut hasher));
        (outcome.despawned::<Ant>(), outcome.despawned::<Crumb>()).hash(&mut hasher);
        for report in outcome.plan().loops() {
            (format!("{:?}", report.strategy), report.visited).hash(&mut hasher);
            in_lanes |= report.vectorised;
            forced |= Some(report.strategy) == run.strategy;
        }
    }
    assert!(in_lanes && forced, "the paths under test ran");
    for ant in world.iter::<Ant>() {
        assert!(ant.energy.is_finite() && ant.pos.is_finite());
        (
            ant.id(),
            [ant.pos.x, ant.pos.y, ant.energy].map(f32::to_bits),
        )
            .hash(&mut hasher);
    }
    assert!(world.len::<Crumb>() > 0);
    for crumb in world.iter::<Crumb>() {
        (crumb.id(), crumb.size.to_bits()).hash(&mut hasher);
    }
    hasher.finish()
}

#[test]
fn every_thread_count_gives_the_same_bits() {
    let counts: &[usize] = match (cfg!(feature = "parallel"), cfg!(debug_assertions)) {
        (false, _) => &[1],
        (true, true) => &[2, 16],
        (true, false) => &[1, 2, 3, 16],
    };
    let digests = counts.iter().map(|&threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| RUNS.each_ref().map(digest))
    });
    let digests: Vec<_> = digests.collect();
    assert!(
        digests.iter().all(|digest| *digest == digests[0]),
        "{digests:#x?}"
    );
    println!(
        "\nsimd {}\ndigest {:x?}",
        sgl::__private::simd_level(),
        digests[0]
    );
}
