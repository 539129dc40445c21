//! The parts of drawing that need a field's ids or rules.

use super::Field;
use crate::sprite::{Clip, DrawList, Instance, Material, Order};
use crate::table::{Id, Row};
use std::{fmt, marker::PhantomData};

impl<R: Row> Field<R> {
    /// Draws the clips that have no material of their own with this one, now and later. Each draw list then fills this
    /// field's visible sprites afresh, once.
    pub fn set_material<'a>(&mut self, material: impl Into<Option<&'a Material>>) {
        self.bodies.set_material(material.into(), &self.table.roster);
    }
}

/// How [`DrawList::add_styled`] adds a field of `R`. Any of its options go together.
pub struct Style<'a, R, E = fn(Id<R>, &mut Instance)> {
    order: Order,
    clip: Option<&'a Clip>,
    effect: Option<E>,
    row: PhantomData<fn(R)>,
}

impl<R: Row> Style<'_, R> {
    /// As [`DrawList::add`] does: sorted by depth, with the rows' own clips.
    pub fn new() -> Self {
        Self { order: Order::ByDepth, clip: None, effect: None, row: PhantomData }
    }
}

impl<'a, R: Row, E> Style<'a, R, E> {
    /// As one flat layer at `depth`, with the newest rows on top, as [`DrawList::add_unsorted`] does.
    #[must_use]
    pub fn unsorted(self, depth: f32) -> Self {
        Self { order: Order::flat(depth, false), ..self }
    }

    /// As one flat layer at `depth`, with one batch for each texture, blend mode and material, as [`DrawList::add_grouped`] does.
    #[must_use]
    pub fn grouped(self, depth: f32) -> Self {
        Self { order: Order::flat(depth, true), ..self }
    }

    /// Every row that is drawn shows `clip`. It keeps its [`Sprite`](crate::Sprite) and its fades, but not its timed flash.
    #[must_use]
    pub fn with_clip(self, clip: &'a Clip) -> Self {
        Self { clip: Some(clip), ..self }
    }

    /// Lets `effect` alter each visible sprite for this frame only, in place of any effect that was given before. It costs a copy and
    /// a call for each. Sprites are culled and sorted before it runs, so widen the view by as far as it moves them.
    #[must_use]
    pub fn with_effect<F: FnMut(Id<R>, &mut Instance)>(self, effect: F) -> Style<'a, R, F> {
        Style { order: self.order, clip: self.clip, effect: Some(effect), row: PhantomData }
    }
}

impl<R: Row> Default for Style<'_, R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R, E> fmt::Debug for Style<'_, R, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Style")
            .field("is_sorted", &(self.order == Order::ByDepth))
            .field("clip", &self.clip)
            .field("has_effect", &self.effect.is_some())
            .finish()
    }
}

impl<M> DrawList<M> {
    /// Adds a field with any mix of a flat layer, another clip and an effect. It costs what [`add`](Self::add) does, and the effect.
    ///
    /// ```
    /// use sward::{Style, prelude::*};
    /// table! { struct Bird { height: f32 } enum Flight { Flying } }
    /// # let (mut birds, view) = (Field::<Bird>::new(16.0), Bounds::new([0.0, 0.0], [99.0, 99.0]));
    /// # let (mut list, shadow) = (DrawList::<()>::new(), Clip::strip(&Texture::external(8, 4)?, 1, 1.0)?);
    /// # birds.rules(Flight::Flying).clip(&shadow);
    /// # birds.spawn(Flight::Flying, [5.0, 5.0], Bird { height: 30.0 });
    /// // Shadows lie behind everything, and shrink as their birds climb.
    /// let shadows = Style::new().unsorted(f32::MAX).with_clip(&shadow).with_effect(|id, sprite| {
    ///     sprite.scale /= 1.0 + birds.get(id).map_or(0.0, |bird| bird.height / 50.0);
    /// });
    /// list.begin(view).add_styled(&birds, shadows).add(&birds);
    /// assert_eq!(list.len(), 2);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    pub fn add_styled<R: Row>(
        &mut self,
        field: &Field<R>,
        style: Style<R, impl FnMut(Id<R>, &mut Instance)>,
    ) -> &mut Self {
        let cache = self.add_field(field, style.order, style.clip);
        if let Some(mut effect) = style.effect {
            cache.style(true, |row, instance| effect(field.table.roster.id(row), instance));
        }
        self
    }

    /// As [`add_with`](Self::add_with), and tells `effect` whose sprite each is, so that it can read that row's columns.
    pub fn add_each<R: Row>(
        &mut self,
        field: &Field<R>,
        effect: impl FnMut(Id<R>, &mut Instance),
    ) -> &mut Self {
        self.add_styled(field, Style::new().with_effect(effect))
    }
}
