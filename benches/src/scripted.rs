use harness::sim::{Observation, Sim};
use sgl::{Entity, Outcome, Step, Strategy, World};

/// A simulation written in sgl.
pub struct Scripted {
    pub world: World,
    tick: Box<dyn FnMut(&mut World) -> Outcome + Send>,
    observe: fn(&World) -> Vec<Observation>,
}

impl Scripted {
    pub fn new(
        world: World,
        tick: impl FnMut(&mut World) -> Outcome + Send + 'static,
        observe: fn(&World) -> Vec<Observation>,
    ) -> Self {
        let tick = Box::new(tick);
        Self {
            world,
            tick,
            observe,
        }
    }

    pub fn forcing(mut self, strategy: Option<Strategy>) -> Self {
        self.world.force_strategy(strategy);
        self
    }

    pub fn tick(&mut self) -> Outcome {
        (self.tick)(&mut self.world)
    }
}

impl Sim for Scripted {
    fn step(&mut self) {
        self.tick();
    }

    fn observe(&self) -> Vec<Observation> {
        (self.observe)(&self.world)
    }
}

/// A tick for entities that stand still. sgl would keep their index, while the peers build theirs in
/// every step. Borrowing the columns, as a host does to move them, makes sgl build its own too.
pub fn tick_as_if_moved<E: Entity>(world: &mut World, steps: impl Step) -> Outcome {
    world.columns_mut::<E>();
    let outcome = world.tick(steps);
    let mut loops = outcome.plan().loops().iter();
    assert!(
        loops.all(|it| it.strategy == Strategy::Scan || it.indexed > 0),
        "sgl has kept an index that the peers have to build"
    );
    outcome
}
