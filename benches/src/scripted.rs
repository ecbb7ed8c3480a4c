use harness::sim::{Observation, Sim};
use sgl::{Outcome, Strategy, World};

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
