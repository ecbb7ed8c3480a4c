//! Events and timings.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::prelude::*;
use bevy_sgl::prelude::*;

use crate::game::*;

#[derive(Resource, Default)]
struct Heard(Vec<(u64, Died)>);

fn listen(mut deaths: MessageReader<Emitted<Died>>, mut heard: ResMut<Heard>) {
    (heard.0).extend(deaths.read().map(|it| (it.tick, it.event.clone())));
}

#[test]
fn each_event_arrives_once_and_in_order() {
    let mut app = app();
    app.add_sgl_event::<Died>()
        .add_sgl_event::<Died>()
        .init_resource::<Heard>()
        .add_systems(Update, listen);
    for (tag, ticks_left) in [(10, 3), (11, 1), (12, 3), (13, 4), (14, 5)] {
        simulation(&mut app)
            .world_mut()
            .spawn(moth(tag, ticks_left));
    }
    frame(&mut app, STEP * 3);
    // Two ticks outside the fixed loop.
    for _ in 0..2 {
        simulation(&mut app).tick(drift(&Wind([0.0; 2].into())));
    }
    frame(&mut app, Duration::ZERO);
    frame(&mut app, STEP);
    let expected = [(0, 11), (2, 10), (2, 12), (3, 13), (4, 14)].map(|(at, tag)| (at, Died(tag)));
    assert_eq!(app.world().resource::<Heard>().0, expected);
}

#[test]
fn each_step_has_a_diagnostic_with_its_times() {
    let mut app = app();
    frame(&mut app, STEP * 3);
    let outcome = simulation(&mut app).tick((hatch(0), hatch(1)));
    let both: Duration = outcome.timings().iter().map(|it| it.time).sum();
    frame(&mut app, Duration::ZERO);

    let store = app.world().resource::<DiagnosticsStore>();
    let values = |path| Vec::from_iter(store.get(&path).unwrap().values().copied());
    assert_eq!(values(bevy_sgl::TICK_TIME).len(), 4);
    assert_eq!(values(bevy_sgl::step_time("drift")).len(), 3);
    assert_eq!(
        values(bevy_sgl::step_time("hatch")),
        [both.as_secs_f64() * 1e3]
    );
}
