use sgl::glam::Vec2;

use super::{Area, Command, Game, PLAYER};
use crate::sim::{self, Unit};

fn game_after(ticks: u32) -> Game {
    let mut game = Game::new(sim::setup(40, 1));
    for _ in 0..ticks {
        game.advance();
    }
    game
}

#[test]
fn a_box_selects_only_the_players_units_inside_it() {
    let mut game = game_after(0);
    game.obey(Command::SelectIn(Area::between(
        Vec2::splat(99.0),
        Vec2::new(-99.0, 0.0),
    )));
    let inside = game
        .world
        .iter::<Unit>()
        .filter(|unit| unit.army == PLAYER && unit.pos.y >= 0.0);
    assert!(game.selected().eq(inside));
    assert!((1..20).contains(&game.selected().count()));
}

#[test]
fn a_clicked_unit_goes_where_it_is_sent() {
    let mut game = game_after(0);
    let ours = game.world.iter::<Unit>().filter(|unit| unit.army == PLAYER);
    let rearmost = ours.min_by(|a, b| a.pos.x.total_cmp(&b.pos.x)).unwrap();
    let (id, start) = (rearmost.id(), rearmost.pos);
    game.obey(Command::SelectAt(start));
    assert!(game.selected().map(|unit| unit.id()).eq([id]));

    let goal = start - Vec2::X * 6.0;
    game.obey(Command::SendTo(goal));
    while game.world.get(id).unwrap().order.is_some() {
        assert!(game.world.ticks() < 100, "it never arrives");
        game.advance();
    }
    assert!(game.world.get(id).unwrap().pos.distance(goal) < 1.5);
}

#[test]
fn a_rewound_battle_waits_and_then_plays_out_the_same() {
    let mut game = game_after(70);
    let before = game.world.clone();
    game.obey(Command::Rewind);
    game.obey(Command::Rewind);
    game.advance();
    assert_eq!(before.ticks() - game.world.ticks(), 40);

    game.obey(Command::TogglePause);
    for _ in 0..40 {
        game.advance();
    }
    assert_eq!(
        game.world.columns::<Unit>().pos,
        before.columns::<Unit>().pos
    );
}
