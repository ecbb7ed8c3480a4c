//! Replacements in a text, made all at once.

use std::cmp::Reverse;
use std::ops::Range;

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

/// Names an edit among its [`Edits`].
#[derive(Clone, Copy)]
pub struct EditId(pub usize);

impl Edits {
    /// An edit within the range of another gives way to it. Insertions at one place keep their order.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) -> EditId {
        self.0.push((range, text.into()));
        EditId(self.0.len() - 1)
    }

    pub fn insert(&mut self, at: usize, text: &str) -> EditId {
        self.replace(at..at, text)
    }

    /// Edits the part of `text` that is `within`. Also gives where each edit's text has gone.
    pub fn apply(&self, text: &str, within: Range<usize>) -> (String, Vec<Range<usize>>) {
        let is_within =
            |range: &Range<usize>| within.start <= range.start && range.end <= within.end;
        let mut order = Vec::from_iter((0..self.0.len()).filter(|&at| is_within(&self.0[at].0)));
        order.sort_by_key(|&at| {
            let range = &self.0[at].0;
            (range.start, !range.is_empty(), Reverse(range.end))
        });
        let (mut edited, mut places) = (String::new(), vec![0..0; self.0.len()]);
        let mut done = within.start;
        for at in order {
            let (range, replacement) = &self.0[at];
            if range.start >= done {
                edited += &text[done..range.start];
                places[at] = edited.len()..edited.len() + replacement.len();
                edited += replacement;
                done = range.end;
            }
        }
        edited += &text[done..within.end];
        (edited, places)
    }
}
