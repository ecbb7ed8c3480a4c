//! Draws the tiles and the shops.

use sgl::glam::{IVec2, Vec2};
use sgl::{Ref, World};

use super::canvas::Canvas;
use super::palette::{self, GOLD, GRASS, HEALTH, NIGHT, ROCK, SHADOW, STEEL, WATER};
use crate::sim::map::{TILE, Tile};
use crate::sim::trade::{SHOP_REACH, Ware};
use crate::sim::{Map, Shop};

pub fn draw(canvas: &Canvas, world: &World) {
    let map = world.single::<Map>();
    let [first, last] = canvas.bounds().map(|it| (it / TILE).floor().as_ivec2());
    let cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    let tiles = cells.filter_map(|cell| {
        let middle = (cell.as_vec2() + 0.5) * TILE;
        let is_inside = middle.abs().max_element() < map.reach();
        is_inside.then(|| (cell, middle, map.tile(middle)))
    });

    canvas.block(Vec2::ZERO, Vec2::splat(map.reach() * 2.0), 0.0, GRASS[0]);
    let size = Vec2::splat(TILE);
    for (_, middle, _) in tiles.clone().filter(|it| it.0.element_sum() % 2 == 0) {
        canvas.block(middle, size, 0.0, GRASS[1]);
    }
    // Neighbours overlap, and so join into one pond.
    for (_, middle, _) in tiles.clone().filter(|it| it.2 == Tile::Water) {
        canvas.block(middle, size + 0.7, 0.6, WATER);
    }
    for (_, middle, _) in tiles.filter(|it| it.2 == Tile::Rock) {
        canvas.block(middle + 0.2, size, 0.4, SHADOW);
        canvas.block(middle, size, 0.4, ROCK);
        canvas.block(middle - Vec2::Y * 0.25, size - Vec2::Y * 0.5, 0.4, STEEL);
    }
    world.iter::<Shop>().for_each(|it| shop(canvas, it));
}

fn shop(canvas: &Canvas, shop: Ref<'_, Shop>) {
    let (name, colour) = match shop.ware {
        Ware::Turret(ammo) => (format!("{ammo:?} turret"), palette::ammo(ammo)),
        Ware::Tank => ("Tank".into(), HEALTH),
    };
    let (price, price_colour, colour) = match shop.stock {
        0 => ("sold out".into(), STEEL, STEEL),
        _ => (format!("{} gold", shop.price), GOLD, colour),
    };
    canvas.disc(shop.pos, SHOP_REACH, NIGHT.lerp_to_gamma(colour, 0.1));
    canvas.ring(shop.pos, SHOP_REACH, 1.5, colour);
    canvas.text(shop.pos - Vec2::Y * 0.45, &name, colour);
    canvas.text(shop.pos + Vec2::Y * 0.55, &price, price_colour);
}
