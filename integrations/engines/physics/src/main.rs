//! Plays a bout at 144 frames a second, and draws some of those frames as text.

use std::time::Duration;

use physics_example::Bout;
use physics_example::game::{RING, Wrestler};
use rapier2d::math::Vector;

const FRAMES_PER_SECOND: u32 = 144;

fn main() {
    let mut bout = Bout::lined_up(1, 6);
    for frame in 0..120 * FRAMES_PER_SECOND {
        bout.frame(Duration::from_secs(1) / FRAMES_PER_SECOND);
        let teams = bout.world.columns::<Wrestler>().team;
        let decided = teams.windows(2).all(|pair| pair[0] == pair[1]);
        if decided || frame % (10 * FRAMES_PER_SECOND) == 0 {
            println!("after {} s", frame / FRAMES_PER_SECOND);
            draw(&bout);
        }
        if decided {
            break;
        }
    }
}

fn draw(bout: &Bout) {
    // A character is about twice as tall as it is wide.
    let cell = |pos: Vector| (pos * Vector::new(2.0, 1.0)).round();
    let ring = RING as i8;
    for y in (-ring..=ring).map(f32::from) {
        let row = (-2 * ring..=2 * ring).map(f32::from).map(|x| {
            match bout.drawn().find(|(_, at)| cell(*at) == Vector::new(x, y)) {
                Some((0, _)) => 'X',
                Some(_) => 'O',
                None if Vector::new(x / 2.0, y).length() <= RING => '.',
                None => ' ',
            }
        });
        println!("{}", row.collect::<String>().trim_end());
    }
}
