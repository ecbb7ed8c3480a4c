// Methods go in the module that defines the entity, where the attribute has put its hidden views.

mod army {
    #[sgl::entity]
    pub struct Unit {
        pub health: f32,
    }
}

use army::Unit;

#[sgl::methods]
impl Unit {
    pub fn half(&self) -> f32 {
        self.health / 2.0
    }
}

fn main() {
    assert_eq!(Unit { health: 4.0 }.half(), 2.0);
}
