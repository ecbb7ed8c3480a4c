//! A small game, and a host around it.

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, World};
use sgl_inspector::Inspector;

#[derive(Clone, Serialize, Deserialize)]
pub enum Mood {
    Calm,
    Angry { since: u32 },
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Knight {
    pub name: String,
    pub pos: Vec2,
    pub health: i32,
    pub foe: Option<Id<Knight>>,
    pub guards: Option<Id<Piece>>,
    pub mood: Mood,
    pub scars: Vec<u32>,
    #[effect(sum)]
    pub effort: i32,
    #[effect(sum)]
    pub damage: i32,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Crate {
    pub pos: Vec2,
    pub weight: u32,
}

#[sgl::group(Knight, Crate)]
pub struct Piece {
    pub pos: Vec2,
}

pub type Entities = (Knight, Crate);

pub const STRIKE_LINE: u32 = line!() + 4;
sgl::sgl! {
    script strike(force: i32) for Knight {
        if let Some(foe) = self.foe {
            foe.damage <- force;
        }
    }

    update bleed() for Knight {
        self.health -= self.damage;
        if self.health <= 0 {
            world.despawn(self.id());
        }
    }

    pub script compare() for Crate {
        for other in Crate {
            if (self.weight ^ other.weight).count_ones() > 30 {
                world.emit(other.weight);
            }
        }
    }
}

pub fn knight(name: &str, health: i32, foe: Option<Id<Knight>>) -> Knight {
    Knight {
        name: name.into(),
        pos: Vec2::ZERO,
        health,
        foe,
        guards: None,
        mood: Mood::Calm,
        scars: Vec::new(),
    }
}

/// Bors and Kay strike Ector, with the force that is the tick's input. Kay guards a crate.
pub fn brawl() -> Inspector<i32> {
    let mut world = World::new();
    let ector = Some(world.spawn(knight("Ector", 100, None)));
    let pos = Vec2::ONE;
    let treasure = world.spawn(Crate { pos, weight: 77 });
    world.spawn(knight("Bors", 9, ector));
    world.spawn(Knight {
        guards: Some(treasure.upcast()),
        mood: Mood::Angry { since: 4 },
        scars: (1000..1060).collect(),
        ..knight("Kay, the tall", 30, ector)
    });
    inspect(world)
}

pub fn inspect(world: World) -> Inspector<i32> {
    Inspector::new::<Entities>(world, |&force| Box::new((strike(force), bleed())))
}

/// Crates whose weights are the numbers below `count`, in no order.
pub fn warehouse(count: u32) -> World {
    let mut world = World::new();
    for at in 0..count {
        let (pos, weight) = (Vec2::ZERO, at * 7919 % count);
        world.spawn(Crate { pos, weight });
    }
    world
}

pub type Host<I = i32> = Harness<'static, Inspector<I>>;

pub fn host<I>(inspector: Inspector<I>) -> Host<I> {
    let builder = Harness::builder().with_size([900.0, 900.0]);
    (builder.with_max_steps(60)).build_ui_state(|ui, inspector| inspector.ui(ui), inspector)
}

pub fn play(host: &mut Host, forces: impl IntoIterator<Item = i32>) {
    for force in forces {
        host.state_mut().tick(force);
    }
    host.run();
}

pub fn click<I>(host: &mut Host<I>, label: &str) {
    host.get_by_label(label).click();
    host.run();
}

pub fn count<I>(host: &Host<I>, label: &str) -> usize {
    host.query_all_by_label(label).count()
}

/// The entities that the table shows, from the top.
pub fn rows<I>(host: &Host<I>) -> Vec<String> {
    let labels = host.query_all_by_label_contains("Select ");
    let labels = labels.filter_map(|it| it.accesskit_node().label());
    labels.map(|it| it.replace("Select ", "")).collect()
}
