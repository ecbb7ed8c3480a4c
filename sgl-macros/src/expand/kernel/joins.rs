//! Makes each place where a kernel's paths meet a meeting of two.
//!
//! Where three or more meet, the vectoriser masks every value that is sent once for each of them. So each
//! part of a condition gets an `if` of its own, and so does what follows a `continue`. The compiler would
//! merge their ends again, and a mark that costs nothing keeps them apart.

use proc_macro2::{Delimiter, Span};
use quote::quote;
use syn::token::Brace;
use syn::{BinOp, Token};

use crate::names::local;
use crate::tree::{Block, Expr, If, Stmt};

/// The kernel's parameter that makes the marks.
pub(super) const PARAMETER: &str = "__sgl_joins";
/// Each adds a level of nesting, and too many would overflow the stack of the macro or of the compiler.
const MOST_REWRITES: usize = 16;

pub(super) fn keep_apart(body: &mut Block) {
    let mut marker = Marker::default();
    match sole_branch(body) {
        // All ways to fail the condition meet in a marked `else`, even those inside a function. Among
        // other branches that would not last, as the compiler merges two marks that lead to one place.
        Some(branch) => branch.otherwise = Some(else_with(generated(vec![marker.mark()]))),
        None => marker.block(body, Position::Last),
    }
}

/// The last statement, if it is an `if` without an `else` and no other choice decides what is sent.
fn sole_branch(body: &mut Block) -> Option<&mut If> {
    let (Stmt::Expr(Expr::If(branch), _), earlier) = body.stmts.split_last_mut()? else {
        return None;
    };
    let mut others = (earlier.iter().flat_map(Stmt::children)).chain(branch.then.children());
    (branch.otherwise.is_none() && !others.any(decides_sends)).then_some(branch)
}

/// Where a block stands in the loop's body.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// Nothing follows it, so to reach its end is to `continue`.
    Last,
    Earlier,
}

#[derive(Default)]
struct Marker {
    marks: u16,
    rewrites: usize,
}

impl Marker {
    fn mark(&mut self) -> Stmt {
        let (parameter, number) = (local(PARAMETER), self.marks);
        self.marks = self.marks.wrapping_add(1);
        let mark = Expr::Verbatim(quote!(#parameter.mark(#number)));
        Stmt::Expr(mark, Some(Default::default()))
    }

    /// Calls `rewrite` unless there have been too many. Returns whether it changed anything.
    fn try_to(&mut self, rewrite: impl FnOnce() -> bool) -> bool {
        let has_changed = self.rewrites < MOST_REWRITES && rewrite();
        self.rewrites += usize::from(has_changed);
        has_changed
    }

    /// Puts a mark after each `if` that sends.
    fn block(&mut self, block: &mut Block, position: Position) {
        if position == Position::Last {
            self.try_to(|| nest_after_guard(block));
        }
        let mut stmts = std::mem::take(&mut block.stmts).into_iter();
        while let Some(mut stmt) = stmts.next() {
            let own = match stmts.len() {
                0 => position,
                _ => Position::Earlier,
            };
            let is_marked = match &mut stmt {
                Stmt::Expr(expr, end) if sends(expr) && (end.is_none() || has_no_value(expr)) => {
                    self.expr(expr, own);
                    // The compiler would warn of a mark that cannot be reached.
                    matches!(expr, Expr::If(_)) && surely_ends(expr)
                }
                _ => false,
            };
            block.stmts.push(stmt);
            block.stmts.extend(is_marked.then(|| self.mark()));
        }
    }

    fn expr(&mut self, expr: &mut Expr, position: Position) {
        match expr {
            Expr::Block(block) => self.block(block, position),
            Expr::Match(choice) => {
                (choice.arms.iter_mut()).for_each(|it| self.expr(&mut it.body, position));
            }
            Expr::If(branch) => {
                while self.try_to(|| split_condition(branch)) {}
                self.block(&mut branch.then, position);
                if let Some((_, otherwise)) = &mut branch.otherwise {
                    // An `else if` has no room for a mark after it.
                    if let Expr::If(_) = otherwise {
                        *otherwise = Expr::Block(block_of(otherwise.take()));
                    }
                    self.expr(otherwise, position);
                }
            }
            _ => {}
        }
    }
}

/// Turns the first `if … { continue; }` that sends follow into an `if` with those in its `else`. Returns whether
/// there was one.
fn nest_after_guard(block: &mut Block) -> bool {
    // An item is visible in all of its block, so that must stay whole.
    if block.stmts.iter().any(Stmt::is_item) {
        return false;
    }
    let (mut rest, mut len) = (&mut block.stmts[..], 0);
    while let Some((stmt, later)) = rest.split_first_mut() {
        len += 1;
        if let Stmt::Expr(Expr::If(branch), _) = stmt
            && branch.otherwise.is_none()
            // Before edition 2024, the temporaries of an `if let` live on through its `else`.
            && !branch.condition.has_let()
            && let Some(Stmt::Expr(Expr::Continue(_), _)) = branch.then.stmts.last()
            && later.iter().flat_map(Stmt::children).any(sends)
        {
            branch.keyword = generated_if();
            branch.then.stmts.pop();
            branch.otherwise = Some(else_with(generated(later.to_vec())));
            block.stmts.truncate(len);
            return true;
        }
        rest = later;
    }
    false
}

/// Moves the last part of `a && b` into an inner `if` where there is no `else`, and that of `a || b` where there
/// is nothing but the `else`. Returns whether it did.
fn split_condition(branch: &mut If) -> bool {
    let Expr::Binary(parts) = without_parentheses(&branch.condition) else {
        return false;
    };
    let can_split = match parts.op {
        BinOp::And(_) => branch.otherwise.is_none(),
        BinOp::Or(_) => branch.then.stmts.is_empty(),
        _ => false,
    };
    // By itself, a `let` that cannot fail would raise a warning.
    if !can_split || branch.condition.has_let() {
        return false;
    }
    let [first, last] = [&parts.left, &parts.right].map(as_condition);
    let is_conjunction = matches!(parts.op, BinOp::And(_));
    let inner = block_of(Expr::If(Box::new(If {
        keyword: generated_if(),
        condition: last,
        then: std::mem::replace(&mut branch.then, generated(Vec::new())),
        otherwise: branch.otherwise.take(),
    })));
    (branch.keyword, branch.condition) = (generated_if(), first);
    match is_conjunction {
        true => branch.then = inner,
        false => branch.otherwise = Some(else_with(inner)),
    }
    true
}

/// A copy of `part` that is valid as a whole condition, and raises no warning of brackets there.
fn as_condition(part: &Expr) -> Expr {
    let part = without_parentheses(part).clone();
    match matches!(part, Expr::Block(_)) || part.contains(Expr::is_struct_literal) {
        true => part.grouped(),
        false => part,
    }
}

fn without_parentheses(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(it) if it.delimiter == Delimiter::Parenthesis => without_parentheses(&it.inner),
        other => other,
    }
}

/// Whether its spelling shows that some path gets to its end.
fn surely_ends(expr: &Expr) -> bool {
    let block_ends = |block: &Block| match block.stmts.last() {
        Some(Stmt::Expr(last, _)) => surely_ends(last),
        other => other.is_none(),
    };
    match expr {
        Expr::If(branch) => branch.otherwise().is_none_or(surely_ends) || block_ends(&branch.then),
        Expr::Block(block) => block_ends(block),
        // A generated statement, such as a mark, never jumps.
        other => matches!(other, Expr::Send(_) | Expr::Verbatim(_)),
    }
}

/// Whether it is sure to be `()`. A mark at the end of a block would replace any other value.
fn has_no_value(expr: &Expr) -> bool {
    let is_unit = |block: &Block| match block.stmts.last() {
        Some(Stmt::Expr(tail, None)) => has_no_value(tail),
        _ => true,
    };
    match expr {
        Expr::If(branch) => {
            (branch.otherwise()).is_none_or(|it| is_unit(&branch.then) && has_no_value(it))
        }
        Expr::Block(block) => is_unit(block),
        _ => false,
    }
}

fn decides_sends(expr: &Expr) -> bool {
    expr.contains(|it| match it {
        Expr::If(_) | Expr::Match(_) => sends(it),
        other => matches!(other, Expr::Continue(_)),
    })
}

fn sends(expr: &Expr) -> bool {
    expr.contains(|it| matches!(it, Expr::Send(_)))
}

/// Lints leave such an `if` alone, where they would judge the user's by its new shape.
fn generated_if() -> Token![if] {
    Token![if](Span::mixed_site())
}

fn else_with(block: Block) -> (Token![else], Expr) {
    (Token![else](Span::mixed_site()), Expr::Block(block))
}

fn block_of(expr: Expr) -> Block {
    generated(vec![Stmt::Expr(expr, None)])
}

fn generated(stmts: Vec<Stmt>) -> Block {
    let brace = Brace(Span::mixed_site());
    Block { brace, stmts }
}
