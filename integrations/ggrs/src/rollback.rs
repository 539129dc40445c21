//! All that joins ggrs to sward: it asks for snapshots, restores and ticks, and this carries them out.

use crate::game::{self, Game, Keys};
use crate::support::cli::Result;
use ggrs::GgrsRequest;
use std::net::SocketAddr;
use sward::{Checksum, Save};

/// How many ticks a player may be ahead of the other's inputs.
pub const PREDICTION: usize = 8;

#[derive(Debug)]
pub struct Config;

impl ggrs::Config for Config {
    type Input = Keys;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// ggrs would drop each old state and take a new one, which is a whole copy. So they are kept in [`Rollback`].
    type State = ();
    type Address = SocketAddr;
}

pub struct Rollback {
    pub game: Game,
    /// By tick, round and round. Each is brought up to date at the cost of what differs.
    snapshots: Vec<Game>,
    checksum: Checksum,
    pub rollbacks: u64,
    /// The tick whose state hash is wanted, and the last that it had.
    watched: Option<i32>,
    pub hash: u64,
}

impl Rollback {
    pub fn new(game: Game, watched: Option<i32>) -> Self {
        let snapshots = vec![game.clone(); PREDICTION + 2];
        Self { game, snapshots, checksum: Checksum::new(), rollbacks: 0, watched, hash: 0 }
    }

    pub fn obey(&mut self, requests: Vec<GgrsRequest<Config>>) -> Result {
        let count = self.snapshots.len();
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    self.snapshots[frame as usize % count].clone_from(&self.game);
                    cell.save(frame, Some(()), Some(self.checksum.of(&self.game)?.into()));
                    if self.watched == Some(frame) {
                        self.hash = self.game.state_hash()?;
                    }
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.game.clone_from(&self.snapshots[frame as usize % count]);
                    self.rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game::tick(&mut self.game, [inputs[0].0, inputs[1].0])
                }
            }
        }
        Ok(())
    }
}
