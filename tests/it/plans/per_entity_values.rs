//! Names that look the same for every asker, and are not.

use sgl::{World, sgl};

use crate::support::{EVERY_STRATEGY, assert_same, forced_then_free, world_of};

#[sgl::entity]
struct Unit {
    team: u8,
}

sgl! {
    script count_foes(pair: (u8, u8)) for Unit {
        match pair {
            (me, foe) | (foe, me) if me == self.team => {
                accum foes: u32 with sum over u in Unit {
                    if u.team == foe {
                        foes <- 1;
                    }
                }
                world.emit(foes);
            }
            _ => {}
        }
    }

    script read_own_name() for Unit {
        let name = format!("{:?}", self.id());
        macro_rules! dbg {
            () => {
                name.as_str()
            };
        }
        accum seen with first over u in Unit {
            if u.team == self.team {
                seen <- dbg!();
            }
        }
        world.emit(seen == Some(name.as_str()));
    }
}

fn teams() -> World {
    world_of((0..90).map(|at| Unit {
        team: u8::from(at >= 30),
    }))
}

#[test]
fn a_guard_chooses_what_alternatives_bind() {
    let expected: Vec<u32> = (0..90).map(|at| if at < 30 { 60 } else { 30 }).collect();
    for strategy in forced_then_free(EVERY_STRATEGY) {
        let mut world = teams();
        world.force_strategy(strategy);
        assert_same(
            world.tick(count_foes((0, 1))).events(),
            &expected,
            &format!("{strategy:?}"),
        );
    }
}

#[test]
fn a_macro_defined_in_the_script_reads_each_askers_own_locals() {
    for strategy in forced_then_free(EVERY_STRATEGY) {
        let mut world = teams();
        world.force_strategy(strategy);
        assert_same(
            world.tick(read_own_name()).events(),
            &[true; 90],
            &format!("{strategy:?}"),
        );
    }
}
