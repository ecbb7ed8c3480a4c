//! Turns a tick's timings into Bevy diagnostics.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore};
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

use crate::Simulation;

/// The diagnostic for the time of a whole tick, in milliseconds.
pub const TICK_TIME: DiagnosticPath = DiagnosticPath::const_new("sgl/tick");

/// The diagnostic for the time of the script or update `name`, in milliseconds. A step that a tick
/// lists twice counts as one. The diagnostic exists once the step has run.
pub fn step_time(name: &str) -> DiagnosticPath {
    DiagnosticPath::from_components(["sgl", "step", name])
}

pub(crate) fn measure(simulation: Option<Res<Simulation>>, mut store: ResMut<DiagnosticsStore>) {
    for ticked in simulation.iter().flat_map(|it| it.new_ticks()) {
        let mut steps = BTreeMap::<_, Duration>::new();
        for step in ticked.outcome.timings() {
            *steps.entry(step.name).or_default() += step.time;
        }
        add(&mut store, TICK_TIME, ticked.time);
        for (name, time) in steps {
            add(&mut store, step_time(name), time);
        }
    }
}

fn add(store: &mut DiagnosticsStore, path: DiagnosticPath, time: Duration) {
    if store.get(&path).is_none() {
        store.add(Diagnostic::new(path.clone()).with_suffix("ms"));
    }
    if let Some(diagnostic) = store.get_mut(&path).filter(|it| it.is_enabled) {
        diagnostic.add_measurement(DiagnosticMeasurement {
            time: Instant::now(),
            value: time.as_secs_f64() * 1e3,
        });
    }
}
