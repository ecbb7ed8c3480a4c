use super::{Ember, embers, observe};
use glam::Vec2;
use harness::sim::{Observation, Sim};
use hecs::{Entity, World};

struct Position(Vec2);
struct Velocity(Vec2);
struct Life(u32);

fn bundle(ember: Ember) -> (Position, Velocity, Life) {
    (Position(ember.pos), Velocity(ember.vel), Life(ember.life))
}

pub struct Hecs {
    world: World,
    dead: Vec<Entity>,
    born: Vec<Ember>,
}

impl Hecs {
    pub fn new(size: usize) -> Self {
        Self {
            world: embers(size).into_iter().map(bundle).collect(),
            dead: Vec::new(),
            born: Vec::new(),
        }
    }
}

impl Sim for Hecs {
    fn step(&mut self) {
        for (entity, pos, vel, life) in self
            .world
            .query_mut::<(Entity, &Position, &Velocity, &mut Life)>()
        {
            life.0 -= 1;
            if life.0 == 0 {
                self.dead.push(entity);
                self.born.push(Ember::left_by(pos.0, vel.0));
            }
        }
        for entity in self.dead.drain(..) {
            self.world.despawn(entity).expect("each dies once");
        }
        self.world
            .spawn_batch(self.born.drain(..).map(bundle))
            .for_each(drop);
    }

    fn observe(&self) -> Vec<Observation> {
        let mut sparks = self.world.query::<(&Position, &Velocity, &Life)>();
        observe(sparks.iter().map(|(pos, vel, life)| Ember {
            pos: pos.0,
            vel: vel.0,
            life: life.0,
        }))
    }
}
