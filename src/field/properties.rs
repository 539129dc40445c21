//! One row's position, age, hitbox and sprite, by id.

use super::{Field, bodies::Start};
use crate::clock::{self, Wait};
use crate::geom::{Hitbox, Layers, point};
use crate::grid::Outline;
use crate::sprite::Sprite;
use crate::table::{Id, Row};
use glam::Vec2;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// Each is O(1), or for a timer that does not fit its queue's order, logarithmic. Each getter gives `None` for a dead id, and each
/// setter says whether the id was alive.
impl<R: Row> Field<R> {
    /// Where it stands.
    #[inline]
    pub fn position(&self, id: Id<R>) -> Option<Vec2> {
        self.row_of(id).map(|row| self.bodies.positions()[row])
    }

    /// Where a row is drawn after [`DrawList::interpolate`](crate::DrawList::interpolate) with this `alpha`: for a camera that follows it.
    pub fn drawn_position(&self, id: Id<R>, alpha: f32) -> Option<Vec2> {
        let source = self.bodies.draw_source(&self.table.roster).interpolated(alpha);
        Some(source.position(self.table.roster.find(id)?))
    }

    /// Moves it. An interpolating draw list shows it travelling there.
    ///
    /// A row that is moved between [`step`](Self::step) and drawing jumps, and the others travel on. Once most
    /// of those have moved again, it is the new moves that are drawn.
    #[inline]
    pub fn move_to(&mut self, id: Id<R>, position: impl Into<[f32; 2]>) -> bool {
        self.row_of(id).map(|row| self.bodies.move_to(row, point(position))).is_some()
    }

    /// Moves it with no travel drawn.
    pub fn teleport(&mut self, id: Id<R>, position: impl Into<[f32; 2]>) -> bool {
        self.row_of(id).map(|row| self.bodies.teleport(row, point(position))).is_some()
    }

    /// The seconds since it entered its state.
    #[inline]
    pub fn age(&self, id: Id<R>) -> Option<f32> {
        self.row_of(id).map(|row| clock::seconds(self.bodies.ages().age(row)))
    }

    /// Sets its age, and moves its clip and its timer to that time. Negative and NaN count as zero.
    pub fn set_age(&mut self, id: Id<R>, seconds: f32) -> bool {
        let Some(row) = self.row_of(id) else { return false };
        let (ages, state) = (self.bodies.ages(), self.table.roster.states()[row].into());
        let (age, since) = (clock::units(seconds), ages.now - clock::units(seconds));
        let timer = ages.timer(row).with_time_run(since, ages.reading(state), age);
        self.set_start(row, Start { since, shift: 0, timer });
        true
    }

    /// What it occupies.
    pub fn hitbox(&self, id: Id<R>) -> Option<Hitbox> {
        self.row_of(id).map(|row| self.bodies.grid().hitbox(row))
    }

    /// Sets what it occupies.
    pub fn set_hitbox(&mut self, id: Id<R>, hitbox: Hitbox) -> bool {
        self.row_of(id).map(|row| self.bodies.set_hitbox(row, hitbox)).is_some()
    }

    /// The ground that it takes up in a crowd: its [footprint](crate::Body::with_footprint), or else its hitbox.
    pub fn footprint(&self, id: Id<R>) -> Option<Hitbox> {
        self.row_of(id).map(|row| self.bodies.grid().outline(row, Outline::Footprint))
    }

    /// Sets its footprint. With `None` it crowds by its hitbox.
    pub fn set_footprint(&mut self, id: Id<R>, footprint: impl Into<Option<Hitbox>>) -> bool {
        self.row_of(id).map(|row| self.bodies.set_footprint(row, footprint.into())).is_some()
    }

    /// Its collision layers.
    pub fn layers(&self, id: Id<R>) -> Option<Layers> {
        self.row_of(id).map(|row| self.bodies.grid().layers(row))
    }

    /// Sets its collision layers.
    pub fn set_layers(&mut self, id: Id<R>, layers: Layers) -> bool {
        self.row_of(id).map(|row| self.bodies.set_layers(row, layers)).is_some()
    }

    /// How it looks.
    #[inline]
    pub fn sprite(&self, id: Id<R>) -> Option<Sprite> {
        self.row_of(id).map(|row| self.bodies.sprite(row))
    }

    /// How it looks, to change.
    #[inline]
    pub fn sprite_mut(&mut self, id: Id<R>) -> Option<SpriteMut<'_, R>> {
        self.row_of(id).map(|row| SpriteMut { sprite: self.bodies.sprite(row), field: self, row })
    }

    #[inline]
    pub(super) fn row_of(&self, id: Id<R>) -> Option<usize> {
        self.table.roster.find(id)
    }

    #[inline]
    pub(super) fn restyle(&mut self, row: usize, sprite: Sprite) {
        let old = self.bodies.sprite(row);
        let state = self.table.roster.states()[row];
        if sprite == old {
            return;
        }
        self.bodies.set_sprite(row, sprite, &self.table.roster);
        let retimed = (sprite.speed, sprite.variant) != (old.speed, old.variant);
        if retimed && self.bodies.ages().exits[usize::from(state)].wait == Wait::ClipEnd {
            self.requeue(row);
        }
    }
}

/// A row's [`Sprite`], from [`Field::sprite_mut`]. The field takes note when this is dropped.
pub struct SpriteMut<'a, R: Row> {
    field: &'a mut Field<R>,
    row: usize,
    sprite: Sprite,
}

impl<R: Row> Deref for SpriteMut<'_, R> {
    type Target = Sprite;

    fn deref(&self) -> &Sprite {
        &self.sprite
    }
}

impl<R: Row> DerefMut for SpriteMut<'_, R> {
    fn deref_mut(&mut self) -> &mut Sprite {
        &mut self.sprite
    }
}

impl<R: Row> Drop for SpriteMut<'_, R> {
    fn drop(&mut self) {
        self.field.restyle(self.row, self.sprite);
    }
}

impl<R: Row> fmt::Debug for SpriteMut<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sprite.fmt(f)
    }
}
