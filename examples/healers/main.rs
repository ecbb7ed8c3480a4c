//! Healers tend an army in which everyone starts wounded. As the wounded dwindle, the best way to
//! run a loop can change, and the planner chooses anew each tick. The rules are in `sim.rs`.
//!
//! `cargo run --release --example healers`

mod sim;
#[path = "../support/mod.rs"]
mod support;

use sgl::glam::Vec2;
use sgl::{Outcome, Strategy, World};
use sim::{Healer, SIGHT, Soldier};
use support::canvas::{BLUE, Camera, Canvas, Colour, GOLD, GREEN, GREY, RED, SLATE, WHITE, blend};
use support::{Example, Run, Simulation};

const MAP: Vec2 = Vec2::new(340.0, 380.0);
/// The chart's bottom left corner, and the way from there to its top right.
const CHART_ORIGIN: Vec2 = Vec2::new(356.0, 220.0);
const CHART_SIZE: Vec2 = Vec2::new(268.0, -170.0);
const CHART_TICKS: f32 = 220.0;
const SCRIPTS: [&str; 2] = ["search", "take_doses"];

/// How many were wounded as a tick began, and how the loop in each of `SCRIPTS` ran.
struct Record {
    wounded: usize,
    strategies: [Option<Strategy>; 2],
}

struct Hospital {
    world: World,
    side: f32,
    history: Vec<Record>,
}

fn colour(strategy: Strategy) -> Colour {
    match strategy {
        Strategy::Aggregate => BLUE,
        Strategy::Prune => GREEN,
        _ => GOLD,
    }
}

impl Hospital {
    fn draw_map(&self, canvas: &mut Canvas) {
        canvas.camera = Camera::framing(Vec2::ZERO, Vec2::splat(self.side * 1.06), MAP);
        canvas.block(
            Vec2::splat(-self.side / 2.0),
            Vec2::splat(self.side / 2.0),
            SLATE,
        );
        for soldier in self
            .world
            .iter::<Soldier>()
            .filter(|soldier| soldier.wound > 0.0)
        {
            canvas.square(
                soldier.pos,
                0.8,
                if soldier.wound > 25.0 {
                    RED
                } else {
                    blend(SLATE, RED, 0.5)
                },
            );
        }
        let central = |a: &&Vec2, b: &&Vec2| a.length().total_cmp(&b.length());
        if let Some(&healer) = self.world.columns::<Healer>().pos.iter().min_by(central) {
            canvas.disc(healer, 1.2, WHITE);
            canvas.outline(healer - SIGHT, healer + SIGHT, WHITE);
        }
    }

    /// The wounded over time, and under them a strip for each loop in the colour of its strategy.
    fn draw_chart(&self, canvas: &mut Canvas) {
        canvas.camera = Camera::default();
        let most = self.world.len::<Soldier>() as f32;
        let ticks = CHART_TICKS.max(self.history.len() as f32);
        let at =
            |tick: usize, y: f32| CHART_ORIGIN + Vec2::new(tick as f32 / ticks * CHART_SIZE.x, y);
        let strip = |row: usize| 26.0 + 38.0 * row as f32;
        for (tick, record) in self.history.iter().enumerate() {
            let height = (record.wounded as f32).ln_1p() / most.ln_1p() * CHART_SIZE.y;
            canvas.block(at(tick, 0.0), at(tick + 1, height), blend(SLATE, RED, 0.5));
            for (row, strategy) in record.strategies.into_iter().enumerate() {
                canvas.block(
                    at(tick, strip(row)),
                    at(tick + 1, strip(row) + 12.0),
                    strategy.map_or(SLATE, colour),
                );
            }
        }
        canvas.outline(CHART_ORIGIN, CHART_ORIGIN + CHART_SIZE, GREY);
        canvas.text(
            at(0, CHART_SIZE.y - 18.0),
            "wounded (log scale) against ticks",
            GREY,
        );
        for (row, script) in SCRIPTS.into_iter().enumerate() {
            canvas.text(
                at(0, strip(row) - 16.0),
                &format!("the plan for {script}"),
                GREY,
            );
        }
        for (strategy, x) in [
            (Strategy::Aggregate, 0.0),
            (Strategy::Prune, 84.0),
            (Strategy::Scan, 140.0),
        ] {
            canvas.text(
                at(0, strip(2) - 8.0) + Vec2::X * x,
                &format!("{strategy:?}"),
                colour(strategy),
            );
        }
    }
}

impl Simulation for Hospital {
    fn tick(&mut self) -> Outcome {
        let wounded = sim::wounded(&self.world);
        let outcome = self.world.tick(sim::steps());
        let strategies = SCRIPTS.map(|script| {
            let mut loops = outcome.plan().loops().iter();
            Some(loops.find(|report| report.script == script)?.strategy)
        });
        self.history.push(Record {
            wounded,
            strategies,
        });
        outcome
    }

    fn is_over(&self) -> bool {
        sim::wounded(&self.world) == 0
    }

    fn draw(&self, canvas: &mut Canvas, _: &Outcome) {
        self.draw_map(canvas);
        self.draw_chart(canvas);
        canvas.caption(&[
            (&format!("tick {:<4}", self.world.ticks()), WHITE),
            (&format!("wounded {:<6}", sim::wounded(&self.world)), RED),
            ("the square is one healer's sight", WHITE),
        ]);
    }

    fn summary(&self) -> String {
        let mut summary = String::new();
        for phase in self.history.chunk_by(|a, b| a.strategies == b.strategies) {
            if let [Some(search), Some(doses)] = phase[0].strategies {
                let wounded = phase[0].wounded;
                summary += &format!(
                    "from {wounded} wounded: search by {search:?}, take_doses by {doses:?}\n"
                );
            }
        }
        summary + &format!("{} still wounded", sim::wounded(&self.world))
    }
}

fn main() {
    let run = Run::start(Example {
        name: "healers",
        about: "Healers tend the wounded, and the planner chooses anew as they recover",
        size: 20_000,
        ticks: 400,
        ticks_per_frame: 8,
        width: 640,
        height: 360,
    });
    let world = sim::setup(run.options.size, run.options.seed);
    let side = sim::side(run.options.size);
    run.play(&mut Hospital {
        world,
        side,
        history: Vec::new(),
    });
}
