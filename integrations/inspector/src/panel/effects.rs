//! Who sent what to one entity, and from which line.

use std::collections::HashMap;

use egui::{Label, RichText, Ui};
use sgl::Explanation;

use super::Action;
use super::rounding::rounded;
use super::widgets::{cell, grouped, link, source, text};
use crate::catalog::{AnyId, Catalog};

/// How many sends to an effect are shown at first.
const FIRST_PAGE: usize = 8;

#[derive(Default)]
pub struct Effects {
    /// How many sends an effect shows, once more were asked for.
    shown: HashMap<&'static str, usize>,
}

/// A send or a request.
struct Cause<'a> {
    what: String,
    sender: Option<&'a str>,
    script: &'a str,
    file: &'a str,
    line: u32,
}

impl Effects {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        id: AnyId,
        explanation: &Explanation,
        catalog: &Catalog,
        actions: &mut Vec<Action>,
    ) {
        ui.spacing_mut().item_spacing.y = 0.0;
        // What others did to the entity is the likelier question, so it comes first.
        let is_from_others = |effect| {
            let sends = explanation.sends().iter().filter(|it| it.effect == effect);
            let mut senders = sends.filter_map(|it| it.sender.as_deref());
            senders.any(|it| catalog.parse_debug_id(it) != Some(id))
        };
        let mut results = Vec::from_iter(explanation.results());
        results.sort_by_cached_key(|&(effect, _)| !is_from_others(effect));
        for (effect, result) in results {
            let sends = explanation.sends().iter().filter(|it| it.effect == effect);
            let causes = Vec::from_iter(sends.map(|send| Cause {
                what: match &send.key {
                    Some(key) => format!("{} by {key}", send.value),
                    None => send.value.clone(),
                },
                sender: send.sender.as_deref(),
                script: send.script,
                file: send.file,
                line: send.line,
            }));
            let title = RichText::new(format!("{effect} = {result}")).monospace();
            ui.horizontal(|ui| {
                text(
                    ui,
                    if causes.is_empty() {
                        title.weak()
                    } else {
                        title.strong()
                    },
                )
            });
            self.list(ui, effect, &causes, catalog, actions);
        }

        let requests = Vec::from_iter(explanation.requests().iter().map(|request| Cause {
            what: format!("{}({})", request.transaction, request.entities.join(", ")),
            sender: request.sender.as_deref(),
            script: request.script,
            file: request.file,
            line: request.line,
        }));
        if !requests.is_empty() {
            ui.horizontal(|ui| ui.strong("Requests, in the order of their turns"));
            // No effect has an empty name.
            self.list(ui, "", &requests, catalog, actions);
        }
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        name: &'static str,
        causes: &[Cause<'_>],
        catalog: &Catalog,
        actions: &mut Vec<Action>,
    ) {
        let shown = self.shown.entry(name).or_insert(FIRST_PAGE);
        for cause in causes.iter().take(*shown) {
            ui.horizontal(|ui| cause.show(ui, catalog, actions));
        }
        let hidden = causes.len().saturating_sub(*shown) as u64;
        if hidden > 0
            && ui
                .small_button(format!("{} more", grouped(hidden)))
                .clicked()
        {
            *shown *= 4;
        }
    }
}

impl Cause<'_> {
    fn show(&self, ui: &mut Ui, catalog: &Catalog, actions: &mut Vec<Action>) {
        ui.add_space(12.0);
        let width = ui.available_width() - 4.0 * ui.spacing().item_spacing.x;
        cell(ui, width * 0.48, |ui| {
            let short = RichText::new(rounded(&self.what)).monospace();
            let label = Label::new(short).truncate().selectable(false);
            (ui.add(label.show_tooltip_when_elided(false))).on_hover_text(&self.what)
        });
        cell(ui, width * 0.19, |ui| {
            match self.sender.and_then(|it| catalog.parse_debug_id(it)) {
                Some(id) => link(ui, id, actions),
                None => _ = text(ui, self.sender.unwrap_or_default()),
            }
        });
        cell(ui, width * 0.13, |ui| text(ui, self.script));
        cell(ui, width * 0.2, |ui| source(ui, self.file, self.line));
    }
}
