// A group's body is compiled once, so a field has one type in all members.

use sgl::{World, sgl};

#[sgl::entity]
struct Grunt {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[sgl::entity]
struct Barrel {
    health: f64,
    #[effect(sum)]
    damage: f32,
}

#[sgl::group(Grunt, Barrel)]
struct Hostile {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script blast() {
        for hostile in Hostile {
            hostile.damage <- 1.0;
        }
    }

    update suffer() for Hostile {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    let id = world.spawn(Barrel { health: 2.0 });
    world.tick((blast(), suffer()));
    assert_eq!(world.get(id.upcast::<Hostile>()).unwrap().health, 1.0);
}
