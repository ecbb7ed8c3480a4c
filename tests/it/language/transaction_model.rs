//! Requests end as they would if plain Rust ran them one by one.

#![allow(
    clippy::needless_borrows_for_generic_args,
    reason = "a request may pass a reference to an id"
)]

use std::collections::BTreeMap;

use sgl::{Id, World, sgl};

use crate::support::{Rng, assert_same, on_threads, thin_out};

#[sgl::entity]
#[derive(Clone, Debug, PartialEq)]
struct Trader {
    gold: u32,
    goods: Vec<u32>,
    parent: Option<Id<Trader>>,
}

/// Makes its first orders in a script, and its last in an update.
#[sgl::entity]
struct Clerk {
    early: Vec<Order>,
    late: Vec<Order>,
}

#[derive(Clone, Copy)]
struct Order {
    deed: Deed,
    first: Option<Id<Trader>>,
    second: Id<Trader>,
    key: f64,
    number: u32,
}

#[derive(Clone, Copy)]
enum Deed {
    Sell,
    Bequeath,
    /// It has no key.
    Found,
}

sgl! {
    transaction sell(seller: &mut Trader, buyer: &mut Trader, number: u32) {
        if buyer.gold >= 3
            && let Some(good) = seller.goods.pop()
        {
            buyer.gold -= 3;
            seller.gold += 3;
            buyer.goods.push(good);
        }
        world.emit(number);
    }

    transaction bequeath(number: u32, heir: Option<&mut Trader>, dying: &Trader) {
        if let Some(heir) = heir {
            heir.gold += dying.gold;
        }
        world.despawn(dying.id());
        world.emit(number);
    }

    transaction found(founder: &mut Trader, number: u32) {
        let next = world.next_id::<Trader>();
        let goods = std::mem::replace(&mut founder.goods, vec![number]);
        let child = world.spawn(Trader {
            gold: 4,
            goods,
            parent: Some(founder.id()),
        });
        assert_eq!(child, next);
        founder.parent = Some(child);
        world.emit(number);
    }

    script order_early() for Clerk {
        for it in self.early {
            match it.deed {
                Deed::Sell => request sell(it.first, it.second, it.number) by it.key,
                Deed::Bequeath => request bequeath(it.number, it.first, it.second) by it.key,
                Deed::Found => request found(&it.second, it.number),
            }
        }
    }

    update order_late() for Clerk {
        for it in &self.late {
            match it.deed {
                Deed::Sell => request sell(it.first, it.second, it.number) by it.key,
                Deed::Bequeath => request bequeath(it.number, it.first, it.second) by it.key,
                Deed::Found => request found(it.second, it.number),
            }
        }
    }

    update turn_over() for Trader {
        if self.gold == 0 {
            world.despawn(self.id());
            world.spawn(Trader {
                gold: 5,
                goods: Vec::new(),
                parent: None,
            });
        }
    }
}

fn id(serial: usize) -> Id<Trader> {
    Id::from_bits(serial as u64).unwrap()
}

#[derive(Default)]
struct Model {
    traders: BTreeMap<Id<Trader>, Trader>,
    issued: usize,
    ran: Vec<u32>,
    spawned: Vec<Id<Trader>>,
    despawned: Vec<Id<Trader>>,
}

impl Model {
    fn spawn(&mut self, trader: Trader) -> Id<Trader> {
        self.issued += 1;
        self.traders.insert(id(self.issued), trader);
        self.spawned.push(id(self.issued));
        id(self.issued)
    }

    fn despawn(&mut self, id: Id<Trader>) {
        self.traders.remove(&id);
        self.despawned.push(id);
    }

    fn tick(&mut self, mut orders: Vec<Order>) {
        let is_broke = |(&id, trader): (&_, &Trader)| (trader.gold == 0).then_some(id);
        for id in Vec::from_iter(self.traders.iter().filter_map(is_broke)) {
            self.despawn(id);
            self.spawn(Trader {
                gold: 5,
                goods: Vec::new(),
                parent: None,
            });
        }
        orders.retain(|order| self.is_made(order));
        let key = |order: &Order| match order.deed {
            Deed::Found => 0.0,
            _ => order.key,
        };
        orders.sort_by(|a, b| {
            let (a, b) = (key(a), key(b));
            a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        });
        for order in orders {
            if self.run(order).is_some() {
                self.ran.push(order.number);
            }
        }
        self.despawned.sort();
    }

    fn is_made(&self, order: &Order) -> bool {
        matches!(order.deed, Deed::Found) || order.first != Some(order.second)
    }

    fn run(&mut self, order: Order) -> Option<()> {
        let mut second = self.traders.get(&order.second)?.clone();
        let first = order.first.and_then(|id| self.traders.get_mut(&id));
        match order.deed {
            Deed::Sell => {
                let seller = first?;
                if second.gold >= 3
                    && let Some(good) = seller.goods.pop()
                {
                    (second.gold, seller.gold) = (second.gold - 3, seller.gold + 3);
                    second.goods.push(good);
                }
            }
            Deed::Bequeath => {
                first.into_iter().for_each(|heir| heir.gold += second.gold);
                self.despawn(order.second);
                return Some(());
            }
            Deed::Found => {
                second.parent = Some(self.spawn(Trader {
                    gold: 4,
                    goods: std::mem::replace(&mut second.goods, vec![order.number]),
                    parent: Some(order.second),
                }));
            }
        }
        self.traders.insert(order.second, second);
        Some(())
    }
}

fn key(rng: &mut Rng, spread: usize) -> f64 {
    let odd = [
        0.0,
        -0.0,
        f64::NAN,
        -f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
    ];
    match spread {
        _ if rng.one_in(8) => rng.pick(&odd),
        0 => rng.float(-1.0, 1.0),
        1 => rng.int(-3, 3).into(),
        2 => f64::from_bits(rng.bits()),
        _ => 0.0,
    }
}

fn compare(seed: u64, traders: usize, clerks: usize) {
    let (mut rng, mut world) = (Rng::new(seed), World::new());
    for good in 0..traders as u32 {
        world.spawn(Trader {
            gold: rng.below(8) as u32,
            goods: vec![good],
            parent: None,
        });
    }
    thin_out::<Trader>(&mut world, &mut rng);
    let mut number = 0;
    let mut orders = |rng: &mut Rng| -> Vec<Order> {
        // Some name traders that are gone, or that are yet to be spawned.
        let anyone = |rng: &mut Rng| id(1 + rng.below(traders * 3 / 2));
        let order = |_| {
            number += 1;
            Order {
                deed: rng.pick(&[Deed::Sell, Deed::Sell, Deed::Bequeath, Deed::Found]),
                first: Some(anyone(rng)).filter(|_| !rng.one_in(10)),
                second: anyone(rng),
                key: key(rng, seed as usize % 4),
                number,
            }
        };
        (0..(seed + u64::from(clerks < 100)) % 2 + 1)
            .map(order)
            .collect()
    };
    let (mut all_early, mut all_late) = (Vec::new(), Vec::new());
    for _ in 0..clerks {
        let (early, late) = (orders(&mut rng), orders(&mut rng));
        all_early.extend(&early);
        all_late.extend(&late);
        world.spawn(Clerk { early, late });
    }
    let state = |world: &World| -> BTreeMap<_, _> {
        let traders = world.iter::<Trader>();
        traders.map(|it| (it.id(), it.cloned())).collect()
    };
    let mut model = Model {
        traders: state(&world),
        issued: traders,
        ..Model::default()
    };
    for tick in 0..2 {
        let outcome = world.tick((order_late(), turn_over(), order_early()));
        model.tick([&all_early[..], &all_late].concat());
        let context = &format!("seed {seed}, tick {tick}");
        let take = std::mem::take::<Vec<_>>;
        assert_same(outcome.events(), &std::mem::take(&mut model.ran), context);
        assert_same(outcome.spawned(), &take(&mut model.spawned), context);
        assert_same(outcome.despawned(), &take(&mut model.despawned), context);
        assert!(state(&world) == model.traders, "{context}");
    }
}

#[test]
fn small_markets_agree_with_the_model() {
    for seed in 0..200 {
        compare(seed, 2 + seed as usize % 13, seed as usize % 17);
    }
}

#[test]
fn long_queues_are_ordered_however_their_keys_are_spread() {
    for seed in 0..4 {
        compare(seed, 2000, 1200);
    }
}

#[test]
fn requests_made_on_several_threads_agree_with_the_model() {
    on_threads(3, || compare(4, 20_000, 17_000));
}
