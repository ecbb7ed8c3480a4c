// A field is as private in an entity's views and columns as in its struct.

mod bank {
    #[sgl::entity]
    #[derive(Default)]
    pub struct Vault {
        gold: u32,
    }
}

fn main() {
    let mut world = sgl::World::new();
    let vault = world.spawn(bank::Vault::default());
    let gold = world.get(vault).unwrap().gold;
    assert_eq!(gold, 0);
}
