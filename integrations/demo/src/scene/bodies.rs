//! Where each entity is drawn, and so where it can be clicked.

use sgl::Ref;
use sgl::glam::Vec2;
use sgl_inspector::AnyId;

use crate::game::Game;
use crate::sim::trade::SHOP_REACH;
use crate::sim::{Boss, Gem, Grunt, Player, Shop, Shot, Tank, Turret};

pub struct Body {
    pub id: AnyId,
    pub pos: Vec2,
    pub radius: f32,
}

/// The `pos` of an entity of any type, between the last two ticks.
macro_rules! drawn_at {
    ($game:expr, $entity:expr) => {
        $game.smooth($entity.pos, |before| Some(before.get($entity.id())?.pos))
    };
}
pub(super) use drawn_at;

pub fn turret_pos(game: &Game, turret: Ref<'_, Turret>) -> Option<Vec2> {
    let mount = game.world().get(turret.mount)?;
    Some(drawn_at!(game, mount) + turret.offset)
}

pub fn all(game: &Game) -> Vec<Body> {
    let mut bodies = Vec::new();
    macro_rules! add {
        ($type:ty, |$it:ident| $radius:expr) => {
            bodies.extend(game.world().iter::<$type>().map(|$it| Body {
                id: $it.id().into(),
                pos: drawn_at!(game, $it),
                radius: $radius,
            }))
        };
    }
    // A player comes before the tank and the turret that share its centre, and so wins the click.
    add!(Player, |it| it.radius);
    add!(Tank, |it| it.radius);
    add!(Boss, |it| it.radius);
    add!(Grunt, |it| it.radius);
    add!(Shop, |it| SHOP_REACH);
    add!(Shot, |it| 0.2);
    add!(Gem, |it| 0.2);
    bodies.extend(game.world().iter::<Turret>().filter_map(|it| {
        let (id, pos) = (it.id().into(), turret_pos(game, it)?);
        Some(Body {
            id,
            pos,
            radius: 0.3,
        })
    }));
    bodies
}
