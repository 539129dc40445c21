//! What passes over a field have asked for.

use crate::field::bodies::Body;
use crate::reuse::clone_reusing;
use crate::sprite::Sprite;
use crate::table::ExtraCommands;
use glam::Vec2;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move {
    pub row: u32,
    pub to: Vec2,
    pub teleport: bool,
}

/// What passes over a field have asked for, beside what passes over a table can.
#[derive(Debug, Default)]
pub(crate) struct Requests {
    /// The body of each spawn that waits for the commit.
    pub bodies: Vec<Body>,
    /// These moves, and all that follows, are carried out when the pass ends.
    pub moves: Vec<Move>,
    pub sprites: Vec<(u32, Sprite)>,
    /// The runs whose positions were lent out, and those positions, one run after another.
    pub runs: Vec<Range<usize>>,
    pub run_positions: Vec<Vec2>,
}

clone_reusing!(for Requests { bodies, moves, sprites, runs, run_positions });

/// Between passes, only the spawns are waiting.
impl PartialEq for Requests {
    fn eq(&self, other: &Self) -> bool {
        self.bodies == other.bodies
    }
}

impl ExtraCommands for Requests {
    fn append(&mut self, other: &mut Self) {
        self.bodies.append(&mut other.bodies);
        self.moves.append(&mut other.moves);
        self.sprites.append(&mut other.sprites);
    }

    #[inline]
    fn begin_pass(&mut self) {
        self.moves.clear();
        self.sprites.clear();
        self.runs.clear();
        self.run_positions.clear();
    }

    fn clear(&mut self) {
        self.bodies.clear();
        self.begin_pass();
    }
}
