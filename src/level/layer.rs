//! One layer of a level.

use super::{
    object::{LevelObject, bytes_of},
    properties::Properties,
};
use crate::geom::Bounds;
use crate::sprite::{DrawList, StackedTile, TileLayer};
use glam::Vec2;
use std::sync::OnceLock;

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
    /// What it draws. An image layer is one large tile, or `None` if its image is in a format that is not read.
    pub tiles: Option<TileLayer>,
    /// Its objects, in the file's order.
    pub objects: Vec<LevelObject>,
    pub(super) values: Option<Values>,
    pub(super) pictures: Option<ObjectPictures>,
}

/// The tiles of a layer's objects as a tile layer, so that a draw list keeps and culls them as it does any other.
#[derive(Debug)]
pub(super) struct ObjectPictures {
    /// It has the layer's tileset, depth, blend mode and parallax, and no tiles.
    pub blank: TileLayer,
    /// Whether lower objects are in front, and not later ones.
    pub is_top_down: bool,
    pub is_y_up: bool,
    /// It is made when it is first drawn.
    pub filled: OnceLock<TileLayer>,
}

/// A clone may be about to be edited, so it leaves out what was made from the objects.
impl Clone for ObjectPictures {
    fn clone(&self) -> Self {
        Self { blank: self.blank.clone(), filled: OnceLock::new(), ..*self }
    }
}

impl ObjectPictures {
    /// The side of the cells by which objects are culled.
    pub const CELL: Vec2 = Vec2::splat(128.0);

    pub fn new(blank: TileLayer, is_top_down: bool) -> Self {
        Self { blank, is_top_down, is_y_up: false, filled: OnceLock::new() }
    }

    fn fill(&self, objects: &[LevelObject]) -> TileLayer {
        let (mut layer, tileset, mut shown) =
            (self.blank.clone().with_origin(Vec2::ZERO), &self.blank.tileset, Vec::new());
        for object in objects.iter().filter(|object| object.is_visible) {
            let Some((tile, picture)) = object
                .tile
                .and_then(|tile| Some((tile, tileset.0.pictures.get(tile.index() as usize)?)))
            else {
                continue;
            };
            let (pose, LevelObject { position, anchor, size, .. }) =
                (object.pose(picture, self.is_y_up), object);
            let bottom = if self.is_y_up {
                anchor.y * size.y - position.y
            } else {
                position.y + (1.0 - anchor.y) * size.y
            };
            let cell = (pose.center / Self::CELL).floor();
            let bottom_left = (cell + Vec2::Y) * Self::CELL;
            let (offset, foot, tint) =
                (pose.center - bottom_left, bottom - bottom_left.y, bytes_of(object.look.tint));
            if (offset + pose.size + foot + pose.turn).is_finite() {
                shown.push((
                    bottom,
                    cell.as_ivec2().into(),
                    StackedTile {
                        tile,
                        offset,
                        size: Some(pose.size),
                        turn: pose.turn,
                        tint,
                        foot,
                    },
                ));
            }
        }
        if self.is_top_down {
            shown.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        shown.into_iter().for_each(|(_, cell, tile)| layer.stack(cell, tile));
        layer.finish(tileset, [0, 0], [false; 2]);
        layer
    }
}

impl<M> DrawList<M> {
    /// Draws the visible objects of a layer that have tiles, as the editor shows them, with their animations at the time `seconds`. It
    /// costs what [`add_tiles`](Self::add_tiles) does, and needs the feature `level`.
    ///
    /// They stand among the rows of fields, each on its bottom edge. A layer is flat instead, as [a tile layer](Self::add_level) would be,
    /// if it has the property `depth`, or has Tiled's manual drawing order and no `ysort`.
    ///
    /// To move or hide an object, edit it through a new call of [`Level::layer_mut`](crate::Level::layer_mut). The next frame then costs
    /// every object of that layer, so give things that move all the time to a field.
    pub fn add_objects(&mut self, layer: &LevelLayer, seconds: impl Into<f64>) -> &mut Self {
        match layer.pictures.as_ref().filter(|_| layer.is_visible) {
            Some(pictures) => self
                .add_tiles(pictures.filled.get_or_init(|| pictures.fill(&layer.objects)), seconds),
            None => self,
        }
    }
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
    /// For before it is edited.
    pub(super) fn forget_pictures(&mut self) -> &mut Self {
        self.pictures.iter_mut().for_each(|pictures| _ = pictures.filled.take());
        self
    }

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
