//! Chooses what a loop's lanes work out.

use syn::Member;

use super::copier::same_member;
use crate::analyse::{Analysis, Check, Fact, Facts, Hoists, screen, vocabulary};
use crate::expand::body::Script;
use crate::expand::site::Site;
use crate::tree::{Kind, Target};

/// A kernel flags each effect with a bit, and holds a total for it in every lane.
const MOST_EFFECTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Receiver {
    Asker,
    Element,
}

pub(super) enum Purpose<'a> {
    /// They run the whole body, into its accumulators.
    Accumulate,
    /// They run the whole body for its keys, and it then runs for the pairs with the best of those.
    Rank,
    /// They run the whole body, and total what it sends to these effects.
    Send(Receiver, Vec<&'a Member>),
    /// They test its first conditions, and the body then runs for the pairs that pass.
    Test(Vec<Check>),
}

/// Which of a loop's two kernels is meant. The second is quicker, but may turn out not to fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    First,
    Second,
}

/// An error says why the loop cannot run in lanes.
pub(super) fn choose<'a>(
    analysis: &Analysis<'a>,
    facts: &Facts<'_>,
    hoists: &Hoists<'_>,
    turn: Turn,
    site: &Site,
    script: &Script<'_>,
) -> Result<Vec<Purpose<'a>>, &'static str> {
    let source = analysis.flow.source;
    if script.kind == Kind::LoneScript {
        return Err("its script has no `self`, so there is only one asker");
    }
    if source.depth > 0 {
        return Err("it is inside another loop, so one asker reaches it many times");
    }
    let misfits = [
        Fact::Loops,
        Fact::Draws,
        Fact::DefiesCopying,
        Fact::StandardMacros,
        Fact::OpaqueMacros,
    ];
    let only_accumulates = site.only_accumulates()
        && source
            .accumulators
            .iter()
            .all(|it| it.combinator.fits_lanes());
    let whole = (only_accumulates.then_some(Purpose::Accumulate))
        .or_else(|| only_ranks(analysis, site).then_some(Purpose::Rank))
        .or_else(|| totals(analysis))
        .filter(|_| !facts.has_any(&misfits));
    let test = screen(analysis, hoists).map(Purpose::Test);
    // Searching and precombining need the lanes' own results.
    let is_costly = source
        .body
        .children()
        .into_iter()
        .any(|it| hoists.leaves(it, &vocabulary::is_costly))
        && analysis.nearest.is_none()
        && analysis.contributions.is_none();
    // Whether lanes can rank depends on types, so one that tests comes first.
    let tests_first = turn == Turn::First && matches!(whole, Some(Purpose::Rank));
    let purposes = if is_costly || tests_first {
        [test, whole]
    } else {
        [whole, test]
    };
    let purposes: Vec<_> = purposes.into_iter().flatten().collect();
    if purposes.is_empty() && analysis.nearest.is_some() && !only_accumulates {
        return Err(
            "lanes can only keep several values if all askers keep as many, and the body has no macro, draw or loop",
        );
    }
    if purposes.is_empty() {
        return Err(
            "lanes can neither total its outputs nor test a condition before them; put them inside an `if` that compares the element with the asker, with no macro, draw or costly call before it",
        );
    }
    Ok(purposes)
}

/// Whether the loop only sends to one ranking, whose `k` is the same for all askers.
pub(super) fn only_ranks(analysis: &Analysis<'_>, site: &Site) -> bool {
    let flow = &analysis.flow;
    let is_shared = matches!(&flow.source.counts[..], [Some(count)] if flow.roles.is_shared(count));
    is_shared && site.only_accumulates()
}

/// For a loop that only sends plain values, all to the asker or all to the element.
fn totals<'a>(analysis: &Analysis<'a>) -> Option<Purpose<'a>> {
    let (flow, mut receiver, mut effects) = (&analysis.flow, None, Vec::<&Member>::new());
    for output in &flow.outputs {
        let Target::Effect { entity, effect } = &output.send.filter(|it| it.key.is_none())?.target
        else {
            return None;
        };
        let own = match (entity.is_asker(), flow.is_element(entity)) {
            (true, _) => Receiver::Asker,
            (_, true) => Receiver::Element,
            _ => return None,
        };
        if *receiver.get_or_insert(own) != own {
            return None;
        }
        effects.extend((!effects.iter().any(|it| same_member(it, effect))).then_some(effect));
    }
    (effects.len() <= MOST_EFFECTS).then_some(Purpose::Send(receiver?, effects))
}
