//! Where the cells, the collision shapes and the objects of a level lie, and how fine a map it takes to hold them.

use super::contents::Level;
use super::cover::{Cover, Piece};
use super::layer::{LayerKind, LevelLayer};
use super::object::{LevelObject, ObjectShape, Pose};
use crate::geom::Bounds;
use crate::sprite::{Layout, StackedTile, Tile, TileLayer};
use crate::tiles::TileMap;
use glam::Vec2;

/// How many tiles of the walls lie along a side of the editor's tile, for shapes that no fewer would fit exactly. Routes then cost 16
/// times as much, and a wall is at most a quarter of a tile too thick.
const USUAL_SPLIT: u32 = 4;
/// A level is not split by itself into more tiles than this, whose list would take 128 MiB.
const MOST_FINE_TILES: u64 = 1 << 24;

/// Which parts of a tile or an object count.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    /// Its cell or its outline, if it has no collision shapes.
    pub whole: bool,
    pub shape: &'a dyn Fn(&LevelObject) -> bool,
}

impl Parts<'_> {
    pub const ALL: Self = Self { whole: true, shape: &|_| true };
}

type Visit<'a> = &'a mut dyn FnMut(Piece);

impl Level {
    fn with_y_down(&self, bounds: Bounds) -> Bounds {
        if self.is_y_up { bounds.mirrored() } else { bounds }
    }

    pub(super) fn cover(&self) -> Cover {
        Cover::new(&self.map, self.with_y_down(self.map.bounds()))
    }

    pub(super) fn shapes_of(&self, tile: Tile) -> &[LevelObject] {
        self.details_of(tile).map_or(&[], |details| &details.shapes)
    }

    /// The cells of an IntGrid, with y down.
    pub(super) fn cells_of(
        &self,
        layer: &LevelLayer,
    ) -> impl Iterator<Item = (Piece<'static>, u32)> {
        layer.values().map(|(cell, value)| (Piece::Box(self.with_y_down(cell)), value))
    }

    pub(super) fn visit_tile(
        &self,
        grid: &TileLayer,
        cell: [i32; 2],
        tile: &StackedTile,
        parts: Parts,
        visit: Visit,
    ) {
        let bounds = grid.bounds_of(cell);
        if self.shapes_of(tile.tile).is_empty() {
            match grid.layout.outline(grid.cell_size.as_dvec2()) {
                _ if !parts.whole => {}
                Some(corners) => {
                    visit(Piece::Polygon(&corners.map(|corner| bounds.min + corner.as_vec2())))
                }
                None => visit(Piece::Box(bounds)),
            }
            return;
        }
        let (center, size) = tile.placed(&self.tileset.0.pictures[tile.tile.index() as usize]);
        let center = Vec2::new(bounds.min.x, bounds.max.y) + center * grid.scale;
        self.visit_shapes(
            tile.tile,
            Pose { center, size: size * grid.scale, turn: tile.turn },
            parts,
            visit,
        );
    }

    pub(super) fn visit_object(&self, object: &LevelObject, parts: Parts, visit: Visit) {
        match object.tile.filter(|&tile| !self.shapes_of(tile).is_empty()) {
            Some(tile) => {
                let pose =
                    object.pose(&self.tileset.0.pictures[tile.index() as usize], self.is_y_up);
                self.visit_shapes(tile, pose, parts, visit);
            }
            None if parts.whole => visit_outline(
                object,
                |corner| corner * Vec2::new(1.0, if self.is_y_up { -1.0 } else { 1.0 }),
                visit,
            ),
            None => {}
        }
    }

    /// A tile's collision shapes are stretched, flipped and turned with its picture.
    fn visit_shapes(&self, tile: Tile, pose: Pose, parts: Parts, visit: Visit) {
        let (pixels, (signs, turn)) = (
            self.tileset.0.pictures[tile.index() as usize].pixels().max(Vec2::ONE),
            tile.signs_and_turn(),
        );
        let (sin, cos) = libm::sincosf(turn + pose.turn);
        let place = |corner: Vec2| {
            pose.center + Vec2::new(cos, sin).rotate((corner / pixels - 0.5) * pose.size * signs)
        };
        self.shapes_of(tile)
            .iter()
            .filter(|shape| (parts.shape)(shape))
            .for_each(|shape| visit_outline(shape, place, visit));
    }

    /// The fewest splits of a tile with which all that could be a wall fits the map exactly, or else [`USUAL_SPLIT`].
    pub(super) fn split_needed(&self) -> u32 {
        let (area, mut split) = (self.map.bounds(), 1);
        let mut fit = |piece: Piece| {
            let ends;
            let (corners, is_upright) = match piece {
                Piece::Box(bounds) => {
                    ends = [bounds.min, bounds.max];
                    (&ends[..], true)
                }
                Piece::Polygon(corners) => {
                    let mut sides = corners
                        .iter()
                        .zip(corners.iter().cycle().skip(1))
                        .map(|(from, to)| (*to - *from).abs());
                    let is_on_map =
                        corners.iter().all(|&corner| area.expand(1e-3).contains(corner));
                    (
                        corners,
                        sides.all(|side| side.min_element() < 1e-3)
                            && is_on_map
                            && has_area(corners),
                    )
                }
                Piece::Line(corners) => (corners, false),
            };
            let fits = |split: u32| {
                let mut in_tiles = corners
                    .iter()
                    .map(|&corner| (corner - area.min) / self.tile_size * split as f32);
                is_upright
                    && in_tiles.all(|corner| (corner - corner.round()).abs().max_element() < 1e-3)
            };
            while split < USUAL_SPLIT && !fits(split) {
                split *= 2;
            }
        };
        let shapes = Parts { whole: false, ..Parts::ALL };
        let has_shapes = self.catalog.details.values().any(|details| !details.shapes.is_empty());
        for layer in &self.layers {
            // The cells of one layer are all alike, so its first stands for the rest.
            self.cells_of(layer).take(1).for_each(|(cell, _)| fit(cell));
            if let Some(grid) = layer.grid().filter(|grid| grid.parallax == Vec2::ONE) {
                grid.tiles().take(1).for_each(|(cell, _)| fit(Piece::Box(grid.bounds_of(cell))));
                grid.stacked_tiles()
                    .take_while(|_| has_shapes)
                    .for_each(|(cell, tile)| self.visit_tile(grid, cell, &tile, shapes, &mut fit));
            }
            for object in &layer.objects {
                self.visit_object(
                    object,
                    Parts { whole: object.look.is_drawn_shape, ..shapes },
                    &mut fit,
                );
            }
        }
        if self.layout != Layout::Square {
            // The sides of a diamond cut across its box, so it takes twice as many to be as close to them.
            split = 2 * USUAL_SPLIT;
        }
        let tiles = self.bounds.size() / self.tile_size;
        let is_too_fine = |split: u32| {
            let [columns, rows] =
                tiles.ceil().to_array().map(|tiles| u64::from(split) * tiles as u64);
            columns * rows > MOST_FINE_TILES || columns.max(rows) > TileMap::MAX_SIDE.into()
        };
        while split > 1 && is_too_fine(split) {
            split /= 2;
        }
        split
    }

    /// A map with no walls that has `split` tiles along each side of the editor's.
    pub(super) fn map_split(&self, split: u32) -> Result<TileMap, String> {
        let area = self.with_y_down(self.bounds);
        let size = (area.size() / self.tile_size - 1e-3)
            .ceil()
            .to_array()
            .map(|tiles| (tiles as u32).max(1).saturating_mul(split));
        let mut map = TileMap::checked(size, self.tile_size / split as f32)?.with_origin(area.min);
        let mut inside = Cover::new(&map, map.bounds());
        if self.is_y_up {
            map = map.clone().with_origin(map.bounds().mirrored().min);
        }
        if let Some(cells) = &self.slanted_cells {
            let [columns, rows] = self.size.map(u32::cast_signed);
            for cell in (0..rows).flat_map(|y| (0..columns).map(move |x| [x, y])) {
                let corners = cells.layout.outline(cells.cell_size.as_dvec2()).unwrap_or_default();
                inside.add(
                    Piece::Polygon(
                        &corners.map(|corner| cells.bounds_of(cell).min + corner.as_vec2()),
                    ),
                    0,
                );
            }
            // Routes stay on the map, or they would lead round the end of any wall.
            map.write_costs(inside.inverted().into_tiles(self.is_y_up), 0);
        }
        // A corridor between diamonds holds a box of half their size, which is what a tile is to a square map's routes.
        let per_tile = if self.layout != Layout::Square && split.is_multiple_of(2) {
            split / 2
        } else {
            split
        };
        map.with_split(per_tile)
            .ok_or_else(|| format!("its tiles of {} cannot be split {split} times", self.tile_size))
    }
}

impl LevelLayer {
    /// Its tiles, unless it is one picture.
    pub(super) fn grid(&self) -> Option<&TileLayer> {
        self.tiles.as_ref().filter(|_| self.kind != LayerKind::Image)
    }
}

fn has_area(corners: &[Vec2]) -> bool {
    (0..2).all(|axis| corners.iter().any(|corner| corner[axis] != corners[0][axis]))
}

/// Points and text block nothing, nor does a box of no size, which is what a point was in old maps.
fn visit_outline(object: &LevelObject, place: impl Fn(Vec2) -> Vec2, visit: Visit) {
    let corners: Vec<_> = object.outline().into_iter().map(place).collect();
    match object.shape {
        ObjectShape::Point | ObjectShape::Text(_) => {}
        _ if corners.iter().all(|&corner| corner == corners[0]) => {}
        ObjectShape::Polyline(_) => visit(Piece::Line(&corners)),
        _ => visit(Piece::Polygon(&corners)),
    }
}
