//! A segment tree over a grid's places, so that the total of any run is that of a few nodes.

use super::Run;

/// The places under a leaf. The few that stick out of whole leaves are tested instead.
const LEAF: u32 = 4;

/// Only the numbering: the root is node 1, and the leaves are the second half of the nodes.
#[derive(Clone, Copy)]
pub(super) struct Stretches {
    leaves: u32,
}

/// What lies directly under a node of an index.
pub enum Under {
    Places(Run),
    /// These have higher numbers.
    Nodes([usize; 2]),
}

impl Stretches {
    pub fn over(places: usize) -> Self {
        let leaves = places as u32 / LEAF;
        Self { leaves }
    }

    pub fn nodes(self) -> usize {
        2 * self.leaves as usize
    }

    #[inline(always)]
    pub fn under(self, node: usize) -> Under {
        match (node as u32).checked_sub(self.leaves) {
            Some(leaf) => Under::Places(leaf * LEAF..(leaf + 1) * LEAF),
            None if node == 0 => Under::Places(0..0),
            None => Under::Nodes([2 * node, 2 * node + 1]),
        }
    }

    /// Adds nodes that hold as much of `run` as whole leaves can, and returns that part unless it is empty.
    #[inline(always)]
    pub fn cover(self, run: Run, nodes: &mut Vec<u32>) -> Option<Run> {
        let leaves = run.start.div_ceil(LEAF)..run.end / LEAF;
        if leaves.is_empty() {
            return None;
        }
        let (mut start, mut end) = (self.leaves + leaves.start, self.leaves + leaves.end);
        let (mut count, levels) = (nodes.len(), leaves.len().ilog2() as usize + 1);
        nodes.resize(count + 2 * levels, 0);
        // Each is written and then kept or not, since a branch would often be mispredicted.
        for _ in 0..levels {
            let is_open = u32::from(start < end);
            nodes[count] = start;
            count += (start & is_open) as usize;
            nodes[count] = end.wrapping_sub(1);
            count += (end & is_open) as usize;
            (start, end) = (start.div_ceil(2), end / 2);
        }
        nodes.truncate(count);
        Some(leaves.start * LEAF..leaves.end * LEAF)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places_under(tree: Stretches, node: usize) -> Vec<u32> {
        match tree.under(node) {
            Under::Places(run) => run.collect(),
            Under::Nodes(nodes) => nodes.map(|node| places_under(tree, node)).concat(),
        }
    }

    #[test]
    fn few_nodes_hold_each_place_of_a_run_once_but_for_its_ends() {
        for places in [0, 3, 4, 21, 64, 107] {
            let tree = Stretches::over(places as usize);
            for (start, end) in (0..=places).flat_map(|it| (0..=places).map(move |end| (it, end))) {
                let mut nodes = Vec::new();
                let covered = tree.cover(start..end, &mut nodes).unwrap_or(start..start);
                let under = |&node: &u32| places_under(tree, node as usize);
                let mut held = Vec::from_iter(nodes.iter().flat_map(under));
                held.sort_unstable();
                assert_eq!(held, Vec::from_iter(covered.clone()));
                assert!(start <= covered.start && covered.end <= end.max(start));
                assert!((start..end).len() - covered.len() < 2 * LEAF as usize);
                assert!(nodes.len() <= 8);
            }
        }
    }
}
