// An effect has one value. For two results, declare two effects.

#[sgl::entity]
struct Wall {
    cracks: f32,
    #[effect(sum, max)]
    hit: f32,
}

sgl::sgl! {
    script batter() for Wall {
        self.hit <- 2.0;
    }

    update crumble() for Wall {
        self.cracks += self.hit;
    }
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Wall { cracks: 0.0 });
    world.tick((batter(), batter(), crumble()));
    assert_eq!(world.columns::<Wall>().cracks, [4.0]);
}
