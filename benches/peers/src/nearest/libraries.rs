use crate::armies::{Soldier, army, for_both, kiddo_trees};
use kiddo::SquaredEuclidean;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// One query each: kiddo's tree-to-tree join is several times slower on both layouts.
pub fn kiddo(soldiers: &[Soldier], targets: &mut [Option<u32>]) {
    let trees = kiddo_trees(soldiers);
    targets
        .par_iter_mut()
        .zip(soldiers)
        .for_each(|(target, soldier)| {
            let query = trees[soldier.enemy()].query(soldier.pos.as_ref());
            *target = Some(query.nearest_one::<SquaredEuclidean<f32>>().execute().item);
        });
}

pub fn rstar(soldiers: &[Soldier], targets: &mut [Option<u32>]) {
    let trees = for_both(|player| {
        let entries = army(soldiers, player)
            .map(|point| GeomWithData::new(point.pos.to_array(), point.index));
        RTree::bulk_load(entries.collect())
    });
    targets
        .par_iter_mut()
        .zip(soldiers)
        .for_each(|(target, soldier)| {
            *target = trees[soldier.enemy()]
                .nearest_neighbor(soldier.pos.to_array())
                .map(|enemy| enemy.data);
        });
}
