//! Conditions that resemble a shape and are not one. Whatever is forced, the results are the loop's own.

use sgl::glam::Vec2;
use sgl::{Step, Strategy, sgl};

use super::coordinate_types::single::{Body, STAGES};
use super::{Model, Stage};
use crate::support::{EVERY_STRATEGY, assert_same, by_id, only_loop};

/// Its distances run the other way, so an index that took it for a vector would be wrong.
#[derive(Clone, Copy)]
struct Portal(Vec2);

impl Portal {
    fn distance(self, other: Self) -> f32 {
        40.0 - self.0.distance(other.0)
    }
    fn length(self) -> f32 {
        40.0 - self.0.length()
    }
    fn abs(self) -> f32 {
        self.length()
    }
}

impl std::ops::Sub for Portal {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

/// Reaches `Vec2` by `Deref`, but has a `distance` of its own.
#[derive(Clone, Copy)]
struct Mirrored(Vec2);

impl Mirrored {
    fn distance(self, other: Vec2) -> f32 {
        self.0.distance(-other)
    }
}

impl std::ops::Deref for Mirrored {
    type Target = Vec2;
    fn deref(&self) -> &Vec2 {
        &self.0
    }
}

struct NotATorus;

impl NotATorus {
    fn distance(&self, a: Vec2, b: Vec2) -> f32 {
        (a.x + b.y).abs()
    }
}

fn check(model: Model, step: &dyn Fn() -> Box<dyn Step>) {
    for Stage { name, world } in STAGES.iter() {
        let totals: Vec<u32> = model(world).iter().map(|tags| tags.iter().sum()).collect();
        for &strategy in &EVERY_STRATEGY[1..3] {
            let mut world = world.clone();
            world.force_strategy(Some(strategy));
            assert_same(
                world.tick(step()).events(),
                &totals,
                &format!("`{name}` under {strategy:?}"),
            );
        }
    }
}

/// Each row is `test_name { statements } => condition;`.
macro_rules! lookalikes {
    (|$me:ident, $u:ident| $($name:ident $({ $($before:tt)* })? => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script add_up() for Body {
                    accum total: u32 with sum over $u in Body {
                        $($($before)*)?
                        if $condition {
                            total <- $u.tag;
                        }
                    }
                    world.emit(total);
                }
            }
            let model = |world: &sgl::World| crate::support::plain_loop::passing_tags!(world, Body, |$me, $u| [] { $($($before)*)? } => $condition);
            check(&model, &|| Box::new(add_up()));
        }
    )*};
}

lookalikes! { |self, u|
    own_distance => Portal(self.flat).distance(Portal(u.flat)) < self.r;
    own_length => (Portal(u.flat) - Portal(self.flat)).length() < self.r;
    own_abs => (Portal(u.flat) - Portal(self.flat)).abs() < self.r;
    own_distance_over_deref => Mirrored(self.flat).distance(u.flat) < self.r;
    own_torus => NotATorus.distance(self.flat, u.flat) < self.r;
    outside_a_ball => self.flat.distance(u.flat) > self.r;
    ring { let d = self.flat.distance(u.flat); } => d < self.r && d >= self.reach;
    outside_a_range => !(self.left..self.right).contains(&u.x);
    either => self.flat.distance(u.flat) < self.r || u.team == self.team;
    skipped_if_both { if u.team == self.team && u.x < self.x { continue; } } => true;
    difference_of_squares { let dx = u.x - self.x; let dy = u.y - self.y; } => dx * dx - dy * dy < self.r;
    cross_terms { let dx = u.x - self.x; let dy = u.y - self.y; } => dx * dy + dy * dx < self.r;
    sum_of_points => (u.flat + self.flat).length() < self.r;
    reach_subtracted => self.flat.distance(u.flat) < self.r - u.reach;
    reach_multiplied => self.flat.distance(u.flat) < self.r * u.reach;
    three_terms_of_reach => self.flat.distance(u.flat) < self.r + u.reach + self.reach;
    signed_maximum => (u.flat - self.flat).max_element() < self.r;
    cross_shaped => (u.flat - self.flat).abs().min_element() < self.r;
    float_equality => u.x == self.x;
    tuple_order => (u.team, u.health) < (self.team, self.health);
    element_shadowed { let other = u; let u = self; } => u.flat.distance(self.flat) < other.reach;
    shadowed_after_a_guard {
        let d = self.flat.distance(u.flat);
        if d > self.r * 3.0 {
            continue;
        }
        let d = u.reach;
    } => d < self.r;
    element_in_a_macro => self.flat.distance(u.flat) < if matches!(u.team, 0) { self.r } else { 30.0 };
    element_in_a_format_string { let team = u.team; } => self.team.to_string() == format!("{team}");
    element_in_a_closure { let sight = || self.r + u.reach; } => self.flat.distance(u.flat) < sight();
    closure_parameter_named_like_the_element => u.x < [self.x].map(|u| u + 1.0)[0];
    element_through_a_pattern { let [sight, _] = [u.reach, self.r]; } => self.flat.distance(u.flat) < sight;
    element_through_let_else { let Some(health) = u.health.checked_sub(50) else { continue }; } => self.health > health;
    four_axes => u.x < self.x && u.y < self.y && u.z < self.z && u.reach < self.reach;
}

sgl! {
    script through_portals() for Body {
        accum best with argmin over u in Body {
            best <- u.tag by Portal(self.flat).distance(Portal(u.flat));
        }
        world.emit(best);
    }

    script farthest() for Body {
        accum best with argmax over u in Body {
            best <- u.tag by self.flat.distance(u.flat);
        }
        world.emit(best);
    }
}

#[test]
fn keys_that_are_not_nearness_scan_and_say_why() {
    for Stage { name, world } in STAGES.iter() {
        let all = by_id::<Body>(world);
        let best_by = |key: fn(Vec2, Vec2) -> f32| -> Vec<_> {
            let keyed = |asker: Vec2| all.iter().map(|u| (u.tag, key(asker, u.flat))).collect();
            all.iter()
                .map(|asker| crate::support::model::argmin(keyed(asker.flat)))
                .collect()
        };
        let mut world = world.clone();
        world.force_strategy(Some(Strategy::Nearest));

        let outcome = world.tick(through_portals());
        assert_same(
            outcome.events(),
            &best_by(|a, b| Portal(a).distance(Portal(b))),
            name,
        );
        assert_eq!(only_loop(&outcome).strategy, Strategy::Scan);
        assert!(only_loop(&outcome).reason.is_some());

        let expected = best_by(|a, b| -a.distance(b));
        assert_same(world.tick(farthest()).events(), &expected, name);
        world.force_strategy(None);
        let outcome = world.tick(farthest());
        assert_same(outcome.events(), &expected, name);
        assert_eq!(only_loop(&outcome).strategy, Strategy::Scan);
    }
}
