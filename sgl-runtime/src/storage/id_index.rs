//! Finds an id's row without hashing.
//!
//! Ids are consecutive serials and rows are normally in their order, so a row is the id's *rank*:
//! the number of live ids below it.

const GONE: u32 = u32::MAX;

/// Which of 64 consecutive serials are alive, and the rank of the first that is.
#[derive(Clone, Copy, Default)]
struct Word {
    alive: u64,
    rank: u32,
}

pub(crate) struct IdIndex {
    /// Survivors from so long ago that a bitmap reaching back to them would be mostly empty.
    old: Vec<u64>,
    words: Vec<Word>,
    first_word: u64,
    /// Serials from here up were issued since the last rebuild, so they have no gaps.
    recent: u64,
    recent_rank: u32,
    next: u64,
    /// Each rank's row, while the host's despawns have the rows out of order.
    moved: Option<Vec<u32>>,
}

impl IdIndex {
    pub const fn starting_at(next: u64) -> Self {
        Self {
            old: Vec::new(),
            words: Vec::new(),
            first_word: 0,
            recent: next,
            recent_rank: 0,
            next,
            moved: None,
        }
    }

    pub fn next_serial(&self) -> u64 {
        self.next
    }

    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.moved.is_none()
    }

    #[inline]
    pub fn row(&self, serial: u64) -> Option<u32> {
        let rank = self.rank(serial)?;
        match &self.moved {
            None => Some(rank),
            Some(moved) => Some(moved[rank as usize]).filter(|&row| row != GONE),
        }
    }

    #[inline]
    fn rank(&self, serial: u64) -> Option<u32> {
        if serial >= self.recent {
            return (serial < self.next).then(|| self.recent_rank + (serial - self.recent) as u32);
        }
        let Some(word) = (serial / 64).checked_sub(self.first_word) else {
            return self.old.binary_search(&serial).ok().map(|rank| rank as u32);
        };
        let word = self.words.get(usize::try_from(word).ok()?)?;
        let bit = 1 << (serial % 64);
        (word.alive & bit != 0).then(|| word.rank + (word.alive & (bit - 1)).count_ones())
    }

    /// Issues the serial for a new last `row`.
    #[inline]
    pub fn issue(&mut self, row: u32) -> u64 {
        let serial = self.next;
        self.next = serial
            .checked_add(1)
            .expect("an entity type has run out of ids");
        if let Some(moved) = &mut self.moved {
            moved.push(row);
        }
        serial
    }

    /// Notes that of `rows` rows, `removed` left and `last` took its place.
    pub fn swap_remove(&mut self, removed: u64, last: u64, rows: usize) {
        let [removed, last] =
            [removed, last].map(|serial| self.rank(serial).expect("a live id has a rank") as usize);
        let moved = self.moved.get_or_insert_with(|| (0..rows as u32).collect());
        moved[last] = moved[removed];
        moved[removed] = GONE;
    }

    /// Whether most ranks belong to entities that are gone.
    pub fn is_mostly_gaps(&self, rows: usize) -> bool {
        self.moved
            .as_ref()
            .is_some_and(|moved| moved.len() > rows * 2 + 64)
    }

    /// The rows by ascending id, unless that is their order already.
    pub fn order(&self) -> Option<Vec<u32>> {
        Some(
            self.moved
                .as_ref()?
                .iter()
                .copied()
                .filter(|&row| row != GONE)
                .collect(),
        )
    }

    /// Starts afresh from the live `serials`, ascending. `order` is their rows, if out of order.
    pub fn rebuild(
        &mut self,
        serials: impl ExactSizeIterator<Item = u64>,
        order: Option<Vec<u32>>,
    ) {
        let mut serials = serials.enumerate().peekable();
        let count = serials.len() as u64;
        let earliest = serials.peek().map_or(self.next, |&(_, serial)| serial);
        self.first_word = earliest.max(self.next.saturating_sub(count * 32 + 1024)) / 64;
        self.old.clear();
        self.words.clear();
        self.words.resize(
            (self.next / 64 + 1 - self.first_word) as usize,
            Word::default(),
        );
        // The word so far stays in a register, and is stored but never loaded.
        let (mut current, mut word) = (u64::MAX, Word::default());
        for (rank, serial) in serials {
            let Some(at) = (serial / 64).checked_sub(self.first_word) else {
                self.old.push(serial);
                continue;
            };
            if at != current {
                (current, word) = (
                    at,
                    Word {
                        alive: 0,
                        rank: rank as u32,
                    },
                );
            }
            word.alive |= 1 << (serial % 64);
            self.words[at as usize] = word;
        }
        (self.recent, self.recent_rank, self.moved) = (self.next, count as u32, order);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.old.clone_from(&source.old);
        self.words.clone_from(&source.words);
        self.moved.clone_from(&source.moved);
        self.first_word = source.first_word;
        (self.recent, self.recent_rank, self.next) =
            (source.recent, source.recent_rank, source.next);
    }
}
