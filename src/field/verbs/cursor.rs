//! What a pass over a field can see and ask for.

use crate::clock;
use crate::collections::{Rows, Word};
use crate::field::parts::Move;
use crate::field::{Body, Field, Filter};
use crate::geom::{Hitbox, Layers, Shape, point};
use crate::grid::Subset;
use crate::kernel::filter;

use crate::sprite::Sprite;
use crate::table::{Cursor, ExtraCommands, Id, Ids, Row};
use glam::Vec2;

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

    /// What it occupies.
    #[inline]
    pub fn hitbox(&self) -> Hitbox {
        self.context.grid().hitbox(self.row)
    }

    /// Its collision layers.
    #[inline]
    pub fn layers(&self) -> Layers {
        self.context.grid().layers(self.row)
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
    /// order. It costs a query. For every row of a crowd, [`separate`](crate::Selection::separate),
    /// [`neighborhood`](crate::Selection::neighborhood) and [`Field::contacts_within`] are several times as fast, and can
    /// reach the neighbours' columns.
    #[inline]
    pub fn neighbors<S: Into<Shape>, F: Filter<R>>(
        &self,
        shape: S,
        filter: F,
    ) -> impl Iterator<Item = (Id<R>, Vec2)> + use<'a, R, S, F> {
        let (grid, passes) = (self.context.grid(), filter.subset(self.roster, self.context));
        self.list_neighbors(&shape.into())
            .filter(move |id| passes.contains(id.row()))
            .map(|id| (id, grid.positions()[id.row()]))
    }

    #[inline(never)]
    fn list_neighbors(&self, shape: &Shape) -> Ids<'a, R> {
        let mut picked = self.queries.lease();
        let rows = picked.start_list();
        self.context.grid().touching(shape, 1, rows);
        filter::retain_from(0, rows, |row| row != self.row);
        picked.sort_distinct();
        Ids::new(self.roster, picked)
    }

    /// Asks for a new row in this field.
    #[inline]
    pub fn spawn(&mut self, state: R::State, body: impl Into<Body>, values: R) {
        self.commands.extra.bodies.push(body.into());
        self.commands.spawn(state, values);
    }
}

impl<R: Row> Field<R> {
    #[inline]
    pub(in crate::field) fn grant_requests(&mut self) {
        if !self.commands.extra.moves.is_empty() {
            self.grant_moves();
        }
        for index in 0..self.commands.extra.sprites.len() {
            let (row, sprite) = self.commands.extra.sprites[index];
            self.restyle(row as usize, sprite);
        }
        for index in 0..self.commands.extra.tags.len() {
            self.grant_tag(self.commands.extra.tags[index]);
        }
        self.commands.extra.begin_pass();
    }

    fn grant_moves(&mut self) {
        let moves = &self.commands.extra.moves;
        // A few are edits to the grid, which then needs no repair.
        if moves.len() < 64 || moves.iter().any(|asked| asked.teleport) {
            for &Move { row, to, teleport } in moves {
                if teleport {
                    self.bodies.teleport(row as usize, to)
                } else {
                    self.bodies.move_to(row as usize, to)
                }
            }
            return;
        }
        let words = &mut self.scratch.0.words;
        words.clear();
        for word in moves.iter().map(|asked| Word::of(asked.row as usize)) {
            match words.last_mut() {
                Some(last) if last.base == word.base => last.mask |= word.mask,
                _ => words.push(word),
            }
        }
        let positions = self.bodies.positions_to_move(Rows::Words(words));
        moves.iter().for_each(|asked| positions[asked.row as usize] = asked.to);
    }
}
