//! A formula's inputs for several entities, which are written by entity and read by input.

use std::array;

use super::{Graph, Inputs, Party};

/// As many entities as a program runs at once.
const WIDTH: usize = 16;

pub struct InputLanes<'a> {
    graph: &'a Graph,
    pub(crate) lanes: [Inputs<'a>; WIDTH],
}

impl<'a> InputLanes<'a> {
    pub(crate) fn new(graph: &'a Graph, party: Party) -> Self {
        Self {
            graph,
            lanes: array::from_fn(|_| graph.slots(party)),
        }
    }

    /// What [`Graph::value`] gives in each lane.
    #[inline(always)]
    pub(crate) fn values(&self, input: usize) -> [f64; WIDTH] {
        let inputs = &self.graph.inputs;
        let read = |input: usize| {
            let (slot, part) = (inputs[input].slot, inputs[input].part);
            array::from_fn(|lane| self.lanes[lane].slots[slot][part])
        };
        let mut values: [f64; WIDTH] = read(input);
        if let Some(origin) = inputs[input].origin {
            for (value, start) in values.iter_mut().zip(read(origin)) {
                *value = inputs[origin].offset_between(start, *value);
            }
        }
        values
    }
}
