//! Takes one loop from its closures to its plan: measures, chooses, builds, and runs its batch.

use super::LoopPlan;
use super::choose::{Audience, Options, choose, choose_unmeasured};
use super::measure::{measure, source_of};
use super::plans::Description;
use crate::exec::{BatchInput, Build, Join, Mode, Statistics, Strategy, Work};
use crate::index::{Indexes, Resources};
use crate::output::{Effort, LoopCounts};
use crate::query::{Askers, SiteKey, Stop};
use crate::shape::Probe;
use crate::storage::Strides;
use crate::support::buffer::Buffer;

/// What is known of a loop besides its closures.
pub struct Request<'a> {
    pub key: SiteKey,
    pub askers: Askers<'a>,
    /// About how often they will run the loop between them.
    pub runs: u64,
    /// The probes of a sample of them, if it has been taken.
    pub samples: Option<&'a [Probe]>,
    pub forced: Option<Strategy>,
    pub indexes: &'a mut Indexes,
    pub resources: Resources<'a>,
}

/// A loop's kernel, with room for the askers' results.
pub trait BatchRunner {
    fn run(&mut self, input: &BatchInput<'_>) -> Work;
    /// Marks those of `askers` that have no result yet, for [`Askers::marked`].
    fn mark_unanswered(&self, askers: Askers<'_>, resources: Resources<'_>) -> Buffer<Stop>;
}

/// `None` if it takes samples to decide, and the request has none.
pub fn plan_loop(
    join: &Join<'_>,
    mut kernel: Option<&mut (dyn BatchRunner + '_)>,
    mut request: Request<'_>,
) -> Option<LoopPlan> {
    let (plan, is_partial) = plan_for(Audience::All, join, kernel.as_deref_mut(), &mut request)?;
    let answered = plan.batch.map_or(0, |batch| batch.runs);
    let Some(kernel) = kernel.filter(|_| is_partial && answered < request.runs) else {
        return Some(plan);
    };
    let marks = kernel.mark_unanswered(request.askers, request.resources);
    let mut request = Request {
        askers: Askers::marked(&marks),
        runs: request.runs - answered,
        ..request
    };
    let (rest, _) = plan_for(Audience::Rest, join, Some(kernel), &mut request)?;
    Some(plan.followed_by(rest, request.runs))
}

/// Also returns whether the chosen operator is partial.
fn plan_for(
    audience: Audience,
    join: &Join<'_>,
    kernel: Option<&mut (dyn BatchRunner + '_)>,
    request: &mut Request<'_>,
) -> Option<(LoopPlan, bool)> {
    let query = join.query;
    let modes: &[Mode] = match kernel {
        Some(_) => &[Mode::PerAsker, Mode::Lanes],
        None => &[Mode::PerAsker],
    };
    let options = Options::new(join, modes, audience, request.forced);
    let mut stats =
        Statistics::unmeasured(request.runs, query.elements, query.site.conditions.filters);
    if source_of(join).is_some_and(|source| request.indexes.is_still(&source)) {
        stats.expect_reuse();
    }
    let (choice, side) = match choose_unmeasured(options, &stats) {
        Some(scan) => (scan, None),
        None => {
            let side = measure(
                join,
                request.samples?,
                request.indexes,
                request.resources,
                &mut stats,
            );
            (choose(options, &stats), side)
        }
    };

    let resources = Resources {
        threads: request.resources.threads.or_for(choice.cost),
        ..request.resources
    };
    let mut build = Build {
        mode: choice.mode,
        side,
        indexes: request.indexes,
        resources,
        indexed: 0,
    };
    let executor = choice.operator.build(join, &mut build);
    // Moving out of `build` also frees the elements, if the operator has not taken them.
    let Build { mode, indexed, .. } = { build };

    let batch = kernel.filter(|_| mode == Mode::Lanes).map(|kernel| {
        let work = kernel.run(&BatchInput {
            executor: &*executor,
            askers: request.askers,
            elements: query.elements,
            strides: query
                .asker_columns
                .map_or_else(Strides::default, |columns| {
                    columns.strides(query.site.asker_reads)
                }),
            resources,
        });
        LoopCounts {
            key: request.key,
            entity: query.entity,
            runs: work.answered,
            effort: Effort::visiting(work.visited),
        }
    });
    let plan = LoopPlan {
        executor,
        mode,
        cost: choice.cost,
        description: Description {
            strategy: choice.operator.strategy(),
            reason: choice.reason,
            batch_label: batch.map(|_| choice.operator.batch_label()),
        },
        indexed,
        batch,
        memos: None,
    };
    Some((plan, choice.operator.is_partial()))
}
