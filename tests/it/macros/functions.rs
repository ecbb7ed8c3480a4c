//! Plain functions in a block stay functions, and a plan sees through them.

use sgl::glam::Vec2;
use sgl::{Ref, Strategy, World, sgl};

use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    team: u8,
}

sgl! {
    fn is_near(a: Vec2, b: Vec2, range: f32) -> bool {
        let gap = a - b;
        gap.length() < range
    }

    fn is_threat(unit: Ref<'_, Unit>, other: Ref<'_, Unit>) -> bool {
        if unit.team == other.team {
            return false;
        }
        is_near(unit.pos, other.pos, 4.0)
    }

    fn halvings(count: u32) -> u32 {
        if count == 0 {
            0
        } else {
            1 + halvings(count / 2)
        }
    }

    script threats() for Unit {
        #[indexed(ball)]
        accum count: u32 with sum over u in Unit {
            if is_threat(self, u) {
                count <- halvings(u32::from(u.team));
            }
        }
        world.emit(count);
    }
}

fn units() -> World {
    let mut rng = Rng::new(3);
    world_of((0..600).map(|_| Unit {
        pos: Vec2::new(rng.below(1000) as f32, rng.below(1000) as f32) * 0.1,
        team: rng.below(4) as u8,
    }))
}

#[test]
fn a_loop_is_indexed_through_nested_calls() {
    let world = units();
    let all = by_id::<Unit>(&world);
    let count = |&unit: &Ref<'_, Unit>| -> u32 {
        let threats = all.iter().filter(|&&other| is_threat(unit, other));
        threats.map(|other| halvings(other.team.into())).sum()
    };
    let expected: Vec<_> = all.iter().map(count).collect();
    assert!(expected.iter().any(|&count| count > 0));
    assert_events(&world, SCAN_PRUNE, threats, &expected);
    let outcome = tick_by(&world, Some(Strategy::Prune), threats());
    assert!(only_loop(&outcome).visited < 600 * 600 / 4);
}
