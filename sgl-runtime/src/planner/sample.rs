//! What the planner learns of a few askers.

use std::sync::Arc;

use super::enclose::Values;
use crate::formula::{Graph, Party};
use crate::query::Query;
use crate::shape::Probe;

#[derive(Default)]
pub struct Sample {
    pub probes: Vec<Probe>,
    /// The loop's formula, once the first asker has shown its types.
    pub(super) graph: Option<Arc<Graph>>,
    /// For each probe, that asker's inputs of the formula.
    pub(super) inputs: Vec<Values>,
}

impl Sample {
    /// Adds the asker that has reached `query`, unless its gates fail.
    pub fn add(&mut self, query: &Query<'_>) {
        let Some(probe) = query.probe() else { return };
        self.probes.push(probe);
        // Without elements, the plain loop would never work out the asker's side.
        let Some(formula) = query.formula.filter(|_| query.elements > 0) else {
            return;
        };
        let graph = self.graph.get_or_insert_with(|| {
            let mut rows = 0..query.elements as u32;
            Arc::new(Graph::new(
                formula.terms,
                |inputs| _ = rows.any(|row| (formula.element)(row, inputs)),
                formula.asker,
            ))
        });
        let mut slots = graph.slots(Party::Asker);
        (formula.asker)(&mut slots);
        self.inputs.push(graph.values(Party::Asker, &slots));
    }
}
