//! Keeps the world, its history and the plots in step.

use sgl::{EntityList, Outcome, World};

use crate::catalog::Catalog;
use crate::history::{History, Steps};
use crate::series::Plots;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Playback {
    Playing,
    Paused,
    /// Paused after the host's next tick.
    Stepping,
}

pub struct Session<I> {
    pub catalog: Catalog,
    pub history: History<I>,
    pub plots: Plots,
    pub playback: Playback,
    world: World,
    revision: u64,
    has_unrecorded_edits: bool,
}

impl<I> Session<I> {
    pub fn new<L: EntityList>(world: World, steps: Steps<I>) -> Self {
        let catalog = Catalog::of::<L>();
        Self {
            history: History::new(&world, steps, &catalog),
            catalog,
            plots: Plots::default(),
            playback: Playback::Playing,
            world,
            revision: 0,
            has_unrecorded_edits: false,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Changes whenever the world may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_in_the_past(&self) -> bool {
        self.world.ticks() < *self.history.span().end()
    }

    pub fn tick(&mut self, input: I) -> Option<Outcome> {
        match self.playback {
            Playback::Paused => return None,
            Playback::Stepping => self.playback = Playback::Paused,
            Playback::Playing => {}
        }
        self.record_edits();
        self.forget_the_future();
        self.revision += 1;
        let outcome = self.history.tick(&mut self.world, input, &self.catalog);
        self.sample();
        Some(outcome)
    }

    /// Goes one tick on: as recorded, or else with the host's next input.
    pub fn step(&mut self) {
        if self.is_in_the_past() {
            self.seek(self.world.ticks() + 1);
        } else {
            self.playback = Playback::Stepping;
        }
    }

    pub fn seek(&mut self, moment: u64) {
        self.record_edits();
        self.playback = Playback::Paused;
        let (first, last) = self.history.span().into_inner();
        let moment = moment.clamp(first, last);
        if moment != self.world.ticks() {
            self.revision += 1;
            self.history.travel(&mut self.world, moment);
        }
    }

    pub fn edit(&mut self) -> &mut World {
        if !self.has_unrecorded_edits {
            self.forget_the_future();
        }
        self.has_unrecorded_edits = true;
        self.revision += 1;
        &mut self.world
    }

    pub fn record_edits(&mut self) {
        if !std::mem::take(&mut self.has_unrecorded_edits) {
            return;
        }
        if self.world.ticks() == *self.history.span().end() {
            self.history.amend(&self.world, &self.catalog);
            self.plots.forget_from(self.world.ticks());
        } else {
            self.history.restart(&self.world, &self.catalog);
            self.plots.forget_from(0);
        }
        self.sample();
    }

    fn forget_the_future(&mut self) {
        if self.is_in_the_past() {
            self.history.truncate(self.world.ticks());
            self.plots.forget_from(self.world.ticks() + 1);
        }
    }

    fn sample(&mut self) {
        let first = *self.history.span().start();
        self.plots.sample(&self.world, &self.catalog, first);
    }
}
