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
        Ok(Self { player, rollback: Rollback::new(game, end), session, end, waits: 0 })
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

    /// Plays a tick if the other player is near enough, and says whether it did.
    pub fn advance(&mut self, keys: Keys) -> Result<bool> {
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
            self.session.add_local_input(self.player, keys)?;
            self.rollback.obey(self.session.advance_frame()?)?;
        }
        Ok(self.tick() > before)
    }
}
