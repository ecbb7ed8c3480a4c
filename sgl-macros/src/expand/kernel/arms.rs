//! Turns a `match` on fields into tests of bits.
//!
//! The compiler makes a jump or a table of a `match`, and vectorises neither. So each entity works out
//! which patterns it fits when it is copied, and the kernel only looks at the result.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Pat;

use crate::tokens::{has_attributes, words_in};
use crate::tree::{Arm, Block, Expr, Match, Matches, Pattern, Stmt};

/// A `match` whose patterns bind nothing. Each alternative of an arm has a bit.
pub(super) struct Arms<'a> {
    /// What is matched: the value, or each part of a tuple.
    pub subjects: Vec<&'a Expr>,
    /// For each bit, a pattern for each subject.
    alternatives: Vec<Vec<&'a Pat>>,
    /// The bits of each arm but the last, which takes all that is left.
    pub masks: Vec<u32>,
}

impl<'a> Arms<'a> {
    pub fn of(choice: &'a Match) -> Option<Self> {
        let (last, others) = choice.arms.split_last()?;
        if last.guard.is_some() || others.is_empty() || !choice.arms.iter().all(is_plain) {
            return None;
        }
        let is_tuple = matches!(choice.value, Expr::Tuple(..));
        let mut this = Self {
            subjects: match is_tuple {
                true => choice.value.children(),
                false => vec![&choice.value],
            },
            alternatives: Vec::new(),
            masks: Vec::new(),
        };
        for arm in others {
            let first = this.alternatives.len() as u32;
            match &arm.pattern.syntax {
                whole if !is_tuple => this.alternatives.push(vec![whole]),
                Pat::Or(any) => (any.cases.iter()).try_for_each(|it| this.add_tuple(it))?,
                whole => this.add_tuple(whole)?,
            }
            let end = 1_u32.checked_shl(this.alternatives.len() as u32)?;
            this.masks.push(end - (1 << first));
        }
        Some(this)
    }

    fn add_tuple(&mut self, pattern: &'a Pat) -> Option<()> {
        let Pat::Tuple(tuple) = pattern else {
            return None;
        };
        let has_rest = tuple.elems.iter().any(|it| matches!(it, Pat::Rest(_)));
        (!has_rest && tuple.elems.len() == self.subjects.len())
            .then(|| self.alternatives.push(tuple.elems.iter().collect()))
    }

    /// An expression for the bits of the alternatives that the subject with this number fits.
    pub fn bits_of(&self, number: usize) -> TokenStream {
        let subject = self.subjects[number];
        let bits = self.alternatives.iter().enumerate().map(|(at, patterns)| {
            let (pattern, bit) = (patterns[number], 1_u32 << at);
            quote!((match #subject { #pattern => #bit, _ => 0 }))
        });
        quote!(#(#bits)|*)
    }
}

/// The `match` that a `matches!` stands for.
pub(super) fn as_match(test: &Matches) -> Match {
    let arm = |pattern, guard, value: bool| Arm {
        attributes: Vec::new(),
        pattern,
        guard,
        arrow: Default::default(),
        body: Expr::Verbatim(quote!(#value)),
        comma: Some(Default::default()),
    };
    let rest = Pattern {
        syntax: Pat::Verbatim(quote!(_)),
        variables: Vec::new(),
        doubtful: Vec::new(),
    };
    Match {
        keyword: Default::default(),
        value: test.value.clone(),
        brace: Default::default(),
        arms: vec![
            arm(test.pattern.clone(), test.guard.clone(), true),
            arm(rest, None, false),
        ],
    }
}

/// Whether the arm binds nothing, and its pattern means the same outside it.
fn is_plain(arm: &Arm) -> bool {
    let (pattern, guard, body) = (&arm.pattern, arm.guard.as_ref().map(|it| &it.1), &arm.body);
    // A capitalised name is nearly always a variant, but that is only sure if nothing uses it.
    let is_used = |name| words_in(quote!(#guard #body)).contains(name);
    pattern.variables.is_empty()
        && !pattern.has_macros()
        && !pattern.doubtful.iter().any(is_used)
        && !guard.is_some_and(Expr::has_let)
}

/// Whether a pattern can leave `body`. It may name an item in there, or be under a `cfg` or an `allow`.
pub(super) fn can_leave(body: &Block) -> bool {
    !has_items(body) && !has_attributes(body.to_token_stream())
}

fn has_items(body: &Block) -> bool {
    let declares = |block: &Block| block.stmts.iter().any(Stmt::is_item);
    let has_one = |expr: &Expr| expr.contains(|it| it.blocks().into_iter().any(declares));
    declares(body) || body.children().into_iter().any(has_one)
}
