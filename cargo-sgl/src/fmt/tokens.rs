//! A file's tokens as one list, with their places in the text. Comments are the gaps between them.

use std::fmt::{self, Display};
use std::ops::Range;

use anyhow::anyhow;
use proc_macro2::{TokenStream, TokenTree};

#[derive(Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

impl Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Puts the file's name before a failure to format it, so that an editor can jump to the line.
pub fn locate(error: anyhow::Error, file: &str) -> anyhow::Error {
    let gap = if error.is::<SyntaxError>() { "" } else { " " };
    anyhow!("{file}:{gap}{error:#} (the file is left as it was)")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Literal,
    /// One character of an operator.
    Punct,
    /// An opening bracket of any sort, and the index of the one that closes it.
    Open(usize),
    Close,
}

pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
}

pub struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Token>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, SyntaxError> {
        let stream: TokenStream =
            text.parse()
                .map_err(|error: proc_macro2::LexError| SyntaxError {
                    line: error.span().start().line,
                    message:
                        "a bracket, quote or comment is not closed, or a character is not Rust"
                            .into(),
                })?;
        let mut tokens = Self {
            text,
            list: Vec::new(),
        };
        tokens.add(stream);
        // The lexer keeps a copy of every text until it is told to let go.
        proc_macro2::extra::invalidate_current_thread_spans();
        Ok(tokens)
    }

    fn add(&mut self, stream: TokenStream) {
        for tree in stream {
            let range = tree.span().byte_range();
            // A doc comment arrives as the tokens of an attribute, which all lie within it.
            let is_comment = ["//", "/*"]
                .iter()
                .any(|it| self.text[range.start..].starts_with(it));
            let kind = match tree {
                _ if is_comment => continue,
                TokenTree::Ident(_) => Kind::Word,
                TokenTree::Literal(_) => Kind::Literal,
                TokenTree::Punct(_) => Kind::Punct,
                TokenTree::Group(group) => {
                    let open = self.list.len();
                    self.push(Kind::Close, range.start..range.start + 1);
                    self.add(group.stream());
                    self.list[open].kind = Kind::Open(self.list.len());
                    self.push(Kind::Close, range.end - 1..range.end);
                    continue;
                }
            };
            self.push(kind, range);
        }
    }

    fn push(&mut self, kind: Kind, range: Range<usize>) {
        self.list.push(Token { kind, range });
    }

    pub fn range(&self, at: usize) -> Range<usize> {
        self.list[at].range.clone()
    }

    pub fn text_of(&self, at: usize) -> &'a str {
        &self.text[self.range(at)]
    }

    /// The bracket that closes the token, or the token itself if it opens nothing.
    pub fn last_of(&self, at: usize) -> usize {
        match self.list[at].kind {
            Kind::Open(close) => close,
            _ => at,
        }
    }

    /// The text between the token and the one before it: whitespace and comments.
    pub fn gap_before(&self, at: usize) -> Range<usize> {
        let start = at
            .checked_sub(1)
            .map_or(0, |before| self.list[before].range.end);
        start
            ..self
                .list
                .get(at)
                .map_or(self.text.len(), |it| it.range.start)
    }

    pub fn has_comment_before(&self, at: usize) -> bool {
        !self.text[self.gap_before(at)].trim().is_empty()
    }

    pub fn letters_in_comments(&self) -> usize {
        let gaps = (0..=self.list.len()).map(|at| &self.text[self.gap_before(at)]);
        gaps.flat_map(str::chars)
            .filter(|it| it.is_alphanumeric())
            .count()
    }

    /// The strings with a line break in their value, less the indents that a backslash skips.
    pub fn strings_over_lines(&self) -> Vec<String> {
        let tokens = (0..self.list.len()).map(|at| self.text_of(at));
        let values = tokens.map(|it| String::from_iter(it.split("\\\n").map(str::trim_start)));
        values.filter(|value| value.contains('\n')).collect()
    }

    pub fn top_level(&self) -> Level<'_> {
        self.level(0..self.list.len())
    }

    fn level(&self, mut within: Range<usize>) -> Level<'_> {
        let mut indexes = Vec::new();
        while !within.is_empty() {
            indexes.push(within.start);
            within.start = self.last_of(within.start) + 1;
        }
        Level {
            tokens: self,
            indexes,
        }
    }
}

/// The tokens at one depth, in which an opening bracket stands for its whole group. A position past
/// either end has empty text and no kind.
pub struct Level<'a> {
    tokens: &'a Tokens<'a>,
    indexes: Vec<usize>,
}

impl<'a> Level<'a> {
    pub fn len(&self) -> usize {
        self.indexes.len()
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.indexes
            .get(at)
            .map_or("", |&it| self.tokens.text_of(it))
    }

    /// The text of the token `steps` before `at`.
    pub fn before(&self, at: usize, steps: usize) -> &'a str {
        self.text(at.wrapping_sub(steps))
    }

    pub fn kind(&self, at: usize) -> Option<Kind> {
        Some(self.tokens.list[*self.indexes.get(at)?].kind)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.kind(at) == Some(Kind::Word)
    }

    /// Of a whole group, for an opening bracket.
    pub fn range(&self, at: usize) -> Range<usize> {
        let first = self.indexes[at];
        self.tokens.range(first).start..self.tokens.range(self.tokens.last_of(first)).end
    }

    /// Whether nothing stands between the token and the next.
    pub fn touches_next(&self, at: usize) -> bool {
        at + 1 < self.len() && self.range(at).end == self.range(at + 1).start
    }

    /// Whether a two-character `operator` starts at `at`.
    pub fn is_operator(&self, at: usize, operator: &str) -> bool {
        operator.strip_prefix(self.text(at)) == Some(self.text(at.wrapping_add(1)))
            && at < self.len()
            && self.touches_next(at)
    }

    /// Whether a two-character `operator` ends just before `at`.
    pub fn follows_operator(&self, at: usize, operator: &str) -> bool {
        self.is_operator(at.wrapping_sub(2), operator)
    }

    /// The inside of the group that opens at `at`.
    pub fn inside(&self, at: usize) -> Option<Self> {
        let open = *self.indexes.get(at)?;
        let close = self.tokens.last_of(open);
        (close > open).then(|| self.tokens.level(open + 1..close))
    }

    pub fn error(&self, at: usize, message: &str) -> SyntaxError {
        let before = &self.tokens.text[..self.range(at).start];
        SyntaxError {
            line: before.matches('\n').count() + 1,
            message: message.to_owned(),
        }
    }
}
