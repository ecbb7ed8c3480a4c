use std::time::Duration;

use physics_example::game::{DRIVE, SHOVE, Wrestler};
use physics_example::{Bout, TIMESTEP};
use rapier2d::math::Vector;

const TICKS_PER_STEP: u64 = 3;

#[test]
fn forces_are_combined_and_move_the_body_in_the_same_step() {
    let mut bout = Bout::new(0);
    let target = bout.enter(0, Vector::ZERO);
    for pos in [Vector::new(-1.2, 0.0), Vector::new(0.0, -1.3)] {
        let attacker = bout.enter(1, pos);
        // The hand reaches the target only once this step's animation has run.
        *bout.world.get_mut(attacker).unwrap().swing = Some(0.18);
    }
    bout.frame(TIMESTEP);

    let target = bout.world.get(target).unwrap();
    assert_eq!(target.force, Vector::new(SHOVE - DRIVE, SHOVE));
    let body = &bout.physics.bodies[target.body];
    let undamped = target.force * TIMESTEP.as_secs_f32() / body.mass();
    assert!(
        body.linvel().abs_diff_eq(undamped, 0.02),
        "{}",
        body.linvel()
    );
    assert_eq!(target.pos, body.translation());
    assert!(target.pos.x > 0.0 && target.pos.y > target.pos.x);
}

#[test]
fn contacts_reach_the_scripts() {
    let mut bout = Bout::new(0);
    // Two opponents that run into each other, and two team-mates that do.
    let runners = [(0, -0.6, 0.0), (1, 0.6, 0.0), (0, -0.6, 5.0), (0, 0.6, 5.0)];
    let ids = runners.map(|(team, x, y)| {
        let id = bout.enter(team, Vector::new(x, y));
        let body = bout.world.get(id).unwrap().body;
        bout.physics.bodies[body].set_linvel(Vector::new(-5.0 * x, 0.0), true);
        id
    });
    let fatigue = |bout: &Bout| ids.map(|id| bout.world.get(id).unwrap().fatigue);
    bout.frame(TIMESTEP);
    assert_eq!(fatigue(&bout), [0.0; 4]);

    (0..4).for_each(|_| bout.frame(TIMESTEP));
    let [a, b, mates @ ..] = fatigue(&bout);
    // It takes an impulse of 3 to stop a mass of 1 at a speed of 3.
    assert!((2.5..4.0).contains(&a), "{a}");
    assert_eq!((b, mates), (a, [0.0; 2]));
}

#[test]
fn a_wrestler_who_is_out_takes_the_body_along() {
    let mut bout = Bout::lined_up(1, 6);
    for _ in 0..1_500 {
        bout.frame(TIMESTEP);
        assert_eq!(bout.physics.bodies.len(), bout.world.len::<Wrestler>());
        assert_eq!(bout.physics.colliders.len(), bout.world.len::<Wrestler>());
    }
    assert!(bout.world.len::<Wrestler>() < 12);
}

#[test]
fn the_frame_rate_does_not_change_the_bout() {
    let play = |frame_millis: &[u64]| {
        let mut bout = Bout::lined_up(2, 6);
        let mut left = 6_000;
        for &millis in frame_millis.iter().cycle() {
            bout.frame(Duration::from_millis(millis.min(left)));
            left = left.saturating_sub(millis);
            if left == 0 {
                break;
            }
        }
        assert_eq!(bout.world.ticks(), 300 * TICKS_PER_STEP);
        let wrestlers = bout.world.iter::<Wrestler>();
        wrestlers.map(|w| (w.pos, w.fatigue)).collect::<Vec<_>>()
    };
    let steady = play(&[20]);
    assert!(steady.iter().any(|&(_, fatigue)| fatigue > 0.0));
    assert_eq!(play(&[7]), steady);
    assert_eq!(play(&[3, 110, 16, 41]), steady);
}

#[test]
fn drawing_moves_between_steps() {
    let mut bout = Bout::lined_up(0, 1);
    (0..10).for_each(|_| bout.frame(TIMESTEP));
    let wrestler = bout.world.iter::<Wrestler>().next().unwrap();
    let (from, to) = (wrestler.previous_pos, wrestler.pos);
    assert!(to.x - from.x > 0.01);

    for quarter in 1..=4_u8 {
        bout.frame(TIMESTEP / 4);
        let (_, drawn) = bout.drawn().next().unwrap();
        assert!(drawn.abs_diff_eq(from.lerp(to, f32::from(quarter) / 4.0), 1e-6));
    }
}

#[test]
fn a_stall_is_not_caught_up_on() {
    let mut bout = Bout::lined_up(0, 1);
    bout.frame(Duration::from_secs(3_600));
    assert_eq!(bout.world.ticks(), 12 * TICKS_PER_STEP);
}
