//! `Aggregate` over large regions in crowds. A sample of the askers is checked against a plain loop.

use sgl::{Outcome, Strategy};

use super::Stage;
use super::scenes::FINE_LATTICE;
use crate::support::{assert_same, by_id, on_threads, only_loop, tick_by};

/// The count and total of the tags that pass, and the first of the healthiest.
type Found = (u32, u64, Option<u32>);

const SAMPLE_EVERY: usize = 37;

/// Every scene is tried at this size, and some at the size of a test's row.
const SMALL_CROWD: usize = 400;

/// Each row is `test_name space size => condition;`. `$check_plan` is given the name of each large scene,
/// its outcome and how many pairs passed.
macro_rules! totals {
    ($check_plan:ident, |$me:ident, $u:ident| $($name:ident $space:ident $size:literal => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            use super::coordinate_types::$space::*;

            sgl::sgl! {
                script survey() for Body {
                    accum count: u32 with sum, total: u64 with sum, best: Option<u32> with argmax over $u in Body {
                        if $condition {
                            count <- 1;
                            total <- u64::from($u.tag % 1000);
                            best <- $u.tag by $u.health;
                        }
                    }
                    world.emit((count, total, best));
                }
            }

            trait Model: Sized {
                fn found(self, all: &[Self]) -> Found;
            }
            impl Model for sgl::Ref<'_, Body> {
                fn found($me, all: &[Self]) -> Found {
                    let passing = || all.iter().filter(|&&$u| $condition);
                    let best = passing().min_by_key(|u| std::cmp::Reverse(u.health));
                    (passing().count() as u32, passing().map(|u| u64::from(u.tag % 1000)).sum(), best.map(|u| u.tag))
                }
            }

            let checked = |Stage { name, world }: &Stage| {
                let outcome = tick_by(world, Some(Strategy::Aggregate), survey());
                let all = by_id::<Body>(world);
                let expected: Vec<_> = all.iter().step_by(SAMPLE_EVERY).map(|asker| asker.found(&all)).collect();
                let sampled: Vec<Found> = outcome.events().iter().copied().step_by(SAMPLE_EVERY).collect();
                assert_same(&sampled, &expected, name);
                assert_eq!(only_loop(&outcome).runs, all.len() as u64, "{name}");
                outcome
            };
            for stage in &stages(SMALL_CROWD) {
                checked(stage);
            }
            for stage in stages($size).iter().filter(|stage| is_worth_the_time(&stage.name)) {
                let outcome = checked(stage);
                let passed = outcome.events::<Found>().iter().map(|found| u64::from(found.0)).sum();
                $check_plan(&stage.name, &outcome, passed);
            }
        }
    )*};
}

/// In the other scenes boxes are small, or nearly every pair is within rounding of a side.
fn is_worth_the_time(scene: &str) -> bool {
    scene.starts_with(FINE_LATTICE) || ["wide", "lattice", "radii of every size"].contains(&scene)
}

fn was_swept(scene: &str, outcome: &Outcome, _passed: u64) {
    let plan = outcome.plan().to_string();
    assert!(
        !scene.starts_with(FINE_LATTICE) || plan.contains("by a sweep"),
        "{scene}:\n{plan}"
    );
}

fn ran_in_lanes(scene: &str, outcome: &Outcome, _passed: u64) {
    let plan = outcome.plan().to_string();
    assert!(
        scene != "wide" || plan.contains("Aggregate in lanes"),
        "{plan}"
    );
}

/// Only totals let a loop visit fewer pairs than pass.
fn tested_only_edges(scene: &str, outcome: &Outcome, passed: u64) {
    ran_in_lanes(scene, outcome, passed);
    assert!(
        scene != "wide" || only_loop(outcome).visited < passed,
        "{passed} passed:\n{}",
        outcome.plan()
    );
}

// In a crowd of this size, most of a sphere is near its edge.
totals! { ran_in_lanes, |self, u|
    sphere single 2000 => u.pos.distance(self.pos) < self.r * 1.5;
}

totals! { tested_only_edges, |self, u|
    disc_of_others single 2000 => u != self && u.flat.distance(self.flat) <= self.r;
    disc_of_enemies_to_the_right double 6000 => u.team != self.team && u.x > -20.0 && u.flat.distance_squared(self.flat) < self.r * self.r;
    disc_away_from_the_asker single 2000 => u != self && u.flat.distance(self.flat.perp() * 0.5) < self.r;
    band_of_others long 1000 => u != self && u.x >= self.left && u.x <= self.right;
}

totals! { was_swept, |self, u|
    square_of_others single 3000 => u != self && (u.flat - self.flat).abs().max_element() <= self.r;
    square_of_enemies double 6000 => u.team != self.team && (u.flat - self.flat).abs().max_element() < self.r;
    square_of_integers int 3000 => u.health > 5 && (u.flat - self.flat).abs().max_element() < self.r;
    half_open_box_of_allies long 12000 => u.team == self.team && u != self && (self.left..self.right).contains(&u.x) && u.y >= self.y.saturating_sub(self.r);
}

#[test]
fn a_sweep_gives_the_same_bits_on_any_threads() {
    use super::coordinate_types::single::*;

    sgl::sgl! {
        script centre() for Body {
            accum centre: Option<V2> with avg over u in Body {
                if (u.flat - self.flat).abs().max_element() < self.r {
                    centre <- u.flat * 0.1;
                }
            }
            world.emit(centre.map(|centre| centre.to_array().map(f32::to_bits)));
        }
    }
    let stages = stages(12_000);
    let Stage { world, .. } = stages
        .iter()
        .find(|stage| stage.name == FINE_LATTICE)
        .unwrap();
    let [one, many] = [1, 3].map(|threads| on_threads(threads, || tick_by(world, None, centre())));
    assert!(one.plan().to_string().contains("by a sweep"));
    assert_eq!(one.plan(), many.plan());
    assert_same(
        many.events::<Option<[u32; 2]>>(),
        one.events(),
        "on 3 threads",
    );
}
