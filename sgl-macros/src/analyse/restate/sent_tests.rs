//! Turns `seen <- test`, for an accumulator with `any` or `all`, into `if test { seen <- true }`.

use proc_macro2::Span;
use syn::{Lit, LitBool};

use crate::analyse::{Facts, vocabulary};
use crate::tree::{Block, Expr, If, Loop, Meaning, Name, Stmt};

/// A test of the element alone stays a value, since that can be precombined.
pub(super) fn make_conditions(expr: &mut Expr, source: &Loop) {
    let Expr::Send(send) = expr else {
        return (expr.children_mut().into_iter()).for_each(|it| make_conditions(it, source));
    };
    let is_of_element =
        |name: &&Name| matches!(name.meaning, Meaning::Item) || source.pattern.declares(name);
    let is_struct =
        |it: &Expr| matches!(it, Expr::Other(it) if matches!(it.syntax, syn::Expr::Struct(_)));
    let facts = Facts::of(&send.value);
    let is_test = facts.is_pure()
        && !facts.free.iter().all(is_of_element)
        && !send
            .value
            .contains(|it| is_struct(it) || vocabulary::may_need_a_guard(it));
    let decisive = send
        .accumulator()
        .and_then(|it| it.combinator.decisive_value());
    let Some(decisive) = decisive.filter(|_| is_test && send.key.is_none()) else {
        return;
    };
    let literal = Expr::Literal(Lit::Bool(LitBool::new(decisive, Span::mixed_site())));
    let condition = std::mem::replace(&mut send.value, literal).peel().clone();
    let block = |stmts| Block {
        brace: Default::default(),
        stmts,
    };
    let sends = block(vec![Stmt::Expr(expr.take(), Some(Default::default()))]);
    let (then, otherwise) = match decisive {
        true => (sends, block(Vec::new())),
        false => (block(Vec::new()), sends),
    };
    *expr = Expr::If(Box::new(If {
        keyword: Default::default(),
        condition,
        then,
        otherwise: Some((Default::default(), Expr::Block(otherwise))),
    }));
}
