mod army {
    #[sgl::entity]
    pub struct Unit {
        pub health: f32,
    }

    #[sgl::methods]
    impl Unit {
        pub fn half(&self) -> f32 {
            self.health / 2.0
        }
    }
}

use army::Unit;

fn main() {
    assert_eq!(Unit { health: 4.0 }.half(), 2.0);
}
