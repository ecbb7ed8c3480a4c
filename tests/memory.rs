//! Memory and allocations, measured by a counting allocator, which is why this is a binary of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use sgl::glam::Vec2;
use sgl::{Strategy, World, sgl};

struct Counting;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call is passed on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        PEAK.fetch_max(
            LIVE.fetch_add(layout.size(), Relaxed) + layout.size(),
            Relaxed,
        );
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs a test on two threads while no other test runs.
fn alone(test: impl FnOnce() + Send) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap()
        .install(test);
}

struct Usage {
    /// The most bytes in use at once, beyond those in use before.
    peak: usize,
    allocations: usize,
}

fn measure(work: impl FnOnce()) -> Usage {
    let (live, allocations) = (LIVE.load(Relaxed), ALLOCATIONS.load(Relaxed));
    PEAK.store(live, Relaxed);
    work();
    Usage {
        peak: PEAK.load(Relaxed) - live,
        allocations: ALLOCATIONS.load(Relaxed) - allocations,
    }
}

#[sgl::entity]
struct Boid {
    pos: Vec2,
    vel: Vec2,
    #[effect(sum)]
    steer: Vec2,
}

sgl! {
    script flock(sight: f32) for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            heading: Vec2 with sum,
            away: Vec2 with sum
        over u in Boid {
            let offset = u.pos - self.pos;
            if u != self && offset.length_squared() < sight * sight {
                count <- 1;
                offsets <- offset;
                heading <- u.vel;
                if offset.length_squared() < 1.0 {
                    away <- -offset;
                }
            }
        }
        self.steer <- (offsets + heading) / count.max(1) as f32 + away;
    }

    script shove_everyone() for Boid {
        for u in Boid {
            u.steer <- self.vel;
        }
    }

    update fly() for Boid {
        self.vel = (self.vel + self.steer * 0.1).normalize_or_zero();
        self.pos += self.vel * 0.1;
    }

    update replace_a_tenth() for Boid {
        if world.random::<f32>() < 0.1 {
            world.despawn(self.id());
            world.spawn(Boid {
                pos: self.pos,
                vel: self.vel,
            });
        }
    }
}

fn boids(count: usize, place: impl Fn(usize) -> Vec2) -> World {
    let mut world = World::new();
    for n in 0..count {
        world.spawn(Boid {
            pos: place(n),
            vel: Vec2::from_angle(n as f32),
        });
    }
    world
}

/// Evenly spread, with about 30 within a distance of 5.
fn spread(count: usize) -> World {
    let side = (count as f64 * 2.6).sqrt();
    boids(count, |n| {
        (sgl::glam::DVec2::new(0.754_877_666, 0.569_840_291) * n as f64)
            .fract()
            .as_vec2()
            * side as f32
    })
}

/// A debug build takes a part of the sizes that are promised, with the limits cut to match.
const fn sized(debug: usize, release: usize) -> usize {
    if cfg!(debug_assertions) {
        debug
    } else {
        release
    }
}

/// Some memory does not grow with the world, and would distort the small sizes.
const FIXED: usize = sized(1 << 20, 0);

#[test]
fn sends_between_all_pairs_are_combined_as_they_flow() {
    alone(|| {
        let count = sized(4000, 20_000);
        let mut world = spread(count);
        let usage = measure(|| drop(world.tick((shove_everyone(), fly()))));
        println!("{count} entities: {} bytes", usage.peak);
        // A table of pairs would take 192 MB in a debug build, and 4.8 GB in a release build.
        assert!(usage.peak < sized(64, 200) << 20, "{} bytes", usage.peak);
    });
}

#[test]
fn a_flock_takes_under_200_bytes_a_boid() {
    alone(|| {
        let count = sized(1_000_000 / 16, 1_000_000);
        let usage = measure(|| {
            let mut world = spread(count);
            for _ in 0..2 {
                world.tick((flock(5.0), fly()));
            }
        });
        println!("{count} boids: {} bytes each", usage.peak / count);
        assert!(
            usage.peak < 200 * count + FIXED,
            "{} bytes each",
            usage.peak / count
        );
    });
}

#[test]
fn a_warm_tick_makes_few_allocations_at_any_size() {
    alone(|| {
        let [small, large] = [sized(3000, 10_000), sized(15_000, 300_000)].map(|count| {
            let mut world = spread(count);
            // The least of several, since the test harness allocates too.
            (0..4)
                .map(|_| measure(|| drop(world.tick((flock(5.0), fly())))).allocations)
                .min()
                .unwrap()
        });
        println!("{small} allocations, then {large}");
        assert!(
            large < 100 && large <= small + 10,
            "{small} allocations, then {large}"
        );
    });
}

#[test]
fn a_line_and_far_clusters_take_bounded_memory() {
    alone(|| {
        let count = sized(10_000, 100_000);
        let line = boids(count, |n| Vec2::splat(n as f32));
        let clusters = boids(count, |n| {
            Vec2::new((n % 2) as f32 * 1e9, (n / 2) as f32 * 1e-3)
        });
        for (mut world, sight) in [(line, 2.0), (clusters, 2e-3)] {
            let usage = measure(|| {
                let outcome = world.tick((flock(sight), fly()));
                let report = &outcome.plan().loops()[0];
                assert!(
                    report.strategy == Strategy::Prune && report.visited < 200 * count as u64,
                    "{}",
                    outcome.plan()
                );
            });
            assert!(
                usage.peak < 300 * count + FIXED,
                "{} bytes each",
                usage.peak / count
            );
        }
    });
}

#[test]
fn memory_stays_flat_under_churn() {
    alone(|| {
        let mut world = spread(1000);
        let mut churn = |ticks| {
            for _ in 0..ticks {
                world.tick(replace_a_tenth());
            }
            LIVE.load(Relaxed)
        };
        let (early, late) = (churn(100), churn(sized(1000, 10_000)));
        assert!(late < early + (32 << 10), "{early} bytes, then {late}");
    });
}
