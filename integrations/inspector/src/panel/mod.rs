//! The panel's layout: the timeline, then a tab, then the selected entity.

mod effects;
mod entities;
mod fields;
mod plots;
mod rounding;
mod selection;
mod steps;
mod timeline;
mod widgets;

use egui::{CentralPanel, Frame, Margin, Ui};

use self::entities::Entities;
use self::selection::Selection;
use crate::catalog::{AnyId, Catalog};
use crate::series::Source;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Entities,
    Plots,
    Steps,
}

/// What the user has asked for in this frame. It is done once the panel is drawn.
enum Action {
    /// From the table, which must not scroll under the pointer.
    Pick(AnyId),
    Follow(AnyId),
    GoBack,
    Deselect,
    TogglePlot(Source),
    Pause,
    Seek(u64),
}

pub struct Panel {
    tab: Tab,
    entities: Entities,
    selection: Option<Selection>,
    /// The entities whose links led to the selected one.
    trail: Vec<AnyId>,
}

impl Panel {
    pub fn new<I>(session: &Session<I>) -> Self {
        Self {
            tab: Tab::Entities,
            entities: Entities::new(session),
            selection: None,
            trail: Vec::new(),
        }
    }

    pub fn selected(&self) -> Option<AnyId> {
        self.selection.as_ref().map(Selection::id)
    }

    pub fn select(&mut self, id: Option<AnyId>, catalog: &Catalog) {
        self.trail.clear();
        self.go_to(id, catalog);
    }

    fn go_to(&mut self, id: Option<AnyId>, catalog: &Catalog) {
        if id != self.selected() {
            self.selection = id.map(Selection::new);
            id.inspect(|&id| self.entities.reveal(id, catalog));
        }
    }

    pub fn show<I>(&mut self, ui: &mut Ui, session: &mut Session<I>) {
        let mut actions = Vec::new();
        if session.plots.catch_up(&session.history, &session.catalog) {
            ui.ctx().request_repaint();
        }
        timeline::show(ui, session);
        ui.separator();
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Entities, "Entities");
            ui.selectable_value(&mut self.tab, Tab::Plots, "Plots");
            ui.selectable_value(&mut self.tab, Tab::Steps, "Steps");
        });

        let frame = Frame::NONE.inner_margin(Margin::symmetric(0, 6));
        let selected = self.selected();
        if let Some(selection) = &mut self.selection {
            let height = ui.available_height();
            egui::Panel::bottom("selection")
                .frame(frame)
                .resizable(true)
                .default_size(height * 0.6)
                .max_size(height * 0.85)
                .show(ui, |ui| {
                    selection.show(ui, session, self.trail.last(), &mut actions);
                });
        }
        CentralPanel::no_frame()
            .frame(frame)
            .show(ui, |ui| match self.tab {
                Tab::Entities => self.entities.show(ui, session, selected, &mut actions),
                Tab::Plots => plots::show(ui, session, &mut actions),
                Tab::Steps => steps::show(ui, session, &mut actions),
            });

        for action in actions {
            self.perform(action, session);
            ui.ctx().request_repaint();
        }
    }

    fn perform<I>(&mut self, action: Action, session: &mut Session<I>) {
        match action {
            Action::Pick(id) => {
                self.trail.clear();
                self.selection = Some(Selection::new(id));
            }
            Action::Follow(id) => {
                self.trail.extend(self.selected().filter(|&it| it != id));
                self.go_to(Some(id), &session.catalog);
            }
            Action::GoBack => {
                let previous = self.trail.pop();
                self.go_to(previous, &session.catalog);
            }
            Action::Deselect => self.select(None, &session.catalog),
            Action::TogglePlot(source) => {
                if !session.plots.has(&source) {
                    self.tab = Tab::Plots;
                }
                session.plots.toggle(source, &session.history);
            }
            Action::Pause => session.seek(session.world().ticks()),
            Action::Seek(moment) => session.seek(moment),
        }
    }
}
