use sgl::World;
use sgl::glam::{IVec2, Vec2};

use crate::search::{self, Rock};
use crate::walk::{self, BODY, Layout, Walker};

#[test]
fn everyone_arrives_without_walking_through_anything() {
    const WALKERS: u32 = 30;
    for seed in 0..2 {
        let mut world = walk::setup(WALKERS, seed);
        assert!(world.len::<Rock>() > 0);
        while walk::arrivals(&world) < WALKERS as usize {
            assert!(world.ticks() < 2000, "seed {seed}: some never arrive");
            world.tick(walk::steps(Layout::new(WALKERS)));
            for walker in world.iter::<Walker>() {
                for rock in world.iter::<Rock>() {
                    assert!(walker.pos.distance(rock.pos) > rock.radius + BODY);
                }
                for other in world.iter::<Walker>().filter(|&other| other != walker) {
                    assert!(walker.pos.distance(other.pos) > BODY);
                }
            }
        }
    }
}

#[test]
fn the_search_takes_many_ticks_and_finds_the_shortest_way() {
    let mut world = World::new();
    // With its clearance this rock blocks the three by three cells about the origin.
    world.spawn(Rock {
        pos: Vec2::ZERO,
        radius: 1.0,
    });
    let squad = search::begin(&mut world, IVec2::new(-4, 0), IVec2::new(4, 0));
    let first = loop {
        assert!(world.ticks() < 100, "no route");
        world.tick(search::steps());
        if let Some(first) = world.get(squad).unwrap().route {
            break world.get(first).unwrap();
        }
    };
    assert_eq!(first.way.cost, 4 * 14 + 4 * 10);
    assert!(world.ticks() > 8);
}
