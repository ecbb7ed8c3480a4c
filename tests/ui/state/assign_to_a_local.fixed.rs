use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script tax() for Unit {
        let rate = if self.player == 0 { 2.0 } else { 1.0 };
        self.damage <- rate;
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
    world.tick((tax(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 19.0, 29.0]);
}
