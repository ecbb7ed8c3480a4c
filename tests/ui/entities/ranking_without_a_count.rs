// `smallest` and `largest` keep a fixed number of values.

#[sgl::entity]
struct Wall {
    cracks: f32,
    #[effect(largest by u8)]
    hit: Vec<f32>,
}

sgl::sgl! {
    script batter() for Wall {
        self.hit <- 2.0 by 1;
    }

    update crumble() for Wall {
        self.cracks += self.hit.iter().sum::<f32>();
    }
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Wall { cracks: 0.0 });
    world.tick((batter(), batter(), crumble()));
    assert_eq!(world.columns::<Wall>().cracks, [4.0]);
}
