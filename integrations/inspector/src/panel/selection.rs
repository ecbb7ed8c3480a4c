//! The selected entity: its fields, and while paused what the last tick did to it.

use egui::{Align, Layout, ScrollArea, Ui};
use sgl::{Explanation, World};

use super::effects::Effects;
use super::fields::Fields;
use super::{Action, widgets};
use crate::catalog::AnyId;
use crate::session::{Playback, Session};
use crate::value::Value;

pub struct Selection {
    id: AnyId,
    /// The revision of the world that `state` and `last_tick` are of.
    revision: Option<u64>,
    state: Option<Value>,
    last_tick: Option<LastTick>,
    fields: Fields,
    effects: Effects,
}

/// The tick that led to the present moment.
struct LastTick {
    state_before: Option<Value>,
    explanation: Option<Explanation>,
}

impl LastTick {
    fn replay<I>(session: &Session<I>, id: AnyId) -> Option<Self> {
        let (history, catalog, now) = (&session.history, &session.catalog, session.world().ticks());
        let steps = (history.steps)(&history.leading_to(now)?.input);
        let mut before = World::new();
        history.recall(&mut before, now - 1);
        let state_before = catalog.read(&before, id, &[], usize::MAX);
        let explanation =
            (state_before.as_ref()).and_then(|_| catalog.explain(&before, id, &steps));
        Some(Self {
            state_before,
            explanation,
        })
    }
}

impl Selection {
    pub fn new(id: AnyId) -> Self {
        Self {
            id,
            revision: None,
            state: None,
            last_tick: None,
            fields: Fields::default(),
            effects: Effects::default(),
        }
    }

    pub fn id(&self) -> AnyId {
        self.id
    }

    pub fn show<I>(
        &mut self,
        ui: &mut Ui,
        session: &Session<I>,
        previous: Option<&AnyId>,
        actions: &mut Vec<Action>,
    ) {
        if self.revision.replace(session.revision()) != Some(session.revision()) {
            self.state = (session.catalog).read(session.world(), self.id, &[], usize::MAX);
            self.last_tick = None;
        }
        // An explanation costs several ticks, so it waits until the scrubbing has stopped.
        let is_still =
            session.playback != Playback::Playing && !ui.input(|it| it.pointer.any_down());
        if is_still && self.last_tick.is_none() {
            self.last_tick = LastTick::replay(session, self.id);
        }

        self.heading(ui, previous, actions);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let before = self
                .last_tick
                .as_ref()
                .and_then(|it| it.state_before.as_ref());
            if let Some(state) = self.state.as_ref().or(before) {
                self.fields
                    .show(ui, session, self.id, state, before, actions);
                ui.add_space(6.0);
            }
            if let Some(last_tick) = &self.last_tick {
                if let Some(explanation) = &last_tick.explanation {
                    (self.effects).show(ui, self.id, explanation, &session.catalog, actions);
                }
            } else if is_still {
                ui.weak("The timeline starts here.");
            } else if session.playback == Playback::Playing
                && ui.button("Pause to see why").clicked()
            {
                actions.push(Action::Pause);
            }
        });
    }

    fn heading(&self, ui: &mut Ui, previous: Option<&AnyId>, actions: &mut Vec<Action>) {
        let existed = self.last_tick.as_ref().map(|it| it.state_before.is_some());
        let status = match (existed, self.state.is_some()) {
            (Some(false), true) => Some("spawned in this tick"),
            (Some(true), false) => Some("despawned in this tick"),
            (_, false) => Some("does not exist at this tick"),
            (_, true) => None,
        };
        ui.horizontal(|ui| {
            widgets::text(
                ui,
                egui::RichText::new(self.id.to_string()).heading().strong(),
            );
            if let Some(status) = status {
                ui.colored_label(ui.visuals().warn_fg_color, status);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Close").clicked() {
                    actions.push(Action::Deselect);
                }
                if previous.is_some_and(|id| ui.button(format!("Return to {id}")).clicked()) {
                    actions.push(Action::GoBack);
                }
            });
        });
    }
}
