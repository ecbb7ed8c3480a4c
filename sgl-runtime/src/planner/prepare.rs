//! Takes one loop from its closures to its plan: measures, chooses, builds, and runs its batch.

use super::choose::{Audience, Choice, Options, choose, choose_unmeasured};
use super::enclose::{Enclosed, Subject, enclose, enclose_alternatives};
use super::kernels::{BatchRunner, Density, Kernels};
use super::measure::measure;
use super::padding::choose_padding;
use super::plans::Description;
use super::reasons;
use super::{LoopPlan, Sample, no_lanes};
use crate::exec::{
    BatchInput, Build, BuildSide, Enclosure, Geometry, Join, KernelKind, KeyTests, Mode,
    Statistics, Strategy,
};
use crate::index::{Indexes, LabelParts, Resources};
use crate::output::{Effort, LoopCounts};
use crate::query::{Askers, SiteKey};
use crate::shape::{Padding, Shape};
use crate::storage::Strides;

/// A plan that costs less than this would not repay trying the cases of its condition one by one.
const WORTH_SPLITTING: f64 = 300_000.0;

/// What is known of a loop besides its closures.
pub struct Request<'a> {
    pub key: SiteKey,
    pub askers: Askers<'a>,
    /// About how often they will run the loop between them.
    pub runs: u64,
    /// `None` until it has been taken.
    pub sample: Option<&'a Sample>,
    pub forced: Option<Strategy>,
    pub indexes: &'a mut Indexes,
    pub resources: Resources<'a>,
}

/// `None` if it takes a sample to decide, and the request has none. `kernel` may say why there is none.
pub fn plan_loop(
    join: &Join<'_>,
    mut kernel: Result<&mut (dyn BatchRunner + '_), &'static str>,
    mut request: Request<'_>,
) -> Option<LoopPlan> {
    let (plan, is_partial) = plan_for(
        Audience::All,
        join,
        kernel.as_deref_mut().map_err(|why| *why),
        &mut request,
    )?;
    let answered = plan.batch.map_or(0, |batch| batch.runs);
    let Some(kernel) = kernel
        .ok()
        .filter(|_| is_partial && answered < request.runs)
    else {
        return Some(plan);
    };
    let marks = kernel.mark_unanswered(request.askers, request.resources);
    let mut request = Request {
        askers: Askers::marked(&marks),
        runs: request.runs - answered,
        ..request
    };
    let (rest, _) = plan_for(Audience::Rest, join, Ok(kernel), &mut request)?;
    Some(plan.followed_by(rest, request.runs))
}

/// What was chosen, and what was read in order to choose it.
struct Decision {
    choice: Choice,
    /// Whether that operator could have run in lanes.
    allows_lanes: bool,
    density: Density,
    side: Option<BuildSide>,
    enclosure: Option<Enclosure>,
    padding: Option<Padding>,
}

fn decide(
    audience: Audience,
    join: &Join<'_>,
    kernels: Option<Kernels>,
    request: &mut Request<'_>,
) -> Option<Decision> {
    let (query, forced, resources) = (join.query, request.forced, request.resources);
    let decision = |options: Options<'_>, choice: Choice, density, side, enclosure| Decision {
        allows_lanes: options.allows(choice.operator, Mode::Lanes),
        choice,
        density,
        side,
        enclosure,
        padding: options.join.padding,
    };
    let mut stats = Statistics::unmeasured(request.runs, query.elements, &query.site.conditions);
    let kernel = kernels.map(Kernels::preferred);
    kernels.inspect(|it| stats.expect_effort(it.effort));
    if join.probe.is_some_and(|probe| probe.has(Shape::Region)) {
        stats.tile_dims = 2;
    }
    let fields = match query.formula.filter(|_| join.geometry != Geometry::Shapes) {
        Some(formula) => formula.terms.element_fields,
        None => query.site.conditions.inputs,
    };
    let is_still = |fields| request.indexes.is_still(query.element_columns, fields);
    let is_kept = join.probe.is_some() && is_still(fields);
    if is_kept {
        stats.expect_reuse();
    }
    let options = Options::new(join, kernel, audience, forced);
    if let Some(scan) = choose_unmeasured(options, &stats) {
        // Without an estimate, hoisting is only worth its risk where there is no other way to save.
        let density = match scan.reason {
            Some(reasons::SMALL | reasons::FORCED) => Density::Sparse,
            _ => Density::Dense,
        };
        return Some(decision(options, scan, density, None, None));
    }
    let sample = request.sample?;
    // A reach may read a parameter, which a formula counts as the asker's. Padding would then
    // give up an index that is kept.
    let only_formula_is_kept = is_kept && !is_still(query.site.conditions.inputs);
    let padding = match join.padding {
        None if !only_formula_is_kept => {
            choose_padding(join, &sample.probes, request.indexes, resources)
        }
        known => known,
    };
    let join = &Join { padding, ..*join };
    if join.geometry == Geometry::Shapes {
        let options = Options::new(join, kernel, audience, forced);
        let (choice, side) =
            choose_by_shapes(options, sample, request.indexes, resources, &mut stats);
        return Some(decision(options, choice, Density::of(&stats), side, None));
    }
    let by_formula = |enclosed: Enclosed, stats: &Statistics| {
        let geometry = enclosed.geometry;
        let join = Join { geometry, ..*join };
        let options = Options::new(&join, kernel, audience, forced);
        let (side, enclosure) = (Some(enclosed.side), Some(enclosed.enclosure));
        decision(
            options,
            choose(options, stats),
            Density::of(stats),
            side,
            enclosure,
        )
    };
    let (subject, mut apart) = (Subject::of(join, sample), stats);
    let enclosed =
        subject.and_then(|it| enclose(it, forced, request.indexes, resources, &mut stats));
    let whole = match enclosed {
        Some(enclosed) => by_formula(enclosed, &stats),
        None => {
            let geometry = Geometry::Shapes;
            decide(audience, &Join { geometry, ..*join }, kernels, request)?
        }
    };
    let cost = whole.choice.cost;
    let may_split = forced.is_none_or(|it| it == Strategy::Prune) && cost > WORTH_SPLITTING;
    let by_cases = (subject.filter(|_| may_split))
        .and_then(|it| enclose_alternatives(it, cost, request.indexes, resources, &mut apart))
        .map(|enclosed| by_formula(enclosed, &apart));
    let is_better = |it: &Decision| it.choice.reason.is_none() && it.choice.cost < cost;
    Some(by_cases.filter(is_better).unwrap_or(whole))
}

/// Reads the elements, and chooses. If that leaves labels mixed where precombining might pay, it
/// also tries them apart.
fn choose_by_shapes(
    options: Options<'_>,
    sample: &Sample,
    indexes: &mut Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> (Choice, Option<BuildSide>) {
    let mut read = |label_parts, stats: &mut Statistics| {
        let side = measure(
            options.join,
            &sample.probes,
            label_parts,
            indexes,
            resources,
            stats,
        );
        (choose(options, stats), side)
    };
    let first = read(LabelParts::WhereUseful, stats);
    let at_best = Statistics {
        stray_share: 0.0,
        ..*stats
    };
    let is_mixed = first.1.as_ref().is_some_and(|side| side.keys.is_mixed);
    if !is_mixed || choose(options, &at_best).operator.strategy() != Strategy::Aggregate {
        return first;
    }
    let second = read(LabelParts::Always, stats);
    if second.0.cost < first.0.cost {
        second
    } else {
        first
    }
}

/// Also returns whether the chosen operator is partial.
fn plan_for(
    audience: Audience,
    join: &Join<'_>,
    kernel: Result<&mut (dyn BatchRunner + '_), &'static str>,
    request: &mut Request<'_>,
) -> Option<(LoopPlan, bool)> {
    let (query, kernels) = (join.query, kernel.as_ref().ok().map(|it| it.kernels()));
    let Decision {
        choice,
        allows_lanes,
        density,
        side,
        enclosure,
        padding,
    } = decide(audience, join, kernels, request)?;

    let resources = Resources {
        threads: request.resources.threads.or_for(choice.cost),
        ..request.resources
    };
    let mut build = Build {
        mode: choice.mode,
        side,
        enclosure,
        indexes: request.indexes,
        resources,
        used: Vec::new(),
    };
    let executor = choice
        .operator
        .build(&Join { padding, ..*join }, &mut build);
    // Moving out of `build` also frees the elements, if the operator has not taken them.
    let Build { mode, used, .. } = { build };

    let batch = kernel.and_then(|kernel| {
        match (mode, choice.mode) {
            (Mode::Lanes, _) => {}
            (_, Mode::PerAsker) if allows_lanes => return Err(no_lanes::CHEAPER),
            _ => return Err(no_lanes::STRATEGY),
        }
        let input = BatchInput {
            executor: &*executor,
            askers: request.askers,
            elements: query.elements,
            strides: query
                .asker_columns
                .map_or_else(Strides::default, |columns| {
                    columns.strides(query.site.asker_reads)
                }),
            element_strides: query.element_columns.strides(query.site.element_reads),
            visit_order: query.visit_order,
            keys: match join.probe.is_some_and(|it| executor.settles_keys(&it)) {
                true => KeyTests::Passed,
                false => KeyTests::Needed,
            },
            resources,
        };
        let mut variants = kernel.kernels().to_try(choice.operator, density);
        let ran = variants.find_map(|(variant, kind)| Some((kernel.run(variant, &input)?, kind)));
        let (work, kind) = ran.ok_or(no_lanes::PANICKED)?;
        if work.answered == 0 && kind == KernelKind::SendsToElement {
            return Err(no_lanes::UNEVEN);
        }
        Ok(LoopCounts {
            key: request.key,
            entity: query.entity,
            runs: work.answered,
            effort: Effort::visiting(work.visited),
        })
    });
    let plan = LoopPlan {
        executor,
        mode: batch.map_or(Mode::PerAsker, |_| Mode::Lanes),
        cost: choice.cost,
        description: Description {
            strategy: choice.operator.strategy(),
            reason: choice.reason,
            lanes: batch.map(|_| choice.operator.batch_label()),
        },
        indexes: used,
        batch: batch.ok(),
        memos: None,
    };
    Some((plan, choice.operator.is_partial()))
}
