//! One layer of a level.

use super::{object::LevelObject, properties::Properties};
use crate::geom::Bounds;
use crate::sprite::TileLayer;
use glam::Vec2;

/// What a [`LevelLayer`] was made as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerKind {
    /// Tiles, placed by hand or by rules.
    #[default]
    Tiles,
    /// LDtk's grid of numbers, which may have tiles too.
    IntGrid,
    /// Objects or entities.
    Objects,
    /// One picture, which may repeat.
    Image,
}

/// A layer of a [`Level`](crate::Level). Groups are not layers: their offset, opacity, tint, parallax, visibility and properties
/// are passed down to those in them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LevelLayer {
    /// What the designer called it.
    pub name: String,
    /// Its name after the names of its groups, as in `Town/Roofs`.
    pub path: String,
    /// Its class in Tiled.
    pub class: String,
    /// What it was made as.
    pub kind: LayerKind,
    /// Whether it is shown.
    pub is_visible: bool,
    /// Its opacity, from 0 to 1.
    pub opacity: f32,
    /// How far it is moved. The positions of its tiles and objects already include this.
    pub offset: Vec2,
    /// Its custom values.
    pub properties: Properties,
    /// What it draws. An image layer is one large tile, or `None` if its image is neither a PNG nor an
    /// Aseprite file.
    pub tiles: Option<TileLayer>,
    /// Its objects, in the file's order.
    pub objects: Vec<LevelObject>,
    pub(super) values: Option<Values>,
}

/// The numbers of an IntGrid.
#[derive(Clone, Debug)]
pub(super) struct Values {
    pub columns: usize,
    pub cell_size: f32,
    /// Row by row.
    pub values: Vec<u32>,
    pub names: Vec<(u32, String)>,
    pub is_y_up: bool,
}

impl LevelLayer {
    /// The IntGrid value that has this name.
    pub fn value_named(&self, name: &str) -> Option<u32> {
        self.values.as_ref()?.names.iter().find(|known| known.1 == name).map(|known| known.0)
    }

    /// Each cell of an IntGrid that is not 0, and its value, row by row.
    pub fn values(&self) -> impl Iterator<Item = (Bounds, u32)> {
        self.values.iter().flat_map(move |grid| {
            grid.values.iter().enumerate().filter(|&(_, &value)| value != 0).map(
                move |(index, &value)| {
                    let row = (index / grid.columns) as f32;
                    let corner = self.offset
                        + Vec2::new(
                            (index % grid.columns) as f32,
                            if grid.is_y_up { -1.0 - row } else { row },
                        ) * grid.cell_size;
                    (Bounds::new(corner, corner + grid.cell_size), value)
                },
            )
        })
    }
}
