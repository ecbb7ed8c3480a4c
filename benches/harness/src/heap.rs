//! A global allocator that counts, but only while watched: shared counters would slow the peers
//! that allocate on many threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::Relaxed};

static WATCHING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// Counts from its creation until it is dropped. There is one at a time.
pub struct Watch(());

impl Watch {
    pub fn start() -> Self {
        LIVE.store(0, Relaxed);
        PEAK.store(0, Relaxed);
        ALLOCATIONS.store(0, Relaxed);
        assert!(!WATCHING.swap(true, Relaxed), "the heap is already watched");
        Self(())
    }

    /// The most bytes that were held at once.
    pub fn peak(&self) -> f64 {
        PEAK.load(Relaxed) as f64
    }

    pub fn allocations(&self) -> usize {
        ALLOCATIONS.load(Relaxed)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHING.store(false, Relaxed);
    }
}

fn record(old_size: usize, new_size: usize) {
    if WATCHING.load(Relaxed) {
        let growth = new_size as isize - old_size as isize;
        PEAK.fetch_max(LIVE.fetch_add(growth, Relaxed) + growth, Relaxed);
        ALLOCATIONS.fetch_add(usize::from(new_size > 0), Relaxed);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record(layout.size(), new_size);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
