//! Checks that simulations compute the same thing, before any of them is timed.

use crate::race::Entrant;
use crate::sim::Observation;

/// The second step catches what the first left behind, such as a stale index or an uncleared sum.
pub const STEPS: usize = 2;

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The error allowed in a number: relative above one, absolute below.
    pub error: f32,
    /// The share of entities that may differ by more, where rounding can tip a condition.
    pub outliers: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self::rounding(0.0);

    pub const fn rounding(error: f32) -> Self {
        Self {
            error,
            outliers: 0.0,
        }
    }

    fn compare(self, expected: &[Observation], found: &[Observation]) -> Result<(), String> {
        if expected.len() != found.len() {
            return Err(format!(
                "{} entities against {}",
                found.len(),
                expected.len()
            ));
        }
        let close = |(a, b): (&f32, &f32)| (a - b).abs() <= self.error * a.abs().max(1.0);
        let differing: Vec<usize> = (0..found.len())
            .filter(|&entity| !expected[entity].iter().zip(&found[entity]).all(close))
            .collect();
        if differing.len() as f64 <= self.outliers * found.len() as f64 {
            return Ok(());
        }
        let first = differing[0];
        Err(format!(
            "{} of {} entities differ; number {first} is {:?} against {:?}",
            differing.len(),
            found.len(),
            found[first],
            expected[first],
        ))
    }

    /// Compares every entrant with the first.
    pub fn check(self, workload: &str, entrants: &[Entrant<'_>]) -> Result<(), String> {
        let [reference, others @ ..] = entrants else {
            return Ok(());
        };
        if others.is_empty() {
            return Ok(());
        }
        let (before, expected) = before_and_after(reference);
        let reference = &reference.name;
        if self.compare(&expected, &before).is_ok() {
            return Err(format!(
                "{workload}: {reference} changes nothing at this size, so there is nothing to compare"
            ));
        }
        others.iter().try_for_each(|other| {
            self.compare(&expected, &before_and_after(other).1)
                .map_err(|how| {
                    format!(
                        "{workload}: {} disagrees with {reference}: {how}",
                        other.name
                    )
                })
        })
    }
}

fn before_and_after(entrant: &Entrant<'_>) -> (Vec<Observation>, Vec<Observation>) {
    let mut sim = entrant.start();
    let before = sim.observe();
    (0..STEPS).for_each(|_| sim.step());
    (before, sim.observe())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Sim;

    /// Entities that each move at their own speed.
    struct Drift {
        speeds: Vec<f32>,
        steps: f32,
    }

    impl Sim for Drift {
        fn step(&mut self) {
            self.steps += 1.0;
        }

        fn observe(&self) -> Vec<Observation> {
            self.speeds
                .iter()
                .map(|speed| [speed * self.steps; 4])
                .collect()
        }
    }

    fn check(outliers: f64, reference: &[f32], peer: &[f32]) -> Result<(), String> {
        let entrants = [("sgl", reference), ("peer", peer)].map(|(name, speeds)| {
            Entrant::new(name, move || Drift {
                speeds: speeds.to_vec(),
                steps: 0.0,
            })
        });
        Tolerance {
            error: 0.01,
            outliers,
        }
        .check("drift", &entrants)
    }

    #[test]
    fn rounding_and_a_few_outliers_pass() {
        assert_eq!(check(0.0, &[1.0, 2.0], &[1.0, 2.01]), Ok(()));
        assert_eq!(check(0.5, &[1.0, 2.0], &[1.0, 9.0]), Ok(()));
    }

    #[test]
    fn a_wrong_missing_or_nan_entity_fails() {
        for peer in [&[1.0, 2.1][..], &[1.0], &[1.0, f32::NAN]] {
            let error = check(0.0, &[1.0, 2.0], peer).unwrap_err();
            assert!(
                error.starts_with("drift: peer disagrees with sgl"),
                "{error}"
            );
        }
    }

    #[test]
    fn doing_nothing_is_not_agreement() {
        assert!(
            check(0.0, &[0.0], &[0.0])
                .unwrap_err()
                .contains("changes nothing")
        );
    }
}
