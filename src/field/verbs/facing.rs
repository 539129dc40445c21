//! Turns sprites the way that their rows are going.

use super::Vector;
use crate::collections::WORD;
use crate::field::Field;
use crate::geom::point;
use crate::kernel::{Block, Effort, filter, trig, vectorised};
use crate::sprite::parts;
use crate::table::{Column, Row, Selection};
use crate::work::{Counter, span};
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

/// The tangent of 5°. A row keeps its direction until it heads that far into the next, so one that walks along a border does not flicker.
const HYSTERESIS: f32 = 0.0875;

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
    /// that goes within 14° of straight up or down with [`Facing::Flip`], which would otherwise flicker. With four or eight ways, it
    /// turns once it heads 5° past the border between two. It costs the selected rows.
    pub fn face<V: Vector>(mut self, velocity: Column<R, V>, facing: Facing) -> Self {
        span!("face");
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Heavy);
            let rows = picked.detached();
            Counter::RowsVisited.add(rows.len());
            let mut space = [V::from([0.0; 2]); WORD];
            vectorised!(|simd| for block in rows.blocks() {
                let velocities = block.read(field.table.columns.column(velocity), &mut space);
                let ways = match facing {
                    Facing::Rotation => {
                        let (mut angles, mut shown) = ([0.0; WORD], [[0; 2]; WORD]);
                        for lane in 0..WORD {
                            angles[lane] = trig::angle(point(velocities[lane]));
                        }
                        // A row that has its rotation already is left out, so that no draw list fills it again.
                        let shown = block.read_lazy(&field.bodies.sprites().turns, &mut shown);
                        let turns = |lane: usize| {
                            is_moving(point(velocities[lane]))
                                & (angles[lane] != f32::from_bits(shown[lane][0]))
                        };
                        let turned = block.lanes().and(filter::gather_bits(simd, turns));
                        field.bodies.set_rotations(block, turned, &angles);
                        continue;
                    }
                    Facing::Flip => 2,
                    Facing::FourWay => 4,
                    Facing::EightWay => 8,
                };
                let mut directions = [0; WORD];
                for lane in 0..WORD {
                    directions[lane] = direction(point(velocities[lane]), ways);
                }
                field.show_directions(simd, block, &directions, ways, velocity);
            });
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
        block: Block,
        directions: &[u8; WORD],
        ways: u16,
        velocity: Column<R, impl Vector>,
    ) {
        let (sprites, mut space) = (self.bodies.sprites(), [[0; 2]; WORD]);
        let parts =
            block.read_lazy(if ways == 2 { &sprites.scales } else { &sprites.colors }, &mut space);
        let differs = |lane: usize| {
            let (is_mirrored, variant) =
                (parts::scale(parts[lane]).x < 0.0, parts::variant(parts[lane]));
            let shown =
                if ways == 2 { u8::from(is_mirrored) } else { (variant & (ways - 1)) as u8 };
            (directions[lane] != shown) & (directions[lane] != UNCHANGED)
        };
        let turned = block.lanes().and(filter::gather_bits(simd, differs));
        if ways == 2 {
            return self.bodies.mirror(block, turned);
        }
        for lane in turned {
            let mut sprite = self.bodies.sprite(block.row(lane));
            let velocity = point(self.table.columns.column(velocity)[block.row(lane)]);
            let shows = |turn: f32| {
                u16::from(direction(velocity + velocity.perp() * turn, ways))
                    == sprite.variant % ways
            };
            if !shows(HYSTERESIS) && !shows(-HYSTERESIS) {
                sprite.variant = sprite.variant / ways * ways + u16::from(directions[lane]);
                self.restyle(block.row(lane), sprite);
            }
        }
    }
}
