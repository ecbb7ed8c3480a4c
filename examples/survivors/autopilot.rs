//! Plays the game. Like any host, it only looks at the world and gives each seat an input.

use sgl::glam::Vec2;
use sgl::{World, sgl};

use crate::sim::{Boss, Gem, Input, Player, Shop, Turret, direction};

sgl! {
    /// Goes shopping if it can afford to and for gems otherwise, keeps its distance from everyone,
    /// and stays in the picture.
    script decide() for Player {
        accum best_shop with argmin over shop in Shop {
            if shop.sells_for(self.gold) {
                best_shop <- shop.pos by self.pos.distance(shop.pos) - shop.price as f32;
            }
        }
        accum best_gem with argmin over gem in Gem {
            best_gem <- gem.pos by self.pos.distance(gem.pos);
        }
        // Its own turrets have found the nearest enemies already.
        accum fear: Option<Vec2> with avg over turret in Turret {
            if turret.mount == self.id().upcast()
                && let Some(aim) = turret.aim
            {
                fear <- shy(self.pos, self.pos + turret.offset + aim, 3.5) * 3.0;
            }
        }
        accum spread: Vec2 with sum over mate in Player {
            spread <- shy(self.pos, mate.pos, 6.0) * 2.0;
        }
        accum duel: Vec2 with sum over boss in Boss {
            let towards = direction(self.pos, boss.pos);
            duel <- towards + towards.perp() * 0.5 + shy(self.pos, boss.pos, 9.0) * 6.0;
        }
        let goal = direction(self.pos, best_shop.or(best_gem).unwrap_or_default());
        let home = (self.pos.clamp_length_max(10.0) - self.pos) * 0.5;
        let heading = goal + fear.unwrap_or_default() + spread + duel + home;
        world.emit((
            self.seat,
            Input {
                heading,
                buy: best_shop.is_some(),
            },
        ));
    }
}

/// Away from `other`, with a length from 1 when touching it to 0 at `distance`.
fn shy(pos: Vec2, other: Vec2, distance: f32) -> Vec2 {
    direction(other, pos) * (1.0 - pos.distance(other) / distance).max(0.0)
}

/// An input for each of `seats` seats.
pub fn inputs(world: &World, seats: usize) -> Vec<Input> {
    let mut inputs = vec![Input::default(); seats];
    for &(seat, input) in world.query(decide()).events::<(usize, Input)>() {
        inputs[seat] = input;
    }
    inputs
}
