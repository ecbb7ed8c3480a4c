//! Rollback networking with ggrs. The world is the whole game state, random draws and future ids
//! included, so ggrs's three requests are `clone`, `clone_from` and `tick`.

pub mod game;

use ggrs::{GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder, SyncTestSession};
use sgl::World;

use crate::game::{Entities, Input, PLAYERS};

pub struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    type State = World;
    type Address = usize;
}

/// One player's copy of the game.
pub struct Peer {
    pub world: World,
    pub rollbacks: u32,
}

impl Peer {
    pub fn new(seed: u64) -> Self {
        Self {
            world: game::new_world(seed),
            rollbacks: 0,
        }
    }

    pub fn fulfil(&mut self, request: GgrsRequest<Config>) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let checksum = self.checksum();
                cell.save(frame, Some(self.world.clone()), Some(checksum.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                let snapshot = cell.data().expect("ggrs loads only what was saved");
                self.world.clone_from(&snapshot);
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let inputs: Vec<Input> = inputs.iter().map(|&(input, _)| input).collect();
                game::advance(&mut self.world, &inputs);
            }
        }
    }

    pub fn checksum(&self) -> u64 {
        let checksum = self.world.checksum::<Entities>();
        checksum.expect("every type is listed")
    }
}

/// Plays `frames` frames under ggrs's sync test, which rewinds on every frame, plays the last seven
/// again, and fails if any checksum differs from the first time.
pub fn sync_test(
    frames: i32,
    mut fulfil: impl FnMut(GgrsRequest<Config>),
) -> Result<(), GgrsError> {
    let mut session: SyncTestSession<Config> = SessionBuilder::new()
        .with_num_players(PLAYERS)?
        .with_check_distance(7)
        .start_synctest_session()?;
    for frame in 0..frames {
        for player in 0..PLAYERS {
            session.add_local_input(player, game::autopilot(player, frame))?;
        }
        session.advance_frame()?.into_iter().for_each(&mut fulfil);
    }
    Ok(())
}
