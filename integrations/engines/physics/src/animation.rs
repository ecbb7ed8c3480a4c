//! The engine's animation system, at its smallest: one clip that moves one bone.

use sgl::World;

use crate::game::{RADIUS, Wrestler};

/// Keyframes of the shove: seconds, and the hand's distance from the body's centre.
const CLIP: [(f32, f32); 4] = [(0.0, 0.4), (0.1, 0.2), (0.2, 1.2), (0.5, 0.4)];

fn extension(time: f32) -> Option<f32> {
    let keys = CLIP.windows(2).find(|keys| time < keys[1].0)?;
    let ((start, from), (end, to)) = (keys[0], keys[1]);
    Some(from + (to - from) * (time - start) / (end - start))
}

pub fn animate(world: &mut World, dt: f32) {
    for wrestler in world.iter_mut::<Wrestler>() {
        let time = wrestler.swing.map(|time| time + dt);
        let extension = time.and_then(extension);
        *wrestler.swing = extension.and(time);
        *wrestler.hand = extension
            .filter(|&extension| extension > RADIUS)
            .map(|extension| *wrestler.pos + *wrestler.facing * extension);
    }
}
