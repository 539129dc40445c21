//! Rays, nearest rows and touching pairs.

use super::Filter;
use crate::field::Field;
use crate::geom::{Edges, Hit, Ray, Shape, point};
use crate::grid::{Matches, Side};
use crate::table::{Id, Row};
use crate::work::span;

/// Collision queries. Those with many results fill a `Vec` of yours, so that a steady frame
/// allocates nothing and the fields can be changed while you go through it.
impl<R: Row> Field<R> {
    /// Fills `matches` with the rows that touch each of `shapes` and pass `filter`, each shape's in row order. It costs about
    /// a query for each, and much less for small circles among points.
    pub fn query_many(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        filter: impl Filter<R>,
        matches: &mut Matches<Id<R>>,
    ) {
        span!("query_many");
        self.bodies.grid().query_many_among(
            shapes,
            &self.subset(filter),
            |row| self.table.roster.id(row as usize),
            matches,
        );
    }

    /// The row whose hitbox is nearest to `position`, within `range`, which may be infinite.
    /// Of equals, the lowest row. It costs the rows that are about as near as the answer, or those that pass
    /// `filter`, whichever are fewer.
    #[doc(alias = "closest")]
    pub fn nearest(
        &self,
        position: impl Into<[f32; 2]>,
        range: f32,
        filter: impl Filter<R>,
    ) -> Option<Id<R>> {
        span!("nearest");
        let (_, row) =
            self.bodies.grid().nearest_among(point(position), range, &self.subset(filter))?;
        Some(self.table.roster.id(row))
    }

    /// The first row that `ray` hits. Of equals, the lowest row. It costs the cells along the ray, up to the
    /// hit or to where the rows end, or else the rows that pass `filter` if those are fewer.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Enemy {} enum Life { Alive, Dying } }
    /// let mut enemies = Field::<Enemy>::new(32.0);
    /// let far = enemies.spawn(Life::Alive, Body::at([500.0, 0.0]).with_hitbox(Hitbox::circle(8.0)), Enemy {});
    /// enemies.spawn(Life::Dying, Body::at([100.0, 0.0]).with_hitbox(Hitbox::circle(8.0)), Enemy {});
    ///
    /// let shot = Ray::between([0.0, 0.0], [1000.0, 0.0]).with_radius(2.0);
    /// let hit = enemies.cast(shot, Life::Alive).unwrap();
    /// assert_eq!((hit.target, hit.position.x), (far, 490.0));
    /// ```
    #[doc(alias = "raycast", alias = "hitscan")]
    pub fn cast(&self, ray: Ray, filter: impl Filter<R>) -> Option<Hit<Id<R>>> {
        span!("cast");
        let hit = self.bodies.grid().cast_among(ray, &self.subset(filter))?;
        Some(hit.on(self.table.roster.id(hit.target as usize)))
    }

    /// Fills `hits` with every row that `ray` hits, by time and then by row. It costs the rows in the cells along the ray, up to
    /// where the rows end, or else the rows that pass `filter` if those are fewer.
    pub fn cast_all(&self, ray: Ray, filter: impl Filter<R>, hits: &mut Vec<Hit<Id<R>>>) {
        span!("cast_all");
        self.bodies.grid().cast_all_among(
            ray,
            &self.subset(filter),
            |row| self.table.roster.id(row as usize),
            hits,
        );
    }

    /// Fills `pairs` with each row here and row of `other` that touch, in ascending order.
    ///
    /// It costs O(the smaller side + pairs) if the larger side stands still, and otherwise O(both sides + pairs). Testing 100 rows
    /// against 100,000 that move takes under 0.3 ms, since the many are scanned once and not binned.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Shot {} enum Flight { Flying } }
    /// # table! { struct Enemy {} enum Life { Alive } }
    /// # let (mut shots, mut enemies) = (Field::<Shot>::new(16.0), Field::<Enemy>::new(16.0));
    /// shots.spawn(Flight::Flying, [3.0, 0.0], Shot {});
    /// enemies.spawn(Life::Alive, Body::at([0.0, 0.0]).with_hitbox(Hitbox::circle(8.0)), Enemy {});
    ///
    /// let mut pairs = Vec::new();
    /// shots.pairs(.., &enemies, Life::Alive, &mut pairs);
    /// for &(shot, enemy) in &pairs {
    ///     shots.despawn(shot);
    ///     enemies.despawn(enemy);
    /// }
    /// assert!(enemies.is_empty());
    /// ```
    pub fn pairs<O: Row>(
        &self,
        filter: impl Filter<R>,
        other: &Field<O>,
        other_filter: impl Filter<O>,
        pairs: &mut Vec<(Id<R>, Id<O>)>,
    ) {
        span!("pairs");
        self.list_pairs(filter, other, other_filter, Edges::Included, pairs);
    }

    /// Fills `pairs` with each two rows here that touch, one passing `first` and the other `second`,
    /// in ascending order. A pair that fits both ways comes once, lower row first. It costs O(rows that pass either filter +
    /// pairs) at most.
    pub fn pairs_within(
        &self,
        first: impl Filter<R>,
        second: impl Filter<R>,
        pairs: &mut Vec<(Id<R>, Id<R>)>,
    ) {
        span!("pairs_within");
        self.list_pairs_within(first, second, Edges::Included, pairs);
    }

    /// As [`pairs`](Self::pairs), without those that only touch at their edges, such as tiles side by side.
    pub fn overlaps<O: Row>(
        &self,
        filter: impl Filter<R>,
        other: &Field<O>,
        other_filter: impl Filter<O>,
        pairs: &mut Vec<(Id<R>, Id<O>)>,
    ) {
        span!("overlaps");
        self.list_pairs(filter, other, other_filter, Edges::Excluded, pairs);
    }

    /// As [`pairs_within`](Self::pairs_within), without those that only touch at their edges.
    pub fn overlaps_within(
        &self,
        first: impl Filter<R>,
        second: impl Filter<R>,
        pairs: &mut Vec<(Id<R>, Id<R>)>,
    ) {
        span!("overlaps_within");
        self.list_pairs_within(first, second, Edges::Excluded, pairs);
    }

    fn list_pairs<O: Row>(
        &self,
        filter: impl Filter<R>,
        other: &Field<O>,
        other_filter: impl Filter<O>,
        edges: Edges,
        pairs: &mut Vec<(Id<R>, Id<O>)>,
    ) {
        let found = self.bodies.grid().find_pairs(
            &self.subset(filter),
            Side(other.bodies.grid(), &other.subset(other_filter)),
            edges,
        );
        pairs.clear();
        pairs
            .extend(found.iter().map(|(a, b)| (self.table.roster.id(a), other.table.roster.id(b))));
    }

    fn list_pairs_within(
        &self,
        first: impl Filter<R>,
        second: impl Filter<R>,
        edges: Edges,
        pairs: &mut Vec<(Id<R>, Id<R>)>,
    ) {
        let found =
            self.bodies.grid().find_pairs_within(&self.subset(first), &self.subset(second), edges);
        pairs.clear();
        pairs.extend(found.iter().map(|(a, b)| (self.table.roster.id(a), self.table.roster.id(b))));
    }
}
