//! Runs one script on every scene under every strategy, and compares it with its model.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use sgl::{Outcome, Ref, Step, Strategy, World};

use crate::entities::{Parameters, Rock, Unit, report_effects};
use crate::model::{EffectFolds, Effects, Output};
use crate::scenes::SCENES;

const FORCED: [Option<Strategy>; 5] = [
    Some(Strategy::Scan),
    Some(Strategy::Prune),
    Some(Strategy::Aggregate),
    Some(Strategy::Nearest),
    None,
];

static RAN_ON_A_LATER_THREAD: AtomicBool = AtomicBool::new(false);

/// An asker's results, as text. Both the script and the model call it.
pub fn record(tag: u32, results: &dyn Debug) -> String {
    if rayon::current_thread_index().is_some_and(|index| index > 0) {
        RAN_ON_A_LATER_THREAD.store(true, Ordering::Relaxed);
    }
    format!("asker {tag}: {results:?}")
}

/// The plain loop, for one asker.
type Model = for<'w> fn(Ref<'w, Unit>, &[Ref<'w, Unit>], &[Ref<'w, Rock>], Parameters, &mut Output);

/// A generated script.
pub struct Case {
    pub script: fn(Parameters) -> Box<dyn Step>,
    pub model: Model,
    /// The strategies that must run when they are forced.
    pub must_run: &'static [Strategy],
}

struct Expected {
    records: Vec<String>,
    pairs: Vec<(u32, u32)>,
    effects: Vec<Effects>,
}

impl Case {
    /// Panics at the first difference. Prints a line for each path that ran.
    pub fn check(&self, seed: u64) {
        let (mut rng, mut ran) = (Rng::with_seed(seed), BTreeSet::new());
        ran.insert(format!("SIMD level {}", sgl::__private::simd_level()));
        for scene in SCENES {
            let (world, parameters) = scene.build(rng.fork());
            let expected = self.run_model(&world, parameters);
            if scene.is_ordinary() && expected.varies() {
                ran.insert("results that vary between askers".to_owned());
            }
            for &threads in scene.threads {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                let pool = pool.expect("threads can be started");
                for forced in FORCED {
                    let mut world = world.clone();
                    world.force_strategy(forced);
                    let outcome =
                        pool.install(|| world.tick(((self.script)(parameters), report_effects())));
                    let context = format!(
                        "forcing {forced:?} on {threads} threads in {scene:?} with {parameters:?}\n{}",
                        outcome.plan()
                    );
                    expected.compare(&outcome, &context);

                    let loops = outcome.plan().loops();
                    let is_promised = |forced: &Strategy| {
                        *forced == Strategy::Scan || self.must_run.contains(forced)
                    };
                    if let Some(forced) = forced.filter(is_promised)
                        && scene.is_ordinary()
                    {
                        let has_run = !loops.is_empty()
                            && loops.iter().all(|report| report.strategy == forced);
                        assert!(has_run, "the forced strategy did not run, {context}");
                    }
                    for report in loops {
                        let how = if report.vectorised {
                            "in lanes"
                        } else {
                            "one asker at a time"
                        };
                        ran.insert(format!("{} {how}", report.strategy));
                    }
                }
            }
        }
        if RAN_ON_A_LATER_THREAD.load(Ordering::Relaxed) {
            ran.insert("several threads".to_owned());
        }
        ran.iter().for_each(|path| println!("{path}"));
    }

    fn run_model(&self, world: &World, parameters: Parameters) -> Expected {
        let (units, rocks): (Vec<_>, Vec<_>) = (world.iter().collect(), world.iter().collect());
        let mut output = Output::default();
        output
            .effects
            .resize_with(units.len() + rocks.len(), EffectFolds::default);
        for &asker in &units {
            (self.model)(asker, &units, &rocks, parameters, &mut output);
        }
        Expected {
            records: output.records,
            pairs: output.pairs,
            effects: output
                .effects
                .into_iter()
                .map(EffectFolds::result)
                .collect(),
        }
    }
}

impl Expected {
    fn compare(&self, outcome: &Outcome, context: &str) {
        compare("record", outcome.events(), &self.records, context);
        compare("pair", outcome.events(), &self.pairs, context);
        compare(
            "the effects of tag",
            outcome.events(),
            &self.effects,
            context,
        );
    }

    /// A condition that always holds, or never does, tests little.
    fn varies(&self) -> bool {
        let results = self
            .records
            .iter()
            .map(|record| record.split_once(':').map(|(_, results)| results));
        results.collect::<BTreeSet<_>>().len() > 1
            || !self.pairs.is_empty()
            || self.effects.windows(2).any(|pair| pair[0] != pair[1])
    }
}

fn compare<T: PartialEq + Debug>(what: &str, actual: &[T], expected: &[T], context: &str) {
    let mut places = 0..actual.len().max(expected.len());
    if let Some(at) = places.find(|&at| actual.get(at) != expected.get(at)) {
        let (actual, expected) = (actual.get(at), expected.get(at));
        panic!("{what} {at} differs, {context}  sgl:   {actual:?}\n  model: {expected:?}");
    }
}
