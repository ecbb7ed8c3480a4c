//! Turns `seen <- test`, for an accumulator with `any` or `all`, into `if test { seen <- true }`.

use std::ptr;

use proc_macro2::Span;
use syn::{Lit, LitBool};

use crate::analyse::flow::Output;
use crate::analyse::{Depends, Facts, Flow, Located, Roles, vocabulary};
use crate::tree::{Block, Expr, If, Loop, Send, Stmt};

/// A send of a test, and the value of that test which decides its accumulator.
struct SentTest {
    send: *const Send,
    decisive: bool,
}

pub(super) fn make_conditions(source: &mut Loop, roles: &Roles) {
    let flow = Flow::of(source, &Facts::of_block(&source.body), roles);
    let tests = Vec::from_iter(flow.outputs.iter().filter_map(|it| sent_test(&flow, it)));
    (source.body.children_mut().into_iter()).for_each(|it| replace(it, &tests));
}

/// A test of one entity stays a value, since that can be precombined.
fn sent_test<'a>(flow: &Flow<'a>, &Output { at, send }: &Output<'a>) -> Option<SentTest> {
    let send = send.filter(|it| it.key.is_none())?;
    let decisive = send.accumulator()?.combinator.decisive_value()?;
    let expr = &send.value;
    let is_test = Facts::of(expr).is_pure()
        && flow.depends(Located { expr, at }) == Depends::Both
        && !expr.contains(|it| it.is_struct_literal() || vocabulary::may_need_a_guard(it));
    is_test.then_some(SentTest { send, decisive })
}

fn replace(expr: &mut Expr, tests: &[SentTest]) {
    let Expr::Send(send) = expr else {
        return (expr.children_mut().into_iter()).for_each(|it| replace(it, tests));
    };
    let Some(&SentTest { decisive, .. }) = tests.iter().find(|it| ptr::eq(it.send, &**send)) else {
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
