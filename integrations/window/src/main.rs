//! The battle example, playable in a window. You command the blue army.
//!
//! `cargo run --release --manifest-path integrations/window/Cargo.toml`

// The rules and the drawing are the example's own, and this program uses only part of them.
#[allow(dead_code)]
#[path = "../../../examples/support/canvas.rs"]
mod canvas;
#[path = "../../../examples/battle/picture.rs"]
mod picture;
#[path = "../../../examples/battle/sim.rs"]
mod sim;

mod game;
mod input;
mod screen;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use minifb::{Window, WindowOptions};

use game::{Game, TICKS_PER_SECOND};
use input::Input;

const USAGE: &str = "\
The battle example, playable in a window. You command the blue army.

Usage: sgl-window [OPTIONS]

Options:
      --seed <SEED>  The same seed gives the same armies [default: 1]
      --size <SIZE>  How many units to start with [default: 3000]
  -h, --help         Print help";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let seed = args.opt_value_from_str("--seed")?.unwrap_or(1);
    let size = args.opt_value_from_str("--size")?.unwrap_or(3000);
    if let Some(extra) = args.finish().first() {
        return Err(format!("unexpected argument {extra:?}\n\n{USAGE}").into());
    }

    let (width, height) = (screen::WIDTH.into(), screen::HEIGHT.into());
    let mut window = Window::new("sgl battle", width, height, WindowOptions::default())
        .map_err(|error| format!("cannot open a window: {error:?}"))?;
    window.set_target_fps(60);
    let camera = screen::camera(size);
    let mut input = Input::attach(&mut window, camera);
    let mut game = Game::new(sim::setup(size, seed));

    let tick_length = Duration::from_secs(1) / TICKS_PER_SECOND;
    let mut next_tick = Instant::now();
    while window.is_open() && !game.quit {
        for command in input.poll(&window) {
            game.obey(command);
        }
        // At most one tick to a frame: a battle too large for the machine slows down, and still
        // answers the player.
        if Instant::now() >= next_tick {
            game.advance();
            next_tick = (next_tick + tick_length).max(Instant::now());
        }
        let canvas = screen::draw(&game, camera, input.dragging());
        window.set_title(&format!("sgl battle: {}", game.status()));
        window.update_with_buffer(&canvas.pixels, width, height)?;
    }
    Ok(())
}
