//! Charts, as SVG.

use crate::Result;
use crate::peer::Class;
use crate::table::{count, number};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 820;
const ROW_HEIGHT: u32 = 17;
const RULE: RGBColor = RGBColor(225, 225, 225);
/// Distinct with any colour vision. The first is for sgl, or for the planner's choice.
const COLOURS: [RGBColor; 5] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(120, 120, 120),
];

pub struct Bar {
    pub name: String,
    /// `None` for sgl.
    pub class: Option<Class>,
    pub ms: f64,
}

pub struct BarGroup {
    pub title: String,
    pub bars: Vec<Bar>,
}

/// A group of bars for each workload, each on its own linear scale.
pub fn bars(path: &Path, title: &str, groups: &[BarGroup]) -> Result {
    const LEFT: i32 = 270;
    const LONGEST: f64 = 420.0;
    let rows: usize = groups.iter().map(|group| group.bars.len() + 2).sum();
    draw(path, (rows as u32 + 3) * ROW_HEIGHT, |page| {
        let text = |anchor| TextStyle::from((FONT, 15)).pos(Pos::new(anchor, VPos::Center));
        let heading = TextStyle::from((FONT, 16, FontStyle::Bold));
        let (row, mut y) = (ROW_HEIGHT as i32, 12);
        page.draw_text(title, &(FONT, 20).into(), (12, y))?;
        for group in groups {
            y += 2 * row;
            page.draw_text(&group.title, &heading, (12, y + 2))?;
            let slowest = group.bars.iter().map(|bar| bar.ms).fold(0.0, f64::max);
            for bar in &group.bars {
                y += row;
                let colour = match bar.class {
                    None => COLOURS[0],
                    Some(Class::Library) => COLOURS[1],
                    Some(Class::Tuned) => COLOURS[2],
                    Some(Class::Plain) => COLOURS[4],
                };
                let end = LEFT + (bar.ms / slowest * LONGEST).ceil() as i32;
                let class = bar
                    .class
                    .map(|class| format!("  ({})", class.label()))
                    .unwrap_or_default();
                page.draw(&Rectangle::new(
                    [(LEFT, y + 2), (end, y + row - 2)],
                    colour.filled(),
                ))?;
                page.draw_text(&bar.name, &text(HPos::Right), (LEFT - 8, y + row / 2))?;
                page.draw_text(
                    &(number(bar.ms) + &class),
                    &text(HPos::Left),
                    (end + 6, y + row / 2),
                )?;
            }
        }
        Ok(())
    })
}

pub struct Line {
    pub name: String,
    /// Each is an x and a time in milliseconds.
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy)]
pub enum XAxis {
    Linear(&'static str),
    Log(&'static str),
}

/// Plotting logarithms on a linear axis lets one type of chart serve both kinds.
impl XAxis {
    fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear(_) => value,
            Self::Log(_) => value.log10(),
        }
    }

    fn value(self, place: f64) -> f64 {
        match self {
            Self::Linear(_) => place,
            Self::Log(_) => 10_f64.powf(place),
        }
    }
}

/// Times on a logarithmic scale. The first line is drawn on top.
pub fn lines(path: &Path, title: &str, axis: XAxis, lines: &[Line]) -> Result {
    let (XAxis::Linear(label) | XAxis::Log(label)) = axis;
    let points = || lines.iter().flat_map(|line| &line.points);
    let (left, right) = extent(points().map(|point| axis.place(point.0)));
    let (low, high) = extent(points().map(|point| point.1));
    let marks = if let XAxis::Log(_) = axis {
        (right - left) as usize + 2
    } else {
        10
    };
    draw(path, 460, |page| {
        let mut chart = ChartBuilder::on(page)
            .caption(title, (FONT, 20))
            .margin(14)
            .margin_right(36)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(left..right, (low / 2.0..high * 3.0).log_scale())?;
        chart
            .configure_mesh()
            .bold_line_style(RULE)
            .max_light_lines(0)
            .label_style((FONT, 15))
            .x_desc(label)
            .x_labels(marks)
            .x_label_formatter(&|&x| count(axis.value(x).round() as usize))
            .y_desc("Milliseconds per tick")
            .y_label_formatter(&|&ms| (ms as f32).to_string())
            .draw()?;
        for (line, colour) in lines.iter().zip(COLOURS).rev() {
            let points = line.points.iter().map(|&(x, ms)| (axis.place(x), ms));
            let style = colour.filled().stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style).point_size(3))?
                .label(&line.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        let corner = match axis {
            XAxis::Linear(_) => SeriesLabelPosition::UpperRight,
            XAxis::Log(_) => SeriesLabelPosition::UpperLeft,
        };
        let mut legend = chart.configure_series_labels();
        Ok(legend
            .position(corner)
            .label_font((FONT, 15))
            .background_style(WHITE)
            .border_style(RULE)
            .draw()?)
    })
}

fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

type Page<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;

fn draw(path: &Path, height: u32, paint: impl FnOnce(&Page<'_>) -> Result) -> Result {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        page.fill(&WHITE)?;
        paint(&page)?;
        page.present()?;
    }
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, svg))
        .map_err(|error| format!("cannot write the chart to {}: {error}", path.display()))?;
    println!("Drew {}", path.display());
    Ok(())
}
