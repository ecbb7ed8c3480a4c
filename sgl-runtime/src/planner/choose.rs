//! Picks an operator by cost. These are pure functions: they read no element and build nothing.

use super::reasons;
use crate::exec::{Join, Mode, OPERATORS, Operator, Statistics, Strategy};
use crate::shape::Shape;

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
    join: &'a Join<'a>,
    modes: &'static [Mode],
    audience: Audience,
    /// Only set if an operator with this strategy applies.
    forced: Option<Strategy>,
}

impl<'a> Options<'a> {
    pub fn new(
        join: &'a Join<'a>,
        modes: &'static [Mode],
        audience: Audience,
        forced: Option<Strategy>,
    ) -> Self {
        let all = Self {
            join,
            modes,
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
            .flat_map(move |&operator| self.modes.iter().map(move |&mode| (operator, mode)))
            .filter(move |&(operator, mode)| operator.applies(self.join, mode))
    }

    fn cheapest(self, stats: &Statistics, among: impl Fn(&Choice) -> bool) -> Option<Choice> {
        let priced = self.iter().map(|(operator, mode)| Choice {
            operator,
            mode,
            cost: operator.cost(stats, mode),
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
        let obstacle = options.join.query.obstacle;
        return Some(scan.because(match options.forced {
            Some(_) => reasons::FORCED,
            None => obstacle.unwrap_or(reasons::TYPES),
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
    (scan.cost <= stats.measuring_cost(comparisons) + index.cost)
        .then(|| scan.because(reasons::SMALL))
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
