//! Nodes that switch on and off by how many of their neighbours are on.

use super::Plain;
use crate::seeded;
use harness::sim::Observation;

const LINKS: usize = 8;

#[inline]
pub fn is_on_next(is_on: bool, neighbours_on: u8) -> bool {
    (neighbours_on == 3) | (is_on & (neighbours_on == 2))
}

pub fn observe(is_on: &[bool]) -> Vec<Observation> {
    is_on.iter().map(|&it| [f32::from(it); 4]).collect()
}

pub fn board_side(size: usize) -> usize {
    size.isqrt().max(3)
}

/// Row by row.
pub fn board(size: usize) -> Vec<bool> {
    seeded(board_side(size).pow(2), |rng| rng.u8(..10) < 3)
}

/// Conway's Life on a torus.
pub fn life(size: usize) -> Plain<Vec<bool>> {
    let step = |cells: &mut Vec<bool>| {
        let side = cells.len().isqrt();
        let around = |at: usize| {
            [
                at.checked_sub(1).unwrap_or(side - 1),
                at,
                if at + 1 == side { 0 } else { at + 1 },
            ]
        };
        let mut next = Vec::with_capacity(cells.len());
        for y in 0..side {
            let rows = around(y).map(|y| &cells[y * side..][..side]);
            next.extend((0..side).map(|x| {
                let all: u8 = (rows.iter())
                    .flat_map(|row| around(x).map(|x| u8::from(row[x])))
                    .sum();
                is_on_next(rows[1][x], all - u8::from(rows[1][x]))
            }));
        }
        *cells = next;
    };
    Plain {
        state: board(size),
        step,
        observe: |cells| observe(cells),
    }
}

pub struct Network {
    pub is_on: Vec<bool>,
    pub links: Vec<Vec<u32>>,
}

impl Network {
    pub fn new(size: usize) -> Self {
        let node = |rng: &mut fastrand::Rng| {
            (
                rng.u8(..10) < 3,
                (0..LINKS).map(|_| rng.u32(..size as u32)).collect(),
            )
        };
        let (is_on, links) = seeded(size, node).into_iter().unzip::<_, Vec<u32>, _, _>();
        Self { is_on, links }
    }
}

/// The same rule along random links.
pub fn network(size: usize) -> Plain<Network> {
    let step = |Network { is_on, links }: &mut Network| {
        let mut heard = vec![0; is_on.len()];
        for (links, _) in links.iter().zip(&*is_on).filter(|(_, is_on)| **is_on) {
            links.iter().for_each(|&to| heard[to as usize] += 1);
        }
        (is_on.iter_mut().zip(heard)).for_each(|(is_on, heard)| *is_on = is_on_next(*is_on, heard));
    };
    Plain {
        state: Network::new(size),
        step,
        observe: |network| observe(&network.is_on),
    }
}
