//! What a peer starts from.

use glam::Vec2;
use harness::sim::Observation;

#[derive(Clone, Copy, PartialEq)]
pub enum Army {
    Blue,
    Red,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Knight,
    Archer,
    Healer,
}

#[derive(Clone, Copy)]
pub struct Fighter {
    /// Its place by id at the start. The lowest wins ties.
    pub seniority: u32,
    pub army: Army,
    pub class: Class,
    pub rank: u8,
    pub pos: Vec2,
    pub health: f32,
    pub gold: u32,
}

#[derive(Clone, Copy)]
pub struct Purse {
    pub pos: Vec2,
    pub gold: u32,
    /// The seniority of last step's claimant.
    pub owner: Option<u32>,
}

/// The state of a battle.
pub struct Field {
    pub fighters: Vec<Fighter>,
    pub purses: Vec<Purse>,
}

impl Field {
    pub fn observe(&self) -> Vec<Observation> {
        observe(self.fighters.iter().copied(), self.purses.iter().copied())
    }
}

pub fn observe(
    fighters: impl Iterator<Item = Fighter>,
    purses: impl Iterator<Item = Purse>,
) -> Vec<Observation> {
    let (mut fighters, mut purses): (Vec<_>, Vec<_>) = (fighters.collect(), purses.collect());
    fighters.sort_by_key(|fighter| fighter.seniority);
    purses.sort_by(|a, b| a.pos.x.total_cmp(&b.pos.x));
    let fighters = fighters
        .iter()
        .map(|f| [f.pos.x, f.pos.y, f.health, f.gold as f32]);
    fighters
        .chain(
            purses
                .iter()
                .map(|p| [p.pos.x, p.pos.y, 0.0, p.gold as f32]),
        )
        .collect()
}

/// One fighter's random draws in one step.
#[derive(Clone, Copy)]
pub struct Roll {
    pub strength: f32,
    pub reload: f32,
}

/// sgl's draws, recorded ahead of time so that the peers fight the same battle.
pub struct Dice(Vec<Vec<Roll>>);

impl Dice {
    /// Each step's rolls, by seniority. After the last step they repeat.
    pub fn new(steps: Vec<Vec<Roll>>) -> Self {
        Self(steps)
    }

    pub(super) fn roll(&mut self) -> &[Roll] {
        self.0.rotate_left(1);
        &self.0[self.0.len() - 1]
    }
}
