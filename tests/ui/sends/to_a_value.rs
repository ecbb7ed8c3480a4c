// An effect is sent to an entity: a `Ref`, an `Id`, a reference to one, or an `Option` of one.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script attack() for Unit {
        self.player.damage <- 1.0;
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for (player, health) in [(0, 10.0), (1, 20.0), (1, 30.0)] {
        let leader = world.ids::<Unit>().first().copied();
        world.spawn(Unit { player, health, target: leader });
    }
    world.tick((attack(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 20.0, 30.0]);
}
