//! Runs the app for two seconds of real time, without a window.

use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_example::{Mirror, Simulation};
use bevy_time::TimePlugin;

fn main() -> AppExit {
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(10));
    App::new()
        .add_plugins((TimePlugin, runner, bevy_example::plugin))
        .add_systems(FixedLast, report)
        .run()
}

fn report(simulation: Res<Simulation>, mirrors: Query<&Mirror>, mut exit: MessageWriter<AppExit>) {
    let ticks = simulation.0.ticks();
    if ticks.is_multiple_of(32) {
        println!("tick {ticks}: {} Bevy entities", mirrors.count());
    }
    if ticks == 128 {
        exit.write(AppExit::Success);
    }
}
