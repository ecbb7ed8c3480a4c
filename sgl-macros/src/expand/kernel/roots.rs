//! Finds comparisons of a square root with a fixed limit, which a kernel can make without the root.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Lit};

use crate::analyse::{Depends, Flow};
use crate::tree::{Binary, Expr, Name};

/// How many `let`s an operand is followed through. Each may double its size.
const MOST_LETS: usize = 4;

pub(super) struct RootTest<'a> {
    /// The runtime's type that takes the `operands`.
    pub root: TokenStream,
    /// They read no variable of the loop's body, and so mean the same anywhere in it.
    pub operands: Vec<Expr>,
    /// Where the root has to be from the limit, as a variant of the runtime's `Side`.
    pub side: TokenStream,
    pub limit: &'a Expr,
}

pub(super) fn recognise<'a>(flow: &Flow<'_>, comparison: &'a Binary) -> Option<RootTest<'a>> {
    let Binary { left, op, right } = comparison;
    let (side, mirrored) = match op {
        BinOp::Lt(_) => (quote!(Below), quote!(Above)),
        BinOp::Le(_) => (quote!(AtMost), quote!(AtLeast)),
        BinOp::Ge(_) => (quote!(AtLeast), quote!(AtMost)),
        BinOp::Gt(_) => (quote!(Above), quote!(Below)),
        _ => return None,
    };
    test(flow, left, side, right).or_else(|| test(flow, right, mirrored, left))
}

fn test<'a>(
    flow: &Flow<'_>,
    value: &Expr,
    side: TokenStream,
    limit: &'a Expr,
) -> Option<RootTest<'a>> {
    let value = value
        .as_name()
        .map_or(Some(value), |it| flow.value_of(it))?;
    let Expr::MethodCall(call) = value.peel() else {
        return None;
    };
    let root = match (&*call.method.to_string(), call.args.len(), &call.turbofish) {
        ("distance", 1, None) => quote!(DistanceOf),
        ("length", 0, None) => quote!(LengthOf),
        ("sqrt", 0, None) => quote!(SqrtOf),
        _ => return None,
    };
    let operands = [&call.receiver].into_iter().chain(&call.args);
    let operands: Option<_> = operands
        .map(|it| spelt_out(flow, it, MOST_LETS).filter(can_be_borrowed))
        .collect();
    (is_fixed(flow, limit) && can_be_borrowed(limit)).then_some(RootTest {
        root,
        operands: operands?,
        side,
        limit,
    })
}

/// A field may lie in a packed struct. Only that of a variable or of `self` is sure to be copied first.
fn can_be_borrowed(operand: &Expr) -> bool {
    let is_copied = |name: &Name| name.variable().is_some() || name.is_asker();
    !matches!(operand.peel(), Expr::Field(it) if !it.base.as_name().is_some_and(is_copied))
}

fn is_arithmetic(binary: &Binary) -> bool {
    use BinOp::{Add, Div, Mul, Sub};
    matches!(binary.op, Add(_) | Sub(_) | Mul(_) | Div(_))
}

fn is_from_outside(flow: &Flow<'_>, name: &Name) -> bool {
    !name.follows_macro && name.variable().is_none_or(|it| !flow.source.declares(it))
}

/// `expr` without the body's variables, if it is arithmetic on what a kernel copies. A second copy of
/// that moves nothing, and has the same type.
fn spelt_out(flow: &Flow<'_>, expr: &Expr, lets: usize) -> Option<Expr> {
    let is_outer = |name: &Name| name.variable().is_some() && is_from_outside(flow, name);
    match expr.peel() {
        Expr::Name(name) if is_outer(name) => Some(expr.clone()),
        Expr::Name(name) => spelt_out(flow, flow.value_of(name)?, lets.checked_sub(1)?),
        Expr::Field(_) => {
            let root = expr.root()?;
            let is_entity = root.is_asker() || flow.source.pattern.declares(root);
            (is_entity || is_outer(root)).then(|| expr.clone())
        }
        Expr::Binary(binary) if is_arithmetic(binary) => {
            let [left, right] = [&binary.left, &binary.right].map(|it| spelt_out(flow, it, lets));
            let (left, op, right) = (left?, binary.op, right?);
            Some(Expr::Binary(Box::new(Binary { left, op, right })).grouped())
        }
        _ => None,
    }
}

/// Whether `limit` is the same for all pairs, and can be written twice. The compiler does not always
/// take the squaring of an asker's own limit out of the loop, and that costs more than the root.
fn is_fixed(flow: &Flow<'_>, limit: &Expr) -> bool {
    match limit.peel() {
        // Written a second time, an integer would default to `i32` and might not fit. `5f32` is a float.
        Expr::Literal(Lit::Int(literal)) => literal.suffix().starts_with('f'),
        Expr::Literal(literal) => matches!(literal, Lit::Float(_)),
        Expr::Binary(it) => {
            is_arithmetic(it) && is_fixed(flow, &it.left) && is_fixed(flow, &it.right)
        }
        other => other.root().is_some_and(|name| {
            is_from_outside(flow, name) && flow.roles.depends(name) == Depends::Nothing
        }),
    }
}
