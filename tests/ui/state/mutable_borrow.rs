// A script changes nothing, so it never borrows with `&mut`. Plain functions may do as they like
// with their own values.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

fn sort(rolls: &mut [f32]) {
    rolls.sort_by(f32::total_cmp);
}

sgl! {
    script gamble() for Unit {
        let rolls = [self.health, 1.0];
        sort(&mut rolls);
        self.damage <- rolls[0];
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick((gamble(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 19.0, 29.0]);
}
