use crate::scripted::Scripted;
use crate::workload::Workload;
use peers::agents::schelling::{self, Map, Resident};
use sgl::{Id, World, sgl};

#[sgl::entity]
struct Town {
    map: Map,
}

#[sgl::entity]
struct Household {
    cell: u32,
    kind: u8,
}

sgl! {
    transaction look_around(household: &mut Household, town: &mut Town) {
        if !town.map.is_content(household.cell, household.kind) {
            household.cell = town.map.rehouse(household.cell, world.random());
        }
    }

    script live(town: Id<Town>) for Household {
        request look_around(self, town) by world.random::<f64>();
    }
}

mod twin {
    use super::Household;
    use peers::agents::Turn;

    sgl::sgl! {
        transaction note(household: &Household) {
            world.emit(Turn {
                agent: household.id().to_bits() as u32 - 1,
                roll: world.random(),
            });
        }

        pub script live() for Household {
            request note(self) by world.random::<f64>();
        }
    }
}

pub fn workload() -> Workload {
    let peers = schelling::peers(|size| super::opening(start(size), twin::live()));
    super::workload("schelling", start, peers)
}

fn start(size: usize) -> Scripted {
    let ((map, residents), mut world) = (schelling::settle(size), World::new());
    let town = world.spawn(Town { map });
    for Resident { cell, kind } in residents {
        world.spawn(Household { cell, kind });
    }
    Scripted::new(
        world,
        move |world| world.tick(live(town)),
        |world| {
            let households = world.iter::<Household>().map(|it| it.cloned());
            let observe = |Household { cell, kind }| Resident { cell, kind }.observe();
            households.map(observe).collect()
        },
    )
}
