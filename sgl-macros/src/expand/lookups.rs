//! Moves the lookups that all entities of an update share out of the loop over them. The compiler
//! cannot, and would then not vectorise that loop.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::analyse::{Fact, Facts};
use crate::names::{generated_at, local_at};
use crate::tree::{Block, Expr, Origin, WorldPart};

/// Returns the statements that go before the loop.
pub(super) fn hoist(block: &mut Block) -> TokenStream {
    let mut hoisted = Vec::new();
    if !Facts::of_block(block).has(Fact::DefiesCopying) {
        (block.children_mut().into_iter()).for_each(|it| visit(it, &mut hoisted));
    }
    hoisted.into_iter().collect()
}

fn visit(expr: &mut Expr, hoisted: &mut Vec<TokenStream>) {
    (expr.children_mut().into_iter()).for_each(|child| visit(child, hoisted));
    let Expr::MethodCall(call) = expr else { return };
    let world = &call.receiver;
    if !(world.as_name()).is_some_and(|name| name.is_world(WorldPart::Reader)) {
        return;
    }
    let span = generated_at(call.method.span());
    let found = local_at(&format!("__sgl_found{}", hoisted.len()), span);
    let is_parameter = |argument: &Expr| {
        let name = argument.as_name().filter(|name| !name.follows_macro);
        name.is_some_and(|name| matches!(name.origin(), Some(Origin::Parameter)))
    };
    let (lookup, result) = if call.method == "single" && call.args.is_empty() {
        let entity = &call.turbofish;
        (
            quote_spanned!(span=> #world.find_single #entity()),
            quote_spanned!(span=> #world.single_from(#found)),
        )
    } else if call.method == "get" && call.args.iter().all(is_parameter) {
        (quote!(#expr), quote!(#found))
    } else {
        return;
    };
    hoisted.push(quote!(let #found = #lookup;));
    *expr = Expr::Verbatim(result);
}
