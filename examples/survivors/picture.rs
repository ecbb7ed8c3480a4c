//! Draws the game.

use sgl::glam::Vec2;
use sgl::{Ref, World};

use crate::canvas::{
    BLUE, Canvas, Colour, GOLD, GREEN, GREY, LETTER, NIGHT, RED, SLATE, WHITE, blend,
};
use crate::sim::boss::{self, Fight};
use crate::sim::horde::Statuses;
use crate::sim::map::{TILE, Tile};
use crate::sim::party::{PLAYER_HEALTH, TANK_HEALTH};
use crate::sim::trade::{SHOP_REACH, Ware};
use crate::sim::weapons::Ammo;
use crate::sim::{self, Boss, Gem, Grunt, Map, Player, Shop, Shot, Tank, Turret, compass};

/// How much of the world is shown.
const VIEW: Vec2 = Vec2::new(56.0, 42.0);

const GRASS: Colour = Colour::new(22, 34, 32);
const WATER: Colour = Colour::new(24, 48, 78);
const FLAME: Colour = Colour::new(255, 140, 40);
const ICE: Colour = Colour::new(140, 225, 255);
const PINK: Colour = Colour::new(255, 130, 200);
const PURPLE: Colour = Colour::new(150, 70, 220);
const RUNNER: Colour = Colour::new(215, 95, 95);
const WALKER: Colour = Colour::new(150, 58, 72);
const BRUTE: Colour = Colour::new(128, 72, 150);

pub fn seat_colour(seat: usize) -> Colour {
    [BLUE, GREEN, PINK, GOLD][seat % 4]
}

fn ammo_colour(ammo: Ammo) -> Colour {
    match ammo {
        Ammo::Lead => WHITE,
        Ammo::Fire => FLAME,
        Ammo::Frost => ICE,
    }
}

fn status_colour(statuses: Statuses) -> Option<Colour> {
    let strongest = if statuses.burning > statuses.chilled {
        FLAME
    } else {
        ICE
    };
    (statuses != Statuses::default()).then_some(strongest)
}

/// Draws the part of the world about `centre`.
pub fn draw(canvas: &mut Canvas, world: &World, centre: Vec2) {
    canvas.frame(centre, VIEW);
    draw_map(canvas, world.single::<Map>(), centre);
    for shop in world.iter::<Shop>() {
        draw_shop(canvas, shop);
    }
    for gem in world.iter::<Gem>() {
        canvas.disc(gem.pos, 0.17, GOLD);
    }
    for grunt in world.iter::<Grunt>() {
        let kind = match grunt.radius {
            ..0.3 => RUNNER,
            ..0.5 => WALKER,
            _ => BRUTE,
        };
        canvas.disc(
            grunt.pos,
            grunt.radius,
            status_colour(grunt.statuses).unwrap_or(kind),
        );
    }
    for boss in world.iter::<Boss>() {
        draw_boss(canvas, boss);
    }
    for shot in world.iter::<Shot>() {
        canvas.line(shot.pos, shot.pos + shot.velocity, ammo_colour(shot.ammo));
    }
    draw_party(canvas, world);
    draw_scores(canvas, world);
}

fn draw_map(canvas: &mut Canvas, map: Ref<'_, Map>, centre: Vec2) {
    let [first, last] = [-0.5, 0.5].map(|side| ((centre + VIEW * side) / TILE).floor().as_ivec2());
    for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
        let corner = Vec2::new(x as f32, y as f32) * TILE;
        let middle = corner + TILE / 2.0;
        if middle.abs().max_element() > map.reach() {
            continue;
        }
        let colour = match map.tile(middle) {
            Tile::Grass => GRASS,
            Tile::Water => WATER,
            Tile::Rock => SLATE,
        };
        canvas.block(corner, corner + TILE, colour);
        if map.tile(middle) == Tile::Rock {
            canvas.block(
                corner,
                corner + Vec2::new(TILE, 1.4),
                blend(SLATE, GREY, 0.4),
            );
        }
    }
}

fn draw_shop(canvas: &mut Canvas, shop: Ref<'_, Shop>) {
    let (name, colour) = match shop.ware {
        Ware::Turret(ammo) => (format!("{ammo:?}"), ammo_colour(ammo)),
        Ware::Tank => ("Tank".into(), GREEN),
    };
    let (price, colour) = match shop.stock {
        0 => ("sold".into(), blend(GRASS, GREY, 0.5)),
        _ => (format!("${}", shop.price), blend(GRASS, colour, 0.75)),
    };
    canvas.disc(shop.pos, SHOP_REACH, NIGHT);
    canvas.ring(shop.pos, SHOP_REACH, colour);
    label(
        canvas,
        shop.pos,
        &format!("{name}\n{price:^0$}", name.len()),
        colour,
    );
}

fn draw_boss(canvas: &mut Canvas, boss: Ref<'_, Boss>) {
    match boss.plan {
        Fight::Aiming { heading, .. } => {
            for side in [-boss.radius, boss.radius] {
                let from = boss.pos + heading.perp() * side;
                canvas.line(from, from + heading * 17.0, RED);
            }
        }
        Fight::Rearing { .. } => canvas.ring(boss.pos, boss::SLAM_RADIUS, RED),
        Fight::Slamming { .. } => {
            for wave in [0.55, 0.7, 0.85, 0.97, 1.0] {
                canvas.ring(boss.pos, boss::SLAM_RADIUS * wave, GOLD);
            }
        }
        _ => {}
    }
    let skin = if boss.health > boss::HEALTH / 2.0 {
        PURPLE
    } else {
        RED
    };
    for spike in 0..10 {
        let pos = boss.pos + compass(spike as f32 / 10.0) * boss.radius;
        canvas.disc(pos, 0.4, status_colour(boss.statuses).unwrap_or(skin));
    }
    canvas.disc(boss.pos, boss.radius, skin);
    for side in [-0.8, 0.8] {
        canvas.disc(boss.pos + Vec2::new(side, -0.4), 0.5, GOLD);
        canvas.disc(boss.pos + Vec2::new(side, -0.3), 0.2, NIGHT);
    }
    canvas.block(
        boss.pos + Vec2::new(-0.9, 0.8),
        boss.pos + Vec2::new(0.9, 1.1),
        NIGHT,
    );
    health_bar(
        canvas,
        boss.pos,
        boss.radius + 0.5,
        boss.health / boss::HEALTH,
    );
}

fn draw_party(canvas: &mut Canvas, world: &World) {
    for tank in world.iter::<Tank>() {
        canvas.square(tank.pos, tank.radius * 2.0, SLATE);
        canvas.block(
            tank.pos - Vec2::new(1.6, 1.2),
            tank.pos + Vec2::new(1.6, 1.2),
            blend(SLATE, GREEN, 0.4),
        );
        health_bar(canvas, tank.pos, tank.radius, tank.health / TANK_HEALTH);
    }
    for turret in world.iter::<Turret>() {
        let Some(mount) = world.get(turret.mount) else {
            continue;
        };
        let pos = mount.pos + turret.offset;
        let barrel = turret.aim.unwrap_or(turret.offset).normalize_or_zero();
        canvas.line(pos, pos + barrel, GREY);
        canvas.disc(pos, 0.33, ammo_colour(turret.ammo));
    }
    for player in world.iter::<Player>() {
        canvas.disc(player.pos, player.radius + 0.2, WHITE);
        canvas.disc(player.pos, player.radius, seat_colour(player.seat));
        if player.health < PLAYER_HEALTH {
            health_bar(canvas, player.pos, 1.0, player.health / PLAYER_HEALTH);
        }
    }
}

fn draw_scores(canvas: &mut Canvas, world: &World) {
    let mut phrases = vec![(format!("horde {}", world.len::<Grunt>()), RUNNER)];
    for player in world.iter::<Player>() {
        let purse = format!("P{} ${:<3}", player.seat + 1, player.gold);
        phrases.push((purse, seat_colour(player.seat)));
    }
    if let Some(ending) = sim::ending(world) {
        phrases.push((format!("{ending:?}!"), GOLD));
    } else if let Some(boss) = world.iter::<Boss>().next() {
        let phase = if boss.health > boss::HEALTH / 2.0 {
            "the boss charges"
        } else {
            "the boss is enraged"
        };
        phrases.push((phase.into(), RED));
    }
    let phrases = phrases
        .iter()
        .map(|(text, colour)| (text.as_str(), *colour));
    canvas.caption(&phrases.collect::<Vec<_>>());
}

/// Above something of this radius.
fn health_bar(canvas: &mut Canvas, pos: Vec2, radius: f32, share: f32) {
    let left = pos - Vec2::new(radius, radius + 0.8);
    canvas.block(left, left + Vec2::new(radius * 2.0, 0.2), SLATE);
    canvas.block(left, left + Vec2::new(radius * 2.0 * share, 0.2), GREEN);
}

/// Text that is centred on `pos`.
fn label(canvas: &mut Canvas, pos: Vec2, text: &str, colour: Colour) {
    let columns = text.lines().map(str::len).max().unwrap_or(0);
    let size = LETTER * Vec2::new(columns as f32, text.lines().count() as f32);
    let camera = canvas.camera;
    canvas.text(
        camera.to_world(camera.to_pixel(pos) - size / 2.0),
        text,
        colour,
    );
}
