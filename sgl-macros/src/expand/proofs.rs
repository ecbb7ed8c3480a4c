//! Has the compiler prove what the analysis could only predict. The runtime's `query::proofs` has
//! the other half of each proof. Where one fails, the loop scans.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::names::{Runtime, local};
use crate::tree::{Assumption, Name, Origin, Variable};

/// The name and the definition of a constant that says whether all `assumptions` hold.
pub(super) fn resolution(assumptions: &[Assumption]) -> Option<(Ident, TokenStream)> {
    let name = local("__SGL_NAMES_ARE_RESOLVED");
    // The second `let` hides the first exactly if the two are one variable.
    let checks = assumptions.iter().map(|assumption| {
        let Assumption {
            declared,
            used,
            is_same,
        } = assumption;
        let (first, second) = (!is_same, is_same);
        quote!({ let #declared = #first; let _ = #declared; let #used = #second; let _ = #used; #declared })
    });
    let holds = local("__sgl_holds");
    let constant = quote! {
        const #name: ::core::primitive::bool = {
            let #holds = true;
            #(let #holds = #holds & #checks;)*
            #holds
        };
    };
    (!assumptions.is_empty()).then_some((name, constant))
}

/// The local that carries the type of `variable` from the body to its replays.
pub(super) fn witness(variable: &Variable) -> Ident {
    local(&format!("__sgl_witness{}", variable.id.0))
}

/// Also drops the repeats among `variables`.
pub(super) fn declare_witnesses(variables: &mut Vec<&Variable>, runtime: &Runtime) -> TokenStream {
    variables.sort_by_key(|variable| variable.id);
    variables.dedup_by_key(|variable| variable.id);
    let witnesses = variables.iter().map(|variable| witness(variable));
    quote!(#(let #witnesses = #runtime::Witness::NEW;)*)
}

/// Gives `variable` the type that its witness has seen, or else shows the witness its type.
pub(super) fn show_witness(variable: &Variable, runtime: &Runtime) -> TokenStream {
    let name = &variable.ident;
    let reference = match variable.origin {
        // Each copy of a closure has a type of its own, so its witness stands for what it gives.
        Origin::Closure { parameters } => {
            let arguments = std::iter::repeat_n(quote!(#runtime::stop()()), parameters);
            quote!(&#name(#(#arguments),*))
        }
        _ => quote!(&#name),
    };
    agree(&witness(variable), reference, runtime)
}

/// Gives `witness` and what `reference` points to one type, if they can have it.
pub(super) fn agree(witness: &Ident, reference: TokenStream, runtime: &Runtime) -> TokenStream {
    only_for_types(
        quote!((&&#runtime::Witnesses(#witness, #runtime::Witness::of(#reference))).__sgl_agree();),
        runtime,
    )
}

/// Statements that are type-checked, but neither run nor borrow-checked.
pub(super) fn only_for_types(statements: TokenStream, runtime: &Runtime) -> TokenStream {
    let stop = local("__sgl_stop");
    quote!(if false {
        let #stop = #runtime::stop();
        #stop();
        { #statements }
        #runtime::never_returns(#stop);
    })
}

/// A value whose type says whether threads can share `names`.
pub(super) fn shareability(names: &[&Name], runtime: &Runtime) -> TokenStream {
    let idents = names.iter().map(|name| &name.ident);
    quote!((&&#runtime::Witness::of(&(#(&#idents,)*))).__sgl_shareability())
}

/// The variables that some closures are expected to capture.
pub(super) struct Captures(pub Vec<Ident>);

impl Captures {
    /// Starts each of those closures. It makes them capture all of these, whole and by reference.
    pub fn pin(&self) -> TokenStream {
        let idents = &self.0;
        quote!(let _ = (#(&#idents,)*);)
    }

    /// Whether `closure` captures nothing more.
    pub fn are_all_of(&self, closure: &Ident) -> TokenStream {
        let pin = self.pin();
        quote!(::core::mem::size_of_val(&#closure) == ::core::mem::size_of_val(&|| { #pin }))
    }
}

/// `names` without repeats of one variable.
pub(super) fn distinct<'a>(names: impl IntoIterator<Item = &'a Name>) -> Vec<&'a Name> {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by_key(|name| name.variable().map(|it| it.id));
    names.dedup_by_key(|name| name.variable().map(|it| it.id));
    names
}
