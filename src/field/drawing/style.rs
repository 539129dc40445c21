//! Adding a field to a draw list with options.

use crate::collections::Bits;
use crate::field::{Field, Filter};
use crate::geom::point;
use crate::grid::Subset;
use crate::sprite::{Attached, Clip, DrawList, Instance, Order, Showing, Wind};
use crate::table::{Column, Id, Row};
use glam::Vec2;
use smallvec::SmallVec;
use std::{fmt, ops::RangeFull};

/// How [`DrawList::add_styled`] adds a field of `R`. Any of its options go together.
pub struct Style<'a, R: Row, F = RangeFull, E = fn(Id<R>, &mut Instance)> {
    plain: Plain<'a, R>,
    /// With whether the rows that pass it are the hidden ones.
    filter: Option<(F, bool)>,
    effect: Option<E>,
}

/// The options of a [`Style`] that do not change its type.
struct Plain<'a, R: Row> {
    order: Order,
    clip: Option<&'a Clip>,
    is_grounded: bool,
    wind: Wind,
    attachments: &'a [Attachment<'a, R>],
}

/// A part that is drawn with its row, such as a hat or a sword: see [`Style::with_attachments`].
///
/// It has the row's position, height, scale, rotation, tint and flash, and its clip plays from when the row entered its state.
pub struct Attachment<'a, R: Row> {
    clips: &'a [Clip],
    choice: Option<Column<R, Option<u8>>>,
    offset: Vec2,
    is_behind: bool,
}

impl<'a, R: Row> Attachment<'a, R> {
    /// Every row has this part.
    pub fn new(clip: &'a Clip) -> Self {
        Self {
            clips: std::slice::from_ref(clip),
            choice: None,
            offset: Vec2::ZERO,
            is_behind: false,
        }
    }

    /// Each row has the one of `clips` whose index is in its column `choice`. With `None`, or an index past the end, it has none.
    pub fn chosen(choice: Column<R, Option<u8>>, clips: &'a [Clip]) -> Self {
        Self { clips, choice: Some(choice), offset: Vec2::ZERO, is_behind: false }
    }

    /// Puts its pivot this many of the row's pixels right of the row's pivot, and below it. That turns and flips with the row. An offset
    /// that is not finite is ignored.
    #[must_use]
    pub fn with_offset(self, offset: impl Into<[f32; 2]>) -> Self {
        Self {
            offset: Some(point(offset)).filter(|offset| offset.is_finite()).unwrap_or(self.offset),
            ..self
        }
    }

    /// Draws it just behind its row, and not just in front: for a cape.
    #[must_use]
    pub fn behind(self) -> Self {
        Self { is_behind: true, ..self }
    }
}

impl<R: Row> fmt::Debug for Attachment<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment")
            .field("clips", &self.clips)
            .field("choice", &self.choice)
            .field("offset", &self.offset)
            .field("is_behind", &self.is_behind)
            .finish()
    }
}

impl<R: Row> Style<'_, R> {
    /// As [`DrawList::add`] does: sorted by depth, with the rows' own clips.
    pub fn new() -> Self {
        let plain = Plain {
            order: Order::ByDepth,
            clip: None,
            is_grounded: false,
            wind: Wind::default(),
            attachments: &[],
        };
        Self { plain, filter: None, effect: None }
    }
}

impl<'a, R: Row, F, E> Style<'a, R, F, E> {
    /// As one flat layer at `depth`, with the newest rows on top, as [`DrawList::add_unsorted`] does.
    #[must_use]
    pub fn unsorted(mut self, depth: f32) -> Self {
        self.plain.order = Order::flat(depth, false);
        self
    }

    /// As one flat layer at `depth`, with one batch for each texture, blend mode and material, as [`DrawList::add_grouped`] does.
    #[must_use]
    pub fn grouped(mut self, depth: f32) -> Self {
        self.plain.order = Order::flat(depth, true);
        self
    }

    /// Every row that is drawn shows `clip`. It keeps its [`Sprite`](crate::Sprite) and its fades, but not its timed flash.
    #[must_use]
    pub fn with_clip(mut self, clip: &'a Clip) -> Self {
        self.plain.clip = Some(clip);
        self
    }

    /// Ignores the rows' [heights](crate::Sprite::height), as a shadow does.
    #[must_use]
    pub fn on_the_ground(mut self) -> Self {
        self.plain.is_grounded = true;
        self
    }

    /// Leans each sprite by `wind`, on top of its own lean. The shader does it, so it costs nothing for each sprite.
    ///
    /// ```
    /// use sward::{Style, Wind, prelude::*};
    /// # table! { struct Tuft {} enum Grass { Idle } }
    /// # let (grass, view, seconds, mut list) = (Field::<Tuft>::new(16.0), Bounds::default(), 1.0, DrawList::<()>::new());
    /// list.begin(view).add_styled(&grass, Style::new().in_wind(Wind::new(0.7).at(seconds)));
    /// ```
    #[must_use]
    #[doc(alias = "sway")]
    pub fn in_wind(mut self, wind: Wind) -> Self {
        self.plain.wind = wind;
        self
    }

    /// Draws these parts with each row, in this order, so that no other sprite comes between a row and its parts. They follow any
    /// effect. It costs each visible sprite in every frame. Keep them on the rows' texture, or each is a batch of its own.
    ///
    /// ```
    /// use sward::{Attachment, Style, prelude::*};
    /// table! { struct Guest { hat: Option<u8> } enum Visit { Strolling } }
    /// # let (mut guests, view) = (Field::<Guest>::new(16.0), Bounds::new([0.0, 0.0], [99.0, 99.0]));
    /// # let (mut list, cap) = (DrawList::<()>::new(), Clip::strip(&Texture::external(8, 4)?, 1, 1.0)?);
    /// # let crown = cap.clone();
    /// # guests.rules(Visit::Strolling).clip(&cap);
    /// guests.spawn(Visit::Strolling, [5.0, 5.0], Guest { hat: Some(1) });
    /// let hats = [cap, crown];
    /// let parts = [Attachment::chosen(Guest::hat, &hats).with_offset([0.0, -14.0])];
    /// list.begin(view).add_styled(&guests, Style::new().with_attachments(&parts));
    /// assert_eq!(list.len(), 2);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    #[must_use]
    pub fn with_attachments(mut self, attachments: &'a [Attachment<'a, R>]) -> Self {
        self.plain.attachments = attachments;
        self
    }

    /// Draws only the rows that pass `filter`, in place of any filter that was given before: under fog, those with the tag of the player
    /// who sees them. Each list can have its own, and the game's state is not touched.
    ///
    /// A tag or a layer costs a step for each 64 of its rows in every frame, and [`Where`](crate::Where) a call for every row of the field.
    #[must_use]
    #[doc(alias = "fog of war", alias = "visible")]
    pub fn only<G: Filter<R>>(self, filter: G) -> Style<'a, R, G, E> {
        Style { plain: self.plain, filter: Some((filter, false)), effect: self.effect }
    }

    /// As [`only`](Self::only), and hides the rows that pass. It costs a step for each 64 rows of the field besides.
    #[must_use]
    #[doc(alias = "hide")]
    pub fn except<G: Filter<R>>(self, filter: G) -> Style<'a, R, G, E> {
        Style { plain: self.plain, filter: Some((filter, true)), effect: self.effect }
    }

    /// Lets `effect` alter each visible sprite for this frame only, in place of any effect that was given before. It costs a copy and
    /// a call for each. Sprites are culled and sorted before it runs, so widen the view by as far as it moves them.
    #[must_use]
    pub fn with_effect<G: FnMut(Id<R>, &mut Instance)>(self, effect: G) -> Style<'a, R, F, G> {
        Style { plain: self.plain, filter: self.filter, effect: Some(effect) }
    }
}

impl<R: Row> Default for Style<'_, R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Row, F, E> fmt::Debug for Style<'_, R, F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Style")
            .field("is_sorted", &(self.plain.order == Order::ByDepth))
            .field("clip", &self.plain.clip)
            .field("is_grounded", &self.plain.is_grounded)
            .field("wind", &self.plain.wind)
            .field("attachments", &self.plain.attachments)
            .field("has_filter", &self.filter.is_some())
            .field("has_effect", &self.effect.is_some())
            .finish()
    }
}

impl<R: Row> Field<R> {
    /// A function that fills a set with the rows that pass `filter`, or if it `hides` those, with the other live rows.
    pub(super) fn allow(&self, filter: impl Filter<R>, hides: bool) -> impl Fn(&mut Bits) {
        let subset = self.subset(filter);
        move |rows| {
            (&subset as &dyn Subset).collect(rows);
            for word in self.table.roster.live().words().take_while(|_| hides) {
                let passing = word.and(rows.mask_at(word.base));
                rows.remove_word(passing);
                rows.insert_word(word.and(!passing.mask));
            }
        }
    }
}

impl<M> DrawList<M> {
    /// Adds a field with any mix of the options of a [`Style`]. It costs the rows that changed or move, and what each option says.
    ///
    /// ```
    /// use sward::{Style, prelude::*};
    /// table! { struct Bird {} enum Flight { Flying } }
    /// # let (mut birds, view) = (Field::<Bird>::new(16.0), Bounds::new([0.0, 0.0], [99.0, 99.0]));
    /// # let (mut list, shadow) = (DrawList::<()>::new(), Clip::strip(&Texture::external(8, 4)?, 1, 1.0)?);
    /// # birds.rules(Flight::Flying).clip(&shadow);
    /// # birds.spawn(Flight::Flying, Body::at([5.0, 5.0]).with_sprite(Sprite::new().with_height(30.0)), Bird {});
    /// // Shadows lie behind everything, and shrink as their birds climb.
    /// let shadows = Style::new().unsorted(f32::MAX).with_clip(&shadow).on_the_ground().with_effect(|id, sprite| {
    ///     sprite.scale /= 1.0 + birds.sprite(id).map_or(0.0, |bird| bird.height / 50.0);
    /// });
    /// list.begin(view).add_styled(&birds, shadows).add(&birds);
    /// assert_eq!(list.len(), 2);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    pub fn add_styled<R: Row>(
        &mut self,
        field: &Field<R>,
        style: Style<R, impl Filter<R>, impl FnMut(Id<R>, &mut Instance)>,
    ) -> &mut Self {
        let Plain { order, clip, is_grounded, wind, attachments } = style.plain;
        let parts: SmallVec<[_; 8]> = attachments
            .iter()
            .map(|&Attachment { clips, choice, offset, is_behind }| {
                let choices = choice.map(|column| field.table.columns.column(column));
                Attached { clips, choices, offset, is_behind }
            })
            .collect();
        let attached_reach = parts.iter().map(Attached::reach).fold(0.0, f32::max);
        let allow = style.filter.map(|(filter, hides)| field.allow(filter, hides));
        let allow = allow.as_ref().map(|allow| allow as _);
        let showing =
            Showing { order, clip, is_grounded, wind, allow, attached_reach, margin: 0.0 };
        match style.effect {
            Some(mut effect) => self.add_altered(field, showing, &parts, |row, instance| {
                effect(field.table.roster.id(row), instance)
            }),
            None if parts.is_empty() => _ = self.add_field(field, showing),
            None => self.add_altered(field, showing, &parts, |_, _| {}),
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
