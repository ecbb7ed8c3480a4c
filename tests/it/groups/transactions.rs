//! A group as a transaction's parameter, as an owner, and in an update's lookups.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Knight {
    horse: String,
    purse: Vec<u32>,
}

#[sgl::entity]
struct Chest {
    purse: Vec<u32>,
    locked: bool,
}

#[sgl::entity]
struct Curse {
    #[despawn_with]
    on: Id<Holder>,
    weight: usize,
}

#[sgl::entity]
struct Moon {
    phase: usize,
}

#[sgl::group(Knight, Chest)]
struct Holder {
    purse: Vec<u32>,
}

#[sgl::group(Curse, Moon)]
struct Omen {}

#[sgl::group(Moon)]
struct Sky {
    phase: usize,
}

fn hoard() -> (World, Id<Knight>, Id<Chest>) {
    let mut world = World::new();
    let knight = world.spawn(Knight {
        horse: "bay".into(),
        purse: vec![1],
    });
    let chest = world.spawn(Chest {
        purse: vec![2, 3],
        locked: true,
    });
    (world, knight, chest)
}

sgl! {
    transaction loot(taker: &mut Knight, from: &mut Holder) {
        taker.purse.append(&mut from.purse);
        world.despawn(from.id());
    }

    script plunder() for Knight {
        for holder in Holder {
            request loot(self, holder);
        }
    }
}

#[test]
fn a_request_that_names_one_entity_as_member_and_as_group_is_dropped() {
    let (mut world, knight, chest) = hoard();
    let curses = [knight.upcast(), chest.upcast()].map(|on| world.spawn(Curse { on, weight: 0 }));
    let outcome = world.tick(plunder());
    assert_eq!(*world.get(knight).unwrap().purse, [1, 2, 3]);
    assert_eq!(outcome.despawned::<Chest>(), [chest]);
    assert_eq!(outcome.despawned::<Curse>(), &curses[1..]);
}

#[test]
fn a_member_can_be_passed_for_its_group_and_keeps_its_other_fields() {
    sgl! {
        transaction swap(a: &mut Holder, b: Option<&mut Holder>) {
            if let Some(b) = b {
                std::mem::swap(a, b);
            }
        }

        script trade(chest: Id<Chest>) for Knight {
            request swap(self, chest);
        }
    }
    let (mut world, knight, chest) = hoard();
    world.tick(trade(chest));
    let (knight, chest) = (world.get(knight).unwrap(), world.get(chest).unwrap());
    assert_eq!((&knight.purse[..], &**knight.horse), (&[2, 3][..], "bay"));
    assert_eq!((&chest.purse[..], chest.locked), (&[1][..], true));
}

#[test]
fn an_update_reads_a_group_that_it_has_no_member_in_common_with() {
    sgl! {
        update weigh() for Curse {
            self.weight = world.get(self.on).unwrap().purse.len() + world.single::<Sky>().phase;
        }

        update tarnish(omen: Id<Omen>) for Holder {
            if world.get(omen).is_some() {
                self.purse.truncate(world.single::<Moon>().phase);
            }
        }
    }
    let (mut world, _, chest) = hoard();
    let on = chest.upcast();
    let omen = world.spawn(Curse { on, weight: 0 }).upcast();
    world.spawn(Moon { phase: 0 });
    *world.single_mut::<Sky>().phase = 1;
    world.tick((tarnish(omen), weigh()));
    assert_eq!(world.single::<Curse>().weight, 2);
}
