//! `preview`, `explain` and `timings`.

use std::time::Duration;

use sgl::{Id, Ref, Strategy, World, sgl};

use crate::support::{Rng, assert_panics, by_id, forced_then_free, on_threads, thin_out, world_of};

#[derive(Clone)]
struct Curse;

#[sgl::entity]
struct Unit {
    x: f32,
    power: f32,
    #[effect(sum)]
    damage: f32,
    #[effect(sum)]
    fatigue: u8,
    #[effect(argmin by f32)]
    nearest: Option<Id<Unit>>,
    #[effect(collect)]
    curses: Vec<Curse>,
}

#[sgl::entity]
struct Wall {
    #[effect(sum)]
    damage: f32,
}

/// What an update read.
#[derive(Debug, PartialEq)]
struct Read(u32, Option<Id<Unit>>);

const FIRST_LINE: u32 = line!();
sgl! {
    action strike(target: Ref<'_, Unit>, power: f32) {
        target.damage <- power;
    }

    script brawl() for Unit {
        accum crowd: f32 with sum over u in Unit {
            if (u.x - self.x).abs() < 9.0 {
                crowd <- u.power;
            }
        }
        self.damage <- crowd + world.random::<f32>();
        for u in Unit {
            if (u.x - self.x).abs() < 2.0 {
                self.damage <- u.power;
            }
        }
        for u in Unit {
            if u != self && (u.x - self.x).abs() < 3.0 {
                u.nearest <- self.id() by self.x;
            }
        }
        for u in Unit {
            if (u.x - self.x).abs() < 1.0 {
                do strike(u, self.power);
            }
        }
        world.emit(crowd.to_bits());
    }

    script plague(fatigue: u8) {
        for u in Unit {
            u.curses <- Curse;
            u.fatigue <- fatigue;
        }
        for wall in Wall {
            wall.damage <- 1.0;
        }
    }

    script leave() for Unit {
        world.despawn(self.id());
        world.spawn(Wall {});
    }

    update read() for Unit {
        world.emit(Read(self.damage.to_bits(), self.nearest));
    }

    script dawdle(time: Duration) {
        std::thread::sleep(time);
    }

    update doze(time: Duration) for Unit {
        std::thread::sleep(time);
    }
}

fn crowd(size: usize, seed: u64) -> World {
    let rng = &mut Rng::new(seed);
    let mut unit = || Unit {
        x: rng.float(0.0, size as f64 / 2.0) as f32,
        power: rng.float(0.0, 1.0) as f32,
    };
    let mut world = world_of((0..size).map(|_| unit()));
    thin_out::<Unit>(&mut world, rng);
    world
}

#[test]
fn a_preview_has_the_plan_and_the_bits_of_the_tick() {
    let sizes = [
        (300, Some(Strategy::Scan)),
        (300, Some(Strategy::Aggregate)),
        (3_000, None),
    ];
    for (size, strategy) in sizes {
        let mut world = crowd(size, 1);
        world.force_strategy(strategy);
        let rows = world.ids::<Unit>().to_vec();
        let preview = on_threads(3, || world.preview((read(), brawl())));
        assert_eq!((world.ids::<Unit>(), world.ticks()), (&rows[..], 0));

        let outcome = world.tick((read(), brawl()));
        let previewed = by_id::<Unit>(&world).into_iter().map(|unit| {
            let effects = preview.effects(unit.id()).unwrap();
            Read(effects.damage.to_bits(), effects.nearest)
        });
        assert_eq!(Vec::from_iter(previewed), outcome.events::<Read>());
        assert_eq!(preview.events::<u32>(), outcome.events::<u32>());
        assert_eq!(preview.plan(), outcome.plan());
        assert!(preview.events::<Read>().is_empty(), "an update ran");
    }
}

#[test]
fn a_preview_changes_nothing_and_loses_nothing() {
    let mut world = World::new();
    let [gone, unit] = [0.0, 1.0].map(|x| world.spawn(Unit { x, power: 1.0 }));
    world.despawn(gone);
    let preview = world.preview((plague(2), leave()));
    assert!(world.contains(unit) && world.len::<Wall>() == 0);
    assert!(preview.effects(gone).is_none());
    let effects = preview.effects(unit).unwrap();
    assert_eq!(
        (effects.fatigue, effects.curses.len(), effects.nearest),
        (2, 1, None)
    );

    let overflowing = world.preview((plague(200), plague(200)));
    assert_panics(&["fatigue", "Unit", "does not fit"], || {
        overflowing.effects(unit)
    });
}

#[test]
fn an_explanation_lists_the_sends_of_a_plain_loop_under_any_plan() {
    let mut world = crowd(200, 2);
    let mut has_run_in_lanes = false;
    for strategy in forced_then_free(&[Strategy::Scan, Strategy::Prune, Strategy::Aggregate]) {
        world.force_strategy(strategy);
        let (units, preview) = (by_id::<Unit>(&world), world.preview(brawl()));
        has_run_in_lanes |= preview.plan().loops().iter().any(|it| it.vectorised);
        for &target in units.iter().step_by(40) {
            let why = world.explain(target.id(), brawl());
            let mut expected = Vec::new();
            for &sender in &units {
                let mut sends = |effect, line, value: String| {
                    expected.push((
                        effect,
                        FIRST_LINE + line,
                        format!("{:?}", sender.id()),
                        value,
                    ));
                };
                let distance = (target.x - sender.x).abs();
                if sender == target {
                    sends("damage", 12, String::new());
                    for u in units.iter().filter(|u| (u.x - target.x).abs() < 2.0) {
                        sends("damage", 15, format!("{:?}", u.power));
                    }
                } else if distance < 3.0 {
                    sends("nearest", 20, format!("{:?}", sender.id()));
                }
                if distance < 1.0 {
                    sends("damage", 3, format!("{:?}", sender.power));
                }
            }
            let listed = why.sends().iter().map(|send| {
                assert_eq!((send.script, send.file), ("brawl", file!()));
                let is_drawn = send.line == FIRST_LINE + 12;
                let value = if is_drawn {
                    String::new()
                } else {
                    send.value.clone()
                };
                (send.effect, send.line, send.sender.clone().unwrap(), value)
            });
            assert_eq!(Vec::from_iter(listed), expected, "{strategy:?}");

            let damage = preview.effects(target.id()).unwrap().damage;
            let hits = why.sends().iter().filter(|send| send.effect == "damage");
            let total: f32 = hits.map(|send| send.value.parse::<f32>().unwrap()).sum();
            assert!((total - damage).abs() < 1e-4, "{total} {damage}");
            assert!(
                why.to_string().contains(&format!("= {damage:?}\n")),
                "{why}"
            );
        }
    }
    assert!(has_run_in_lanes);
}

#[test]
fn an_explanation_prints_every_effect_with_or_without_debug() {
    let mut world = World::new();
    let unit = world.spawn(Unit { x: 0.0, power: 1.0 });
    // It has the unit's serial, and an effect of the same name.
    world.spawn(Wall {});
    let why = world.explain(unit, (plague(200), read(), plague(100)));
    assert_eq!(why.sends()[0].sender, None);

    let [curses, fatigue] = [33, 34].map(|line| format!("{}:{}", file!(), FIRST_LINE + line));
    let curse = std::any::type_name::<Curse>();
    let expected = format!(
        "Unit#1
         effect script source sender value
         damage = 0.0
         fatigue plague {fatigue} 200
         fatigue plague {fatigue} 100
         fatigue = <a sum that does not fit its type>
         nearest = None
         curses plague {curses} <{curse}>
         curses plague {curses} <{curse}>
         curses = <{}>",
        std::any::type_name::<Vec<Curse>>()
    );
    let words = |text: &str| {
        Vec::from_iter(
            text.lines()
                .map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
        )
    };
    assert_eq!(words(&why.to_string()), words(&expected));
}

#[test]
fn an_explanation_shows_keys_and_knows_a_missing_entity() {
    let mut world = World::new();
    let [first, second] = [0.0, 2.5].map(|x| world.spawn(Unit { x, power: 1.0 }));
    let why = world.explain(first, brawl());
    assert_eq!(why.sends().last().unwrap().key.as_deref(), Some("2.5"));
    assert!(why.to_string().contains("Unit#2 by 2.5\n"), "{why}");

    world.despawn(second);
    let why = world.explain(second, brawl());
    assert_eq!(
        (why.sends(), &*why.to_string()),
        (&[][..], "Unit#2 does not exist\n")
    );
}

#[test]
fn timings_follow_the_list_and_charge_each_step_its_own_time() {
    let mut world = world_of([Unit { x: 0.0, power: 1.0 }]);
    let [short, long] = [1, 4].map(Duration::from_millis);
    let started = std::time::Instant::now();
    let outcome = world.tick((doze(long), Some(dawdle(short)), [dawdle(long)], doze(short)));
    let (elapsed, timings) = (started.elapsed(), outcome.timings());

    let names = Vec::from_iter(timings.iter().map(|step| step.name));
    assert_eq!(names, ["doze", "dawdle", "dawdle", "doze"]);
    // A sleep never ends early, so these hold on the busiest machine.
    assert!(
        timings
            .iter()
            .zip([long, short, long, short])
            .all(|(step, least)| step.time >= least)
    );
    assert!(timings.iter().map(|step| step.time).sum::<Duration>() <= elapsed);
    assert!(world.query(dawdle(short)).timings()[0].time >= short);
}

#[sgl::group(Wall, Unit)]
struct Solid {
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script quake() for Solid {
        for solid in Solid {
            solid.damage <- 2.0;
        }
    }
}

#[test]
fn a_group_sends_to_its_members_and_its_ids_stand_for_theirs() {
    let mut world = world_of([Wall {}]);
    let unit = world.spawn(Unit { x: 0.0, power: 1.0 });
    let why = world.explain(unit, quake());
    let senders = why.sends().iter().map(|send| send.sender.as_deref());
    assert_eq!(Vec::from_iter(senders), [Some("Wall#1"), Some("Unit#1")]);

    let solid = unit.upcast::<Solid>();
    assert_eq!(world.explain(solid, quake()), why);
    assert_eq!(world.preview(quake()).effects(solid).unwrap().damage, 4.0);
}

#[sgl::entity]
struct Trader {
    bid: f32,
    customers: Vec<Id<Trader>>,
    plan: Haggle,
    #[effect(sum)]
    noise: u32,
}

const MARKET_LINE: u32 = line!();
sgl! {
    transaction buy(buyer: &Trader, seller: &mut Trader) {
        seller.customers.push(buyer.id());
    }

    transaction lean_on(_solid: &Solid) {}

    script shop(seller: Id<Trader>) for Trader {
        if self.id() != seller {
            request buy(self, seller) by self.bid;
        }
    }

    script tire() {
        for solid in Solid {
            request lean_on(solid);
        }
    }

    behaviour haggle(seller: Id<Trader>) for Trader in plan: Haggle {
        seller.noise <- 1;
        wait 1 as Shouting;
        seller.noise <- 10;
        request buy(self, seller);
    }

    update listen() for Trader {
        world.emit(self.noise);
    }

    update reorder(seller: Id<Trader>) for Trader {
        request buy(self.id(), seller);
    }
}

fn market<const N: usize>(bids: [f32; N]) -> (World, [Id<Trader>; N]) {
    let mut world = World::new();
    let traders = bids.map(|bid| {
        world.spawn(Trader {
            bid,
            customers: Vec::new(),
            plan: Haggle::default(),
        })
    });
    (world, traders)
}

#[test]
fn an_explanation_lists_the_requests_that_name_the_entity_as_they_will_run() {
    let (mut world, [seller, buyer, ..]) = market([0.0, -f32::NAN, 2.0, 0.0, -0.0, -1.0]);
    let why = world.explain(seller, (shop(seller), reorder(seller)));
    assert_eq!(world.explain(buyer, shop(seller)).requests().len(), 1);
    assert!(world.get(seller).unwrap().customers.is_empty());

    world.tick(shop(seller));
    let customers = world
        .get(seller)
        .unwrap()
        .customers
        .iter()
        .map(|id| Some(format!("{id:?}")));
    let senders = why.requests().iter().map(|request| request.sender.clone());
    assert_eq!(Vec::from_iter(senders), Vec::from_iter(customers));

    let row = format!(
        "buy(Trader#6, Trader#1)  shop    {}:{}  Trader#6  -1.0\n",
        file!(),
        MARKET_LINE + 10
    );
    assert!(why.to_string().contains(&row), "{why}");
}

#[test]
fn a_request_through_a_group_names_the_member() {
    let mut world = world_of([Wall {}]);
    let unit = world.spawn(Unit { x: 0.0, power: 1.0 });
    let why = world.explain(unit, tire());
    let requests = why
        .requests()
        .iter()
        .map(|it| (it.transaction, it.script, &it.sender, &*it.entities[0]));
    assert_eq!(
        Vec::from_iter(requests),
        [("lean_on", "tire", &None, "Unit#1")]
    );
}

#[test]
fn a_behaviour_is_looked_at_from_its_wait_and_stays_there() {
    let (mut world, [seller, _]) = market([0.0; 2]);
    for (noise, line, requests) in [(1, 21, 0), (10, 23, 2)] {
        let why = world.explain(seller, haggle(seller));
        let sends = why
            .sends()
            .iter()
            .map(|it| (it.script, it.line, it.value.clone()));
        assert_eq!(
            Vec::from_iter(sends),
            vec![("haggle", MARKET_LINE + line, noise.to_string()); 2]
        );
        assert_eq!(why.requests().len(), requests);
        assert_eq!(
            world.preview(haggle(seller)).effects(seller).unwrap().noise,
            2 * noise
        );

        let outcome = world.tick((haggle(seller), listen()));
        assert_eq!(outcome.events::<u32>(), [2 * noise, 0]);
        assert_eq!(outcome.timings()[0].name, "haggle");
    }
}
