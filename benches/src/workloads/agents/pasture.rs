use crate::scripted::Scripted;
use crate::workload::Workload;
use peers::agents::pasture::{self, Animal, Meadow, Species};
use sgl::{Id, World, sgl};

#[sgl::entity]
struct Land {
    meadow: Meadow<Id<Sheep>>,
}

#[sgl::entity]
#[derive(Clone)]
struct Sheep {
    cell: u32,
    energy: u32,
}

#[sgl::entity]
#[derive(Clone)]
struct Wolf {
    cell: u32,
    energy: u32,
}

sgl! {
    transaction graze(sheep: &mut Sheep, land: &mut Land) {
        let (roll, meadow) = (world.random(), &mut land.meadow);
        meadow.leave(sheep.cell, sheep.id());
        sheep.cell = meadow.neighbour(sheep.cell, roll);
        sheep.energy += u32::from(meadow.graze(sheep.cell)) * Species::Sheep.meal();
        if sheep.energy <= 1 {
            return world.despawn(sheep.id());
        }
        sheep.energy -= 1;
        meadow.enter(sheep.cell, sheep.id());
        if Species::Sheep.breeds(roll) {
            sheep.energy /= 2;
            meadow.enter(sheep.cell, world.spawn(sheep.clone()));
        }
    }

    transaction hunt(wolf: &mut Wolf, land: &mut Land) {
        let roll = world.random();
        wolf.cell = land.meadow.neighbour(wolf.cell, roll);
        if let Some(prey) = land.meadow.catch(wolf.cell) {
            world.despawn(prey);
            wolf.energy += Species::Wolf.meal();
        }
        if wolf.energy <= 1 {
            return world.despawn(wolf.id());
        }
        wolf.energy -= 1;
        if Species::Wolf.breeds(roll) {
            wolf.energy /= 2;
            world.spawn(wolf.clone());
        }
    }

    script roam(land: Id<Land>) for Sheep {
        request graze(self, land) by world.random::<f64>();
    }

    script prowl(land: Id<Land>) for Wolf {
        request hunt(self, land) by world.random::<f64>();
    }

    update grow() for Land {
        self.meadow.grow();
    }
}

mod twin {
    use super::{Sheep, Wolf};
    use peers::agents::Turn;
    use peers::agents::pasture::{Name, Species};

    sgl::sgl! {
        transaction note(agent: Name) {
            world.emit(Turn {
                agent,
                roll: world.random(),
            });
        }

        pub script roam() for Sheep {
            request note((Species::Sheep, self.id().to_bits())) by world.random::<f64>();
        }

        pub script prowl() for Wolf {
            request note((Species::Wolf, self.id().to_bits())) by world.random::<f64>();
        }
    }
}

pub fn workload() -> Workload {
    let peers = pasture::peers(|size| super::opening(start(size), (twin::roam(), twin::prowl())));
    super::workload("wolf-sheep", start, peers)
}

fn start(size: usize) -> Scripted {
    let (mut meadow, mut world) = (Meadow::new(size), World::new());
    for (species, Animal { cell, energy }) in meadow.animals(size) {
        match species {
            Species::Sheep => meadow.enter(cell, world.spawn(Sheep { cell, energy })),
            Species::Wolf => _ = world.spawn(Wolf { cell, energy }),
        }
    }
    let land = world.spawn(Land { meadow });
    Scripted::new(
        world,
        move |world| world.tick((roam(land), prowl(land), grow())),
        |world| {
            let named =
                |species, number, cell, energy| ((species, number), Animal { cell, energy });
            let sheep = (world.iter::<Sheep>())
                .map(|it| named(Species::Sheep, it.id().to_bits(), it.cell, it.energy));
            let wolves = (world.iter::<Wolf>())
                .map(|it| named(Species::Wolf, it.id().to_bits(), it.cell, it.energy));
            pasture::observe(sheep.chain(wolves))
        },
    )
}
