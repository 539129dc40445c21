//! What a new row needs beside its columns.

use crate::geom::{Hitbox, Layers, point};
use crate::grid::Entry;
use crate::sprite::Sprite;
use glam::Vec2;

/// Where a new row of a [`Field`](crate::Field) stands, what it occupies and how it looks.
/// A bare position will do wherever a body is asked for.
///
/// ```
/// use sward::{Body, Hitbox, Sprite};
///
/// let body = Body::at([3.0, 4.0]).with_hitbox(Hitbox::circle(6.0)).with_sprite(Sprite::new().with_phase(0.3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub(crate) position: Vec2,
    pub(crate) hitbox: Hitbox,
    pub(crate) footprint: Option<Hitbox>,
    pub(crate) layers: Layers,
    pub(crate) sprite: Sprite,
}

impl Body {
    /// A point on layer 0 that shows its state's clip as it is.
    #[inline]
    pub fn at(position: impl Into<[f32; 2]>) -> Self {
        Self {
            position: point(position),
            hitbox: Hitbox::POINT,
            footprint: None,
            layers: Layers::default(),
            sprite: Sprite::new(),
        }
    }

    /// Sets what it occupies.
    #[inline]
    #[must_use]
    pub fn with_hitbox(self, hitbox: Hitbox) -> Self {
        Self { hitbox, ..self }
    }

    /// Sets the ground that it takes up in a crowd, if that is not its hitbox. A walker can then be shot in the chest,
    /// and still stand as close to the next as their feet allow. [`separate`](crate::Selection::separate),
    /// [`keep_out_of`](crate::Selection::keep_out_of) and the verbs for walls, such as [`slide`](crate::Selection::slide), go by
    /// it. Queries, rays and pairs go by the hitbox.
    #[inline]
    #[must_use]
    pub fn with_footprint(self, footprint: Hitbox) -> Self {
        Self { footprint: Some(footprint), ..self }
    }

    #[inline(always)]
    pub(crate) fn entry(&self) -> Entry {
        let Self { position, hitbox, footprint, layers, .. } = *self;
        Entry { position, hitbox, footprint, layers }
    }

    /// Sets its collision layers.
    #[inline]
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets how it looks.
    #[inline]
    #[must_use]
    pub fn with_sprite(self, sprite: Sprite) -> Self {
        Self { sprite, ..self }
    }
}

impl<P: Into<[f32; 2]>> From<P> for Body {
    #[inline]
    fn from(position: P) -> Self {
        Self::at(position)
    }
}
