//! Conditions and keys that are no shape, and that a formula bounds.

use sgl::glam::{IVec2, Vec2, Vec3Swizzles};
use sgl::{Id, Ref, Step, Strategy, World, sgl};

use super::coordinate_types::single::{Body, STAGES};
use super::{Model, Script, Stage, scenes};
use crate::support::{Rng, assert_same, by_id, only_loop, tick_by, world_of};

/// Under `Prune` the lists are the plain loop's, and in a spread scene some pairs are never seen.
fn check(stages: &[Stage], model: Model, list: Script) {
    for Stage { name, world } in stages {
        let lists = model(world);
        let mut world = world.clone();
        world.force_strategy(Some(Strategy::Prune));
        let outcome = world.tick(list());
        assert_same(outcome.events(), &lists, &format!("lists in `{name}`"));
        if name == scenes::SPREAD {
            let (report, pairs) = (only_loop(&outcome), lists.len().pow(2) as u64);
            assert!(lists.iter().any(|tags| !tags.is_empty()), "nothing passed");
            assert_eq!(report.strategy, Strategy::Prune, "{}", outcome.plan());
            assert!(report.visited < pairs * 9 / 10, "{}", outcome.plan());
        }
    }
}

/// Each row is `test_name { statements } => condition;`.
macro_rules! bounded {
    ($space:ident, |$me:ident, $u:ident| $($name:ident $({ $($before:tt)* })? => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            use super::coordinate_types::$space::*;

            sgl! {
                script list() for Body {
                    #[indexed]
                    accum tags: Vec<u32> with collect over $u in Body {
                        $($($before)*)?
                        if $condition {
                            tags <- $u.tag;
                        }
                    }
                    world.emit(tags);
                }
            }
            let model = |world: &World| crate::support::plain_loop::passing_tags!(world, Body, |$me, $u| [] { $($($before)*)? } => $condition);
            check(&STAGES, &model, &|| Box::new(list()));
        }
    )*};
}

bounded! { single, |self, u|
    overlap { let overlap = self.r + u.reach - (self.flat - u.flat).length(); } => u != self && overlap > 0.0;
    scaled_sum => self.pos.distance(u.pos) < (self.r + u.reach + 0.05) * 0.9;
    product => self.flat.distance_squared(u.flat) < self.r * u.reach;
    quotient => u.reach / self.flat.distance_squared(u.flat).max(0.01) > 0.05;
    ellipse { let d = (u.flat - self.flat) / Vec2::new(self.r, u.reach.clamp(1.0, 4.0)); } => d.dot(d) <= 1.0;
    boxed => u.flat.cmpge(self.flat - self.r).all() && u.flat.cmplt(self.flat + u.reach).all();
    either => self.flat.distance(u.flat) < 3.0 || !(self.flat.distance(u.flat) >= self.r) && u.team == 1;
    minimum_image { let raw = u.flat - self.flat; let d = raw - (raw / 120.0).round() * 120.0; } => d.length() < self.r;
    hex_of_floats { let d = u.flat - self.flat; } => (-d.x - d.y).abs() + d.x.abs() + d.y.abs() < self.r + u.reach;
    by_arm => match u.team { 0 => (u.x - self.x).abs() < 2.0, 1 | 2 if u.health > 50 => u.flat.distance(self.flat) < self.r, _ => false };
    after_a_match => match u.team { 0 => 1.0, _ => 2.0 } * self.r > u.flat.distance(self.flat);
    by_payload => u.health.checked_sub(30).is_some_and(|spare| self.flat.distance(u.flat) < spare as f32 * 0.2);
    clamped_falloff => (1.0 - self.flat.distance(u.flat) / 4.0).clamp(0.0, 1.0) > 0.0;
    turned_box => Vec2::new(0.6, 0.8).rotate(u.flat - self.flat).abs().max_element() < self.r;
    beam { let (d, facing) = (u.flat - self.flat, Vec2::from_angle(self.x)); }
        => (0.0..self.r * 4.0).contains(&d.dot(facing)) && d.perp_dot(facing).abs() < 1.5;
    diamond { let d = u.flat - self.flat; } => (d.x + d.y).abs() < self.r && (d.x - d.y).abs() <= u.reach;
    cone { let (way, length) = (u.flat - self.flat).normalize_and_length(); } => length < self.r * 2.0 && way.x > 0.2;
    without_short_circuit => (self.flat.distance(u.flat) * 2.0 < self.r) & (u != self);
    by_matches => matches!(self.flat.distance(u.flat) as u32, 0..=5);
    on_the_ground => (u.pos - self.pos).xz().length() < self.r;
    flattened => (u.pos - self.pos).with_y(0.0).length() < self.r && (u.flat - self.flat).extend(1.0).length() < 9.0;
    swizzled_in_each_branch => match u.team { 0 => self.pos.zx().distance(u.pos.zx()) < 3.0, _ => false }
        || (u.health > self.health && self.pos.zx().distance(u.pos.zx()) < 5.0);
    typed_by_its_place => self.flat.distance([u.x, u.y].into()) * 2.0 < f32::max(self.r, u.reach);
}

bounded! { double, |self, u|
    distance_to_a_segment {
        let way = V2::new(self.r, 2.0);
        let t = ((u.flat - self.flat).dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0);
    } => (self.flat + way * t).distance_squared(u.flat) <= u.reach * u.reach;
}

bounded! { int, |self, u|
    manhattan => u.x.abs_diff(self.x) as u64 + u.y.abs_diff(self.y) as u64 <= 9;
    knights_move => u.x.abs_diff(self.x).min(999) * u.y.abs_diff(self.y).min(999) == 2;
    hex { let (q, r) = (u.x.wrapping_sub(self.x), u.y.wrapping_sub(self.y)); }
        => q.wrapping_abs().wrapping_add(r.wrapping_abs()).wrapping_add(q.wrapping_add(r).wrapping_abs()) / 2 <= 6;
    wrapping => u.x.wrapping_sub(self.x).wrapping_add(4) as u32 <= 8 && u.y / 8 + 1 > self.y / 8;
    by_ranges => match (u.x as i64 - self.x as i64, u.y as i64 - self.y as i64) { (0, 0) => false, (-5..=5, -5..6) => true, _ => false };
    guarded_division => u.x.abs_diff(self.x) < 20 && (u.team == 0 || 40 / u.team as u32 > u.y.abs_diff(self.y));
}

nearest! { single, |self, u|
    nearest_surface SCAN_NEAREST => self.flat.distance(u.flat) - u.reach;
    nearest_with_fair_ties SCAN_NEAREST => (self.flat.distance(u.flat), u.health);
    nearest_by_blocks SCAN_NEAREST if (u.team != self.team) => ((u.x - self.x).abs() + (u.y - self.y).abs(), u.health);
}

#[derive(Clone, Copy)]
enum Kind {
    Decoy,
    Mine,
    Tower { range: f32 },
}

impl Kind {
    fn size(self) -> f32 {
        match self {
            Self::Tower { .. } => 2.0,
            _ => 0.5,
        }
    }
}

#[sgl::entity]
struct Piece {
    pos: Vec2,
    cell: IVec2,
    kind: Kind,
    charges: i32,
}

const MARGIN: f32 = 0.25;
static NEVER_SET: std::sync::OnceLock<f32> = std::sync::OnceLock::new();

#[sgl::methods]
impl Piece {
    fn reach(&self) -> f32 {
        self.kind.size() + MARGIN
    }

    fn touches(&self, other: Ref<'_, Self>) -> bool {
        let gap = self.pos.distance(other.pos) - self.reach();
        gap < other.reach()
    }

    fn covers(&self, point: Vec2) -> bool {
        if self.charges == 0 {
            return false;
        }
        self.pos.distance(point) < (12 / self.charges) as f32
    }

    fn threatens(&self, other: Ref<'_, Self>) -> bool {
        other.charges > 0 && other.charges != self.charges && self.is_in_reach(other.pos)
    }

    fn targets(&self, other: Ref<'_, Self>) -> bool {
        if other.charges > 3 && self.charges == 0 {
            return false;
        }
        self.pos.distance(other.pos) < self.kind.size() * 2.0
    }

    fn outranges(&self, other: Ref<'_, Self>) -> bool {
        if other.charges > 3 && self.charges == 0 {
            return false;
        }
        let range = if other.charges > 3 {
            12_i32.checked_div(self.charges).unwrap() as f32
        } else {
            1.0
        };
        self.pos.distance(other.pos) < 2.0_f32.min(range)
    }

    fn is_in_reach(&self, point: Vec2) -> bool {
        self.pos.distance(point) < self.kind.size() * 2.0
    }

    fn hears(&self, other: Ref<'_, Self>) -> bool {
        self.pos.distance(other.pos) < *NEVER_SET.get().unwrap()
    }
}

sgl! {
    fn first_contact(from: Vec2, way: Vec2, centre: Vec2, radius: f32) -> Option<f32> {
        let t = ((centre - from).dot(way) / way.length_squared()).clamp(0.0, 1.0);
        if (from + way * t).distance(centre) > radius {
            return None;
        }
        Some(t)
    }

    script arms() for Piece {
        for p in Piece {
            let d = self.pos.distance(p.pos);
            match p.kind {
                Kind::Decoy => {}
                Kind::Tower { range } if d < range => world.emit((self.id(), p.id())),
                Kind::Mine => {
                    if d < 2.0 {
                        world.emit((self.id(), p.id()));
                    }
                }
                Kind::Tower { .. } => {}
            }
        }
    }

    script two_ifs() for Piece {
        for p in Piece {
            if p.cell.manhattan_distance(self.cell) <= 2 {
                world.emit((self.id(), p.id()));
            }
            if p.charges != 0 && (p.cell - self.cell).length_squared() < 12 / p.charges {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script swept() for Piece {
        for p in Piece {
            if let Some(t) = first_contact(self.pos, Vec2::new(3.0, 1.0), p.pos, 1.0)
                && t > 0.1
            {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script touching() for Piece {
        #[indexed]
        for p in Piece {
            if p != self && self.touches(p) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script threats() for Piece {
        for p in Piece {
            if self.threatens(p) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script targeted() for Piece {
        for p in Piece {
            if self.targets(p) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script outranged() for Piece {
        for p in Piece {
            if self.outranges(p) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script unheard() for Piece {
        for p in Piece {
            if (self.charges > 99 && self.hears(p)) || self.pos.distance(p.pos) < 2.0 {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script guarded_in_a_let() for Piece {
        for p in Piece {
            let hit = p.charges != 0 && self.pos.distance(p.pos) < (12 / p.charges) as f32;
            if hit {
                world.emit((self.id(), p.id()));
            }
            if self.pos.distance(p.pos) < 1.0 {
                world.emit((self.id(), p.id()));
            }
        }
    }

    fn is_close(a: Vec2, b: Vec2) -> bool {
        a.distance(b) < MARGIN * 8.0
    }

    script beside_a_constant() for Piece {
        const FULL: i32 = 6;
        for p in Piece {
            if p.charges < FULL && is_close(self.pos, p.pos) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script hiding_a_constant() for Piece {
        const MARGIN: f32 = 0.01;
        for p in Piece {
            if self.pos.distance(p.pos) < 3.0 + MARGIN && is_close(self.pos, p.pos) {
                world.emit((self.id(), p.id()));
            }
        }
    }

    #[allow(non_upper_case_globals)]
    script by_a_constant_pattern() for Piece {
        for p in Piece {
            if self.pos.distance(p.pos)
                < match p.charges - self.charges {
                    same => 1.0,
                    _ => 4.0,
                }
            {
                world.emit((self.id(), p.id()));
            }
        }
    }

    script covered() for Piece {
        for p in Piece {
            if p.covers(self.pos) {
                world.emit((self.id(), p.id()));
            }
        }
    }
}

#[allow(non_upper_case_globals, reason = "it is meant to look like a variable")]
const same: i32 = 0;

type Pair = (Id<Piece>, Id<Piece>);

/// `outputs` says how often the plain loop emits a pair.
#[track_caller]
fn check_pairs<S: Step>(
    step: impl Fn() -> S,
    outputs: fn(Ref<'_, Piece>, Ref<'_, Piece>) -> usize,
) {
    let rng = &mut Rng::new(super::seed());
    let world = world_of((0..700).map(|at| {
        let pos = rng.point(120.0);
        // A few towers see most of the map.
        let range = if at % 100 == 0 {
            90.0
        } else {
            rng.float(1.0, 5.0) as f32
        };
        Piece {
            pos,
            cell: pos.as_ivec2(),
            kind: rng.pick(&[Kind::Decoy, Kind::Mine, Kind::Tower { range }]),
            charges: rng.pick(&[0, 3, 4, 6]),
        }
    }));
    let (all, mut expected) = (by_id::<Piece>(&world), Vec::<Pair>::new());
    for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        expected.extend(std::iter::repeat_n((a.id(), b.id()), outputs(a, b)));
    }
    assert!(expected.len() > 50);
    let outcome = tick_by(&world, None, step());
    assert_same(outcome.events(), &expected, "pairs");
    assert!(
        only_loop(&outcome).visited < 700 * 700 / 6,
        "{}",
        outcome.plan()
    );
}

#[test]
fn each_arm_has_its_own_range() {
    check_pairs(arms, |a, b| match b.kind {
        Kind::Decoy => 0,
        Kind::Mine => usize::from(a.pos.distance(b.pos) < 2.0),
        Kind::Tower { range } => usize::from(a.pos.distance(b.pos) < range),
    });
}

#[test]
fn several_ifs_are_indexed_together() {
    check_pairs(two_ifs, |a, b| {
        usize::from(b.cell.manhattan_distance(a.cell) <= 2)
            + usize::from(b.charges != 0 && (b.cell - a.cell).length_squared() < 12 / b.charges)
    });
}

#[test]
fn a_function_that_gives_an_option_is_seen_through() {
    check_pairs(swept, |a, b| {
        usize::from(first_contact(a.pos, Vec2::new(3.0, 1.0), b.pos, 1.0).is_some_and(|t| t > 0.1))
    });
}

#[test]
fn methods_are_seen_through() {
    check_pairs(touching, |a, b| usize::from(a != b && a.touches(b)));
    check_pairs(covered, |a, b| usize::from(b.covers(a.pos)));
    check_pairs(threats, |a, b| usize::from(a.threatens(b)));
    check_pairs(targeted, |a, b| usize::from(a.targets(b)));
}

#[test]
fn two_conditions_in_a_method_guard_a_read_together() {
    check_pairs(outranged, |a, b| usize::from(a.outranges(b)));
}

#[test]
fn a_guard_in_a_let_is_respected() {
    check_pairs(guarded_in_a_let, |a, b| {
        usize::from(b.covers(a.pos)) + usize::from(a.pos.distance(b.pos) < 1.0)
    });
}

#[test]
fn a_method_that_is_never_called_reads_no_constant() {
    check_pairs(unheard, |a, b| usize::from(a.pos.distance(b.pos) < 2.0));
}

#[test]
fn a_function_keeps_its_meaning_beside_the_items_of_a_script() {
    check_pairs(beside_a_constant, |a, b| {
        usize::from(b.charges < 6 && is_close(a.pos, b.pos))
    });
    check_pairs(hiding_a_constant, |a, b| {
        usize::from(is_close(a.pos, b.pos))
    });
}

#[test]
fn a_name_in_a_pattern_may_be_a_constant() {
    check_pairs(by_a_constant_pattern, |a, b| {
        usize::from(a.pos.distance(b.pos) < if a.charges == b.charges { 1.0 } else { 4.0 })
    });
}

#[test]
fn a_function_is_seen_through_in_a_behaviour() {
    #[sgl::entity]
    struct Sentry {
        x: f32,
        watch: Watch,
    }
    sgl! {
        fn is_beside(a: f32, b: f32) -> bool {
            (a - b).abs() < 1.5
        }

        behaviour look() for Sentry in watch: Watch {
            loop {
                #[indexed]
                for other in Sentry {
                    if is_beside(self.x, other.x) {
                        world.emit(other.id());
                    }
                }
                wait 1;
            }
        }
    }
    let sentry = |x: u16| Sentry {
        x: x.into(),
        watch: Watch::default(),
    };
    let outcome = world_of((0..700).map(sentry)).tick(look());
    assert_eq!(outcome.events::<Id<Sentry>>().len(), 3 * 700 - 2);
    assert_eq!(outcome.plan().loops()[0].strategy, Strategy::Prune);
}

sgl! {
    script guarded_by_both() for Body {
        accum near: u32 with sum over u in Body {
            // No pair gets past the first half.
            if (u.x - self.x).abs() + (u.y - self.y).abs() < -1.0
                && self.x < u.x + [0.0][u.health as usize]
            {
                near <- 1;
            }
        }
        world.emit(near);
    }
}

#[test]
fn what_a_condition_on_both_guards_is_not_read_early() {
    let Stage { world, .. } = STAGES.iter().find(|it| it.name == scenes::SPREAD).unwrap();
    let outcome = tick_by(world, None, guarded_by_both());
    assert_eq!(outcome.events::<u32>(), vec![0; world.len::<Body>()]);
}
