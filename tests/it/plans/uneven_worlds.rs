//! Uneven worlds in which a plan could fall back to quadratic work.

use sgl::glam::Vec2;
use sgl::{Strategy, World, sgl};

use crate::support::{Rng, assert_same, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    range: f32,
    team: u8,
}

sgl! {
    script nearest_in_range() for Unit {
        accum nearest: Option<f32> with argmin over u in Unit {
            let distance = self.pos.distance(u.pos);
            if u != self && distance < self.range {
                nearest <- distance by distance;
            }
        }
        world.emit(nearest);
    }

    script enemies_in_view() for Unit {
        accum enemies: u32 with sum over u in Unit {
            if u.team != self.team && (u.pos - self.pos).abs().max_element() < self.range {
                enemies <- 1;
            }
        }
        world.emit(enemies);
    }
}

const SIDE: f32 = 1000.0;

fn units(count: u32, range: impl Fn(u32) -> f32, teams: u32) -> World {
    let rng = &mut Rng::new(3);
    world_of((0..count).map(|n| Unit {
        pos: rng.point(SIDE),
        range: range(n),
        team: (n % teams) as u8,
    }))
}

#[test]
fn a_few_long_ranges_do_not_make_a_nearest_search_quadratic() {
    for every in [2, 20] {
        let world = units(16_000, |n| if n % every == 1 { 2.0 * SIDE } else { 1.0 }, 1);
        let outcome = tick_by(&world, None, nearest_in_range());
        let report = only_loop(&outcome);
        assert!(
            report.vectorised && report.visited < 200 * report.runs,
            "{}",
            outcome.plan()
        );

        let all = by_id::<Unit>(&world);
        let expected = all[..100].iter().map(|me| {
            let distances = all
                .iter()
                .filter(|&u| u != me)
                .map(|u| me.pos.distance(u.pos));
            distances
                .filter(|&distance| distance < me.range)
                .reduce(f32::min)
        });
        assert_same(
            &outcome.events()[..100],
            &expected.collect::<Vec<_>>(),
            "nearest",
        );
    }
}

#[test]
fn more_teams_than_an_index_keeps_apart_stay_in_lanes() {
    for teams in [17, 30] {
        let world = units(4000, |_| SIDE / 4.0, teams);
        let outcome = tick_by(&world, None, enemies_in_view());
        assert!(only_loop(&outcome).vectorised, "{}", outcome.plan());
        let aggregated = tick_by(&world, Some(Strategy::Aggregate), enemies_in_view());
        assert_same(outcome.events::<u32>(), aggregated.events(), "enemies");
    }
}
