//! Small parts that several views have.

use egui::{Align, Button, Label, Layout, Rect, Response, RichText, Ui, UiBuilder, vec2};
use egui::{Role, WidgetInfo, WidgetText};

use super::Action;
use crate::catalog::AnyId;
use crate::series::Source;
use crate::session::Session;

/// A cell of a fixed width in a horizontal layout.
pub fn cell<R>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(width.max(0.0), ui.spacing().interact_size.y));
    cell_at(ui, rect, contents)
}

pub fn cell_at<R>(ui: &mut Ui, rect: Rect, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let layout = Layout::left_to_right(Align::Center);
    let mut cell = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    cell.shrink_clip_rect(rect.expand(1.0));
    contents(&mut cell)
}

/// One line of text. If it is cut short, its tooltip has the whole.
pub fn text(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate().selectable(false))
}

pub fn link(ui: &mut Ui, id: AnyId, actions: &mut Vec<Action>) {
    if ui.link(RichText::new(id.to_string()).monospace()).clicked() {
        actions.push(Action::Follow(id));
    }
}

/// A line of the game's source. Its tooltip has the whole path.
pub fn source(ui: &mut Ui, file: &str, line: u32) {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    text(ui, RichText::new(format!("{name}:{line}")).weak())
        .on_hover_text(format!("{file}:{line}"));
}

pub fn plot_button<I>(
    ui: &mut Ui,
    session: &Session<I>,
    source: Source,
    actions: &mut Vec<Action>,
) {
    let button = Button::selectable(
        session.plots.has(&source),
        RichText::new("plot").small().weak(),
    );
    let response = ui.add(button.small());
    let label = || format!("Plot {}", source.name(&session.catalog));
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label()));
    if response.clicked() {
        actions.push(Action::TogglePlot(source));
    }
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
