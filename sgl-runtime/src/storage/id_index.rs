//! Finds an id's row.
//!
//! Rows are normally in id order, so a row is the id's rank. The host's `despawn` fills its gap with
//! the last row, so the entities that are out of place are always the newest: the *tail*.

use std::collections::VecDeque;

use super::ranks::{RankLookup, Ranks};

const GONE: u32 = u32::MAX;

pub(crate) struct IdIndex {
    ranks: Ranks,
    /// Only while the host's despawns have the rows out of order.
    tail: Option<Tail>,
    /// Since the last rebuild.
    removals: usize,
}

/// The row of each rank from `first` on.
#[derive(Clone)]
struct Tail {
    first: u32,
    rows: VecDeque<u32>,
}

impl IdIndex {
    pub const fn starting_at(next: u64) -> Self {
        Self {
            ranks: Ranks::starting_at(next),
            tail: None,
            removals: 0,
        }
    }

    pub fn next_serial(&self) -> u64 {
        self.ranks.next_serial()
    }

    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.tail.is_none()
    }

    #[inline(always)]
    pub fn row(&self, serial: u64) -> Option<u32> {
        let rank = self.rank(serial)?;
        Some(match &self.tail {
            Some(tail) if rank >= tail.first => tail.rows[(rank - tail.first) as usize],
            _ => rank,
        })
    }

    /// [`Self::row`], if the rows are in order.
    #[inline(always)]
    pub fn rank(&self, serial: u64) -> Option<u32> {
        self.ranks.of(serial)
    }

    pub fn rank_lookup(&self) -> RankLookup<'_> {
        self.ranks.lookup()
    }

    /// Issues the serial for a new last `row`.
    #[inline]
    pub fn issue(&mut self, row: u32) -> u64 {
        let serial = self.ranks.issue();
        if let Some(tail) = &mut self.tail {
            tail.rows.push_back(row);
        }
        serial
    }

    /// Notes that of `rows` rows, `removed` left `row` and `last` took its place.
    pub fn swap_remove(&mut self, removed: u64, row: u32, last: u64, rows: usize) {
        let [removed_rank, last_rank] =
            [removed, last].map(|serial| self.rank(serial).expect("a live id has a rank"));
        let tail = self.tail.get_or_insert(Tail {
            first: rows as u32,
            rows: VecDeque::new(),
        });
        // Any ranks in between are gone, or their entities would be in later rows.
        while tail.first > last_rank {
            tail.first -= 1;
            tail.rows.push_front(GONE);
        }
        tail.rows[(last_rank - tail.first) as usize] = row;
        if let Some(at) = removed_rank.checked_sub(tail.first) {
            tail.rows[at as usize] = GONE;
        }
        self.ranks.remove(removed);
        self.removals += 1;
    }

    /// Notes that `serials` have left, and that the other rows are in order.
    pub fn remove(&mut self, serials: impl ExactSizeIterator<Item = u64>) {
        self.removals += serials.len();
        serials.for_each(|serial| self.ranks.remove(serial));
        self.ranks.close_gaps();
    }

    /// Whether so many ids have gone that a rebuild is paid for. It frees their memory.
    pub fn is_worn(&self, rows: usize) -> bool {
        self.removals > rows + 64
    }

    /// The rows of the tail by ascending id, unless all rows are in order. The other rows are in
    /// order among themselves.
    pub fn tail(&self) -> Option<Vec<u32>> {
        let rows = self.tail.as_ref()?.rows.iter().copied();
        Some(rows.filter(|&row| row != GONE).collect())
    }

    /// Notes that the tail has been moved to the end.
    pub fn settle(&mut self) {
        self.tail = None;
        self.ranks.close_gaps();
    }

    /// Starts afresh from the live `serials`, ascending. `order` is their rows, if out of order.
    pub fn rebuild(
        &mut self,
        serials: impl ExactSizeIterator<Item = u64>,
        order: Option<Vec<u32>>,
    ) {
        self.ranks.rebuild(serials);
        self.tail = order.map(|rows| Tail {
            first: 0,
            rows: rows.into(),
        });
        self.removals = 0;
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.ranks.copy_from(&source.ranks);
        self.tail.clone_from(&source.tail);
        self.removals = source.removals;
    }
}
