//! Pause, step, scrub, and the cap on memory.

use egui_kittest::kittest::Queryable;
use sgl_inspector::Inspector;

use crate::game::*;

fn save(inspector: &Inspector<i32>) -> Vec<u8> {
    inspector.world().save::<Entities>().unwrap()
}

fn health(host: &Host) -> i32 {
    host.state().world().columns::<Knight>().health[0]
}

#[test]
fn a_pause_lets_one_tick_through_for_each_step() {
    let mut host = host(brawl());
    click(&mut host, "Pause");
    play(&mut host, [1, 1]);
    assert_eq!(health(&host), 100);
    click(&mut host, "Step");
    play(&mut host, [3, 1]);
    assert_eq!(health(&host), 94);
    click(&mut host, "Play");
    play(&mut host, [1, 1]);
    assert_eq!(count(&host, "Tick 3"), 1);
}

#[test]
fn scrubbing_goes_back_a_step_replays_and_playing_forgets_the_rest() {
    let mut host = host(brawl());
    play(&mut host, [1; 40]);
    // A click lands in the middle.
    click(&mut host, "Timeline");
    assert_eq!((host.state().world().ticks(), health(&host)), (20, 60));
    click(&mut host, "Step");
    assert_eq!((host.state().timeline(), health(&host)), (0..=40, 58));
    click(&mut host, "Play");
    play(&mut host, [10]);
    assert_eq!((host.state().timeline(), health(&host)), (0..=22, 38));
}

#[test]
fn a_tap_within_one_frame_scrubs() {
    let mut host = host(brawl());
    play(&mut host, [1; 40]);
    let pos = (host.get_by_label("Timeline").rect()).lerp_inside([0.25, 0.5]);
    host.hover_at(pos);
    host.run();
    let tap = [true, false].map(|pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: egui::Modifiers::NONE,
    });
    host.input_mut().events.extend(tap);
    host.run();
    assert_eq!(host.state().world().ticks(), 10);
}

#[test]
fn every_moment_is_as_it_was_after_edits_and_branches() {
    for interval in [0, 1, 5, 1000] {
        let mut inspector = brawl().with_snapshot_interval(interval);
        let mut moments = vec![save(&inspector)];
        for turn in 1..200_usize {
            if turn % 23 == 0 {
                moments.truncate(moments.len() - turn % 9);
                inspector.seek(moments.len() as u64 - 1);
                inspector.set_paused(false);
            } else if turn % 7 == 0 {
                let foe = inspector.world().ids::<Knight>().last().copied();
                inspector.world_mut().spawn(knight("Squire", 20, foe));
                *moments.last_mut().unwrap() = save(&inspector);
            } else {
                inspector.tick(turn as i32 % 3);
                moments.push(save(&inspector));
            }
        }
        assert_eq!(inspector.timeline(), 0..=moments.len() as u64 - 1);
        let jumps = (0..moments.len()).map(|at| at * 37 % moments.len());
        for moment in jumps.chain(0..moments.len()) {
            inspector.seek(moment as u64);
            assert!(save(&inspector) == moments[moment], "{interval}: {moment}");
        }
    }
}

#[test]
fn a_world_with_another_tick_count_starts_a_new_timeline() {
    let mut host = host(brawl());
    play(&mut host, [1; 5]);
    *host.state_mut().world_mut() = warehouse(3);
    play(&mut host, [1; 2]);
    assert_eq!(host.state().timeline(), 0..=2);
    host.state_mut().seek(0);
    assert_eq!(host.state().world().len::<Crate>(), 3);
}

#[test]
fn the_timeline_keeps_to_its_cap_as_the_allocator_counts() {
    const CAP: usize = 1 << 20;
    let mut with_heap = sgl::World::new();
    for _ in 0..100 {
        let scars = (0..50).collect();
        with_heap.spawn(Knight {
            scars,
            ..knight("Kay", 1, None)
        });
    }
    for world in [warehouse(1), warehouse(2000), with_heap] {
        let mut inspector = inspect(world).with_memory_cap(CAP);
        // The first tick makes buffers that belong to the world.
        inspector.tick(0);
        let memory = allocation_counter::measure(|| (0..5000).for_each(|_| _ = inspector.tick(0)));
        let share = memory.bytes_current as f64 / CAP as f64;
        assert!((0.5..=1.0).contains(&share), "{share}");

        let first = *inspector.timeline().start();
        inspector.seek(0);
        assert!(first > 0 && inspector.world().ticks() == first);
        host(inspector).get_by_label_contains("of 1 MiB");
    }
}
