//! What the runtime is told about a script. Its `Outline` explains the fields.

use proc_macro2::TokenStream;
use quote::quote;

use crate::names::Runtime;

/// Counts for the part of a body that has been lowered so far.
#[derive(Default)]
pub(super) struct Outline {
    pub loops: u32,
    pub planned_loops: u32,
    pub certain_loops: u32,
    pub calls: u32,
    pub nested_loops: u32,
    pub sends_to_others: u32,
}

impl Outline {
    /// The position of the next loop or `do` among all of them.
    pub fn next_order(&self) -> u32 {
        self.loops + self.calls
    }

    pub fn emit(&self, runtime: &Runtime) -> TokenStream {
        let Self {
            loops,
            planned_loops,
            certain_loops,
            calls,
            ..
        } = self;
        let nesting = match self.nested_loops {
            0 => quote!(Flat),
            _ => quote!(Nested),
        };
        let sends = match self.sends_to_others + calls {
            0 => quote!(OnlySelf),
            _ => quote!(Anyone),
        };
        quote! {
            #runtime::Outline {
                loops: #loops,
                planned_loops: #planned_loops,
                certain_loops: #certain_loops,
                calls: #calls,
                nesting: #runtime::Nesting::#nesting,
                sends: #runtime::SendTargets::#sends,
            }
        }
    }
}
