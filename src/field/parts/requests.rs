//! What passes over a field have asked for.

use crate::field::bodies::Body;
use crate::reuse::clone_reusing;
use crate::sprite::Sprite;
use crate::table::ExtraCommands;
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move {
    pub row: u32,
    pub to: Vec2,
    pub teleport: bool,
}

/// A request to give a row a tag until `end`, or with `None` to take it off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tagging {
    pub row: u32,
    pub tag: u8,
    pub end: Option<u64>,
}

/// What passes over a field have asked for, beside what passes over a table can.
#[derive(Debug, Default)]
pub(crate) struct Requests {
    /// The body of each spawn that waits for the commit.
    pub bodies: Vec<Body>,
    /// These moves, and all that follows, are carried out when the pass ends.
    pub moves: Vec<Move>,
    pub sprites: Vec<(u32, Sprite)>,
    pub tags: Vec<Tagging>,
}

clone_reusing!(for Requests { bodies, moves, sprites, tags });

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
        self.tags.append(&mut other.tags);
    }

    #[inline]
    fn begin_pass(&mut self) {
        self.moves.clear();
        self.sprites.clear();
        self.tags.clear();
    }

    fn clear(&mut self) {
        self.bodies.clear();
        self.begin_pass();
    }
}
