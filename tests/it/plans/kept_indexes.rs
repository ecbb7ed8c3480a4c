//! An index is kept while what it was built from has not changed, and that never shows in a result.

use std::sync::atomic::{AtomicU32, Ordering};

use sgl::glam::Vec2;
use sgl::{Outcome, Step, Strategy, Torus, World, sgl};

use crate::support::{Rng, only_loop, tick_by};

const SIDE: f32 = 100.0;

#[sgl::entity]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tree {
    pos: Vec2,
    height: f32,
    kind: u8,
}

#[sgl::methods]
impl Tree {
    fn lean(&mut self) {
        self.shift(1.0);
    }

    fn shift(&mut self, way: f32) {
        self.pos.x += way;
    }

    fn is_western(&self) -> bool {
        self.pos.x < SIDE / 2.0
    }

    fn sprout(&mut self) {
        self.height += if self.is_western() { 1.0 } else { 2.0 };
    }
}

#[sgl::entity]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Worker {
    pos: Vec2,
    likes: u8,
}

macro_rules! bump {
    ($place:expr) => {
        $place += 1.0
    };
}

sgl! {
    script nearest(range: f32) for Worker {
        accum tree with argmin over t in Tree {
            let distance = self.pos.distance(t.pos);
            if distance < range {
                tree <- t.id() by distance;
            }
        }
        world.emit(tree.map_or(0, |id| id.to_bits()));
    }

    // The bits of a float sum show the order of the index.
    script timber(range: f32) for Worker {
        accum total: f32 with sum over t in Tree {
            if t.kind != 3 && self.pos.distance(t.pos) < range {
                total <- t.height * self.pos.x;
            }
        }
        world.emit(u64::from(total.to_bits()));
    }

    script liked(map: Torus<Vec2>) for Worker {
        accum count: u64 with sum over t in Tree {
            if t.kind == self.likes && map.distance(self.pos, t.pos) < 9.0 {
                count <- 1;
            }
        }
        world.emit(count);
    }

    script taller_than(least: f32) for Worker {
        for t in Tree {
            if t.height > least && self.pos.distance(t.pos) < 4.0 {
                world.emit(t.id().to_bits());
            }
        }
    }

    // A formula reads the height too, and its range is kept with the points.
    script shaded(range: f32) for Worker {
        accum total: f32 with sum over t in Tree {
            if self.pos.distance(t.pos) < (t.height + range) * 0.5 {
                total <- t.height * self.pos.x;
            }
        }
        world.emit(u64::from(total.to_bits()));
    }

    update wander() for Worker {
        self.pos += Vec2::new(world.random(), world.random()) - 0.5;
    }

    update grow() for Tree {
        let pos = self.pos;
        if self.pos.x > pos.y && self.kind != 0 {
            self.height += self.pos.y * 0.001;
        }
    }

    update assign() for Tree {
        self.pos.y += 1.0;
    }
    update destructure() for Tree {
        (self.pos, self.height) = (Vec2::ONE + self.pos, 1.0);
    }
    update borrow() for Tree {
        let x = &mut self.pos.x;
        *x += 1.0;
    }
    update bind() for Tree {
        let Vec2 { ref mut x, .. } = self.pos;
        *x += 1.0;
    }
    update call() for Tree {
        self.pos.as_mut().swap(0, 1);
    }
    update method() for Tree {
        self.lean();
    }
    update in_macro() for Tree {
        bump!(self.pos.x);
    }
    update mutate() for Tree {
        self.kind = (self.kind + 1) % 4;
    }
    update replace() for Tree {
        if world.random::<f32>() < 0.05 {
            world.despawn(self.id());
            world.spawn(Tree {
                pos: Vec2::splat(SIDE) - self.pos,
                height: 1.0,
                kind: self.kind,
            });
        }
    }
}

fn tree(rng: &mut Rng) -> Tree {
    Tree {
        pos: rng.point(SIDE),
        height: rng.float(0.0, 2.0) as f32,
        kind: rng.below(4) as u8,
    }
}

fn forest(trees: usize, workers: usize) -> World {
    let (mut world, rng) = (World::new(), &mut Rng::new(7));
    for _ in 0..trees {
        world.spawn(tree(rng));
    }
    for _ in 0..workers {
        let (pos, likes) = (rng.point(SIDE), rng.below(4) as u8);
        world.spawn(Worker { pos, likes });
    }
    world
}

fn all_scripts(round: u32) -> impl Step + Copy {
    let map = Torus::new(Vec2::splat(SIDE + (round / 5) as f32));
    let range = [3.0, 3.1, 8.0][round as usize / 4 % 3];
    (
        timber(range),
        nearest(range),
        liked(map),
        shaded(range),
        taller_than((round / 3 % 2) as f32),
    )
}

fn indexed(outcome: &Outcome) -> u64 {
    outcome.plan().loops().iter().map(|it| it.indexed).sum()
}

#[test]
fn a_still_type_is_indexed_once_for_all_scripts_and_ticks() {
    let mut world = forest(20_000, 20);
    assert_eq!(
        indexed(&world.tick((nearest(1.0), wander(), grow()))),
        20_000
    );
    for _ in 0..20 {
        let outcome = world.tick((nearest(1.0), wander(), grow()));
        let report = only_loop(&outcome);
        assert!(
            report.indexed == 0 && report.visited < 100 * 20,
            "{}",
            outcome.plan()
        );
    }
    sgl! {
        script shade() for Worker {
            for other in Tree {
                if other.pos.distance(self.pos) < 1.0 {
                    world.emit(other.height);
                }
            }
        }
    }
    for outcome in [world.tick(shade()), world.query(shade())] {
        assert_eq!(
            (only_loop(&outcome).strategy, indexed(&outcome)),
            (Strategy::Prune, 0)
        );
    }
}

#[test]
fn an_arithmetic_condition_keeps_its_index_too() {
    let mut world = forest(20_000, 20);
    assert_eq!(indexed(&world.tick((shaded(1.0), wander()))), 20_000);
    let outcome = world.tick((shaded(1.0), wander()));
    assert_eq!(
        (only_loop(&outcome).strategy, indexed(&outcome)),
        (Strategy::Prune, 0)
    );

    world
        .iter_mut::<Tree>()
        .for_each(|tree| *tree.height += 3.0);
    let fresh = world.clone().tick(shaded(1.0));
    assert_eq!(
        world.tick(shaded(1.0)).events::<u64>(),
        fresh.events::<u64>()
    );
}

#[test]
fn a_few_askers_build_no_index_over_what_the_tick_moves() {
    let outcome = forest(20_000, 6).tick((nearest(1.0), assign()));
    assert_eq!(only_loop(&outcome).strategy, Strategy::Scan);
}

#[test]
fn a_method_moves_only_what_it_may_write() {
    sgl! {
        update sprout() for Tree {
            self.sprout();
        }
    }
    let world = forest(20_000, 20);
    let plan = |outcome: Outcome| only_loop(&outcome).strategy;
    let by_method = plan(world.clone().tick((nearest(1.0), sprout())));
    assert_ne!(by_method, Strategy::Scan);
    assert_eq!(
        plan(world.clone().tick((nearest(1.0), method()))),
        Strategy::Scan
    );
}

#[test]
fn a_write_that_changes_no_coordinate_keeps_the_index() {
    let mut world = forest(3000, 200);
    let steps = (timber(3.0), taller_than(0.0));
    assert!(indexed(&world.tick(steps)) > 0);
    let snapshot = world.clone();
    world
        .iter_mut::<Tree>()
        .for_each(|tree| *tree.height += 1.0);
    assert_eq!(indexed(&world.tick(steps)), 0);
    world.clone_from(&snapshot);
    assert_eq!(indexed(&world.tick(steps)), 0);
}

/// A world with the same state and nothing kept.
fn cold_copy(world: &World) -> World {
    #[cfg(feature = "serde")]
    if world.ticks().is_multiple_of(2) {
        let save = world.save::<(Tree, Worker)>().unwrap();
        return World::load::<(Tree, Worker)>(&save).unwrap();
    }
    world.clone()
}

#[test]
fn after_any_change_a_world_agrees_with_one_that_has_kept_nothing() {
    type Change<'a> = &'a dyn Fn(&mut World, &mut Rng);
    let changes: &[Change<'_>] = &[
        &|_, _| {},
        &|world, _| drop(world.tick(grow())),
        &|world, _| drop(world.tick(assign())),
        &|world, _| drop(world.tick(destructure())),
        &|world, _| drop(world.tick(borrow())),
        &|world, _| drop(world.tick(bind())),
        &|world, _| drop(world.tick(call())),
        &|world, _| drop(world.tick(method())),
        &|world, _| drop(world.tick(in_macro())),
        &|world, _| drop(world.tick(mutate())),
        &|world, _| drop(world.tick(replace())),
        &|world, _| world.columns_mut::<Tree>().pos.reverse(),
        &|world, _| world.iter_mut::<Tree>().for_each(|tree| *tree.kind ^= 1),
        &|world, _| {
            let (last, pos) = (
                *world.ids::<Tree>().last().unwrap(),
                world.columns::<Worker>().pos[0],
            );
            *world.get_mut(last).unwrap().pos = pos;
        },
        &|world, rng| {
            world.despawn(world.ids::<Tree>()[0]);
            world.spawn(tree(rng));
        },
        &|world, _| {
            let mut other = world.clone();
            other.columns_mut::<Tree>().pos.rotate_left(1);
            world.clone_from(&other);
        },
    ];
    let plan = |outcome: &Outcome| -> Vec<_> {
        let loops = outcome.plan().loops().iter();
        loops
            .map(|it| (it.strategy, it.vectorised, it.runs, it.visited))
            .collect()
    };
    for (trees, workers) in [(1500, 12), (600, 300)] {
        let (mut world, rng, mut saved_work) = (forest(trees, workers), &mut Rng::new(1), 0);
        for (round, change) in (0..).zip(changes.iter().chain(changes.iter().rev())) {
            change(&mut world, rng);
            let steps = (all_scripts(round), wander());
            let cold = cold_copy(&world).tick(steps);
            let warm = world.tick(steps);
            assert_eq!(warm.events::<u64>(), cold.events::<u64>(), "round {round}");
            assert_eq!(plan(&warm), plan(&cold), "round {round}");
            saved_work += u32::from(indexed(&warm) < indexed(&cold));
        }
        assert!(saved_work >= 4, "an index was only kept {saved_work} times");
    }
}

#[test]
fn a_filter_that_reads_outside_state_is_read_again() {
    static FELLED: AtomicU32 = AtomicU32::new(0);
    fn stands(kind: u8) -> bool {
        u32::from(kind) != FELLED.load(Ordering::Relaxed)
    }
    sgl! {
        script standing() for Worker {
            accum count: u32 with sum over t in Tree {
                if stands(t.kind) && self.pos.distance(t.pos) < 5.0 {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    let mut world = forest(1000, 50);
    world.force_strategy(Some(Strategy::Prune));
    for kind in 0..3 {
        FELLED.store(kind, Ordering::Relaxed);
        let scanned = tick_by(&world, Some(Strategy::Scan), standing());
        assert_eq!(
            world.tick(standing()).events::<u32>(),
            scanned.events::<u32>()
        );
    }
}
