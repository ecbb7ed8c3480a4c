// The declared type is the type that is read, and no values have no average.

#[sgl::entity]
struct Wall {
    cracks: f32,
    #[effect(avg)]
    hit: f32,
}

sgl::sgl! {
    script batter() for Wall {
        self.hit <- 2.0;
    }

    update crumble() for Wall {
        self.cracks += self.hit.unwrap_or(0.0);
    }
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Wall { cracks: 0.0 });
    world.tick((batter(), batter(), crumble()));
    assert_eq!(world.columns::<Wall>().cracks, [2.0]);
}
