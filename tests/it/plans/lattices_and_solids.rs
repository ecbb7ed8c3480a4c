//! Direct lookup on whole-numbered points, and balls in three dimensions.

use sgl::glam::{DVec3, IVec2, Vec2};
use sgl::{Strategy, Torus, World, sgl};

use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
struct Cell {
    pos: IVec2,
    alive: bool,
}

sgl! {
    script tell(map: Torus<IVec2>) for Cell {
        for c in Cell {
            if c != self && map.distance_squared(self.pos, c.pos) <= 2 {
                world.emit(c.pos);
            }
        }
    }

    script count(map: Torus<IVec2>) for Cell {
        accum alive: usize with sum over c in Cell {
            if c.alive && c != self && map.distance_squared(self.pos, c.pos) <= 2 {
                alive <- 1;
            }
        }
        world.emit(alive);
    }

    script near(shift: Vec2, radius: f32) for Cell {
        let center = self.pos.as_vec2() + shift;
        for c in Cell {
            if (c.pos.as_vec2() - center).abs().max_element() <= radius {
                world.emit(c.pos);
            }
        }
    }
}

/// Row by row, from `corner`.
fn board(size: IVec2, corner: IVec2) -> World {
    let rng = &mut Rng::new(5);
    world_of((0..size.x * size.y).map(|n| Cell {
        pos: corner + IVec2::new(n % size.x, n / size.x),
        alive: rng.one_in(3),
    }))
}

#[test]
fn a_cell_looks_only_at_its_neighbours() {
    let size = IVec2::new(48, 20);
    let map = Torus::new(size);
    // The second board lies across the edges of the torus.
    for world in [board(size, IVec2::ZERO), board(size, IVec2::new(-7, 111))] {
        let all = by_id::<Cell>(&world);
        let around = |at: usize| {
            let (me, others) = (all[at], all.iter());
            others.filter(move |&&c| c != me && map.distance_squared(me.pos, c.pos) <= 2)
        };
        let told: Vec<_> = (0..all.len()).flat_map(around).map(|c| c.pos).collect();
        assert_events(&world, SCAN_PRUNE, || tell(map), &told);
        let counts: Vec<_> = (0..all.len())
            .map(|at| around(at).filter(|c| c.alive).count())
            .collect();
        assert_events(&world, SCAN_PRUNE, || count(map), &counts);

        // A tile is 16 cells in a row, and each of its lanes sees the 18 by 3 cells around it.
        let outcome = tick_by(&world, None, tell(map));
        assert!(only_loop(&outcome).visited < 56 * 960, "{}", outcome.plan());
        assert!(only_loop(&tick_by(&world, None, count(map))).vectorised);
    }
}

#[test]
fn a_box_may_end_on_between_or_beside_the_points_of_a_lattice() {
    let world = board(IVec2::new(17, 13), IVec2::new(-9, -3));
    let all = by_id::<Cell>(&world);
    for shift in [0.0, 0.001, 0.499, 0.5, 0.501, -0.5, 30.0] {
        for radius in [0.0, 0.25, 0.5, 0.999, 1.0, 2.5] {
            let shift = Vec2::new(shift, 0.0);
            let found = all.iter().flat_map(|me| {
                let center = me.pos.as_vec2() + shift;
                let points = all.iter().map(|c| c.pos);
                points.filter(move |pos| (pos.as_vec2() - center).abs().max_element() <= radius)
            });
            let outcome = tick_by(&world, Some(Strategy::Prune), near(shift, radius));
            assert_eq!(
                outcome.events::<IVec2>(),
                found.collect::<Vec<_>>(),
                "{shift} {radius}"
            );
        }
    }
}

#[sgl::entity]
struct Atom {
    pos: DVec3,
    range: f64,
    tag: u64,
}

/// Spelt like a torus, and measures something else.
#[derive(Clone, Copy)]
struct Ruler(f64);

impl Ruler {
    fn distance(self, a: DVec3, b: DVec3) -> f64 {
        (a.x - b.x).abs() * self.0
    }
}

sgl! {
    script flat() for Atom {
        accum tags: u64 with sum over a in Atom {
            if a.pos.distance(self.pos) <= self.range {
                tags <- a.tag ^ self.tag;
            }
        }
        world.emit(tags);
    }

    script wrapped(cube: Torus<DVec3>) for Atom {
        accum tags: u64 with sum over a in Atom {
            if cube.offset(self.pos, a.pos).length() <= self.range {
                tags <- a.tag ^ self.tag;
            }
        }
        world.emit(tags);
    }

    script ruled(ruler: Ruler) for Atom {
        accum tags: u64 with sum over a in Atom {
            if ruler.distance(self.pos, a.pos) <= self.range {
                tags <- a.tag ^ self.tag;
            }
        }
        world.emit(tags);
    }
}

#[test]
fn tiles_in_three_dimensions_lose_no_element() {
    for (unit, corner) in [(1.0, 0.0), (1e-30, -3.0), (0.1, 1e9)] {
        let rng = &mut Rng::new(2);
        let world = world_of((0..900).map(|n| {
            // On quarters, so that many lie exactly on the edge of a ball.
            let pos = DVec3::from_array([(); 3].map(|()| f64::from(rng.int(0, 40)) * 0.25));
            Atom {
                pos: if n == 77 {
                    DVec3::NAN
                } else {
                    (pos + corner) * unit
                },
                range: if n == 500 {
                    f64::INFINITY
                } else {
                    rng.pick(&[-1.0, 1.25, 1.5, 1.5]) * unit
                },
                tag: rng.bits() >> 20,
            }
        }));
        let (all, cube) = (by_id::<Atom>(&world), Torus::new(DVec3::splat(10.0 * unit)));
        let totals = |distance: &dyn Fn(DVec3, DVec3) -> f64| -> Vec<u64> {
            let total = |me: &sgl::Ref<'_, Atom>| {
                let near = all.iter().filter(|a| distance(me.pos, a.pos) <= me.range);
                near.map(|a| a.tag ^ me.tag).sum()
            };
            all.iter().map(total).collect()
        };
        let outcomes = [
            (
                tick_by(&world, Some(Strategy::Prune), flat()),
                totals(&|a, b| a.distance(b)),
            ),
            (
                tick_by(&world, Some(Strategy::Prune), wrapped(cube)),
                totals(&|a, b| cube.distance(a, b)),
            ),
            (
                tick_by(&world, None, ruled(Ruler(2.0))),
                totals(&|a, b| Ruler(2.0).distance(a, b)),
            ),
        ];
        for (outcome, expected) in outcomes {
            assert!(only_loop(&outcome).vectorised, "{}", outcome.plan());
            assert_eq!(outcome.events::<u64>(), expected);
        }
    }
}

#[test]
fn like_radii_cost_no_more_than_the_greatest_for_all() {
    sgl! {
        script touching(cube: Torus<DVec3>) for Atom {
            accum tags: u64 with sum over a in Atom {
                if cube.distance(self.pos, a.pos) <= self.range + a.range {
                    tags <- a.tag ^ self.tag;
                }
            }
            world.emit(tags);
        }

        script within(cube: Torus<DVec3>) for Atom {
            for a in Atom {
                if cube.distance(self.pos, a.pos) <= self.range + 0.76 {
                    world.emit(a.tag);
                }
            }
        }
    }
    let rng = &mut Rng::new(3);
    let world = world_of((0..900).map(|n| Atom {
        pos: DVec3::from_array([(); 3].map(|()| f64::from(rng.int(0, 40)) * 0.25)),
        range: if n == 9 {
            f64::NAN
        } else {
            rng.pick(&[-0.25, 0.5, 0.5, 0.75])
        },
        tag: rng.bits() >> 20,
    }));
    let (all, cube) = (by_id::<Atom>(&world), Torus::new(DVec3::splat(10.0)));
    let total = |me: &sgl::Ref<'_, Atom>| {
        let near = (all.iter()).filter(|a| cube.distance(me.pos, a.pos) <= me.range + a.range);
        near.map(|a| a.tag ^ me.tag).sum()
    };
    let expected: Vec<u64> = all.iter().map(total).collect();
    assert_events(&world, SCAN_PRUNE, || touching(cube), &expected);

    let padded = tick_by(&world, Some(Strategy::Prune), touching(cube));
    let plain = tick_by(&world, Some(Strategy::Prune), within(cube));
    assert!(only_loop(&padded).vectorised, "{}", padded.plan());
    // Each asker also tests the atom at NaN.
    let most = only_loop(&plain).visited * 11 / 10 + 900;
    assert!(
        only_loop(&padded).visited <= most,
        "{}{}",
        padded.plan(),
        plain.plan()
    );
}
