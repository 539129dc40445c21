//! The tiles of one layer that a draw list has in view.

use super::{Changed, Run};
use crate::geom::Bounds;
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Instance};
use crate::sprite::tiles::{Placed, StackedTile, TileLayer};
use crate::work::Counter;
use glam::Vec2;
use std::{f32::consts::FRAC_PI_2, ops::Range, sync::Arc};

/// The instances of the tiles in view. They are kept until the layer changes, the view reaches other cells or
/// an animation moves on, and are then all made again.
#[derive(Debug, Default)]
pub(crate) struct VisibleTiles {
    /// The version of the layer that they were made from.
    stamp: Option<Arc<()>>,
    /// The view rounded out to cells, and where parallax has put the layer.
    place: (Bounds, Vec2),
    /// The times at which every animated tile shows the frame that it has here.
    lasts: Range<u64>,

    // These are the parts of a `Run`.
    flat: Option<u32>,
    pub changed: Changed,
    keys: Vec<u64>,
    instances: Vec<Instance>,
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,

    /// For each of the tileset's textures, its batch id plus one, or zero if it is not in view.
    batch_of: Vec<u32>,
    /// The textures in view, so that clearing `batch_of` does not cost the whole tileset.
    textures: Vec<u32>,
    /// The tiles near the view, with their rows.
    found: Vec<(i32, Placed)>,
}

impl VisibleTiles {
    pub fn run(&self) -> Run<'_> {
        let Self { keys, flat, instances, batch_ids, batch_keys, changed, .. } = self;
        Run { keys, flat: *flat, instances, batch_ids, batch_keys, changed: *changed, touched: &[] }
    }

    /// Lets go of the layer and its textures.
    pub fn release(&mut self) {
        self.stamp = None;
        self.batch_keys.clear();
    }

    /// Brings the instances up to date. `down` is the sign of y down the screen.
    pub fn update(&mut self, layer: &TileLayer, view: Bounds, now: u64, down: f32) {
        // Tiles are laid out with y down, so for a world with y up, mirror the view and then the result.
        let view = if down < 0.0 { view.mirrored() } else { view };
        let drift = (view.finite().center() - layer.parallax_center) * (1.0 - layer.parallax);
        let origin = if layer.parallax == Vec2::ONE { layer.origin } else { layer.origin + drift };
        let cells = Bounds::new(
            ((view.min - origin) / layer.cell_size).floor(),
            ((view.max - origin) / layer.cell_size).ceil(),
        );
        let cells = if view.is_empty() || cells.is_empty() { Bounds::NOTHING } else { cells };
        let is_same_layer =
            self.stamp.as_ref().is_some_and(|stamp| Arc::ptr_eq(stamp, &layer.stamp));
        if !(is_same_layer && self.place == (cells, origin) && self.lasts.contains(&now)) {
            self.stamp = Some(layer.stamp.clone());
            self.place = (cells, origin);
            self.flat = layer.depth.map(|depth| sort::rank(-depth));
            self.changed = Changed::Order;
            self.find(layer);
            self.fill(layer, now);
            for Instance { position, scale, rotation, .. } in
                self.instances.iter_mut().filter(|_| down < 0.0)
            {
                (position.y, scale.y, *rotation) = (-position.y, -scale.y, -*rotation);
            }
        }
    }

    /// Lists the tiles whose cells are near enough to the view for a picture to reach it, in drawing order.
    fn find(&mut self, layer: &TileLayer) {
        self.found.clear();
        let (cells, _) = self.place;
        let reach = [layer.reach.min, layer.reach.max]
            .map(|corner| corner * layer.scale / layer.cell_size + Vec2::Y);
        let [first, last] = [(cells.min - reach[1]).floor(), (cells.max - reach[0]).ceil()]
            .map(|cell| cell.as_ivec2());
        if cells.is_empty() || layer.reach.is_empty() || first.y > last.y {
            return;
        }
        for (&row, tiles) in layer.rows.range(first.y..=last.y) {
            let tiles = &tiles[tiles.partition_point(|placed| placed.column < first.x)..];
            self.found.extend(
                tiles
                    .iter()
                    .take_while(|placed| placed.column <= last.x)
                    .map(|&placed| (row, placed)),
            );
        }
        // They were found row by row, which is the order of drawing unless the level file asked for another.
        if !layer.stacked.is_empty() || layer.is_reversed != [false; 2] {
            let along = |cell: i32, axis: usize| if layer.is_reversed[axis] { !cell } else { cell };
            self.found.sort_unstable_by_key(|&(row, placed)| {
                (
                    layer.depth.is_none().then_some(row),
                    layer.unpack(placed).0,
                    along(row, 1),
                    along(placed.column, 0),
                )
            });
        }
    }

    /// Makes an instance of each tile that was found and does reach the view.
    fn fill(&mut self, layer: &TileLayer, now: u64) {
        Counter::SpritesFilled.add(self.found.len());
        let tileset = &*layer.tileset.0;
        self.keys.clear();
        self.instances.clear();
        self.batch_ids.clear();
        self.batch_keys.clear();
        self.textures.drain(..).for_each(|texture| self.batch_of[texture as usize] = 0);
        self.batch_of.resize(self.batch_of.len().max(tileset.textures.len()), 0);
        self.lasts = 0..u64::MAX;
        let (cells, origin) = self.place;
        let [least, most] = [cells.min, cells.max].map(|cell| origin + cell * layer.cell_size);
        for &(row, placed) in &self.found {
            let StackedTile { tile, offset, alpha } = layer.unpack(placed).1;
            let Some(picture) = tileset.pictures.get(tile.index() as usize) else { continue };

            // Place the picture on the bottom left of its cell, and skip it if that is out of view.
            let [flips_x, flips_y, is_diagonal] = tile.flips();
            let half =
                if is_diagonal { Vec2::new(picture.size.y, picture.size.x) } else { picture.size }
                    * layer.scale
                    / 2.0;
            let foot = origin + Vec2::new(placed.column as f32, row as f32 + 1.0) * layer.cell_size;
            let center =
                foot + (offset + picture.offset) * layer.scale + Vec2::new(half.x, -half.y);
            if !((center + half).cmpgt(least).all() && (center - half).cmplt(most).all()) {
                continue;
            }

            // An animation's frames are stretched to the size of the tile's own picture.
            let shown = tileset.shown(picture, now, &mut self.lasts);
            let pixels = Vec2::new(shown.rect[2].into(), shown.rect[3].into());
            if pixels.min_element() == 0.0 {
                continue;
            }
            let [x, y] = [flips_x, flips_y].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 });
            // A mirror in the diagonal is a mirror in y and then a quarter turn.
            let (flips, rotation) =
                if is_diagonal { (Vec2::new(y, -x), FRAC_PI_2) } else { (Vec2::new(x, y), 0.0) };
            let mut instance = Instance {
                position: center,
                scale: picture.size * layer.scale / pixels * flips,
                rotation,
                pivot: pixels / 2.0,
                rect: shown.rect,
                tint: layer.tint,
                ..Instance::default()
            };
            instance.tint[3] = ((u32::from(layer.tint[3]) * u32::from(alpha) + 127) / 255) as u8;

            // Give its texture a batch id, if it is the first tile to use that.
            let batch = &mut self.batch_of[shown.texture as usize];
            if *batch == 0 {
                self.batch_keys.push(BatchKey {
                    texture: tileset.textures[shown.texture as usize].clone(),
                    blend: layer.blend,
                    material: layer.material.clone(),
                });
                self.textures.push(shown.texture);
                *batch = self.batch_keys.len() as u32;
            }
            self.batch_ids.push(*batch - 1);
            self.keys.push(sort::key(sort::rank(foot.y), self.instances.len()));
            self.instances.push(instance);
        }
    }
}
