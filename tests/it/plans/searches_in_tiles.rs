//! Nearest searches in worlds that are large enough for tiles and for looking cells up.

use sgl::glam::Vec2;
use sgl::{Outcome, Ref, Strategy, Torus, World, sgl};

use crate::support::{Rng, assert_same, by_id, model, only_loop, tick_by, world_of};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    size: f32,
    team: u8,
    tag: u32,
}

const UNITS: u32 = 900;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    Mixed,
    /// With many ties.
    Lattice,
    /// Each team in a corner of its own.
    Apart,
    /// Some are giants, stacked or not finite.
    Uneven,
}

fn units(scene: Scene) -> World {
    let rng = &mut Rng::new(scene as u64);
    world_of((0..UNITS).map(|tag| {
        let (mut pos, mut size, team) = (rng.point(40.0), rng.float(0.0, 0.5) as f32, tag % 2);
        match (scene, tag % 100) {
            (Scene::Lattice, _) => (pos, size) = (pos.floor(), 0.5),
            (Scene::Apart, _) => pos = pos * 0.25 + team as f32 * 30.0,
            (Scene::Uneven, 0..=4) => size = 9.0,
            (Scene::Uneven, 5..=9) => pos = Vec2::splat(20.0),
            (Scene::Uneven, 10) => pos.x = rng.pick(&[f32::NAN, f32::INFINITY]),
            (Scene::Uneven, 11) => size = f32::NAN,
            _ => {}
        }
        Unit {
            pos,
            size,
            team: team as u8,
            tag,
        }
    }))
}

/// Each row is `test_name: combinator, whether it runs in lanes => condition, key;`.
macro_rules! searches {
    (|$me:ident, $u:ident, $map:ident| $(
        $name:ident: $combinator:ident $(($k:literal))?, $in_lanes:literal => $condition:expr, $key:expr;
    )*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script search($map: Torus<Vec2>) for Unit {
                    let _ = $map;
                    accum best with $combinator $(($k))? over $u in Unit {
                        if $condition {
                            best <- $u.tag by $key;
                        }
                    }
                    world.emit(Vec::<u32>::from_iter(best));
                }
            }
            // With a `k` of its own, each asker searches by itself.
            let alone: &[fn(&World, Torus<Vec2>) -> Outcome] = &[$(|world, map| {
                sgl! {
                    script search($map: Torus<Vec2>) for Unit {
                        let _ = $map;
                        accum best with $combinator(usize::from($me.team).max($k)) over $u in Unit {
                            if $condition {
                                best <- $u.tag by $key;
                            }
                        }
                        world.emit::<Vec<u32>>(best);
                    }
                }
                tick_by(world, Some(Strategy::Nearest), search(map))
            })?];
            trait Model: Sized {
                fn search(self, all: &[Self], map: Torus<Vec2>) -> Vec<u32>;
            }
            impl Model for Ref<'_, Unit> {
                fn search($me, all: &[Self], $map: Torus<Vec2>) -> Vec<u32> {
                    let _ = $map;
                    let passing = all.iter().filter(|&&$u| $condition);
                    let sent = passing.map(|$u| ($u.tag, $key)).collect();
                    Vec::from_iter(model::$combinator $(($k))? (sent))
                }
            }
            let map = Torus::new(Vec2::splat(40.0));
            for scene in [Scene::Mixed, Scene::Lattice, Scene::Apart, Scene::Uneven] {
                let world = units(scene);
                let all = by_id::<Unit>(&world);
                let expected: Vec<_> = all.iter().map(|me| me.search(&all, map)).collect();
                let outcome = tick_by(&world, Some(Strategy::Nearest), search(map));
                assert_same(outcome.events::<Vec<u32>>(), &expected, &format!("{scene:?}"));
                for outcome in alone.iter().map(|search| search(&world, map)) {
                    assert!(!only_loop(&outcome).vectorised, "{}", outcome.plan());
                    assert_same(outcome.events::<Vec<u32>>(), &expected, &format!("{scene:?}, alone"));
                }
                let (report, pairs) = (only_loop(&outcome), u64::from(UNITS * UNITS));
                match scene {
                    Scene::Mixed => {
                        assert_eq!(report.vectorised, $in_lanes, "{}", outcome.plan());
                        assert!(report.visited < pairs / 4, "{}", outcome.plan());
                    }
                    // Testing every rival would be half of all pairs.
                    Scene::Apart => assert!(report.visited < pairs * 2 / 5, "{}", outcome.plan()),
                    Scene::Lattice | Scene::Uneven => {}
                }
            }
        }
    )*};
}

searches! { |self, u, map|
    nearest_surface: argmin, true => u != self, self.pos.distance(u.pos) - u.size;
    nearest_box: argmin, true => u != self,
        ((self.pos - u.pos).abs() - u.size).max(Vec2::ZERO).length();
    nearest_rival_by_streets: argmin, true => u.team != self.team, (self.pos - u.pos).abs().element_sum();
    best_score_in_range: argmax, true => u.team != self.team && self.pos.distance(u.pos) < 25.0,
        u.size * 2.0 - self.pos.distance(u.pos);
    nearest_rival_ahead: argmin, true =>
        u.team != self.team && (u.pos - self.pos).dot(Vec2::from_angle(self.tag as f32)) > 0.0,
        self.pos.distance_squared(u.pos);
    nearest_by_rounding: argmin, true => u != self,
        (u.pos - self.pos - 40.0 * ((u.pos - self.pos) / 40.0).round()).length_squared();
    three_rivals_by_streets: smallest(3), true => u.team != self.team, (self.pos - u.pos).abs().element_sum();
    three_by_a_remainder: smallest(3), true => u != self,
        ((u.pos - self.pos + 20.0).rem_euclid(Vec2::splat(40.0)) - 20.0).length();
    seven_nearest: smallest(7), true => u != self, self.pos.distance_squared(u.pos);
    nearest_rivals_in_range: smallest(3), true => u.team != self.team && self.pos.distance(u.pos) < 2.0,
        self.pos.distance(u.pos);
    nearest_that_reach: smallest(2), true => self.pos.distance(u.pos) < 0.5 + u.size, self.pos.distance(u.pos);
    few_pass: smallest(4), true => (u.tag ^ self.tag).is_multiple_of(3), self.pos.distance(u.pos);
    nearest_on_a_torus: smallest(5), false => u != self, map.distance(self.pos, u.pos);
}
