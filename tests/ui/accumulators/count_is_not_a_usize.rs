// The `k` of an accumulator may be any expression of type `usize`.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: u32,
}

sgl! {
    script triage(beds: u8) {
        accum worst with smallest(beds) over u in Unit {
            worst <- u.id() by u.health;
        }
        world.emit(worst.len());
    }
}

fn main() {
    let mut world = World::new();
    for health in [3, 1, 2] {
        world.spawn(Unit { health });
    }
    assert_eq!(world.tick(triage(2)).events::<usize>(), [2]);
}
