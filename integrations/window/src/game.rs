//! The battle with a player in it: selection, orders, pause and rewind. It knows nothing of windows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use sgl::glam::Vec2;
use sgl::{Id, Outcome, Ref, Strategy, World, sgl};

use crate::sim::{self, Army, Unit};

pub const TICKS_PER_SECOND: u32 = 30;
const PLAYER: Army = Army::Blue;
/// How far from a unit a click may land and still pick it.
const PICK_RADIUS: f32 = 1.5;
const SECONDS_OF_HISTORY: usize = 120;

#[derive(Clone, Copy)]
pub struct Area {
    pub centre: Vec2,
    pub half: Vec2,
}

impl Area {
    pub fn between(corner: Vec2, opposite: Vec2) -> Self {
        Self {
            centre: corner.midpoint(opposite),
            half: (opposite - corner).abs() / 2.0,
        }
    }
}

pub enum Command {
    SelectAt(Vec2),
    SelectIn(Area),
    SendTo(Vec2),
    TogglePause,
    ToggleScan,
    Rewind,
    Quit,
}

struct Picked(Id<Unit>);

sgl! {
    script pick_at(point: Vec2) {
        accum nearest: Option<Id<Unit>> with argmin over u in Unit {
            if u.army == PLAYER && point.distance(u.pos) < PICK_RADIUS {
                nearest <- u.id() by point.distance(u.pos);
            }
        }
        if let Some(unit) = nearest {
            world.emit(Picked(unit));
        }
    }

    script pick_in(area: Area) {
        for u in Unit {
            let offset = (u.pos - area.centre).abs();
            if u.army == PLAYER && offset.x <= area.half.x && offset.y <= area.half.y {
                world.emit(Picked(u.id()));
            }
        }
    }
}

pub struct Game {
    pub world: World,
    /// What the latest tick gave, and how long it took.
    pub outcome: Outcome,
    pub tick_time: Duration,
    pub paused: bool,
    pub scanning: bool,
    pub quit: bool,
    selection: Vec<Id<Unit>>,
    /// One snapshot to a second, oldest first.
    history: VecDeque<World>,
}

impl Game {
    pub fn new(world: World) -> Self {
        Self {
            outcome: world.query(()),
            world,
            tick_time: Duration::ZERO,
            paused: false,
            scanning: false,
            quit: false,
            selection: Vec::new(),
            history: VecDeque::new(),
        }
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::SelectAt(point) => self.select(&self.world.query(pick_at(point))),
            Command::SelectIn(area) => self.select(&self.world.query(pick_in(area))),
            Command::SendTo(goal) => self.send_to(goal),
            Command::TogglePause => self.paused = !self.paused,
            Command::ToggleScan => self.scanning = !self.scanning,
            Command::Rewind => self.rewind(),
            Command::Quit => self.quit = true,
        }
    }

    /// Runs one tick, unless the game is paused.
    pub fn advance(&mut self) {
        if self.paused {
            return;
        }
        let due =
            |latest: &World| self.world.ticks() >= latest.ticks() + u64::from(TICKS_PER_SECOND);
        if self.history.back().is_none_or(due) {
            if self.history.len() == SECONDS_OF_HISTORY {
                self.history.pop_front();
            }
            self.history.push_back(self.world.clone());
        }
        self.world
            .force_strategy(self.scanning.then_some(Strategy::Scan));
        let start = Instant::now();
        self.outcome = self.world.tick(sim::steps());
        self.tick_time = start.elapsed();
    }

    /// The selected units that are alive. The dead stay selected, since a rewind may raise them.
    pub fn selected(&self) -> impl Iterator<Item = Ref<'_, Unit>> {
        self.selection.iter().filter_map(|&id| self.world.get(id))
    }

    pub fn status(&self) -> String {
        let state = if self.paused { "paused" } else { "running" };
        let marching = self.world.columns::<Unit>().order.iter().flatten().count();
        let selected = self.selected().count();
        let forced = if self.scanning { ", Scan forced" } else { "" };
        format!(
            "{state} at tick {}, {selected} selected, {marching} marching{forced}",
            self.world.ticks()
        )
    }

    fn select(&mut self, picking: &Outcome) {
        self.selection = picking
            .events::<Picked>()
            .iter()
            .map(|picked| picked.0)
            .collect();
    }

    /// Each unit keeps its place in the group, so that they do not all fight over one spot.
    fn send_to(&mut self, goal: Vec2) {
        let centre =
            self.selected().map(|unit| unit.pos).sum::<Vec2>() / self.selected().count() as f32;
        for &id in &self.selection {
            if let Some(unit) = self.world.get_mut(id) {
                *unit.order = Some(goal + *unit.pos - centre);
            }
        }
    }

    /// Goes back to the latest snapshot before this tick, and pauses there.
    fn rewind(&mut self) {
        if let Some(snapshot) = self.history.pop_back() {
            self.world.clone_from(&snapshot);
            self.outcome = self.world.query(());
        }
        self.paused = true;
    }
}

#[cfg(test)]
mod tests;
