//! Picks an operator by cost. These are pure functions: they read no element and build nothing.

use super::kernels::suits;
use super::reasons;
use crate::exec::{
    Geometry, Join, KernelKind, MOST_MATCHES, Mode, OPERATORS, Operator, Statistics, Strategy,
};
use crate::shape::Shape;

/// Listing a pair that passes, and running the body on it.
pub(super) const LISTED_PAIR: f64 = 2.5;
/// Putting one element into the index that a transposed loop only needs if it falls back.
const SPARE_INDEX: f64 = 12.0;
/// Trying a formula on samples.
const FORMULA_TRIAL: f64 = 15_000.0;

/// An operator in one mode, with its estimated cost.
#[derive(Clone, Copy)]
pub struct Choice {
    pub operator: &'static dyn Operator,
    pub mode: Mode,
    pub cost: f64,
    /// For a scan: why no index is used.
    pub reason: Option<&'static str>,
}

impl Choice {
    fn is_scan(&self) -> bool {
        self.operator.strategy() == Strategy::Scan
    }

    fn because(self, reason: &'static str) -> Self {
        Self {
            reason: Some(reason),
            ..self
        }
    }
}

/// Which askers of a loop a choice is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    All,
    /// Those that a partial operator has left.
    Rest,
}

/// The operators that may run one loop.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub join: &'a Join<'a>,
    kernel: Option<KernelKind>,
    audience: Audience,
    /// Only set if an operator with this strategy applies.
    forced: Option<Strategy>,
}

impl<'a> Options<'a> {
    pub fn new(
        join: &'a Join<'a>,
        kernel: Option<KernelKind>,
        audience: Audience,
        forced: Option<Strategy>,
    ) -> Self {
        let all = Self {
            join,
            kernel,
            audience,
            forced: None,
        };
        let applies = |&forced: &Strategy| {
            all.iter()
                .any(|(operator, _)| operator.strategy() == forced)
        };
        Self {
            forced: forced.filter(applies),
            ..all
        }
    }

    fn iter(self) -> impl Iterator<Item = (&'static dyn Operator, Mode)> {
        OPERATORS
            .iter()
            .filter(move |operator| {
                self.forced
                    .is_none_or(|forced| operator.strategy() == forced)
            })
            .filter(move |operator| self.audience == Audience::All || !operator.is_partial())
            .filter(move |operator| operator.serves(self.join.geometry))
            .flat_map(|&operator| [Mode::PerAsker, Mode::Lanes].map(|mode| (operator, mode)))
            .filter(move |&(operator, mode)| self.allows(operator, mode))
    }

    pub fn allows(self, operator: &dyn Operator, mode: Mode) -> bool {
        (mode == Mode::PerAsker || self.kernel.is_some_and(|kind| suits(kind, operator)))
            && operator.applies(self.join, mode)
    }

    fn cost(self, operator: &dyn Operator, mode: Mode, stats: &Statistics) -> f64 {
        match self.kernel.filter(|_| mode == Mode::Lanes) {
            Some(KernelKind::SendsToElement) if operator.strategy() == Strategy::Scan => {
                let all = Statistics {
                    indexed: stats.elements,
                    ..*stats
                };
                operator.cost(&all.transposed(), mode)
            }
            Some(KernelKind::SendsToElement) => {
                operator.cost(&stats.transposed(), mode) + stats.building_cost(SPARE_INDEX)
            }
            // Boxes hold more than passes, and a list that gets too long is dropped.
            Some(KernelKind::Tests) if stats.matches() > 2.0 * MOST_MATCHES as f64 => f64::INFINITY,
            Some(KernelKind::Tests) => {
                operator.cost(stats, mode) + stats.runs * stats.matches() * LISTED_PAIR
            }
            _ => operator.cost(stats, mode),
        }
    }

    fn cheapest(self, stats: &Statistics, among: impl Fn(&Choice) -> bool) -> Option<Choice> {
        let priced = self.iter().map(|(operator, mode)| Choice {
            operator,
            mode,
            cost: self.cost(operator, mode, stats),
            reason: None,
        });
        priced
            .filter(among)
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

/// A scan, if no index applies or none could repay reading the elements. `stats` is the best case
/// for an index.
pub fn choose_unmeasured(options: Options<'_>, stats: &Statistics) -> Option<Choice> {
    let scan = options.cheapest(stats, Choice::is_scan)?;
    let Some(index) = options.cheapest(stats, |choice| !choice.is_scan()) else {
        let query = options.join.query;
        return Some(scan.because(match (options.forced, query.formula) {
            (Some(_), _) => reasons::FORCED,
            (None, Some(_)) => reasons::UNBOUNDED,
            (None, None) => query.obstacle.unwrap_or(reasons::TYPES),
        }));
    };
    let has = |shape| {
        options
            .join
            .probe
            .as_ref()
            .is_some_and(|probe| probe.has(shape))
    };
    let comparisons = usize::from(has(Shape::Key)) + usize::from(has(Shape::Label));
    let needs_trial = !index.operator.serves(Geometry::Shapes);
    let measuring = stats.measuring_cost(comparisons) + f64::from(needs_trial) * FORMULA_TRIAL;
    (scan.cost <= measuring + index.cost).then(|| scan.because(reasons::SMALL))
}

/// The cheapest option.
pub fn choose(options: Options<'_>, stats: &Statistics) -> Choice {
    let choice = options
        .cheapest(stats, |_| true)
        .expect("a scan applies to every loop");
    if !choice.is_scan() {
        choice
    } else if stats.matches() * 4.0 > stats.elements {
        choice.because(reasons::UNSELECTIVE)
    } else {
        choice.because(reasons::SMALL)
    }
}
