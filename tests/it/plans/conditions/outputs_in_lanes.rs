//! Loops that send, emit or run in an action give in lanes what they give one pair at a time.

use sgl::glam::Vec2;
use sgl::{Id, LoopReport, Ref, Step, Strategy, World, sgl};

use crate::support::{Rng, assert_same, by_id, on_threads, only_loop, thin_out, tick_by, world_of};

#[sgl::entity]
struct Mote {
    pos: Vec2,
    radius: f32,
    charge: i64,
    name: String,
    #[effect(sum)]
    heat: i64,
    #[effect(max)]
    peak: Option<i64>,
    #[effect(collect)]
    heard: Vec<i64>,
}

/// What one entity was sent.
#[derive(Clone, Debug, Default, PartialEq)]
struct Received {
    heat: i64,
    peak: Option<i64>,
    heard: Vec<i64>,
}

sgl! {
    fn touch(a: Ref<'_, Mote>, b: Ref<'_, Mote>) -> bool {
        a != b && a.pos.distance(b.pos) < a.radius + b.radius
    }

    update report() for Mote {
        world.emit(Received {
            heat: self.heat,
            peak: self.peak,
            heard: self.heard.clone(),
        });
    }

    script absorb() for Mote {
        #[indexed(lanes)]
        for m in Mote {
            if touch(self, m) {
                self.heat <- m.charge;
            }
        }
    }

    script radiate(gain: i64) for Mote {
        let power = self.charge * gain;
        for m in Mote {
            if m != self && self.pos.distance(m.pos) < self.radius * 2.0 {
                m.heat <- power;
            }
        }
    }

    script exchange() for Mote {
        for m in Mote {
            if self.id() < m.id() && touch(self, m) {
                self.heat <- m.charge;
                m.heat <- self.charge;
            }
        }
    }

    script shout() for Mote {
        for m in Mote {
            if touch(self, m) {
                m.heard <- self.charge;
                m.peak <- self.charge;
            }
        }
    }

    action sense(me: Ref<'_, Mote>) {
        #[indexed(lanes)]
        accum heat: i64 with sum over m in Mote {
            if touch(me, m) {
                heat <- m.charge;
            }
        }
        me.heat <- heat;
    }

    script some_sense() for Mote {
        if self.charge % 4 != 0 {
            do sense(self);
        }
    }

    script costly() for Mote {
        for m in Mote {
            if touch(self, m) && m.name.len() > 1 {
                world.emit((self.id(), m.id(), m.radius.sin()));
            }
        }
    }
}

fn motes() -> World {
    let rng = &mut Rng::new(super::seed());
    let mut world = world_of((0..900).map(|at| Mote {
        pos: if at == 77 { Vec2::NAN } else { rng.point(28.0) },
        radius: if at == 500 {
            9.0
        } else {
            rng.pick(&[0.8, 1.0, 1.2])
        },
        // Their sums do not fit 32 bits.
        charge: i64::from(rng.int(-1000, 1000)) << 30 | at,
        name: at.to_string(),
    }));
    thin_out::<Mote>(&mut world, rng);
    world
}

/// `send` makes one pair's sends to the asker and to the element.
#[track_caller]
fn check<S: Step>(step: impl Fn() -> S + Sync, send: SendModel) {
    let world = motes();
    let all = by_id::<Mote>(&world);
    let mut expected = vec![Received::default(); all.len()];
    for (asker, element) in (0..all.len()).flat_map(|a| (0..all.len()).map(move |b| (a, b))) {
        send(all[asker], all[element], &mut expected, [asker, element]);
    }
    for threads in [1, 3] {
        let outcome = on_threads(threads, || tick_by(&world, None, (step(), report())));
        assert_same(outcome.events(), &expected, "effects");
        assert_in_lanes(only_loop(&outcome));
    }
}

#[track_caller]
fn assert_in_lanes(report: &LoopReport) {
    assert_eq!(
        (report.strategy, report.vectorised, report.why_no_lanes),
        (Strategy::Prune, true, None)
    );
}

#[test]
fn sends_to_self() {
    check(absorb, |a, b, to, [asker, _]| {
        to[asker].heat += b.charge * i64::from(touch(a, b))
    });
}

#[test]
fn sends_to_the_element() {
    check(
        || radiate(3),
        |a, b, to, [_, element]| {
            let is_near = a != b && a.pos.distance(b.pos) < a.radius * 2.0;
            to[element].heat += a.charge * 3 * i64::from(is_near);
        },
    );
}

#[test]
fn sends_to_both() {
    check(exchange, |a, b, to, [asker, _]| {
        to[asker].heat += b.charge * i64::from(touch(a, b))
    });
}

#[test]
fn sends_that_are_no_totals_keep_their_order() {
    check(shout, |a, b, to, [_, element]| {
        if touch(a, b) {
            to[element].heard.push(a.charge);
            to[element].peak = to[element].peak.max(Some(a.charge));
        }
    });
}

#[test]
fn a_loop_in_an_action() {
    check(some_sense, |a, b, to, [asker, _]| {
        to[asker].heat += b.charge * i64::from(touch(a, b) && a.charge % 4 != 0);
    });
}

#[test]
fn events_keep_their_order_behind_a_costly_call() {
    let world = motes();
    let all = by_id::<Mote>(&world);
    let pairs = all.iter().flat_map(|&a| all.iter().map(move |&b| (a, b)));
    let expected: Vec<(Id<Mote>, Id<Mote>, f32)> = pairs
        .filter(|&(a, b)| touch(a, b) && b.name.len() > 1)
        .map(|(a, b)| (a.id(), b.id(), b.radius.sin()))
        .collect();
    let outcome = tick_by(&world, None, costly());
    assert_same(outcome.events(), &expected, "events");
    assert_in_lanes(only_loop(&outcome));
}

#[test]
fn an_explanation_lists_each_send_of_a_total() {
    let world = motes();
    let all = by_id::<Mote>(&world);
    let neighbours = all.iter().filter(|&&other| touch(all[0], other)).count();
    assert!(neighbours > 1);
    assert_eq!(
        world.explain(all[0].id(), absorb()).sends().len(),
        neighbours
    );
}

sgl! {
    script nested() for Mote {
        for _ in 0..2 {
            for m in Mote {
                if self.pos.distance(m.pos) < 0.1 {
                    world.emit(m.id());
                }
            }
        }
    }

    script borrows() for Mote {
        let name = self.name.as_str();
        for m in Mote {
            if self.pos.distance(m.pos) < 1.0 {
                self.heat <- name.len() as i64;
            }
        }
    }
}

#[test]
fn a_loop_without_lanes_says_why() {
    let world = motes();
    for (outcome, words) in [
        (tick_by(&world, None, nested()), "inside another loop"),
        (
            tick_by(&world, None, (borrows(), report())),
            "lanes cannot hold",
        ),
    ] {
        let report = only_loop(&outcome);
        assert!(!report.vectorised);
        assert!(report.why_no_lanes.unwrap().contains(words), "{report:?}");
        assert!(outcome.plan().to_string().contains(words));
    }
}

/// Adds what an asker sends for one element to the totals. The last argument has the rows of the two.
type SendModel = fn(Ref<'_, Mote>, Ref<'_, Mote>, &mut [Received], [usize; 2]);
