//! The rules of the battle example, without sgl.

#[cfg(feature = "libraries")]
mod libraries;
mod rules;
mod state;
mod tuned;

use harness::peer::{self, Peer};
pub use state::{Army, Class, Dice, Field, Fighter, Purse, Roll};

/// `start` gives the state of a battle of some size, and the random draws to come.
pub fn peers(start: fn(usize) -> (Field, Dice)) -> Vec<Peer> {
    vec![
        Peer::new(
            "grids and trees, askers in lanes",
            peer::Class::Tuned,
            move |size| tuned::Tiled::new(start(size)),
        ),
        #[cfg(feature = "libraries")]
        Peer::new("bevy_ecs + kiddo", peer::Class::Library, move |size| {
            libraries::BevyKiddo::new(start(size))
        }),
        #[cfg(feature = "libraries")]
        Peer::new("hecs + rstar", peer::Class::Library, move |size| {
            libraries::HecsRstar::new(start(size))
        }),
    ]
}
