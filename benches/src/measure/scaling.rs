//! What ten times the entities cost, in time and in counted work.

use crate::options::Options;
use crate::scripted::Scripted;
use crate::workloads::{boids, nearest, wide};
use harness::Result;
use harness::table::{Table, count};
use harness::target::Target;
use sgl::{World, sgl};

pub fn run(options: &Options) -> Result {
    let mut table = Table::of_targets();
    let boids = boids::large();
    let size = options.size.unwrap_or(boids.size);

    let times = options
        .race(boids.steps)
        .run(&[boids.sgl(size), boids.sgl(10 * size)]);
    table.note(&format!("boids, {}: ms", count(size)), times[0]);
    table.note(&format!("boids, {}: ms", count(10 * size)), times[1]);
    table.judge(
        "boids: ten times as many, over the time",
        times[1] / times[0],
        Target::AtMost(12.0),
    );

    for (name, start, limit) in [
        ("a ball (boids)", boids.script, 15.0),
        ("a key join", squads, 15.0),
        ("nearest, mixed", nearest::mixed().script, 15.0),
        ("nearest, in corners", nearest::corners().script, 15.0),
        ("an aggregate (wide)", wide::workload().script, 35.0),
    ] {
        let visited = |size| {
            start(size)
                .tick()
                .plan()
                .loops()
                .iter()
                .map(|report| report.visited)
                .sum::<u64>() as f64
        };
        let name = format!(
            "{name}: visited at {} over {}",
            count(size),
            count(size / 10)
        );
        table.judge(
            &name,
            visited(size) / visited(size / 10),
            Target::AtMost(limit),
        );
    }
    table.print();
    Ok(())
}

const SQUAD_SIZE: usize = 8;

#[sgl::entity]
struct Member {
    squad: usize,
    #[effect(sum)]
    comrades: u32,
    morale: u32,
}

sgl! {
    script rally() for Member {
        for other in Member {
            if other.squad == self.squad {
                other.comrades <- 1;
            }
        }
    }

    update cheer() for Member {
        self.morale = self.comrades;
    }
}

fn squads(size: usize) -> Scripted {
    let mut world = World::new();
    for member in 0..size {
        world.spawn(Member {
            squad: member % size.div_ceil(SQUAD_SIZE),
            morale: 0,
        });
    }
    Scripted::new(
        world,
        |world| world.tick((rally(), cheer())),
        |_| Vec::new(),
    )
}
