//! Gems and shops. Both are contested, so both change hands in transactions.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::sgl;

use super::weapons::Ammo;
use super::{Input, Player, Tank, Turret, compass, direction};

/// How near a player must be to buy.
pub const SHOP_REACH: f32 = 2.5;
const MAGNET: f32 = 6.0;

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Gem {
    pub pos: Vec2,
    pub ticks_left: u32,

    /// Towards the nearest player, if one is close.
    #[effect(argmin by f32)]
    pub pull: Option<Vec2>,
}

#[sgl::methods]
impl Gem {
    pub fn new(pos: Vec2) -> Self {
        Self {
            pos,
            ticks_left: 200,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ware {
    Turret(Ammo),
    Tank,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Shop {
    pub pos: Vec2,
    pub ware: Ware,
    pub price: u32,
    pub stock: u32,
}

#[sgl::methods]
impl Shop {
    pub fn sells_for(&self, gold: u32) -> bool {
        self.stock > 0 && self.price <= gold
    }
}

sgl! {
    pub script open() {
        for (turns, ware, price, stock) in [
            (0.08, Ware::Turret(Ammo::Fire), 5, 6),
            (0.42, Ware::Turret(Ammo::Frost), 5, 6),
            (0.75, Ware::Tank, 40, 1),
        ] {
            world.spawn(Shop {
                pos: compass(turns) * 8.0,
                ware,
                price,
                stock,
            });
        }
    }

    pub script attract() for Gem {
        for player in Player {
            let distance = self.pos.distance(player.pos);
            if distance < MAGNET {
                self.pull <- direction(self.pos, player.pos) by distance;
                if distance < 1.0 {
                    request pick_up(player, self) by distance;
                }
            }
        }
    }

    pub update drift() for Gem {
        self.pos += self.pull.unwrap_or_default() * 0.5;
        self.ticks_left -= 1;
        if self.ticks_left == 0 {
            world.despawn(self.id());
        }
    }

    /// The nearest player comes first. The gem is then gone, so the other requests are dropped.
    transaction pick_up(player: &mut Player, gem: &Gem) {
        player.gold += 1;
        world.despawn(gem.id());
    }

    pub script browse(inputs: &[Input]) for Player {
        for shop in Shop {
            if self.input(inputs).buy && self.pos.distance(shop.pos) < SHOP_REACH {
                request buy(self, shop) by world.random::<f64>();
            }
        }
    }

    transaction buy(buyer: &mut Player, shop: &mut Shop) {
        if !shop.sells_for(buyer.gold) {
            return;
        }
        buyer.gold -= shop.price;
        shop.stock -= 1;
        shop.price += 5;
        match shop.ware {
            Ware::Turret(ammo) => {
                let offset = compass(buyer.turrets as f32 * 0.38) * 1.3;
                world.spawn(Turret::new(buyer.id().upcast(), offset, ammo));
                buyer.turrets += 1;
            }
            Ware::Tank => {
                let tank = world.spawn(Tank::new(buyer.id(), buyer.pos));
                for turns in [0.125, 0.375, 0.625, 0.875] {
                    world.spawn(Turret::new(tank.upcast(), compass(turns) * 1.8, Ammo::Lead));
                }
                buyer.tank = Some(tank);
            }
        }
    }
}
