//! Keeping rows apart, and out of obstacles.

use crate::collections::Bits;
use crate::field::parts::CrowdSpace;
use crate::field::{Field, Filter};
use crate::geom::Edges;
use crate::grid::{Grid, Outline, Pushing, Side, Subset};

use crate::table::{Column, Row, Selection};

use std::fmt;

/// A row stops when those ahead push it back by its radius over this, in one tick.
const SENSITIVITY: f32 = 16.0;
/// The share of the way to its new slowness that a row goes in a tick. More makes a queue shudder.
const RESPONSE: f32 = 0.3;
/// A row that is hemmed in is slower than stopped, so that it waits a little before it tries again.
pub(crate) const MOST_SLOWNESS: f32 = 1.5;
/// Leaving one obstacle can mean entering another, so a row has this many tries.
const ESCAPES: usize = 4;

/// How rows push each other, for [`Selection::separate`].
pub struct Crowding<R: Row> {
    mass: Option<Column<R, f32>>,
    stiffness: f32,
    queues: bool,
}

impl<R: Row> Crowding<R> {
    /// Rows queue, weigh as the square of their size, and undo half of each overlap in a call.
    pub fn new() -> Self {
        Self { mass: None, stiffness: 0.5, queues: true }
    }

    /// Of two rows, the lighter gives way in proportion. One of infinite mass pushes, but is not pushed. Zero, negative
    /// and NaN count as next to nothing.
    #[must_use]
    pub fn with_mass(self, mass: Column<R, f32>) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the share of each overlap that one call undoes, which is held within 0 to 1. Much past a half, a dense crowd
    /// shakes.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness: if stiffness > 0.0 { stiffness.min(1.0) } else { 0.0 }, ..self }
    }

    /// Rows only push, and keep their whole step: for a flock, or for a second call in one tick. A crowd that all walks
    /// to one place then packs ever tighter.
    #[must_use]
    pub fn without_queueing(self) -> Self {
        Self { queues: false, ..self }
    }
}

impl<R: Row> Default for Crowding<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Row> Copy for Crowding<R> {}

impl<R: Row> Clone for Crowding<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row> fmt::Debug for Crowding<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mass, stiffness, queues } = self;
        f.debug_struct("Crowding")
            .field("mass", mass)
            .field("stiffness", stiffness)
            .field("queues", queues)
            .finish()
    }
}

impl<R: Row> Selection<'_, Field<R>> {
    /// Pushes apart the selected rows that overlap and share a layer, by their
    /// [footprints](crate::Body::with_footprint) or else their hitboxes. Points do not push each other.
    ///
    /// Call it once a tick, after moving them. Rows *queue*: each gives up some of the step that it took in this tick, the
    /// more the harder those ahead of it have been pushing back. So a crowd that walks into itself comes to rest. How much
    /// each gives up is part of the field, and is saved and rolled back with it.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Enemy { velocity: Vec2 } enum Life { Chasing } }
    /// # table! { struct Tree {} enum Growth { Standing } }
    /// # let (mut enemies, trees, dt) = (Field::<Enemy>::new(16.0), Field::<Tree>::new(16.0), 1.0 / 60.0);
    /// let body = Body::at([100.0, 0.0]).with_hitbox(Hitbox::circle(4.0));
    /// enemies.spawn_many(Life::Chasing, (0..50).map(|_| (body, Enemy::default())));
    /// for _ in 0..600 {
    ///     enemies.select(Life::Chasing)
    ///         .aim(Enemy::velocity, [0.0, 0.0], 40.0)
    ///         .integrate(Enemy::velocity, dt)
    ///         .separate(Crowding::new())
    ///         .keep_out_of(&trees, ..);
    ///     enemies.step(dt);
    /// }
    /// assert!(enemies.query(Shape::circle([0.0, 0.0], 3.0)).len() <= 4);
    /// ```
    ///
    /// It costs the selected rows and their overlaps, on all threads, so a heap of *n* on one spot costs *n*² until it has
    /// spread. Centred circles are some ten times as fast as other shapes. The result is the same at any cell size, vector
    /// width and number of threads.
    #[doc(alias = "crowd", alias = "avoid")]
    pub fn separate(mut self, crowding: Crowding<R>) -> Self {
        self.change(|field, picked| {
            picked.make_ascending(&field.table.roster);
            let rows = picked.detached();
            let Field { table, bodies, scratch, .. } = field;
            let (selected, space) = scratch.0.select(rows);
            let CrowdSpace { separation, steps, backwards, .. } = &mut space.crowd;
            let length = bodies.positions().len();
            let steps = crowding.queues.then(|| {
                let steps = steps.first_rows_mut(length, bodies.capacity());
                bodies.hold_back(rows, steps);
                &*steps
            });
            let masses = crowding.mass.map(|mass| table.columns.column(mass));
            separation.find(
                bodies.grid(),
                selected,
                Pushing { stiffness: crowding.stiffness, masses, steps },
            );
            separation.move_rows(bodies.positions_to_move(rows));
            if crowding.queues {
                let backwards = backwards.first_rows_mut(length, bodies.capacity());

                separation.tell_backwards(backwards);
                bodies.change_slowness(rows, backwards, |slowness, backwards| {
                    let wanted = if backwards * SENSITIVITY < MOST_SLOWNESS {
                        backwards * SENSITIVITY
                    } else {
                        MOST_SLOWNESS
                    };
                    let slowness = slowness + RESPONSE * (wanted - slowness);
                    if slowness > 1e-3 { slowness } else { 0.0 }
                });
            }
        });
        self
    }

    /// Moves each selected row out of the rows of `obstacles` that pass `filter`, at once and by the shortest way, so it slides
    /// round them: trees, the player. Both sides go by their footprints, and layers matter only in the filter.
    ///
    /// It is not swept, so a step should be shorter than an obstacle is wide. It costs O(selected rows + obstacles touched), and the
    /// obstacles besides if they move.
    #[doc(alias = "obstacles")]
    pub fn keep_out_of<O: Row>(self, obstacles: &Field<O>, filter: impl Filter<O>) -> Self {
        let subset = obstacles.subset(filter);
        self.escape(|field, rows, space| {
            space.find_ways_out(field.bodies.grid(), rows, Side(obstacles.bodies.grid(), &subset))
        })
    }

    /// As [`keep_out_of`](Self::keep_out_of), where the obstacles are the rows of this same field that pass `filter`: the
    /// frozen, say. Any of those that are selected stay where they are.
    pub fn keep_out_of_own(mut self, filter: impl Filter<R>) -> Self {
        let obstacles = self.change(|field, _| {
            let mut obstacles = std::mem::take(&mut field.scratch.0.others);
            (&field.subset(filter) as &dyn Subset).collect(&mut obstacles);
            obstacles
        });
        let mut this = self.escape(|field, rows, space| {
            rows.retain(|row| !obstacles.contains(row));
            space.find_ways_out(field.bodies.grid(), rows, Side(field.bodies.grid(), &obstacles));
        });
        this.change(|field, _| field.scratch.0.others = obstacles);
        this
    }

    fn escape(mut self, find: impl Fn(&Field<R>, &mut Bits, &mut CrowdSpace)) -> Self {
        self.change(|field, picked| {
            let mut scratch = std::mem::take(&mut field.scratch.0);
            let (rows, space) = scratch.select(picked.rows(&field.table.roster));
            for _ in 0..ESCAPES {
                find(field, rows, &mut space.crowd);
                rows.clear();
                for &(row, position) in &space.crowd.moves {
                    field.bodies.move_to(row, position);
                    rows.insert(row);
                }
            }
            field.scratch.0 = scratch;
        });
        self
    }
}

impl CrowdSpace {
    fn find_ways_out(&mut self, grid: &Grid, rows: &Bits, obstacles: Side) {
        self.moves.clear();
        let pairs = grid.find_pairs_by(rows, obstacles, Edges::Excluded, Outline::Footprint);
        let mut pairs = pairs.iter().peekable();
        while let Some(&(row, _)) = pairs.peek() {
            self.obstacles.clear();
            self.obstacles.extend(
                std::iter::from_fn(|| pairs.next_if(|pair| pair.0 == row)).map(|pair| pair.1),
            );
            let footprint = grid.outline(row, Outline::Footprint);
            let mut position = grid.positions()[row];
            // The deepest first, or the corner of the next tile of a wall would push it sideways.
            for _ in 0..self.obstacles.len().min(ESCAPES) {
                let ways = self.obstacles.iter().map(|&key| {
                    obstacles
                        .0
                        .outline(key, Outline::Footprint)
                        .at(obstacles.0.positions()[key])
                        .separation(&footprint.at(position))
                });
                if let Some((distance, normal)) =
                    ways.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|way| way.0 < 0.0)
                {
                    position = (position.as_dvec2() - normal * distance).as_vec2();
                }
            }
            self.moves.extend((position != grid.positions()[row]).then_some((row, position)));
        }
    }
}
