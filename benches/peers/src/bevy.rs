//! A simulation made of Bevy systems.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::ScheduleSystem;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use harness::sim::{Observation, Sim};

pub struct BevySim {
    world: World,
    schedule: Schedule,
    /// In spawn order.
    entities: Vec<Entity>,
    observe: fn(EntityRef<'_>) -> Option<Observation>,
}

impl BevySim {
    pub fn new<Marker>(
        world: World,
        entities: Vec<Entity>,
        systems: impl IntoScheduleConfigs<ScheduleSystem, Marker>,
        observe: fn(EntityRef<'_>) -> Option<Observation>,
    ) -> Self {
        let schedule = schedule(systems);
        Self {
            world,
            schedule,
            entities,
            observe,
        }
    }
}

impl Sim for BevySim {
    fn step(&mut self) {
        self.schedule.run(&mut self.world);
    }

    fn observe(&self) -> Vec<Observation> {
        let alive = self
            .entities
            .iter()
            .filter_map(|&entity| self.world.get_entity(entity).ok());
        alive.filter_map(self.observe).collect()
    }
}

/// Runs the systems in order, on as many threads as rayon has.
pub fn schedule<Marker>(systems: impl IntoScheduleConfigs<ScheduleSystem, Marker>) -> Schedule {
    let threads = rayon::current_num_threads();
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
    let mut schedule = Schedule::default();
    // Each system needs the one before, so the threads go to `par_iter` inside them.
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(systems.chain());
    schedule
}
