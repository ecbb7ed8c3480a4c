//! Entities, ids and views.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Debug;
use std::hash::Hash;

use sgl::{Id, Outcome, Ref, World, sgl};

/// Derives apply to the state alone.
#[sgl::entity(name = "hero")]
#[derive(Clone, Debug, Default, PartialEq)]
struct Hero {
    /// State that is not `Copy`.
    name: String,
    level: u32,
    #[effect(sum)]
    experience: u32,
    bag: Vec<u8>,
}

fn hero(name: &str, level: u32) -> Hero {
    Hero {
        name: name.to_owned(),
        level,
        ..Hero::default()
    }
}

#[test]
fn handles_and_worlds_have_the_promised_traits() {
    fn handle<T: Copy + Ord + Hash + Debug + Send + Sync>() {}
    fn view<T: Copy + PartialEq + Debug + Send + Sync>() {}
    fn resource<T: Clone + Default + Send + Sync + 'static>() {}
    fn owned<T: Send + Sync + 'static>() {}
    handle::<Id<Hero>>();
    view::<Ref<'_, Hero>>();
    resource::<World>();
    owned::<Outcome>();
    assert_eq!(
        [size_of::<Id<Hero>>(), size_of::<Option<Id<Hero>>>()],
        [8, 8]
    );
}

#[test]
fn ids_ascend_and_never_return() {
    let mut world = World::new();
    let mut issued: Vec<Id<Hero>> = Vec::new();
    for round in 0..2000 {
        let id = world.spawn(hero("", round));
        assert!(issued.last().is_none_or(|&last| last < id));
        issued.push(id);
        if round % 50 != 0 {
            world.despawn(id);
        }
    }
    for (round, &id) in (0..).zip(&issued) {
        assert_eq!(
            world.get(id).map(|hero| hero.level),
            (round % 50 == 0).then_some(round)
        );
    }
    assert_eq!(HashSet::<&Id<Hero>>::from_iter(&issued).len(), 2000);
}

#[test]
fn ids_survive_a_trip_through_bits_and_made_up_ones_find_nothing() {
    let mut world = World::new();
    let ids: BTreeSet<_> = (0..10).map(|level| world.spawn(hero("", level))).collect();
    for &id in &ids {
        assert_eq!(Id::from_bits(id.to_bits()), Some(id));
    }
    let bits = (0..64)
        .flat_map(|shift| [1 << shift, (1 << shift) + 1, u64::MAX >> shift])
        .chain([0]);
    for id in bits
        .filter_map(Id::<Hero>::from_bits)
        .filter(|id| !ids.contains(id))
    {
        assert!(!world.contains(id) && world.get_mut(id).is_none() && world.despawn(id).is_none());
    }
}

#[test]
fn a_view_reads_copy_fields_by_value_and_others_by_reference() {
    let mut world = World::new();
    let id = world.spawn(hero("Ash", 3));
    let view = world.get(id).unwrap();
    let level: u32 = view.level;
    let name: &String = view.name;
    assert_eq!((level, name.as_str(), view.id()), (3, "Ash", id));
    assert_eq!(view.cloned(), hero("Ash", 3));
    let text = format!("{view:?}");
    assert!(text.contains("Ash") && text.contains("level"), "{text}");
}

#[test]
fn views_compare_by_identity() {
    let mut world = World::new();
    let [a, twin] = [(); 2].map(|()| world.spawn(hero("Ash", 3)));
    assert_eq!(world.get(a), world.get(a));
    assert_ne!(world.get(a), world.get(twin));
}

fn power(hero: Ref<'_, Hero>) -> usize {
    hero.level as usize + hero.bag.len()
}

fn name_of<'w>(hero: Ref<'w, Hero>) -> &'w str {
    hero.name
}

/// Compiles only if a view can be shortened like a reference.
fn stronger<'short, 'long: 'short>(a: Ref<'long, Hero>, b: Ref<'short, Hero>) -> Ref<'short, Hero> {
    if power(a) >= power(b) { a } else { b }
}

#[test]
fn plain_functions_take_views_from_scripts_updates_and_the_host() {
    sgl! {
        script boast() for Hero {
            for rival in Hero {
                world.emit(name_of(stronger(self, rival)).to_owned());
            }
        }

        update train() for Hero {
            self.level += 1 + self.experience;
            world.emit(power(self.view()));
        }
    }
    let mut world = World::new();
    let ash = world.spawn(hero("Ash", 1));
    world.spawn(Hero {
        bag: vec![1, 2],
        ..hero("Birch", 1)
    });
    let outcome = world.tick((boast(), train()));
    assert_eq!(
        outcome.events::<String>(),
        ["Ash", "Birch", "Birch", "Birch"]
    );
    assert_eq!(outcome.events::<usize>(), [2, 4]);
    assert_eq!(name_of(world.get(ash).unwrap()), "Ash");
}
