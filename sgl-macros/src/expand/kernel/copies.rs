//! The list of what a kernel copies: of the two entities, and of the variables around its loop.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::names::{Runtime, list, local};
use crate::tree::VariableId;

/// Where a name from outside the body gets its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Asker,
    Element,
    Local,
    Constant,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Asker, Self::Element, Self::Local, Self::Constant];

    pub fn name(self) -> &'static str {
        match self {
            Self::Asker => "__sgl_of_asker",
            Self::Element => "__sgl_of_element",
            Self::Local => "__sgl_of_locals",
            Self::Constant => "__sgl_of_constants",
        }
    }

    /// The parameter of a kernel's closures that holds these copies.
    pub fn parameter(self) -> Ident {
        local(self.name())
    }
}

#[derive(Clone)]
struct Read {
    source: Source,
    root: Option<VariableId>,
    text: String,
    /// It may only be there because the loop's other kernel reads it.
    is_used: bool,
    expr: TokenStream,
}

/// What a kernel has to copy.
#[derive(Clone, Default)]
pub(super) struct Copies {
    reads: Vec<Read>,
    /// An operand for each compared value that may borrow. A lane can only hold it if it does not.
    pub orders: Vec<Ident>,
    /// Statements that the copying needs before it.
    pub preludes: Vec<TokenStream>,
    /// The values that those give a name: what each starts with, and its text.
    computed: Vec<(Option<VariableId>, String)>,
}

impl Copies {
    pub fn of(&self, source: Source) -> Vec<&TokenStream> {
        let reads = self.reads.iter().filter(|read| read.source == source);
        reads.map(|read| &read.expr).collect()
    }

    /// An expression for the list of locals.
    pub fn locals(&self, runtime: &Runtime) -> TokenStream {
        let locals = self.reads.iter().filter(|it| it.source == Source::Local);
        list(locals.map(|Read { expr, is_used, .. }| {
            let capture = quote!((&&#runtime::Capture(&#expr)).__sgl_local());
            if *is_used {
                capture
            } else {
                quote!(#runtime::Unread(#capture))
            }
        }))
    }

    /// What another kernel of the same loop starts with, so that one survey saves the locals of both.
    pub fn only_locals(&self) -> Self {
        let reads = self.reads.iter().filter(|it| it.source == Source::Local);
        Self {
            reads: reads
                .map(|it| Read {
                    is_used: false,
                    ..it.clone()
                })
                .collect(),
            orders: Vec::new(),
            ..self.clone()
        }
    }

    /// A tuple of what has been copied of an entity. The next body starts without any.
    pub fn take_fields(&mut self, source: Source) -> TokenStream {
        let reads = self.reads.extract_if(.., |read| read.source == source);
        let fields = reads.map(|read| read.expr);
        quote!((#(#fields,)* (),))
    }

    /// The variable that a prelude gives `value`, which starts with `root`.
    pub fn name_of(&mut self, root: Option<VariableId>, value: &TokenStream) -> Ident {
        let identity = (root, value.to_string());
        let known = self.computed.iter().position(|it| *it == identity);
        let name = local(&format!(
            "__sgl_computed{}",
            known.unwrap_or(self.computed.len())
        ));
        if known.is_none() {
            self.computed.push(identity);
            self.preludes.push(quote!(let #name = #value;));
        }
        name
    }

    /// The position of `expr` among the copies from `source`.
    pub fn number(&mut self, source: Source, root: Option<VariableId>, expr: TokenStream) -> usize {
        let text = expr.to_string();
        let mut same_source = self.reads.iter_mut().filter(|read| read.source == source);
        let known = same_source.position(|read| {
            let is_it = (read.root, &read.text) == (root, &text);
            read.is_used |= is_it;
            is_it
        });
        known.unwrap_or_else(|| {
            self.reads.push(Read {
                source,
                root,
                text,
                is_used: true,
                expr,
            });
            self.of(source).len() - 1
        })
    }
}
