//! Turns what scripts emit into Bevy messages.

use std::ops::Deref;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;

use crate::{Simulation, add_at_each_sync, require_plugin};

/// A value that a tick has emitted. It derefs to that value.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted<T: Send + Sync + 'static> {
    /// What was given to `world.emit`.
    pub event: T,
    /// The number of ticks before the one that emitted it. A tick that is played again after a
    /// rewind emits again, with the same number.
    pub tick: u64,
}

impl<T: Send + Sync + 'static> Deref for Emitted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.event
    }
}

/// Adds sgl's methods to [`App`].
pub trait SglAppExt {
    /// Writes each `T` that a tick emits as the message [`Emitted<T>`], in the tick's order.
    fn add_sgl_event<T: Clone + Send + Sync + 'static>(&mut self) -> &mut Self;
}

impl SglAppExt for App {
    fn add_sgl_event<T: Clone + Send + Sync + 'static>(&mut self) -> &mut Self {
        require_plugin(self, "calling `add_sgl_event`");
        if !self.world().contains_resource::<Messages<Emitted<T>>>() {
            self.add_message::<Emitted<T>>();
            add_at_each_sync(self, || pass_on::<T>);
        }
        self
    }
}

fn pass_on<T: Clone + Send + Sync + 'static>(
    simulation: Option<Res<Simulation>>,
    mut messages: MessageWriter<Emitted<T>>,
) {
    for ticked in simulation.iter().flat_map(|it| it.new_ticks()) {
        let events = ticked.outcome.events::<T>().iter().cloned();
        let tick = ticked.number;
        messages.write_batch(events.map(|event| Emitted { event, tick }));
    }
}
