//! What the planner chooses, and how it reports it.

use sgl::glam::Vec2;
use sgl::{Strategy, World, sgl};

use crate::support::{Rng, only_loop, tick_by, world_of};

#[sgl::entity]
struct Medic {
    pos: Vec2,
    health: u32,
    serial: u32,
}

#[sgl::entity]
struct Tent {
    pos: Vec2,
}

fn camp(size: u32) -> World {
    let rng = &mut Rng::new(1);
    world_of((0..size).map(|serial| Medic {
        pos: rng.point(100.0),
        health: serial % 100,
        serial,
    }))
}

const TRIAGE_LINE: u32 = line!() + 4;
sgl! {
    script triage(askers: u32, below: u32, sight: f32) for Medic {
        if self.serial < askers {
            accum wounded: u32 with sum over u in Medic {
                if u.health < below && self.pos.distance(u.pos) < sight {
                    wounded <- 1;
                }
            }
            world.emit(wounded);
        }
    }

    script gossip() for Medic {
        for u in Medic {
            if (u.serial ^ self.serial) == 1 {
                world.emit(u.serial);
            }
        }
    }

    script shelter() for Medic {
        accum nearest with argmin over u in (Tent, Medic) {
            nearest <- u.pos by self.pos.distance(u.pos);
        }
        for u in Medic {
            if u.serial == self.health {
                world.emit(nearest);
            }
        }
    }

    script crowd(sight: f32) for Medic {
        accum push: Vec2 with sum over u in Medic {
            if self.pos.distance(u.pos) < sight {
                push <- self.pos - u.pos;
            }
        }
        for u in Medic {
            if self.pos.distance(u.pos) < sight / 2.0 {
                world.emit(push);
            }
        }
    }

    script greet() for Medic {
        for other in Medic {
            if other.pos.distance_squared(self.pos) < 1.0 {
                world.emit(other.serial);
            }
        }
    }
}

const ALL: u32 = u32::MAX;

#[test]
fn a_report_names_the_loop_and_counts_its_work() {
    let outcome = tick_by(&camp(70), Some(Strategy::Scan), triage(30, 50, 5.0));
    let report = only_loop(&outcome);
    assert_eq!(
        (report.script, report.entity, report.file, report.line),
        ("triage", "Medic", file!(), TRIAGE_LINE)
    );
    assert_eq!(
        (report.runs, report.visited, report.indexed),
        (30, 30 * 70, 0)
    );
}

#[test]
fn reports_come_in_step_and_source_order_for_the_loops_reached() {
    let mut world = camp(20);
    world.spawn(Tent { pos: Vec2::ZERO });
    let outcome = world.tick((shelter(), triage(0, 0, 0.0), gossip()));
    let loops: Vec<_> = outcome
        .plan()
        .loops()
        .iter()
        .map(|report| (report.script, report.entity))
        .collect();
    assert_eq!(
        loops,
        [
            ("shelter", "Tent"),
            ("shelter", "Medic"),
            ("shelter", "Medic"),
            ("gossip", "Medic")
        ]
    );
    assert!(world.tick(()).plan().loops().is_empty());
}

#[test]
fn the_table_shows_each_loop_and_why_it_scans() {
    let mut world = camp(300);
    world.force_strategy(Some(Strategy::Prune));
    let outcome = world.tick((triage(ALL, 50, 5.0), gossip()));
    let [pruned, scanned] = outcome.plan().loops() else {
        panic!("{}", outcome.plan())
    };
    assert_eq!(
        (pruned.strategy, pruned.reason, scanned.strategy),
        (Strategy::Prune, None, Strategy::Scan)
    );
    let table = outcome.plan().to_string().to_lowercase();
    for word in [
        "triage",
        &TRIAGE_LINE.to_string(),
        "prune",
        "gossip",
        "scan",
        &scanned.reason.unwrap().to_lowercase(),
    ] {
        assert!(table.contains(word), "`{word}` is missing from\n{table}");
    }
}

#[test]
fn a_forced_strategy_holds_only_where_it_applies_and_until_it_is_lifted() {
    let mut world = camp(1500);
    world.force_strategy(Some(Strategy::Nearest));
    assert_ne!(
        only_loop(&world.tick(triage(ALL, 100, 2.0))).strategy,
        Strategy::Nearest
    );
    world.force_strategy(Some(Strategy::Aggregate));
    assert!(
        world
            .tick(crowd(2.0))
            .plan()
            .loops()
            .iter()
            .all(|report| report.strategy == Strategy::Prune)
    );
    world.force_strategy(Some(Strategy::Scan));
    assert_eq!(
        only_loop(&world.tick(triage(5, 100, 2.0))).strategy,
        Strategy::Scan
    );
    world.force_strategy(None);
    assert_ne!(
        only_loop(&world.tick(triage(ALL, 100, 2.0))).strategy,
        Strategy::Scan
    );
}

#[test]
fn a_loop_that_few_entities_reach_builds_no_large_index() {
    let outcome = camp(20_000).tick(triage(2, 100, 2.0));
    let report = only_loop(&outcome);
    assert_eq!((report.runs, report.indexed), (2, 0), "{}", outcome.plan());
}

#[test]
fn a_narrow_filter_is_applied_before_anything_is_built() {
    let outcome = camp(5000).tick(triage(ALL, 1, 30.0));
    let report = only_loop(&outcome);
    assert!(
        report.indexed <= 50 && report.visited <= 5000 * 60,
        "{}",
        outcome.plan()
    );
}

#[test]
fn loops_that_need_the_same_index_share_it() {
    let outcome = tick_by(&camp(3000), Some(Strategy::Prune), (crowd(2.0), greet()));
    let indexed: Vec<_> = outcome
        .plan()
        .loops()
        .iter()
        .map(|report| report.indexed)
        .collect();
    assert_eq!(indexed, [3000, 0, 0], "{}", outcome.plan());
}

#[test]
fn the_choice_follows_this_ticks_data_alone() {
    let mut world = camp(8000);
    let choose = |world: &mut World, below, sight| {
        let outcome = world.tick(triage(ALL, below, sight));
        (only_loop(&outcome).strategy, only_loop(&outcome).visited)
    };
    let few_matches = choose(&mut world, 100, 1.0);
    assert_eq!(few_matches.0, Strategy::Prune);
    assert_eq!(choose(&mut world, 100, 200.0).0, Strategy::Aggregate);
    assert_eq!(choose(&mut world, 100, 1.0), few_matches);
}

#[test]
fn the_plan_does_not_depend_on_the_threads() {
    let plans = [1, 3].map(|threads| {
        let outcome = crate::support::on_threads(threads, || {
            camp(3000).tick((triage(40, 50, 9.0), crowd(2.0), greet()))
        });
        outcome.plan().to_string()
    });
    assert_eq!(plans[0], plans[1]);
}

#[test]
fn fields_of_one_name_in_two_types_or_in_another_order_share_no_points() {
    #[sgl::entity]
    struct Sheep {
        x: i32,
        y: i32,
    }

    #[sgl::entity]
    struct Wolf {
        x: i32,
        y: i32,
    }

    sgl::sgl! {
        script count() for Sheep {
            accum flock: u32 with sum over u in Sheep {
                if u.x.abs_diff(self.x) <= 1 && u.y.abs_diff(self.y) <= 1 {
                    flock <- 1;
                }
            }
            #[indexed]
            accum again: u32 with sum over u in Sheep {
                if u.x.abs_diff(self.x) <= 1 && u.y.abs_diff(self.y) <= 1 {
                    again <- 1;
                }
            }
            #[indexed]
            accum turned: u32 with sum over u in Sheep {
                if u.y.abs_diff(self.y) <= 1 && u.x.abs_diff(self.x) <= 1 {
                    turned <- 1;
                }
            }
            accum wolves: u32 with sum over u in Wolf {
                if u.x.abs_diff(self.x) <= 1 && u.y.abs_diff(self.y) <= 1 {
                    wolves <- 1;
                }
            }
            world.emit([flock, again, turned, wolves]);
        }
    }

    let mut world = sgl::World::new();
    for n in 0..600 {
        world.spawn(Sheep {
            x: n % 60,
            y: n / 60,
        });
        world.spawn(Wolf {
            x: (599 - n) % 60 * 2,
            y: (599 - n) / 60,
        });
    }
    let [scanned, pruned] = [sgl::Strategy::Scan, sgl::Strategy::Prune]
        .map(|strategy| crate::support::tick_by(&world, Some(strategy), count()));
    assert_eq!(pruned.events::<[u32; 4]>(), scanned.events::<[u32; 4]>());
    let indexed: Vec<_> = pruned
        .plan()
        .loops()
        .iter()
        .map(|report| report.indexed)
        .collect();
    assert_eq!(indexed, [600, 0, 600, 600]);
}

#[test]
fn many_askers_scan_a_few_elements_in_lanes() {
    #[sgl::entity]
    struct Grunt {
        x: f32,
    }
    #[sgl::entity]
    struct Hero {
        x: f32,
    }
    sgl::sgl! {
        script hunt() for Grunt {
            accum prey with argmin over hero in Hero {
                prey <- hero.x by (hero.x - self.x).abs();
            }
            world.emit(prey);
        }
    }
    let mut world = crate::support::world_of((0..1000).map(|n| Grunt { x: n as f32 }));
    world.spawn(Hero { x: 100.0 });
    world.spawn(Hero { x: 700.0 });
    let outcome = world.tick(hunt());
    assert!(only_loop(&outcome).vectorised, "{}", outcome.plan());
    let nearest = |n| Some(if n <= 400 { 100.0 } else { 700.0 });
    assert_eq!(
        outcome.events::<Option<f32>>(),
        Vec::from_iter((0..1000).map(nearest))
    );
}

#[test]
fn a_key_that_leaves_few_elements_needs_no_formula() {
    #[sgl::entity]
    struct Pipe {
        number: u32,
        level: f32,
        #[effect(sum)]
        inflow: f32,
    }
    sgl::sgl! {
        script drain() for Pipe {
            for next in Pipe {
                if next.number == self.number + 1 && self.level - next.level > 0.0 {
                    next.inflow <- 1.0;
                }
            }
        }

        update fill() for Pipe {
            self.level += self.inflow;
        }
    }
    let mut world = crate::support::world_of((0..2000).map(|number| Pipe {
        number,
        level: (number % 7) as f32,
    }));
    world.tick((drain(), fill()));
    let outcome = world.tick((drain(), fill()));
    // An index by level would have to be built again.
    let report = only_loop(&outcome);
    assert_eq!((report.strategy, report.indexed), (sgl::Strategy::Prune, 0));
}

#[test]
fn lanes_are_left_out_where_each_candidate_needs_a_call() {
    #[sgl::entity]
    struct Buoy {
        x: f32,
        y: f32,
    }
    sgl::sgl! {
        script count() for Buoy {
            accum by_call: u32 with sum over b in Buoy {
                if (b.x - self.x).hypot(b.y - self.y) < 2.5 {
                    by_call <- 1;
                }
            }
            accum by_root: u32 with sum over b in Buoy {
                if ((b.x - self.x).powi(2) + (b.y - self.y).powi(2)).sqrt() < 2.5 {
                    by_root <- 1;
                }
            }
            assert_eq!(by_call, by_root);
        }
    }
    let mut world = crate::support::world_of((0..2500_u16).map(|n| Buoy {
        x: f32::from(n % 50) * 1.1,
        y: f32::from(n / 50) * 1.1,
    }));
    let outcome = world.tick(count());
    let lanes = Vec::from_iter(outcome.plan().loops().iter().map(|it| it.vectorised));
    assert_eq!(lanes, [false, true], "{}", outcome.plan());
}
