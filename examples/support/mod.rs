//! What every example shares: its command line, its clock and progress bar, and its picture.

// Each example draws with only some of the shapes and colours.
#[allow(dead_code)]
pub mod canvas;
mod film;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{CommandFactory, FromArgMatches, Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use sgl::Outcome;

use canvas::Canvas;
use film::Film;

/// An example's description, and its defaults.
pub struct Example {
    pub name: &'static str,
    pub about: &'static str,
    pub size: u32,
    pub ticks: u64,
    pub ticks_per_frame: u64,
    pub width: u16,
    pub height: u16,
}

pub trait Simulation {
    fn tick(&mut self) -> Outcome;
    fn draw(&self, canvas: &mut Canvas, outcome: &Outcome);
    /// How things stand, printed at the end.
    fn summary(&self) -> String;
    fn is_over(&self) -> bool {
        false
    }
}

#[derive(Parser)]
pub struct Options {
    /// The same seed gives the same run
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How many entities to start with
    #[arg(long, required = false, value_parser = value_parser!(u32).range(2..))]
    pub size: u32,
    /// Stop after this many ticks at the latest
    #[arg(long, required = false, value_parser = value_parser!(u64).range(1..))]
    ticks: u64,
    /// Draw a frame every so many ticks
    #[arg(long, required = false, value_name = "TICKS", value_parser = value_parser!(u64).range(1..))]
    every: u64,
    /// Where to write the animated GIF
    #[arg(long, required = false, value_name = "FILE")]
    out: PathBuf,
    /// Simulate without drawing
    #[arg(long, conflicts_with_all = ["out", "every"])]
    no_picture: bool,
    /// Print how each loop ran in the last tick
    #[arg(long)]
    plan: bool,
}

/// One run of an example, from its command line to its report.
pub struct Run {
    pub options: Options,
    example: Example,
}

impl Run {
    pub fn start(example: Example) -> Self {
        let command = Options::command()
            .name(example.name)
            .about(example.about)
            .mut_arg("size", |arg| arg.default_value(example.size.to_string()))
            .mut_arg("ticks", |arg| arg.default_value(example.ticks.to_string()))
            .mut_arg("every", |arg| {
                arg.default_value(example.ticks_per_frame.to_string())
            })
            .mut_arg("out", |arg| {
                arg.default_value(format!("{}.gif", example.name))
            });
        let options =
            Options::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
        if cfg!(debug_assertions) {
            eprintln!("note: this is a debug build; `cargo run --release` is many times faster");
        }
        Self { options, example }
    }

    /// Ticks and films until the simulation is over or the ticks run out, then reports.
    pub fn play<S: Simulation>(self, simulation: &mut S) {
        let Self { options, example } = self;
        let mut film = (!options.no_picture)
            .then(|| Film::create(&options.out, example.width, example.height));
        let style = ProgressStyle::with_template("{wide_bar} tick {pos} of at most {len}");
        let progress = ProgressBar::new(options.ticks).with_style(style.expect("a valid template"));
        let picture = |simulation: &S, outcome: &Outcome| {
            let mut canvas = Canvas::new(example.width, example.height);
            simulation.draw(&mut canvas, outcome);
            canvas
        };

        let mut ticks = 0;
        let mut simulating = Duration::ZERO;
        let last = loop {
            let start = Instant::now();
            let outcome = simulation.tick();
            simulating += start.elapsed();
            ticks += 1;
            progress.inc(1);
            if ticks == options.ticks || simulation.is_over() {
                break outcome;
            }
            if let Some(film) = &mut film
                && (ticks - 1) % options.every == 0
            {
                film.add(&picture(simulation, &outcome));
            }
        };
        progress.finish_and_clear();

        if options.plan {
            println!("{}", last.plan());
        }
        if let Some(film) = film {
            film.end_with(&picture(simulation, &last));
        }
        println!("{}", simulation.summary());
        let seconds = simulating.as_secs_f64();
        let rate = ticks as f64 / seconds;
        println!("{ticks} ticks in {seconds:.2} s, without drawing: {rate:.1} ticks per second");
    }
}
