//! A group of three types that are mixed in space, against one type of the same total size.

use super::Pair;

macro_rules! fields {
    ($(#[$attribute:meta] $name:ident)*) => {$(
        #[$attribute]
        struct $name {
            pos: Vec2,
            health: f32,
            rival: Option<Id<Unit>>,
            #[effect(sum)]
            push: Vec2,
            #[effect(sum)]
            damage: f32,
        }
    )*};
}

/// The steps, for whichever `Unit` and `spawn` the module has.
macro_rules! simulation {
    () => {
        use crate::scripted::Scripted;
        use sgl::glam::Vec2;
        use sgl::{Id, Step, World, sgl};

        sgl! {
            pub script separate() for Unit {
                accum push: Vec2 with sum over other in Unit {
                    if other != self && other.pos.distance(self.pos) < 2.0 {
                        push <- self.pos - other.pos;
                    }
                }
                self.push <- push;
            }

            pub script touch() for Unit {
                for other in Unit {
                    if other != self && other.pos.distance(self.pos) < 1.5 {
                        other.damage <- 1.0;
                    }
                }
            }

            pub script approach() for Unit {
                accum nearest with argmin over other in Unit {
                    if other != self {
                        nearest <- other.pos by other.pos.distance(self.pos);
                    }
                }
                self.push <- nearest.unwrap_or(self.pos) - self.pos;
            }

            pub script strike() for Unit {
                if let Some(rival) = world.get(self.rival) {
                    rival.damage <- 1.0;
                    self.push <- (rival.pos - self.pos) * 0.001;
                }
            }

            pub script drift() for Unit {
                self.push <- self.pos * 0.001;
            }

            update settle() for Unit {
                self.pos += self.push * 0.01;
                self.health -= self.damage;
            }
        }

        pub fn start(size: usize, script: impl Step + Copy + 'static) -> Scripted {
            let mut world = World::new();
            let places = crate::workloads::language::places(size);
            let spawn_at = |(at, &pos)| spawn(&mut world, at * 3 / size, pos);
            let ids: Vec<Id<Unit>> = places.iter().enumerate().map(spawn_at).collect();
            for (&id, pos) in ids.iter().zip(places) {
                let rival = ids[(pos.x * pos.x * 977.0) as usize % size];
                *world.get_mut(id).unwrap().rival = Some(rival);
            }
            Scripted::new(
                world,
                move |world| world.tick((script, settle())),
                |world| {
                    let units = world.iter::<Unit>();
                    units
                        .map(|it| [it.pos.x, it.pos.y, it.health, 0.0])
                        .collect()
                },
            )
        }
    };
}

mod grouped {
    fields! {
        #[sgl::entity] Grunt
        #[sgl::entity] Brute
        #[sgl::entity] Barrel
        #[sgl::group(Grunt, Brute, Barrel)] Unit
    }
    simulation!();

    fn spawn(world: &mut World, member: usize, pos: Vec2) -> Id<Unit> {
        let (health, rival) = (100.0, None);
        match member {
            0 => world.spawn(Grunt { pos, health, rival }).upcast(),
            1 => world.spawn(Brute { pos, health, rival }).upcast(),
            _ => world.spawn(Barrel { pos, health, rival }).upcast(),
        }
    }
}

mod single {
    fields! { #[sgl::entity] Unit }
    simulation!();

    fn spawn(world: &mut World, _: usize, pos: Vec2) -> Id<Unit> {
        let (health, rival) = (100.0, None);
        world.spawn(Unit { pos, health, rival })
    }
}

macro_rules! pairs {
    ($($script:ident: $name:literal,)*) => {
        pub const PAIRS: &[Pair] = &[$(Pair {
            name: $name,
            with: |size| grouped::start(size, grouped::$script()),
            without: |size| single::start(size, single::$script()),
        }),*];
    };
}

pairs! {
    separate: "a sum over neighbours",
    touch: "a send to each neighbour",
    approach: "the nearest other",
    strike: "a get and a send by a random id",
    drift: "a send to self",
}
