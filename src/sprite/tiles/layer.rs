//! A grid of tiles to draw.

use super::{Tile, Tileset};
use crate::geom::{Bounds, point};
use crate::sprite::art::{Blend, Material};
use glam::Vec2;
use std::{collections::BTreeMap, fmt, sync::Arc};

/// Tiles on an endless grid, for [`DrawList::add_tiles`](crate::DrawList::add_tiles). It is only a picture: walls are a
/// [`TileMap`](crate::TileMap).
///
/// ```
/// use sward::{Tile, TileLayer, Tileset, prelude::*};
/// # let texture = Texture::new(32, 16, [255; 32 * 16 * 4])?;
///
/// let tileset = Tileset::from_grid(&texture, [16, 16])?.with_animation(0, [(0, 0.5), (1, 0.5)])?;
/// let mut water = TileLayer::new(&tileset, [16.0, 16.0]);
/// (0..1000).for_each(|x| water.set([x, 0], Tile::new(0)));
///
/// let mut list = DrawList::<()>::new();
/// list.begin(Bounds::new([0.0, 0.0], [320.0, 180.0])).add_tiles(&water, 0.75);
/// assert_eq!(list.len(), 20);
/// # Ok::<(), sward::SpriteError>(())
/// ```
///
/// A picture that is larger than its cell stands on the cell's bottom left. It takes 8 bytes a tile.
#[derive(Clone)]
pub struct TileLayer {
    pub(crate) tileset: Tileset,
    pub(crate) cell_size: Vec2,
    pub(crate) origin: Vec2,
    pub(crate) scale: f32,
    /// `None` is sorted by y.
    pub(crate) depth: Option<f32>,
    pub(crate) tint: [u8; 4],
    pub(crate) blend: Blend,
    pub(crate) material: Option<Material>,
    pub(crate) parallax: Vec2,
    pub(crate) parallax_center: Vec2,
    /// Whether columns, and rows, are drawn from last to first.
    pub(crate) is_reversed: [bool; 2],
    /// Each row's tiles, sorted by column, so that a view costs one search for each of its rows. Empty rows
    /// and empty cells take no memory.
    ///
    /// ```text
    /// row -1   (column 4, tile) (column 5, tile)
    /// row  7   (column 0, tile) (column 9, stacked 0) (column 9, stacked 1)
    /// ```
    pub(crate) rows: BTreeMap<i32, Vec<Placed>>,
    /// The tiles that need more than a [`Placed`] can hold, in the order of drawing.
    pub(crate) stacked: Vec<StackedTile>,
    /// A box that holds any of its pictures, measured from the bottom left of that picture's cell, before
    /// `scale`. Culling uses it as a margin.
    pub(crate) reach: Bounds,
    /// Identifies this version of the layer. A draw list keeps a clone, and any change to the layer makes a
    /// new stamp, so comparing their addresses tells whether the list is up to date.
    pub(crate) stamp: Arc<()>,
}

/// A tile in a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub column: i32,
    /// The bits of a [`Tile`]. If [`STACKED`] is set, the tile's index is one into `TileLayer::stacked`.
    bits: u32,
}

/// The bit that a [`Tile`] leaves free between its flips and its index.
const STACKED: u32 = 1 << 3;

/// A tile from a level file that shares its cell, is offset from it or is see-through.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackedTile {
    pub tile: Tile,
    pub offset: Vec2,
    pub alpha: u8,
}

impl TileLayer {
    /// An empty layer behind everything else, with cells of this width and height and cell `[0, 0]` at zero.
    ///
    /// # Panics
    /// Unless the size is positive and finite.
    #[track_caller]
    pub fn new(tileset: &Tileset, cell_size: impl Into<[f32; 2]>) -> Self {
        let cell_size = point(cell_size);
        assert!(
            cell_size.is_finite() && cell_size.min_element() > 0.0,
            "a layer cannot have cells of {cell_size}"
        );
        Self {
            tileset: tileset.clone(),
            cell_size,
            origin: Vec2::ZERO,
            scale: 1.0,
            depth: Some(f32::MAX),
            tint: [255; 4],
            blend: Blend::Alpha,
            material: None,
            parallax: Vec2::ONE,
            parallax_center: Vec2::ZERO,
            is_reversed: [false; 2],
            rows: BTreeMap::new(),
            stacked: Vec::new(),
            reach: Bounds::NOTHING,
            stamp: Arc::default(),
        }
    }

    /// Puts the top left of cell `[0, 0]` here.
    #[must_use]
    pub fn with_origin(self, origin: impl Into<[f32; 2]>) -> Self {
        Self { origin: point(origin), stamp: Arc::default(), ..self }
    }

    /// Draws its pictures at this many world units to the pixel.
    #[must_use]
    pub fn with_scale(self, scale: f32) -> Self {
        Self { scale: scale.max(0.0), stamp: Arc::default(), ..self }
    }

    /// Makes it flat, at this depth: `f32::MAX` is behind everything, and `f32::MIN` in front.
    #[must_use]
    pub fn with_depth(self, depth: f32) -> Self {
        Self { depth: Some(depth), stamp: Arc::default(), ..self }
    }

    /// Sorts each tile among the rows of fields, as if it stood on the bottom edge of its cell: for walls and trees.
    #[must_use]
    pub fn y_sorted(self) -> Self {
        Self { depth: None, stamp: Arc::default(), ..self }
    }

    /// Multiplies its red, green, blue and alpha by these.
    #[must_use]
    pub fn with_tint(self, tint: [u8; 4]) -> Self {
        Self { tint, stamp: Arc::default(), ..self }
    }

    /// Sets how it is blended.
    #[must_use]
    pub fn with_blend(self, blend: Blend) -> Self {
        Self { blend, stamp: Arc::default(), ..self }
    }

    /// Draws it with a shader of your own.
    #[must_use]
    pub fn with_material(self, material: &Material) -> Self {
        Self { material: Some(material.clone()), stamp: Arc::default(), ..self }
    }

    /// Makes it scroll `factor` times as fast as the world. It is in its own place while the view is centred on `center`.
    #[must_use]
    pub fn with_parallax(self, factor: impl Into<[f32; 2]>, center: impl Into<[f32; 2]>) -> Self {
        Self {
            parallax: point(factor),
            parallax_center: point(center),
            stamp: Arc::default(),
            ..self
        }
    }

    /// The tile in a cell, or the top one of several.
    pub fn get(&self, [column, row]: [i32; 2]) -> Option<Tile> {
        let row = self.rows.get(&row)?;
        let last = row[..row.partition_point(|placed| placed.column <= column)].last();
        last.filter(|placed| placed.column == column).map(|&placed| self.unpack(placed).1.tile)
    }

    /// Replaces what is in a cell with a tile, or with `None`. It costs O(log rows), plus moving the
    /// tiles to its right in that row.
    pub fn set(&mut self, [column, row]: [i32; 2], tile: impl Into<Option<Tile>>) {
        let tile = tile.into();
        tile.inspect(|&tile| self.make_room_for(tile, Vec2::ZERO));
        if Arc::strong_count(&self.stamp) > 1 {
            self.stamp = Arc::default();
        }
        let placed = tile.map(|tile| Placed { column, bits: tile.0 });
        let tiles = self.rows.entry(row).or_default();
        let cell = tiles.partition_point(|placed| placed.column < column)
            ..tiles.partition_point(|placed| placed.column <= column);
        tiles.splice(cell, placed);
        if tiles.is_empty() {
            self.rows.remove(&row);
        }
    }

    /// Every tile and its cell, row by row.
    pub fn tiles(&self) -> impl Iterator<Item = ([i32; 2], Tile)> {
        self.rows.iter().flat_map(move |(&row, tiles)| {
            tiles.iter().map(move |&placed| ([placed.column, row], self.unpack(placed).1.tile))
        })
    }

    /// What a cell covers.
    #[inline]
    pub fn bounds_of(&self, [column, row]: [i32; 2]) -> Bounds {
        let corner = Vec2::new(column as f32, row as f32);
        Bounds::new(
            self.origin + corner * self.cell_size,
            self.origin + (corner + 1.0) * self.cell_size,
        )
    }

    /// A tile's place in the order of drawing, and its details. Plain tiles come after all stacked ones.
    #[inline]
    pub(crate) fn unpack(&self, placed: Placed) -> (u32, StackedTile) {
        let number = placed.bits >> Tile::INDEX_SHIFT;
        match placed.bits & STACKED {
            0 => {
                (u32::MAX, StackedTile { tile: Tile(placed.bits), offset: Vec2::ZERO, alpha: 255 })
            }
            _ => (number, self.stacked[number as usize]),
        }
    }

    /// Widens `reach` to hold this tile, however it is flipped.
    #[inline]
    fn make_room_for(&mut self, tile: Tile, offset: Vec2) {
        if let Some(picture) = self.tileset.0.pictures.get(tile.index() as usize) {
            let [corner, size] = [offset + picture.offset, Vec2::splat(picture.size.max_element())];
            self.reach = Bounds::new(
                self.reach.min.min(corner - size * Vec2::Y),
                self.reach.max.max(corner + size * Vec2::X),
            );
        }
    }
}

/// For the readers of level files, which fill a layer before they know all of its tileset, and before any list has seen it.
#[cfg(feature = "level")]
impl TileLayer {
    /// Adds a tile without keeping its row sorted, which is left to [`finish`](Self::finish).
    #[inline]
    pub(crate) fn push(&mut self, [column, row]: [i32; 2], tile: Tile) {
        self.rows.entry(row).or_default().push(Placed { column, bits: tile.0 });
    }

    /// As [`push`](Self::push), for a tile that is drawn over those stacked so far.
    pub(crate) fn stack(&mut self, cell: [i32; 2], tile: Tile, offset: Vec2, alpha: u8) {
        self.push(cell, Tile(Tile::new(self.stacked.len() as u32).0 | STACKED));
        self.stacked.push(StackedTile { tile, offset, alpha });
    }

    /// Sets the tileset and sorts the rows. Cell `first` becomes `[0, 0]`, and stays where it is in the world.
    pub(crate) fn finish(&mut self, tileset: &Tileset, first: [i32; 2], is_reversed: [bool; 2]) {
        self.tileset = tileset.clone();
        self.origin = self.bounds_of(first).min;
        self.is_reversed = is_reversed;
        for (row, mut tiles) in std::mem::take(&mut self.rows) {
            tiles.sort_by_key(|placed| placed.column);
            tiles.shrink_to_fit();
            for placed in &mut tiles {
                placed.column -= first[0];
                let StackedTile { tile, offset, .. } = self.unpack(*placed).1;
                self.make_room_for(tile, offset);
            }
            self.rows.insert(row - first[1], tiles);
        }
    }
}

impl fmt::Debug for TileLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileLayer")
            .field("tiles", &self.rows.values().map(Vec::len).sum::<usize>())
            .field("depth", &self.depth)
            .finish()
    }
}
