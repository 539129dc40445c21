//! Choosing a target for each selected row, and finding what shots pass through.

use super::PerRow;
use crate::collections::{Rows, WORD, Word};
use crate::field::parts::FieldScratch;
use crate::field::{Field, Filter};
use crate::geom::{Hit, Layers, Ray};
use crate::grid::{Quest, Scores, Subset};
use crate::kernel::{Block, Input, Scalar, apply, filter, vectorised};
use crate::table::{Column, Id, Row, Selection};
use crate::tiles::{FlowField, TileMap};
use crate::work::span;
use glam::Vec2;
use std::fmt;

/// Which of the rows of `O` in range is the best target, for [`Selection::find_target`]. Of equals, it is the lowest row.
pub struct Targeting<'a, O: Row, T = f32> {
    order: Order<'a, O, T>,
    sight: Option<(&'a TileMap, Layers)>,
}

enum Order<'a, O: Row, T> {
    Nearest,
    Least(Column<O, T>),
    Most(Column<O, T>),
    Along(&'a FlowField),
}

impl<'a, O: Row> Targeting<'a, O> {
    /// The one whose hitbox is nearest.
    pub fn nearest() -> Self {
        Self { order: Order::Nearest, sight: None }
    }

    /// The one with the least [`distance`](FlowField::distance) still to go, and never one that has no route: the first, for a tower.
    pub fn first_along(routes: &'a FlowField) -> Self {
        Self { order: Order::Along(routes), sight: None }
    }
}

impl<'a, O: Row, T: Scalar> Targeting<'a, O, T> {
    /// The one with the greatest value in `column`, and never one with NaN: the strongest.
    pub fn most(column: Column<O, T>) -> Self {
        Self { order: Order::Most(column), sight: None }
    }

    /// The one with the least value in `column`, and never one with NaN: the weakest.
    pub fn least(column: Column<O, T>) -> Self {
        Self { order: Order::Least(column), sight: None }
    }

    /// Passes over the targets whose position is not [in sight](TileMap::is_in_sight) of the row's.
    #[must_use]
    pub fn in_sight(self, walls: &'a TileMap, layers: Layers) -> Self {
        Self { sight: Some((walls, layers)), ..self }
    }

    /// Calls `search` with the order as scores, if it has any.
    fn with_scores(self, targets: &Field<O>, search: impl FnOnce(Option<Scores>)) {
        let (column, flip) = match self.order {
            Order::Nearest => return search(None),
            Order::Along(routes) => {
                return with_distances(routes, targets.bodies.positions(), search);
            }
            Order::Least(column) => (column, 0),
            Order::Most(column) => (column, u64::MAX),
        };
        let values = targets.table.columns.column(column);
        search(Some(&|word, scores| {
            vectorised!(|simd| {
                filter::map_word(word, values, scores, move |value| value.rank() ^ flip);
                filter::passing(simd, word, values, |value| value.is_at_most(value)).mask
            })
        }));
    }
}

/// Calls `search` with the distances to go as scores. Those order as their bits do.
fn with_distances(routes: &FlowField, positions: &[Vec2], search: impl FnOnce(Option<Scores>)) {
    routes.with_distances(|measure| {
        search(Some(&|word: Word, scores| {
            let mut distances = [f32::NAN; WORD];
            measure(Block::InPlace(word).read(positions, &mut [Vec2::ZERO; WORD]), &mut distances);
            vectorised!(|simd| {
                scores
                    .iter_mut()
                    .zip(distances)
                    .for_each(|(score, distance)| *score = distance.to_bits().into());
                filter::gather_bits(simd, |lane| distances[lane] >= 0.0)
            })
        }));
    });
}

impl<O: Row, T> Copy for Order<'_, O, T> {}

impl<O: Row, T> Clone for Order<'_, O, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O: Row, T> Copy for Targeting<'_, O, T> {}

impl<O: Row, T> Clone for Targeting<'_, O, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O: Row, T> fmt::Debug for Targeting<'_, O, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.order {
            Order::Nearest => f.write_str("nearest"),
            Order::Least(column) => write!(f, "least {column:?}"),
            Order::Most(column) => write!(f, "most {column:?}"),
            Order::Along(_) => f.write_str("first along the routes"),
        }?;
        f.write_str(if self.sight.is_some() { " in sight" } else { "" })
    }
}

impl<R: Row> Field<R> {
    /// Lists in `scratch` each of `rows` that has a target, with the id of that.
    fn find_targets<O: Row, T: Scalar>(
        &self,
        rows: Rows,
        (targets, subset, is_own): (&Field<O>, &dyn Subset, bool),
        range: impl PerRow<R, f32>,
        targeting: Targeting<O, T>,
        scratch: &mut FieldScratch,
    ) {
        let ranges = range.input(self.table.columns.read());
        let longest = match range.single() {
            Some(range) => range.max(-1.0),
            None => rows.iter().fold(-1.0, |longest, row| ranges.at(row).max(longest)),
        };
        let obstacle = |from: Vec2, to: Vec2| {
            targeting.sight.and_then(|(walls, layers)| walls.obstacle_between(from, to, layers))
        };
        let (rows, space) = scratch.select(rows);
        space.choices.clear();
        targeting.with_scores(targets, |scores| {
            let quest = Quest {
                rows,
                positions: self.bodies.positions(),
                range_of: &|row| ranges.at(row),
                longest,
                grid: targets.bodies.grid(),
                subset,
                is_own,
                scores,
                obstacle: targeting.sight.map(|_| &obstacle as _),
            };
            space.targets.find(quest, &mut |row, key| space.choices.push([row as u32, key as u32]));
        });
    }
}

impl<R: Row> Selection<'_, Field<R>> {
    /// Sets `target` in each selected row to the best of the rows of `targets` that pass `filter` and whose hitbox is within `range` of
    /// its position, or to `None`. The range is one value or a column.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Creep { health: f32 } enum Life { Walking } }
    /// table! { struct Tower { range: f32, target: Option<Id<Creep>> } enum Duty { Watching } }
    /// let (mut creeps, mut towers) = (Field::<Creep>::new(16.0), Field::<Tower>::new(16.0));
    /// let tower = towers.spawn(Duty::Watching, [0.0, 0.0], Tower { range: 50.0, target: None });
    /// let [_, strong, _] = [(10.0, 1.0), (40.0, 5.0), (60.0, 9.0)].map(|(x, health)| creeps.spawn(Life::Walking, [x, 0.0], Creep { health }));
    ///
    /// towers.select(..).find_target(&creeps, .., Tower::range, Targeting::most(Creep::health), Tower::target);
    /// assert_eq!(*towers.get(tower).unwrap().target, Some(strong));
    /// ```
    ///
    /// It costs a look at each selected row and each target, and then a search among those that are near the other side. A few rows among
    /// many targets that stand still cost only the targets near them.
    #[doc(alias = "acquire", alias = "aggro")]
    pub fn find_target<O: Row, T: Scalar>(
        self,
        targets: &Field<O>,
        filter: impl Filter<O>,
        range: impl PerRow<R, f32>,
        targeting: Targeting<O, T>,
        target: Column<R, Option<Id<O>>>,
    ) -> Self {
        span!("find_target");
        let find = |field: &Field<R>, rows: Rows, scratch: &mut FieldScratch| {
            field.find_targets(
                rows,
                (targets, &targets.subset(filter), false),
                range,
                targeting,
                scratch,
            );
        };
        self.choose(target, find, |_, row| targets.table.roster.id(row))
    }

    /// As [`find_target`](Self::find_target), among the other rows of this same field. For two sides, give each a layer beside the one
    /// that they crowd on, and call it for each: `units.select(RED).find_own_target(BLUE, ..)`.
    pub fn find_own_target<T: Scalar>(
        self,
        filter: impl Filter<R>,
        range: impl PerRow<R, f32>,
        targeting: Targeting<R, T>,
        target: Column<R, Option<Id<R>>>,
    ) -> Self {
        span!("find_own_target");
        let find = |field: &Field<R>, rows: Rows, scratch: &mut FieldScratch| {
            field.find_targets(
                rows,
                (field, &field.subset(filter), true),
                range,
                targeting,
                scratch,
            );
        };
        self.choose(target, find, |field, row| field.table.roster.id(row))
    }

    /// [`find_target`](Self::find_target) with [`Targeting::nearest`]: what [`Field::nearest`] gives for each row's position.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Enemy {} enum Life { Alive } }
    /// table! {
    ///     struct Missile { velocity: Vec2, target: Option<Id<Enemy>> }
    ///     enum Flight { Homing }
    /// }
    /// # let (mut missiles, mut enemies, dt) = (Field::<Missile>::new(16.0), Field::<Enemy>::new(16.0), 1.0 / 60.0);
    /// missiles.select(Flight::Homing)
    ///     .find_nearest(&enemies, Life::Alive, 300.0, Missile::target)
    ///     .seek(Missile::velocity, enemies.positions_of(Missile::target), 4.0, dt);
    /// ```
    pub fn find_nearest<O: Row>(
        self,
        targets: &Field<O>,
        filter: impl Filter<O>,
        range: f32,
        target: Column<R, Option<Id<O>>>,
    ) -> Self {
        span!("find_nearest");
        self.find_target(targets, filter, range, Targeting::nearest(), target)
    }

    fn choose<O: Row>(
        mut self,
        target: Column<R, Option<Id<O>>>,
        find: impl FnOnce(&Field<R>, Rows, &mut FieldScratch),
        id_of: impl Fn(&Field<R>, usize) -> Id<O>,
    ) -> Self {
        self.change(|field, picked| {
            let mut scratch = std::mem::take(&mut field.scratch.0);
            let rows = picked.rows(&field.table.roster);
            find(field, rows, &mut scratch);
            let mut ids = std::mem::take(field.table.columns.write_column(target, rows));
            apply::combine(rows, ids.as_mut_slice(), (), |_, ()| None);
            for &[row, key] in &scratch.large.get_or_insert_default().choices {
                ids[row as usize] = Some(id_of(field, key as usize));
            }
            field.table.columns.put_back(target, ids);
            field.scratch.0 = scratch;
        });
        self
    }

    /// Fills `hits` with the rows of `targets` that each selected row has met in this tick and never before, and keeps the selected rows
    /// that are spent. For shots: call it after moving them.
    ///
    /// Each row's hitbox is swept from where it stood at the last step, against the targets that pass `filter` where they stand now. It
    /// remembers those that it has hit in `struck`, and is spent when that array is full. So the array's length is how many it can pierce.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Enemy { health: f32 = 9.0 } enum Life { Alive } }
    /// table! { struct Bolt { velocity: Vec2, struck: [Option<Id<Enemy>>; 2] } enum Flight { Flying } }
    /// let (mut enemies, mut bolts, mut hits) = (Field::<Enemy>::new(16.0), Field::<Bolt>::new(16.0), Vec::new());
    /// let body = |x: u32| Body::at([30.0 * x as f32, 0.0]).with_hitbox(Hitbox::circle(8.0));
    /// enemies.spawn_many(Life::Alive, (1..=3).map(|x| (body(x), Enemy::default())));
    /// bolts.spawn(Flight::Flying, [0.0, 0.0], Bolt { velocity: Vec2::X * 300.0, ..Bolt::default() });
    /// for _ in 0..60 {
    ///     bolts.select(..).integrate(Bolt::velocity, 1.0 / 60.0).pierce(&enemies, .., Bolt::struck, &mut hits).despawn();
    ///     enemies.subtract_many(Enemy::health, hits.iter().map(|(_, hit)| (hit.target, 4.0)));
    ///     bolts.step(1.0 / 60.0);
    /// }
    /// assert_eq!(enemies.query(..).column(Enemy::health).sum(), 5.0 + 5.0 + 9.0);
    /// ```
    ///
    /// The hits are by selected row, and then by time. It costs a [`cast_all`](Field::cast_all) for each.
    #[doc(alias = "penetrate", alias = "projectile")]
    pub fn pierce<O: Row, const N: usize>(
        mut self,
        targets: &Field<O>,
        filter: impl Filter<O>,
        struck: Column<R, [Option<Id<O>>; N]>,
        hits: &mut Vec<(Id<R>, Hit<Id<O>>)>,
    ) -> Self {
        span!("pierce");
        self.change(|field, picked| {
            let (Field { table, bodies, scratch, .. }, subset) = (field, targets.subset(filter));
            let met = &mut scratch.0.large.get_or_insert_default().met;
            hits.clear();
            picked.retain(&table.roster, |row| {
                let to = bodies.positions()[row];
                let from = bodies.moved_from(row).filter(|from| from.is_finite()).unwrap_or(to);
                let path = Ray::between(from, to).with_hitbox(bodies.grid().hitbox(row));
                targets.bodies.grid().cast_all_among(path, &subset, |key| key, met);
                for hit in
                    met.iter().map(|hit| hit.on(targets.table.roster.id(hit.target as usize)))
                {
                    let known = &table.columns.column(struck)[row];
                    if let Some(free) = known
                        .iter()
                        .position(Option::is_none)
                        .filter(|_| !known.contains(&Some(hit.target)))
                    {
                        table.columns.write_value(struck, row)[free] = Some(hit.target);
                        hits.push((table.roster.id(row), hit));
                    }
                }
                !table.columns.column(struck)[row].contains(&None)
            });
        });
        self
    }
}
