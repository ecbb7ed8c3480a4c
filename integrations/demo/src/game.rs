//! Ticks the game at its own pace, through the inspector.

use sgl::glam::Vec2;
use sgl::{Ref, World};
use sgl_inspector::Inspector;

use crate::autopilot;
use crate::controls::Controls;
use crate::sim::{self, Input, Player};

const SEATS: usize = 4;
/// The autopilot has the others.
pub const OWN_SEAT: usize = 0;
const TICKS_PER_SECOND: f32 = 30.0;
/// After a longer frame the game slows down, or a slow machine would never catch up.
const MOST_TICKS_PER_FRAME: f32 = 4.0;
const REWIND_SPEED: u64 = 2;

pub struct Game {
    pub inspector: Inspector<[Input; SEATS]>,
    /// The world one tick ago, to draw the frames between ticks.
    previous: World,
    /// The time since the last tick, in ticks.
    lag: f32,
    grunts: u32,
    seed: u64,
    /// The autopilot plays for the player until a key is pressed.
    pub is_steered: bool,
    /// Kept until a tick takes it.
    wants_to_buy: bool,
    rewind: Option<Rewind>,
}

struct Rewind {
    was_paused: bool,
}

impl Game {
    pub fn new(grunts: u32, seed: u64) -> Self {
        let world = sim::setup(SEATS, grunts, seed);
        Self {
            previous: world.clone(),
            inspector: Inspector::new::<sim::Entities>(world, |inputs| {
                Box::new(sim::steps(inputs))
            }),
            lag: 0.0,
            grunts,
            seed,
            is_steered: false,
            wants_to_buy: false,
            rewind: None,
        }
    }

    pub fn world(&self) -> &World {
        self.inspector.world()
    }

    pub fn player(&self) -> Option<Ref<'_, Player>> {
        self.world().iter::<Player>().find(|it| it.seat == OWN_SEAT)
    }

    pub fn is_rewinding(&self) -> bool {
        self.rewind.is_some()
    }

    pub fn is_moving(&self) -> bool {
        !self.inspector.is_paused() || self.is_rewinding()
    }

    /// Where to draw something that is at `pos`, and that `find` finds in the world of a tick ago.
    pub fn smooth(&self, pos: Vec2, find: impl FnOnce(&World) -> Option<Vec2>) -> Vec2 {
        let follows = self.previous.ticks() + 1 == self.world().ticks();
        let before = find(&self.previous).filter(|_| follows && !self.inspector.is_paused());
        before.map_or(pos, |before| before.lerp(pos, self.lag))
    }

    pub fn advance(&mut self, controls: Controls, seconds: f32) {
        if controls.new_game {
            *self = Self::new(self.grunts, self.seed + 1);
        }
        if controls.toggle_pause {
            self.inspector.set_paused(!self.inspector.is_paused());
        }
        self.is_steered |= controls.buy || controls.heading != Vec2::ZERO;
        self.wants_to_buy |= controls.buy;
        self.lag += (seconds * TICKS_PER_SECOND).min(MOST_TICKS_PER_FRAME);
        let due = self.lag as u64;
        self.lag = self.lag.fract();

        if controls.rewind {
            let was_paused = self.inspector.is_paused();
            self.rewind.get_or_insert(Rewind { was_paused });
            let moment = self.world().ticks().saturating_sub(due * REWIND_SPEED);
            return self.inspector.seek(moment);
        }
        if let Some(rewind) = self.rewind.take() {
            self.inspector.set_paused(rewind.was_paused);
        }
        // A pause is offered a tick in every frame, so that the panel's Step acts at once.
        let offered = if self.inspector.is_paused() { 1 } else { due };
        (0..offered).for_each(|_| self.tick(controls.heading));
    }

    fn tick(&mut self, heading: Vec2) {
        let piloted = autopilot::inputs(self.world(), SEATS);
        let mut inputs = std::array::from_fn(|seat| piloted[seat]);
        if self.is_steered {
            let buy = self.wants_to_buy;
            inputs[OWN_SEAT] = Input { heading, buy };
        }
        let (was_alive, was_decided) =
            (self.player().is_some(), sim::ending(self.world()).is_some());
        self.previous.clone_from(self.inspector.world());
        let Some(outcome) = self.inspector.tick(inputs) else {
            return;
        };
        self.wants_to_buy = false;

        // Stop at the very tick, with the inspector on what happened in it.
        if was_alive && self.player().is_none() {
            let is_own = |id: &&_| {
                self.previous
                    .get::<Player>(**id)
                    .is_some_and(|it| it.seat == OWN_SEAT)
            };
            let fallen = outcome.despawned::<Player>().iter().find(is_own);
            self.inspector.select(fallen.map(|&id| id.into()));
            self.inspector.set_paused(true);
        }
        if !was_decided && sim::ending(self.world()).is_some() {
            self.inspector.set_paused(true);
        }
    }
}
