//! Heap use, as counted by the allocator.

use crate::options::Options;
use crate::scripted::Scripted;
use crate::workloads::{boids, churn};
use harness::Result;
use harness::heap::Watch;
use harness::sim::Sim;
use harness::table::{Table, count};
use harness::target::Target;
use sgl::{World, sgl};

const MEGABYTE: f64 = 1e6;
const CHURN_TICKS: usize = 10_000;

pub fn run(options: &Options) -> Result {
    let mut table = Table::of_targets();
    flock(options.size.unwrap_or(1_000_000), &mut table);
    all_pairs(options.size.unwrap_or(20_000).min(20_000), &mut table);
    long_churn(options.size.unwrap_or(20_000).min(20_000), &mut table);
    table.print();
    Ok(())
}

fn step(sim: &mut Scripted, steps: usize) {
    (0..steps).for_each(|_| sim.step());
}

fn flock(size: usize, table: &mut Table) {
    let watch = Watch::start();
    let allocations_when_warm = |size| {
        let mut sim = boids::start(size);
        step(&mut sim, 3);
        let before = watch.allocations();
        sim.step();
        (watch.allocations() - before) as f64
    };
    let (few, many) = (
        allocations_when_warm(size / 10),
        allocations_when_warm(size),
    );
    table.judge(
        &format!("boids, {}: peak bytes per boid", count(size)),
        watch.peak() / size as f64,
        Target::AtMost(200.0),
    );
    table.note(
        &format!("boids, {}: allocations in a warm tick", count(size / 10)),
        few,
    );
    table.judge(
        &format!("boids, {}: allocations in a warm tick", count(size)),
        many,
        Target::AtMost(few),
    );
}

#[sgl::entity]
struct Star {
    brightness: f32,
    #[effect(sum)]
    light: f32,
}

sgl! {
    script shine() for Star {
        for other in Star {
            other.light <- self.brightness;
        }
    }

    update glow() for Star {
        self.brightness = self.light;
    }
}

fn all_pairs(size: usize, table: &mut Table) {
    let watch = Watch::start();
    let mut world = World::new();
    for _ in 0..size {
        world.spawn(Star { brightness: 1.0 });
    }
    world.tick((shine(), glow()));
    assert!(
        world
            .iter::<Star>()
            .all(|star| star.brightness == size as f32),
        "a send was lost"
    );
    table.judge(
        &format!("a send for every pair of {}: peak MB", count(size)),
        watch.peak() / MEGABYTE,
        Target::AtMost(200.0),
    );
}

fn long_churn(size: usize, table: &mut Table) {
    let watch = Watch::start();
    let mut sim = churn::start(size);
    step(&mut sim, CHURN_TICKS / 100);
    let early = watch.peak();
    step(&mut sim, CHURN_TICKS - CHURN_TICKS / 100);
    let name = format!("churn, {}", count(size));
    table.note(
        &format!("{name}: peak MB in the first {} ticks", CHURN_TICKS / 100),
        early / MEGABYTE,
    );
    table.judge(
        &format!("{name}: peak in {} ticks, over that", count(CHURN_TICKS)),
        watch.peak() / early,
        Target::AtMost(1.05),
    );
}
