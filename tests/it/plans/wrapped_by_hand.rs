//! Conditions that keep an element near one of several places, as on a torus that is wrapped by hand.

use sgl::glam::{DVec2, IVec2, Vec2};
use sgl::{Ref, Strategy, World, sgl};

use crate::support::{
    Rng, SCAN_PRUNE, assert_events, assert_same, by_id, only_loop, tick_by, world_of,
};

#[sgl::entity]
struct Atom {
    flat: Vec2,
    fine: DVec2,
    cell: IVec2,
    tag: u32,
    #[effect(sum)]
    heard: u32,
}

const ATOMS: u32 = 1500;
const SIDE: f32 = 40.0;

/// On quarters, so that many lie exactly on an edge or at the limit. Many are near an edge.
fn atoms(seed: u64) -> World {
    let rng = &mut Rng::new(seed);
    world_of((0..ATOMS).map(|tag| {
        let mut at = || match rng.one_in(4) {
            true => (rng.int(-6, 6) as f32 / 4.0).rem_euclid(SIDE),
            false => rng.int(0, 159) as f32 / 4.0,
        };
        let mut flat = Vec2::new(at(), at());
        let cell = flat.as_ivec2();
        if seed > 1 && tag % 400 == 7 {
            flat.x = rng.pick(&[f32::NAN, f32::INFINITY, -3.0]);
        }
        Atom {
            flat,
            fine: flat.as_dvec2(),
            cell,
            tag,
        }
    }))
}

macro_rules! cut_like_a_plain_loop {
    (|$me:ident, $a:ident| $($name:ident { $($before:tt)* } => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script near(every: u32) for Atom {
                    if $me.tag.is_multiple_of(every) {
                        accum tags: u32 with sum over $a in Atom {
                            $($before)*
                            if $condition {
                                tags <- $a.tag;
                            }
                        }
                        world.emit(tags);
                    }
                }
            }
            trait Model: Sized {
                fn near(self, all: &[Self]) -> u32;
            }
            impl Model for Ref<'_, Atom> {
                fn near($me, all: &[Self]) -> u32 {
                    let passes = |$a: &&Self| {
                        $($before)*
                        $condition
                    };
                    all.iter().filter(passes).map(|it| it.tag).sum()
                }
            }
            // Few askers go one at a time.
            for (seed, every) in [(1, 1), (1, 500), (2, 1), (2, 150)] {
                let world = atoms(seed);
                let all = by_id::<Atom>(&world);
                let askers = all.iter().filter(|it| it.tag.is_multiple_of(every));
                let expected: Vec<u32> = askers.map(|me| me.near(&all)).collect();
                let outcome = tick_by(&world, Some(Strategy::Prune), near(every));
                assert_same(outcome.events::<u32>(), &expected, &format!("seed {seed}"));
                let report = only_loop(&outcome);
                if seed == 1 {
                    assert_eq!(report.vectorised, every == 1, "{}", outcome.plan());
                    let pairs = report.runs * u64::from(ATOMS);
                    assert!(report.visited < pairs / 9, "{}", outcome.plan());
                }
            }
        }
    )*};
}

cut_like_a_plain_loop! { |self, a|
    by_rounding {
        let raw = a.fine - self.fine;
        let way = raw - (raw / 40.0).round() * 40.0;
    } => way.length_squared() <= 4.0;
    by_the_shorter_way {
        let direct = (a.flat - self.flat).abs();
    } => direct.min(SIDE - direct).length() <= 2.0;
    by_a_sign {
        let raw = a.flat - self.flat;
        let x = if raw.x.abs() > 20.0 { raw.x - SIDE * raw.x.signum() } else { raw.x };
        let y = if raw.y.abs() > 20.0 { raw.y - SIDE * raw.y.signum() } else { raw.y };
    } => x * x + y * y <= 4.0;
    by_a_remainder {
        let way = (a.cell - self.cell + 20).rem_euclid(IVec2::splat(40)) - 20;
    } => way.abs().max_element() <= 1;
}

#[test]
fn askers_at_an_edge_send_for_themselves_and_the_rest_in_lanes() {
    sgl! {
        fn is_near(a: Vec2, b: Vec2) -> bool {
            let direct = (a - b).abs();
            direct.min(SIDE - direct).length() <= 1.0
        }

        script shout() for Atom {
            for a in Atom {
                if is_near(a.flat, self.flat) {
                    a.heard <- self.tag;
                }
            }
        }

        update listen() for Atom {
            world.emit(self.heard);
        }
    }
    let world = atoms(1);
    let all = by_id::<Atom>(&world);
    let heard = |me: &Ref<'_, Atom>| {
        let near = all.iter().filter(|a| is_near(me.flat, a.flat));
        near.map(|a| a.tag).sum()
    };
    let expected: Vec<u32> = all.iter().map(heard).collect();
    let outcome = tick_by(&world, Some(Strategy::Prune), (shout(), listen()));
    assert_same(outcome.events::<u32>(), &expected, "what each has heard");
    let report = only_loop(&outcome);
    assert!(
        report.vectorised && report.runs == u64::from(ATOMS),
        "{}",
        outcome.plan()
    );
}

#[test]
fn a_modulus_may_be_the_elements() {
    #[sgl::entity]
    struct Timer {
        turn: i32,
        period: i32,
    }
    sgl! {
        script due() for Timer {
            accum count: usize with sum over t in Timer {
                if self.turn % t.period == 3 {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    let world = world_of((0..700).map(|n| Timer {
        turn: n * 7 - 100,
        period: 1 + n % 60,
    }));
    let all = by_id::<Timer>(&world);
    let due_for = |me: &Ref<'_, Timer>| all.iter().filter(|t| me.turn % t.period == 3).count();
    let expected: Vec<_> = all.iter().map(due_for).collect();
    assert_events(&world, SCAN_PRUNE, due, &expected);
}
