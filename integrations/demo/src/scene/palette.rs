//! The game's colours.

use egui::Color32;

use crate::sim::horde::Statuses;
use crate::sim::weapons::Ammo;

pub const NIGHT: Color32 = Color32::from_rgb(11, 14, 20);
pub const GRASS: [Color32; 2] = [Color32::from_rgb(25, 42, 38), Color32::from_rgb(27, 46, 41)];
pub const WATER: Color32 = Color32::from_rgb(24, 58, 92);
pub const ROCK: Color32 = Color32::from_rgb(52, 60, 76);
pub const STEEL: Color32 = Color32::from_rgb(88, 99, 120);
pub const SHADOW: Color32 = Color32::from_black_alpha(80);
pub const GOLD: Color32 = Color32::from_rgb(255, 208, 84);
pub const HEALTH: Color32 = Color32::from_rgb(92, 214, 132);
pub const DANGER: Color32 = Color32::from_rgb(240, 72, 84);
pub const BOSS: Color32 = Color32::from_rgb(164, 88, 236);
const FLAME: Color32 = Color32::from_rgb(255, 146, 48);
const ICE: Color32 = Color32::from_rgb(140, 225, 255);

pub fn seat(seat: usize) -> Color32 {
    let (blue, pink) = (
        Color32::from_rgb(70, 160, 255),
        Color32::from_rgb(255, 130, 200),
    );
    [blue, HEALTH, pink, GOLD][seat % 4]
}

pub fn ammo(ammo: Ammo) -> Color32 {
    match ammo {
        Ammo::Lead => Color32::from_rgb(240, 240, 225),
        Ammo::Fire => FLAME,
        Ammo::Frost => ICE,
    }
}

/// Runners, walkers and brutes differ in size.
pub fn grunt(radius: f32) -> Color32 {
    match radius {
        ..0.3 => Color32::from_rgb(232, 112, 104),
        ..0.5 => Color32::from_rgb(178, 66, 84),
        _ => Color32::from_rgb(142, 84, 170),
    }
}

/// The colour of the strongest status, if there is one.
pub fn status(statuses: Statuses) -> Option<Color32> {
    let strongest = if statuses.burning > statuses.chilled {
        FLAME
    } else {
        ICE
    };
    (statuses != Statuses::default()).then_some(strongest)
}
