//! Visits every element.

use super::lanes::{Batch, Job, LANES, Round, Work};
use super::statistics::GATHER_ELEMENT;
use super::{Build, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::index::Places;
use crate::query::{Query, Rows};
use crate::support::buffer::Buffer;

/// One element through a loop's body.
const SCANNED_PAIR: f64 = 1.3;
/// What it adds if the element passes: a mispredicted branch, and the rest of the body.
const PASSING_PAIR: f64 = 4.0;
/// Starting the loop for one asker, which outweighs its pairs if there are only a few elements.
const SCANNED_ASKER: f64 = 25.0;
/// Starting it for this many costs as much as setting up a batch.
const ASKERS_PER_BATCH: f64 = 48.0;
/// Loading one asker into its lane, and storing its result.
const LANE_ASKER: f64 = 8.0;

pub struct Scan;

impl Operator for Scan {
    fn strategy(&self) -> Strategy {
        Strategy::Scan
    }

    fn applies(&self, _: &Join<'_>, _: Mode) -> bool {
        true
    }

    fn serves(&self, _: Geometry) -> bool {
        true
    }

    fn only_prunes(&self) -> bool {
        true
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        match mode {
            Mode::PerAsker => {
                let pairs = stats.elements * SCANNED_PAIR + stats.matches() * PASSING_PAIR;
                stats.runs * (pairs * stats.weight + stats.elements * stats.calling)
                    + (stats.runs - ASKERS_PER_BATCH).max(0.0) * SCANNED_ASKER
            }
            Mode::Lanes => {
                let tiles = (stats.runs / LANES as f64).ceil();
                stats.elements * (GATHER_ELEMENT + tiles * stats.tile_step())
                    + stats.runs * LANE_ASKER
            }
        }
    }

    fn build(&self, _: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        Box::new(ScanExecutor(build.mode))
    }
}

pub struct ScanExecutor(pub Mode);

impl Executor for ScanExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        visitor.visit(Rows::all(query.elements));
        match self.0 {
            Mode::PerAsker => query.elements as u64,
            // The batch has counted this asker's pairs, although its lane overflowed.
            Mode::Lanes => 0,
        }
    }

    fn rows(&self) -> Option<&[u32]> {
        None
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let mut all = Places::default();
        all.set(std::slice::from_ref(&(0..batch.elements as u32)));
        let run_tile = |askers| {
            batch.run(Job {
                askers,
                rounds: &mut Some(Round::of(&all)),
                summaries: None,
            })
        };
        batch.in_blocks(&batch.askers_in_row_order(), |block| Work {
            answered: block.chunks(LANES).map(run_tile).sum(),
            visited: block.len() as u64 * batch.elements as u64,
        })
    }

    fn transposed(&self, batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
        Some(Box::new(AllAskers(batch.askers_in_row_order())))
    }
}

/// The rows of the askers, each of which every element looks at.
struct AllAskers(Buffer<u32>);

impl Executor for AllAskers {
    fn run(&self, _: &Query<'_>, _: &mut dyn Visitor) -> u64 {
        unreachable!("a transposed loop only runs as a batch")
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(&self.0)
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        ScanExecutor(Mode::Lanes).run_batch(batch)
    }
}
