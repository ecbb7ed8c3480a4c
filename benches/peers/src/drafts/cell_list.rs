//! Items sorted into square or cubic cells, each at least as wide as anything reaches.

use std::ops::Range;

pub struct CellList<T, const AXES: usize> {
    pub across: usize,
    per_length: f32,
    starts: Vec<u32>,
    /// Each with its position in the list that was given.
    pub items: Vec<(u32, T)>,
}

impl<T: Copy, const AXES: usize> CellList<T, AXES> {
    /// What lies outside `0..side` goes into the nearest cell.
    pub fn new(items: &[T], side: f32, reach: f32, place: impl Fn(&T) -> [f32; AXES]) -> Self {
        let across = ((side / reach) as usize).max(1);
        let mut this = Self {
            across,
            per_length: across as f32 / side,
            starts: vec![0; across.pow(AXES as u32) + 1],
            items: items.iter().map(|&item| (0, item)).collect(),
        };
        let cells: Vec<_> = (items.iter())
            .map(|it| this.number(this.cell(place(it))))
            .collect();
        cells.iter().for_each(|&cell| this.starts[cell] += 1);
        (1..this.starts.len()).for_each(|cell| this.starts[cell] += this.starts[cell - 1]);
        for ((index, &item), &cell) in (0..).zip(items).zip(&cells) {
            this.starts[cell] -= 1;
            this.items[this.starts[cell] as usize] = (index, item);
        }
        this
    }

    #[inline]
    pub fn cell(&self, place: [f32; AXES]) -> [usize; AXES] {
        place.map(|at| ((at * self.per_length) as usize).min(self.across - 1))
    }

    #[inline]
    fn number(&self, cell: [usize; AXES]) -> usize {
        cell.iter()
            .rev()
            .fold(0, |number, at| number * self.across + at)
    }

    /// Where one cell's items are.
    #[inline]
    pub fn run_of(&self, cell: [usize; AXES]) -> Range<usize> {
        let number = self.number(cell);
        self.starts[number] as usize..self.starts[number + 1] as usize
    }

    /// Visits the items around `place`, apart from the first `skipped` of all.
    #[inline]
    pub fn near(&self, place: [f32; AXES], skipped: usize, mut visit: impl FnMut(u32, &T)) {
        let spans = (self.cell(place)).map(|at| at.saturating_sub(1)..(at + 2).min(self.across));
        for layer in spans.get(2).cloned().unwrap_or(0..1) {
            for row in spans[1].clone() {
                let first = (layer * self.across + row) * self.across;
                let start = skipped.max(self.starts[first + spans[0].start] as usize);
                let run = start..self.starts[first + spans[0].end] as usize;
                for (index, item) in self.items.get(run).unwrap_or_default() {
                    visit(*index, item);
                }
            }
        }
    }
}
