//! Elements that have two corners or ends, which are indexed by one and an offset to the other.

use sgl::glam::{DVec2, I64Vec2, Vec2};
use sgl::{Strategy, World, sgl};

use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
struct Wall {
    low: Vec2,
    high: Vec2,
    fine_low: DVec2,
    fine_high: DVec2,
    whole_low: I64Vec2,
    whole_high: I64Vec2,
    tag: u64,
}

const WALLS: u64 = 400;

/// On quarters, so that many touch exactly. A few are long, turned inside out or not finite.
/// Two reach as far as `far`.
fn walls(seed: u64, corner: f32, far: f32) -> World {
    let rng = &mut Rng::new(seed);
    world_of((0..WALLS).map(|n| {
        let mut quarters = |most| Vec2::from_array([(); 2].map(|()| rng.int(0, most) as f32 / 4.0));
        let (mut low, size) = (quarters(480) + corner, quarters(12));
        let mut high = low + size;
        match n {
            _ if n % 13 == 0 => high.x += 40.0,
            _ if n % 47 == 0 => high = low - size,
            1 => low.x = f32::NAN,
            2 => high.y = f32::NAN,
            3 => low.y = f32::NEG_INFINITY,
            4 => high = Vec2::INFINITY,
            5 => (low.x, high.x) = (-far, far),
            6 => (low.x, high.x) = (-far, 1e-30),
            _ => {}
        }
        Wall {
            low,
            high,
            fine_low: low.as_dvec2() * 0.1,
            fine_high: high.as_dvec2() * 0.1,
            whole_low: low.as_i64vec2(),
            whole_high: high.as_i64vec2(),
            tag: rng.bits() >> 20,
        }
    }))
}

macro_rules! indexed_like_a_plain_loop {
    (|$me:ident, $w:ident| $($name:ident { $($before:tt)* } => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script touch() for Wall {
                    accum tags: u64 with sum over $w in Wall {
                        $($before)*
                        if $condition {
                            tags <- $w.tag ^ $me.tag;
                        }
                    }
                    world.emit(tags);
                }
            }
            trait Model: Sized {
                fn touch(self, all: &[Self]) -> u64;
            }
            impl Model for sgl::Ref<'_, Wall> {
                fn touch($me, all: &[Self]) -> u64 {
                    let mut tags = 0;
                    for $w in all {
                        $($before)*
                        if $condition {
                            tags += $w.tag ^ $me.tag;
                        }
                    }
                    tags
                }
            }
            for (seed, corner, far) in [(1, 0.0, 500.0), (2, -60.0, f32::MAX), (3, 1e4, 1e30)] {
                let world = walls(seed, corner, far);
                let all = by_id::<Wall>(&world);
                let expected: Vec<u64> = all.iter().map(|me| me.touch(&all)).collect();
                assert_events(&world, SCAN_PRUNE, touch, &expected);
            }
            let outcome = tick_by(&walls(1, 0.0, 500.0), Some(Strategy::Prune), touch());
            assert!(only_loop(&outcome).visited < WALLS * WALLS / 3, "{}", outcome.plan());
        }
    )*};
}

indexed_like_a_plain_loop! { |self, w|
    overlap_by_bounds {} => w.low.x <= self.high.x && w.high.x >= self.low.x
        && w.low.y <= self.high.y && w.high.y >= self.low.y;
    overlap_of_doubles {} => w.fine_low.cmple(self.fine_high).all() && w.fine_high.cmpge(self.fine_low).all();
    overlap_of_integers {} => w.whole_low.cmple(self.whole_high).all() && w.whole_high.cmpge(self.whole_low).all();
    near_a_box {} => self.low.max(w.low).min(w.high).distance(self.low) <= 1.0;
    near_a_segment {
        let way = w.high - w.low;
        let along = ((self.low - w.low).dot(way) / way.length_squared()).clamp(0.0, 1.0);
    } => (w.low + way * along).distance(self.low) <= 1.0;
    near_a_segment_by_lerp {
        let way = w.high - w.low;
        let along = ((self.low - w.low).dot(way) / way.length_squared()).clamp(0.0, 1.0);
    } => w.low.lerp(w.high, along).distance(self.low) <= 1.0;
    near_the_askers_segment_by_lerp {
        let way = self.fine_high - self.fine_low;
        let along = ((w.fine_low - self.fine_low).dot(way) / way.length_squared()).clamp(0.0, 1.0);
    } => self.fine_low.lerp(self.fine_high, along).distance(w.fine_low) <= 0.1;
}

#[test]
fn a_few_long_walls_do_not_widen_the_search_for_the_nearest() {
    sgl! {
        fn gap(from: Vec2, low: Vec2, high: Vec2) -> f32 {
            from.max(low).min(high).distance(from)
        }

        script clearance() for Wall {
            accum least with min over w in Wall {
                if w != self {
                    least <- gap(self.low, w.low, w.high);
                }
            }
            world.emit(least);
        }
    }
    let world = walls(4, 0.0, 1e30);
    let all = by_id::<Wall>(&world);
    let least = |me: &sgl::Ref<'_, Wall>| {
        let others = all.iter().filter(|w| *w != me);
        crate::support::model::min(others.map(|w| gap(me.low, w.low, w.high)).collect())
    };
    let expected: Vec<_> = all.iter().map(least).collect();
    let outcome = tick_by(&world, Some(Strategy::Nearest), clearance());
    assert_eq!(outcome.events::<Option<f32>>(), expected);
    let visited = only_loop(&outcome).visited;
    assert!(visited < WALLS * WALLS / 3, "{}", outcome.plan());
}
