//! What mirroring costs, and how sgl's threads and Bevy's share the cores.

use std::hint::black_box;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_math::{Quat, Vec2};
use bevy_sgl::prelude::*;
use bevy_tasks::ComputeTaskPool;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

const ENTITIES: u32 = 100_000;
/// Bevy's default for `FixedUpdate`.
const STEP: Duration = Duration::from_micros(15_625);

#[sgl::entity]
struct Mote {
    pos: Vec2,
    #[effect(sum)]
    push: Vec2,
}

sgl::sgl! {
    script jostle() for Mote {
        for other in Mote {
            if self.pos.distance(other.pos) < 2.5 {
                self.push <- self.pos - other.pos;
            }
        }
    }

    update drift(turnover: f32) for Mote {
        self.pos += Vec2::splat(0.01) + self.push * 1e-4;
        if world.random::<f32>() < turnover {
            world.despawn(self.id());
            world.spawn(Mote { pos: self.pos });
        }
    }
}

/// An app whose every frame has one fixed step.
fn app() -> App {
    let mut world = sgl::World::new();
    for at in 0..ENTITIES {
        let pos = Vec2::new((at % 316) as f32, (at / 316) as f32);
        world.spawn(Mote { pos });
    }
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(STEP))
        .insert_resource(Simulation::new(world));
    app
}

fn mirrored_app() -> App {
    let mut app = app();
    app.add_plugins((SglPlugin, MirrorPlugin::new(|it: sgl::Ref<Mote>| it.pos)));
    app
}

/// The best time of each contestant. They take turns, so that all meet the same noise.
fn race<const N: usize>(mut contestants: [&mut dyn FnMut() -> Duration; N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for _ in 0..10 {
        for (run, best) in contestants.iter_mut().zip(&mut best) {
            *best = (0..8).map(|_| run()).fold(*best, Duration::min);
        }
    }
    best
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// The least that shows a world: no ids, no interpolation, and no entity that comes or goes.
fn write_transforms(simulation: Res<Simulation>, mut transforms: Query<&mut Transform>) {
    let mut positions = simulation.columns::<Mote>().pos.iter();
    transforms.iter_mut().for_each(|mut transform| {
        if let Some(pos) = positions.next() {
            transform.translation = pos.extend(0.0);
        }
    });
}

/// The same with a lookup for each, which is the least that stays right once an entity is despawned.
fn write_transforms_by_id(
    simulation: Res<Simulation>,
    mut transforms: Query<(&Follows, &mut Transform)>,
) {
    transforms.iter_mut().for_each(|(follows, mut transform)| {
        if let Some(mote) = simulation.get(follows.0) {
            transform.translation = mote.pos.extend(0.0);
        }
    });
}

#[derive(Component)]
struct Follows(sgl::Id<Mote>);

fn by_hand<M>(system: impl IntoSystem<(), (), M>) -> App {
    let mut app = app();
    let ids = app.world().resource::<Simulation>().ids::<Mote>().to_vec();
    let bundles = ids.into_iter().map(|id| (Follows(id), Transform::IDENTITY));
    app.world_mut().spawn_batch(bundles);
    // For its part in a frame's fixed costs, and to drop the ticks' outcomes.
    app.add_plugins(SglPlugin).add_systems(Update, system);
    app
}

fn mirroring() {
    let frames = |mut app: App, turnover| {
        // Waking another thread takes as long as this work, and is a matter of luck.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        move || {
            (app.world_mut().resource_mut::<Simulation>()).tick(drift(turnover));
            time(|| app.update())
        }
    };
    let times = race([
        &mut frames(by_hand(write_transforms), 0.0),
        &mut frames(by_hand(write_transforms_by_id), 0.0),
        &mut frames(mirrored_app(), 0.0),
        &mut frames(mirrored_app(), 0.001),
        &mut frames(by_hand(|| {}), 0.0),
    ]);
    let names = [
        "writing transforms from a column",
        "writing transforms by id",
        "mirroring",
        "mirroring, 100 replaced in each tick",
    ];
    let empty = times[4];
    println!("A frame of {ENTITIES} entities, less the tick and an empty frame's {empty:.0?}");
    for (name, time) in names.into_iter().zip(times) {
        let cost = time.saturating_sub(empty);
        let ratio = cost.div_duration_f64(times[0] - empty);
        println!("  {name:40}{cost:>10.2?}{ratio:>6.2}x");
    }
}

/// Stands for transform propagation, culling and the like.
fn spin(mut transforms: Query<&mut Transform>) {
    transforms.par_iter_mut().for_each(|mut transform| {
        transform.rotation = turned(transform.translation.x);
    });
}

fn turned(angle: f32) -> Quat {
    Quat::from_euler(Default::default(), angle, angle * 0.5, angle * 0.25)
}

/// Frames with sgl on `threads` threads. With `pipelined`, a thread works all through each frame,
/// as Bevy's render thread does.
fn shared_frames(threads: usize, pipelined: bool) -> impl FnMut() -> Duration {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = Arc::new(pool.expect("threads can be started"));
    let tick = move |mut simulation: ResMut<Simulation>| {
        let simulation = &mut *simulation;
        pool.install(|| _ = simulation.tick((jostle(), drift(0.0))));
    };
    let mut app = mirrored_app();
    app.add_systems(FixedUpdate, tick).add_systems(Update, spin);

    let (start, started) = mpsc::channel::<()>();
    let (finish, finished) = mpsc::channel();
    thread::spawn(move || {
        for () in started {
            let work = if pipelined { ENTITIES } else { 0 };
            (0..work).for_each(|at| _ = black_box(turned((at % 316) as f32)));
            finish.send(()).expect("the frame waits for this");
        }
    });
    move || {
        time(|| {
            start.send(()).expect("the render thread lives");
            app.update();
            finished.recv().expect("the render thread lives");
        })
    }
}

fn sharing() {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    TaskPoolOptions::default().create_default_pools();
    let compute = ComputeTaskPool::get().thread_num();
    println!("A whole frame on {cores} cores, where Bevy has {compute} compute threads");
    let choices = [compute, cores, cores * 2];
    for pipelined in [false, true] {
        let [a, b, c] = &mut choices.map(|threads| shared_frames(threads, pipelined));
        for (threads, time) in choices.into_iter().zip(race([a, b, c])) {
            println!("  render thread: {pipelined:5}  sgl's threads: {threads:2}{time:>10.1?}");
        }
    }
}

fn main() {
    let only = std::env::args().skip(1).find(|it| !it.starts_with('-'));
    for (name, part) in [("mirroring", mirroring as fn()), ("sharing", sharing)] {
        if only.as_ref().is_none_or(|it| it == name) {
            part();
        }
    }
}
