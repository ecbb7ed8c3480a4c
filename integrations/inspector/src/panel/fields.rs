//! Every field of one entity, beside what it was before the last tick.

use std::collections::HashMap;

use egui::{Button, RichText, Ui};

use super::Action;
use super::widgets::{cell, grouped, link, plot_button, text};
use crate::catalog::AnyId;
use crate::series::Source;
use crate::session::Session;
use crate::value::{Key, Path, Value, path_name};

/// How many more members of a list each click shows.
const PAGE: usize = 50;

#[derive(Default)]
pub struct Fields {
    /// How many members each opened value shows.
    opened: HashMap<Path, usize>,
}

struct Subject<'a, I> {
    session: &'a Session<I>,
    id: AnyId,
    state: &'a Value,
    before: Option<&'a Value>,
}

impl Fields {
    pub fn show<I>(
        &mut self,
        ui: &mut Ui,
        session: &Session<I>,
        id: AnyId,
        state: &Value,
        before: Option<&Value>,
        actions: &mut Vec<Action>,
    ) {
        let subject = Subject {
            session,
            id,
            state,
            before,
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for path in state.field_paths() {
                self.tree(ui, &subject, &path, 0, actions);
            }
        });
    }

    fn tree<I>(
        &mut self,
        ui: &mut Ui,
        subject: &Subject<'_, I>,
        path: &[Key],
        depth: usize,
        actions: &mut Vec<Action>,
    ) {
        ui.horizontal(|ui| self.row(ui, subject, path, depth, actions));
        let Some(&shown) = self.opened.get(path) else {
            return;
        };
        let members = subject.state.at(path).members();
        for (key, _) in members.iter().take(shown) {
            let path = [path, std::slice::from_ref(key)].concat();
            self.tree(ui, subject, &path, depth + 1, actions);
        }
        let hidden = members.len().saturating_sub(shown) as u64;
        if hidden > 0
            && ui
                .small_button(format!("{} more", grouped(hidden)))
                .clicked()
        {
            self.opened.insert(path.to_vec(), shown + PAGE);
        }
    }

    fn row<I>(
        &mut self,
        ui: &mut Ui,
        subject: &Subject<'_, I>,
        path: &[Key],
        depth: usize,
        actions: &mut Vec<Action>,
    ) {
        let value = subject.state.at(path);
        let old = (subject.before.map(|it| it.at(path))).filter(|&old| old != value);
        let name = path_name(if depth == 0 {
            path
        } else {
            &path[path.len() - 1..]
        });
        let width = ui.available_width() - 4.0 * ui.spacing().item_spacing.x - 32.0;

        cell(ui, width * 0.28, |ui| {
            ui.add_space(depth as f32 * 12.0);
            if value.members().is_empty() {
                text(ui, name);
                return;
            }
            let sign = if self.opened.contains_key(path) {
                '-'
            } else {
                '+'
            };
            let button = Button::new(format!("{name} [{sign}]"))
                .frame(false)
                .truncate();
            if ui.add(button).clicked() && self.opened.remove(path).is_none() {
                self.opened.insert(path.to_vec(), PAGE);
            }
        });
        let share = if old.is_some() { 0.36 } else { 0.72 };
        cell(ui, width * share, |ui| {
            let shown = RichText::new(value.to_string()).monospace();
            match value {
                Value::Link(id) => link(ui, *id, actions),
                _ if old.is_some() => _ = text(ui, shown.color(ui.visuals().warn_fg_color)),
                _ => _ = text(ui, shown),
            }
        });
        cell(ui, width * (0.72 - share), |ui| {
            let was = old.map(|old| match old {
                Value::Missing => "new".to_owned(),
                _ => format!("was {old}"),
            });
            was.map(|it| text(ui, RichText::new(it).monospace().weak()))
        });
        if matches!(value, Value::Number(_)) {
            let source = Source::Field(subject.id, path.to_vec());
            plot_button(ui, subject.session, source, actions);
        }
    }
}
