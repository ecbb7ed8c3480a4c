//! Keeps light updates on the calling thread while the other threads sleep.
//!
//! Waking them, and moving the columns to their caches and back, takes longer than such an update. Only a
//! clock can tell how light one is, and one may be used here since both ways give the same outputs.

use crate::support::clock::{HAS_CLOCK, Stopwatch};
use crate::support::threads::{Threads, WAKING};

/// The first rows, which show an update's pace, are this share of what one thread would get.
const TRIAL_SHARE: usize = 32;

/// The nanoseconds that a tick's updates may still take on one thread.
pub(super) struct HeadStart(f64);

impl HeadStart {
    /// For a tick whose scripts ran on `threads`. If those are several, they are awake.
    pub fn after(threads: Threads) -> Self {
        Self(if HAS_CLOCK && threads.is_one() {
            WAKING
        } else {
            0.0
        })
    }

    /// How many of `rows` to put in a first share by themselves.
    pub fn trial(&self, rows: usize, threads: Threads) -> usize {
        match self.0 > 0.0 && !threads.is_one() {
            true => rows / (threads.count() * TRIAL_SHARE),
            false => 0,
        }
    }

    /// Calls `work` with each of `shares`: here for as long as that is quicker, and then on `threads`.
    pub fn run<Share: Send>(
        &mut self,
        threads: Threads,
        mut shares: &mut [Share],
        rows_in: impl Fn(&Share) -> usize,
        work: impl Fn(&mut Share) + Sync,
    ) {
        if self.0 > 0.0 && !threads.is_one() {
            let (mut left, mut stopwatch) = (shares.iter().map(&rows_in).sum(), Stopwatch::start());
            while self.0 > 0.0
                && let Some(share) = shares.split_off_first_mut()
            {
                work(share);
                left -= rows_in(share);
                self.spend(stopwatch.lap().as_secs_f64() * 1e9, rows_in(share), left);
            }
        }
        threads.each(shares, |_, share| work(share));
    }

    /// Gives up if the rows that are `left` would take too long at the pace of those just `done`.
    fn spend(&mut self, nanoseconds: f64, done: usize, left: usize) {
        self.0 -= nanoseconds;
        if nanoseconds * left as f64 > self.0 * done as f64 {
            self.0 = 0.0;
        }
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;

    #[test]
    fn it_ends_once_the_updates_together_would_take_too_long() {
        let lasts = |shares: &[(f64, usize)]| {
            let mut start = HeadStart::after(Threads::ONE);
            for &(share_of_waking, left) in shares {
                start.spend(share_of_waking * WAKING, 100, left);
            }
            start.0 > 0.0
        };
        assert!(lasts(&[(0.01, 6300)]));
        assert!(!lasts(&[(0.02, 6300)]));
        assert!(lasts(&[(0.4, 0), (0.01, 5000)]));
        assert!(!lasts(&[(0.6, 0), (0.01, 5000)]));
    }

    #[test]
    fn each_share_runs_once_and_the_pool_gets_those_after_the_head_start() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
        let threads = pool.unwrap().install(|| Threads::when(true));
        for (nanoseconds, run_here) in [(0.0, 0), (f64::MIN_POSITIVE, 1), (f64::INFINITY, 5)] {
            let mut shares = vec![Vec::new(); 5];
            let note = |runs: &mut Vec<bool>| {
                std::thread::sleep(std::time::Duration::from_micros(1));
                runs.push(rayon::current_thread_index().is_none());
            };
            HeadStart(nanoseconds).run(threads, &mut shares, |_| 10, note);
            assert_eq!(shares, Vec::from_iter((0..5).map(|at| [at < run_here])));
        }
    }
}
