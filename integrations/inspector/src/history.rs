//! The past, as a few snapshots and the input of every tick. Any other moment is played again.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use sgl::{Outcome, Plan, Step, Timing, World};

use crate::catalog::Catalog;

/// Gives the steps of one tick for that tick's input.
pub type Steps<I> = fn(&I) -> Box<dyn Step + '_>;

/// Moments are named by `World::ticks`.
pub struct History<I> {
    pub steps: Steps<I>,
    pub memory_cap: usize,
    pub snapshot_interval: u64,
    /// Oldest first, and never empty.
    snapshots: VecDeque<Snapshot>,
    /// Every tick since the first snapshot.
    records: VecDeque<Record<I>>,
    bytes: usize,
}

struct Snapshot {
    world: World,
    bytes: usize,
}

/// One tick.
pub struct Record<I> {
    pub input: I,
    pub timings: Vec<Timing>,
    pub plan: Plan,
    /// How many entities it left, by their type's place in the catalog.
    pub counts: Vec<usize>,
}

impl<I> Record<I> {
    /// Of all steps. It is zero where sgl has no clock.
    pub fn time(&self) -> Duration {
        self.timings.iter().map(|it| it.time).sum()
    }

    fn bytes(&self) -> usize {
        // The queue of records and the plan's list may each be half empty.
        let growing = size_of::<Self>() + size_of_val(self.plan.loops());
        growing * 2 + size_of_val(&*self.timings) + size_of_val(&*self.counts)
    }
}

impl<I> History<I> {
    pub fn new(world: &World, steps: Steps<I>, catalog: &Catalog) -> Self {
        let mut history = Self {
            steps,
            memory_cap: 256 << 20,
            snapshot_interval: 16,
            snapshots: VecDeque::new(),
            records: VecDeque::new(),
            bytes: 0,
        };
        history.snapshot(world, catalog);
        history
    }

    pub fn span(&self) -> RangeInclusive<u64> {
        let first = self.snapshots[0].world.ticks();
        first..=first + self.records.len() as u64
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The tick that ended in `moment`.
    pub fn leading_to(&self, moment: u64) -> Option<&Record<I>> {
        let at = moment.checked_sub(self.span().start() + 1)?;
        self.records.get(usize::try_from(at).ok()?)
    }

    /// Ticks `world`, which must be the last moment.
    pub fn tick(&mut self, world: &mut World, input: I, catalog: &Catalog) -> Outcome {
        let outcome = world.tick((self.steps)(&input));
        let record = Record {
            input,
            timings: outcome.timings().to_vec(),
            plan: outcome.plan().clone(),
            counts: catalog.types().iter().map(|it| (it.count)(world)).collect(),
        };
        self.bytes += record.bytes();
        self.records.push_back(record);
        let latest = self.snapshots[self.snapshots.len() - 1].world.ticks();
        if world.ticks() - latest >= self.snapshot_interval {
            self.snapshot(world, catalog);
        }
        self.keep_to_cap();
        outcome
    }

    /// Makes `world` the last moment, in the place of the present one.
    pub fn amend(&mut self, world: &World, catalog: &Catalog) {
        self.drop_snapshots_from(world.ticks());
        self.snapshot(world, catalog);
        self.keep_to_cap();
    }

    /// Forgets everything, and starts again from `world`.
    pub fn restart(&mut self, world: &World, catalog: &Catalog) {
        self.snapshots.clear();
        self.records.clear();
        self.bytes = 0;
        self.snapshot(world, catalog);
    }

    /// Forgets what came after `moment`.
    pub fn truncate(&mut self, moment: u64) {
        let kept = (moment - self.span().start()) as usize;
        self.bytes -= (self.records.drain(kept..).map(|it| it.bytes())).sum::<usize>();
        self.drop_snapshots_from(moment + 1);
    }

    /// Makes `world` what it was at `moment`.
    pub fn recall(&self, world: &mut World, moment: u64) {
        world.clone_from(self.snapshot_before(moment));
        self.travel(world, moment);
    }

    /// The same for a world that is a moment of this history, and so may be part of the way there.
    pub fn travel(&self, world: &mut World, moment: u64) {
        let snapshot = self.snapshot_before(moment);
        // A snapshot may hold changes by the host, so it is never played past.
        if !(snapshot.ticks()..=moment).contains(&world.ticks()) {
            world.clone_from(snapshot);
        }
        let records = (world.ticks() + 1..=moment).filter_map(|next| self.leading_to(next));
        for record in records {
            world.tick((self.steps)(&record.input));
        }
    }

    /// The latest that is not after `moment`.
    pub fn snapshot_before(&self, moment: u64) -> &World {
        let until = (self.snapshots).partition_point(|it| it.world.ticks() <= moment);
        &self.snapshots[until.saturating_sub(1)].world
    }

    fn snapshot(&mut self, world: &World, catalog: &Catalog) {
        let (bytes, world) = (catalog.bytes(world), world.clone());
        self.bytes += bytes;
        self.snapshots.push_back(Snapshot { world, bytes });
    }

    fn drop_snapshots_from(&mut self, moment: u64) {
        while let Some(dropped) = (self.snapshots).pop_back_if(|it| it.world.ticks() >= moment) {
            self.bytes -= dropped.bytes;
        }
    }

    fn keep_to_cap(&mut self) {
        while self.bytes > self.memory_cap && self.snapshots.len() > 1 {
            let ticks = self.snapshots[1].world.ticks() - self.snapshots[0].world.ticks();
            let records = self.records.drain(..ticks as usize).map(|it| it.bytes());
            self.bytes -= records.sum::<usize>() + self.snapshots[0].bytes;
            self.snapshots.pop_front();
        }
    }
}
