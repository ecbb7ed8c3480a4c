//! What stands between `accum` and `over`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Token;
use syn::parse::{ParseStream, Parser};

use crate::combinator::Combinator;
use crate::errors::closest;
use crate::tree::Accumulator;

/// `last` is where to report that something is missing at the end.
pub fn parse_all(tokens: TokenStream, last: Span) -> syn::Result<Vec<Accumulator>> {
    let one = |input: ParseStream<'_>| {
        let name: Ident = input.parse()?;
        let ty = input
            .parse::<Option<Token![:]>>()?
            .map(|_| input.parse())
            .transpose()?;
        if input
            .cursor()
            .ident()
            .is_none_or(|(word, _)| word != "with")
        {
            let message = format!(
                "`{name}` needs a combinator, which says how its values become one; write `{name} with sum`, say"
            );
            return Err(slip(input, "with").unwrap_or(syn::Error::new(name.span(), message)));
        }
        input.parse::<Ident>()?;
        if input.is_empty() {
            return Err(syn::Error::new(
                last,
                "expected a combinator after `with`, such as `sum`, `avg` or `argmin`",
            ));
        }
        let combinator: Combinator = input.parse()?;
        if let Some(ty) = &ty {
            combinator.check_declared(&name, ty)?;
        }
        Ok(Accumulator {
            name,
            ty,
            combinator,
        })
    };
    let all = |input: ParseStream<'_>| {
        let mut accumulators = vec![one(input)?];
        while !input.is_empty() {
            input.parse::<Token![,]>().map_err(|error| {
                let message = "expected `over`, or a comma and another accumulator";
                slip(input, "over").unwrap_or(syn::Error::new(error.span(), message))
            })?;
            if !input.is_empty() {
                accumulators.push(one(input)?);
            }
        }
        Ok(accumulators)
    };
    all.parse2(tokens)
}

/// The error for a next word that is a misspelt `keyword`.
fn slip(input: ParseStream<'_>, keyword: &str) -> Option<syn::Error> {
    let (word, _) = input.cursor().ident()?;
    closest(&word.to_string(), &[keyword])?;
    let message = format!("there is no keyword `{word}`; did you mean `{keyword}`?");
    Some(syn::Error::new(word.span(), message))
}
