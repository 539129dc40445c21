//! The verbs that pass an amount from each selected row to the row that it targets.

use super::PerRow;
use crate::kernel::{Input, Number};
use crate::table::{Column, Container, Id, Selection};
use crate::work::span;

/// Blows within one table or field. For targets in another, give that one's [`add_many`](crate::Field::add_many) a list:
/// `enemies.subtract_many(Enemy::health, towers.query(..).iter().map(|(_, tower)| (*tower.target, *tower.damage)))`.
impl<S: Container> Selection<'_, S> {
    /// Adds each row's `amount`, which is one value or a column, to `column` in the row that its `target` names. The rows that got
    /// something are then the selected ones. Every amount is read before any is added, and otherwise it is as
    /// [`add_many`](crate::Field::add_many). It costs the selected rows.
    #[doc(alias = "heal")]
    pub fn add_to_targets<T: Number>(
        self,
        target: Column<S::Row, Option<Id<S::Row>>>,
        column: Column<S::Row, T>,
        amount: impl PerRow<S::Row, T>,
    ) -> Self {
        span!("add_to_targets");
        self.strike_targets(target, column, amount, T::plus)
    }

    /// As [`add_to_targets`](Self::add_to_targets), subtracting: for damage.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! {
    ///     struct Unit { health: f32 = 10.0, damage: f32 = 4.0, target: Option<Id<Unit>> }
    ///     enum Mind { Idle, Fighting }
    /// }
    /// let mut units = Table::<Unit>::new();
    /// let ogre = units.spawn(Mind::Idle, Unit::default());
    /// units.spawn_many(Mind::Fighting, (0..3).map(|_| Unit { target: Some(ogre), ..Unit::default() }));
    ///
    /// let struck = units.select(Mind::Fighting).subtract_from_targets(Unit::target, Unit::health, Unit::damage);
    /// assert_eq!(struck.filter(Unit::health, |&health| health <= 0.0).despawn(), 1);
    /// ```
    #[doc(alias = "damage", alias = "attack")]
    pub fn subtract_from_targets<T: Number>(
        self,
        target: Column<S::Row, Option<Id<S::Row>>>,
        column: Column<S::Row, T>,
        amount: impl PerRow<S::Row, T>,
    ) -> Self {
        span!("subtract_from_targets");
        self.strike_targets(target, column, amount, T::minus)
    }

    fn strike_targets<T: Number>(
        self,
        target: Column<S::Row, Option<Id<S::Row>>>,
        column: Column<S::Row, T>,
        amount: impl PerRow<S::Row, T>,
        op: impl Fn(T, T) -> T,
    ) -> Self {
        self.strike(column, op, |columns, rows, blow| {
            let (targets, amounts) = ((target.values)(columns), amount.input(columns));
            rows.for_each(|row| blow(targets[row], amounts.at(row)));
        })
    }
}
