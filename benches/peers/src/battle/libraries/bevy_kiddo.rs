use super::{Survey, Tree};
use crate::battle::rules::Intent;
use crate::battle::{Dice, Field, Fighter, Purse, state};
use crate::bevy::schedule;
use bevy_ecs::prelude::*;
use glam::Vec2;
use harness::sim::{Observation, Sim};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

type Kiddo = ImmutableKdTree<f32, 2>;

impl Tree for Kiddo {
    fn of(points: Vec<[f32; 2]>) -> Self {
        Self::new_from_slice(&points).expect("the positions are finite")
    }

    fn within(&self, pos: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        let query = self
            .query(pos.as_ref())
            .within::<SquaredEuclidean<f32>>(radius * radius);
        query.unsorted().visit(|found| visit(found.item as usize));
    }

    fn nearest(&self, pos: Vec2) -> usize {
        self.query(pos.as_ref())
            .nearest_one::<SquaredEuclidean<f32>>()
            .execute()
            .item as usize
    }
}

#[derive(Component)]
struct Unit(Fighter);

#[derive(Component, Default)]
struct Plan(Intent);

#[derive(Component, Default)]
struct Damage(f32);

#[derive(Component)]
struct Loot(Purse);

#[derive(Resource)]
struct Battle {
    by_seniority: Vec<Entity>,
    dice: Dice,
    survey: Option<Survey<Kiddo>>,
}

pub struct BevyKiddo {
    world: World,
    schedule: Schedule,
}

impl BevyKiddo {
    pub fn new((Field { fighters, purses }, dice): (Field, Dice)) -> Self {
        let mut world = World::new();
        let units = fighters
            .into_iter()
            .map(|fighter| (Unit(fighter), Plan::default(), Damage::default()));
        let by_seniority = world.spawn_batch(units).collect();
        world.spawn_batch(purses.into_iter().map(Loot));
        world.insert_resource(Battle {
            by_seniority,
            dice,
            survey: None,
        });
        Self {
            world,
            schedule: schedule((decide, strike, loot, advance)),
        }
    }
}

impl Sim for BevyKiddo {
    fn step(&mut self) {
        self.schedule.run(&mut self.world);
    }

    fn observe(&self) -> Vec<Observation> {
        state::observe(
            self.world
                .iter_entities()
                .filter_map(|entity| Some(entity.get::<Unit>()?.0)),
            self.world
                .iter_entities()
                .filter_map(|entity| Some(entity.get::<Loot>()?.0)),
        )
    }
}

fn decide(mut battle: ResMut<Battle>, mut units: Query<(&Unit, &mut Plan)>) {
    let survey = Survey::of(units.iter().map(|(unit, _)| unit.0));
    let rolls = battle.dice.roll();
    units
        .par_iter_mut()
        .for_each(|(unit, mut plan)| plan.0 = survey.decide(&unit.0, rolls));
    battle.survey = Some(survey);
}

fn strike(battle: Res<Battle>, plans: Query<&Plan>, mut victims: Query<&mut Damage>) {
    for (victim, amount) in plans.iter().filter_map(|plan| plan.0.strike) {
        if let Ok(mut damage) = victims.get_mut(battle.by_seniority[victim as usize]) {
            damage.0 += amount;
        }
    }
}

fn loot(
    battle: Res<Battle>,
    mut purses: Query<(Entity, &mut Loot)>,
    mut units: Query<&mut Unit>,
    mut commands: Commands,
) {
    for (entity, mut loot) in &mut purses {
        if let Some(owner) = loot.0.owner
            && let Ok(mut unit) = units.get_mut(battle.by_seniority[owner as usize])
        {
            unit.0.gold += loot.0.gold;
            commands.entity(entity).despawn();
        } else {
            loot.0.owner = battle
                .survey
                .as_ref()
                .and_then(|survey| survey.claimant(loot.0.pos));
        }
    }
}

fn advance(mut units: Query<(Entity, &mut Unit, &Plan, &mut Damage)>, mut commands: Commands) {
    for (entity, mut unit, plan, mut damage) in &mut units {
        if let Some(purse) = unit.0.advance(&plan.0, std::mem::take(&mut damage.0)) {
            commands.spawn(Loot(purse));
            commands.entity(entity).despawn();
        }
    }
}
