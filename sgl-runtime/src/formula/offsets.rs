//! Rewrites a graph so that some of the element's inputs are offsets from others.
//!
//! Alone, `u.low <= x && x <= u.high` confines each input on one side only. With `u.high` written as
//! `u.low` plus a small offset, it confines `u.low` on both.

use super::graph::{Binary, NodeId, Operation, Unary};
use super::{Arithmetic, Graph, Interval};

/// Two inputs of the element that have one arithmetic, by their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Offset {
    pub input: usize,
    /// What it is measured from. That is never an offset itself.
    pub origin: usize,
}

/// Enough for a box or a segment in three dimensions, and for a triangle in two.
pub type Offsets = [Option<Offset>; 4];

impl Graph {
    /// The same formula, with the same numbers for its inputs.
    pub fn with_offsets(&self, offsets: Offsets) -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            offsets,
            ..self.clone()
        };
        for &Offset { input, origin } in offsets.iter().flatten() {
            graph.inputs[input].origin = Some(origin);
            graph.inputs[input].arithmetic = Arithmetic::F64;
        }
        let mut renamed: Vec<NodeId> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let rewritten = graph.in_terms_of_offsets(node.operation, self);
            let operation = match rewritten {
                Some(exact) => Operation::Unary(Unary::Convert, exact),
                None => node.operation.with_operands(|it| renamed[it]),
            };
            renamed.push(graph.add(operation, node.arithmetic));
        }
        graph.condition = renamed[self.condition];
        graph.key = self.key.map(|key| renamed[key]);
        graph
    }

    /// A node with the unrounded value of an `operation` of the `old` graph, if an offset gives that.
    fn in_terms_of_offsets(&mut self, operation: Operation, old: &Self) -> Option<NodeId> {
        let float_input = |node: NodeId| match old.nodes[node].operation {
            Operation::Input(input) if old.arithmetic(node).is_float() => Some(input),
            _ => None,
        };
        match operation {
            Operation::Input(input) => {
                let origin = self.inputs[input].origin?;
                let origin = self.add(Operation::Input(origin), self.inputs[origin].arithmetic);
                let offset = self.offset(input);
                Some(self.exact(Binary::Add, origin, offset))
            }
            // Intervals cannot cancel the origin by themselves.
            Operation::Binary(Binary::Subtract, a, b) => {
                let (a, b) = (float_input(a)?, float_input(b)?);
                if self.inputs[b].origin == Some(a) {
                    let offset = self.offset(b);
                    return Some(self.unary(Unary::Negate, offset));
                }
                (self.inputs[a].origin == Some(b)).then(|| self.offset(a))
            }
            _ => None,
        }
    }

    /// The true difference, which the input holds rounded.
    fn offset(&mut self, input: usize) -> NodeId {
        let error = Interval::new(1.0 - 2.0 * f64::EPSILON, 1.0 + 2.0 * f64::EPSILON);
        let error = self.add(Operation::Constant(error), Arithmetic::F64);
        let rounded = self.add(Operation::Input(input), Arithmetic::F64);
        self.exact(Binary::Multiply, rounded, error)
    }
}
