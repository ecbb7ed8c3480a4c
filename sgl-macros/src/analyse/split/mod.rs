//! Splits a loop whose sends look for different elements, so that each part gets a plan of its own.
//!
//! One loop that finds the nearest enemy and counts the allies in range can only scan. As two, it is a
//! search and a lookup.

mod promise;
mod slice;

pub use self::slice::{Sends, bindings, replace_other_sends};

use syn::Member;
use syn::ext::IdentExt;

use self::promise::Promise;
use self::slice::Binding;
use super::{Analysis, Fact, Facts, Flow, Roles, restated};
use crate::combinator::Family;
use crate::tree::{Arm, Demand, Expr, Loop, Pattern, Send, Target};

/// Each part costs every asker some time, and its code has to be compiled.
const MOST_PARTS: usize = 4;
/// Each send takes a few analyses to place.
const MOST_SENDS: usize = 24;
/// What a part would do again, or could not leave out.
const TIES_SENDS_TOGETHER: [Fact; 7] = [
    Fact::Returns,
    Fact::Loops,
    Fact::Searches,
    Fact::Draws,
    Fact::StandardMacros,
    Fact::OpaqueMacros,
    Fact::DefiesCopying,
];

/// Some of a loop's sends.
pub struct Part {
    pub sends: Sends,
    /// The loop with only those, and with only the accumulators and statements that they need.
    pub slice: Loop,
}

/// The parts of `whole`, if each promises a better plan than it does.
pub fn split(whole: &Loop, facts: &Facts<'_>, roles: &Roles) -> Option<Vec<Part>> {
    let bundles = bundles(whole, facts, roles).filter(|it| it.len() > 1)?;
    let (of_whole, can_only_scan, filters) = analysed(whole, roles, |it| {
        (Promise::of(it), it.obstacle().is_some(), it.filters.len())
    });
    if of_whole >= Promise::Unknown {
        return None;
    }
    let promise = |sends: Sends| analysed(&slice::of(whole, sends), roles, Promise::of);
    let mut parts: Vec<(Sends, Promise)> = Vec::new();
    for bundle in bundles {
        let alone = promise(bundle);
        let joined = parts.iter_mut().find_map(|part| {
            let both = promise(part.0 | bundle);
            (both >= alone.max(part.1)).then_some((part, both))
        });
        match joined {
            Some((part, both)) => *part = (part.0 | bundle, both),
            None => parts.push((bundle, alone)),
        }
        if alone <= of_whole || parts.len() > MOST_PARTS {
            return None;
        }
    }
    // Two such parts could take twice as long as the whole, however large the world.
    let doubtful = parts
        .iter()
        .filter(|it| it.1.may_visit_as_many_as(of_whole));
    // A filter that all sends share may come too late on the way to some of them for an index to use it.
    let loses_filter = |sends| {
        analysed(&slice::of(whole, sends), roles, |it| {
            it.filters.len() < filters
        })
    };
    if doubtful.count() > 1 || (filters > 0 && parts.iter().any(|it| loses_filter(it.0))) {
        return None;
    }
    // An `#[indexed]` that the whole would have passed must not fail for a part.
    let inherits_demands = can_only_scan && !facts.free.iter().any(|it| it.is_obscured());
    let part = |(sends, _)| {
        let mut slice = slice::of(whole, sends);
        slice.requirements.retain(|_| inherits_demands);
        Part { sends, slice }
    };
    (parts.len() > 1).then(|| parts.into_iter().map(part).collect())
}

fn analysed<T>(source: &Loop, roles: &Roles, read: impl FnOnce(&Analysis<'_>) -> T) -> T {
    let source = &restated(source, roles, |_| Default::default());
    let facts = Facts::of_block(&source.body);
    read(&Analysis::of(Flow::of(source, &facts, roles), &facts))
}

/// What may see the order in which it is sent values.
#[derive(PartialEq)]
enum Recipient {
    Accumulator(usize),
    /// By name, since only the compiler knows its entity's type and its combinator.
    Effect(String),
    /// One send to a total, which can be added up in any order.
    Addend(usize),
}

/// The sets of sends that have to stay together. `None` if the loop cannot be split.
fn bundles(whole: &Loop, facts: &Facts<'_>, roles: &Roles) -> Option<Vec<Sends>> {
    let count = whole.body.sends();
    if !(2..=MOST_SENDS).contains(&count) || !can_be_sliced(whole, facts) {
        return None;
    }
    let flow = Flow::of(whole, facts, roles);
    let recipient = |number: usize, send: &Send| match &send.target {
        Target::Effect { effect, .. } => Some(Recipient::Effect(match effect {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(at) => at.index.to_string(),
        })),
        _ => super::target(&flow, send).map(|at| match whole.accumulators[at].combinator.family {
            Family::Total => Recipient::Addend(number),
            _ => Recipient::Accumulator(at),
        }),
    };
    // Outputs come in the order of the source. If all are plain sends, they have the numbers of `Sends`.
    let mut bundles: Vec<(Recipient, Sends)> = Vec::new();
    for (number, output) in flow.outputs.iter().enumerate().take(count) {
        let (recipient, send) = (recipient(number, output.send?)?, Sends::only(number));
        match bundles.iter_mut().find(|it| it.0 == recipient) {
            Some((_, all)) => *all = *all | send,
            None => bundles.push((recipient, send)),
        }
    }
    (flow.outputs.len() == count).then(|| bundles.into_iter().map(|it| it.1).collect())
}

/// Whether its statements depend on each other only through the variables that they declare.
fn can_be_sliced(whole: &Loop, facts: &Facts<'_>) -> bool {
    let mut has_state = whole.body.patterns().any(Pattern::has_mutable_variables);
    // A guard's variables get no witness, and a lint that an arm expects may not be raised in a slice.
    let is_unusual = |arm: &Arm| {
        !arm.attributes.is_empty() || arm.guard.as_ref().is_some_and(|it| it.1.has_let())
    };
    let mut has_unusual_arm = false;
    let mut has_items = whole.body.stmts.iter().any(|it| it.is_item());
    whole.body.for_each(&mut |expr| {
        has_state |= matches!(expr, Expr::Assign(_))
            || expr
                .patterns()
                .into_iter()
                .any(Pattern::has_mutable_variables);
        has_unusual_arm |= matches!(expr, Expr::Match(it) if it.arms.iter().any(is_unusual));
        has_items |= (expr.blocks().iter()).any(|it| it.stmts.iter().any(|it| it.is_item()));
    });
    // A witness cannot tell a copy of a closure all the types that the calls in other parts give it.
    let may_hold_closure = |it: &Binding<'_>| {
        !it.pattern.has_whole_type() && it.value.contains(|it| matches!(it, Expr::Closure(_)))
    };
    !has_state
        && !bindings(&whole.body).iter().any(may_hold_closure)
        && whole.repeated_accumulator.is_none()
        && !has_items
        && !has_unusual_arm
        && !facts.has_any(&TIES_SENDS_TOGETHER)
        && (whole.requirements.iter()).all(|it| it.demand == Demand::AnyIndex)
}
