//! Joins loops that follow each other and total the same pairs, so that those are found only once.

use std::collections::HashSet;
use std::rc::Rc;

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::token;

use super::sequel::may_jump;
use super::{Fact, Facts, Flow, Role, Roles};
use crate::combinator::Family;
use crate::names::generated_at;
use crate::tokens::words_in;
use crate::tree::{Assumption, Block, Body, Expr, If, Kind, Loop, Meaning, Source, Stmt, Variable};

/// More totals would not fit in registers, so that one loop would be no quicker than two.
const MOST_ACCUMULATORS: usize = 8;
/// What makes a loop's body, or the code between two loops, mean something else in another place.
const TIED_TO_ITS_PLACE: [Fact; 5] = [
    Fact::Searches,
    Fact::Returns,
    Fact::StandardMacros,
    Fact::OpaqueMacros,
    Fact::DefiesCopying,
];

pub fn fuse_loops(kind: Kind, body: &mut Body) {
    let fuser = Fuser {
        roles: Roles::of(kind, body),
        assumptions: &body.assumptions,
    };
    fuser.block(&mut body.block);
}

struct Fuser<'a> {
    roles: Roles,
    assumptions: &'a [Assumption],
}

/// The fingerprints of the conditions that guard one output.
type Guards = HashSet<u64>;

impl Fuser<'_> {
    fn block(&self, block: &mut Block) {
        let mut at = 0;
        while let Some((stmt, rest)) = block.stmts[at..].split_first_mut() {
            at += 1;
            let Stmt::Expr(Expr::Loop(first), _) = stmt else {
                (stmt.children_mut().into_iter()).for_each(|it| self.expr(it));
                continue;
            };
            if let Some(mut second) = first.second.take() {
                while let Some(taken) = self.absorb(first, &second.stmts) {
                    remove_loop(&mut second.stmts, taken);
                }
                self.block(&mut second);
                first.second = Some(second);
            } else if let Some(taken) = self.absorb(first, rest) {
                remove_loop(&mut block.stmts, at + taken);
                at -= 1;
            }
        }
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Block(block) => self.block(block),
            Expr::If(branch) => {
                self.block(&mut branch.then);
                (branch.otherwise.iter_mut()).for_each(|(_, it)| self.expr(it));
            }
            Expr::Match(choice) => (choice.arms.iter_mut()).for_each(|it| self.expr(&mut it.body)),
            _ => {}
        }
    }

    /// Adds the next loop among `stmts` to `first` if that is sound and pays, and returns its place.
    fn absorb(&self, first: &mut Loop, stmts: &[Stmt]) -> Option<usize> {
        let (at, later) = stmts.iter().enumerate().find_map(|(at, stmt)| match stmt {
            Stmt::Expr(Expr::Loop(later), _) => Some((at, &**later)),
            _ => None,
        })?;
        // Its results stay in scope to the end of the block, where they must not hide other names.
        let ends_with_block = later.second.is_none() || at + 1 == stmts.len();
        if !ends_with_block
            || stmts.iter().any(Stmt::is_item)
            || !self.can_join(first, later)
            || !self.can_move_before(later, &stmts[..at])
        {
            return None;
        }
        let later = &with_element_of(first, later)?;
        let fused = joined(first, later)?;
        let [of_first, of_later, of_both] = [&*first, later, &fused].map(|it| self.guards(it));
        let are_same_pairs =
            common_guards(&of_first).is_some_and(|it| Some(it) == common_guards(&of_later));
        // A `continue` in the first must not skip what the later one would have sent.
        (are_same_pairs && of_both == [of_first, of_later].concat()).then(|| {
            *first = fused;
            at
        })
    }

    /// For each output of `source`, in order.
    fn guards(&self, source: &Loop) -> Vec<Guards> {
        let flow = Flow::of(source, &Facts::of_block(&source.body), &self.roles);
        let of = |at| {
            let steps = flow.ancestors(at).map(|step| &flow.steps[step]);
            (steps
                .filter(|it| it.is_condition())
                .map(|it| it.fingerprint))
            .collect()
        };
        flow.outputs.iter().map(|output| of(output.at)).collect()
    }

    fn can_join(&self, first: &Loop, later: &Loop) -> bool {
        let header = |source: &Loop| match (&source.source, &source.pattern) {
            (Source::Entities(types), pattern) => Some(quote!(#pattern in #(#types),*).to_string()),
            (Source::Collection(_), _) => None,
        };
        // Inside a `macro_rules!`, two names that are spelt alike may be different variables.
        let is_in_doubt = |name: &Ident| self.assumptions.iter().any(|it| it.used == *name);
        let suits = |source: &Loop| {
            let facts = Facts::of_block(&source.body);
            only_totals(source, &facts) && !facts.free.iter().any(|it| is_in_doubt(&it.ident))
        };
        suits(first)
            && suits(later)
            && first.accumulators.len() + later.accumulators.len() <= MOST_ACCUMULATORS
            && header(first).is_some_and(|it| Some(it) == header(later))
            && first
                .pattern
                .as_variable()
                .is_some_and(|it| !is_in_doubt(&it.ident))
            && !reads_names_of(first, later)
            && !reads_names_of(later, first)
    }

    /// Whether `later` gives the same results, and `stmts` too, if it runs before them.
    fn can_move_before(&self, later: &Loop, stmts: &[Stmt]) -> bool {
        let (facts, words) = (Facts::of_statements(stmts), words_in(quote!(#(#stmts)*)));
        let only_reads_parameters = Facts::of_block(&later.body).free.iter().all(|name| {
            let is_own = name.variable().is_none_or(|it| later.declares(it));
            is_own
                || (self.roles.get(name) == Some(Role::Parameter) && !words.contains(&name.ident))
        });
        let is_in_use =
            |name: &Ident| declares(stmts, name) || facts.free.iter().any(|it| it.ident == *name);
        stmts.is_empty()
            || (only_reads_parameters
                && !facts.has_any(&TIED_TO_ITS_PLACE)
                && !may_jump(stmts)
                && !later.accumulators.iter().any(|it| is_in_use(&it.name)))
    }
}

fn declares(stmts: &[Stmt], name: &Ident) -> bool {
    (stmts.iter()).any(|it| matches!(it, Stmt::Let(it) if it.pattern.idents().any(|it| it == name)))
}

/// Whether `source` does nothing but add to totals of its own, and nothing is said about it.
fn only_totals(source: &Loop, facts: &Facts<'_>) -> bool {
    let is_known = |meaning: &Meaning| !matches!(meaning, Meaning::Unknown);
    (source.attributes.is_empty() && source.requirements.is_empty() && source.label.is_none())
        && source.depth == 0
        && !source.body.stmts.iter().any(Stmt::is_item)
        && !source.accumulators.is_empty()
        && (source.accumulators.iter()).all(|it| it.combinator.family == Family::Total)
        && !facts.has_any(&TIED_TO_ITS_PLACE)
        && !facts.has_any(&[Fact::Effects, Fact::Draws, Fact::Loops])
        && (facts.free.iter()).all(|it| is_known(&it.meaning) && !it.follows_macro)
}

/// Whether `reader` uses the name of an accumulator of `owner`, for that or for anything else.
fn reads_names_of(reader: &Loop, owner: &Loop) -> bool {
    let facts = Facts::of_block(&reader.body);
    let mut names = (facts.free.iter().map(|it| &it.ident))
        .chain(reader.accumulators.iter().map(|it| &it.name));
    names.any(|name| owner.accumulators.iter().any(|it| it.name == *name))
}

/// The guards that all outputs have, if one output has no others. The loop then has to visit all
/// pairs that pass those, so another loop over the same pairs adds none.
fn common_guards(outputs: &[Guards]) -> Option<&Guards> {
    (outputs.iter()).find(|own| outputs.iter().all(|other| own.is_subset(other)))
}

/// `later`, whose conditions then have the same fingerprints as equal ones in `first`.
fn with_element_of(first: &Loop, later: &Loop) -> Option<Loop> {
    let (element, own) = (first.pattern.as_variable()?, later.pattern.as_variable()?);
    let mut copy = later.clone();
    copy.pattern = first.pattern.clone();
    (copy.body.children_mut().into_iter()).for_each(|it| rebind(it, own, element));
    Some(copy)
}

/// One loop with the body of `first` and then that of `later`.
fn joined(first: &Loop, later: &Loop) -> Option<Loop> {
    let mut fused = first.clone();
    append(&mut fused.body, &later.body)?;
    (fused.accumulators).extend_from_slice(&later.accumulators);
    (fused.accumulator_variables).extend_from_slice(&later.accumulator_variables);
    fused.counts.extend_from_slice(&later.counts);
    fused.fused_with.push(later.keyword);
    Some(fused)
}

/// Appends `later` to `body`. `None` if a `let` in `body` would hide a name that `later` uses.
fn append(body: &mut Block, later: &Block) -> Option<()> {
    // Tested twice, a condition would have lanes mask each value twice.
    if let ([Stmt::Expr(Expr::If(own), _)], [Stmt::Expr(Expr::If(other), _)]) =
        (&mut body.stmts[..], &later.stmts[..])
        && can_share_condition(own, other)
    {
        return append(&mut own.then, &other.then);
    }
    body.stmts = statements_of(body);
    let facts = Facts::of_block(later);
    let mut names = facts.free.iter().chain(&facts.accumulators);
    if names.any(|name| declares(&body.stmts, &name.ident)) {
        return None;
    }
    body.stmts.extend(statements_of(later));
    Some(())
}

/// Whether their conditions are spelt alike and bind nothing, and neither has an `else` or a `continue`.
fn can_share_condition(first: &If, later: &If) -> bool {
    let is_plain = |branch: &If| {
        branch.otherwise.is_none()
            && !branch.condition.has_let()
            && !Facts::of_block(&branch.then).has(Fact::Continues)
    };
    let spelling = |branch: &If| branch.condition.to_token_stream().to_string();
    is_plain(first) && is_plain(later) && spelling(first) == spelling(later)
}

/// `body` as a block, unless it has a `continue`, which the analysis only follows at the top level.
fn statements_of(body: &Block) -> Vec<Stmt> {
    let mut stmts = match Facts::of_block(body).has(Fact::Continues) {
        true => body.stmts.clone(),
        false => vec![Stmt::Expr(Expr::Block(body.clone()), None)],
    };
    if let Some(Stmt::Expr(_, semicolon)) = stmts.last_mut() {
        semicolon.get_or_insert_default();
    }
    stmts
}

fn rebind(expr: &mut Expr, from: &Variable, to: &Rc<Variable>) {
    if let Expr::Name(name) = expr
        && name.variable().is_some_and(|it| it.id == from.id)
    {
        name.meaning = Meaning::Variable(Rc::clone(to));
    }
    (expr.children_mut().into_iter()).for_each(|child| rebind(child, from, to));
}

/// Leaves only the block after the loop's `in`, if it has one.
fn remove_loop(stmts: &mut Vec<Stmt>, at: usize) {
    if let Stmt::Expr(Expr::Loop(source), semicolon) = stmts.remove(at)
        && let Some(mut second) = source.second
    {
        // The compiler would call the user's own braces unnecessary here.
        second.brace = token::Brace(generated_at(second.brace.span.join()));
        stmts.insert(at, Stmt::Expr(Expr::Block(second), semicolon));
    }
}
