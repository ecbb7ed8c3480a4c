//! For-each and accum-loops: their sources, scopes and nesting.

use std::collections::{BTreeMap, BTreeSet};

use sgl::{Ref, World, sgl};

use crate::support::{EVERY_STRATEGY, world_of};

#[sgl::entity]
struct Sheep {
    wool: u32,
    name: String,
    #[effect(sum)]
    pats: u32,
}

#[expect(clippy::upper_case_acronyms)]
#[sgl::entity]
struct NPC {
    wool: u32,
}

mod barn {
    #[sgl::entity]
    pub struct Goat {
        pub wool: u32,
    }
}

const PRIMES: [u32; 3] = [2, 3, 5];

fn farm() -> World {
    let mut world = world_of(
        [(1, "Ada"), (2, "Bo"), (3, "Cy")].map(|(wool, name)| Sheep {
            wool,
            name: name.into(),
        }),
    );
    world.spawn(NPC { wool: 10 });
    world.spawn(barn::Goat { wool: 20 });
    world
}

/// The events of a script without `self`, which must not depend on the forced strategy.
macro_rules! assert_emits {
    ($ty:ty, $expected:expr, { $($body:tt)* }) => {{
        sgl! {
            script run() { $($body)* }
        }
        for &strategy in EVERY_STRATEGY {
            let mut world = farm();
            world.force_strategy(Some(strategy));
            assert_eq!(world.tick(run()).events::<$ty>(), $expected, "under {strategy:?}");
        }
    }};
}

#[test]
fn a_path_names_a_type_unless_it_is_all_capitals() {
    assert_emits!(u32, [20, 2, 3, 5, 10, 10, 1, 2, 3, 20], {
        for goat in barn::Goat {
            world.emit(goat.wool);
        }
        for prime in PRIMES {
            world.emit(prime);
        }
        for npc in (NPC,) {
            world.emit(npc.wool);
        }
        for u in (NPC, Sheep, barn::Goat) {
            world.emit(u.wool);
        }
    });
}

#[test]
fn ranges_and_exact_size_iterators_keep_their_order() {
    assert_emits!(i64, [0, 1, -1, 0, 1, 2, 1, 5, 3, 2, 12, 34, 0, 3, 10, 7], {
        for n in 0..2 {
            world.emit::<i64>(n);
        }
        for n in -1_i64..=1 {
            world.emit(n);
        }
        for n in (1..3).rev() {
            world.emit(i64::from(n));
        }
        for &prime in PRIMES.iter().rev() {
            world.emit(i64::from(prime));
        }
        for (tens, ones) in BTreeMap::from([(3, 4), (1, 2_i64)]) {
            world.emit(tens * 10 + ones);
        }
        for (at, prime) in PRIMES.iter().enumerate() {
            world.emit(at as i64 * i64::from(*prime));
        }
        for n in u64::MAX..=u64::MAX {
            world.emit((n % 8) as i64);
        }
        for n in 0..PRIMES.len() - 3 {
            world.emit(n as i64);
        }
    });
}

#[test]
fn continue_skips_one_element_of_its_own_loop() {
    assert_emits!((u32, u32), [(1, 2), (1, 5), (3, 2), (3, 5)], {
        'flock: for sheep in Sheep {
            if sheep.wool == 2 {
                continue 'flock;
            }
            for prime in PRIMES {
                let prime = match prime {
                    3 => continue,
                    other => other,
                };
                world.emit((sheep.wool, prime));
            }
        }
    });
}

#[test]
fn accumulators_last_for_the_second_block_or_the_rest_of_the_enclosing_one() {
    assert_emits!(u32, [6, 100, 3, 10, 100], {
        let total = 100_u32;
        accum total with sum over sheep in Sheep { total <- sheep.wool; } in { world.emit(total); }
        world.emit(total);
        {
            accum most with max over sheep in Sheep { most <- sheep.wool }
            accum total: u32 with sum over prime in PRIMES { total <- prime }
            world.emit(most.unwrap());
            world.emit(total);
        }
        world.emit(total);
    });
}

#[test]
fn the_source_is_outside_the_accumulators_scope() {
    assert_emits!(u32, [6], {
        let n = 4_u32;
        accum n: u32 with sum over i in 0..n { n <- i; }
        world.emit(n);
    });
}

#[test]
fn the_second_block_is_outside_the_loop() {
    assert_emits!(u32, [3, 5], {
        for prime in PRIMES {
            accum fewer: u32 with sum over sheep in Sheep {
                if sheep.wool < prime { fewer <- 1; }
            } in {
                if fewer < 2 { continue; }
                world.emit(prime);
            }
        }
        accum found with any over sheep in Sheep { found <- sheep.wool == 3; } in {
            if found { return; }
        }
        world.emit(0_u32);
    });
}

#[test]
fn inner_loops_and_their_second_blocks_send_to_outer_accumulators() {
    assert_emits!(Vec<u32>, [[2, 3, 5, 10, 4, 6, 10, 20, 6, 9, 15, 30]], {
        accum products with collect over sheep in Sheep {
            accum total: u32 with sum over prime in PRIMES {
                products <- sheep.wool * prime;
                total <- sheep.wool * prime;
            } in {
                products <- total;
            }
        }
        world.emit(products);
    });
}

#[test]
fn an_inner_accumulator_may_shadow_an_outer_one() {
    assert_emits!(u32, [10, 10, 10, 6], {
        accum total: u32 with sum over sheep in Sheep {
            accum total: u32 with sum over prime in PRIMES { total <- prime; } in { world.emit(total); }
            total <- sheep.wool;
        }
        world.emit(total);
    });
}

#[test]
fn accumulators_hold_borrowed_values() {
    assert_emits!(String, ["Cy Ada Bo Ada,Bo,Cy 2"], {
        accum
            woolliest with argmax,
            barest: Vec<Ref<'_, Sheep>> with smallest(2) by u32,
            names: BTreeSet<&str> with union,
            second with first
        over sheep in Sheep {
            woolliest <- sheep by sheep.wool;
            barest <- sheep by sheep.wool;
            names <- sheep.name.as_str();
            if sheep.wool > 1 {
                second <- sheep.name;
            }
        }
        let names = Vec::from_iter(names).join(",");
        world.emit(format!("{} {} {} {names} {}", woolliest.unwrap().name, barest[0].name, second.unwrap(), barest[1].wool));
    });
}

#[test]
fn borrowed_values_are_found_through_an_index_too() {
    assert_emits!(String, ["Bo", "Cy", "Cy"], {
        for prime in PRIMES {
            accum best with argmax over sheep in Sheep {
                if sheep.wool <= prime { best <- sheep by sheep.wool; }
            }
            world.emit(best.unwrap().name.clone());
        }
    });
}

#[test]
fn declared_types_are_optional_where_rust_infers_them() {
    const K: usize = 2;
    assert_emits!(String, ["3 6.0 Some(2.0) 6.0 255 true Some(1) [3, 2] {0, 1} Some(3) Some(3)"], {
        accum
            count with sum, weight with sum, mean with avg, scale with product, capped with saturating_sum,
            shorn with all, least with min, top with largest(K), parity with union,
            bits with reduce(|a, b| a | b), most with reduce(u32::max)
        over sheep in Sheep {
            let wool = sheep.wool;
            count <- 1;
            weight <- wool as f32;
            mean <- wool as f32;
            scale <- f64::from(wool);
            capped <- 100_u8;
            shorn <- wool > 0;
            least <- wool;
            top <- wool by wool;
            parity <- wool % 2;
            bits <- wool;
            most <- wool;
        }
        world.emit(format!("{count} {weight:?} {mean:?} {scale:?} {capped} {shorn} {least:?} {top:?} {parity:?} {bits:?} {most:?}"));
    });
}

#[test]
fn an_inferred_sum_is_usable_at_once() {
    assert_emits!(f32, [2.0, 3.0], {
        accum push with sum, count with sum over sheep in Sheep {
            push <- sgl::glam::Vec2::new(0.0, sheep.wool as f32);
            count <- 1;
        }
        world.emit(push.length() / count as f32);
        world.emit(count as f32);
    });
}

#[test]
fn a_loop_includes_self_and_may_send_effects_while_it_accumulates() {
    sgl! {
        script greet() for Sheep {
            accum met: u32 with sum over other in Sheep {
                if other.wool <= self.wool {
                    met <- 1;
                    other.pats <- 10;
                }
            }
            self.pats <- met;
        }

        update purr() for Sheep {
            world.emit(self.pats);
        }
    }
    for &strategy in EVERY_STRATEGY {
        let mut world = farm();
        world.force_strategy(Some(strategy));
        assert_eq!(world.tick((greet(), purr())).events::<u32>(), [31, 22, 13]);
    }
}

#[test]
fn loop_bodies_borrow_and_move_locals_as_rust_does() {
    assert_emits!(String, ["Bo", "Bo!", "Bo"], {
        let wanted = String::from("Bo");
        let suffixes = vec![String::from("!")];
        let is_wanted = |name: &str| name == wanted;
        accum found with first over sheep in Sheep {
            if *sheep.name == wanted && is_wanted(sheep.name) { found <- sheep.name.clone(); }
        }
        world.emit(found.unwrap());
        for suffix in suffixes { world.emit(wanted.clone() + &suffix); }
        world.emit(wanted);
    });
}

#[test]
fn locals_need_not_be_shareable_between_threads() {
    assert_emits!(u32, [5], {
        let least = std::rc::Rc::new(2);
        accum total: u32 with sum over sheep in Sheep {
            if sheep.wool >= *least { total <- sheep.wool; }
        }
        world.emit(total);
    });
}

#[test]
fn a_range_may_be_reversed_or_stepped() {
    sgl! {
        script count_down() {
            for i in (1..=3).rev() {
                for j in (0..4_i64).step_by(2) {
                    world.emit((i, j));
                }
            }
        }
    }
    let outcome = sgl::World::new().tick(count_down());
    assert_eq!(
        outcome.events::<(i32, i64)>(),
        [(3, 0), (3, 2), (2, 0), (2, 2), (1, 0), (1, 2)]
    );
}
