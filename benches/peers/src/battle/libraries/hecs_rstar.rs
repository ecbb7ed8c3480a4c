use super::{Survey, Tree};
use crate::battle::rules::Intent;
use crate::battle::{Dice, Field, Fighter, Purse, state};
use glam::Vec2;
use harness::sim::{Observation, Sim};
use hecs::{CommandBuffer, Entity, World};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

const BATCH: u32 = 256;

type Rstar = RTree<GeomWithData<[f32; 2], u32>>;

impl Tree for Rstar {
    fn of(points: Vec<[f32; 2]>) -> Self {
        Self::bulk_load(
            (0..)
                .zip(points)
                .map(|(index, point)| GeomWithData::new(point, index))
                .collect(),
        )
    }

    fn within(&self, pos: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        self.locate_within_distance(pos.to_array(), radius * radius)
            .for_each(|found| visit(found.data as usize));
    }

    fn nearest(&self, pos: Vec2) -> usize {
        self.nearest_neighbor(pos.to_array())
            .expect("the tree has a point")
            .data as usize
    }
}

struct Damage(f32);

pub struct HecsRstar {
    world: World,
    by_seniority: Vec<Entity>,
    dice: Dice,
    commands: CommandBuffer,
}

impl HecsRstar {
    pub fn new((Field { fighters, purses }, dice): (Field, Dice)) -> Self {
        let mut world: World = purses.into_iter().map(|purse| (purse,)).collect();
        let units = fighters
            .into_iter()
            .map(|fighter| (fighter, Intent::default(), Damage(0.0)));
        let by_seniority = world.spawn_batch(units).collect();
        Self {
            world,
            by_seniority,
            dice,
            commands: CommandBuffer::new(),
        }
    }
}

impl Sim for HecsRstar {
    fn step(&mut self) {
        let Self {
            world,
            by_seniority,
            dice,
            commands,
        } = self;
        let survey = Survey::<Rstar>::of(world.query_mut::<&Fighter>().into_iter().copied());
        let rolls = dice.roll();
        let batches: Vec<_> = world
            .query_mut::<(&Fighter, &mut Intent)>()
            .into_iter_batched(BATCH)
            .collect();
        batches
            .into_par_iter()
            .flatten_iter()
            .for_each(|(fighter, intent)| *intent = survey.decide(fighter, rolls));

        let mut units = world.view::<(&mut Fighter, &mut Damage)>();
        for (victim, amount) in world
            .query::<&Intent>()
            .iter()
            .filter_map(|intent| intent.strike)
        {
            if let Some((_, damage)) = units.get_mut(by_seniority[victim as usize]) {
                damage.0 += amount;
            }
        }
        for (entity, purse) in &mut world.query::<(Entity, &mut Purse)>() {
            if let Some((owner, _)) = purse
                .owner
                .and_then(|owner| units.get_mut(by_seniority[owner as usize]))
            {
                owner.gold += purse.gold;
                commands.despawn(entity);
            } else {
                purse.owner = survey.claimant(purse.pos);
            }
        }
        drop(units);

        for (entity, fighter, intent, damage) in
            world.query_mut::<(Entity, &mut Fighter, &Intent, &mut Damage)>()
        {
            if let Some(purse) = fighter.advance(intent, std::mem::take(&mut damage.0)) {
                commands.spawn((purse,));
                commands.despawn(entity);
            }
        }
        commands.run_on(world);
    }

    fn observe(&self) -> Vec<Observation> {
        state::observe(
            self.world.query::<&Fighter>().iter().copied(),
            self.world.query::<&Purse>().iter().copied(),
        )
    }
}
