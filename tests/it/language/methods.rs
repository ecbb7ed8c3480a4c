//! A method does on every view what it does on the struct.

use proptest::prelude::*;
use sgl::glam::Vec2;
use sgl::{Strategy as Plan, World, sgl};

use self::bestiary::Beast;

/// A module of its own, so that the callers import nothing but the type.
mod bestiary {
    use sgl::Ref;
    use sgl::glam::Vec2;

    #[sgl::methods]
    impl Beast {
        const FRAIL: i32 = 5;

        pub fn new(x: f32, health: i32) -> Self {
            Self {
                pos: Vec2::new(x, 0.0),
                health,
                name: format!("beast {health}"),
                scars: vec![0],
            }
        }

        pub fn is_frail(&self) -> bool {
            self.health.abs() < Self::FRAIL
        }

        pub fn touches(&self, other: Ref<'_, Self>) -> bool {
            self.pos.distance(other.pos) < 1.5 && !other.is_frail()
        }

        pub fn name(&self, _prefix: &str) -> &str {
            &self.name
        }

        pub fn scars_as<T: From<i32>>(&self) -> impl Iterator<Item = T> {
            self.scars.iter().map(|&scar| T::from(scar))
        }

        pub fn describe(&self) -> String {
            struct Loud(i32);
            impl Loud {
                fn text(&self) -> String {
                    format!("{}!", self.0)
                }
            }
            let scars: Vec<_> = self.scars_as::<i64>().collect();
            format!(
                "{} {} {} {scars:?} {} {}",
                self.name(""),
                self.pos.x,
                self.scars[0],
                self.is_frail(),
                Loud(self.health).text()
            )
        }

        pub fn hurt(&mut self, amount: i32) {
            let (health, scars) = (&mut self.health, &mut self.scars);
            *health -= amount;
            scars.push(amount);
            self.scars.push(self.scars.len() as i32);
            if self.is_frail() {
                self.flee(self.pos.x.max(1.0));
            }
            #[cfg(not(test))]
            self.absent.clear();
        }

        pub fn oldest_scar(&mut self) -> &mut i32 {
            self.scar(0)
        }

        fn scar(&mut self, at: usize) -> &mut i32 {
            &mut self.scars[at]
        }

        fn flee(&mut self, way: f32) {
            self.pos.x += way;
            self.name = format!("shy {}", self.name);
        }
    }

    #[sgl::entity]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Beast {
        pub pos: Vec2,
        health: i32,
        name: String,
        scars: Vec<i32>,
        #[effect(sum)]
        pub bites: i32,
    }
}

sgl! {
    script bite() for Beast {
        for other in Beast {
            if other != self && self.touches(other) {
                other.bites <- 1;
            }
        }
        world.emit(self.describe());
    }

    update bleed() for Beast {
        self.hurt(self.bites);
        *self.oldest_scar() += 1;
        world.emit((self.describe(), self.view().is_frail()));
    }

    script count_the_frail() for Beast {
        accum frail: u32 with sum over other in Beast {
            if other.pos.distance(self.pos) < 1.5 && other.is_frail() {
                frail <- 1;
            }
        }
        world.emit(frail);
    }
}

fn is_near(a: Vec2, b: Vec2) -> bool {
    a.distance(b) < 1.5
}

proptest! {
    #[test]
    fn scripts_updates_and_the_host_agree_with_plain_values(beasts in prop::collection::vec((0..12u8, -9..12), 0..30)) {
        let mut model: Vec<_> = beasts.iter().map(|&(x, health)| Beast::new(x.into(), health)).collect();
        let mut world = World::new();
        for beast in &model {
            world.spawn(beast.clone());
        }

        let outcome = world.tick((bite(), bleed()));
        let before = model.clone();
        for beast in &mut model {
            let others = before.iter().filter(|other| is_near(other.pos, beast.pos)).count() - 1;
            beast.hurt(if beast.is_frail() { 0 } else { others as i32 });
            *beast.oldest_scar() += 1;
        }
        let described: Vec<_> = model.iter().map(|beast| (beast.describe(), beast.is_frail())).collect();
        prop_assert_eq!(outcome.events::<String>(), before.iter().map(Beast::describe).collect::<Vec<_>>());
        prop_assert_eq!(outcome.events::<(String, bool)>(), described);

        for (mut view, beast) in world.iter_mut::<Beast>().zip(&mut model) {
            view.hurt(2);
            beast.hurt(2);
            prop_assert_eq!(view.describe(), beast.describe());
        }
        prop_assert_eq!(world.iter::<Beast>().map(|view| view.cloned()).collect::<Vec<_>>(), model);
    }
}

#[test]
fn a_loop_that_calls_one_keeps_its_index_and_lanes() {
    let mut world = World::new();
    for x in 0..2000 {
        world.spawn(Beast::new(x as f32, x % 2 * 10));
    }
    world.force_strategy(Some(Plan::Prune));
    let outcome = world.tick(count_the_frail());
    let report = &outcome.plan().loops()[0];
    assert_eq!((report.strategy, report.vectorised), (Plan::Prune, true));
    assert_eq!(outcome.events::<u32>()[..4], [1, 2, 1, 2]);
}
