use super::{BATCH, Bird, SIGHT, View, birds, side};
use crate::spatial::grid::Grid;
use glam::Vec2;
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

pub struct DoubleLoop {
    birds: Vec<Bird>,
    before: Vec<Bird>,
}

impl DoubleLoop {
    pub fn new(size: usize) -> Self {
        Self {
            birds: birds(size),
            before: Vec::new(),
        }
    }
}

impl Sim for DoubleLoop {
    fn step(&mut self) {
        let side = side(self.birds.len());
        self.before.clone_from(&self.birds);
        self.birds
            .par_iter_mut()
            .enumerate()
            .with_min_len(BATCH)
            .for_each(|(index, bird)| {
                let mut view = View::default();
                for others in [&self.before[..index], &self.before[index + 1..]] {
                    for &other in others {
                        view.look(bird.pos, other);
                    }
                }
                *bird = bird.fly(view.steering(), side);
            });
    }

    fn observe(&self) -> Vec<Observation> {
        self.birds.iter().map(Bird::observe).collect()
    }
}

pub struct ScalarGrid {
    birds: Vec<Bird>,
    grid: Grid,
    /// Each bird and its index, in the grid's order.
    sorted: Vec<(u32, Bird)>,
}

impl ScalarGrid {
    pub fn new(size: usize) -> Self {
        let grid = Grid::new(Vec2::ZERO, Vec2::splat(side(size)), Vec2::splat(SIGHT));
        Self {
            birds: birds(size),
            grid,
            sorted: Vec::new(),
        }
    }
}

impl Sim for ScalarGrid {
    fn step(&mut self) {
        let Self {
            birds,
            grid,
            sorted,
        } = self;
        let side = side(birds.len());
        grid.build(birds.iter().map(|bird| bird.pos));
        sorted.clear();
        sorted.extend(
            grid.order()
                .iter()
                .map(|&index| (index, birds[index as usize])),
        );
        birds
            .par_iter_mut()
            .enumerate()
            .with_min_len(BATCH)
            .for_each(|(index, bird)| {
                let mut view = View::default();
                for range in grid.covering(bird.pos - SIGHT, bird.pos + SIGHT) {
                    for &(other_index, other) in &sorted[range] {
                        if other_index as usize != index {
                            view.look(bird.pos, other);
                        }
                    }
                }
                *bird = bird.fly(view.steering(), side);
            });
    }

    fn observe(&self) -> Vec<Observation> {
        self.birds.iter().map(Bird::observe).collect()
    }
}
