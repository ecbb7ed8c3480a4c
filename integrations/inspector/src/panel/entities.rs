//! The types with their counts, and a table of the entities of one.

use egui::style::ScrollAnimation;
use egui::{Align, Button, Layout, Rect, RichText, ScrollArea, Sense, TextEdit, TextStyle, Ui};
use egui::{Role, WidgetInfo, pos2, vec2};

use super::Action;
use super::widgets::{cell_at, grouped, link, plot_button, text};
use crate::catalog::{AnyId, Catalog};
use crate::filter::{self, Filter};
use crate::listing::Listing;
use crate::series::Source;
use crate::session::Session;
use crate::value::{PRINTED_MEMBERS, Path, Value, path_name};

pub struct Entities {
    /// By the type's place in the catalog.
    tables: Vec<Table>,
    shown: usize,
}

#[derive(Default)]
struct Table {
    /// Known once an entity of the type has been seen.
    columns: Option<Vec<Column>>,
    listing: Listing,
    filter_text: String,
    filter_error: Option<String>,
    scroll_to: Option<u64>,
}

struct Column {
    /// `None` for the id.
    path: Option<Path>,
    /// In letters.
    width: usize,
}

impl Column {
    fn name(&self) -> String {
        self.path.as_deref().map_or("id".into(), path_name)
    }

    fn all_of(entity: &Value) -> Vec<Self> {
        let field = |path: Path| {
            let least = match entity.at(&path) {
                Value::Number(_) => 7,
                Value::Compound(_) | Value::Text(_) => 22,
                _ => 13,
            };
            let width = least.max(path_name(&path).len() + 1);
            let path = Some(path);
            Self { path, width }
        };
        let id = Self {
            path: None,
            width: 7,
        };
        let fields = entity.field_paths().into_iter().map(field);
        [id].into_iter().chain(fields).collect()
    }
}

impl Entities {
    /// Starts with the most numerous type.
    pub fn new<I>(session: &Session<I>) -> Self {
        let types = session.catalog.types();
        let count = |&at: &usize| (types[at].count)(session.world());
        Self {
            tables: types.iter().map(|_| Table::default()).collect(),
            shown: (0..types.len()).rev().max_by_key(count).unwrap_or(0),
        }
    }

    pub fn reveal(&mut self, id: AnyId, catalog: &Catalog) {
        if let Some(at) = (catalog.types().iter()).position(|it| it.name == id.type_name) {
            self.shown = at;
            self.tables[at].scroll_to = Some(id.bits);
        }
    }

    pub fn show<I>(
        &mut self,
        ui: &mut Ui,
        session: &Session<I>,
        selected: Option<AnyId>,
        actions: &mut Vec<Action>,
    ) {
        ui.horizontal_wrapped(|ui| {
            for (at, of) in session.catalog.types().iter().enumerate() {
                let count = grouped((of.count)(session.world()) as u64);
                let atoms = (of.name, RichText::new(count).monospace().strong());
                let button = Button::selectable(self.shown == at, atoms).frame_when_inactive(true);
                if ui
                    .add(button.wrap_mode(egui::TextWrapMode::Extend))
                    .clicked()
                {
                    self.shown = at;
                }
            }
        });
        if let Some(table) = self.tables.get_mut(self.shown) {
            let view = View {
                session,
                type_index: self.shown,
                selected,
            };
            ui.push_id(self.shown, |ui| table.show(ui, &view, actions));
        }
    }
}

struct View<'a, I> {
    session: &'a Session<I>,
    type_index: usize,
    selected: Option<AnyId>,
}

impl<I> View<'_, I> {
    fn id(&self, bits: u64) -> AnyId {
        let type_name = self.session.catalog.types()[self.type_index].name;
        AnyId { type_name, bits }
    }

    fn read(&self, bits: u64) -> Option<Value> {
        (self.session.catalog).read(self.session.world(), self.id(bits), &[], PRINTED_MEMBERS)
    }
}

impl Table {
    fn show<I>(&mut self, ui: &mut Ui, view: &View<'_, I>, actions: &mut Vec<Action>) {
        let (world, catalog) = (view.session.world(), &view.session.catalog);
        let of = &catalog.types()[view.type_index];
        if (self.listing).advance(world, view.session.revision(), of, catalog) {
            ui.ctx().request_repaint();
        }
        if self.columns.is_none() {
            let first = self.listing.rows().first().and_then(|&it| view.read(it));
            self.columns = first.as_ref().map(Column::all_of);
        }
        if self.columns.is_none() {
            ui.weak(format!("There is no {} yet.", of.name));
            return;
        }
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                plot_button(ui, view.session, Source::Count(view.type_index), actions);
                let shown = grouped(self.listing.rows().len() as u64);
                ui.weak(format!("{shown} shown"));
                self.filter_box(ui);
            });
        });
        if let Some(error) = &self.filter_error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        (ScrollArea::horizontal().auto_shrink(false)).show(ui, |ui| self.grid(ui, view, actions));
    }

    fn filter_box(&mut self, ui: &mut Ui) {
        let edit = TextEdit::singleline(&mut self.filter_text)
            .hint_text("Filter, as in: id > 10")
            .desired_width(ui.available_width());
        if ui.add(edit).on_hover_text(filter::HELP).changed() {
            let columns = self.columns.iter().flatten();
            let paths = Vec::from_iter(columns.filter_map(|it| it.path.clone()));
            let filter = Filter::parse(&self.filter_text, &paths);
            self.filter_error = filter.map(|it| self.listing.set_filter(it)).err();
            ui.ctx().request_repaint();
        }
    }

    fn grid<I>(&mut self, ui: &mut Ui, view: &View<'_, I>, actions: &mut Vec<Action>) {
        let columns = self.columns.as_deref().unwrap_or_default();
        let letter = TextStyle::Monospace.resolve(ui.style()).size * 0.62;
        let mut edges = vec![4.0];
        for column in columns {
            edges.push(edges[edges.len() - 1] + (column.width + 1) as f32 * letter);
        }
        let height = ui.spacing().interact_size.y;
        let size = vec2(edges[columns.len()].max(ui.available_width()), height);
        let cells = |row: Rect| {
            let corners = edges.windows(2).map(move |it| {
                [
                    pos2(row.left() + it[0], row.top()),
                    pos2(row.left() + it[1] - 4.0, row.bottom()),
                ]
            });
            columns
                .iter()
                .zip(corners.map(|[min, max]| Rect { min, max }))
        };
        ui.spacing_mut().item_spacing.y = 0.0;

        for (column, rect) in cells(ui.allocate_space(size).1) {
            if cell_at(ui, rect, |ui| heading(ui, column, &self.listing)) {
                self.listing.sort_by(column.path.clone());
                ui.ctx().request_repaint();
            }
        }

        let rows = self.listing.rows();
        let area = ScrollArea::vertical().auto_shrink(false);
        let wanted =
            (self.scroll_to.take()).and_then(|bits| rows.iter().position(|&it| it == bits));
        area.show_rows(ui, height, rows.len(), |ui, visible| {
            if let Some(row) = wanted {
                let down = (row as f32 - visible.start as f32) * height;
                let rect = Rect::from_min_size(ui.max_rect().min + vec2(0.0, down), size);
                ui.scroll_to_rect_animation(rect, Some(Align::Center), ScrollAnimation::none());
                ui.ctx().request_repaint();
            }
            for row in visible {
                let id = view.id(rows[row]);
                let rect = row_button(ui, size, row, id, view.selected, actions);
                let entity = view.read(id.bits).unwrap_or(Value::Missing);
                for (column, rect) in cells(rect)
                    .filter(|it| ui.is_rect_visible(it.1))
                    .collect::<Vec<_>>()
                {
                    cell_at(ui, rect, |ui| {
                        match column.path.as_ref().map(|it| entity.at(it)) {
                            None => {
                                _ = text(
                                    ui,
                                    RichText::new(format!("#{}", id.bits)).monospace().weak(),
                                )
                            }
                            Some(Value::Link(id)) => link(ui, *id, actions),
                            Some(value) => {
                                _ = text(ui, RichText::new(format!("{value:.2}")).monospace())
                            }
                        }
                    });
                }
            }
        });
    }
}

/// Returns whether it was clicked.
fn heading(ui: &mut Ui, column: &Column, listing: &Listing) -> bool {
    let name = column.name();
    let response = ui.add(Button::new(RichText::new(&name).strong()).frame(false));
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Sort by {name}")));
    if listing.sort().column == column.path {
        let centre = response.rect.right_center() + vec2(7.0, 0.0);
        let tip = if listing.sort().descending { 3.0 } else { -3.0 };
        let corners = [vec2(-3.5, -tip), vec2(3.5, -tip), vec2(0.0, tip)].map(|it| centre + it);
        let colour = ui.visuals().hyperlink_color;
        (ui.painter()).add(egui::Shape::convex_polygon(
            corners.into(),
            colour,
            egui::Stroke::NONE,
        ));
    }
    response.clicked()
}

/// The background of a row, which selects its entity.
fn row_button(
    ui: &mut Ui,
    size: egui::Vec2,
    row: usize,
    id: AnyId,
    selected: Option<AnyId>,
    actions: &mut Vec<Action>,
) -> Rect {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Select {id}")));
    if response.clicked() {
        actions.push(Action::Pick(id));
    }
    let fill = if selected == Some(id) {
        ui.visuals().selection.bg_fill
    } else if response.hovered() {
        ui.visuals().widgets.hovered.weak_bg_fill
    } else if row.is_multiple_of(2) {
        ui.visuals().faint_bg_color
    } else {
        return rect;
    };
    ui.painter().rect_filled(rect, 2, fill);
    rect
}
