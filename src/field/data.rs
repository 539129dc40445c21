//! What a field is made of.

use super::bodies::Bodies;
use super::parts::{Arrivals, FieldScratch, Requests, Rule};
use super::queues::Queues;
use crate::reuse::{Scratch, Spare};
use crate::table::{CommandBuffer, Row, Table};

/// Rows of `R` that stand somewhere, can be hit, and are drawn. This is what most games use.
///
/// It is a [`Table`] in which each row also has a position, a [`Hitbox`](crate::Hitbox), a
/// [`Sprite`](crate::Sprite) and an age in its state. One call spawns all of that and one removes it,
/// and no query or draw list ever sees a stale position.
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     struct Bullet { velocity: Vec2 }
///     enum Flight { Flying, Bursting }
/// }
///
/// let mut bullets = Field::<Bullet>::new(16.0);
/// bullets.rules(Flight::Bursting).after(0.25, Despawn);
/// bullets.spawn(Flight::Flying, [0.0, 0.0], Bullet { velocity: Vec2::new(60.0, 0.0) });
///
/// let (wall, dt) = (Bounds::new([30.0, -9.0], [40.0, 9.0]), 1.0 / 60.0);
/// let mut bangs = 0;
/// for _ in 0..60 {
///     bullets.select(Flight::Flying).integrate(Bullet::velocity, dt);
///     bullets.select(wall).in_state(Flight::Flying).switch(Flight::Bursting);
///     bullets.step(dt);
///     bangs += bullets.entered(Flight::Bursting).len();
/// }
/// assert_eq!((bangs, bullets.len()), (1, 0));
/// ```
///
/// Calls on the field or on a [`Selection`](crate::Selection) act at once. What a pass asks for through its
/// [`Cursor`](crate::Cursor) waits for [`step`](Self::step).
///
/// # Costs and limits
/// A tick costs the rows that are selected, move or expire; the rest are never visited. Beside its
/// columns a row takes 29 bytes, and more for each thing that the field uses: about 19 once it is
/// queried or drawn, 8 to 40 for sprites, 4 for circles and 28 for other hitboxes or footprints, 4 for layers, 8 for
/// motion, 8 for timers and up to 48 more if they differ by row, 16 for each tag and 16 for flashes. It holds at most
/// [`MAX_ROWS`](crate::MAX_ROWS) rows.
///
/// `clone_from` reuses buffers, so it both takes and restores a snapshot without allocating. That is O(rows), unless it
/// [tracks its changes](Self::track_changes).
#[doc(alias = "entities", alias = "object pool", alias = "particle system")]
pub struct Field<R: Row> {
    pub(crate) table: Table<R>,
    pub(crate) bodies: Bodies,
    pub(super) rules: Vec<Rule<R>>,
    /// The rows of each state that are waiting to leave it.
    pub(super) timers: Queues,
    /// No timer is due before this.
    pub(super) next_deadline: u64,
    pub(crate) arrivals: Arrivals<R>,
    pub(crate) commands: CommandBuffer<R, Requests>,
    pub(super) scratch: Scratch<FieldScratch>,
    pub(super) spare: Spare<Self>,
}
