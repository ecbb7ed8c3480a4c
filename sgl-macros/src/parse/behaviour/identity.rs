//! Names the variants of a behaviour's enum, which is how a save tells its waits apart.
//!
//! A wait without a name is known by its number and a hash of the whole body. So after an edit it is
//! a variant that the enum no longer has, and never another wait. Saves depend on all of this file.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use syn::Lit;

use crate::errors::Errors;
use crate::tokens::{is_punct, is_word};

pub(super) struct Namer {
    body: u64,
    waits: usize,
    laps: usize,
    given: Vec<Ident>,
}

impl Namer {
    pub fn new(body: &Group) -> Self {
        let mut hash = 0xcbf2_9ce4_8422_2325;
        hash_tokens(body.stream(), &mut hash);
        Self {
            body: hash,
            waits: 0,
            laps: 0,
            given: Vec::new(),
        }
    }

    /// The variant of the next wait in the body.
    pub fn wait(&mut self, given: Option<Ident>, errors: &mut Errors) -> Ident {
        self.waits += 1;
        match given {
            Some(name) if name == "Done" || name == "Self" => {
                errors.on(
                    &name,
                    format!(
                        "a wait cannot be named `{name}`, as that name is taken; choose another"
                    ),
                );
            }
            Some(name) if self.given.contains(&name) => {
                errors.on(&name, format!("two waits are named `{name}`, and a save could not tell them apart; give this one another name"));
            }
            Some(name) => {
                self.given.push(name.clone());
                return name;
            }
            None => {}
        }
        self.numbered("Wait", self.waits)
    }

    /// The variant of the wait that the next `loop` or `while` implies.
    pub fn lap(&mut self) -> Ident {
        self.laps += 1;
        self.numbered("Lap", self.laps)
    }

    fn numbered(&self, kind: &str, number: usize) -> Ident {
        let name = format!("_{kind}{number}x{:016x}", self.body);
        Ident::new(&name, Span::call_site())
    }
}

/// FNV-1a. It leaves out what a formatter may add, remove or reorder: brackets, separators,
/// attributes and imports.
fn hash_tokens(tokens: TokenStream, hash: &mut u64) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let text = match &token {
            TokenTree::Group(group) => {
                hash_tokens(group.stream(), hash);
                continue;
            }
            _ if is_punct(Some(&token), '#') => {
                tokens.find(|token| matches!(token, TokenTree::Group(_)));
                continue;
            }
            _ if is_word(Some(&token), "use") => {
                tokens.find(|token| is_punct(Some(token), ';'));
                continue;
            }
            TokenTree::Punct(punct) if ",;|".contains(punct.as_char()) => continue,
            TokenTree::Punct(punct) => punct.as_char().to_string(),
            TokenTree::Ident(word) => word.to_string(),
            TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                Lit::Str(text) => text.value(),
                _ => literal.to_string(),
            },
        };
        for byte in text.bytes().chain([0]) {
            *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
