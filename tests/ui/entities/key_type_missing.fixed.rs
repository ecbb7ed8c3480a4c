#[sgl::entity]
struct Wall {
    cracks: f32,
    #[effect(argmax by u8)]
    hit: Option<f32>,
}

sgl::sgl! {
    script batter() for Wall {
        self.hit <- 2.0 by 1;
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
