use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script inequality() for Unit {
        accum health with min, best with max over u in Unit {
            health <- u.health;
            best <- u.health;
        }
        self.damage <- best.unwrap_or(0.0) - health.unwrap_or(0.0);
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick((inequality(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [-10.0, 0.0, 10.0]);
}
