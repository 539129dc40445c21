//! Things that a designer has placed.

use super::properties::Properties;
use crate::geom::Bounds;
use crate::sprite::{Blend, Picture, Tile};
use glam::Vec2;

/// An object in Tiled, or an entity in LDtk, with whatever it takes from its template and its tile.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LevelObject {
    /// Tiled's number, or LDtk's `iid`.
    pub id: String,
    /// What the designer called it. In LDtk, its field `name`, if it has one.
    pub name: String,
    /// Its class or type in Tiled, or its identifier in LDtk.
    pub class: String,
    /// The point that it turns about, with its layer's offset.
    pub position: Vec2,
    /// Its width and height.
    pub size: Vec2,
    /// Where in it `position` is, as a share of its size: `[0, 0]` for a box, `[0, 1]` for a tile in Tiled, the pivot in LDtk.
    pub anchor: Vec2,
    /// Its rotation in radians, from the x axis towards the y axis.
    pub rotation: f32,
    /// Whether it and its layer are shown.
    pub is_visible: bool,
    /// Its form.
    pub shape: ObjectShape,
    /// Its picture, for [`Level::sprite_of`](crate::Level::sprite_of).
    pub tile: Option<Tile>,
    /// Its custom values.
    pub properties: Properties,
    /// Its tags in LDtk.
    pub tags: Vec<String>,
    pub(super) look: Look,
}

/// How the editor shows an object, beyond what a game is told of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Look {
    /// With its own opacity, and its layer's tint and opacity.
    pub tint: [f32; 4],
    pub blend: Blend,
    pub fit: Fit,
    /// Whether the designer drew its outline, which then has to fit the map of walls, and did not just place a thing.
    pub is_drawn_shape: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self { tint: [1.0; 4], blend: Blend::Alpha, fit: Fit::Box, is_drawn_shape: false }
    }
}

/// How large an object's tile is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    /// As its tileset fills a box of the object's size.
    Box,
    /// As large as fits that box, with the anchors of the two together.
    Inside,
    /// At its own size, with the anchors together.
    Unscaled,
}

/// Where a picture lies in a level, with y down. Its tile's flips come before `turn`.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub center: Vec2,
    pub size: Vec2,
    pub turn: f32,
}

/// A tint as bytes.
pub(super) fn bytes_of(tint: [f32; 4]) -> [u8; 4] {
    tint.map(|share| (share * 255.0 + 0.5) as u8)
}

/// The form of a [`LevelObject`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ObjectShape {
    /// A box of its size.
    #[default]
    Rect,
    /// The ellipse that fills a box of its size.
    Ellipse,
    /// A box of its size, with round ends.
    Capsule,
    /// Only its position.
    Point,
    /// A closed shape, whose corners are measured from its position and before its rotation.
    Polygon(Vec<Vec2>),
    /// An open line, whose corners are measured like a polygon's.
    Polyline(Vec<Vec2>),
    /// Text in a box of its size.
    Text(String),
}

impl LevelObject {
    /// Its corners in the level, in order. A box starts at its top left, and a round shape has about 32.
    pub fn outline(&self) -> Vec<Vec2> {
        let half = self.size / 2.0;
        let middle = half - self.anchor * self.size;
        let unit = |angle: f32| Vec2::new(libm::cosf(angle), libm::sinf(angle));
        // A box with rounded corners, as four arcs of eight segments each.
        let rounded = |radii: Vec2| {
            let quarters =
                [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().zip(0_u8..);
            let arc = move |(signs, quarter): ([f32; 2], u8)| {
                (0..=8).map(move |step| {
                    (half - radii) * Vec2::from(signs)
                        + radii * unit(f32::from(quarter * 8 + step) * std::f32::consts::PI / 16.0)
                })
            };
            let mut corners: Vec<_> =
                quarters.flat_map(arc).map(|corner| middle + corner).collect();
            corners.dedup();
            corners
        };
        let corners = match &self.shape {
            ObjectShape::Point => vec![Vec2::ZERO],
            ObjectShape::Polygon(corners) | ObjectShape::Polyline(corners) => corners.clone(),
            ObjectShape::Ellipse => rounded(half),
            ObjectShape::Capsule => rounded(Vec2::splat(half.min_element())),
            ObjectShape::Rect | ObjectShape::Text(_) => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
                .map(|corner| (corner - self.anchor) * self.size)
                .into(),
        };
        corners
            .into_iter()
            .map(|corner| self.position + unit(self.rotation).rotate(corner))
            .collect()
    }

    /// The upright box round its outline.
    pub fn bounds(&self) -> Bounds {
        let outline = self.outline();
        let first = outline.first().copied().unwrap_or(self.position);
        outline.into_iter().fold(Bounds::new(first, first), |bounds, corner| {
            Bounds::new(bounds.min.min(corner), bounds.max.max(corner))
        })
    }

    /// Where the middle of its picture is from its position before it is turned, and how large that is drawn. Both have y down.
    pub(super) fn placed(&self, picture: &Picture, is_y_up: bool) -> (Vec2, Vec2) {
        let anchor =
            if is_y_up { Vec2::new(self.anchor.x, 1.0 - self.anchor.y) } else { self.anchor };
        let size = match self.look.fit {
            Fit::Box => {
                let (center, size) =
                    picture.placed_in(self.size, self.tile.is_some_and(|tile| tile.flips()[2]));
                return (center + (Vec2::Y - anchor) * self.size, size);
            }
            Fit::Inside => {
                picture.pixels() * (self.size / picture.pixels().max(Vec2::ONE)).min_element()
            }
            Fit::Unscaled => picture.pixels(),
        };
        ((0.5 - anchor) * size, size)
    }

    pub(super) fn pose(&self, picture: &Picture, is_y_up: bool) -> Pose {
        let ((center, size), down) =
            (self.placed(picture, is_y_up), if is_y_up { -1.0 } else { 1.0 });
        let (sin, cos) = libm::sincosf(self.rotation * down);
        Pose {
            center: self.position * Vec2::new(1.0, down) + Vec2::new(cos, sin).rotate(center),
            size,
            turn: self.rotation * down,
        }
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        let shape = match &self.shape {
            ObjectShape::Polygon(corners) | ObjectShape::Polyline(corners) => {
                size_of_val(corners.as_slice())
            }
            ObjectShape::Text(text) => text.len(),
            _ => 0,
        };
        size_of::<Self>()
            + self.id.len()
            + self.name.len()
            + self.class.len()
            + shape
            + self.tags.iter().map(|tag| tag.len() + size_of::<String>()).sum::<usize>()
            + self.properties.bytes()
    }
}
