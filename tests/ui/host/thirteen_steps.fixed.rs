use sgl::{World, sgl};

#[sgl::entity]
struct Clock {
    hour: u32,
}

sgl! {
    update strike() for Clock {
        self.hour = self.hour % 12 + 1;
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Clock { hour: 12 });
    let s = strike();
    world.tick(((s, s, s, s, s, s, s), (s, s, s, s, s, s)));
    assert_eq!(world.single::<Clock>().hour, 1);
}
