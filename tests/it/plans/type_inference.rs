//! Parts of a loop are copied elsewhere for its index and its lanes. Valid Rust must stay valid there,
//! and mean the same.

use sgl::glam::{IVec2, Vec2};
use sgl::{Id, World, sgl};

use crate::support::{EVERY_STRATEGY, Rng, assert_same, forced_then_free};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
enum Kind {
    #[default]
    Oak,
    Elm,
}

impl From<u64> for Kind {
    fn from(number: u64) -> Self {
        if number.is_multiple_of(2) {
            Self::Oak
        } else {
            Self::Elm
        }
    }
}

#[sgl::entity]
struct Tree {
    pos: Vec2,
    cell: IVec2,
    planted: u64,
    kind: Kind,
    name: String,
    rings: Vec<f32>,
    parent: Option<Id<Tree>>,
    tag: u32,
}

struct Rules {
    reach: f32,
    names: Vec<String>,
    weights: [u32; 2],
}

fn rules() -> Rules {
    Rules {
        reach: 4.0,
        names: vec!["oak".into(), "elm".into()],
        weights: [3, 5],
    }
}

/// An integer square root, as some crates add it.
trait Roots {
    fn sqrt(self) -> Self;
}

impl Roots for i32 {
    fn sqrt(self) -> Self {
        self.isqrt()
    }
}

fn middle(rings: Vec<f32>) -> Vec2 {
    Vec2::new(rings[0], rings[1])
}

fn forest() -> World {
    let rng = &mut Rng::new(8);
    let mut world = World::new();
    let mut parent = None;
    for tag in 0..80 {
        let pos = rng.point(20.0);
        let id = world.spawn(Tree {
            pos,
            cell: pos.as_ivec2(),
            planted: rng.bits() >> 29,
            kind: rng.bits().into(),
            name: rng.below(5).to_string(),
            rings: vec![pos.y, pos.x],
            parent,
            tag,
        });
        parent = rng.pick(&[parent, parent, Some(id)]);
    }
    world
}

/// The sum of the tags that pass, and the first of them.
type Summary = (u32, Option<u32>);

fn check(step: &dyn sgl::Step, model: &dyn Fn(&World) -> Vec<Summary>) {
    let mut world = forest();
    let expected = model(&world);
    assert!(expected.iter().any(|&(total, _)| total > 0));
    for strategy in forced_then_free(EVERY_STRATEGY) {
        world.force_strategy(strategy);
        assert_same(
            world.tick(step).events(),
            &expected,
            &format!("under {strategy:?}"),
        );
    }
}

/// Each row is `test_name [statements before the loop] { statements in it } => condition;`.
macro_rules! conditions {
    (|$me:ident, $u:ident, $rules:ident| $($name:ident $([$($outside:tt)*])? $({ $($inside:tt)* })? => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script add_up($rules: &Rules) for Tree {
                    let _ = $rules;
                    $($($outside)*)?
                    accum total: u32 with sum, oldest with first over $u in Tree {
                        $($($inside)*)?
                        if $condition {
                            total <- $u.tag;
                            oldest <- $u.tag;
                        }
                    }
                    world.emit((total, oldest));
                }
            }
            check(&add_up(&rules()), &|world| {
                let lists = crate::support::plain_loop::passing_tags!(world, Tree, |$me, $u| [let $rules = &rules(); let _ = $rules; $($($outside)*)?] { $($($inside)*)? } => $condition);
                lists.iter().map(|tags| (tags.iter().sum(), tags.first().copied())).collect()
            });
        }
    )*};
}

// The `fixed` crate lets an `f32` be compared with more types, and plain Rust then infers none.
#[cfg(not(feature = "fixed"))]
conditions! { |self, u, rules|
    type_from_the_other_side_of_a_bound => u.pos.x < self.rings.iter().sum();
}

conditions! { |self, u, rules|
    literal_beyond_i32 => u.planted.abs_diff(self.planted) < 5_000_000_000;
    shift_beyond_i32 => u.planted.abs_diff(self.planted) < 3 << 30;
    untyped_locals [let reach = 4.1; let step = 2;] => self.pos.distance(u.pos) < reach && u.tag < self.tag + step;
    untyped_let_inside { let slack = 3; let limit = self.tag + slack; } => u.tag < limit;
    type_from_the_other_side_of_a_key => u.kind == self.planted.into();
    type_from_a_parameter => u.pos.distance(self.pos.to_array().into()) < 4.0;
    type_from_a_later_use { let kind = self.planted.into(); let _: Kind = kind; } => u.pos.x < self.pos.x && Some(u.kind) == Some(kind);
    tuples_in_order => (u.planted, 1) < (self.planted + 1, 5_000_000_000_u64);
    unsized_keys => u.name[..] == self.name[..];
    keys_of_two_types => u.name.as_str() == self.name;
    views_as_keys [let me = self;] => u != me && u.parent == me.parent;
    fields_of_a_parameter => self.pos.distance(u.pos) < rules.reach && rules.names[u.kind as usize].len() < rules.weights[self.kind as usize] as usize;
    closure_outside [let near = |at: Vec2| self.pos.distance(at) < 4.0;] => near(u.pos) && u.kind == self.kind;
    closure_inside { let at = |scale: f32| u.pos * scale; } => at(0.5).distance(self.pos) < 4.0;
    function_in_a_local [let measure = Vec2::distance;] => measure(self.pos, u.pos) < 4.0;
    owned_locals [let name = self.name.clone(); let all = rules.names.clone();] => *u.name == name && all.len() == 2;
    moved_into_a_distance { let rings = self.rings.clone(); let d = middle(rings).distance(u.pos); } => d < 6.0 && d < u.pos.x;
    reference_to_a_point [let at = &self.pos;] => at.distance(u.pos) < 4.0 && (u.pos - at).length() < 5.0;
    borrowed_temporary { let name = &u.name.to_uppercase(); } => name == self.name;
    integer_square_root => self.cell.distance_squared(u.cell).sqrt() <= 3;
    range_in_a_local [let band = self.tag..self.tag + 9;] => band.contains(&u.tag);
    contains_of_a_list => self.rings.contains(&u.pos.x);
    constant_inside { const REACH: f32 = 4.0; } => self.pos.distance(u.pos) < REACH;
}

#[test]
fn an_accumulator_may_borrow_from_a_parameter_or_a_local() {
    sgl! {
        script label(rules: &Rules) for Tree {
            let names = [self.name.clone(), String::new()];
            accum kind with argmin, least with min, own with max, weight with first over u in Tree {
                if self.pos.distance(u.pos) < 0.001 {
                    kind <- &rules.names[u.kind as usize] by u.tag;
                    least <- rules.names[u.kind as usize].as_str();
                    own <- names[0].as_str();
                    weight <- &rules.weights[0];
                }
            }
            accum by_name with argmax over u in Tree {
                if u.tag <= self.tag {
                    by_name <- u.kind by (u.tag, rules.names[0].as_str());
                }
            }
            world.emit(
                least == kind.map(String::as_str)
                    && own == Some(self.name)
                    && weight == Some(&3)
                    && by_name == Some(self.kind),
            );
        }
    }
    for strategy in forced_then_free(EVERY_STRATEGY) {
        let mut world = forest();
        world.force_strategy(strategy);
        assert_eq!(world.tick(label(&rules())).events::<bool>(), [true; 80]);
    }
}

#[test]
fn a_loop_may_stand_in_any_block() {
    sgl! {
        script count(wanted: impl Fn(u32) -> bool + Copy + Send + Sync) for Tree {
            let older = {
                accum n: u32 with sum over u in Tree {
                    if u.tag < self.tag && wanted(u.tag) {
                        n <- 1;
                    }
                }
                n
            };
            world.emit({
                accum n: u32 with sum over _ in Tree {
                    n <- 1;
                }
                n + older
            });
        }
    }
    let expected = Vec::from_iter((0..80).map(|tag: u32| 80 + tag.min(10)));
    assert_eq!(
        forest().tick(count(|tag| tag < 10)).events::<u32>(),
        expected
    );
}

#[test]
fn a_key_has_the_type_that_its_accumulator_declares() {
    const RANGE: f32 = 2.5;
    #[sgl::entity]
    struct Rung {
        x: f32,
        level: u32,
        name: String,
    }
    sgl::sgl! {
        script climb() for Rung {
            accum gain: Option<i64> with max over u in Rung {
                gain <- (1 << u.level) - (1 << self.level);
            }
            accum near: Option<u64> with max over u in Rung {
                near <- if (u.x - self.x).abs() < RANGE {
                    u.level.into()
                } else {
                    0
                };
            }
            accum name: Option<&str> with min over u in Rung {
                name <- if (u.x - self.x).abs() < RANGE {
                    &u.name
                } else {
                    "~"
                };
            }
            world.emit((gain, near, name.map(str::to_owned)));
        }
    }
    let world = crate::support::world_of((0..18).map(|n| Rung {
        x: n as f32,
        level: 33 + n,
        name: format!("{n:02}"),
    }));
    let best = |n: u32| {
        let (gain, near) = ((1 << 50) - (1 << (33 + n)), 33 + (n + 2).min(17));
        let name = format!("{:02}", n.saturating_sub(2));
        (Some(gain), Some(u64::from(near)), Some(name))
    };
    let expected: Vec<(Option<i64>, _, _)> = (0..18).map(best).collect();
    for strategy in [None, Some(sgl::Strategy::Nearest)] {
        let mut world = world.clone();
        world.force_strategy(strategy);
        let outcome = world.tick(climb());
        let first = &outcome.plan().loops()[0];
        assert!(strategy.is_none_or(|it| it == first.strategy));
        crate::support::assert_same(outcome.events(), &expected, "the best");
    }
}

#[test]
fn a_closure_in_a_loop_takes_its_types_from_a_call_on_one_entity() {
    #[sgl::entity]
    struct Lamp {
        x: f32,
        reach: f32,
        colour: u8,
    }
    sgl! {
        script shine() for Lamp {
            accum lit: u32 with sum over u in Lamp {
                let square = |side| side * side;
                let is_same = |a, b| a == b;
                if (u.x - self.x).powi(2) < square(self.reach) && is_same(u.colour, 1) {
                    lit <- 1;
                }
            }
            world.emit(lit);
        }
    }
    let world = crate::support::world_of((0..40_u8).map(|n| Lamp {
        x: n.into(),
        reach: 1.5,
        colour: n % 2,
    }));
    let lit = |n: u32| {
        (0..40)
            .filter(|it| n.abs_diff(*it) < 2 && it % 2 == 1)
            .count() as u32
    };
    let expected = Vec::from_iter((0..40).map(lit));
    crate::support::assert_events(&world, crate::support::SCAN_PRUNE, shine, &expected);
}

#[test]
fn a_closure_that_shifts_or_looks_up_a_bare_number_takes_its_type_from_a_send() {
    #[sgl::entity]
    struct Lamp {
        x: f32,
        bit: u8,
    }
    sgl! {
        script shine() for Lamp {
            accum bits: u64 with sum over u in Lamp {
                let mask = |bit: u8| 1 << bit;
                let size = |bit: u8| [1, 3_000_000_000][usize::from(bit % 2)];
                if (u.x - self.x).abs() < 0.5 && mask(u.bit) > 1000 && size(u.bit) > 1 {
                    bits <- mask(u.bit);
                    bits <- size(u.bit);
                }
            }
            world.emit(bits);
        }
    }
    let world = crate::support::world_of((0..40_u8).map(|bit| Lamp { x: bit.into(), bit }));
    let bits = |bit: u8| u64::from(bit > 9 && bit % 2 == 1) * ((1 << bit) + 3_000_000_000);
    let expected = Vec::from_iter((0..40).map(bits));
    crate::support::assert_events(&world, crate::support::SCAN_PRUNE, shine, &expected);
}

#[test]
fn a_variable_of_an_arm_keeps_the_type_that_a_send_gives_it() {
    #[sgl::entity]
    struct Lamp {
        x: f32,
    }
    sgl! {
        script shine() for Lamp {
            accum glow: f32 with sum over u in Lamp {
                match ((u.x - self.x).abs(), 0.57) {
                    // As an `f64`, the product is just below 57.
                    (gap, share) if gap < 0.5 && (share * 100.0) as u32 == 57 => glow <- share,
                    _ => {}
                }
            }
            world.emit(glow);
        }
    }
    let world = crate::support::world_of((0..40_u8).map(|n| Lamp { x: n.into() }));
    crate::support::assert_events(&world, crate::support::SCAN_PRUNE, shine, &[0.57_f32; 40]);
}
