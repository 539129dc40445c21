//! Turns sprites the way that their rows are going.

use super::Vector;
use crate::collections::{WORD, Word};
use crate::field::Field;
use crate::geom::point;
use crate::kernel::{filter, trig, vectorised};
use crate::table::{Column, Row, Selection};
use crate::work::Counter;
use fearless_simd::Simd;
use glam::Vec2;

/// How a sprite shows which way it is going, for [`Selection::face`]. The art is taken to face along x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// By its [`rotation`](crate::Sprite::rotation): for arrows and ships.
    Rotation,
    /// By the sign of its x [`scale`](crate::Sprite::scale): for walkers seen from the side.
    Flip,
    /// By its [`variant`](crate::Sprite::variant): 0 is right, 1 down, 2 left and 3 up. Variants 4 to 7 are a second
    /// kind of walker, which stays among those, and so on.
    FourWay,
    /// The same in eighths of a turn: 0 is right, 1 down and right, and so on round to 7.
    EightWay,
}

/// In place of a direction: the row is not moving, and keeps the one it has.
const UNCHANGED: u8 = u8::MAX;

#[inline(always)]
fn is_moving(velocity: Vec2) -> bool {
    let size = velocity.x.abs() + velocity.y.abs();
    (size > 0.0) & (size < f32::INFINITY)
}

/// Which of `ways` equal parts of a turn `velocity` is in, where a half turn is by x alone.
#[inline(always)]
fn direction(velocity: Vec2, ways: u16) -> u8 {
    let Vec2 { x, y } = velocity;
    // The tangent of half a part.
    let slope = if ways == 8 { 0.414_213_57 } else { 1.0 };
    let is_level = y.abs() <= x.abs() * slope;
    let is_upright = x.abs() <= y.abs() * slope;
    let level = if x < 0.0 { 4 } else { 0 };
    let upright = if y < 0.0 { 6 } else { 2 };
    let diagonal = if (x < 0.0) == (y < 0.0) { upright - 1 } else { upright + 1 };
    let eighth = if is_level | (ways == 2) {
        level
    } else if is_upright {
        upright
    } else {
        diagonal
    };
    if is_moving(velocity) & ((ways > 2) | (x.abs() > y.abs() / 4.0)) {
        eighth >> (8 / ways).ilog2()
    } else {
        UNCHANGED
    }
}

impl<R: Row> Selection<'_, Field<R>> {
    /// Turns each row's sprite the way of its velocity. One that stands still keeps the way it faced, as does one
    /// that goes within 14° of straight up or down with [`Facing::Flip`], which would otherwise flicker. It costs the selected rows.
    pub fn face<V: Vector>(mut self, velocity: Column<R, V>, facing: Facing) -> Self {
        self.change(|field, picked| {
            picked.make_ascending(&field.table.roster);
            let rows = picked.detached();
            Counter::RowsVisited.add(rows.len());
            let mut angles = [0.0; WORD];
            let mut directions = [0; WORD];
            vectorised!(|simd| rows.for_each_word(
                #[inline(always)]
                |word| {
                    let velocities = field.table.columns.column(velocity);
                    let ways = match facing {
                        Facing::Rotation => {
                            let moving = filter::passing(simd, word, velocities, |velocity| {
                                is_moving(point(velocity))
                            });
                            filter::map_word(moving, velocities, &mut angles, |velocity| {
                                trig::angle(point(velocity))
                            });
                            return field.bodies.set_rotations(moving, &angles);
                        }
                        Facing::Flip => 2,
                        Facing::FourWay => 4,
                        Facing::EightWay => 8,
                    };
                    filter::map_word(word, velocities, &mut directions, |velocity| {
                        direction(point(velocity), ways)
                    });
                    field.show_directions(simd, word, &directions, ways);
                }
            ));
        });
        self
    }
}

impl<R: Row> Field<R> {
    /// Few rows change their direction in one tick, and each of those may need a new timer.
    #[inline(always)]
    fn show_directions<S: Simd>(
        &mut self,
        simd: S,
        word: Word,
        directions: &[u8; WORD],
        ways: u16,
    ) {
        let sprites = self.bodies.sprites();
        let mut shown = [0; WORD];
        if ways == 2 {
            sprites.find_mirrored(word, &mut shown);
        } else {
            word.for_each(|row| shown[row % WORD] = (sprites.variant(row) & (ways - 1)) as u8);
        }
        let differs =
            |lane: usize| (directions[lane] != shown[lane]) & (directions[lane] != UNCHANGED);
        let turned = word.and(filter::gather_bits(simd, differs));
        if ways == 2 {
            return self.bodies.mirror(turned);
        }
        for row in turned {
            let mut sprite = self.bodies.sprite(row);
            sprite.variant = sprite.variant / ways * ways + u16::from(directions[row % WORD]);
            self.restyle(row, sprite);
        }
    }
}
