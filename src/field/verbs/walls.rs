//! The verbs that keep rows out of a tile map's walls.

use super::Vector;
use super::confine::{Barrier, Bounces};
use crate::collections::{Rows, WORD};
use crate::field::Field;
use crate::field::parts::FieldScratch;
use crate::geom::{Hit, Hitbox, Layers, point};
use crate::grid::Outline;
use crate::kernel::{Effort, apply, filter, vectorised};
use crate::table::{Column, Id, Row, Selection};
use crate::tiles::{Bounce, Paths, TileMap};
use crate::work::{Counter, span};
use glam::Vec2;

/// Walls. A row meets the tiles that are solid on one of its own [`Layers`], with its [footprint](crate::Body::with_footprint) or else
/// its hitbox. It is swept in a straight line from where it stood at the last step, whatever has moved it since, so nothing
/// tunnels. Call these last, after [`separate`](Self::separate).
///
/// Each costs O(selected rows) to look at the tiles under every path, and a sweep for each row that is beside a wall.
impl<R: Row> Selection<'_, Field<R>> {
    /// Slides each row along the walls that it meets. One that starts in a wall is put out by the shortest way, as in
    /// [`TileMap::slide`]. Velocities are left alone: to take away the part that goes into the wall, [`bounce`](Self::bounce) with 0.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Enemy { velocity: Vec2 } enum Life { Chasing } }
    /// # let (mut enemies, dt) = (Field::<Enemy>::new(16.0), 1.0 / 60.0);
    /// let mut walls = TileMap::new([9, 9], [16.0, 16.0]);
    /// walls.fill((0..7).map(|y| [4, y]), Layers::ALL);
    /// let enemy = enemies.spawn(Life::Chasing, Body::at([8.0, 8.0]).with_hitbox(Hitbox::circle(4.0)), Enemy::default());
    /// let (mut routes, player) = (FlowField::new(), Vec2::new(130.0, 10.0));
    /// for _ in 0..400 {
    ///     routes.aim(&walls, player);
    ///     enemies.select(Life::Chasing)
    ///         .follow(&routes, Enemy::velocity, 60.0)
    ///         .integrate(Enemy::velocity, dt)
    ///         .separate(Crowding::new())
    ///         .slide(&walls);
    ///     enemies.step(dt);
    /// }
    /// assert!(enemies.position(enemy).unwrap().distance(player) < 2.0);
    /// ```
    #[doc(alias = "move_and_slide", alias = "collide")]
    pub fn slide(self, walls: &TileMap) -> Self {
        span!("slide");
        let mut this =
            self.for_each_near(walls, |field, row, Step { from, to, hitbox, layers }| {
                let position = walls.slide_between(from, to, hitbox, layers);
                field.move_unless_there(row, position);
                // One that is wedged in a gap cannot be put out, and must not be taken to be clear.
                if field.bodies.walkers().asleep().contains(row)
                    && walls.overlaps(position, hitbox, layers)
                {
                    field.bodies.wake(row);
                }
            });
        this.change(|field, picked| field.bodies.note_clear_of(walls.summary(), picked.detached()));
        this
    }

    /// Keeps the rows that went into a wall in this tick, or are in one: for shots that end there.
    #[must_use = "this only narrows or orders the rows"]
    pub fn hitting(mut self, walls: &TileMap) -> Self {
        span!("hitting");
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Heavy);
            let mut masks = std::mem::take(&mut field.scratch.0.masks);
            picked.replace(&field.table.roster, |rows, hit| {
                field.find_near_walls(rows, walls, &mut masks, hit);
                filter::retain_from(0, hit, |row| {
                    let Step { from, to, hitbox, layers } = field.step_of(row);
                    walls.stop_between(from, to, hitbox, layers).is_some()
                });
            });
            field.scratch.0.masks = masks;
        });
        self
    }

    /// As [`hitting`](Self::hitting), and puts those rows back where they met the wall: for arrows that stick, or sparks.
    pub fn stop_at(self, walls: &TileMap) -> Self {
        span!("stop_at");
        self.hitting(walls).for_each_near(walls, |field, row, Step { from, to, hitbox, layers }| {
            field.move_unless_there(
                row,
                walls.stop_between(from, to, hitbox, layers).map_or(to, |hit| hit.position),
            );
        })
    }

    /// Fills `hits` with each row that went into a wall in this tick, or is in one, and the first such tile: to damage a gate, say. It
    /// moves no row and keeps the selection, so [`slide`](Self::slide) can follow.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Ram {} enum Siege { Charging } }
    /// let (mut walls, mut rams, mut hits) = (TileMap::new([9, 9], [16.0, 16.0]), Field::<Ram>::new(16.0), Vec::new());
    /// walls.set_solid([4, 0], Layers::ALL);
    /// let ram = rams.spawn(Siege::Charging, Body::at([8.0, 8.0]).with_hitbox(Hitbox::circle(4.0)), Ram {});
    /// rams.select(..).move_by([90.0, 0.0]).wall_hits(&walls, &mut hits).slide(&walls);
    /// assert_eq!((hits[0].0, hits[0].1.target), (ram, [4, 0]));
    /// ```
    pub fn wall_hits(self, walls: &TileMap, hits: &mut Vec<(Id<R>, Hit<[i32; 2]>)>) -> Self {
        span!("wall_hits");
        hits.clear();
        self.for_each_near(walls, |field, row, Step { from, to, hitbox, layers }| {
            hits.extend(
                walls
                    .stop_between(from, to, hitbox, layers)
                    .map(|hit| (field.table.roster.id(row), hit)),
            );
        })
    }

    /// Calls `meet` with each row that may have come near a wall. A sleeper that `slide` has found clear of this map is passed over.
    #[inline]
    fn for_each_near(
        mut self,
        walls: &TileMap,
        mut meet: impl FnMut(&mut Field<R>, usize, Step),
    ) -> Self {
        self.change(|field, picked| {
            let mut scratch = std::mem::take(&mut field.scratch.0);
            let (mut near, mut masks) =
                (std::mem::take(&mut scratch.rows), std::mem::take(&mut scratch.masks));
            near.clear();
            picked.gather(&field.table.roster, Effort::Heavy);
            let rows = match field
                .bodies
                .walkers()
                .clear_of(walls.summary())
                .filter(|clear| clear.len() > 0)
            {
                Some(clear) => scratch.part_of(picked.detached(), &field.table.roster, |rows| {
                    rows.retain_words(|word| {
                        !clear.mask_at(word.base) | field.bodies.moved().mask_at(word.base)
                    });
                }),
                None => picked.detached(),
            };
            field.find_near_walls(rows, walls, &mut masks, &mut near);
            for row in near.iter().map(|&row| row as usize) {
                meet(field, row, field.step_of(row));
            }
            field.scratch.0 = FieldScratch { rows: near, masks, ..scratch };
        });
        self
    }
}

impl Barrier for &TileMap {}

impl Bounces for &TileMap {
    fn bounce<R: Row, V: Vector>(
        self,
        rows: Selection<'_, Field<R>>,
        velocity: Column<R, V>,
        restitution: f32,
    ) -> Selection<'_, Field<R>> {
        rows.for_each_near(self, |field, row, Step { from, to, hitbox, layers }| {
            let slot = field.table.columns.write_value(velocity, row);
            let Bounce { position, velocity, last_wall } =
                self.bounce_between(from, to, hitbox, layers, point(*slot), restitution);
            *slot = V::from(velocity.into());
            field.move_unless_there(row, position);
            // A later verb would sweep the straight line from the start, and stop at any wall that the row has bounced round.
            if let Some(wall) =
                last_wall.filter(|_| self.stop_between(from, position, hitbox, layers).is_some())
            {
                field.bodies.set_moved_from(row, wall);
            }
        })
    }
}

/// A row's move in this tick.
struct Step {
    from: Vec2,
    to: Vec2,
    hitbox: Hitbox,
    layers: Layers,
}

impl<R: Row> Field<R> {
    #[inline(always)]
    fn step_of(&self, row: usize) -> Step {
        let (grid, to) = (self.bodies.grid(), self.bodies.positions()[row]);
        // One that comes from NaN, as out of a parked pool, has no path.
        let from = self.bodies.moved_from(row).filter(|from| from.is_finite()).unwrap_or(to);
        Step { from, to, hitbox: grid.outline(row, Outline::Footprint), layers: grid.layers(row) }
    }

    #[inline(always)]
    fn move_unless_there(&mut self, row: usize, position: Vec2) {
        if position != self.bodies.positions()[row] && position.is_finite() {
            self.bodies.move_to(row, position);
        }
    }

    /// Appends, in order, those of `rows` that may have come near a wall.
    fn find_near_walls(
        &self,
        rows: Rows,
        walls: &TileMap,
        masks: &mut Vec<u64>,
        near: &mut Vec<u32>,
    ) {
        Counter::RowsVisited.add(rows.work());
        let (bodies, grid) = (&self.bodies, self.bodies.grid());
        let layers = grid.layers_in_use();
        let has_one_layer = layers.to_bits().is_power_of_two();
        masks.clear();
        masks.resize(rows.block_count(), 0);
        apply::in_pieces(masks, &|first, masks| {
            let ([mut starts, mut ends], mut radii) = ([[Vec2::ZERO; WORD]; 2], [0.0; WORD]);
            vectorised!(|_| for (index, found) in (first..).zip(masks) {
                let block = rows.block(index);
                let to = block.read(bodies.positions(), &mut ends);
                let from = bodies.starts_of(block, to, &mut starts);
                grid.outer_radii(block, Outline::Footprint, &mut radii);
                walls.find_near_walls(
                    Paths { from, to, radii: &radii },
                    layers,
                    |solid_on, mask| {
                        let on_those = |mask, lane| {
                            mask | u64::from(grid.layers(block.row(lane)).intersects(solid_on))
                                << lane
                        };
                        let lanes = block.lanes().and(mask);
                        *found |= if has_one_layer { lanes.mask } else { lanes.fold(0, on_those) };
                    },
                );
            });
        });
        for (block, &mask) in rows.blocks().zip(&*masks) {
            near.extend(block.lanes().and(mask).map(|lane| block.row(lane) as u32));
        }
    }
}
