//! Each mirror's poses after the last two fixed steps.

use std::mem;

use bevy_transform::components::Transform;

use crate::Pose;
use crate::mirror::Slot;

/// Two lists by slot, so that a step swaps them and copies nothing.
pub(crate) struct Motions<P> {
    previous: Vec<P>,
    current: Vec<P>,
}

impl<P: Pose> Motions<P> {
    pub fn new() -> Self {
        Self {
            previous: Vec::new(),
            current: Vec::new(),
        }
    }

    /// Starts each motion where it ended. The [`ends`](Self::ends) must then all be written.
    pub fn go_on(&mut self) {
        mem::swap(&mut self.previous, &mut self.current);
    }

    pub fn ends(&mut self) -> &mut [P] {
        &mut self.current
    }

    /// Takes a slot that is vacant or the next new one.
    pub fn rest_at(&mut self, slot: Slot, pose: P) {
        for poses in [&mut self.previous, &mut self.current] {
            match poses.get_mut(slot.index()) {
                Some(old) => *old = pose,
                None => poses.push(pose),
            }
        }
    }

    pub fn snap_all(&mut self) {
        self.previous.copy_from_slice(&self.current);
    }

    pub fn snap_beyond(&mut self, distance: f32) {
        for (previous, &current) in self.previous.iter_mut().zip(&self.current) {
            if previous.position().distance_squared(current.position()) > distance * distance {
                *previous = current;
            }
        }
    }

    /// Writes transforms up to the first that needs no change, and returns how many that was. Bevy
    /// neither propagates nor uploads a transform that is not marked, and marking a run at once is
    /// quicker.
    #[inline]
    pub fn move_run(&self, transforms: &mut [Transform], slots: &[Slot], fraction: f32) -> usize {
        // With equal lengths, one bounds check serves both.
        let (starts, ends) = (&self.previous[..self.current.len()], &self.current[..]);
        for (at, (transform, slot)) in transforms.iter_mut().zip(slots).enumerate() {
            let (previous, current) = (starts[slot.index()], ends[slot.index()]);
            if previous != current {
                previous.blend(current, fraction).apply(transform);
                continue;
            }
            let before = *transform;
            current.apply(transform);
            if *transform == before {
                return at;
            }
        }
        transforms.len()
    }
}
