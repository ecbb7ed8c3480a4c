//! Takes a condition apart at its `||`s.
//!
//! One box around `near || u.squad == self.squad` is the whole world, since each case leaves free what the other confines.

use super::Graph;
use super::graph::{Binary, NodeId, Operation, Unary};

/// A condition on the inputs of a graph, such as one case of its own.
#[derive(Clone, Copy)]
pub struct Case(NodeId);

/// A graph to which the nodes of cases are added.
pub struct Cases(Graph);

/// That the `bool` at `node` is `holds`.
#[derive(Clone, Copy)]
struct Claim {
    node: NodeId,
    holds: bool,
}

/// A condition is taken into no more parts than this at once. Nodes are shared, so it might have very many.
const MOST_PARTS: usize = 12;

impl Cases {
    pub fn of(graph: &Graph) -> Self {
        Self(graph.clone())
    }

    pub fn whole(&self) -> Case {
        Case(self.0.condition)
    }

    /// The graph with `case` for its condition, no key, and the same numbers for its inputs.
    pub fn graph(&self, case: Case) -> Graph {
        Graph {
            condition: case.0,
            key: None,
            ..self.0.clone()
        }
    }

    pub fn either(&mut self, a: Case, b: Case) -> Case {
        Case(self.0.binary(Binary::Greatest, a.0, b.0))
    }

    /// For each `||` that has to hold in `case`, some cases of which one then does.
    pub fn splits(&mut self, case: Case) -> Vec<Vec<Case>> {
        let whole = Claim {
            node: case.0,
            holds: true,
        };
        let conjuncts = self.parts(whole, Binary::Least);
        let split_at = |at: usize| {
            let options = self.parts(conjuncts[at], Binary::Greatest);
            let with = |option: &Claim| {
                let mut claims = conjuncts.clone();
                claims[at] = *option;
                self.all_of(&claims)
            };
            (options.len() > 1).then(|| options.iter().filter_map(with).collect())
        };
        (0..conjuncts.len()).filter_map(split_at).collect()
    }

    /// Claims that give `claim` when they are joined by `joint`, which is `&&` or `||`.
    fn parts(&self, claim: Claim, joint: Binary) -> Vec<Claim> {
        let (mut parts, mut pending) = (Vec::new(), vec![claim]);
        while let Some(Claim { node, holds }) = pending.pop() {
            match self.0.nodes[node].operation {
                Operation::Unary(Unary::Not, node) => pending.push(Claim {
                    node,
                    holds: !holds,
                }),
                // Under a `!`, each joint stands for the other.
                Operation::Binary(op @ (Binary::Least | Binary::Greatest), a, b)
                    if (op == joint) == holds && parts.len() + pending.len() + 2 <= MOST_PARTS =>
                {
                    pending.extend([b, a].map(|node| Claim { node, holds }));
                }
                _ => parts.push(Claim { node, holds }),
            }
        }
        parts
    }

    fn all_of(&mut self, claims: &[Claim]) -> Option<Case> {
        let node_of = |claim: &Claim| match claim.holds {
            true => claim.node,
            false => self.0.unary(Unary::Not, claim.node),
        };
        let nodes = Vec::from_iter(claims.iter().map(node_of));
        let both = |a, b| self.0.binary(Binary::Least, a, b);
        nodes.into_iter().reduce(both).map(Case)
    }
}
