//! Finds an id's *rank*, which is the number of live ids below it, without hashing.

/// Eight consecutive serials.
#[derive(Clone, Copy)]
struct Group {
    /// The rank of the first that is alive, plus [`Ranks::bias`].
    rank: u32,
    /// Four bits for each: [`GONE`], and how many of those before it are alive. Storing that saves
    /// counting bits, for which baseline x86-64 has no instruction.
    offsets: u32,
}

const GONE: u32 = 8;
const EACH: u32 = 0x1111_1111;

impl Group {
    const EMPTY: Self = Self {
        rank: 0,
        offsets: GONE * EACH,
    };

    #[inline(always)]
    fn shift(serial: u64) -> u64 {
        serial % 8 * 4
    }
}

/// Numbers the live serials in `groups` from `rank` on.
fn renumber(groups: &mut [Group], mut rank: u32) {
    for group in groups {
        let gone = group.offsets & (GONE * EACH);
        // Multiplying adds each digit to all those above it.
        let running = ((gone / GONE) ^ EACH).wrapping_mul(EACH);
        let offsets = running << 4 | gone;
        *group = Group { rank, offsets };
        rank = rank.wrapping_add(running >> 28);
    }
}

/// Removing a serial leaves a gap in the ranks, until [`Ranks::close_gaps`].
pub(super) struct Ranks {
    /// Survivors from so long ago that groups reaching back to them would be mostly empty, each
    /// with whether it is still alive.
    old: Vec<(u64, bool)>,
    groups: Vec<Group>,
    first_group: u64,
    /// Raising it lowers the ranks of all groups at once.
    bias: u32,
    /// Serials from here up have no gaps, so their ranks can be had without their groups.
    recent: u64,
    recent_rank: u32,
    next: u64,
    gaps: Gaps,
}

/// Copies of what a lookup reads, for a caller that makes many.
#[derive(Clone, Copy)]
pub(crate) struct RankLookup<'a> {
    groups: &'a [Group],
    first_group: u64,
    bias: u32,
    all: &'a Ranks,
}

impl RankLookup<'_> {
    #[inline(always)]
    pub fn rank(&self, serial: u64) -> Option<u32> {
        let at = usize::try_from((serial / 8).wrapping_sub(self.first_group));
        let Some(group) = at.ok().and_then(|at| self.groups.get(at)) else {
            return self.all.of_old(serial);
        };
        let offset = group.offsets >> Group::shift(serial);
        (offset & GONE == 0).then(|| group.rank.wrapping_sub(self.bias) + offset % 8)
    }
}

#[derive(Clone, Copy)]
struct Gaps {
    count: u32,
    least: u64,
    greatest: u64,
}

impl Gaps {
    const NONE: Self = Self {
        count: 0,
        least: u64::MAX,
        greatest: 0,
    };
}

impl Ranks {
    pub const fn starting_at(next: u64) -> Self {
        Self {
            old: Vec::new(),
            groups: Vec::new(),
            first_group: next / 8,
            bias: 0,
            recent: next,
            recent_rank: 0,
            next,
            gaps: Gaps::NONE,
        }
    }

    pub fn next_serial(&self) -> u64 {
        self.next
    }

    #[inline]
    fn next_rank(&self) -> u32 {
        self.recent_rank + (self.next - self.recent) as u32
    }

    #[inline]
    pub fn issue(&mut self) -> u64 {
        let (serial, rank) = (self.next, self.next_rank().wrapping_add(self.bias));
        self.next = (serial.checked_add(1)).expect("an entity type has run out of ids");
        let (at, shift) = (
            (serial / 8 - self.first_group) as usize,
            Group::shift(serial),
        );
        if at == self.groups.len() {
            self.groups.push(Group {
                rank,
                ..Group::EMPTY
            });
        }
        let group = &mut self.groups[at];
        group.offsets = group.offsets & !(0xF << shift) | rank.wrapping_sub(group.rank) << shift;
        serial
    }

    #[inline(always)]
    pub fn of(&self, serial: u64) -> Option<u32> {
        if serial >= self.recent {
            return (serial < self.next).then(|| self.recent_rank + (serial - self.recent) as u32);
        }
        self.lookup().rank(serial)
    }

    #[inline(always)]
    pub fn lookup(&self) -> RankLookup<'_> {
        RankLookup {
            groups: &self.groups,
            first_group: self.first_group,
            bias: self.bias,
            all: self,
        }
    }

    #[cold]
    fn of_old(&self, serial: u64) -> Option<u32> {
        let rank = self.old.binary_search_by_key(&serial, |old| old.0).ok()?;
        self.old[rank].1.then_some(rank as u32)
    }

    /// The position of `serial`'s group, unless it is old.
    fn group_of(&self, serial: u64) -> Option<usize> {
        Some((serial / 8).checked_sub(self.first_group)? as usize)
    }

    /// `serial` is alive. No other rank changes.
    #[inline]
    pub fn remove(&mut self, serial: u64) {
        (self.recent, self.recent_rank) = (self.next, self.next_rank());
        match self.group_of(serial) {
            Some(at) => self.groups[at].offsets |= GONE << Group::shift(serial),
            None => {
                let at = self.old.partition_point(|&(old, _)| old < serial);
                self.old[at].1 = false;
            }
        }
        self.gaps = Gaps {
            count: self.gaps.count + 1,
            least: self.gaps.least.min(serial),
            greatest: self.gaps.greatest.max(serial),
        };
    }

    /// Renumbers the groups up to the last gap, or from the first, whichever are fewer.
    pub fn close_gaps(&mut self) {
        let Gaps {
            count,
            least,
            greatest,
        } = std::mem::replace(&mut self.gaps, Gaps::NONE);
        if count == 0 {
            return;
        }
        self.recent_rank -= count;
        let end = self.group_of(greatest).map_or(0, |last| last + 1);
        match self.group_of(least) {
            Some(first) if self.groups.len() - first < end => {
                let rank = self.groups[first].rank;
                return renumber(&mut self.groups[first..], rank);
            }
            Some(_) => {}
            None => self.old.retain(|&(_, is_alive)| is_alive),
        }
        self.bias = self.bias.wrapping_add(count);
        renumber(
            &mut self.groups[..end],
            self.bias.wrapping_add(self.old.len() as u32),
        );
    }

    /// Starts afresh from the live `serials`, ascending.
    pub fn rebuild(&mut self, serials: impl ExactSizeIterator<Item = u64>) {
        let (count, mut serials) = (serials.len() as u64, serials.peekable());
        let earliest = serials.peek().copied().unwrap_or(self.next);
        self.first_group = earliest.max(self.next.saturating_sub(count * 16 + 1024)) / 8;
        self.old.clear();
        self.groups.clear();
        (self.bias, self.gaps) = (0, Gaps::NONE);
        (self.recent, self.recent_rank) = if self.next - earliest == count {
            (earliest, 0)
        } else {
            (self.next, count as u32)
        };
        let end = (self.next.div_ceil(8) - self.first_group) as usize;
        self.groups.resize(end, Group::EMPTY);
        for serial in serials {
            match self.group_of(serial) {
                Some(at) => self.groups[at].offsets &= !(GONE << Group::shift(serial)),
                None => self.old.push((serial, true)),
            }
        }
        renumber(&mut self.groups, self.old.len() as u32);
    }

    pub fn copy_from(&mut self, source: &Self) {
        let (mut old, mut groups) = (
            std::mem::take(&mut self.old),
            std::mem::take(&mut self.groups),
        );
        old.clone_from(&source.old);
        groups.clone_from(&source.groups);
        *self = Self {
            old,
            groups,
            ..*source
        };
    }
}
