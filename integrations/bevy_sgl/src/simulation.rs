//! The resource that holds the world, and notes what has happened to it.

use std::ops::Deref;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use sgl::{Id, Outcome, Step, Viewable};

/// An sgl world. It derefs to [`sgl::World`] for reading.
///
/// To start another game or to load a save, insert a new one. Every mirror is then made anew.
#[derive(Resource)]
pub struct Simulation {
    world: sgl::World,
    /// The tick count that the world has unless it was swapped through `world_mut`.
    expected_ticks: u64,
    /// The snapshots that the present world descends from, oldest first.
    ancestors: Vec<Weak<sgl::World>>,
    news: News,
}

/// A moment for [`Simulation::restore`] to go back to. Its clones share one copy of the world.
#[derive(Clone, Debug)]
pub struct Snapshot(Arc<sgl::World>);

/// What has happened since the last sync.
#[derive(Default)]
struct News {
    has_changed: bool,
    continuity: Continuity,
    ticks: Vec<Ticked>,
}

/// Which ids still name the entities that they named at the last sync.
#[derive(Default)]
pub(crate) enum Continuity {
    #[default]
    Unbroken,
    /// Those in the oldest snapshot that was restored. Any other may have been issued again.
    RewoundTo(Snapshot),
    Broken,
}

pub(crate) struct Ticked {
    /// The number of ticks before this one.
    pub number: u64,
    pub time: Duration,
    pub outcome: Outcome,
}

impl Simulation {
    /// Takes a world, new or loaded.
    pub fn new(world: sgl::World) -> Self {
        Self {
            expected_ticks: world.ticks(),
            world,
            ancestors: Vec::new(),
            news: News {
                has_changed: true,
                continuity: Continuity::Broken,
                ticks: Vec::new(),
            },
        }
    }

    /// Ticks the world, and keeps the outcome until its events and timings are passed on.
    ///
    /// # Panics
    /// When [`sgl::World::tick`] does.
    pub fn tick(&mut self, steps: impl Step) -> &Outcome {
        self.notice_swap();
        let (number, started) = (self.world.ticks(), Instant::now());
        let outcome = self.world.tick(steps);
        self.expected_ticks = self.world.ticks();
        self.news.has_changed = true;
        let ticked = self.news.ticks.push_mut(Ticked {
            number,
            time: started.elapsed(),
            outcome,
        });
        &ticked.outcome
    }

    /// The world, to spawn, despawn and edit entities in.
    ///
    /// Do not tick or replace it through this. If its tick count changes, every mirror is made anew
    /// and no event is passed on; if not, mirrors stay with their ids, whatever those now name.
    pub fn world_mut(&mut self) -> &mut sgl::World {
        self.notice_swap();
        self.news.has_changed = true;
        &mut self.world
    }

    /// Copies the world.
    pub fn snapshot(&mut self) -> Snapshot {
        self.notice_swap();
        let copy = Arc::new(self.world.clone());
        self.ancestors.retain(|it| it.strong_count() > 0);
        self.ancestors.push(Arc::downgrade(&copy));
        Snapshot(copy)
    }

    /// Makes the world what it was at `snapshot`.
    ///
    /// If that lies in the present world's past, the entities that it has keep their mirrors. After
    /// a snapshot of an abandoned future or of another simulation, every mirror is made anew.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.notice_swap();
        self.world.clone_from(snapshot);
        self.expected_ticks = self.world.ticks();
        self.news.has_changed = true;

        let Some(age) = self.age_of(snapshot) else {
            self.ancestors = vec![Arc::downgrade(&snapshot.0)];
            self.news.continuity = Continuity::Broken;
            return;
        };
        let is_oldest = match &self.news.continuity {
            Continuity::Unbroken => true,
            Continuity::RewoundTo(other) => Some(age) > self.age_of(other),
            Continuity::Broken => false,
        };
        if is_oldest {
            self.news.continuity = Continuity::RewoundTo(snapshot.clone());
        }
        self.ancestors.truncate(self.ancestors.len() - age);
    }

    /// How many ancestors came after `snapshot`, if it is one.
    fn age_of(&self, snapshot: &Snapshot) -> Option<usize> {
        let mut newest_first = self.ancestors.iter().rev();
        newest_first.position(|it| it.as_ptr() == Arc::as_ptr(&snapshot.0))
    }

    fn was_swapped(&self) -> bool {
        self.world.ticks() != self.expected_ticks
    }

    fn notice_swap(&mut self) {
        if self.was_swapped() {
            self.expected_ticks = self.world.ticks();
            self.ancestors.clear();
            self.news.continuity = Continuity::Broken;
        }
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.news.has_changed
    }

    pub(crate) fn continuity(&self) -> &Continuity {
        if self.was_swapped() {
            &Continuity::Broken
        } else {
            &self.news.continuity
        }
    }

    pub(crate) fn new_ticks(&self) -> &[Ticked] {
        &self.news.ticks
    }
}

impl Continuity {
    pub(crate) fn keeps<E: Viewable>(&self, id: Id<E>) -> bool {
        match self {
            Self::Unbroken => true,
            Self::RewoundTo(snapshot) => snapshot.contains(id),
            Self::Broken => false,
        }
    }
}

pub(crate) fn forget_news(simulation: Option<ResMut<Simulation>>) {
    if let Some(mut simulation) = simulation {
        let simulation = simulation.bypass_change_detection();
        simulation.notice_swap();
        simulation.news = News::default();
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new(sgl::World::new())
    }
}

impl Deref for Simulation {
    type Target = sgl::World;

    fn deref(&self) -> &sgl::World {
        &self.world
    }
}

impl Deref for Snapshot {
    type Target = sgl::World;

    fn deref(&self) -> &sgl::World {
        &self.0
    }
}
