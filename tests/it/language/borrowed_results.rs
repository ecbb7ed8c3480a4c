//! A borrow of `self` may get out of a loop's body.

use std::ops::Deref;

use sgl::{Strategy, World, sgl};

use crate::support::{Rng, assert_same, forced_then_free, tick_by, world_of};

#[derive(Clone, Copy)]
struct Badge([i32; 2]);

impl Badge {
    fn id(&self) -> &i32 {
        &self.0[0]
    }

    fn distance(&self, _: Self) -> &i32 {
        &self.0[1]
    }

    fn max(&self) -> &i32 {
        (&self.0[0]).max(&self.0[1])
    }
}

impl Deref for Badge {
    type Target = [i32; 2];

    fn deref(&self) -> &[i32; 2] {
        &self.0
    }
}

#[sgl::entity]
struct Guard {
    x: i32,
    badge: Badge,
}

fn same(value: &i32) -> &i32 {
    value
}

sgl! {
    script borrow() for Guard {
        accum by_reference with first over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_reference <- &self.x;
            }
        }
        accum by_call with first over u in Guard {
            if (u.x - self.x).abs() < 3 {
                let kept = same(&self.x);
                by_call <- kept;
            }
        }
        accum by_method with first over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_method <- self.badge.max();
            }
        }
        accum by_distance with argmin over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_distance <- self.badge.distance(u.badge) by u.x;
            }
        }
        assert_eq!(by_distance, Some(&self.badge[1]));
        accum by_id with first over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_id <- self.badge.id();
            }
        }
        let is_same = |x, other| *same(x) == other;
        accum selves: i32 with sum over u in Guard {
            if u == self && is_same(&self.x, u.x) {
                selves <- 1;
            }
        }
        assert_eq!((selves, by_id), (1, Some(&self.badge[0])));
        accum by_deref with first over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_deref <- (*self.badge).first().unwrap();
            }
        }
        accum by_pattern with first over u in Guard {
            let Badge([ref first, _]) = self.badge;
            if (u.x - self.x).abs() < 3 {
                by_pattern <- first;
            }
        }
        accum by_key with argmin over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_key <- u.x by (u.x, &self.x);
            }
        }
        let double = |x: i32| x * 2;
        accum by_closure with argmin over u in Guard {
            if (u.x - self.x).abs() < 3 {
                by_closure <- double(u.x) by (u.x, self.badge.max());
            }
        }
        assert_eq!(by_closure, by_key.map(double));
        accum by_inner with first over u in Guard {
            if u == self {
                accum inner with first over v in Guard {
                    if v == u {
                        inner <- &self.x;
                    }
                }
                by_inner <- inner.unwrap();
            }
        }
        let kept = [
            by_reference,
            by_call,
            by_method,
            by_deref,
            by_pattern,
            by_inner,
        ];
        world.emit((kept.map(|it| *it.unwrap()), by_key.unwrap()));
    }
}

#[test]
fn values_and_keys_outlive_their_loop() {
    let rng = &mut Rng::new(1);
    let world: World = world_of((0..300).map(|_| Guard {
        x: rng.int(0, 200),
        badge: Badge([rng.int(0, 9), rng.int(0, 9)]),
    }));
    let expected = Vec::from_iter(world.iter::<Guard>().map(|guard| {
        let (x, badge) = (guard.x, guard.badge);
        let near = world.iter::<Guard>().filter(|it| (it.x - x).abs() < 3);
        let least = near.map(|it| it.x).min().unwrap();
        ([x, x, *badge.max(), badge[0], badge[0], x], least)
    }));
    for strategy in forced_then_free(&[Strategy::Scan, Strategy::Prune]) {
        let outcome = tick_by(&world, strategy, borrow());
        assert_same(outcome.events(), &expected, &format!("{strategy:?}"));
    }
}
