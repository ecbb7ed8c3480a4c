//! Resolves each name to its declaration.
//!
//! A variable that a `macro_rules!` declares differs from its caller's variable of the same name.
//! Stable Rust does not show that hygiene to a procedural macro, so it is predicted from where each
//! token was written, and recorded as an [`Assumption`] for the compiler to confirm.

use std::rc::Rc;

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Macro, Pat, Type};

use super::location::Author;
use super::macros::identifiers_in;
use crate::names;
use crate::tree::{Assumption, Meaning, Name, Origin, Pattern, Variable, VariableId, WorldPart};

enum Entry {
    Declaration {
        ident: Ident,
        text: String,
        author: Author,
        meaning: Meaning,
    },
    /// An opaque macro that ran as a statement.
    Macro,
}

#[derive(Default)]
pub struct Scopes {
    entries: Vec<Entry>,
    next_id: u32,
    /// How many loops are around the code at hand.
    pub depth: usize,
    pub assumptions: Vec<Assumption>,
}

impl Scopes {
    /// The present state, for [`Self::leave_to`].
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    pub fn leave_to(&mut self, mark: usize) {
        self.entries.truncate(mark);
    }

    pub fn note_opaque_macro(&mut self) {
        self.entries.push(Entry::Macro);
    }

    pub fn declare_as(&mut self, ident: &Ident, meaning: Meaning) {
        self.entries.push(Entry::Declaration {
            ident: ident.clone(),
            text: ident.unraw().to_string(),
            author: Author::of(ident.span()),
            meaning,
        });
    }

    pub fn declare(&mut self, ident: &Ident, origin: Origin) -> Rc<Variable> {
        self.next_id += 1;
        let variable = Rc::new(Variable {
            id: VariableId(self.next_id),
            ident: ident.clone(),
            origin,
            depth: self.depth,
        });
        self.declare_as(ident, Meaning::Variable(Rc::clone(&variable)));
        variable
    }

    pub fn declare_pattern(&mut self, mut syntax: Pat, origin: impl Fn() -> Origin) -> Pattern {
        let mut names = PatternNames::default();
        names.visit_pat_mut(&mut syntax);
        let variables = (names.variables.iter())
            .map(|ident| self.declare(ident, origin()))
            .collect();
        for ident in &names.doubtful {
            self.declare_as(ident, Meaning::Unknown);
        }
        Pattern {
            syntax,
            variables,
            doubtful: names.doubtful,
        }
    }

    pub fn resolve(&mut self, ident: Ident) -> Name {
        let text = ident.unraw().to_string();
        let mut follows_macro = false;
        let meaning = match text.as_str() {
            names::SELF => Meaning::Asker,
            names::WORLD => Meaning::World(WorldPart::Reader),
            names::CX => Meaning::World(WorldPart::Output),
            names::DRAWS => Meaning::World(WorldPart::Draws),
            _ => self.look_up(&ident, &text, &mut follows_macro),
        };
        Name {
            ident,
            meaning,
            follows_macro,
        }
    }

    fn look_up(&mut self, used: &Ident, spelling: &str, follows_macro: &mut bool) -> Meaning {
        let mut namesakes = Vec::new();
        let mut macros_passed = false;
        for entry in self.entries.iter().rev() {
            match entry {
                Entry::Macro => macros_passed = true,
                Entry::Declaration {
                    ident,
                    text,
                    author,
                    meaning,
                } if text == spelling => namesakes.push((ident, *author, meaning, macros_passed)),
                Entry::Declaration { .. } => {}
            }
        }
        if namesakes.is_empty() {
            *follows_macro = macros_passed;
            return Meaning::Item;
        }
        let user = Author::of(used.span());
        // Items have no hygiene.
        let chosen = namesakes.iter().position(|&(_, author, meaning, _)| {
            author == user || matches!(meaning, Meaning::Item)
        });
        let Some(chosen) = chosen else {
            return Meaning::Unknown;
        };
        if namesakes.len() > 1 || user != Author::Invocation {
            for (at, &(declared, _, meaning, _)) in namesakes.iter().enumerate().take(chosen + 1) {
                if let Meaning::Variable(_) = meaning {
                    self.assumptions.push(Assumption {
                        declared: declared.clone(),
                        used: used.clone(),
                        is_same: at == chosen,
                    });
                }
            }
        }
        let (_, _, meaning, macros_passed) = namesakes[chosen];
        *follows_macro = macros_passed;
        meaning.clone()
    }
}

/// The variables that `pattern` is sure to declare.
pub fn variables_of(pattern: &mut Pat) -> Vec<Ident> {
    let mut names = PatternNames::default();
    names.visit_pat_mut(pattern);
    names.variables
}

#[derive(Default)]
struct PatternNames {
    variables: Vec<Ident>,
    doubtful: Vec<Ident>,
}

impl VisitMut for PatternNames {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        let ident = &pattern.ident;
        if !ident.unraw().to_string().starts_with(char::is_uppercase) {
            self.variables.push(ident.clone());
        } else if ident != "None" {
            self.doubtful.push(ident.clone());
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    /// All alternatives bind the same variables.
    fn visit_pat_or_mut(&mut self, pattern: &mut syn::PatOr) {
        let mut cases = pattern.cases.iter_mut();
        cases
            .next()
            .into_iter()
            .for_each(|first| self.visit_pat_mut(first));
        let bound = self.variables.len();
        cases.for_each(|case| self.visit_pat_mut(case));
        self.variables.truncate(bound);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.doubtful.extend(identifiers_in(call.tokens.clone()));
    }

    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}
}
