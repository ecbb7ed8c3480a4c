//! `world.get` in updates, and `world.single` everywhere.

use std::collections::BTreeMap;

use sgl::{Id, World, sgl};

use crate::support::{
    Rng, SCAN_PRUNE, assert_events, assert_panics, on_threads, thin_out, world_of,
};

#[sgl::entity]
struct Weather {
    wind: i32,
    gusts: Vec<i32>,
    #[effect(sum)]
    complaints: i32,
}

#[sgl::entity]
struct Mast {
    height: i32,
}

#[sgl::entity]
struct Sail {
    mast: Option<Id<Mast>>,
    pull: i32,
}

fn weather(wind: i32) -> Weather {
    let gusts = vec![1, 2, 3];
    Weather { wind, gusts }
}

sgl! {
    script complain() for Mast {
        world.single::<Weather>().complaints <- 1;
    }

    update veer() for Weather {
        self.wind += self.complaints % 7;
    }

    update grow() for Mast {
        self.height += world.single::<Weather>().wind;
        if self.height % 5 == 0 {
            world.despawn(self.id());
        }
    }

    update fill(tallest: Id<Mast>) for Sail {
        let gusts = world.single::<Weather>().gusts;
        let height = |id| {
            world
                .get::<Option<Id<Mast>>>(id)
                .map_or(-1, |mast| mast.height)
        };
        self.pull += height(self.mast) * gusts[self.pull.unsigned_abs() as usize % 3];
        if let Some(tallest) = world.get(tallest) {
            self.pull -= tallest.height;
        }
    }
}

fn compare(seed: u64, sails: usize) {
    let (mut rng, mut wind) = (Rng::new(seed), 2);
    let mut world = world_of([weather(wind)]);
    let ids = Vec::from_iter((0..30).map(|height| world.spawn(Mast { height })));
    for _ in 0..sails {
        let mast = Some(rng.pick(&ids)).filter(|_| !rng.one_in(9));
        world.spawn(Sail { mast, pull: 0 });
    }
    thin_out::<Mast>(&mut world, &mut rng);
    let mut masts = BTreeMap::from_iter(world.iter::<Mast>().map(|it| (it.id(), it.height)));
    let mut sails = Vec::from_iter(world.iter::<Sail>().map(|it| it.cloned()));
    for _ in 0..3 {
        let tallest = rng.pick(&ids);
        world.tick((fill(tallest), veer(), grow(), fill(tallest), complain()));

        let mut fill = |masts: &BTreeMap<_, i32>| {
            for sail in &mut sails {
                let height = sail.mast.and_then(|id| masts.get(&id)).unwrap_or(&-1);
                sail.pull += height * (sail.pull.abs() % 3 + 1);
                sail.pull -= masts.get(&tallest).unwrap_or(&0);
            }
        };
        fill(&masts);
        wind += masts.len() as i32 % 7;
        masts.values_mut().for_each(|height| *height += wind);
        fill(&masts);
        masts.retain(|_, height| *height % 5 != 0);
        let pulls = world.columns::<Sail>().pull.iter();
        assert!(pulls.eq(sails.iter().map(|it| &it.pull)), "seed {seed}");
    }
}

#[test]
fn an_update_sees_other_types_as_earlier_updates_left_them() {
    (0..30).for_each(|seed| compare(seed, 20));
    on_threads(3, || compare(30, 20_000));
}

#[test]
fn the_host_reads_and_changes_a_singleton() {
    let mut world = World::new();
    assert_panics(&["`Weather`", "has 0"], || world.single::<Weather>().wind);
    let [first, second] = [1, 2].map(|wind| world.spawn(weather(wind)));
    assert_panics(&["`Weather`", "has 2"], || {
        world.single_mut::<Weather>().id()
    });
    world.despawn(first);
    *world.single_mut::<Weather>().wind += 5;
    let only = world.single::<Weather>();
    assert_eq!((only.id(), only.wind), (second, 7));
}

#[test]
fn a_missing_singleton_is_a_panic_only_where_it_is_used() {
    sgl! {
        update bend(above: i32) for Mast {
            if self.height > above {
                self.height -= world.single::<Weather>().wind;
            }
        }
    }
    let mut world = world_of([Mast { height: 5 }]);
    assert_panics(&["`Weather`", "has 0"], || world.tick(complain()));
    world.tick(bend(5));
    assert_panics(&["`Weather`", "has 0"], || world.tick(bend(4)));
    assert_eq!(world.columns::<Mast>().height, [5]);
}

#[test]
fn a_singleton_can_bound_an_indexed_loop() {
    sgl! {
        script neighbours() for Mast {
            #[indexed(range)]
            accum near: u32 with sum over mast in Mast {
                if (mast.height - self.height).abs() <= world.single::<Weather>().wind {
                    near <- 1;
                }
            }
            world.emit(near);
        }
    }
    let mut world = world_of((0..6).map(|height| Mast { height }));
    world.spawn(weather(2));
    assert_events(&world, SCAN_PRUNE, neighbours, &[3_u32, 4, 5, 5, 4, 3]);
}
