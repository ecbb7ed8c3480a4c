//! Draws the battlefield, the selection, and a panel with the live plan.

use sgl::Strategy;
use sgl::glam::Vec2;

use crate::canvas::{Camera, Canvas, GOLD, GREEN, GREY, LETTER, SLATE, WHITE};
use crate::game::{Area, Game};
use crate::{input, picture, sim};

pub const WIDTH: u16 = 1120;
pub const HEIGHT: u16 = 700;
/// The pixels that show the battlefield. The panel has the rest.
const FIELD: Vec2 = Vec2::new(780.0, HEIGHT as f32);

pub fn camera(units: u32) -> Camera {
    Camera::framing(Vec2::ZERO, picture::extent(units), FIELD)
}

pub fn draw(game: &Game, camera: Camera, dragging: Option<Area>) -> Canvas {
    let mut canvas = Canvas::new(WIDTH, HEIGHT);
    canvas.camera = camera;
    for unit in game.selected() {
        canvas.ring(unit.pos, 0.7, WHITE);
        if let Some(goal) = unit.order {
            canvas.ring(goal, 0.3, GREY);
        }
    }
    picture::draw(&mut canvas, &game.world, &game.outcome);
    if let Some(Area { centre, half }) = dragging {
        canvas.outline(
            camera.to_pixel(centre - half),
            camera.to_pixel(centre + half),
            WHITE,
        );
    }
    draw_panel(&mut canvas, game);
    canvas
}

fn draw_panel(canvas: &mut Canvas, game: &Game) {
    canvas.block(
        FIELD.with_y(0.0),
        Vec2::new(WIDTH.into(), HEIGHT.into()),
        SLATE,
    );
    let mut at = Vec2::new(FIELD.x + 12.0, 4.0);
    let mut write = |text: &str, colour| {
        for line in text.split('\n') {
            canvas.text(at, line, colour);
            at.y += LETTER.y + 3.0;
        }
    };

    write(&game.status().replacen(", ", "\n", 1), WHITE);
    write(
        &sim::winner(&game.world).map_or(String::new(), |army| format!("{army:?} wins")),
        GOLD,
    );
    write(input::HELP, GREY);

    let milliseconds = game.tick_time.as_secs_f64() * 1000.0;
    write(
        &format!("\nthe last tick took {milliseconds:.1} ms\n"),
        WHITE,
    );
    write("script      line  strategy   askers  visited", GREY);
    for report in game.outcome.plan().loops() {
        let strategy = format!("{:?}", report.strategy);
        let row = format!(
            "{:<11} {:>4}  {strategy:<9} {:>7} {:>8}",
            report.script, report.line, report.runs, report.visited
        );
        write(
            &row,
            if report.strategy == Strategy::Scan {
                GOLD
            } else {
                GREEN
            },
        );
    }
}
