//! Takes the disguise off what rustfmt has made of it.

use std::ops::Range;

use anyhow::{Context, Result};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::disguise::{Block, Disguise, StandIn};
use super::edits::{EditId, Edits};
use super::rustfmt::Rustfmt;
use super::tokens::Tokens;

/// What rustfmt often adds or removes. No stand-in is found by one of these.
const UNSTEADY: [&str; 6] = [",", ";", "{", "}", "(", ")"];

pub fn restore(disguise: &Disguise, formatted: &str, rustfmt: &Rustfmt) -> Result<String> {
    let (before, after) = (Tokens::new(&disguise.text)?, Tokens::new(formatted)?);
    let mut restorer = Restorer {
        tokens: &after,
        edits: Edits::default(),
        moved_to: follow(&before, &after),
        before: &before,
        places: &disguise.places,
        rustfmt,
    };
    for stand_in in &disguise.stand_ins {
        restorer.swap_back(stand_in)?;
    }
    for block in &disguise.blocks {
        restorer.block(block)?;
    }
    for accum_loop in &disguise.loops {
        accum_loop.restore(&mut restorer)?;
    }
    Ok(restorer.restored(0..formatted.len()))
}

/// For each token `before`, the one `after` that it has become.
fn follow(before: &Tokens<'_>, after: &Tokens<'_>) -> Vec<Option<usize>> {
    fn steady<'a>(tokens: &Tokens<'a>) -> (Vec<usize>, Vec<&'a str>) {
        let all = (0..tokens.list.len()).map(|at| (at, tokens.text_of(at)));
        all.filter(|(_, text)| !UNSTEADY.contains(text)).unzip()
    }
    let ((old, old_texts), (new, new_texts)) = (steady(before), steady(after));
    let mut moved_to = vec![None; before.list.len()];
    for step in capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts) {
        if let DiffOp::Equal { .. } = step {
            for (from, to) in step.old_range().zip(step.new_range()) {
                moved_to[old[from]] = Some(new[to]);
            }
        }
    }
    moved_to
}

pub struct Restorer<'a> {
    /// Of the formatted text, which `edits` apply to.
    pub tokens: &'a Tokens<'a>,
    pub edits: Edits,
    before: &'a Tokens<'a>,
    moved_to: Vec<Option<usize>>,
    places: &'a [Range<usize>],
    rustfmt: &'a Rustfmt,
}

impl Restorer<'_> {
    /// The formatted tokens that a stand-in has become.
    fn find(&self, edit: EditId) -> Result<Range<usize>> {
        let place = &self.places[edit.0];
        let index = |offset| {
            self.before
                .list
                .partition_point(|it| it.range.start < offset)
        };
        let old = &self.moved_to[index(place.start)..index(place.end)];
        let new = old
            .first()
            .copied()
            .flatten()
            .map(|first| first..first + old.len());
        let whole = new.filter(|new| new.clone().map(Some).eq(old.iter().copied()));
        whole.with_context(|| {
            let line = self.before.text[..place.start].matches('\n').count() + 1;
            format!("rustfmt rearranged line {line} beyond recognition; mark it `#[rustfmt::skip]`")
        })
    }

    pub fn first_token(&self, edit: EditId) -> Result<usize> {
        Ok(self.find(edit)?.start)
    }

    fn text_range(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens.range(tokens.start).start..self.tokens.range(tokens.end - 1).end
    }

    /// A part of the formatted text, with the edits so far.
    pub fn restored(&self, range: Range<usize>) -> String {
        self.edits.apply(self.tokens.text, range).0
    }

    pub fn fits(&self, line: &str) -> bool {
        let width = |it| {
            if it == '\t' {
                self.rustfmt.tab_spaces
            } else {
                1
            }
        };
        line.chars().map(width).sum::<usize>() <= self.rustfmt.max_width
    }

    fn swap_back(&mut self, stand_in: &StandIn) -> Result<()> {
        let found = self.find(stand_in.edit)?;
        let is_closed_up = self.tokens.gap_before(found.end).is_empty();
        let space = if stand_in.needs_space && is_closed_up {
            " "
        } else {
            ""
        };
        self.edits.replace(
            self.text_range(found),
            format!("{}{space}", stand_in.original),
        );
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<()> {
        let head = self.find(block.head)?;
        let (open, close) = (head.end, self.tokens.last_of(head.end));
        self.edits.replace(self.text_range(head), &block.path);
        if !self.tokens.has_comment_before(open) {
            let space = if block.open == "{" { " " } else { "" };
            self.edits.replace(self.tokens.gap_before(open), space);
        }
        self.edits.replace(self.tokens.range(open), &block.open);
        self.edits.replace(self.tokens.range(close), &block.close);
        Ok(())
    }
}
