// A name in capitals is taken for a constant, so an entity type with one goes in a tuple.

use sgl::{World, sgl};

#[sgl::entity]
#[allow(clippy::upper_case_acronyms)]
struct NPC {
    health: f32,
}

sgl! {
    script roll_call() {
        for npc in NPC {
            world.emit(npc.health);
        }
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(NPC { health: 10.0 });
    assert_eq!(world.tick(roll_call()).events::<f32>(), [10.0]);
}
