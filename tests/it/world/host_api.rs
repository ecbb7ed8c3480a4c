//! The host API, against a map from id to entity.

use std::collections::BTreeMap;

use sgl::{Id, Strategy, World, sgl};

use crate::support::{Rng, assert_panics, only_loop, world_of};

#[sgl::entity]
#[derive(Clone, Debug, PartialEq)]
struct Plant {
    height: u32,
    name: String,
    #[effect(sum)]
    water: u32,
}

#[sgl::entity]
struct Stone {
    weight: u32,
}

fn plant(height: u32) -> Plant {
    Plant {
        height,
        name: format!("plant {height}"),
    }
}

sgl! {
    script rain() for Plant {
        self.water <- 1;
        if self.height.is_multiple_of(11) {
            world.spawn(plant(self.height + 1));
        }
    }

    update grow() for Plant {
        self.height += self.water;
        if self.height.is_multiple_of(9) {
            world.despawn(self.id());
        }
    }

    script taller_than(height: u32) {
        for plant in Plant {
            if plant.height > height {
                world.emit((plant.height, world.ticks(), world.random::<u32>()));
            }
        }
    }
}

#[derive(Clone, Default)]
struct Model {
    plants: BTreeMap<Id<Plant>, Plant>,
    issued: Vec<Id<Plant>>,
    ticks: u64,
}

impl Model {
    fn add(&mut self, id: Id<Plant>, plant: Plant) {
        assert!(
            self.issued.last().is_none_or(|&last| last < id),
            "ids ascend"
        );
        self.issued.push(id);
        self.plants.insert(id, plant);
    }

    fn tick(&mut self, world: &mut World) {
        let outcome = world.tick((rain(), grow()));
        let parents = self
            .plants
            .values()
            .filter(|plant| plant.height.is_multiple_of(11));
        let seedlings: Vec<_> = parents.map(|parent| plant(parent.height + 1)).collect();
        self.plants.values_mut().for_each(|plant| plant.height += 1);
        for id in outcome.despawned::<Plant>() {
            assert!(self.plants.remove(id).unwrap().height.is_multiple_of(9));
        }
        assert!(
            self.plants
                .values()
                .all(|plant| !plant.height.is_multiple_of(9))
        );
        assert_eq!(outcome.spawned::<Plant>().len(), seedlings.len());
        for (&id, seedling) in outcome.spawned().iter().zip(seedlings) {
            self.add(id, seedling);
        }
        self.ticks += 1;
    }

    fn check(&self, world: &World) {
        assert_eq!(
            (world.len::<Plant>(), world.ticks()),
            (self.plants.len(), self.ticks)
        );
        let (ids, columns) = (world.ids::<Plant>(), world.columns::<Plant>());
        let rows: Vec<_> = world
            .iter::<Plant>()
            .map(|plant| (plant.id(), plant.cloned()))
            .collect();
        for (row, (id, plant)) in rows.iter().enumerate() {
            assert_eq!(
                (*id, plant.height, &plant.name),
                (ids[row], columns.height[row], &columns.name[row])
            );
        }
        assert_eq!(BTreeMap::from_iter(rows), self.plants);
    }
}

#[test]
fn any_sequence_of_calls_matches_the_model() {
    for seed in 0..8 {
        let rng = &mut Rng::new(seed);
        let (mut world, mut model) = (World::new(), Model::default());
        let mut snapshot = (world.clone(), model.clone());
        for _ in 0..300 {
            // Often stale.
            let known = (!model.issued.is_empty()).then(|| rng.pick(&model.issued));
            match (rng.below(12), known) {
                (0..=2, _) | (_, None) => {
                    for _ in 0..rng.pick(&[1, 1, 1, 20]) {
                        let plant = plant(rng.below(100) as u32);
                        model.add(world.spawn(plant.clone()), plant);
                    }
                }
                (3 | 4, Some(id)) => assert_eq!(world.despawn(id), model.plants.remove(&id)),
                (5, Some(id)) => {
                    assert_eq!(world.contains(id), model.plants.contains_key(&id));
                    assert_eq!(
                        world.get(id).map(|plant| plant.cloned()).as_ref(),
                        model.plants.get(&id)
                    );
                    if let Some(plant) = world.get_mut(id) {
                        assert_eq!(plant.id(), id);
                        plant.name.push('!');
                    }
                    model
                        .plants
                        .entry(id)
                        .and_modify(|plant| plant.name.push('!'));
                }
                (6, _) => {
                    for plant in world.iter_mut::<Plant>() {
                        *plant.height += 2;
                        model.plants.get_mut(&plant.id()).unwrap().height += 2;
                    }
                }
                (7, _) => {
                    world
                        .columns_mut::<Plant>()
                        .height
                        .iter_mut()
                        .for_each(|height| *height /= 2);
                    model
                        .plants
                        .values_mut()
                        .for_each(|plant| plant.height /= 2);
                }
                (8, _) => snapshot = (world.clone(), model.clone()),
                (9, _) => {
                    world.clone_from(&snapshot.0);
                    model = snapshot.1.clone();
                    assert_eq!(world.ids::<Plant>(), snapshot.0.ids::<Plant>());
                }
                _ => model.tick(&mut world),
            }
            model.check(&world);
        }
    }
}

#[test]
fn a_type_that_was_never_spawned_is_empty() {
    let mut world = World::new();
    let id = World::new().spawn(plant(1));
    assert!(world.get(id).is_none() && world.get_mut(id).is_none() && !world.contains(id));
    assert_eq!(world.despawn(id), None);
    assert_eq!(
        world.len::<Plant>() + world.ids::<Plant>().len() + world.iter::<Plant>().count(),
        0
    );
    assert_eq!(world.iter_mut::<Plant>().count(), 0);
    assert!(
        world.columns::<Plant>().name.is_empty() && world.columns_mut::<Plant>().name.is_empty()
    );
}

#[test]
fn rows_are_in_spawn_order_until_something_is_despawned() {
    let mut world = world_of([22, 5, 11].map(plant));
    world.tick((rain(), grow()));
    assert_eq!(world.columns::<Plant>().height, [23, 6, 12, 23, 12]);
}

#[test]
fn columns_and_views_can_be_changed_together() {
    let mut world = world_of([1, 2].map(plant));
    let columns = world.columns_mut::<Plant>();
    for (height, name) in columns.height.iter_mut().zip(columns.name) {
        *height *= 10;
        *name = height.to_string();
    }
    let mut all: Vec<_> = world.iter_mut::<Plant>().collect();
    let (a, b) = (all.remove(0), all.remove(0));
    std::mem::swap(a.name, b.name);
    assert_eq!(world.columns::<Plant>().name, ["20", "10"]);
}

#[test]
fn a_snapshot_goes_on_exactly_as_the_original() {
    let mut original = World::with_seed(6);
    original.force_strategy(Some(Strategy::Prune));
    for height in 0..200 {
        original.spawn(plant(height));
    }
    original.tick((rain(), grow()));

    let mut restored = world_of((0..1000).map(|weight| Stone { weight }));
    restored.spawn(plant(1));
    restored.force_strategy(Some(Strategy::Scan));
    restored.clone_from(&original);
    assert_eq!(restored.len::<Stone>(), 0);

    let futures = [original.clone(), restored, original].map(|mut world| {
        let outcomes = [(); 12].map(|()| world.tick((rain(), grow(), taller_than(150))));
        assert_eq!(only_loop(&outcomes[11]).strategy, Strategy::Prune);
        let events = outcomes[11].events::<(u32, u64, u32)>().to_vec();
        (
            events,
            world.ids::<Plant>().to_vec(),
            world.spawn(Stone { weight: 0 }),
        )
    });
    assert!(futures[0] == futures[2] && futures[1] == futures[2]);
}

#[test]
fn clone_from_reuses_the_buffers() {
    let mut world = world_of((0..500).map(plant));
    let snapshot = world.clone();
    let buffers = |world: &World| {
        (
            world.columns::<Plant>().height.as_ptr(),
            world.columns::<Plant>().name[7].as_ptr(),
        )
    };
    let before = buffers(&world);
    world.clone_from(&snapshot);
    assert_eq!(buffers(&world), before);
}

#[test]
fn a_query_gives_what_a_tick_would_and_counts_no_tick() {
    let mut world = world_of((0..50).map(plant));
    world.tick(());
    let shared = &world;
    let answers = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| shared.query(taller_than(40))))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(world.ticks(), 1);
    let ticked = world.tick(taller_than(40));
    for answer in answers {
        assert_eq!(answer.events::<(u32, u64, u32)>().len(), 9);
        assert_eq!(
            answer.events::<(u32, u64, u32)>(),
            ticked.events::<(u32, u64, u32)>()
        );
        assert_eq!(only_loop(&answer).visited, only_loop(&ticked).visited);
    }
}

#[test]
fn a_query_refuses_every_other_output() {
    sgl! {
        script meddle(how: u8) for Plant {
            match how {
                0 => self.water <- 1,
                1 => world.spawn(Stone { weight: 1 }),
                2 => world.despawn(self.id()),
                _ => world.emit(how),
            }
        }
    }
    let mut world = world_of([plant(1)]);
    for how in 0..3 {
        assert_panics(&["query"], || world.query(meddle(how)));
    }
    assert_panics(&["query"], || world.query(grow()));
    assert_eq!(world.query(meddle(3)).events::<u8>(), [3]);
    world.tick(grow());
    assert_eq!(
        (world.columns::<Plant>().height, world.len::<Stone>()),
        (&[1][..], 0)
    );
}
