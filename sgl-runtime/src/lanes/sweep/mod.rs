//! `Aggregate` over large boxes in two dimensions, in `log n` for each asker.
//!
//! Each box is cut in two at one of a few *seams* across the first axis. Sweeping away from a seam,
//! elements are added to a tree of totals over the second axis, and each half is read off when the
//! sweep has reached its far side. Nothing is ever taken out of a total.

mod field;
mod totals;

use std::sync::{Mutex, PoisonError};

pub use self::field::Field;
pub(crate) use self::totals::{Settle, sweep};
use super::ask::{Crowd, Purpose};
use super::batch::Work;
use crate::index::{Ladder, Run, SKIPPED, Sorted, Workshop, places_in};
use crate::plan::Search;

/// Fewer askers, or a smaller share of their elements, do not repay sorting the elements.
const LEAST_ASKERS: usize = 64;
const ELEMENTS_PER_ASKER: usize = 16;

/// Has `run` sweep for each large class of askers. The others get no answer.
pub(super) fn by_class(
    crowd: Crowd<'_>,
    search: &Search,
    axes: [usize; 2],
    shop: Workshop<'_>,
    run: &(dyn Fn(&Field<'_>) -> Work + Sync),
) -> Work {
    let (rows, threads) = (crowd.askers.rows(), shop.threads);
    // In order along the sweep, askers find what they need in the cache.
    let cells = (rows / search.keys.classes() / 64).max(1);
    let (bounds, along) = (&search.index.points().bounds, axes[0]);
    let ladder = Ladder::new(bounds.low[along], bounds.extent(along), cells as u32);
    let key_of = shop
        .pool
        .fill(threads, rows, threads.chunk_for(rows), |first, keys| {
            let keys = keys.fill(SKIPPED);
            crowd.for_each(first..first + keys.len(), Purpose::Bounds, |row, ask| {
                let cell = ladder.cell((ask.bounds.low[along] + ask.bounds.high[along]) * 0.5);
                keys[row - first] = ask
                    .class
                    .map_or(SKIPPED, |class| class * cells as u32 + cell);
            });
        });
    let sorted = Sorted::new(&key_of, search.keys.classes() * cells, shop);
    drop(key_of);

    let mut classes: Vec<_> = (0..search.keys.classes())
        .map(|class| {
            (
                class as u32,
                sorted.among(class * cells..(class + 1) * cells),
            )
        })
        .filter(|(_, askers)| askers.len() >= LEAST_ASKERS)
        .collect();
    let all = Mutex::new(Work::default());
    threads.each(&mut classes, |_, &mut (class, askers)| {
        let selection = search.keys.selection_of(class);
        let places: Vec<Run> = selection
            .parts()
            .map(|part| search.index.places_of(part))
            .collect();
        let elements = places_in(&places) as usize;
        if (1..=askers.len() * ELEMENTS_PER_ASKER).contains(&elements) {
            let work = run(&Field::new(crowd, askers, search, &places, axes, shop));
            all.lock().unwrap_or_else(PoisonError::into_inner).add(work);
        }
    });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}
