//! What a frame of the panel costs while the world plays, for a small world and a large one.

use std::time::{Duration, Instant};

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde::{Deserialize, Serialize};
use sgl::World;
use sgl::glam::Vec2;
use sgl_inspector::Inspector;

#[sgl::entity]
#[derive(Serialize, Deserialize)]
struct Mote {
    pos: Vec2,
    velocity: Vec2,
    heat: f32,
}

sgl::sgl! {
    update wander() for Mote {
        self.pos += self.velocity;
        self.heat = world.random();
    }
}

/// The time of each frame without its tick, shortest first.
fn frames(entities: u32, sort_by: &str, filter: &str) -> Vec<Duration> {
    let mut world = World::new();
    for at in 0..entities {
        let (pos, velocity) = (Vec2::splat(at as f32), Vec2::ONE);
        world.spawn(Mote {
            pos,
            velocity,
            heat: 0.0,
        });
    }
    let inspector = Inspector::new::<Mote>(world, |()| Box::new(wander()));
    let mut host = (Harness::builder().with_size([600.0, 900.0]))
        .build_ui_state(|ui, inspector| inspector.ui(ui), inspector);
    host.get_by_label(&format!("Sort by {sort_by}")).click();
    host.get_by_role(egui::Role::TextInput).focus();
    host.run_steps(2);
    host.get_by_role(egui::Role::TextInput).type_text(filter);
    host.run_steps(2);

    let frame = |_| {
        host.state_mut().tick(());
        let started = Instant::now();
        host.step();
        started.elapsed()
    };
    let mut times = Vec::from_iter((0..500).map(frame));
    times.sort();
    times
}

fn main() {
    println!("The median frame and the 99th percentile, for 100 entities and for 100,000");
    for (name, sort_by, filter) in [
        ("by id", "id", ""),
        ("sorted", "heat", ""),
        ("sorted and filtered", "heat", "heat > 0.5"),
        ("sorted and searched", "heat", "1"),
    ] {
        print!("{name:20}");
        for times in [100, 100_000].map(|entities| frames(entities, sort_by, filter)) {
            let [median, slow] = [50, 99].map(|percent| times[times.len() * percent / 100]);
            print!("{median:>12.1?}{slow:>9.1?}");
        }
        println!();
    }
}
