//! Pause, step and scrub.

use egui::{Align, Button, Layout, Response, Slider, Ui, WidgetInfo, vec2};

use super::widgets::grouped;
use crate::session::{Playback, Session};

pub fn show<I>(ui: &mut Ui, session: &mut Session<I>) {
    ui.horizontal(|ui| {
        buttons(ui, session);
        let ticks = session.world().ticks();
        ui.strong(format!("Tick {}", grouped(ticks)));
        if session.is_in_the_past() {
            ui.weak(format!("of {}", grouped(*session.history.span().end())));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let [used, cap] = [session.history.bytes(), session.history.memory_cap]
                .map(|bytes| bytes as f64 / f64::from(1 << 20));
            ui.weak(format!("{used:.1} of {cap:.0} MiB"))
                .on_hover_text("The timeline's memory. When it is full, the oldest ticks go.");
        });
    });
    ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width();
        let mut moment = session.world().ticks();
        let slider = Slider::new(&mut moment, session.history.span());
        let response = ui.add(
            slider
                .show_value(false)
                .smart_aim(false)
                .trailing_fill(true),
        );
        response.widget_info(|| WidgetInfo::slider(true, moment as f64, "Timeline"));
        if response.changed() {
            session.seek(moment);
        } else if let Some(share) = tapped_at(&response) {
            let (first, last) = session.history.span().into_inner();
            session.seek(first + ((last - first) as f32 * share).round() as u64);
        }
    });
}

/// How far along it was tapped. The slider misses a press that ends within its frame, as on a touchpad.
fn tapped_at(slider: &Response) -> Option<f32> {
    let tap = slider.ctx.input(|input| {
        let is_tap = input.pointer.primary_pressed() && input.pointer.primary_released();
        input.pointer.interact_pos().filter(|_| is_tap)
    });
    let tap = tap.filter(|_| slider.enabled() && slider.contains_pointer())?;
    Some(egui::remap_clamp(tap.x, slider.rect.x_range(), 0.0..=1.0))
}

fn buttons<I>(ui: &mut Ui, session: &mut Session<I>) {
    let (label, playback) = match session.playback {
        Playback::Playing => ("Pause", Playback::Paused),
        _ => ("Play", Playback::Playing),
    };
    let mut play = ui.add(Button::new(label).min_size(vec2(52.0, 0.0)));
    if session.is_in_the_past() {
        play = play.on_hover_text("Plays on from here, and forgets the later ticks");
    }
    if play.clicked() {
        session.playback = playback;
    }
    let ticks = session.world().ticks();
    let has_past = ticks > *session.history.span().start();
    if ui.add_enabled(has_past, Button::new("Back")).clicked() {
        session.seek(ticks - 1);
    }
    if ui.button("Step").clicked() {
        session.step();
    }
}
