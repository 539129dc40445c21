//! A grid of tiles to draw.

use super::tileset::Picture;
use super::{Layout, Tile, Tileset};
use crate::geom::{Bounds, point};
use crate::sprite::art::{Blend, Material};
use glam::{DVec2, Vec2};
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
    pub(crate) layout: Layout,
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
    /// Whether the tile in cell `[0, 0]` is in every column, and in every row.
    pub(crate) repeats: [bool; 2],
    /// What is outside this is cut off.
    pub(crate) clip: Option<Bounds>,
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

impl Placed {
    pub fn in_column(self, column: i32) -> Self {
        Self { column, ..self }
    }
}

/// The bit that a [`Tile`] leaves free between its flips and its index.
const STACKED: u32 = 1 << 3;

/// A tile from a level file that shares its cell, or differs in some way from a plain one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackedTile {
    pub tile: Tile,
    pub offset: Vec2,
    /// The size of an object. Its middle is then `offset` from the bottom left of the cell.
    pub size: Option<Vec2>,
    /// Radians, after its flips.
    pub turn: f32,
    pub tint: [u8; 4],
    /// How much further down than its cell it stands, for sorting by y.
    pub foot: f32,
}

impl StackedTile {
    #[inline]
    pub fn plain(tile: Tile) -> Self {
        Self { tile, offset: Vec2::ZERO, size: None, turn: 0.0, tint: [255; 4], foot: 0.0 }
    }

    /// Where its middle is from the bottom left of its cell, and its size before any turn.
    #[inline]
    pub fn placed(&self, picture: &Picture) -> (Vec2, Vec2) {
        let (center, size) = self.size.map_or_else(
            || picture.placed_in(picture.size, self.tile.flips()[2]),
            |size| (Vec2::ZERO, size),
        );
        (center + self.offset, size)
    }

    /// Half the size of an upright box that holds it, if it is drawn at `size`.
    #[inline]
    pub fn extent(&self, size: Vec2) -> Vec2 {
        match self.tile.flips()[2] {
            _ if self.turn != 0.0 => Vec2::splat(size.length() / 2.0),
            true => Vec2::new(size.y, size.x).abs() / 2.0,
            false => size.abs() / 2.0,
        }
    }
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
            repeats: [false; 2],
            clip: None,
            layout: Layout::Square,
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
        tile.inspect(|&tile| self.make_room_for(StackedTile::plain(tile)));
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

    /// What a cell covers, or on an isometric or hexagonal map the box round that.
    #[inline]
    pub fn bounds_of(&self, cell: [i32; 2]) -> Bounds {
        let corner = self.origin.as_dvec2() + self.corner_of(cell);
        Bounds::new(corner.as_vec2(), (corner + self.cell_size.as_dvec2()).as_vec2())
    }

    /// The cell under a position, in any orientation. It takes no account of parallax.
    pub fn cell_at(&self, position: impl Into<[f32; 2]>) -> [i32; 2] {
        self.layout
            .cell_at(self.cell_size.as_dvec2(), point(position).as_dvec2() - self.origin.as_dvec2())
    }

    /// The top left of the box round a cell, from the origin.
    #[inline]
    pub(crate) fn corner_of(&self, cell: [i32; 2]) -> DVec2 {
        self.layout.corner(self.cell_size.as_dvec2(), cell)
    }

    /// The y by which a tile in a cell is sorted, from the origin. A row that is beside a diamond or a hexagon is in front of it as soon
    /// as it is below its middle.
    #[inline]
    pub(crate) fn foot_of(&self, cell: [i32; 2], tile: &StackedTile) -> f64 {
        let share = if self.layout == Layout::Square { 1.0 } else { 0.5 };
        self.corner_of(cell).y + f64::from(share * self.cell_size.y) + f64::from(tile.foot)
    }

    /// A tile's place in the order of drawing, and its details. Plain tiles come after all stacked ones.
    #[inline]
    pub(crate) fn unpack(&self, placed: Placed) -> (u32, StackedTile) {
        let number = placed.bits >> Tile::INDEX_SHIFT;
        match placed.bits & STACKED {
            0 => (u32::MAX, StackedTile::plain(Tile(placed.bits))),
            _ => (number, self.stacked[number as usize]),
        }
    }

    /// Widens `reach` to hold this tile.
    #[inline]
    fn make_room_for(&mut self, tile: StackedTile) {
        if let Some(picture) = self.tileset.0.pictures.get(tile.tile.index() as usize) {
            let (center, size) = tile.placed(picture);
            let half = tile.extent(size);
            self.reach =
                Bounds::new(self.reach.min.min(center - half), self.reach.max.max(center + half));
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
    pub(crate) fn stack(&mut self, cell: [i32; 2], tile: StackedTile) {
        self.push(cell, Tile(Tile::new(self.stacked.len() as u32).0 | STACKED));
        self.stacked.push(tile);
    }

    /// As [`tiles`](Self::tiles), with all that is known of each.
    pub(crate) fn stacked_tiles(&self) -> impl Iterator<Item = ([i32; 2], StackedTile)> {
        self.rows.iter().flat_map(move |(&row, tiles)| {
            tiles.iter().map(move |&placed| ([placed.column, row], self.unpack(placed).1))
        })
    }

    /// Gives each tile the [`foot`](StackedTile::foot) that `foot_of` says.
    pub(crate) fn set_feet(&mut self, mut foot_of: impl FnMut([i32; 2], Tile) -> f32) {
        for (&row, placed) in self
            .rows
            .iter_mut()
            .flat_map(|(row, tiles)| tiles.iter_mut().map(move |placed| (row, placed)))
        {
            if placed.bits & STACKED != 0 {
                let own = &mut self.stacked[(placed.bits >> Tile::INDEX_SHIFT) as usize];
                own.foot = foot_of([placed.column, row], own.tile);
            } else if let foot = foot_of([placed.column, row], Tile(placed.bits))
                && foot != 0.0
            {
                let tile = Tile(std::mem::replace(
                    &mut placed.bits,
                    Tile::new(self.stacked.len() as u32).0 | STACKED,
                ));
                self.stacked.push(StackedTile { foot, ..StackedTile::plain(tile) });
            }
        }
    }

    /// Sets the tileset and sorts the rows. Cell `first` becomes `[0, 0]`, and stays where it is in the world.
    pub(crate) fn finish(&mut self, tileset: &Tileset, first: [i32; 2], is_reversed: [bool; 2]) {
        self.tileset = tileset.clone();
        self.origin += (self.corner_of(first) - self.corner_of([0, 0])).as_vec2();
        self.is_reversed = is_reversed;
        for (row, mut tiles) in std::mem::take(&mut self.rows) {
            tiles.sort_by_key(|placed| placed.column);
            tiles.shrink_to_fit();
            for placed in &mut tiles {
                placed.column -= first[0];
                self.make_room_for(self.unpack(*placed).1);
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
