// Every entity gets the same parameters, on any thread. Anything large comes in by reference.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script tax(rates: Vec<f32>) for Unit {
        self.damage <- rates[usize::from(self.player)];
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for (player, health) in [(0, 10.0), (1, 20.0), (1, 30.0)] {
        world.spawn(Unit { player, health });
    }
    world.tick((tax(vec![1.0, 2.0]), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 18.0, 28.0]);
}
