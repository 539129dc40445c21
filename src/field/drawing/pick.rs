//! Asking a draw list about the rows that it shows.

use crate::field::Field;
use crate::geom::point;
use crate::sprite::{DrawList, Instance, Texture};
use crate::table::{Id, Row};
use crate::work::Counter;
use glam::Vec2;
use std::fmt;

/// Why a row is not drawn, from [`DrawList::why_hidden`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hidden {
    /// Its id is dead.
    Dead,
    /// Its field has not been added since `begin`, or only with another clip.
    NotAdded,
    /// Its state has no clip.
    NoClip,
    /// [`Style::only`](crate::Style::only) or [`except`](crate::Style::except) leaves it out.
    Filtered,
    /// Its position is NaN or infinite.
    Nowhere,
    /// It is out of view, or came after its field was added.
    OutOfView,
    /// Its tint or a fade leaves it no alpha.
    Clear,
    /// It covers no area, by its scale or its frame, or its scale or rotation is not finite.
    NoArea,
}

impl fmt::Display for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dead => "its id is dead",
            Self::NotAdded => "its field has not been added to this list since `begin`",
            Self::NoClip => "its state has no clip",
            Self::Filtered => "the filter of its field's style leaves it out",
            Self::Nowhere => "its position is not finite",
            Self::OutOfView => "it is out of view, or came after its field was added",
            Self::Clear => "its tint or a fade leaves it no alpha",
            Self::NoArea => "its scale or its frame gives it no area",
        })
    }
}

/// Whether any of the sprite's picture is at `point`. A texture whose pixels are not known counts as solid.
fn covers(instance: &Instance, texture: &Texture, point: Vec2) -> bool {
    let Some([x, y]) = instance.texel_at(point).filter(|_| instance.tint[3] > 0) else {
        return false;
    };
    texture.rgba().is_none_or(|pixels| pixels[4 * (y * texture.width() + x) as usize + 3] > 0)
}

impl<M> DrawList<M> {
    /// The front-most row of `field` whose picture, as this list last showed it, has a pixel that is not clear at `point`: for the row
    /// under the mouse. Shadows, bars, attached parts, effects and materials do not count.
    ///
    /// It costs what a view of that point would: the rows near it, and those in view that move.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Cow {} enum Mood { Calm } }
    /// let (mut cows, mut list) = (Field::<Cow>::new(16.0), DrawList::<()>::new());
    /// cows.rules(Mood::Calm).clip(Clip::strip(&Texture::external(16, 16)?, 1, 1.0)?);
    /// let [_behind, daisy] = [20.0, 24.0].map(|y| cows.spawn(Mood::Calm, [20.0, y], Cow {}));
    /// list.begin(Bounds::new([0.0, 0.0], [320.0, 180.0])).add(&cows);
    /// assert_eq!(list.pick(&cows, [20.0, 12.0]), Some(daisy));
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    #[doc(alias = "hit test", alias = "mouse")]
    pub fn pick<R: Row>(&self, field: &Field<R>, at: impl Into<[f32; 2]>) -> Option<Id<R>> {
        let (at, (source, caches)) = (point(at), self.caches_of(field));
        let mut front = None;
        for (number, cache) in caches.enumerate().filter(|_| at.is_finite()) {
            let rows = cache.rows_near(&source, at);
            Counter::SpritesPlayed.add(rows.len());
            for row in rows.iter() {
                let sprite = cache
                    .sprite_of(row, source.down)
                    .filter(|(instance, texture, _)| covers(instance, texture, at));
                front = front.max(sprite.map(|(.., (depth, key))| (depth, number, key, row)));
            }
        }
        front.map(|(.., row)| field.table.roster.id(row))
    }

    /// Why a row of `field` is not drawn by what has been added since [`begin`](Self::begin), or `None` if it is. It may still be behind
    /// something else. It goes by the row's own sprite, and not by its attached parts. It is O(1).
    pub fn why_hidden<R: Row>(&self, field: &Field<R>, id: Id<R>) -> Option<Hidden> {
        let Some(row) = field.table.roster.find(id) else { return Some(Hidden::Dead) };
        let (source, caches) = self.caches_of(field);
        let reasons = caches.map(|cache| {
            let Some((instance, ..)) = cache.sprite_of(row, source.down) else {
                return Some(match () {
                    () if source.clip_table.variants(source.states[row]) == 0 => Hidden::NoClip,
                    () if !source.positions[row].is_finite() => Hidden::Nowhere,
                    () if !cache.allows(row) => Hidden::Filtered,
                    () => Hidden::OutOfView,
                });
            };
            let corners = instance.corners();
            let area = (corners[1] - corners[0]).perp_dot(corners[3] - corners[0]);
            let [least, most] = [Vec2::min, Vec2::max]
                .map(|pick| corners.into_iter().reduce(pick).expect("there are four"));
            match () {
                () if area == 0.0 || !area.is_finite() => Some(Hidden::NoArea),
                () if !(least.cmplt(self.view().max).all()
                    && most.cmpgt(self.view().min).all()) =>
                {
                    Some(Hidden::OutOfView)
                }
                () => (instance.tint[3] == 0).then_some(Hidden::Clear),
            }
        });
        reasons.reduce(|first, next| next.and(first)).unwrap_or(Some(Hidden::NotAdded))
    }
}
