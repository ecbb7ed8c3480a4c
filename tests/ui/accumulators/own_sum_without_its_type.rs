// To sum a type by its own `+`, sgl has to be told the type.

use std::time::Duration;

use sgl::{World, sgl};

#[sgl::entity]
struct Task {
    length: Duration,
}

sgl! {
    script plan() {
        accum total with sum over task in Task {
            total <- task.length;
        }
        world.emit(total);
    }
}

fn main() {
    let mut world = World::new();
    for seconds in [1, 2] {
        world.spawn(Task { length: Duration::from_secs(seconds) });
    }
    assert_eq!(world.tick(plan()).events::<Duration>(), [Duration::from_secs(3)]);
}
