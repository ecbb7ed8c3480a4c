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
/// Deep nesting would overflow the stack of the macro, or of the compiler.
const MOST_LEVELS: usize = 16;

pub(super) fn keep_apart(body: &mut Block) {
    let mut marker = Marker::default();
    match only_branch(body) {
        // All ways to fail its condition then meet in the `else`, even those inside a function.
        Some(branch) => branch.otherwise = Some(else_with(generated(vec![marker.mark()]))),
        None => marker.block(body, Position::Last),
    }
}

/// The last statement, if it is an `if` without an `else` and no other choice decides what is sent.
fn only_branch(body: &mut Block) -> Option<&mut If> {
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
    /// The compiler would drop a mark that it has seen before, so each has a number.
    count: u16,
    /// How many levels of nesting it has made.
    levels: usize,
}

impl Marker {
    fn mark(&mut self) -> Stmt {
        let (parameter, number) = (local(PARAMETER), self.count);
        self.count = self.count.wrapping_add(1);
        let mark = Expr::Verbatim(quote!(#parameter.mark(#number)));
        Stmt::Expr(mark, Some(Default::default()))
    }

    /// Has `add_level` try that, unless there are too many. Returns whether it added one.
    fn nest(&mut self, add_level: impl FnOnce() -> bool) -> bool {
        let is_added = self.levels < MOST_LEVELS && add_level();
        self.levels += usize::from(is_added);
        is_added
    }

    fn block(&mut self, block: &mut Block, position: Position) {
        if position == Position::Last {
            self.nest(|| nest_after_guard(block));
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
                    matches!(expr, Expr::If(branch) if can_be_passed(branch))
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
                while self.nest(|| split_condition(branch)) {}
                self.block(&mut branch.then, position);
                if let Some((_, otherwise)) = &mut branch.otherwise {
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
            && let Some(Stmt::Expr(Expr::Continue(_), _)) = branch.then.stmts.last()
            && later.iter().flat_map(Stmt::children).any(sends)
        {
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
    let Expr::Binary(parts) = without_parentheses(&mut branch.condition) else {
        return false;
    };
    // By itself, a `let` that cannot fail would raise a warning.
    let binds = |part: &Expr| part.contains(|it| matches!(it, Expr::Test(_)));
    let is_guard = match parts.op {
        _ if binds(&parts.left) || binds(&parts.right) => return false,
        BinOp::And(_) if branch.otherwise.is_none() => false,
        BinOp::Or(_) if branch.then.stmts.is_empty() => true,
        _ => return false,
    };
    let [first, last] = [&mut parts.left, &mut parts.right].map(as_condition);
    let outer = If {
        keyword: Token![if](Span::mixed_site()),
        condition: first,
        then: generated(Vec::new()),
        otherwise: None,
    };
    let inner = If {
        condition: last,
        ..std::mem::replace(branch, outer)
    };
    let inner = block_of(Expr::If(Box::new(inner)));
    match is_guard {
        true => branch.otherwise = Some(else_with(inner)),
        false => branch.then = inner,
    }
    true
}

fn without_parentheses(expr: &mut Expr) -> &mut Expr {
    if !matches!(expr, Expr::Group(it) if it.delimiter == Delimiter::Parenthesis) {
        return expr;
    }
    match expr {
        Expr::Group(group) => without_parentheses(&mut group.inner),
        other => other,
    }
}

/// Takes `part`. The user's own parentheses would raise a warning around a whole condition.
fn as_condition(part: &mut Expr) -> Expr {
    match part {
        Expr::Group(_) => without_parentheses(part).take().grouped(),
        _ => part.take(),
    }
}

/// Whether code after it can be reached. If not, the compiler would warn of a mark there.
fn can_be_passed(branch: &If) -> bool {
    let may_skip = |expr: &Expr| expr.contains(|it| matches!(it, Expr::Continue(_)));
    !(branch.otherwise().is_some_and(may_skip) && branch.then.children().into_iter().any(may_skip))
}

/// A mark at the end of a block would replace its value.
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
