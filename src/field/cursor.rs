//! What a pass over a field can see and ask for.

use super::{Body, Field, Filter};
use crate::clock;
use crate::geom::{Shape, point};
use crate::grid::Subset;
use crate::kernel::filter;
use crate::reuse::clone_reusing;
use crate::sprite::Sprite;
use crate::table::{Cursor, ExtraCommands, Id, Ids, Row, Run};
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Move {
    row: u32,
    to: Vec2,
    teleport: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Requests {
    /// One for each spawn that waits for the commit.
    pub(super) bodies: Vec<Body>,
    /// These two are granted when the pass ends.
    moves: Vec<Move>,
    sprites: Vec<(u32, Sprite)>,
}

clone_reusing!(for Requests { bodies, moves, sprites });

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
    }

    fn clear(&mut self) {
        self.bodies.clear();
        self.begin_pass();
    }
}

/// Moves and sprite changes take effect when the pass ends, so every row sees its neighbours as
/// they were at the start, in any order and on any number of threads.
impl<'a, R: Row> Cursor<'a, Field<R>> {
    /// Where it stands, or will once this pass has moved it.
    #[inline]
    pub fn position(&self) -> Vec2 {
        let asked = self.commands.extra.moves.last().filter(|asked| asked.row as usize == self.row);
        asked.map_or_else(|| self.context.positions()[self.row], |asked| asked.to)
    }

    /// As [`Field::move_to`].
    #[inline]
    pub fn move_to(&mut self, position: impl Into<[f32; 2]>) {
        self.commands.extra.moves.push(Move {
            row: self.row as u32,
            to: point(position),
            teleport: false,
        });
    }

    /// As [`Field::teleport`].
    #[inline]
    pub fn teleport(&mut self, position: impl Into<[f32; 2]>) {
        self.commands.extra.moves.push(Move {
            row: self.row as u32,
            to: point(position),
            teleport: true,
        });
    }

    /// The seconds since it entered its state.
    #[inline]
    pub fn age(&self) -> f32 {
        clock::seconds(self.context.ages().age(self.row))
    }

    /// How it looks.
    #[inline]
    pub fn sprite(&self) -> Sprite {
        let asked = self.commands.extra.sprites.last().filter(|asked| asked.0 as usize == self.row);
        asked.map_or_else(|| self.context.sprite(self.row), |asked| asked.1)
    }

    /// How it looks, to change.
    #[inline]
    pub fn sprite_mut(&mut self) -> &mut Sprite {
        let sprites = &mut self.commands.extra.sprites;
        if sprites.last().is_none_or(|asked| asked.0 as usize != self.row) {
            sprites.push((self.row as u32, self.context.sprite(self.row)));
        }
        let last = sprites.len() - 1;
        &mut sprites[last].1
    }

    /// The other rows of this field that touch `shape` and pass `filter`, with their positions, in row
    /// order: for crowding. Their columns are out of reach while the pass writes them; for those, use
    /// [`Field::pairs_within`].
    #[inline]
    pub fn neighbors<S: Into<Shape>, F: Filter<R>>(
        &self,
        shape: S,
        filter: F,
    ) -> impl Iterator<Item = (Id<R>, Vec2)> + use<'a, R, S, F> {
        let grid = self.context.grid();
        let mut picked = self.queries.lease();
        let rows = picked.start_list();
        let passes = filter.subset(self.roster, grid);
        grid.touching(&shape.into(), 1, rows);
        filter::retain_from(0, rows, |row| (row != self.row) & passes.contains(row));
        picked.sort_distinct();
        Ids::new(self.roster, picked).map(|id| (id, grid.positions()[id.row()]))
    }

    /// Asks for a new row in this field.
    #[inline]
    pub fn spawn(&mut self, state: R::State, body: impl Into<Body>, values: R) {
        self.commands.extra.bodies.push(body.into());
        self.commands.spawn(state, values);
    }
}

impl<'a, R: Row> Run<'a, Field<R>> {
    /// Where they stand.
    #[inline]
    pub fn positions(&self) -> &'a [Vec2] {
        &self.context.positions()[self.rows()]
    }
}

impl<R: Row> Field<R> {
    #[inline]
    pub(super) fn grant_requests(&mut self) {
        let moves = &mut self.commands.extra.moves;

        for Move { row, to, teleport } in moves.drain(..) {
            if teleport {
                self.bodies.teleport(row as usize, to);
            } else {
                self.bodies.move_to(row as usize, to);
            }
        }
        for index in 0..self.commands.extra.sprites.len() {
            let (row, sprite) = self.commands.extra.sprites[index];
            self.restyle(row as usize, sprite);
        }
        self.commands.extra.sprites.clear();
    }
}
