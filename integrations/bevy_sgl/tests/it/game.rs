//! A small game, and an app around it.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_math::Vec2;
use bevy_sgl::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use serde::{Deserialize, Serialize};

/// Bevy's default for `FixedUpdate`.
pub const STEP: Duration = Duration::from_micros(15_625);

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Moth {
    pub pos: Vec2,
    /// Tells apart two moths that had the same id.
    pub tag: u64,
    pub ticks_left: u32,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Lamp {
    pub pos: Vec2,
    pub tag: u64,
}

#[sgl::group(Moth, Lamp)]
pub struct Thing {
    pub pos: Vec2,
    pub tag: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Died(pub u64);

sgl::sgl! {
    pub update drift(wind: &Wind) for Moth {
        self.pos += wind.0;
        self.ticks_left -= 1;
        if self.ticks_left == 0 {
            world.emit(Died(self.tag));
            world.despawn(self.id());
        }
    }

    pub script hatch(tag: u64) for Lamp {
        if world.random::<bool>() {
            let ticks_left = world.random_range(1..9);
            world.spawn(Moth {
                pos: self.pos,
                tag: tag ^ self.tag,
                ticks_left,
            });
        }
    }
}

#[derive(Resource)]
pub struct Wind(pub Vec2);

pub fn moth(tag: u64, ticks_left: u32) -> Moth {
    let pos = Vec2::ZERO;
    Moth {
        pos,
        tag,
        ticks_left,
    }
}

/// An app with an empty world, in which moths drift 4 to the right in each fixed step.
pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, SglPlugin))
        .init_resource::<Simulation>()
        .insert_resource(Wind(Vec2::new(4.0, 0.0)))
        .add_systems(
            FixedUpdate,
            tick.run_if(resource_exists::<Wind>.and_then(resource_exists::<Simulation>)),
        );
    // What Bevy would warn of in a user's log fails a test.
    app.configure_schedules(ScheduleBuildSettings {
        hierarchy_detection: LogLevel::Error,
        ..Default::default()
    });
    // The first frame only starts the clock.
    app.update();
    app
}

fn tick(mut simulation: ResMut<Simulation>, wind: Res<Wind>) {
    simulation.tick(drift(&wind));
}

pub fn frame(app: &mut App, time: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time))
        .update();
}

pub fn simulation(app: &mut App) -> &mut Simulation {
    app.world_mut().resource_mut::<Simulation>().into_inner()
}

pub fn mirror_of<E: sgl::Viewable>(app: &App, id: sgl::Id<E>) -> Option<Entity> {
    app.world().resource::<Mirrors<E>>().get(id)
}
