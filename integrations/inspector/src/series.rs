//! The numbers that are plotted over time.

use std::collections::BTreeMap;
use std::time::Duration;

use sgl::World;

use crate::catalog::{AnyId, Catalog};
use crate::history::History;
use crate::value::{Path, Value, path_name};

/// How much is played again in one frame to fill in a field's past, going by the ticks' first times.
const TIME_PER_FRAME: Duration = Duration::from_millis(8);
/// What a tick is taken to cost for each entity, where sgl has no clock.
const TIME_PER_ENTITY: Duration = Duration::from_nanos(500);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// Of the type with this place in the catalog.
    Count(usize),
    StepTime(&'static str),
    Field(AnyId, Path),
}

impl Source {
    pub fn name(&self, catalog: &Catalog) -> String {
        match self {
            Self::Count(at) => format!("{} count", catalog.types()[*at].name),
            Self::StepTime(step) => format!("{step}, ms"),
            Self::Field(id, path) => format!("{id}.{}", path_name(path)),
        }
    }
}

pub struct Series {
    pub source: Source,
    /// A field's value by moment. The other sources are in the history.
    samples: BTreeMap<u64, f64>,
}

impl Series {
    /// Moments and values, without those at which there was no finite number.
    pub fn points<I>(&self, history: &History<I>) -> Vec<[f64; 2]> {
        let value = |moment| match self.source {
            Source::Count(at) => Some(history.leading_to(moment)?.counts[at] as f64),
            Source::StepTime(step) => {
                let timings = history.leading_to(moment)?.timings.iter();
                let times = timings.filter(|it| it.name == step).map(|it| it.time);
                Some(times.reduce(Duration::saturating_add)?.as_secs_f64() * 1e3)
            }
            Source::Field(..) => self.samples.get(&moment).copied(),
        };
        let point = |moment| Some([moment as f64, value(moment)?]);
        history.span().filter_map(point).collect()
    }
}

#[derive(Default)]
pub struct Plots {
    series: Vec<Series>,
    backlog: Option<Backlog>,
}

/// The past that a new series has not seen. It is played again a little in each frame, from one
/// snapshot to the next, and the latest stretch first since that is what the user looks for.
struct Backlog {
    /// How far the stretch has been played.
    world: Option<World>,
    last: u64,
}

impl Backlog {
    fn until(last: u64) -> Self {
        Self { world: None, last }
    }
}

impl Plots {
    pub fn series(&self) -> &[Series] {
        &self.series
    }

    pub fn is_catching_up(&self) -> bool {
        self.backlog.is_some()
    }

    pub fn has(&self, source: &Source) -> bool {
        self.series.iter().any(|it| it.source == *source)
    }

    pub fn toggle<I>(&mut self, source: Source, history: &History<I>) {
        if self.has(&source) {
            return self.series.retain(|it| it.source != source);
        }
        if matches!(source, Source::Field(..)) {
            self.backlog = Some(Backlog::until(*history.span().end()));
        }
        let samples = BTreeMap::new();
        self.series.push(Series { source, samples });
    }

    /// Takes each field's value in a moment of the history, and drops those from before `first`.
    pub fn sample(&mut self, world: &World, catalog: &Catalog, first: u64) {
        for Series { source, samples } in &mut self.series {
            if let Source::Field(id, path) = source
                && let Some(Value::Number(number)) = catalog.read(world, *id, path, 0)
                && number.to_f64().is_finite()
            {
                samples.insert(world.ticks(), number.to_f64());
            }
            while let Some(oldest) = samples.first_entry().filter(|it| *it.key() < first) {
                oldest.remove();
            }
        }
    }

    pub fn forget_from(&mut self, moment: u64) {
        for series in &mut self.series {
            series.samples.split_off(&moment);
        }
        if self.backlog.as_ref().is_some_and(|it| it.last >= moment) {
            self.backlog = moment.checked_sub(1).map(Backlog::until);
        }
    }

    /// Works on the backlog, and returns whether any is left.
    pub fn catch_up<I>(&mut self, history: &History<I>, catalog: &Catalog) -> bool {
        let first = *history.span().start();
        let mut budget = TIME_PER_FRAME;
        while !budget.is_zero()
            && let Some(Backlog { world, last }) = self.backlog.take().filter(|it| it.last >= first)
        {
            let snapshot = history.snapshot_before(last);
            let world = match world {
                Some(mut world) => {
                    let next = world.ticks() + 1;
                    history.travel(&mut world, next);
                    world
                }
                None => snapshot.clone(),
            };
            self.sample(&world, catalog, first);
            let cost = (history.leading_to(world.ticks())).map(|tick| match tick.time() {
                Duration::ZERO => TIME_PER_ENTITY * tick.counts.iter().sum::<usize>() as u32,
                time => time,
            });
            budget = budget.saturating_sub(cost.unwrap_or_default());
            self.backlog = if world.ticks() < last {
                let world = Some(world);
                Some(Backlog { world, last })
            } else {
                snapshot.ticks().checked_sub(1).map(Backlog::until)
            };
        }
        self.is_catching_up()
    }
}
