//! Each plotted number over the timeline.

use egui::{Align, Color32, Layout, Role, ScrollArea, Ui, WidgetInfo};
use egui_plot::{AxisHints, Line, Plot, VLine};

use super::Action;
use crate::series::{Series, Source};
use crate::session::Session;

const COLOURS: [Color32; 4] = [
    Color32::from_rgb(70, 160, 240),
    Color32::from_rgb(235, 140, 50),
    Color32::from_rgb(70, 185, 120),
    Color32::from_rgb(200, 110, 220),
];
/// A longer series is thinned to about twice this many points.
const BUCKETS: usize = 600;

pub fn show<I>(ui: &mut Ui, session: &Session<I>, actions: &mut Vec<Action>) {
    let all = session.plots.series();
    if all.is_empty() {
        ui.weak("Click \"plot\" beside a field, a count or a step.");
        return;
    }
    let height = (ui.available_height() / all.len() as f32 - 28.0).clamp(70.0, 260.0);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (series, colour) in all.iter().zip(COLOURS.into_iter().cycle()) {
            plot(ui, session, series, colour, height, actions);
        }
    });
}

fn plot<I>(
    ui: &mut Ui,
    session: &Session<I>,
    series: &Series,
    colour: Color32,
    height: f32,
    actions: &mut Vec<Action>,
) {
    let name = series.source.name(&session.catalog);
    let points = series.points(&session.history);
    ui.horizontal(|ui| {
        ui.colored_label(colour, &name);
        let values = || points.iter().map(|point| point[1]);
        if let Some((least, most)) = values().reduce(f64::min).zip(values().reduce(f64::max)) {
            ui.weak(format!("from {} to {}", short(least), short(most)));
        }
        if session.plots.is_catching_up() && matches!(series.source, Source::Field(..)) {
            ui.weak("(still reading the past)");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.small_button("Remove").clicked() {
                actions.push(Action::TogglePlot(series.source.clone()));
            }
        });
    });

    let (first, last) = session.history.span().into_inner();
    let now = VLine::new("", session.world().ticks() as f64).color(ui.visuals().text_color());
    let line = Line::new("", thinned(points)).color(colour).width(1.5);
    // By default, labels that have plenty of room already fade until they cannot be read.
    let x_axis = AxisHints::new_x().label_spacing(40.0..=41.0);
    let y_axis = AxisHints::new_y().label_spacing(16.0..=17.0);
    let shown = Plot::new(&name)
        .height(height)
        .include_x(first as f64)
        .include_x(last as f64)
        .grid_color(ui.visuals().weak_text_color().gamma_multiply(0.4))
        .custom_x_axes(vec![x_axis])
        .custom_y_axes(vec![y_axis.min_thickness(36.0)])
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show(ui, |plot| {
            plot.line(line);
            plot.vline(now.allow_hover(false));
        });
    let response = &shown.response;
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, format!("Chart of {name}")));
    if let Some(pointer) = response.interact_pointer_pos() {
        let moment = shown.transform.value_from_position(pointer).x;
        actions.push(Action::Seek(moment.round() as u64));
    }
}

/// Keeps the lowest and the highest of each stretch, so that a spike of one tick still shows.
fn thinned(points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let by_value = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
    let mut kept = Vec::new();
    for stretch in points.chunks(points.len().div_ceil(BUCKETS).max(1)) {
        let extremes = [
            stretch.iter().min_by(by_value),
            stretch.iter().max_by(by_value),
        ];
        kept.extend(stretch.iter().filter(|&it| extremes.contains(&Some(it))));
    }
    kept
}

fn short(number: f64) -> String {
    let text = format!("{number:.3}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
