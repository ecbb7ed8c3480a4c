//! Loops that follow each other, of which the macro makes one where that changes no result. The
//! macro's own tests show which it fuses.

use sgl::glam::Vec2;
use sgl::{Ref, World, sgl};

use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, world_of};

#[sgl::entity]
struct Bird {
    pos: Vec2,
    age: u32,
}

fn flock() -> World {
    let rng = &mut Rng::new(3);
    world_of((0..400).map(|_| Bird {
        pos: rng.point(30.0),
        age: rng.below(10) as u32,
    }))
}

/// For each bird, what `result` makes of it and of the ages of the others within 3.
fn model<T>(world: &World, result: impl Fn(Ref<'_, Bird>, Vec<u32>) -> T) -> Vec<T> {
    let all = by_id::<Bird>(world);
    let ages = |me: Ref<'_, Bird>| {
        let near = all
            .iter()
            .filter(|&&b| b != me && b.pos.distance(me.pos) < 3.0);
        near.map(|b| b.age).collect()
    };
    all.iter().map(|&me| result(me, ages(me))).collect()
}

sgl! {
    script in_a_row(sight: f32) for Bird {
        accum count: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < sight {
                count <- 1;
            }
        }
        let twice = count * 2;
        accum ages: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < sight {
                ages <- b.age;
            }
        } in {
            accum has_older: bool with any over b in Bird {
                if b != self && b.pos.distance(self.pos) < sight {
                    has_older <- b.age > self.age;
                }
            }
            world.emit((twice, ages, has_older));
        }
    }

    script skipping() for Bird {
        accum count: u32 with sum over b in Bird {
            let gap = b.pos.distance(self.pos);
            if b == self || gap >= 3.0 {
                continue;
            }
            count <- 1;
        }
        accum ages: u32 with sum, old: u32 with sum over b in Bird {
            let gap = b.pos.distance(self.pos);
            if b == self || gap >= 3.0 {
                continue;
            }
            ages <- b.age;
            if b.age < 5 {
                continue;
            }
            old <- 1;
        }
        accum young: u32 with sum over b in Bird {
            let gap = b.pos.distance(self.pos);
            if b == self || gap >= 3.0 {
                continue;
            }
            young <- u32::from(b.age < 5);
        }
        world.emit([count, ages, old, young]);
    }

    script reusing_names() for Bird {
        let total: u32 = self.age;
        accum count: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                count <- total;
            }
        }
        accum total: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                total <- b.age;
            }
        }
        accum product: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                product <- total;
            }
        }
        world.emit([count, total, product]);
    }

    script hiding() for Bird {
        accum twice: u32 with sum over b in Bird {
            if b == self || b.pos.distance(self.pos) >= 3.0 {
                continue;
            }
            let ages = b.age * 2;
            twice <- ages;
        }
        accum ages: u32 with sum over b in Bird {
            if b == self || b.pos.distance(self.pos) >= 3.0 {
                continue;
            }
            ages <- b.age;
        }
        world.emit([twice, ages]);
    }

    #[deny(unused_braces)]
    script ending_in_a_block() for Bird {
        accum twice: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                twice <- b.age * 2;
            }
        }
        accum ages: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                ages <- b.age;
            }
        } in {
            world.emit([twice, ages])
        }
    }

    script sharing() for Bird {
        let age = self.age;
        accum old: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                let age = b.age;
                old <- u32::from(age >= 5);
            }
        }
        accum own: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                own <- age;
            }
        }
        world.emit([old, own]);
    }

    script guarded() for Bird {
        accum count: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                count <- 1;
            }
        }
        if self.age == 0 {
            return;
        }
        accum shares: u32 with sum over b in Bird {
            if b != self && b.pos.distance(self.pos) < 3.0 {
                shares <- b.age / self.age;
            }
        }
        world.emit([count, shares]);
    }
}

#[test]
fn each_loop_keeps_its_result_and_its_row_in_the_plan() {
    let mut world = flock();
    let expected = model(&world, |me, ages| {
        let has_older = ages.iter().any(|&age| age > me.age);
        (ages.len() as u32 * 2, ages.iter().sum::<u32>(), has_older)
    });
    assert_events(&world, SCAN_PRUNE, || in_a_row(3.0), &expected);
    let outcome = world.tick(in_a_row(3.0));
    let rows = outcome.plan().loops();
    let offsets: Vec<_> = rows.iter().map(|it| it.line - rows[0].line).collect();
    assert_eq!(offsets, [0, 6, 11]);
    assert!(rows.iter().all(|it| it.runs == 400 && it.vectorised));
}

#[test]
fn a_continue_skips_only_the_rest_of_its_own_loop() {
    let world = flock();
    let expected = model(&world, |_, ages| {
        let (count, old) = (ages.len(), ages.iter().filter(|&&age| age >= 5).count());
        [
            count as u32,
            ages.iter().sum(),
            old as u32,
            (count - old) as u32,
        ]
    });
    assert_events(&world, SCAN_PRUNE, skipping, &expected);
}

#[test]
fn a_name_means_what_it_did_in_its_own_loop() {
    let world = flock();
    let expected = model(&world, |me, ages| {
        let (count, total) = (ages.len() as u32, ages.iter().sum());
        [count * me.age, total, count * total]
    });
    assert_events(&world, SCAN_PRUNE, reusing_names, &expected);

    let expected = model(&world, |_, ages| {
        [2, 1].map(|times| ages.iter().sum::<u32>() * times)
    });
    assert_events(&world, SCAN_PRUNE, hiding, &expected);
    assert_events(&world, SCAN_PRUNE, ending_in_a_block, &expected);

    let expected = model(&world, |me, ages| {
        let old = ages.iter().filter(|&&age| age >= 5).count();
        [old as u32, ages.len() as u32 * me.age]
    });
    assert_events(&world, SCAN_PRUNE, sharing, &expected);
}

#[test]
fn two_limits_that_a_macro_spells_alike_stay_apart() {
    macro_rules! with_limits {
        ($value:literal $($rest:literal)*; $($done:tt)*) => {
            with_limits!($($rest)*; $($done)* limit = $value)
        };
        (; $low:ident = $least:literal $high:ident = $most:literal) => {{
            sgl! {
                script count() {
                    let $low: u32 = $least;
                    let $high: u32 = $most;
                    accum young: u32 with sum over b in Bird { if b.age < $low { young <- 1; } }
                    accum most: u32 with sum over b in Bird { if b.age < $high { most <- 1; } }
                    world.emit([young, most]);
                }
            }
            count
        }};
    }
    let world = flock();
    let below = |age| world.iter::<Bird>().filter(|it| it.age < age).count() as u32;
    let outcome = world.query(with_limits!(2 9;)());
    assert_eq!(outcome.events::<[u32; 2]>(), [[below(2), below(9)]]);
}

#[test]
fn a_loop_after_a_return_does_not_run_for_those_who_return() {
    let world = flock();
    let results = model(&world, |me, ages| {
        let shares = || ages.iter().map(|age| age / me.age).sum();
        (me.age > 0).then(|| [ages.len() as u32, shares()])
    });
    let expected: Vec<[u32; 2]> = results.into_iter().flatten().collect();
    assert_events(&world, SCAN_PRUNE, guarded, &expected);
}
