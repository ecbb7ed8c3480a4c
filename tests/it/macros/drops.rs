//! Each value in a column is dropped exactly once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use sgl::{World, sgl};

/// The count of the `Arc` is the number of values alive, plus the test's own.
#[sgl::entity]
struct Chest {
    number: u32,
    token: Arc<()>,
    #[effect(collect)]
    gifts: Vec<Arc<()>>,
}

sgl! {
    script churn(fails_at: u32) for Chest {
        self.gifts <- self.token.clone();
        world.spawn(Chest {
            number: self.number + 100,
            token: self.token.clone(),
        });
        if self.number.is_multiple_of(2) {
            world.despawn(self.id());
        }
        assert!(self.number != fails_at);
    }

    update unwrap(fails_at: u32) for Chest {
        self.token = self.gifts[0].clone();
        assert!(self.number != fails_at);
    }
}

#[test]
fn through_spawn_despawn_clone_and_panicking_ticks() {
    let (token, mut world) = (Arc::new(()), World::new());
    let alive = || Arc::strong_count(&token) - 1;
    let ids = [0, 1, 2, 3, 4].map(|number| {
        world.spawn(Chest {
            number,
            token: token.clone(),
        })
    });
    drop(world.despawn(ids[1]));
    assert_eq!(alive(), 4);

    let snapshot = world.clone();
    assert_eq!(alive(), 8);
    world.tick((churn(99), unwrap(99)));
    assert_eq!((world.len::<Chest>(), alive()), (5, 9));

    assert!(catch_unwind(AssertUnwindSafe(|| world.tick((churn(102), unwrap(99))))).is_err());
    assert_eq!(alive(), 9);
    assert!(catch_unwind(AssertUnwindSafe(|| world.tick((churn(99), unwrap(102))))).is_err());
    world.clone_from(&snapshot);
    assert_eq!(alive(), 8);

    drop((world, snapshot));
    assert_eq!(alive(), 0);
}
