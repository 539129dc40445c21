//! One player's end of a game.

use crate::game::{Game, Keys};
use crate::rollback::{Config, PREDICTION, Rollback};
use crate::support::cli::Result;
use ggrs::{
    DesyncDetection, GgrsEvent, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use std::net::SocketAddr;
use std::time::Duration;

/// Keys take effect this many ticks late, which hides as much of the network's delay.
pub const INPUT_DELAY: usize = 2;

pub struct Peer {
    pub player: usize,
    pub rollback: Rollback,
    session: P2PSession<Config>,
    /// The tick at which a scripted game ends.
    end: Option<i32>,
    /// Ticks to sit out, so that the other can catch up.
    waits: u32,
    /// The last tick that ggrs was given keys for, and those keys.
    given: Option<(i32, Keys)>,
}

impl Peer {
    pub fn new(
        game: Game,
        player: usize,
        other: SocketAddr,
        socket: impl NonBlockingSocket<SocketAddr> + 'static,
        end: Option<i32>,
    ) -> Result<Self> {
        let session = SessionBuilder::new()
            .with_max_prediction_window(PREDICTION)
            .with_input_delay(INPUT_DELAY)
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(Duration::from_secs(10))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .start_p2p_session(socket)?;
        Ok(Self { player, rollback: Rollback::new(game, end), session, end, waits: 0, given: None })
    }

    pub fn is_connected(&self) -> bool {
        self.session.current_state() == SessionState::Running
    }

    pub fn tick(&self) -> i32 {
        self.session.current_frame()
    }

    /// ggrs never runs further than its prediction past what is confirmed, so by then the end is.
    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|end| self.tick() > end + PREDICTION as i32 + 1)
    }

    /// Plays a tick if the other player is near enough, and says whether it did. It clears the attacks in `keys` once they have been
    /// sent. ggrs keeps the first keys that it is given for a tick, so an attack made while that tick is stalled waits for the next.
    pub fn advance(&mut self, keys: &mut Keys) -> Result<bool> {
        self.session.poll_remote_clients();
        for event in self.session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => {
                    return Err(format!(
                        "the two games differ at tick {frame}: give both the same flags"
                    )
                    .into());
                }
                GgrsEvent::Disconnected { .. } => return Err("the other player has gone".into()),
                GgrsEvent::WaitRecommendation { skip_frames } => self.waits = skip_frames,
                _ => {}
            }
        }
        let before = self.tick();
        if self.waits > 0 {
            self.waits -= 1;
        } else if self.is_connected() {
            let given = self.given.filter(|&(tick, _)| tick == before).unwrap_or_else(|| {
                (before, std::mem::replace(keys, Keys { swing: false, cast: false, ..*keys }))
            });
            self.given = Some(given);
            self.session.add_local_input(self.player, given.1)?;
            self.rollback.obey(self.session.advance_frame()?)?;
        }
        Ok(self.tick() > before)
    }
}
