//! The verbs that keep rows out of a tile map's walls, and lead them round those.

use super::confine::{Barrier, Bounces};
use super::steering::{along, choose, steer};
use super::{PerRow, Vector};
use crate::collections::{LazyColumn, Rows, WORD, Word};
use crate::field::Field;
use crate::field::parts::LargeScratch;
use crate::geom::Layers;
use crate::geom::{Hitbox, point};
use crate::grid::Outline;
use crate::kernel::{apply, filter, vectorised};
use crate::table::{Column, Row, Selection};
use crate::tiles::{FlowField, Paths, TileMap};
use crate::work::Counter;
use glam::Vec2;

/// A word with no more rows than this is not worth a vector pass.
const FEW_ROWS: u32 = 4;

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
        self.for_each_near(walls, |field, row, Step { from, to, hitbox, layers }| {
            let position = walls.slide_between(from, to, hitbox, layers);
            field.move_unless_there(row, position);
        })
    }

    /// Keeps the rows that went into a wall in this tick, or are in one: for shots that end there.
    #[must_use = "this only narrows or orders the rows"]
    pub fn hitting(mut self, walls: &TileMap) -> Self {
        self.change(|field, picked| {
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
        self.hitting(walls).for_each_near(walls, |field, row, Step { from, to, hitbox, layers }| {
            field
                .move_unless_there(row, walls.stop_between(from, to, hitbox, layers).unwrap_or(to));
        })
    }

    /// Sets each row's velocity to `speed` along the routes, or to zero where there is none. It costs the selected rows.
    ///
    /// A row that is held up in a [queue](Self::separate) veers to the side with fewer of the selected rows, so a crowd takes a corner
    /// or a door at its full width.
    #[doc(alias = "pathfinding", alias = "navigate")]
    pub fn follow<V: Vector>(
        mut self,
        routes: &FlowField,
        velocity: Column<R, V>,
        speed: impl PerRow<R, f32>,
    ) -> Self {
        self.change(|field, picked| {
            let Field { table, bodies, scratch, .. } = field;
            let rows = picked.rows(&table.roster);
            let LargeScratch { headings, sidesteps, .. } =
                &mut **scratch.0.large.get_or_insert_default();
            let headings = headings.first_rows_mut(bodies.positions().len(), bodies.capacity());
            routes.find_headings(
                rows,
                (bodies.positions(), bodies.slownesses()),
                sidesteps,
                headings,
            );
            table.columns.write_column_from(velocity, rows, |velocities, columns| {
                let inputs = (&*headings, speed.input(columns));
                steer(rows, velocities, inputs, |velocity, (heading, speed)| {
                    along(heading, speed, choose(heading.x.is_nan(), velocity, Vec2::ZERO))
                });
            });
        });
        self
    }

    #[inline]
    fn for_each_near(
        mut self,
        walls: &TileMap,
        mut meet: impl FnMut(&mut Field<R>, usize, Step),
    ) -> Self {
        self.change(|field, picked| {
            let mut near = std::mem::take(&mut field.scratch.0.rows);
            near.clear();
            let mut masks = std::mem::take(&mut field.scratch.0.masks);
            field.find_near_walls(picked.rows(&field.table.roster), walls, &mut masks, &mut near);
            field.scratch.0.masks = masks;
            for row in near.iter().map(|&row| row as usize) {
                meet(field, row, field.step_of(row));
            }
            field.scratch.0.rows = near;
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
            let (position, velocity) =
                self.bounce_between(from, to, hitbox, layers, point(*slot), restitution);
            *slot = V::from(velocity.into());
            field.move_unless_there(row, position);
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
        masks: &mut LazyColumn<u64>,
        near: &mut Vec<u32>,
    ) {
        Counter::RowsVisited.add(rows.work());
        if let Rows::List(list) = rows {
            return near.extend(list);
        }
        let (bodies, grid) = (&self.bodies, self.bodies.grid());
        let layers = grid.layers_in_use();
        let has_one_layer = layers.to_bits().is_power_of_two();
        let masks =
            masks.first_rows_mut(bodies.positions().len().div_ceil(WORD), bodies.capacity() / WORD);
        apply::in_pieces(rows, masks, &|rows, first, masks| {
            let (mut starts, mut radii) = ([Vec2::ZERO; WORD], [0.0; WORD]);
            vectorised!(|_| rows.for_each_word(
                #[inline(always)]
                |word: Word| {
                    let found = &mut masks[word.base / WORD - first];
                    let to = bodies.positions()[word.base..]
                        .first_chunk()
                        .filter(|_| word.mask.count_ones() > FEW_ROWS);
                    let Some(to) = to else { return *found = word.mask };
                    grid.outer_radii(word, Outline::Footprint, &mut radii);
                    let from = bodies.starts_of(word, to, &mut starts);
                    *found = 0;
                    walls.find_near_walls(
                        Paths { from, to, radii: &radii },
                        layers,
                        |solid_on, mask| {
                            let on_those = |mask, row: usize| {
                                mask | u64::from(grid.layers(row).intersects(solid_on))
                                    << (row % WORD)
                            };
                            *found |=
                                if has_one_layer { mask } else { word.and(mask).fold(0, on_those) };
                        },
                    );
                }
            ));
        });
        rows.for_each_word(|word| filter::append(word.and(masks[word.base / WORD]), near));
    }
}
