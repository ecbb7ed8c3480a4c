//! Finds two common expressions in a graph, which intervals alone would bound too loosely.

use super::Graph;
use super::graph::{Binary, NodeId, Operation, Unary};

/// The parts of `|a| + |b| + |a ± b|`.
pub(super) struct Triangle {
    /// `|a|` and `|b|`.
    pub legs: [NodeId; 2],
    /// All that lies between `a`, `b` and the sum.
    pub steps: Vec<NodeId>,
}

impl Graph {
    /// The `size` in `x.round() * size`. Subtracting that is the usual way to wrap an offset.
    pub(super) fn modulus_of(&self, node: NodeId) -> Option<NodeId> {
        let is_whole = |node: NodeId| {
            matches!(
                self.nodes[node].operation,
                Operation::Unary(Unary::Whole(_), _)
            )
        };
        match self.nodes[node].operation {
            Operation::Binary(Binary::Multiply, a, b) if is_whole(a) => Some(b),
            Operation::Binary(Binary::Multiply, a, b) if is_whole(b) => Some(a),
            _ => None,
        }
    }

    /// `None` unless `sum` is a [`Triangle`], in any order.
    pub(super) fn triangle(&self, sum: NodeId) -> Option<Triangle> {
        let (mut terms, mut steps) = (Vec::new(), Vec::new());
        self.split_sum(sum, &mut terms, &mut steps);
        let size_of = |term: NodeId| match self.nodes[term].operation {
            Operation::Unary(Unary::Absolute, of) => Some(of),
            _ => None,
        };
        let terms: [NodeId; 3] = terms.try_into().ok()?;
        let sides = [size_of(terms[0])?, size_of(terms[1])?, size_of(terms[2])?];
        steps.extend(terms);
        let closed_by = |third: usize| {
            let ([a, b], mut steps) = ([(third + 1) % 3, (third + 2) % 3], steps.clone());
            let mut unsigned = |node: NodeId| match self.nodes[node].operation {
                Operation::Unary(Unary::Negate, of) => {
                    steps.push(node);
                    of
                }
                _ => node,
            };
            let joined = unsigned(sides[third]);
            let Operation::Binary(Binary::Add | Binary::Subtract, x, y) =
                self.nodes[joined].operation
            else {
                return None;
            };
            let operands = [unsigned(x), unsigned(y)];
            steps.push(joined);
            let is_alike = steps
                .iter()
                .all(|&it| self.arithmetic(it) == self.arithmetic(sum));
            let is_closed = operands == [sides[a], sides[b]] || operands == [sides[b], sides[a]];
            let legs = [terms[a], terms[b]];
            (is_alike && is_closed).then_some(Triangle { legs, steps })
        };
        (0..3).find_map(closed_by)
    }

    fn split_sum(&self, node: NodeId, terms: &mut Vec<NodeId>, additions: &mut Vec<NodeId>) {
        match self.nodes[node].operation {
            Operation::Binary(Binary::Add, a, b) if additions.len() < 2 => {
                additions.push(node);
                self.split_sum(a, terms, additions);
                self.split_sum(b, terms, additions);
            }
            _ => terms.push(node),
        }
    }
}
