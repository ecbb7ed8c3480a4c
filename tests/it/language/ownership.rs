//! `#[despawn_with]` removes what a plain search for orphans would, however they came about.

use std::collections::BTreeSet;

use sgl::{Id, World, sgl};

use crate::support::{Rng, on_threads, world_of};

#[sgl::entity]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Hull {
    #[despawn_with]
    towed_by: Option<Id<Part>>,
}

#[sgl::entity]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Part {
    #[despawn_with]
    hull: Id<Hull>,
    #[despawn_with]
    mount: Option<Id<Part>>,
    /// Not marked, so it keeps nothing alive and dooms nothing.
    rival: Option<Id<Part>>,
}

#[sgl::methods]
impl Part {
    fn remount(&mut self, on: Id<Part>) {
        self.mount = Some(on);
    }
}

/// The same without the marks, so that it shows what a tick left before the orphans went.
#[derive(Clone, Default)]
struct Model {
    hulls: Vec<Option<Option<Id<Part>>>>,
    parts: Vec<Option<PartOwners>>,
}

fn id<E>(at: usize) -> Id<E> {
    Id::from_bits(at as u64 + 1).unwrap()
}

fn at<E>(id: Id<E>) -> usize {
    id.to_bits() as usize - 1
}

fn alive<E, T>(slots: &[Option<T>]) -> BTreeSet<Id<E>> {
    let places = (0..slots.len()).filter(|&at| slots[at].is_some());
    places.map(id).collect()
}

impl Model {
    fn remove_orphans(&mut self) {
        loop {
            let (hulls, parts) = (alive(&self.hulls), alive(&self.parts));
            let is_gone = |part: Option<Id<Part>>| part.is_some_and(|it| !parts.contains(&it));
            for slot in &mut self.hulls {
                slot.take_if(|towed_by| is_gone(*towed_by));
            }
            for slot in &mut self.parts {
                slot.take_if(|(hull, mount)| !hulls.contains(hull) || is_gone(*mount));
            }
            if hulls == alive(&self.hulls) && parts == alive(&self.parts) {
                return;
            }
        }
    }

    fn remount(&mut self, part: Id<Part>, on: Id<Part>) {
        if let Some(Some((_, mount))) = self.parts.get_mut(at(part)) {
            *mount = Some(on);
        }
    }
}

sgl! {
    script scrap(part: Id<Part>) {
        world.despawn(part);
    }

    script fit(hull: Id<Hull>, mount: Option<Id<Part>>) {
        world.spawn(Part {
            hull,
            mount,
            rival: None,
        });
    }

    update assign(part: Id<Part>, on: Id<Part>) for Part {
        if self.id() == part {
            self.mount = Some(on);
        }
    }

    update call_a_method(part: Id<Part>, on: Id<Part>) for Part {
        if self.id() == part {
            self.remount(on);
        }
    }

    update envy(rival: Id<Part>) for Part {
        self.rival = Some(rival);
    }

    transaction bolt(part: &mut Part, on: Id<Part>) {
        part.mount = Some(on);
    }

    transaction sink(hull: &Hull) {
        world.despawn(hull.id());
    }

    script ask_to_bolt(part: Id<Part>, on: Id<Part>) {
        request bolt(part, on);
    }

    script ask_to_sink(hull: Id<Hull>) {
        request sink(hull);
    }
}

/// Makes one change in both, by one of the ways there are, and returns the step that it needs.
fn change(world: &mut World, model: &mut Model, rng: &mut Rng) -> Box<dyn sgl::Step> {
    // Mostly the living, but also the dead and the unborn.
    let pick = |rng: &mut Rng, ids: Vec<usize>, issued: usize| match rng.one_in(6) {
        false if !ids.is_empty() => rng.pick(&ids),
        _ => rng.below(issued + 2),
    };
    let hulls = alive::<Hull, _>(&model.hulls).into_iter().map(at).collect();
    let parts = Vec::from_iter(alive::<Part, _>(&model.parts).into_iter().map(at));
    let hull = id(pick(rng, hulls, model.hulls.len()));
    let [part, on] = [(); 2].map(|()| id(pick(rng, parts.clone(), model.parts.len())));
    let (way, mount) = (rng.below(24), Some(on).filter(|_| !rng.one_in(4)));
    match way {
        0 | 1 => drop(model.parts.get_mut(at(part)).map(Option::take)),
        2 => drop(model.hulls.get_mut(at(hull)).map(Option::take)),
        3..=8 => model.remount(part, on),
        9 => {}
        10..=12 => model.hulls.push(Some(mount.filter(|_| way == 10))),
        _ => model.parts.push(Some((hull, mount))),
    }
    let row = world.ids().iter().position(|&it| it == part);
    match way {
        0 => return Box::new(scrap(part)),
        1 => drop(world.despawn(part)),
        2 => return Box::new(ask_to_sink(hull)),
        3 => return Box::new(assign(part, on)),
        4 => return Box::new(call_a_method(part, on)),
        5 => return Box::new(ask_to_bolt(part, on)),
        6 => (world.get_mut(part).into_iter()).for_each(|it| *it.mount = Some(on)),
        7 => (row.into_iter()).for_each(|row| world.columns_mut::<Part>().mount[row] = Some(on)),
        8 => (world.iter_mut::<Part>().filter(|it| it.id() == part))
            .for_each(|mut it| it.remount(on)),
        9 => return Box::new(envy(on)),
        10..=12 => drop(world.spawn(Hull {
            towed_by: mount.filter(|_| way == 10),
        })),
        13..=17 => return Box::new(fit(hull, mount)),
        _ => drop(world.spawn(Part {
            hull,
            mount,
            rival: None,
        })),
    }
    Box::new(())
}

#[test]
fn every_way_to_lose_an_owner_agrees_with_the_model() {
    let mut orphans = 0;
    for seed in 0..40 {
        let (mut rng, mut world, mut model) = (Rng::new(seed), World::new(), Model::default());
        let mut snapshot = (world.clone(), model.clone());
        for tick in 0..150 {
            let step = change(&mut world, &mut model, &mut rng);
            #[cfg(feature = "serde")]
            if rng.one_in(10) {
                let save = world.save::<(Hull, Part)>().unwrap();
                world = World::load::<(Hull, Part)>(&save).unwrap();
            }
            let mut known = BTreeSet::from_iter(world.ids::<Part>().iter().copied());
            let outcome = world.tick(step);
            let before = alive::<Part, _>(&model.parts).len();
            model.remove_orphans();
            let parts = alive(&model.parts);
            orphans += before - parts.len();

            let context = format!("seed {seed}, tick {tick}");
            assert!(
                world.ids::<Hull>().iter().eq(&alive(&model.hulls)),
                "{context}"
            );
            assert!(world.ids::<Part>().iter().eq(&parts), "{context}");
            known.extend(outcome.spawned::<Part>());
            assert!(
                known.difference(&parts).eq(outcome.despawned()),
                "{context}"
            );
            match rng.below(30) {
                0 => snapshot = (world.clone(), model.clone()),
                1 => {
                    world.clone_from(&snapshot.0);
                    model = snapshot.1.clone();
                }
                _ => {}
            }
        }
    }
    assert!(orphans > 500, "only {orphans} parts lost an owner");
}

#[sgl::entity]
struct Link {
    #[despawn_with]
    held_by: Option<Id<Link>>,
}

#[test]
fn a_long_chain_or_ring_goes_in_one_tick() {
    const LINKS: usize = 100_000;
    let shapes: [fn(usize) -> Option<usize>; 3] = [
        |at| at.checked_sub(1),
        |at| Some((at + 1) % LINKS),
        |at| Some((at * 21 + 7) % LINKS),
    ];
    for holder in shapes {
        let mut world = world_of((0..LINKS).map(|at| Link {
            held_by: holder(at).map(id),
        }));
        assert_eq!(world.tick(()).despawned::<Link>(), []);
        world.despawn(id::<Link>(0));
        let outcome = on_threads(2, || world.tick(()));
        assert!(
            outcome
                .despawned::<Link>()
                .iter()
                .copied()
                .map(at)
                .eq(1..LINKS)
        );
        assert_eq!(world.len::<Link>(), 0);
    }
}

type PartOwners = (Id<Hull>, Option<Id<Part>>);
