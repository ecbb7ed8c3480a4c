//! Respells `sgl!` blocks as Rust that rustfmt lays out as we want them.
//!
//! | Written | Disguised |
//! |---|---|
//! | `sgl! { .. }` | `mod m { .. }` |
//! | `script name(..) for Ship` | `fn name_____(..) -> Ship` |
//! | `.. for Boss in plan: Fight` | `.. -> Boss + plan::Fight` |
//! | `a.b <- c by d` | `a.b += c \|\| d` |
//! | `do f()`, `request f()`, `wait n`, `wait until c` | A `!` for each column before the expression |
//!
//! `accum` has accum-loops. Widths are kept, so lines break where they should, and so are line
//! numbers. What counts as a keyword follows the macro's parser.

use std::ops::Range;

use super::accum::{self, AccumLoop};
use super::edits::{EditId, Edits};
use super::tokens::{Kind, Level, SyntaxError, Tokens};

const ITEMS: [&str; 6] = [
    "script",
    "update",
    "action",
    "transaction",
    "behaviour",
    "behavior",
];

pub struct Disguise {
    pub text: String,
    /// Where in `text` each edit stands.
    pub places: Vec<Range<usize>>,
    pub stand_ins: Vec<StandIn>,
    pub blocks: Vec<Block>,
    pub loops: Vec<AccumLoop>,
}

/// Tokens that are simply swapped back.
pub struct StandIn {
    pub edit: EditId,
    /// Empty for padding.
    pub original: String,
    /// Whether rustfmt closes up the space that should follow the original.
    pub needs_space: bool,
}

/// One `sgl!`.
pub struct Block {
    /// `mod m`, in place of the macro's path and `!`.
    pub head: EditId,
    pub path: String,
    pub open: String,
    /// With the `;`, if there is one.
    pub close: String,
}

pub fn disguise(tokens: &Tokens<'_>) -> Result<Disguise, SyntaxError> {
    let mut disguiser = Disguiser {
        source: tokens.text,
        edits: Edits::default(),
        stand_ins: Vec::new(),
        blocks: Vec::new(),
        loops: Vec::new(),
        may_wait: false,
    };
    disguiser.rust(&tokens.top_level())?;
    let (text, places) = disguiser.edits.apply(tokens.text, 0..tokens.text.len());
    Ok(Disguise {
        text,
        places,
        stand_ins: disguiser.stand_ins,
        blocks: disguiser.blocks,
        loops: disguiser.loops,
    })
}

pub struct Disguiser<'a> {
    source: &'a str,
    pub edits: Edits,
    stand_ins: Vec<StandIn>,
    blocks: Vec<Block>,
    pub loops: Vec<AccumLoop>,
    /// Whether this is the body of a behaviour.
    may_wait: bool,
}

impl Disguiser<'_> {
    pub fn swap(&mut self, range: Range<usize>, stand_in: &str) -> EditId {
        self.add_stand_in(range, stand_in, false)
    }

    fn add_stand_in(&mut self, range: Range<usize>, stand_in: &str, needs_space: bool) -> EditId {
        let original = self.source[range.clone()].to_owned();
        let edit = self.edits.replace(range, stand_in);
        self.stand_ins.push(StandIn {
            edit,
            original,
            needs_space,
        });
        edit
    }

    /// Disguises a keyword that an expression follows.
    fn prefix(&mut self, keyword: Range<usize>) {
        self.add_stand_in(keyword.clone(), &"!".repeat(keyword.len() + 1), true);
    }

    /// Looks for blocks in plain Rust.
    fn rust(&mut self, level: &Level<'_>) -> Result<(), SyntaxError> {
        for at in 0..level.len() {
            let Some(inside) = level.inside(at) else {
                continue;
            };
            if !is_macro_input(level, at) {
                self.rust(&inside)?;
            } else if let Some(start) = start_of_block(level, at) {
                self.block(level, start, at);
                self.items(&inside)?;
            }
        }
        Ok(())
    }

    fn block(&mut self, level: &Level<'_>, start: usize, group: usize) {
        let Range { start: open, end } = level.range(group);
        let mut close = self.source[end - 1..end].to_owned();
        self.edits.replace(open..open + 1, "{");
        self.edits.replace(end - 1..end, "}");
        if level.text(group + 1) == ";" {
            self.edits.replace(level.range(group + 1), "");
            close.push(';');
        }
        let head = level.range(start).start..level.range(group - 1).end;
        self.blocks.push(Block {
            path: self.source[head.clone()].split_whitespace().collect(),
            head: self.edits.replace(head, "mod m"),
            open: level.text(group).to_owned(),
            close,
        });
    }

    fn items(&mut self, level: &Level<'_>) -> Result<(), SyntaxError> {
        for at in 0..level.len() {
            let keyword = level.text(at);
            if !ITEMS.contains(&keyword) || !level.is_word(at + 1) || level.text(at + 2) != "(" {
                continue;
            }
            let body = (at..level.len()).find(|&it| level.text(it) == "{");
            let body =
                body.ok_or_else(|| level.error(at, &format!("this {keyword} has no body")))?;
            self.swap(level.range(at), "fn");
            let mut lost_width = keyword.len() - "fn".len();
            if level.text(at + 3) == "for" {
                self.swap(level.range(at + 3), "->");
                lost_width += 1;
            }
            if let Some(word) = (at + 3..body).find(|&it| level.text(it) == "in")
                && level.text(word + 2) == ":"
            {
                self.swap(level.range(word), "+");
                self.add_stand_in(level.range(word + 2), "::", true);
                lost_width += 1;
            }
            let padded = level.text(at + 1).to_owned() + &"_".repeat(lost_width);
            self.swap(level.range(at + 1), &padded);
            self.may_wait = keyword.starts_with("behavio");
            self.group(level, body)?;
        }
        Ok(())
    }

    /// Disguises the statements within the group at `at`, if one opens there.
    fn group(&mut self, outer: &Level<'_>, at: usize) -> Result<(), SyntaxError> {
        let Some(level) = outer.inside(at).filter(|_| !is_macro_input(outer, at)) else {
            return Ok(());
        };
        let mut at = 0;
        while at < level.len() {
            if is_arrow(&level, at) {
                self.swap(level.range(at).start..level.range(at + 1).end, "+=");
                self.key(&level, at + 2);
            } else if level.text(at) == "do" {
                self.prefix(level.range(at));
            } else if is_request(&level, at) {
                self.prefix(level.range(at));
                self.key(&level, at + 1);
            } else if self.may_wait && is_wait(&level, at) {
                self.prefix(level.range(at));
                if level.text(at + 1) == "until" && starts_operand(&level, at + 2) {
                    self.prefix(level.range(at + 1));
                }
            } else if accum::starts(&level, at) {
                at = accum::disguise(self, &level, at)?;
            } else {
                self.group(&level, at)?;
            }
            at += 1;
        }
        Ok(())
    }

    /// Disguises the `by` after the expression at `from`, if it has one.
    fn key(&mut self, level: &Level<'_>, from: usize) {
        let is_over =
            |at| level.text(at) == ";" || level.is_operator(at, "=>") || is_arrow(level, at);
        let mut rest = (from + 1..level.len()).take_while(|&at| !is_over(at));
        if let Some(by) = rest.find(|&at| is_by(level, at)) {
            self.swap(level.range(by), "||");
        }
    }
}

/// Whether `word` is a keyword that an expression follows.
pub fn expects_operand(word: &str) -> bool {
    [
        "if", "else", "match", "in", "return", "while", "break", "as", "let", "mut",
    ]
    .contains(&word)
}

fn is_macro_input(level: &Level<'_>, at: usize) -> bool {
    let name = level.before(at, 2);
    // These are keywords only where no macro of that name could be meant.
    let is_keyword = expects_operand(name) || ["by", "wait", "until"].contains(&name);
    let is_call = level.before(at, 1) == "!" && level.is_word(at.wrapping_sub(2)) && !is_keyword;
    is_call || (level.before(at, 3), name) == ("macro_rules", "!")
}

/// Where the path starts, if the group at `at` is the input of `sgl!` as an item or a statement.
fn start_of_block(level: &Level<'_>, at: usize) -> Option<usize> {
    let mut start = at
        .checked_sub(2)
        .filter(|&name| level.text(name) == "sgl")?;
    while level.follows_operator(start, "::") {
        start -= if level.is_word(start.wrapping_sub(3)) {
            3
        } else {
            2
        };
    }
    ["", ";", "{", "["]
        .contains(&level.before(start, 1))
        .then_some(start)
}

fn starts_statement(level: &Level<'_>, at: usize) -> bool {
    ["", ";", "{", "["].contains(&level.before(at, 1)) || level.follows_operator(at, "=>")
}

fn is_arrow(level: &Level<'_>, at: usize) -> bool {
    // Not `<<-1`, `::<-1>` or `Type<-1>`.
    let before = level.before(at, 1);
    let is_argument = before.starts_with(char::is_uppercase)
        && level.kind(at + 2) == Some(Kind::Literal)
        && [">", ","].contains(&level.text(at + 3));
    level.is_operator(at, "<-") && !["<", ":"].contains(&before) && !is_argument
}

/// A variable may be named `by` too, but not straight after a whole expression.
fn is_by(level: &Level<'_>, at: usize) -> bool {
    let starts_value = match level.kind(at + 1) {
        Some(Kind::Word) => !["as", "by"].contains(&level.text(at + 1)),
        next => next == Some(Kind::Literal),
    };
    level.text(at) == "by"
        && match level.kind(at - 1) {
            Some(Kind::Word) => !expects_operand(level.before(at, 1)),
            Some(Kind::Punct) => level.before(at, 1) == "?" || starts_value,
            _ => true,
        }
}

fn is_request(level: &Level<'_>, at: usize) -> bool {
    let is_path = level.is_word(at + 1) && !expects_operand(level.text(at + 1));
    level.text(at) == "request" && starts_statement(level, at) && is_path
}

fn is_wait(level: &Level<'_>, at: usize) -> bool {
    // `wait if ready => ..` is a pattern with a guard.
    let mut rest = (at..level.len()).take_while(|&it| ![";", "{"].contains(&level.text(it)));
    let is_pattern = level.text(at + 1) == "if" && rest.any(|it| level.is_operator(it, "=>"));
    level.text(at) == "wait"
        && starts_statement(level, at)
        && starts_operand(level, at + 1)
        && !is_pattern
}

/// Whether the token at `at` starts an expression, and does not go on from the name before it.
/// Where it could do either, as in `wait *n`, the spaces decide and are kept.
fn starts_operand(level: &Level<'_>, at: usize) -> bool {
    let is_apart = !level.touches_next(at - 1);
    match level.kind(at) {
        Some(Kind::Word) => level.text(at) != "as",
        Some(Kind::Literal) => true,
        Some(Kind::Open(_)) => level.text(at) != "[" || is_apart,
        Some(Kind::Punct) if (level.before(at, 1), level.text(at)) == ("until", "!") => true,
        Some(Kind::Punct) => {
            let is_unary =
                ["!", "*", "-", "&"].contains(&level.text(at)) && level.text(at + 1) != "=";
            (is_unary || level.is_operator(at, "::")) && is_apart && level.touches_next(at)
        }
        _ => false,
    }
}
