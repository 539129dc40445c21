//! Finds the tiles that are parts of one picture, such as a tree, so that they are sorted by y as one.
//!
//! Two tiles are *joined* if they lie side by side on the map as they do in their tileset, and the art runs across the edge between them.
//! A wall is built of such pieces too, but repeats them. So tiles stand on the lowest of all that they are joined to only if no piece is
//! missing, and otherwise on the lowest in their own column.

use super::{catalog::Catalog, layer::LevelLayer, pixels};
use crate::sprite::{Layout, Pictures, Tile, TileLayer};
use std::collections::{HashMap, HashSet};

/// The property by which a tile says how many pixels further down it stands. Such a tile is joined to none.
const OFFSET: &str = "ysort_offset";
const WAYS: [[i32; 2]; 4] = [[0, 1], [0, -1], [1, 0], [-1, 0]];

/// A tile in a cell. A tree can be spread over several layers, if they have the same grid.
type Part = ([u32; 4], [i32; 2], Tile);

struct Joints<'a> {
    pictures: &'a Pictures,
    catalog: &'a Catalog,
    /// For each tile, the one that its art runs into along each of [`WAYS`].
    known: HashMap<Tile, [Option<Tile>; 4]>,
}

impl Joints<'_> {
    fn offset_of(&self, tile: Tile) -> Option<f32> {
        Some(self.catalog.details.get(&tile.index())?.properties.number(OFFSET)?.clamp(-1e9, 1e9)
            as f32)
    }

    fn of(&mut self, tile: Tile) -> [Option<Tile>; 4] {
        if !self.known.contains_key(&tile) {
            self.known.insert(tile, WAYS.map(|way| self.find(tile, way)));
        }
        self.known[&tile]
    }

    fn find(&self, tile: Tile, [x, y]: [i32; 2]) -> Option<Tile> {
        let [is_mirrored, false, false] = tile.flips() else { return None };
        let (x, tileset) = (if is_mirrored { -x } else { x }, self.catalog.tileset_of(tile)?);
        let place = tile.index() - tileset.indices.start;
        let column = place
            .checked_rem(tileset.columns)?
            .checked_add_signed(x)
            .filter(|&column| column < tileset.columns)?;
        let index = tileset.indices.start
            + (place / tileset.columns).checked_add_signed(y)? * tileset.columns
            + column;
        let other = Tile::new(index).with_flips(tile.flips());
        (tileset.indices.contains(&index)
            && self.offset_of(tile).or(self.offset_of(other)).is_none())
        .then_some(())?;

        let [first, second] = [tile.index().min(index), tile.index().max(index)]
            .map(|index| &self.pictures.pictures[index as usize]);
        let (across, texture) =
            (usize::from(y != 0), self.pictures.textures.get(first.texture as usize)?);
        let is_drawn = |rect: [u16; 4], edge: u16, along: u16| {
            let mut texel = [rect[0], rect[1]].map(u32::from);
            texel[across] += u32::from(edge);
            texel[1 - across] += u32::from(along);
            pixels::at(texture, texel)[3] > 0
        };
        let last = first.rect[2 + across].checked_sub(1)?;
        let mut edge = 0..first.rect[3 - across].min(second.rect[3 - across]);
        edge.any(|along| is_drawn(first.rect, last, along) && is_drawn(second.rect, 0, along))
            .then_some(other)
    }

    /// The parts that `part` should be joined to, along each of [`WAYS`].
    fn beside(&mut self, (grid, [x, y], tile): Part) -> [Option<Part>; 4] {
        let tiles = self.of(tile);
        [0, 1, 2, 3].map(|way| Some((grid, [x + WAYS[way][0], y + WAYS[way][1]], tiles[way]?)))
    }
}

fn grid_of(tiles: &TileLayer) -> [u32; 4] {
    [tiles.origin.x, tiles.origin.y, tiles.cell_size.x, tiles.cell_size.y].map(f32::to_bits)
}

/// Sets the feet of the tiles of all the layers that are sorted by y.
pub(super) fn stand_together(layers: &mut [LevelLayer], pictures: &Pictures, catalog: &Catalog) {
    let mut sorted: Vec<_> = layers
        .iter_mut()
        .flat_map(|layer| &mut layer.tiles)
        .filter(|tiles| tiles.depth.is_none())
        .collect();
    let (mut joints, mut parts) =
        (Joints { pictures, catalog, known: HashMap::new() }, HashSet::new());
    for tiles in sorted.iter().filter(|tiles| tiles.layout == Layout::Square) {
        let fills_cell =
            |tile: Tile| pictures.pictures[tile.index() as usize].size == tiles.cell_size;
        let joinable =
            tiles.tiles().filter(|&(_, tile)| fills_cell(tile) && joints.of(tile) != [None; 4]);
        parts.extend(joinable.map(|(cell, tile)| (grid_of(tiles), cell, tile)));
    }

    // The row that each part stands on.
    let mut rows = HashMap::with_capacity(parts.len());
    for &first in &parts {
        if rows.contains_key(&first) {
            continue;
        }
        let (mut group, mut next, mut is_whole) = (vec![first], 0, true);
        rows.insert(first, 0);
        while let Some(&part) = group.get(next) {
            for other in joints.beside(part).into_iter().flatten() {
                is_whole &= parts.contains(&other);
                group.extend(
                    (parts.contains(&other) && rows.insert(other, 0).is_none()).then_some(other),
                );
            }
            next += 1;
        }
        let lowest = group.iter().map(|part| part.1[1]).max();
        for part in group {
            let column = std::iter::successors(Some(part), |&part| {
                joints.beside(part)[0].filter(|below| parts.contains(below))
            });
            let row = lowest.filter(|_| is_whole).or_else(|| Some(column.last()?.1[1]));
            rows.insert(part, row.unwrap_or(part.1[1]));
        }
    }

    for tiles in &mut sorted {
        let (grid, height) = (grid_of(tiles), tiles.cell_size.y);
        let joined =
            |cell: [i32; 2], tile| Some((rows.get(&(grid, cell, tile))? - cell[1]) as f32 * height);
        tiles.set_feet(|cell, tile| {
            joints.offset_of(tile).or_else(|| joined(cell, tile)).unwrap_or(0.0)
        });
    }
}
