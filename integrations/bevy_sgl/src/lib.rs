#![doc = include_str!("../README.md")]

mod diagnostics;
mod events;
mod mirror;
mod mirror_plugin;
mod motions;
mod pose;
mod simulation;

use bevy_app::prelude::*;
use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::prelude::*;

pub use crate::diagnostics::{TICK_TIME, step_time};
pub use crate::events::{Emitted, SglAppExt};
pub use crate::mirror::{Mirror, Mirrors};
pub use crate::mirror_plugin::MirrorPlugin;
pub use crate::pose::Pose;
pub use crate::simulation::{Simulation, Snapshot};

/// What most apps need.
pub mod prelude {
    pub use crate::{
        Emitted, Mirror, MirrorPlugin, Mirrors, SglAppExt, SglPlugin, SglSystems, Simulation,
    };
}

/// Makes the app follow the [`Simulation`] resource, whenever there is one.
#[derive(Default)]
pub struct SglPlugin;

/// Where the plugin's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SglSystems {
    /// Spawns and despawns mirrors, and passes on events and timings. It is in `FixedPostUpdate`,
    /// and again after the fixed loop in `RunFixedMainLoop`, for changes made outside that loop.
    Sync,
    /// Writes the mirrors' transforms. It is the last in `RunFixedMainLoop`, so `Update` sees them.
    Interpolate,
}

impl Plugin for SglPlugin {
    fn build(&self, app: &mut App) {
        let after_loop = (SglSystems::Sync, SglSystems::Interpolate)
            .chain()
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.init_resource::<DiagnosticsStore>()
            .configure_sets(RunFixedMainLoop, after_loop);
        add_at_each_sync(app, || diagnostics::measure);
        let forget = || simulation::forget_news.after(SglSystems::Sync);
        app.add_systems(FixedPostUpdate, forget()).add_systems(
            RunFixedMainLoop,
            forget().in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    }
}

/// Adds systems to [`SglSystems::Sync`], in both schedules that have it.
fn add_at_each_sync<M, S>(app: &mut App, systems: impl Fn() -> S)
where
    S: IntoScheduleConfigs<bevy_ecs::system::ScheduleSystem, M>,
{
    app.add_systems(FixedPostUpdate, systems().in_set(SglSystems::Sync))
        .add_systems(RunFixedMainLoop, systems().in_set(SglSystems::Sync));
}

/// Without the plugin nothing marks the news as read, so events would arrive again and again.
fn require_plugin(app: &App, user: &str) {
    assert!(
        app.is_plugin_added::<SglPlugin>(),
        "add `SglPlugin` to the app before {user}"
    );
}
