//! Keeps the askers' locals from the survey until their tiles run.

use std::any::Any;

use super::batch::BatchInput;
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

/// Lists of `(asker, its locals)`.
pub type SavedLocals = Vec<Box<dyn Any + Send>>;

#[inline]
pub(super) fn save<T: Send + 'static>(saved: &mut SavedLocals, asker: u32, locals: T) {
    match saved
        .last_mut()
        .and_then(|list| list.downcast_mut::<Vec<_>>())
    {
        Some(list) => list.push((asker, locals)),
        None => {
            // Large at once, so that allocations do not grow with every doubling.
            let mut list = Vec::with_capacity(1024);
            list.push((asker, locals));
            saved.push(Box::new(list));
        }
    }
}

/// The askers' locals. Rows that do not ask get `filler`.
pub(super) fn by_row<T: Copy + Send + Sync + 'static>(
    saved: &SavedLocals,
    filler: T,
    batch: &BatchInput<'_>,
) -> Buffer<T> {
    let threads = if size_of::<T>() == 0 {
        Threads::ONE
    } else {
        batch.resources.threads
    };
    let mut locals = batch
        .resources
        .pool
        .tabulate(threads, batch.askers.rows(), |_| filler);
    for list in saved
        .iter()
        .filter_map(|list| list.downcast_ref::<Vec<(u32, T)>>())
    {
        list.iter()
            .for_each(|&(asker, stored)| locals[asker as usize] = stored);
    }
    locals
}
