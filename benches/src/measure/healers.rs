//! Each strategy through a run in which the best one changes.

use super::strategies;
use crate::options::Options;
use crate::scripted::Scripted;
use crate::workloads::healers::{setup, steps, wounded};
use harness::Result;
use harness::chart::{self, Line, XAxis};
use harness::table::count;
use sgl::World;

const TICKS_PER_PHASE: usize = 10;
/// A small field may keep a few wounded out of any healer's sight.
const LAST_TICK: usize = 300;

pub fn run(options: &Options) -> Result {
    let size = options.size.unwrap_or(20_000);
    let mut world = setup(size as u32, 1);
    let forced = strategies::applicable(options, || resume(&world))?;
    if forced.is_empty() {
        return Err("no strategy of that name applies to the healers".into());
    }
    let mut table = strategies::table("Tick (wounded), ms", &forced);
    let names = ["The planner's choice".into()]
        .into_iter()
        .chain(forced.iter().copied().map(strategies::name));
    let mut lines: Vec<_> = names
        .map(|name| Line {
            name,
            points: Vec::new(),
        })
        .collect();
    // Every strategy is timed from the same world in each phase.
    for tick in (0..=LAST_TICK).step_by(TICKS_PER_PHASE) {
        let start = || resume(&world);
        let times = options.race(2).run(&strategies::entrants(&forced, &start));
        let timed = strategies::timed(&forced, &times);
        let label = format!("{tick} ({})", count(wounded(&world)));
        table.row(strategies::row(
            label,
            &start().tick(),
            times[0],
            &forced,
            &timed,
        ));
        for (line, ms) in lines.iter_mut().zip(times) {
            line.points.push((tick as f64, ms));
        }
        if wounded(&world) == 0 {
            break;
        }
        for _ in 0..TICKS_PER_PHASE {
            world.tick(steps());
        }
    }
    table.print();
    let title = format!("Healers: {} units, from all wounded to none", count(size));
    options
        .chart("healers-strategies.svg")
        .map_or(Ok(()), |path| {
            chart::lines(&path, &title, XAxis::Linear("Tick"), &lines)
        })
}

fn resume(world: &World) -> Scripted {
    Scripted::new(world.clone(), |world| world.tick(steps()), |_| Vec::new())
}
