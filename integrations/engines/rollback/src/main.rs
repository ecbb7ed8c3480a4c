//! Runs ggrs's sync test on the game.

use rollback_example::game::Ship;
use rollback_example::{Peer, sync_test};

fn main() -> Result<(), ggrs::GgrsError> {
    let mut peer = Peer::new(1);
    sync_test(1_000, |request| peer.fulfil(request))?;
    println!(
        "{} frames and {} rollbacks in sync; scores {:?}; checksum {:016x}",
        peer.world.ticks(),
        peer.rollbacks,
        peer.world.columns::<Ship>().score,
        peer.checksum(),
    );
    Ok(())
}
