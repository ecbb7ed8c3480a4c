//! Hands a battle in progress to the peers.

use super::sim::{self, Loot, Unit};
use peers::battle::{Army, Class, Dice, Field, Fighter, Purse, Roll};
use sgl::{World, sgl};

const RECORDED_TICKS: usize = 8;

sgl! {
    /// A draw depends on the step's name and on its place in the body, so these are the example's.
    script attack() for Unit {
        let strength = world.random_range(0.5_f32..1.5);
        let reload = world.random::<f32>();
        world.emit(Roll { strength, reload });
    }
}

pub fn start(mut world: World) -> (Field, Dice) {
    let rolls = (0..RECORDED_TICKS)
        .map(|_| world.tick(attack()).events::<Roll>().to_vec())
        .collect();
    (field(&world), Dice::new(rolls))
}

pub fn field(world: &World) -> Field {
    let mut units: Vec<_> = world.iter::<Unit>().collect();
    units.sort_by_key(|unit| unit.id());
    let fighters = (0..).zip(&units).map(|(seniority, unit)| Fighter {
        seniority,
        army: match unit.army {
            sim::Army::Blue => Army::Blue,
            sim::Army::Red => Army::Red,
        },
        class: match unit.class {
            sim::Class::Knight => Class::Knight,
            sim::Class::Archer => Class::Archer,
            sim::Class::Healer => Class::Healer,
        },
        rank: unit.rank,
        pos: unit.pos,
        health: unit.health,
        gold: unit.gold,
    });
    let seniority = |id| Some(units.binary_search_by_key(&id, |unit| unit.id()).ok()? as u32);
    let purses = world.iter::<Loot>().map(|loot| Purse {
        pos: loot.pos,
        gold: loot.gold,
        owner: loot.owner.and_then(seniority),
    });
    Field {
        fighters: fighters.collect(),
        purses: purses.collect(),
    }
}
