//! Where a token was written.

use std::ops::RangeInclusive;

use proc_macro2::Span;

/// Which piece of source a token comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// It stands between the braces of this `sgl!`.
    Invocation,
    /// It was pasted in by a macro that this `sgl!` stands in.
    Caller,
}

#[derive(PartialEq)]
struct Location {
    file: String,
    /// Lines and columns.
    extent: RangeInclusive<[usize; 2]>,
}

impl Location {
    /// `None` in this crate's tests, which run outside the compiler.
    fn of(span: Span) -> Option<Self> {
        let span = proc_macro::is_available().then(|| span.unwrap())?;
        let [start, end] = [span.start(), span.end()].map(|at| [at.line(), at.column()]);
        Some(Self {
            file: span.file(),
            extent: start..=end,
        })
    }
}

impl Author {
    pub fn of(span: Span) -> Self {
        // An editor plans no loop, and may not know locations.
        if crate::editor::is_asking() {
            return Self::Invocation;
        }
        match Location::of(Span::call_site()).zip(Location::of(span)) {
            Some((whole, token))
                if whole.file != token.file || !whole.extent.contains(token.extent.start()) =>
            {
                Self::Caller
            }
            _ => Self::Invocation,
        }
    }
}

/// Whether `span` is that of the whole `sgl!`, which is where syn reports the end of its input.
pub fn is_whole_invocation(span: Span) -> bool {
    Location::of(span) == Location::of(Span::call_site())
}
