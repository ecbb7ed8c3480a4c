//! What the topics share.

pub mod model;
pub mod plain_loop;
mod rng;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use rng::Rng;
use sgl::{Entity, Id, LoopReport, Outcome, Ref, Step, Strategy, Viewable, World};

pub const SCAN_PRUNE: &[Strategy] = &[Strategy::Scan, Strategy::Prune];
pub const UP_TO_AGGREGATE: &[Strategy] = &[Strategy::Scan, Strategy::Prune, Strategy::Aggregate];
pub const SCAN_NEAREST: &[Strategy] = &[Strategy::Scan, Strategy::Nearest];
pub const UP_TO_NEAREST: &[Strategy] = &[Strategy::Scan, Strategy::Prune, Strategy::Nearest];
pub const EVERY_STRATEGY: &[Strategy] = &[
    Strategy::Scan,
    Strategy::Prune,
    Strategy::Aggregate,
    Strategy::Nearest,
];

pub fn world_of<E: Entity>(entities: impl IntoIterator<Item = E>) -> World {
    let mut world = World::new();
    for entity in entities {
        world.spawn(entity);
    }
    world
}

/// Every entity of a type in reference order.
pub fn by_id<E: Viewable>(world: &World) -> Vec<Ref<'_, E>> {
    let mut all: Vec<_> = world.iter::<E>().collect();
    all.sort_by_key(|entity| entity.id());
    all
}

/// Despawns about one entity in five, so that row order is no longer id order.
pub fn thin_out<E: Entity>(world: &mut World, rng: &mut Rng) {
    let doomed: Vec<Id<E>> = world
        .ids()
        .iter()
        .copied()
        .filter(|_| rng.one_in(5))
        .collect();
    for id in doomed {
        world.despawn(id);
    }
}

/// Each of the strategies to force, then the planner's own choice.
pub fn forced_then_free(strategies: &[Strategy]) -> impl Iterator<Item = Option<Strategy>> {
    strategies.iter().copied().map(Some).chain([None])
}

/// Ticks a copy of the world, and checks that every loop ran by the strategy, if one is forced.
#[track_caller]
pub fn tick_by(world: &World, strategy: Option<Strategy>, step: impl Step) -> Outcome {
    let mut world = world.clone();
    world.force_strategy(strategy);
    let outcome = world.tick(step);
    if let Some(strategy) = strategy {
        let plan = outcome.plan();
        assert!(!plan.loops().is_empty(), "no loop ran");
        assert!(
            plan.loops()
                .iter()
                .all(|report| report.strategy == strategy),
            "{strategy:?} was forced, but the plan is\n{plan}"
        );
    }
    outcome
}

/// Checks the events of a step under each of the strategies, and under the planner's own choice.
#[track_caller]
pub fn assert_events<T, S>(
    world: &World,
    strategies: &[Strategy],
    step: impl Fn() -> S,
    expected: &[T],
) where
    T: PartialEq + Debug + Send + Sync + 'static,
    S: Step,
{
    for strategy in forced_then_free(strategies) {
        let outcome = tick_by(world, strategy, step());
        assert_same(
            outcome.events::<T>(),
            expected,
            &format!("under {strategy:?}"),
        );
    }
}

/// Like `assert_eq!`, but shows only the first difference, and takes NaN to equal NaN.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T], context: &str) {
    for (at, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            actual == expected || format!("{actual:?}") == format!("{expected:?}"),
            "{context}, at {at}:\n  actual: {actual:?}\nexpected: {expected:?}"
        );
    }
    assert_eq!(
        actual.len(),
        expected.len(),
        "{context}: the lengths differ"
    );
}

#[track_caller]
pub fn only_loop(outcome: &Outcome) -> &LoopReport {
    match outcome.plan().loops() {
        [report] => report,
        _ => panic!("expected one loop, but the plan is\n{}", outcome.plan()),
    }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

/// Checks that the work panics, with a message that has each of the words.
#[track_caller]
pub fn assert_panics<T>(words: &[&str], work: impl FnOnce() -> T) {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else {
        panic!("expected a panic that mentions {words:?}");
    };
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => *payload
            .downcast_ref::<&str>()
            .expect("the panic has a message"),
    };
    for word in words {
        assert!(
            message.contains(word),
            "`{word}` is missing from: {message}"
        );
    }
}
