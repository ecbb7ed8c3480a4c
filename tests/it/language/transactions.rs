//! What a transaction's body can do, where its draws come from, and what a panic leaves.

#![allow(clippy::needless_borrow, reason = "a body may borrow its entity again")]

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use sgl::glam::Vec2;
use sgl::{Id, World, sgl};

use crate::support::{SCAN_PRUNE, assert_events, assert_panics, world_of};

/// Cloning one is a failure.
#[derive(Debug, PartialEq)]
struct Heirloom(String);

impl Clone for Heirloom {
    fn clone(&self) -> Self {
        panic!("{self:?} was cloned");
    }
}

#[sgl::entity]
#[derive(Default)]
struct Player {
    pos: Vec2,
    vel: Vec2,
    gold: u32,
    bag: Vec<Heirloom>,
    seen: Vec<Id<Player>>,
}

#[sgl::methods]
impl Player {
    fn pay(&mut self, price: u32) {
        self.gold -= price;
    }
}

#[sgl::entity]
#[derive(Clone)]
struct Shop {
    x: f32,
    stock: u32,
}

fn player(x: f32, gold: u32) -> Player {
    Player {
        pos: Vec2::new(x, 0.0),
        gold,
        ..Player::default()
    }
}

mod market {
    use super::{Heirloom, Player, Shop};

    sgl::sgl! {
        pub(super) transaction buy(buyer: &mut Player, shop: &mut Shop, label: &'static str) {
            if buyer.gold >= 30 && shop.stock > 0 {
                buyer.pay(30);
                shop.stock -= 1;
                buyer.bag.push(Heirloom(format!("{label} {}", shop.x)));
            }
        }
    }
}

#[test]
fn one_purse_pays_one_shop() {
    sgl! {
        action visit(who: Id<Player>, x: f32) {
            for shop in Shop {
                request market::buy(who, shop, "sword") by (shop.x - x).abs();
            }
        }

        script shopping() for Player {
            do visit(self.id(), self.pos.x);
        }
    }
    let mut world = world_of([0.0, 1.0].map(|x| Shop { x, stock: 1 }));
    let players = [0.6, 0.9, 0.0].map(|x| world.spawn(player(x, 30)));
    world.tick(shopping());
    assert_eq!(world.columns::<Player>().gold, [30, 0, 0]);
    let bag = |at: usize| world.get(players[at]).unwrap().bag;
    assert_eq!(*bag(1), [Heirloom("sword 1".into())]);
    assert_eq!(*bag(2), [Heirloom("sword 0".into())]);
}

#[test]
fn a_parameter_can_be_used_as_its_struct() {
    fn tip(player: &mut Player) {
        player.gold += 1;
    }
    sgl! {
        transaction juggle(a: &mut Player, b: Option<&mut Player>, shop: &Shop, _: Option<&Shop>) {
            a.vel = Vec2::X;
            a.pos += a.vel;
            a.seen.push(a.id());
            a.pay(a.gold / 2);
            tip(a);
            tip(&mut a);
            world.emit(world.spawn(shop.clone()));
            let Some(b) = b else { return };
            b.pos += b.vel;
            std::mem::swap(a, b);
            world.emit([&a, &b].map(|it| it.id()));
            *a = player(a.pos.x, 99);
        }

        script start(a: Id<Player>, b: Id<Player>) {
            request juggle(a, b, world.single::<Shop>(), None::<Id<Shop>>);
        }
    }
    let mut world = world_of([Shop { x: 0.0, stock: 7 }]);
    let [a, b] = [(1.0, 10), (5.0, 0)].map(|(x, gold)| world.spawn(player(x, gold)));
    let outcome = world.tick(start(a, b));
    assert_eq!(outcome.events::<[Id<Player>; 2]>(), [[a, b]]);
    assert_eq!(outcome.events::<Id<Shop>>(), outcome.spawned::<Shop>());
    assert_eq!(world.columns::<Shop>().stock, [7, 7]);
    let players = world.columns::<Player>();
    assert_eq!(players.gold, [99, 7]);
    assert_eq!(players.pos, [Vec2::X * 5.0, Vec2::X * 2.0]);
    assert_eq!(players.seen, [vec![], vec![a]]);
}

#[test]
fn values_need_only_be_send() {
    sgl! {
        transaction note(
            mut text: String,
            (count, _): (Cell<u8>, u8),
            then: impl Fn(u8) -> u8 + Send + 'static,
        ) {
            text.push('!');
            world.emit((text, then(count.get()), world.ticks()));
        }

        script start() {
            request note("late".into(), (Cell::new(1), 0), |n| n + 1) by 1_u8;
            request note("early".into(), (Cell::new(5), 0), |n| n * 2) by -1_i128;
        }
    }
    let mut world = World::new();
    world.tick(());
    let outcome = world.tick(start());
    let expected = [("early!".to_owned(), 10, 1), ("late!".to_owned(), 2, 1)];
    assert_eq!(outcome.events::<(String, u8, u64)>(), expected);
}

#[test]
fn what_a_transaction_spawns_and_despawns_at_once_is_listed_twice() {
    sgl! {
        transaction flicker() {
            world.despawn(world.next_id::<Shop>());
            world.spawn(Shop { x: 0.0, stock: 1 });
            world.despawn(world.spawn(Shop { x: 0.0, stock: 2 }));
        }

        script start() {
            request flicker();
        }
    }
    let mut world = World::new();
    let outcome = world.tick(start());
    assert_eq!(world.columns::<Shop>().stock, [1]);
    assert_eq!(outcome.despawned::<Shop>(), &outcome.spawned::<Shop>()[1..]);
}

sgl! {
    transaction roll(who: &Player, place: u8) {
        world.emit((
            (who.id(), place),
            [world.random::<u64>(), world.random::<u64>()],
        ));
    }

    script roll_early(direction: f32) for Player {
        request roll(self, 0) by self.pos.x * direction;
        request roll(self, 1);
        for place in 2..4 {
            request roll(self, place);
        }
        for shop in Shop {
            request roll(self, 4 + shop.x as u8);
        }
    }

    update roll_late(direction: f32) for Player {
        for place in 6..8 {
            request roll(self.id(), place) by self.pos.x * direction;
        }
    }
}

#[test]
fn draws_follow_from_where_the_request_was_made() {
    let rolls = |players: u8, direction: f32| {
        let mut world = world_of([0.0, 1.0].map(|x| Shop { x, stock: 0 }));
        for x in 0..players {
            world.spawn(player(x.into(), 0));
        }
        let outcome = world.tick((roll_early(direction), roll_late(direction)));
        let rolls = outcome.events::<((Id<Player>, u8), [u64; 2])>();
        BTreeMap::from_iter(rolls.iter().copied())
    };
    let (few, many) = (rolls(3, 1.0), rolls(5, -1.0));
    assert!(few.iter().all(|(place, draws)| many[place] == *draws));
    let distinct: BTreeSet<_> = many.values().flatten().collect();
    assert_eq!(distinct.len(), 5 * 8 * 2);
}

#[test]
fn an_indexed_loop_requests_in_reference_order() {
    sgl! {
        transaction meet(a: &Player, b: &Player) {
            world.emit((a.gold, b.gold));
        }

        script mingle() for Player {
            #[indexed]
            for other in Player {
                if other.pos.distance(self.pos) < 1.5 {
                    request meet(self, other);
                }
            }
        }
    }
    #[sgl::entity]
    struct Player {
        pos: Vec2,
        gold: u32,
    }
    let x = |gold: u32| (gold * 37 % 101) as f32;
    let world = world_of((0..101).map(|gold| Player {
        pos: Vec2::new(x(gold), 0.0),
        gold,
    }));
    let pairs = (0..101).flat_map(|a| (0..101).map(move |b| (a, b)));
    let near = pairs.filter(|&(a, b)| (x(a) - x(b)).abs() == 1.0);
    assert_events(&world, SCAN_PRUNE, mingle, &Vec::from_iter(near));
}

#[test]
fn a_panic_poisons_the_world_and_loses_no_entity() {
    sgl! {
        transaction fumble(who: &mut Player) {
            who.bag = vec![Heirloom("new".into())];
            assert!(who.gold > 0, "out of gold");
        }

        script start() for Player {
            request fumble(self);
        }
    }
    let mut world = world_of([1, 0, 1].map(|gold| player(0.0, gold)));
    assert_panics(&["`query`", "request `fumble`"], || world.query(start()));
    assert_panics(&["out of gold"], || world.tick(start()));
    let bags = world.columns::<Player>().bag.iter();
    assert!(bags.map(Vec::len).eq([1, 1, 0]));
    assert_panics(&["poisoned", "transaction"], || world.tick(()));
    world.clone_from(&World::new());
    assert_eq!(world.tick(start()).spawned::<Player>(), []);
}

#[test]
fn the_new_words_are_still_names() {
    sgl! {
        fn transaction(request: u8) -> u8 {
            request + 1
        }

        script request(request: Option<u8>) {
            let Some(request) = request else { return };
            accum best with argmin over request in [request, transaction(request)] {
                best <- request by request as i32;
            }
            match best {
                request if request.is_some() => world.emit(request),
                _ => {}
            }
        }
    }
    let outcome = World::new().tick(request(Some(4)));
    assert_eq!(outcome.events::<Option<u8>>(), [Some(4)]);
}

#[test]
fn a_macro_can_write_a_request() {
    macro_rules! asking {
        ($name:ident, $call:expr, $key:expr) => {
            sgl! {
                script $name() {
                    request $call by $key;
                }
            }
        };
    }
    sgl! {
        transaction say(word: char) {
            world.emit(word);
        }
    }
    asking!(later, say('b'), 1 + 1);
    asking!(sooner, say('a'), 1);
    let outcome = World::new().tick((later(), sooner()));
    assert_eq!(outcome.events::<char>(), ['a', 'b']);
}

#[test]
fn a_behaviour_requests_and_a_transaction_interrupts_it() {
    #[sgl::entity]
    struct Miner {
        ore: u32,
        shift: Shift,
    }
    sgl! {
        transaction dig(miner: &mut Miner, amount: u32) {
            miner.ore += amount;
            if miner.ore > 10 {
                miner.shift = Shift::Done;
            }
        }

        behaviour work() for Miner in shift: Shift {
            for amount in 1..100 {
                request dig(self, amount) by world.random::<f64>();
                wait 2;
            }
        }
    }
    let shift = Shift::default();
    let mut world = world_of([Miner { ore: 0, shift }]);
    let ore = [(); 12].map(|()| {
        world.tick(work());
        world.single::<Miner>().ore
    });
    assert_eq!(ore, [1, 1, 3, 3, 6, 6, 10, 10, 15, 15, 15, 15]);
}

#[test]
fn an_entity_parameter_has_a_view_of_its_present_state() {
    #[sgl::entity]
    struct Runner {
        x: i32,
        name: String,
    }
    #[sgl::methods]
    impl Runner {
        fn gap_to(&self, other: sgl::Ref<'_, Self>) -> i32 {
            other.x - self.x
        }
    }
    sgl! {
        transaction flee(chaser: &Runner, chased: &mut Runner) {
            chased.x += 10;
            let seen = chased.view();
            world.emit((
                chaser.gap_to(seen),
                seen.name.clone(),
                seen.id() == chased.id(),
            ));
        }

        script chase() for Runner {
            for other in Runner {
                if self.gap_to(other) > 0 {
                    request flee(self, other);
                }
            }
        }
    }
    let runner = |x, name: &str| Runner {
        x,
        name: name.into(),
    };
    let outcome = world_of([runner(0, "fox"), runner(3, "hare")]).tick(chase());
    assert_eq!(
        outcome.events::<(i32, String, bool)>(),
        [(13, "hare".into(), true)]
    );
}
