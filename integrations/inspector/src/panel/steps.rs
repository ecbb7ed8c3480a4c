//! The last tick's time for each step, and its plan.

use std::time::Duration;

use egui::{Label, Rect, RichText, ScrollArea, Ui, vec2};
use sgl::{LoopReport, Strategy, Timing};

use super::Action;
use super::widgets::{cell, grouped, plot_button, source, text};
use crate::series::Source;
use crate::session::Session;

pub fn show<I>(ui: &mut Ui, session: &Session<I>, actions: &mut Vec<Action>) {
    let Some(record) = session.history.leading_to(session.world().ticks()) else {
        ui.weak("The timeline starts here.");
        return;
    };
    let total = record.time();
    if total.is_zero() {
        ui.weak("sgl has no clock on this platform, so the steps have no times.");
    } else {
        ui.strong(format!("All steps: {}", milliseconds(total)));
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut loops = record.plan.loops();
        for (at, step) in record.timings.iter().enumerate() {
            ui.push_id(at, |ui| {
                ui.horizontal(|ui| timing(ui, session, step, total, actions))
            });
            // The plan lists loops in the order of the steps.
            let count = loops.iter().take_while(|it| it.script == step.name).count();
            let (own, later) = loops.split_at(count);
            own.iter().for_each(|it| report(ui, it));
            loops = later;
        }
    });
}

fn milliseconds(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1e3)
}

fn timing<I>(
    ui: &mut Ui,
    session: &Session<I>,
    step: &Timing,
    total: Duration,
    actions: &mut Vec<Action>,
) {
    let width = ui.available_width() - 4.0 * ui.spacing().item_spacing.x - 32.0;
    cell(ui, width * 0.25, |ui| {
        text(ui, RichText::new(step.name).strong())
    });
    if total.is_zero() {
        return;
    }
    cell(ui, width * 0.2, |ui| {
        text(ui, RichText::new(milliseconds(step.time)).monospace())
    });
    cell(ui, width * 0.55, |ui| {
        let room = ui.max_rect().shrink2(vec2(0.0, 4.0));
        let length = room.width() * step.time.div_duration_f32(total);
        let bar = Rect::from_min_size(room.min, vec2(length.max(1.0), room.height()));
        ui.painter()
            .rect_filled(bar, 2, ui.visuals().hyperlink_color);
    });
    plot_button(ui, session, Source::StepTime(step.name), actions);
}

/// An index repays its building only if many askers each look at many elements. A scan that sgl
/// chose as the quicker way leaves nothing to mend.
fn is_slow_scan(report: &LoopReport) -> bool {
    const MANY: u64 = 16;
    const NOTICEABLE_PAIRS: u64 = 50_000;
    let was_chosen = (report.reason).is_some_and(|it| it.ends_with("cost more than it saves"));
    report.strategy == Strategy::Scan
        && !was_chosen
        && report.runs >= MANY
        && report.visited >= NOTICEABLE_PAIRS.max(report.runs * MANY)
}

fn report(ui: &mut Ui, report: &LoopReport) {
    let warning = ui.visuals().warn_fg_color;
    ui.horizontal(|ui| {
        ui.add_space(12.0);
        let width = ui.available_width() - 3.0 * ui.spacing().item_spacing.x;
        cell(ui, width * 0.22, |ui| source(ui, report.file, report.line));
        cell(ui, width * 0.38, |ui| {
            let label = match is_slow_scan(report) {
                true => RichText::new(format!("Slow scan of {}", report.entity)).color(warning),
                false => RichText::new(format!("{} of {}", report.strategy, report.entity)),
            };
            let response = text(ui, label);
            report.reason.map(|reason| response.on_hover_text(reason))
        });
        let [runs, visited] = [report.runs, report.visited].map(grouped);
        let effort = format!("{runs} runs, {visited} visited");
        cell(ui, width * 0.4, |ui| text(ui, RichText::new(effort).weak()));
    });
    if let Some(reason) = report.reason.filter(|_| is_slow_scan(report)) {
        ui.horizontal(|ui| {
            ui.add_space(12.0);
            ui.add(Label::new(RichText::new(reason).color(warning)).wrap());
        });
    }
}

#[cfg(test)]
mod tests {
    #[sgl::entity]
    struct Post {
        x: f32,
    }

    sgl::sgl! {
        script look() for Post {
            for other in Post {
                if other.x > self.x {
                    world.emit(other.x);
                }
            }
        }
    }

    /// The reason is known by its words, so this takes them from a real plan.
    #[test]
    fn a_scan_that_beats_an_index_is_not_slow() {
        let mut world = sgl::World::new();
        world.spawn(Post { x: 0.0 });
        let mut report = world.tick(look()).plan().loops()[0].clone();
        (report.runs, report.visited) = (40, 100_000);
        assert!(!super::is_slow_scan(&report));
        report.reason = Some("it has no conditions");
        assert!(super::is_slow_scan(&report));
    }
}
