//! The text and the bars over the scene.

use egui::{Align, Color32, Frame, Layout, ProgressBar, Rect, RichText, Ui, UiBuilder};

use crate::controls::HELP;
use crate::game::Game;
use crate::scene::palette::{BOSS, GOLD, HEALTH, NIGHT};
use crate::sim::party::PLAYER_HEALTH;
use crate::sim::{self, Boss, Ending, Grunt, boss};

pub fn show(ui: &mut Ui, area: Rect, game: &Game) {
    let area = area.shrink(12.0);
    let mut card = |layout, contents: &dyn Fn(&mut Ui)| {
        let mut ui = ui.new_child(UiBuilder::new().max_rect(area).layout(layout));
        ui.style_mut().interaction.selectable_labels = false;
        let frame = Frame::NONE.fill(NIGHT.gamma_multiply(0.88));
        frame
            .corner_radius(6)
            .inner_margin(8)
            .show(&mut ui, contents);
    };
    card(Layout::top_down(Align::Min), &|ui| {
        ui.horizontal(|ui| scores(ui, game));
        if let Some(notice) = notice(game) {
            ui.label(RichText::new(notice).size(15.0).color(GOLD));
        }
    });
    card(Layout::bottom_up(Align::Min), &|ui| {
        ui.horizontal(|ui| {
            for (key, action) in HELP {
                ui.strong(key);
                ui.label(action);
                ui.add_space(4.0);
            }
        });
    });
}

fn scores(ui: &mut Ui, game: &Game) {
    let (health, gold) = game.player().map_or((0.0, 0), |it| (it.health, it.gold));
    bar(ui, "You", health / PLAYER_HEALTH, HEALTH);
    ui.label(RichText::new(format!("{gold} gold")).color(GOLD));
    ui.label(format!("Horde {}", game.world().len::<Grunt>()));
    for boss in game.world().iter::<Boss>() {
        bar(ui, "Boss", boss.health / boss::HEALTH, BOSS);
    }
    if let Some(ticks @ 1..) = boss::ARRIVAL.checked_sub(game.world().ticks()) {
        ui.label(format!("Boss in {ticks} ticks"));
    }
}

fn bar(ui: &mut Ui, name: &str, share: f32, colour: Color32) {
    ui.strong(name);
    ui.add(
        ProgressBar::new(share)
            .desired_width(130.0)
            .desired_height(10.0)
            .fill(colour),
    );
}

fn notice(game: &Game) -> Option<&'static str> {
    Some(match sim::ending(game.world()) {
        _ if game.is_rewinding() => "Rewinding",
        Some(Ending::Victory) => "Victory! Press N for another game.",
        _ if game.player().is_none() => "You have fallen. Rewind, and try again from there.",
        _ if game.inspector.is_paused() => {
            "Paused. Click anything to read what this tick did to it."
        }
        _ if !game.is_steered => "The autopilot is playing for you. Move to take over.",
        _ => return None,
    })
}
