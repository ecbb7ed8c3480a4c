//! What a request costs, from being made until it has run, with a body of two additions.

use crate::options::Options;
use crate::scripted::Scripted;
use harness::Result;
use harness::race::Entrant;
use harness::table::{Table, count, number};
use harness::target::Target;
use sgl::{Id, Step, World, sgl};

const NANOSECONDS: Target = Target::AtMost(50.0);

#[sgl::entity]
struct Account {
    balance: i32,
    payee: Id<Account>,
    history: Vec<i32>,
}

sgl! {
    transaction pay(from: &mut Account, to: &mut Account, amount: i32) {
        from.balance -= amount;
        to.balance += amount;
    }

    script in_order() for Account {
        request pay(self, self.payee, 1);
    }

    script at_random() for Account {
        request pay(self, self.payee, 1) by world.random::<f64>();
    }

    update from_an_update() for Account {
        request pay(self.id(), self.payee, 1);
    }
}

fn bank(size: usize, history: usize, step: impl Step + Copy + 'static) -> Scripted {
    let mut world = World::new();
    for at in 0..size as u64 {
        // Far apart, and never the account itself.
        let payee = (at + 1 + at * 7919 % (size as u64 - 1)) % size as u64;
        world.spawn(Account {
            balance: 0,
            payee: Id::from_bits(payee + 1).expect("it is not zero"),
            history: vec![0; history],
        });
    }
    Scripted::new(world, move |world| world.tick(step), |_| Vec::new())
}

pub fn run(options: &Options) -> Result {
    for size in (options.size).map_or(vec![1000, 100_000], |size| vec![size]) {
        let entrants = [
            Entrant::new("Without a key", || bank(size, 0, in_order())),
            Entrant::new("With 1 kB on the heap", || bank(size, 256, in_order())),
            Entrant::new("From an update", || bank(size, 0, from_an_update())),
            Entrant::new("With a random key", || bank(size, 0, at_random())),
        ];
        let (heading, verdict) = (
            format!("{} requests", count(size)),
            format!("Target: {NANOSECONDS}"),
        );
        let mut table = Table::new([&heading, "ns each", &verdict]);
        for (entrant, ms) in entrants.iter().zip(options.race(20).run(&entrants)) {
            let each = ms * 1e6 / size as f64;
            table.row([&entrant.name, &number(each), NANOSECONDS.verdict(each)]);
        }
        table.print();
    }
    Ok(())
}
