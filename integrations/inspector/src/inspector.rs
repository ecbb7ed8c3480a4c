//! What the host calls.

use std::ops::RangeInclusive;

use sgl::{EntityList, Outcome, World};

use crate::catalog::AnyId;
use crate::history::Steps;
use crate::panel::Panel;
use crate::session::{Playback, Session};

/// A world, its past, and the panel that shows them. `I` is what one tick takes from outside.
pub struct Inspector<I = ()> {
    session: Session<I>,
    panel: Panel,
}

impl<I> Inspector<I> {
    /// Takes a world whose entity types are `L`, as in `World::save`. Any other type is ticked and
    /// rewound, but is neither shown nor counted against the memory cap.
    ///
    /// # Panics
    /// If two of the types have one name.
    pub fn new<L: EntityList>(world: World, steps: Steps<I>) -> Self {
        let session = Session::new::<L>(world, steps);
        let panel = Panel::new(&session);
        Self { session, panel }
    }

    /// Caps the memory of the timeline, which drops its oldest ticks to fit. The default is 256 MiB.
    #[must_use]
    pub fn with_memory_cap(mut self, bytes: usize) -> Self {
        self.session.history.memory_cap = bytes;
        self
    }

    /// Sets the ticks between snapshots, 16 by default. Fewer make scrubbing quicker and the timeline
    /// shorter.
    #[must_use]
    pub fn with_snapshot_interval(mut self, ticks: u64) -> Self {
        self.session.history.snapshot_interval = ticks;
        self
    }

    /// Ticks and records the world, unless it is paused. From a past moment, this forgets what came
    /// after.
    ///
    /// # Panics
    /// When `World::tick` does.
    pub fn tick(&mut self, input: I) -> Option<Outcome> {
        self.session.tick(input)
    }

    /// Shows the panel, which fills `ui`.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.session.record_edits();
        self.panel.show(ui, &mut self.session);
    }

    /// The world at the moment that the timeline is on.
    pub fn world(&self) -> &World {
        self.session.world()
    }

    /// The world, to change or to replace. This costs a snapshot, and forgets what came after the
    /// present moment. If the world's tick count changes, the past is forgotten too.
    pub fn world_mut(&mut self) -> &mut World {
        self.session.edit()
    }

    /// The tick counts that the timeline reaches.
    pub fn timeline(&self) -> RangeInclusive<u64> {
        self.session.history.span()
    }

    /// Pauses, and goes to the moment of the timeline that is nearest to `ticks`.
    pub fn seek(&mut self, ticks: u64) {
        self.session.seek(ticks);
    }

    /// Whether the world is paused.
    pub fn is_paused(&self) -> bool {
        self.session.playback != Playback::Playing
    }

    /// Pauses or plays.
    pub fn set_paused(&mut self, paused: bool) {
        self.session.playback = match paused {
            true => Playback::Paused,
            false => Playback::Playing,
        };
    }

    /// The entity whose fields and effects are shown.
    pub fn selected(&self) -> Option<AnyId> {
        self.panel.selected()
    }

    /// Selects an entity, as for a click in your scene: `select(Some(id.into()))`.
    pub fn select(&mut self, id: Option<AnyId>) {
        self.panel.select(id, &self.session.catalog);
    }
}
