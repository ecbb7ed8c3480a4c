//! Turns a behaviour into an ordinary script, before names are resolved and loops are analysed.
//!
//! [`flow`] lays the body out as blocks of steps. [`machine`] cuts those into segments at the waits,
//! and writes the script that picks a segment by the entity's progress. [`whole`] writes the body
//! uncut, which is what is checked and what an editor sees.

mod exits;
mod flow;
mod identity;
mod leaves;
mod locals;
mod machine;
mod segment;
pub(super) mod waits;
mod whole;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::Token;
use syn::parse::{ParseStream, Parser};

use self::flow::Flow;
use self::machine::Machine;
use crate::errors::Errors;
use crate::names::Runtime;
use crate::tokens::is_word;
use crate::tree::Behaviour;

pub(super) use self::locals::report_lost;

/// Labels a block that one entity may run several times in a tick, as it would a loop's body.
pub(super) const REPEATS: &str = "__sgl_repeats";

/// Takes `in field: Progress` off the end of a header.
pub(super) fn header(rest: TokenStream, name: &Ident) -> (TokenStream, syn::Result<Behaviour>) {
    let tokens: Vec<TokenTree> = rest.into_iter().collect();
    let keyword = (tokens.iter()).position(|token| is_word(Some(token), "in"));
    let (before, after) = tokens.split_at(keyword.unwrap_or(tokens.len()));
    let clause = |input: ParseStream<'_>| {
        input.parse::<Token![in]>()?;
        let field = input.parse()?;
        input.parse::<Token![:]>()?;
        Ok(Behaviour {
            field,
            progress: input.parse()?,
            waits: Vec::new(),
            machine: None,
        })
    };
    let behaviour = clause.parse2(after.iter().cloned().collect()).map_err(|_| {
        let message = format!(
            "`{name}` needs a state field to keep its progress in, and a name for that field's type; end the header with both, as in `for Boss in plan: Fight`"
        );
        syn::Error::new(after.first().map_or(name.span(), TokenTree::span), message)
    });
    (before.iter().cloned().collect(), behaviour)
}

/// A behaviour's body, in two forms.
pub(super) struct Lowered {
    pub whole: syn::Result<syn::Block>,
    pub machine: syn::Result<syn::Block>,
}

/// `block` is `written`, with markers for sgl's statements. Fills in the waits of `behaviour`.
pub(super) fn lower(
    behaviour: &mut Behaviour,
    (written, block): (&Group, syn::Block),
    asker: &Ident,
    runtime: &Runtime,
    errors: &mut Errors,
) -> Lowered {
    let flow = Flow::of(block, identity::Namer::new(written), errors);
    let (machine, waits) = Machine::new(&flow, behaviour, runtime).emit(asker);
    behaviour.waits = waits;
    Lowered {
        whole: syn::parse2(whole::emit(&flow, runtime)),
        machine: syn::parse2(machine),
    }
}
