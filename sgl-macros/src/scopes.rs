//! Names, and what brings them into scope.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Macro, Pat, Type};

/// A variable's name. Those that a `macro_rules!` made differ from the caller's, however spelt.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    hygiene: String,
}

impl Name {
    pub fn of(ident: &Ident) -> Self {
        // Stable Rust shows a span's hygiene only in its `Debug` form.
        Self {
            text: ident.unraw().to_string(),
            hygiene: format!("{:?}", Span::call_site().resolved_at(ident.span())),
        }
    }
}

pub struct Scopes<Role>(Vec<(Name, Role)>);

impl<Role> Default for Scopes<Role> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Role> Scopes<Role> {
    pub fn bind(&mut self, ident: &Ident, role: Role) {
        self.0.push((Name::of(ident), role));
    }

    /// How many names are bound.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn leave_to(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    pub fn get(&self, ident: &Ident) -> Option<&Role> {
        let name = Name::of(ident);
        self.0
            .iter()
            .rev()
            .find(|(bound, _)| *bound == name)
            .map(|(_, role)| role)
    }

    /// Whether any variable is spelt like `ident`, whatever its hygiene.
    pub fn has_lookalike(&self, ident: &Ident) -> bool {
        self.0.iter().any(|(bound, _)| ident.unraw() == bound.text)
    }
}

/// A name that a pattern binds.
pub struct Bound {
    pub ident: Ident,
    pub is_doubtful: bool,
}

pub fn bound_by(pattern: &Pat) -> Vec<Bound> {
    struct Finder(Vec<Bound>);
    impl VisitMut for Finder {
        fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
            if pattern.ident != "None" {
                let is_doubtful = pattern
                    .ident
                    .unraw()
                    .to_string()
                    .starts_with(char::is_uppercase);
                self.0.push(Bound {
                    ident: pattern.ident.clone(),
                    is_doubtful,
                });
            }
            visit_mut::visit_pat_ident_mut(self, pattern);
        }
        fn visit_macro_mut(&mut self, call: &mut Macro) {
            self.0.extend(
                words_in(call.tokens.clone())
                    .into_iter()
                    .map(|ident| Bound {
                        ident,
                        is_doubtful: true,
                    }),
            );
        }
        fn visit_expr_mut(&mut self, _: &mut Expr) {}
        fn visit_type_mut(&mut self, _: &mut Type) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat_mut(&mut pattern.clone());
    finder.0
}

pub fn names_bound_by(pattern: &Pat) -> Vec<Ident> {
    bound_by(pattern)
        .into_iter()
        .map(|bound| bound.ident)
        .collect()
}

/// Everything in a macro's arguments that could be a variable, also inside format strings.
pub fn words_in(tokens: TokenStream) -> Vec<Ident> {
    let (mut words, mut dots) = (Vec::new(), 0);
    for token in tokens {
        match &token {
            TokenTree::Ident(word) if dots != 1 => words.push(word.clone()),
            TokenTree::Group(group) => words.extend(words_in(group.stream())),
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                let holes = text
                    .split('{')
                    .skip(1)
                    .filter_map(|rest| rest.split('}').next());
                let names = holes.flat_map(|hole| {
                    hole.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                });
                words.extend(
                    names
                        .filter_map(|name| syn::parse_str::<Ident>(name).ok())
                        .map(|mut word| {
                            word.set_span(literal.span());
                            word
                        }),
                );
            }
            _ => {}
        }
        dots = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.') {
            dots + 1
        } else {
            0
        };
    }
    words
}

/// Whether a macro is one of the standard library's, which neither bind names nor jump.
pub fn is_familiar(call: &Macro) -> bool {
    const FAMILIAR: &str = "assert assert_eq assert_ne cfg dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln format matches panic print println todo unimplemented unreachable vec";
    call.path
        .segments
        .last()
        .is_some_and(|last| FAMILIAR.split(' ').any(|name| last.ident == name))
}

pub fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

/// Whether `word` stands for `self` or `world`.
pub fn is_ours(word: &Ident) -> bool {
    word.to_string().starts_with("__sgl_")
}
