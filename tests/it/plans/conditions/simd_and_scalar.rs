//! Each strategy runs either in lanes or one asker at a time. Both ways, in crowds, against a scan.

use sgl::{Step, Strategy};

use super::Stage;
use crate::support::{assert_same, only_loop, tick_by};

fn check(stages: &[Stage], strategies: &[Strategy], tiled: &dyn Step, one_by_one: &dyn Step) {
    let mut in_lanes = Vec::new();
    for Stage { name, world } in stages {
        let scanned = tick_by(world, Some(Strategy::Scan), one_by_one);
        for &strategy in strategies {
            let [tiled, one_by_one] =
                [tiled, one_by_one].map(|step| tick_by(world, Some(strategy), step));
            let expected = scanned.events::<Option<u32>>();
            assert_same(
                tiled.events(),
                expected,
                &format!("`{name}` in tiles under {strategy:?}"),
            );
            assert_same(
                one_by_one.events(),
                expected,
                &format!("`{name}` one by one under {strategy:?}"),
            );
            assert!(!only_loop(&scanned).vectorised && !only_loop(&one_by_one).vectorised);
            in_lanes.extend(only_loop(&tiled).vectorised.then_some(strategy));
        }
    }
    for strategy in strategies {
        let times = in_lanes.iter().filter(|&ran| ran == strategy).count();
        assert!(
            times >= 3,
            "{strategy:?} ran in lanes in only {times} scenes"
        );
    }
}

/// Each row is `test_name space [strategies] combinator { loop body }`.
macro_rules! both_ways {
    (|$u:ident, $result:ident| $($name:ident $space:ident [$($strategy:ident)*] $combinator:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            use super::coordinate_types::$space::*;

            sgl::sgl! {
                script tiled() for Body {
                    accum $result with $combinator over $u in Body { $($body)* }
                    world.emit(Option::<u32>::from($result));
                }

                // A loop inside another never runs in lanes.
                script one_by_one() for Body {
                    for _ in 0..1 {
                        accum $result with $combinator over $u in Body { $($body)* }
                        world.emit(Option::<u32>::from($result));
                    }
                }
            }
            check(&stages(400), &[$(Strategy::$strategy),*], &tiled(), &one_by_one());
        }
    )*};
}

both_ways! { |u, result|
    ball single [Prune Aggregate] sum {
        if u != self && self.flat.distance(u.flat) <= self.r { result <- u.tag; }
    }
    ball_skipped_3d double [Aggregate] sum {
        if self.pos.distance_squared(u.pos) >= self.r * self.r { continue; }
        result <- u.tag;
    }
    ball_of_integers int [Aggregate] sum {
        if self.flat.distance_squared(u.flat) <= self.r * self.r { result <- u.tag; }
    }
    ball_and_range single [Aggregate] argmax {
        if self.flat.distance(u.flat) < self.r && u.x >= self.x { result <- u.tag by u.team; }
    }
    square_of_enemies single [Prune Aggregate] sum {
        if u.team != self.team && (u.flat - self.flat).abs().max_element() < self.r { result <- u.tag; }
    }
    interval_of_allies long [Aggregate] first {
        if u.team == self.team && u != self && (self.left..self.right).contains(&u.x) { result <- u.tag; }
    }
    nearest_other single [Nearest] argmin {
        if u != self { result <- u.tag by self.flat.distance(u.flat); }
    }
    nearest_enemy_in_sight_3d double [Nearest] argmin {
        let d = self.pos.distance_squared(u.pos);
        if u.team != self.team && d <= self.r * self.r { result <- u.tag by d; }
    }
    nearest_rare_one_above int [Nearest] argmin {
        if u.y > self.y && (u.tag ^ self.tag).is_multiple_of(16) { result <- u.tag by self.flat.distance_squared(u.flat); }
    }
}
