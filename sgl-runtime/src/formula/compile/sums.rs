//! Solves two limits on weighted sums of the same two numbers, by Cramer's rule.
//!
//! A beam or a turned box limits `d.dot(facing)` and `d.perp_dot(facing)`. Each alone is a strip that
//! crosses the whole world, and only together do they confine `d`.

use super::{Compiler, Ends, Limits};
use crate::formula::Interval;
use crate::formula::graph::{Binary, NodeId, Operation, Unary};
use crate::formula::program::{Opcode, Register};
use crate::support::sort::sort_few;

/// A weighted sum of two numbers that read a coordinate, and the range that it has to lie in.
pub(super) struct Sum {
    node: NodeId,
    /// In the order of their variables.
    terms: [Weighted; 2],
    range: Register,
}

#[derive(Clone, Copy)]
struct Weighted {
    node: NodeId,
    variable: NodeId,
    /// `None` for one.
    weight: Option<NodeId>,
    is_negated: bool,
}

impl Sum {
    fn variables(&self) -> [NodeId; 2] {
        self.terms.map(|term| term.variable)
    }
}

impl Compiler<'_> {
    /// `None` unless `node` is such a sum of floats.
    pub(super) fn sum(&mut self, node: NodeId, target: Register) -> Option<Sum> {
        let Operation::Binary(op @ (Binary::Add | Binary::Subtract), a, b) =
            self.graph.nodes[node].operation
        else {
            return None;
        };
        let mut terms = [self.weighted(a)?, self.weighted(b)?];
        terms[1].is_negated ^= op == Binary::Subtract;
        sort_few(&mut terms, |term| term.variable);
        let range = self.emit(Opcode::Limits, &[target]);
        Some(Sum { node, terms, range })
    }

    fn weighted(&self, node: NodeId) -> Option<Weighted> {
        let (variable, weight) = match self.graph.nodes[node].operation {
            _ if !self.matters[node] || !self.graph.arithmetic(node).is_float() => return None,
            Operation::Binary(Binary::Multiply, a, b) if !self.matters[b] => (a, Some(b)),
            Operation::Binary(Binary::Multiply, a, b) if !self.matters[a] => (b, Some(a)),
            _ => (node, None),
        };
        let (variable, is_negated) = match self.graph.nodes[variable].operation {
            Operation::Unary(Unary::Negate, of) => (of, true),
            _ => (variable, false),
        };
        Some(Weighted {
            node,
            variable,
            weight,
            is_negated,
        })
    }

    /// The sums of both lists, with one range for each.
    pub(super) fn all_sums(&mut self, mut sums: Vec<Sum>, more: Vec<Sum>) -> Vec<Sum> {
        for new in more {
            match sums.iter_mut().find(|old| old.node == new.node) {
                Some(old) => old.range = self.emit(Opcode::Meet, &[old.range, new.range]),
                None => sums.push(new),
            }
        }
        sums
    }

    /// The ranges of `limits`, narrowed by each pair of its sums.
    pub(super) fn solved(&mut self, mut limits: Limits) -> Vec<Option<Register>> {
        let sums = std::mem::take(&mut limits.sums);
        for (at, first) in sums.iter().enumerate() {
            for second in &sums[..at] {
                if first.variables() == second.variables() && self.is_worth_following(first.node) {
                    let by_pair = self.solve([first, second]);
                    limits = self.both(limits, by_pair);
                }
            }
        }
        limits.ranges
    }

    fn solve(&mut self, pair: [&Sum; 2]) -> Limits {
        let [[a, b], [c, d]] = pair.map(|sum| sum.terms.map(|term| self.weight(term)));
        let [u, v] = pair.map(|sum| {
            let [first, second] = sum.terms.map(|term| self.value(term.node));
            let arithmetic = self.graph.arithmetic(sum.node);
            self.emit_in(arithmetic, Opcode::BeforeSum, &[sum.range, first, second])
        });
        let whole = self.determinant([a, b, c, d]);
        let [x, y] = pair[0].variables();
        let [first, second] = [(x, [u, b, v, d]), (y, [a, u, c, v])].map(|(variable, matrix)| {
            let part = self.determinant(matrix);
            let target = self.emit(Opcode::Over, &[part, whole]);
            self.confine(variable, target, Ends::Both)
        });
        self.both(first, second)
    }

    fn weight(&mut self, term: Weighted) -> Register {
        let weight = match term.weight {
            Some(node) => self.value(node),
            None => self.emit(Opcode::Constant(Interval::of(1.0)), &[]),
        };
        if term.is_negated {
            self.emit(Opcode::Negate, &[weight])
        } else {
            weight
        }
    }

    fn determinant(&mut self, [a, b, c, d]: [Register; 4]) -> Register {
        let products = [[a, d], [b, c]].map(|factors| self.emit(Opcode::Times, &factors));
        self.emit(Opcode::Minus, &products)
    }
}
