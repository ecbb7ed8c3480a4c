//! Schelling's segregation: a resident with too few neighbours of its kind moves to a free cell.

use super::{Opening, PLAIN, Turn, below};
use fastrand::Rng;
use harness::peer::{Class, Peer};
use harness::sim::{Observation, Sim};

/// Of the eight neighbours.
const WANTED: usize = 3;
const OCCUPANCY: f64 = 0.8;
const NOBODY: u8 = 0;

pub fn peers(opening: fn(usize) -> Opening<u32>) -> Vec<Peer> {
    vec![Peer::new(PLAIN, Class::Plain, move |size| {
        let (map, residents) = settle(size);
        Plain {
            map,
            residents,
            order: (0..size as u32).collect(),
            opening: opening(size),
            rng: Rng::with_seed(2),
        }
    })]
}

#[derive(Clone, Copy)]
pub struct Resident {
    pub cell: u32,
    pub kind: u8,
}

impl Resident {
    pub fn observe(self) -> Observation {
        [self.cell as f32, self.kind.into(), 0.0, 0.0]
    }
}

#[derive(Clone)]
pub struct Map {
    width: usize,
    /// The kind that lives in each cell. Nobody lives on the border.
    kinds: Vec<u8>,
    free: Vec<u32>,
}

impl Map {
    #[inline]
    pub fn is_content(&self, cell: u32, kind: u8) -> bool {
        let cell = cell as usize;
        let alike = |middle: usize| {
            let row = &self.kinds[middle - 1..middle + 2];
            row.iter().filter(|&&other| other == kind).count()
        };
        // The count includes the resident.
        alike(cell - self.width) + alike(cell) + alike(cell + self.width) > WANTED
    }

    /// Moves whoever lives in `cell`, and returns the new cell.
    #[inline]
    pub fn rehouse(&mut self, cell: u32, roll: u64) -> u32 {
        let chosen = below(roll, self.free.len());
        let new = std::mem::replace(&mut self.free[chosen], cell);
        self.kinds.swap(cell as usize, new as usize);
        new
    }
}

pub fn settle(size: usize) -> (Map, Vec<Resident>) {
    let side = (size as f64 / OCCUPANCY).sqrt().ceil() as u32;
    let width = side + 2;
    let rows = (1..=side).flat_map(|y| (1..=side).map(move |x| y * width + x));
    let mut cells: Vec<u32> = rows.collect();
    Rng::with_seed(1).shuffle(&mut cells);
    let mut map = Map {
        width: width as usize,
        kinds: vec![NOBODY; (width * width) as usize],
        free: cells.split_off(size),
    };
    let residents = cells.into_iter().zip([1, 2].into_iter().cycle());
    let residents = residents.map(|(cell, kind)| {
        map.kinds[cell as usize] = kind;
        Resident { cell, kind }
    });
    let residents = residents.collect();
    (map, residents)
}

struct Plain {
    map: Map,
    residents: Vec<Resident>,
    order: Vec<u32>,
    opening: Opening<u32>,
    rng: Rng,
}

#[inline]
fn take_turn(resident: &mut Resident, map: &mut Map, roll: impl FnOnce() -> u64) {
    if !map.is_content(resident.cell, resident.kind) {
        resident.cell = map.rehouse(resident.cell, roll());
    }
}

impl Sim for Plain {
    fn step(&mut self) {
        let (residents, map) = (&mut self.residents, &mut self.map);
        if let Some(turns) = self.opening.pop_front() {
            for Turn { agent, roll } in turns {
                take_turn(&mut residents[agent as usize], map, || roll);
            }
            return;
        }
        self.rng.shuffle(&mut self.order);
        for &agent in &self.order {
            take_turn(&mut residents[agent as usize], map, || self.rng.u64(..));
        }
    }

    fn observe(&self) -> Vec<Observation> {
        self.residents.iter().map(|it| it.observe()).collect()
    }
}
