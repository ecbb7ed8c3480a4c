//! A group's view or id names the same entity as its member's.

use sgl::glam::Vec2;
use sgl::{Id, Ref, World, sgl};

use super::{Barrel, Boss, Grunt, Hostile, Large, scene, spawn};
use crate::support::{UP_TO_AGGREGATE, assert_events, by_id};

fn one_of_each(world: &mut World) -> [Id<Hostile>; 3] {
    [2, 1, 0].map(|member| {
        let state = Hostile {
            tag: member as u32,
            pos: Vec2::ZERO,
            health: 10,
            title: String::new(),
            rival: None,
        };
        spawn(world, member, state)
    })
}

#[test]
fn ids_sort_by_member_and_convert_only_to_their_own() {
    let mut world = World::new();
    let [barrel, boss, grunt] = one_of_each(&mut world);
    let [_, _, later_grunt] = one_of_each(&mut world);
    assert!(grunt < later_grunt && later_grunt < boss && boss < barrel);
    assert_eq!(boss.downcast::<Boss>(), Some(world.ids::<Boss>()[0]));
    assert_eq!(boss.downcast::<Grunt>(), None);
    assert_eq!(Id::from_bits(boss.to_bits()), Some(boss));
    assert_eq!(format!("{boss:?}"), "Hostile#2:1");

    let stray = Id::<Grunt>::from_bits(1 << 56 | 1).unwrap();
    assert!(!world.contains(stray.upcast::<Hostile>()));
    assert!(!world.contains(Id::<Hostile>::from_bits(1).unwrap()));
}

#[test]
fn the_host_reaches_members_through_the_group() {
    let mut world = World::new();
    assert_eq!(
        (world.len::<Hostile>(), world.iter::<Hostile>().len()),
        (0, 0)
    );
    let [barrel, boss, grunt] = one_of_each(&mut world);
    *world.get_mut(boss).unwrap().health = 99;
    assert_eq!(world.get_mut(boss).unwrap().id(), boss);
    assert_eq!(world.columns::<Boss>().health, [99]);
    assert_eq!(world.get(boss).unwrap().health, 99);
    let ids = |world: &World| Vec::from_iter(world.iter::<Hostile>().map(|it| it.id()));
    assert_eq!(ids(&world), [grunt, boss, barrel]);

    world.despawn(boss.downcast::<Boss>().unwrap());
    assert!(world.contains(grunt) && !world.contains(boss) && world.get_mut(boss).is_none());
    assert_eq!(
        (ids(&world), world.len::<Hostile>()),
        (vec![grunt, barrel], 2)
    );
}

#[test]
fn views_are_equal_across_groups_and_members() {
    let world = scene(0, 30);
    for hostile in world.iter::<Hostile>() {
        for large in world.iter::<Large>() {
            assert_eq!(hostile == large, hostile.tag == large.tag);
        }
        for barrel in world.iter::<Barrel>() {
            assert_eq!(hostile == barrel, hostile.tag == barrel.tag);
            assert_eq!(barrel == hostile, hostile.tag == barrel.tag);
        }
    }
}

#[test]
fn a_loop_leaves_out_self_whatever_its_type() {
    sgl! {
        script others_large() for Hostile {
            accum total: u32 with sum over other in Large {
                if other != self && other.pos.distance(self.pos) < 100.0 {
                    total <- other.tag;
                }
            }
            world.emit(total);
        }

        script other_barrels() for Large {
            accum total: u32 with sum over other in Barrel {
                if self != other && other.pos.distance(self.pos) < 100.0 {
                    total <- other.tag;
                }
            }
            world.emit(total);
        }
    }
    let world = scene(0, 90);
    let without = |tags: &[u32], own| tags.iter().filter(|&&tag| tag != own).sum::<u32>();
    let large: Vec<_> = by_id::<Large>(&world).iter().map(|it| it.tag).collect();
    let hostiles = by_id::<Hostile>(&world);
    let expected: Vec<_> = hostiles.iter().map(|it| without(&large, it.tag)).collect();
    assert_events(&world, UP_TO_AGGREGATE, others_large, &expected);

    let barrels = world.columns::<Barrel>().tag;
    let expected: Vec<_> = large.iter().map(|&tag| without(barrels, tag)).collect();
    assert_events(&world, UP_TO_AGGREGATE, other_barrels, &expected);
}

#[test]
fn draws_are_those_of_the_members() {
    macro_rules! draws {
        ($types:tt) => {{
            sgl! {
                script look() for $types {
                    world.emit(world.random::<u64>());
                    for _other in $types {
                        world.emit(world.random::<u64>());
                    }
                }

                update roll() for $types {
                    world.emit(world.random::<u64>());
                }
            }
            scene(4, 12).tick((look(), roll())).events::<u64>().to_vec()
        }};
    }
    let grouped = draws!(Hostile);
    assert!(grouped.len() > 50);
    assert_eq!(grouped, draws!((Grunt, Boss, Barrel)));
}

#[test]
fn a_sweep_leaves_out_self_too() {
    sgl! {
        script count_large() for Hostile {
            accum count: u32 with sum over other in Large {
                if other != self && (other.pos - self.pos).abs().max_element() < 45.0 {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    let world = scene(0, 9000);
    let outcome = world.query(count_large());
    assert!(
        outcome.plan().to_string().contains("by a sweep"),
        "{}",
        outcome.plan()
    );
    let counts = by_id::<Hostile>(&world)
        .into_iter()
        .zip(outcome.events::<u32>());
    for (me, &count) in counts.step_by(200) {
        let is_near =
            |it: &Ref<'_, Large>| it.tag != me.tag && (it.pos - me.pos).abs().max_element() < 45.0;
        assert_eq!(count as usize, world.iter().filter(is_near).count());
    }
}
