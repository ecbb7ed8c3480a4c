// Each combinator takes certain types. `sum` takes integers, floats and glam vectors.

#[sgl::entity]
struct Wall {
    cracks: f32,
    #[effect(sum)]
    hit: Option<f32>,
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
