//! Draws everything that moves.

use egui::Color32;
use sgl::Ref;
use sgl::glam::Vec2;

use super::bodies::{drawn_at, turret_pos};
use super::canvas::Canvas;
use super::palette::{self, BOSS, DANGER, GOLD, HEALTH, NIGHT, ROCK, SHADOW, STEEL};
use crate::game::{Game, OWN_SEAT};
use crate::sim::boss::{self, Fight};
use crate::sim::party::{PLAYER_HEALTH, TANK_HEALTH};
use crate::sim::{Boss, Gem, Grunt, Player, Shot, Tank, Turret, compass, direction};

pub fn draw(canvas: &Canvas, game: &Game) {
    let world = game.world();
    for gem in world.iter::<Gem>() {
        let pos = drawn_at!(game, gem);
        let corners = [(0.0, -0.3), (0.2, 0.0), (0.0, 0.3), (-0.2, 0.0)];
        canvas.disc(pos, 0.42, GOLD.gamma_multiply(0.12));
        canvas.polygon(corners.map(|it| pos + Vec2::from(it)), GOLD);
    }
    horde(canvas, game);
    for it in world.iter::<Boss>() {
        warning(canvas, it, drawn_at!(game, it));
        boss(canvas, it, drawn_at!(game, it));
    }
    for shot in world.iter::<Shot>() {
        let (tail, colour) = (drawn_at!(game, shot), palette::ammo(shot.ammo));
        let head = tail + shot.velocity;
        canvas.line(tail, head, 0.28, colour.gamma_multiply(0.2));
        canvas.line(tail.midpoint(head), head, 0.12, colour);
        canvas.disc(head, 0.13, colour);
    }
    party(canvas, game);
}

fn horde(canvas: &Canvas, game: &Game) {
    let [min, max] = canvas.bounds();
    let prey = game.player().map_or(Vec2::ZERO, |it| it.pos);
    for grunt in game.world().iter::<Grunt>() {
        let (pos, radius) = (drawn_at!(game, grunt), grunt.radius);
        if pos.clamp(min, max).distance(pos) > radius {
            continue;
        }
        let skin = palette::status(grunt.statuses).unwrap_or(palette::grunt(radius));
        canvas.disc(pos + radius * 0.2, radius * 1.1, SHADOW);
        canvas.disc(pos, radius, skin);
        let gaze = direction(pos, prey) * radius;
        for side in [-0.38, 0.38] {
            canvas.disc(pos + gaze * 0.42 + gaze.perp() * side, radius * 0.2, NIGHT);
        }
    }
}

/// Marks the ground that the boss is about to strike.
fn warning(canvas: &Canvas, boss: Ref<'_, Boss>, pos: Vec2) {
    let glow = DANGER.gamma_multiply(0.22);
    match boss.plan {
        Fight::Aiming { heading, .. } => {
            canvas.line(pos, pos + heading * 17.0, boss.radius * 2.0, glow)
        }
        Fight::Rearing { .. } => {
            canvas.disc(pos, boss::SLAM_RADIUS, glow);
            canvas.ring(pos, boss::SLAM_RADIUS, 2.0, DANGER);
        }
        Fight::Slamming { .. } => canvas.disc(pos, boss::SLAM_RADIUS, GOLD.gamma_multiply(0.4)),
        _ => {}
    }
}

fn boss(canvas: &Canvas, boss: Ref<'_, Boss>, pos: Vec2) {
    let is_enraged = boss.health <= boss::HEALTH / 2.0;
    let skin = if is_enraged { DANGER } else { BOSS };
    let spikes = palette::status(boss.statuses).unwrap_or(skin);
    canvas.disc(pos + 0.4, boss.radius + 0.2, SHADOW);
    for spike in 0..12 {
        let out = compass(spike as f32 / 12.0) * boss.radius;
        let (base, side) = (pos + out * 0.9, out.perp() * 0.22);
        canvas.polygon([base - side, pos + out * 1.35, base + side], spikes);
    }
    canvas.disc(pos, boss.radius, skin);
    for side in [-0.8, 0.8] {
        canvas.disc(pos + Vec2::new(side, -0.35), 0.5, GOLD);
        canvas.disc(pos + Vec2::new(side * 0.9, -0.25), 0.22, NIGHT);
        let brow = [(side * 1.8, -1.15), (side * 0.25, -0.6)].map(|it| pos + Vec2::from(it));
        canvas.line(brow[0], brow[1], 0.3, NIGHT);
    }
    canvas.block(pos + Vec2::Y, Vec2::new(1.8, 0.45), 0.2, NIGHT);
}

fn party(canvas: &Canvas, game: &Game) {
    let world = game.world();
    for tank in world.iter::<Tank>() {
        let (pos, side) = (drawn_at!(game, tank), tank.radius * 2.0);
        canvas.block(pos + 0.25, Vec2::splat(side), 0.5, SHADOW);
        canvas.block(pos, Vec2::splat(side), 0.5, ROCK);
        let hull = Vec2::new(side - 0.3, side - 1.2);
        canvas.block(pos, hull, 0.4, ROCK.lerp_to_gamma(HEALTH, 0.4));
        health_bar(canvas, pos, tank.radius, tank.health / TANK_HEALTH);
    }
    for turret in world.iter::<Turret>() {
        if let Some(pos) = turret_pos(game, turret) {
            let barrel = turret.aim.unwrap_or(turret.offset).normalize_or_zero();
            canvas.line(pos, pos + barrel * 1.05, 0.22, Color32::LIGHT_GRAY);
            canvas.disc(pos, 0.4, STEEL);
            canvas.disc(pos, 0.28, palette::ammo(turret.ammo));
        }
    }
    for player in world.iter::<Player>() {
        let (pos, colour) = (drawn_at!(game, player), palette::seat(player.seat));
        if player.seat == OWN_SEAT {
            canvas.disc(pos, 1.9, colour.gamma_multiply(0.18));
            canvas.text(pos + Vec2::Y * 1.3, "You", Color32::WHITE);
        }
        canvas.disc(pos, player.radius + 0.12, Color32::WHITE);
        canvas.disc(pos, player.radius, colour);
        health_bar(canvas, pos, 0.9, player.health / PLAYER_HEALTH);
    }
}

/// Above something of this radius, if it is hurt.
fn health_bar(canvas: &Canvas, pos: Vec2, radius: f32, share: f32) {
    if share < 1.0 {
        let (left, length) = (
            pos - Vec2::new(radius, radius + 0.4),
            Vec2::X * radius * 2.0,
        );
        canvas.line(left, left + length, 0.22, NIGHT);
        canvas.line(left, left + length * share, 0.22, HEALTH);
    }
}
