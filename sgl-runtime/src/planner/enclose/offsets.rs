//! Finds the element's inputs that stay close to others, such as the corners of a box or the ends of
//! a segment.

use super::Trial;
use crate::formula::{Arithmetic, Offset, Offsets};

/// An offset varies by less than this share of what its origin does.
const WIDEST_SHARE: f64 = 0.125;

/// `None` if the sampled elements show none.
pub(super) fn find(trial: &Trial<'_>) -> Option<Offsets> {
    let arithmetic = |input: usize| trial.graph.inputs[input].arithmetic;
    let (mut origins, mut found) = (Vec::new(), Vec::new());
    for &input in &trial.element_inputs {
        if arithmetic(input) == Arithmetic::BOOL {
            continue;
        }
        let share = |&(origin, whole): &(usize, f64)| {
            let offset = spread(trial, |values| values[input] - values[origin]);
            let is_close = arithmetic(origin) == arithmetic(input) && offset < whole * WIDEST_SHARE;
            is_close.then_some((origin, offset / whole))
        };
        match (origins.iter().filter_map(share)).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((origin, _)) => found.push(Offset { input, origin }),
            None => origins.push((input, spread(trial, |values| values[input]))),
        }
    }
    (!found.is_empty()).then(|| std::array::from_fn(|at| found.get(at).copied()))
}

/// The width of the middle three quarters of the values, so that a few long walls do not count.
/// NaN if more than a few are not finite, since every asker would have to test those.
fn spread(trial: &Trial<'_>, value: impl Fn(&[f64]) -> f64) -> f64 {
    let values = trial.elements.iter().map(|values| value(values));
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let trim = values.len() / 8;
    match values[trim..values.len() - trim] {
        [low, .., high] if values.len() * 16 >= trial.elements.len() * 15 => high - low,
        _ => f64::NAN,
    }
}
