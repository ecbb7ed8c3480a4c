//! Finds the tree nodes whose elements all have one label, which an asker with that label can skip.
//!
//! Only a few labels get a part of the index to themselves. But the others are often apart in space,
//! as when each faction holds a territory, and then a tree separates them anyway.

use super::{Index, Keys};

/// By node. It is empty if every label has a part to itself.
#[derive(Default)]
pub struct SoleLabels(Vec<Option<u32>>);

impl SoleLabels {
    pub fn new(index: &Index, keys: &Keys) -> Self {
        let Some((tree, (_, label_of))) = index.tree().zip(keys.stray_labels()) else {
            return Self::default();
        };
        let mut labels = vec![None; tree.nodes().len()];
        for (at, node) in tree.nodes().iter().enumerate().rev() {
            labels[at] = if node.is_leaf() {
                let points = tree.points_of(node).iter();
                let mut inside = points.map(|point| label_of[point.row as usize]);
                inside
                    .next()
                    .filter(|&first| inside.all(|label| label == first))
            } else {
                let [left, right] = tree.children(at).map(|child| labels[child]);
                left.filter(|_| left == right)
            };
        }
        Self(labels)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn of(&self, node: usize) -> Option<u32> {
        *self.0.get(node)?
    }

    /// Whether all elements of `node` have `label`.
    #[inline(always)]
    pub fn is_all(&self, node: usize, label: Option<u32>) -> bool {
        label.is_some() && self.of(node) == label
    }
}
