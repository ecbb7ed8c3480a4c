//! Wolves, sheep and grass. An animal steps to a neighbouring cell, eats what is there, and then
//! may starve or breed. The grass grows back.

use super::{Opening, PLAIN, Turn, below};
use crate::seeded;
use fastrand::Rng;
use harness::peer::{Class, Peer};
use harness::sim::{Observation, Sim};
use std::collections::HashMap;

const ANIMALS_PER_CELL: f64 = 0.25;
const REGROWTH: u8 = 10;

pub fn peers(opening: fn(usize) -> Opening<Name>) -> Vec<Peer> {
    vec![Peer::new(PLAIN, Class::Plain, move |size| {
        Plain::new(size, opening(size))
    })]
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Species {
    Sheep,
    Wolf,
}

impl Species {
    pub const fn meal(self) -> u32 {
        match self {
            Self::Sheep => 5,
            Self::Wolf => 13,
        }
    }

    /// From the high half of `roll`.
    #[inline]
    pub fn breeds(self, roll: u64) -> bool {
        let percent = match self {
            Self::Sheep => 20,
            Self::Wolf => 10,
        };
        below(roll >> 32, 100) < percent
    }
}

/// An animal's species, and its number in the order of birth, from 1.
pub type Name = (Species, u64);

#[derive(Clone, Copy)]
pub struct Animal {
    pub cell: u32,
    pub energy: u32,
}

/// `Key` names a sheep.
#[derive(Clone)]
pub struct Meadow<Key> {
    side: u32,
    /// For each cell, the steps until it has grass.
    regrowth: Vec<u8>,
    flocks: Vec<Vec<Key>>,
}

impl<Key: Copy + PartialEq> Meadow<Key> {
    pub fn new(animals: usize) -> Self {
        let side = (animals as f64 / ANIMALS_PER_CELL).sqrt().ceil() as u32;
        let cells = (side * side) as usize;
        Self {
            side,
            regrowth: seeded(cells, |rng| rng.u8(..2 * REGROWTH).saturating_sub(REGROWTH)),
            flocks: vec![Vec::new(); cells],
        }
    }

    /// One in five is a wolf.
    pub fn animals(&self, count: usize) -> Vec<(Species, Animal)> {
        seeded(count, |rng| {
            let species = if rng.u8(..5) == 0 {
                Species::Wolf
            } else {
                Species::Sheep
            };
            let cell = rng.u32(..self.side * self.side);
            let energy = rng.u32(1..=2 * species.meal());
            (species, Animal { cell, energy })
        })
    }

    pub fn grow(&mut self) {
        (self.regrowth.iter_mut()).for_each(|steps| *steps = steps.saturating_sub(1));
    }

    /// One of the eight neighbours. The map's rows are joined end to start, and so are its ends.
    #[inline]
    pub fn neighbour(&self, cell: u32, roll: u64) -> u32 {
        let (side, cells) = (self.side, self.side * self.side);
        let way = below(roll, 8);
        let forward = [1, side - 1, side, side + 1][way / 2];
        let next = cell + [forward, cells - forward][way % 2];
        if next < cells { next } else { next - cells }
    }

    /// Returns whether there was grass.
    #[inline]
    pub fn graze(&mut self, cell: u32) -> bool {
        let steps = &mut self.regrowth[cell as usize];
        let has_grass = *steps == 0;
        if has_grass {
            *steps = REGROWTH;
        }
        has_grass
    }

    #[inline]
    pub fn enter(&mut self, cell: u32, sheep: Key) {
        self.flocks[cell as usize].push(sheep);
    }

    #[inline]
    pub fn leave(&mut self, cell: u32, sheep: Key) {
        self.flocks[cell as usize].retain(|&other| other != sheep);
    }

    /// Takes out the sheep that came last.
    #[inline]
    pub fn catch(&mut self, cell: u32) -> Option<Key> {
        self.flocks[cell as usize].pop()
    }
}

pub fn observe(animals: impl Iterator<Item = (Name, Animal)>) -> Vec<Observation> {
    let mut all: Vec<_> = animals.collect();
    all.sort_unstable_by_key(|(name, _)| *name);
    let numbers = |((species, number), Animal { cell, energy }): (Name, Animal)| {
        [species as u64, number, cell.into(), energy.into()].map(|it| it as f32)
    };
    all.into_iter().map(numbers).collect()
}

/// Animals keep their slots for life, and the slots of the dead are used again in later steps.
struct Plain {
    meadow: Meadow<u32>,
    slots: Vec<Option<(Name, Animal)>>,
    free: Vec<u32>,
    births: [u64; 2],
    order: Vec<u32>,
    opening: Opening<Name>,
    rng: Rng,
}

impl Plain {
    fn new(size: usize, opening: Opening<Name>) -> Self {
        let mut this = Self {
            meadow: Meadow::new(size),
            slots: Vec::new(),
            free: Vec::new(),
            births: [0; 2],
            order: Vec::new(),
            opening,
            rng: Rng::with_seed(2),
        };
        for (species, animal) in this.meadow.animals(size) {
            this.add(species, animal);
        }
        this
    }

    fn add(&mut self, species: Species, animal: Animal) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let births = &mut self.births[species as usize];
        *births += 1;
        self.slots[slot as usize] = Some(((species, *births), animal));
        if species == Species::Sheep {
            self.meadow.enter(animal.cell, slot);
        }
    }

    #[inline]
    fn take_turn(&mut self, slot: u32, roll: u64) {
        let Some((name @ (species, _), mut animal)) = self.slots[slot as usize].take() else {
            return;
        };
        if species == Species::Sheep {
            self.meadow.leave(animal.cell, slot);
        }
        animal.cell = self.meadow.neighbour(animal.cell, roll);
        let eats = match species {
            Species::Sheep => self.meadow.graze(animal.cell),
            Species::Wolf => (self.meadow.catch(animal.cell))
                .and_then(|prey| self.slots[prey as usize].take())
                .is_some(),
        };
        animal.energy += u32::from(eats) * species.meal();
        if animal.energy <= 1 {
            return;
        }
        animal.energy -= 1;
        if species == Species::Sheep {
            self.meadow.enter(animal.cell, slot);
        }
        if species.breeds(roll) {
            animal.energy /= 2;
            self.add(species, animal);
        }
        self.slots[slot as usize] = Some((name, animal));
    }
}

impl Sim for Plain {
    fn step(&mut self) {
        self.meadow.grow();
        self.order.clear();
        self.free.clear();
        for (slot, held) in (0..).zip(&self.slots) {
            match held {
                Some(_) => self.order.push(slot),
                None => self.free.push(slot),
            }
        }
        if let Some(turns) = self.opening.pop_front() {
            let name = |&slot: &u32| Some((self.slots[slot as usize]?.0, slot));
            let slots: HashMap<Name, u32> = self.order.iter().filter_map(name).collect();
            for Turn { agent, roll } in turns {
                self.take_turn(slots[&agent], roll);
            }
            return;
        }
        self.rng.shuffle(&mut self.order);
        for at in 0..self.order.len() {
            let roll = self.rng.u64(..);
            self.take_turn(self.order[at], roll);
        }
    }

    fn observe(&self) -> Vec<Observation> {
        observe(self.slots.iter().flatten().copied())
    }
}
