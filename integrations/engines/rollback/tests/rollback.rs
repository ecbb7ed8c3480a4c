use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession,
    PlayerType, SessionBuilder, SessionState,
};
use rollback_example::game::{self, Entities, PLAYERS, Rock, Ship};
use rollback_example::{Config, Peer, sync_test};
use sgl::World;

/// The game as it goes when every input is known in time. Also counts the rocks that came and went.
fn without_rollback(seed: u64, frames: i32) -> (World, usize, usize) {
    let mut world = game::new_world(seed);
    let (mut spawned, mut despawned) = (0, 0);
    for frame in 0..frames {
        let inputs = [0, 1].map(|player| game::autopilot(player, frame));
        let outcome = game::advance(&mut world, &inputs);
        spawned += outcome.spawned::<Rock>().len();
        despawned += outcome.despawned::<Rock>().len();
    }
    (world, spawned, despawned)
}

#[test]
fn the_sync_test_passes_for_thousands_of_frames() {
    let mut peer = Peer::new(7);
    sync_test(3_000, |request| peer.fulfil(request)).unwrap();
    assert!(peer.rollbacks > 2_900);

    let (expected, spawned, despawned) = without_rollback(7, 3_000);
    assert_eq!(peer.world.save::<Entities>(), expected.save::<Entities>());
    assert!(
        spawned > 1_000 && despawned > 1_000,
        "{spawned} {despawned}"
    );
    let scores = expected.columns::<Ship>().score;
    assert!(scores.iter().all(|&score| score > 50), "{scores:?}");
}

#[test]
fn the_sync_test_catches_state_that_is_kept_outside_the_world() {
    let mut peer = Peer::new(7);
    let mut never_rewound = 0;
    let result = sync_test(100, |request| {
        if let GgrsRequest::AdvanceFrame { .. } = request {
            never_rewound += 1;
            peer.world.columns_mut::<Ship>().score[0] = never_rewound;
        }
        peer.fulfil(request);
    });
    assert!(matches!(result, Err(GgrsError::MismatchedChecksum { .. })));
}

/// Two queues in memory, on which a message takes `LAG` rounds to arrive.
#[derive(Default)]
struct Network {
    round: Cell<u32>,
    inboxes: [RefCell<VecDeque<(u32, Message)>>; PLAYERS],
}

const LAG: u32 = 4;

struct Socket {
    network: Rc<Network>,
    player: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let due = self.network.round.get() + LAG;
        let mut inbox = self.network.inboxes[*to].borrow_mut();
        inbox.push_back((due, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut inbox = self.network.inboxes[self.player].borrow_mut();
        let arrived = inbox.partition_point(|(due, _)| *due <= self.network.round.get());
        let messages = inbox.drain(..arrived);
        messages.map(|(_, it)| (1 - self.player, it)).collect()
    }
}

fn session(network: &Rc<Network>, player: usize) -> Result<P2PSession<Config>, GgrsError> {
    SessionBuilder::new()
        .with_num_players(PLAYERS)?
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .with_disconnect_timeout(std::time::Duration::from_secs(600))
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(1 - player), 1 - player)?
        .start_p2p_session(Socket {
            network: network.clone(),
            player,
        })
}

#[test]
fn two_peers_that_mispredict_each_other_arrive_at_the_true_game() -> Result<(), GgrsError> {
    const FRAME: i32 = 500;
    let network = Rc::new(Network::default());
    let mut sessions = [session(&network, 0)?, session(&network, 1)?];
    let mut peers = [Peer::new(3), Peer::new(3)];
    // Each peer's latest idea of that frame; a rollback past it revises the idea.
    let mut checksums = [None; PLAYERS];

    for round in 0..FRAME as u32 + 200 {
        network.round.set(round);
        for (player, (session, peer)) in sessions.iter_mut().zip(&mut peers).enumerate() {
            session.poll_remote_clients();
            for event in session.events() {
                assert!(!matches!(event, GgrsEvent::DesyncDetected { .. }));
            }
            if session.current_state() == SessionState::Running {
                let input = game::autopilot(player, session.current_frame());
                session.add_local_input(player, input)?;
                for request in session.advance_frame()? {
                    peer.fulfil(request);
                    if peer.world.ticks() == FRAME as u64 {
                        checksums[player] = Some(peer.checksum());
                    }
                }
            }
        }
    }

    let expected = without_rollback(3, FRAME).0.checksum::<Entities>().unwrap();
    assert_eq!(checksums, [Some(expected); PLAYERS]);
    assert!(sessions.iter().all(|it| it.confirmed_frame() > FRAME));
    assert!(peers.iter().all(|peer| peer.rollbacks > 50));
    Ok(())
}
