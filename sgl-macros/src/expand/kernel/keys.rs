//! Lets a kernel skip the comparisons of keys and labels that its index has already made.

use std::ptr;

use quote::quote;
use syn::BinOp;

use crate::expand::shapes::KeyTest;
use crate::names::local;
use crate::tree::{Binary, Block, Expr};

/// The kernel's parameter that says whether its candidates have passed them.
pub(super) const PARAMETER: &str = "__sgl_key_tests";

/// Has a `copy` of `body` heed that parameter. Returns whether any of `tests` stands in the body itself.
pub(super) fn make_skippable(body: &Block, copy: &mut Block, tests: &[KeyTest<'_>]) -> bool {
    guard_all(body.children(), copy.children_mut(), tests)
}

/// A test is known by its address, so the originals are walked beside their copies.
fn guard_all(originals: Vec<&Expr>, copies: Vec<&mut Expr>, tests: &[KeyTest<'_>]) -> bool {
    let mut has_any = false;
    for (original, copy) in originals.into_iter().zip(copies) {
        let Some(test) = tests.iter().find(|it| ptr::eq(it.comparison, original)) else {
            has_any |= guard_all(original.children(), copy.children_mut(), tests);
            continue;
        };
        let parameter = local(PARAMETER);
        let (left, op) = match test.holds {
            true => (
                quote!(#parameter.are_passed()),
                BinOp::Or(Default::default()),
            ),
            false => (
                quote!(!#parameter.are_passed()),
                BinOp::And(Default::default()),
            ),
        };
        let (left, right) = (Expr::Verbatim(left), copy.take());
        *copy = Expr::Binary(Box::new(Binary { left, op, right })).grouped();
        has_any = true;
    }
    has_any
}
