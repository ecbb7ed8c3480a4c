//! Keeps the askers' locals from the survey until their tiles run.

use super::batch::BatchInput;
use crate::support::any_box::AnyBox;
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

/// Lists of `(asker, its locals)`.
#[derive(Default)]
pub struct SavedLocals(Vec<AnyBox>);

impl SavedLocals {
    /// Saves `locals` if the last that were saved have their type, and returns whether it did.
    #[inline(always)]
    pub(crate) fn save_like_last<T: 'static>(&mut self, asker: u32, locals: T) -> bool {
        let list = self.0.last_mut().and_then(AnyBox::get_mut::<Vec<_>>);
        list.map(|list| list.push((asker, locals))).is_some()
    }

    #[inline]
    pub(super) fn save<T: Copy + Send + Sync + 'static>(&mut self, asker: u32, locals: T) {
        if !self.save_like_last(asker, locals) {
            // Large at once, so that allocations do not grow with every doubling.
            let mut list = Vec::with_capacity(1024);
            list.push((asker, locals));
            self.0.push(AnyBox::new(list));
        }
    }

    pub(crate) fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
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
    for list in saved.0.iter().filter_map(AnyBox::get::<Vec<(u32, T)>>) {
        list.iter()
            .for_each(|&(asker, stored)| locals[asker as usize] = stored);
    }
    locals
}
