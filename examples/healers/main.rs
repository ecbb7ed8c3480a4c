//! Healers tend an army in which everyone starts wounded. As the wounded dwindle, the best way to
//! run the same loop changes, and the planner follows it. The rules are in `sim.rs`.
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
const CHART_ORIGIN: Vec2 = Vec2::new(356.0, 330.0);
const CHART_SIZE: Vec2 = Vec2::new(268.0, -250.0);
const CHART_TICKS: f32 = 220.0;

/// How many were wounded as a tick began, and how the healers searched for them.
struct Record {
    wounded: usize,
    strategy: Strategy,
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

    /// The wounded over time, on a logarithmic scale, in the colour of each tick's strategy.
    fn draw_chart(&self, canvas: &mut Canvas) {
        canvas.camera = Camera::default();
        let most = self.world.len::<Soldier>() as f32;
        let ticks = CHART_TICKS.max(self.history.len() as f32);
        for (tick, record) in self.history.iter().enumerate() {
            let height = (record.wounded as f32).ln_1p() / most.ln_1p();
            let corner = |x: usize, y| CHART_ORIGIN + Vec2::new(x as f32 / ticks, y) * CHART_SIZE;
            canvas.block(
                corner(tick, 0.0),
                corner(tick + 1, height),
                colour(record.strategy),
            );
        }
        canvas.outline(CHART_ORIGIN, CHART_ORIGIN + CHART_SIZE, GREY);
        canvas.text(
            CHART_ORIGIN + Vec2::new(0.0, 6.0),
            "wounded (log scale) against ticks",
            GREY,
        );
        canvas.text(
            CHART_ORIGIN.with_y(40.0),
            "the planner's choice for the search:",
            GREY,
        );
        for (strategy, x) in [
            (Strategy::Aggregate, 0.0),
            (Strategy::Prune, 84.0),
            (Strategy::Scan, 140.0),
        ] {
            canvas.text(
                Vec2::new(CHART_ORIGIN.x + x, 58.0),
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
        if let Some(search) = outcome
            .plan()
            .loops()
            .iter()
            .find(|report| report.script == "search")
        {
            self.history.push(Record {
                wounded,
                strategy: search.strategy,
            });
        }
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
        let phases = self
            .history
            .chunk_by(|a, b| a.strategy == b.strategy)
            .map(|phase| {
                format!(
                    "{:?} from {} wounded, ",
                    phase[0].strategy, phase[0].wounded
                )
            });
        format!(
            "{}{} wounded at the end",
            phases.collect::<String>(),
            sim::wounded(&self.world)
        )
    }
}

fn main() {
    let run = Run::start(Example {
        name: "healers",
        about: "Healers tend the wounded, and the planner changes strategy as they recover",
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
