use super::{REACH, Threat};
use crate::armies::{Soldier, army, for_both, kiddo_trees};
use glam::Vec2;
use kiddo::Chebyshev;
use rayon::prelude::*;
use rstar::{AABB, RTree};
use std::ops::ControlFlow;

pub fn rstar(soldiers: &[Soldier], threats: &mut [Threat]) {
    let trees = for_both(|player| {
        RTree::bulk_load(
            army(soldiers, player)
                .map(|point| point.pos.to_array())
                .collect(),
        )
    });
    threats
        .par_iter_mut()
        .zip(soldiers)
        .for_each(|(threat, soldier)| {
            let area = AABB::from_corners(
                (soldier.pos - REACH).to_array(),
                (soldier.pos + REACH).to_array(),
            );
            let (mut count, mut sum) = (0, Vec2::ZERO);
            let _ = trees[soldier.enemy()].locate_in_envelope_int(area, |&pos| {
                count += 1;
                sum += Vec2::from(pos);
                ControlFlow::<()>::Continue(())
            });
            *threat = Threat::from_sum(count, sum);
        });
}

pub fn kiddo(soldiers: &[Soldier], threats: &mut [Threat]) {
    let trees = kiddo_trees(soldiers);
    threats
        .par_iter_mut()
        .zip(soldiers)
        .for_each(|(threat, soldier)| {
            let (mut count, mut sum) = (0, Vec2::ZERO);
            let query = trees[soldier.enemy()].query(soldier.pos.as_ref());
            query
                .within::<Chebyshev<f32>>(REACH)
                .unsorted()
                .visit(|found| {
                    count += 1;
                    sum += soldiers[found.item as usize].pos;
                });
            *threat = Threat::from_sum(count, sum);
        });
}
