//! Rays, nearest rows and touching pairs.

use super::{Field, Filter};
use crate::geom::{Hit, Ray, point};
use crate::table::{Id, Row};

/// Collision queries. Those with many results fill a `Vec` of yours, so that a steady frame
/// allocates nothing and the fields can be changed while you go through it.
impl<R: Row> Field<R> {
    /// The row whose hitbox is nearest to `position`, within `range`, which may be infinite.
    /// Of equals, the lowest row.
    pub fn nearest(
        &self,
        position: impl Into<[f32; 2]>,
        range: f32,
        filter: impl Filter<R>,
    ) -> Option<Id<R>> {
        let row = self.bodies.grid().nearest_where(point(position), range, self.passes(filter))?;
        Some(self.table.roster.id(row))
    }

    /// The first row that `ray` hits. Of equals, the lowest row.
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
    pub fn cast(&self, ray: Ray, filter: impl Filter<R>) -> Option<Hit<Id<R>>> {
        let hit = self.bodies.grid().cast_where(ray, self.passes(filter))?;
        Some(hit.on(self.table.roster.id(hit.target as usize)))
    }

    /// Fills `hits` with every row that `ray` hits, by time and then by row.
    pub fn cast_all(&self, ray: Ray, filter: impl Filter<R>, hits: &mut Vec<Hit<Id<R>>>) {
        let passes = self.passes(filter);
        self.bodies.grid().cast_all_where(
            ray,
            |row| passes(row).then(|| self.table.roster.id(row)),
            hits,
        );
    }

    /// Fills `pairs` with each row here and row of `other` that touch, in ascending order.
    ///
    /// When a few are tested against many that move, the many are scanned once instead of binned.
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
        pairs.clear();
        self.bodies.grid().for_each_pair(
            self.passes(filter),
            other.bodies.grid(),
            other.passes(other_filter),
            |a, b| {
                pairs.push((self.table.roster.id(a), other.table.roster.id(b)));
            },
        );
        pairs.sort_unstable();
    }

    /// Fills `pairs` with each two rows here that touch, one passing `first` and the other `second`,
    /// in ascending order. A pair that fits both ways comes once, lower row first.
    pub fn pairs_within(
        &self,
        first: impl Filter<R>,
        second: impl Filter<R>,
        pairs: &mut Vec<(Id<R>, Id<R>)>,
    ) {
        pairs.clear();
        self.bodies.grid().for_each_pair_within(self.passes(first), self.passes(second), |a, b| {
            pairs.push((self.table.roster.id(a), self.table.roster.id(b)));
        });
        pairs.sort_unstable();
    }

    fn passes(&self, filter: impl Filter<R>) -> impl Fn(usize) -> bool {
        filter.test(&self.table.roster, &self.bodies)
    }
}
