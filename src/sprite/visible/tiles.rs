//! The tiles of one layer that a draw list has in view.

use crate::geom::Bounds;
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Instance, Pace};
use crate::sprite::kept::{Animation, Arrangement, Cycle, Detail, Layer, Picture, Table};
use crate::sprite::tiles::{Placed, StackedTile, TileLayer, Tileset};
use crate::work::{Counter, span};
use glam::{DVec2, Vec2};
use std::{collections::HashMap, f32::consts::FRAC_PI_2, ops::Range, sync::Arc};

/// The tiles in view are listed again when the layer changes or the view reaches other cells. Each that was in view before keeps its
/// slot, so only the new and the edited ones are sent.
#[derive(Debug, Default)]
pub(crate) struct VisibleTiles {
    pub layer: Layer,
    /// The version of the tile layer that it was made from.
    stamp: Option<Arc<()>>,
    /// The view rounded out to cells, how far parallax has moved the depths, and where cell `[0, 0]` is from the list's origin.
    place: (Bounds, f32, DVec2),
    /// The times at which every animation that the shader cannot play shows the frame that it has here.
    lasts: Range<u64>,
    /// The [`sequence`] and the slot of each tile in view, ascending, and the same for the list before.
    shown: [Vec<(u128, u32)>; 2],
    free: Vec<u32>,
    next: Arrangement,
    animations: Animations,

    /// For each of the tileset's textures, its batch id plus one, or zero if it is not in view.
    batch_of: Vec<u32>,
    /// The textures in view, so that clearing `batch_of` does not cost the whole tileset.
    textures: Vec<u32>,
    /// The tiles near the view, with their rows.
    found: Vec<(i32, Placed)>,
}

/// The animations of a tileset that have been in view.
#[derive(Debug, Default)]
struct Animations {
    tileset: Option<Tileset>,
    table: Table,
    /// By the index of the tile.
    cycles: HashMap<u32, Option<Cycle>>,
}

impl Animations {
    /// The cycle of an animated tile, if a shader can play it. That needs frames of one size on one texture.
    fn cycle(&mut self, tileset: &Tileset, index: u32) -> Option<Cycle> {
        *self.cycles.entry(index).or_insert_with(|| {
            let pictures = &tileset.0.pictures;
            let frames = tileset.0.frames_of(&pictures[index as usize]);
            let first = &pictures[frames.first()?.0 as usize];
            let step = |&(frame, end): &(u32, u64)| {
                let own = &pictures[frame as usize];
                let pivot = [own.rect[2], own.rect[3]].map(|side| f32::from(side) / 2.0);
                let is_alike = own.texture == first.texture && own.rect[2..] == first.rect[2..];
                is_alike.then_some((Picture { pivot, rect: own.rect }, end))
            };
            let mut steps = frames.iter().map(step).collect::<Option<Vec<_>>>()?;
            // A frame of no length is never shown.
            let mut start = 0;
            steps.retain(|&(_, end)| std::mem::replace(&mut start, end) < end);
            self.table.add_cycle(&steps, 0)
        })
    }
}

/// A number that grows in the order of drawing, and is different for each tile of a layer.
fn sequence(layer: &TileLayer, row: i32, placed: Placed) -> u128 {
    let along = |cell: i32, axis: usize| if layer.is_reversed[axis] { !cell } else { cell };
    let depth = if layer.depth.is_none() { row } else { 0 };
    let [depth, row, column] =
        [depth, along(row, 1), along(placed.column, 0)].map(|part| part.cast_unsigned() ^ 1 << 31);
    [depth, layer.unpack(placed).0, row, column]
        .into_iter()
        .fold(0, |all, part| all << 32 | u128::from(part))
}

impl VisibleTiles {
    /// Lets go of the tile layer and its textures.
    pub fn release(&mut self) {
        self.stamp = None;
        self.animations.tileset = None;
        self.layer.release();
    }

    /// Brings the layer up to date. `down` is the sign of y down the screen.
    pub fn update(
        &mut self,
        layer: &TileLayer,
        (view, zero): (Bounds, DVec2),
        now: u64,
        down: f32,
    ) {
        // Tiles are laid out with y down, so for a world with y up, mirror the view and then the result.
        let view = if down < 0.0 { view.mirrored() } else { view };
        let zero = zero * DVec2::new(1.0, down.into());
        let center = view.finite().center().as_dvec2() + zero - layer.parallax_center.as_dvec2();
        let drift = center.as_vec2() * (1.0 - layer.parallax);
        let drift = if layer.parallax == Vec2::ONE { Vec2::ZERO } else { drift };
        (self.layer.now, self.layer.alpha) = (now, 1.0);
        self.layer.offset = Vec2::new(drift.x, drift.y * down);
        let origin = layer.origin.as_dvec2() - zero;
        let cell =
            |corner: Vec2| ((corner - drift).as_dvec2() - origin) / layer.cell_size.as_dvec2();
        let cells = Bounds::new(cell(view.min).floor().as_vec2(), cell(view.max).ceil().as_vec2());
        let cells = if view.is_empty() || cells.is_empty() { Bounds::NOTHING } else { cells };
        let place = (cells, if layer.depth.is_none() { drift.y } else { 0.0 }, origin);
        let is_same_layer =
            self.stamp.as_ref().is_some_and(|stamp| Arc::ptr_eq(stamp, &layer.stamp));
        if is_same_layer && self.place == place && self.lasts.contains(&now) {
            return;
        }
        if !self
            .animations
            .tileset
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(&own.0, &layer.tileset.0))
        {
            self.animations =
                Animations { tileset: Some(layer.tileset.clone()), ..Animations::default() };
        }
        (self.stamp, self.place) = (Some(layer.stamp.clone()), place);
        self.find(layer);
        self.fill(layer, now, down);
        self.layer.table.assign(self.animations.table.cells().as_flattened());
        self.layer.arrange(&mut self.next, layer.depth.map(|depth| sort::rank(-depth)));
    }

    /// Lists the tiles whose cells are near enough to the view for a picture to reach it, in drawing order.
    fn find(&mut self, layer: &TileLayer) {
        self.found.clear();
        let (cells, ..) = self.place;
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
            self.found.sort_unstable_by_key(|&(row, placed)| sequence(layer, row, placed));
        }
    }

    /// Gives a slot and a place in the order to each tile that was found and does reach the view.
    fn fill(&mut self, layer: &TileLayer, now: u64, down: f32) {
        span!("add_tiles");
        Counter::SpritesFilled.add(self.found.len());
        let tileset = &*layer.tileset.0;
        self.textures.drain(..).for_each(|texture| self.batch_of[texture as usize] = 0);
        self.batch_of.resize(self.batch_of.len().max(tileset.textures.len()), 0);
        self.lasts = 0..u64::MAX;
        self.shown.swap(0, 1);
        let [listed, before] = &mut self.shown;
        let mut before = before.drain(..).peekable();
        let (cells, drift, origin) = self.place;
        let corner = |cell: DVec2| (origin + cell * layer.cell_size.as_dvec2()).as_vec2();
        let [least, most] = [cells.min, cells.max].map(|cell| corner(cell.as_dvec2()));
        for &(row, placed) in &self.found {
            let StackedTile { tile, offset, alpha } = layer.unpack(placed).1;
            let Some(picture) = tileset.pictures.get(tile.index() as usize) else { continue };

            // Place the picture on the bottom left of its cell, and skip it if that is out of view.
            let [flips_x, flips_y, is_diagonal] = tile.flips();
            let half =
                if is_diagonal { Vec2::new(picture.size.y, picture.size.x) } else { picture.size }
                    * layer.scale
                    / 2.0;
            let foot = corner(DVec2::new(placed.column.into(), f64::from(row) + 1.0));
            let center =
                foot + (offset + picture.offset) * layer.scale + Vec2::new(half.x, -half.y);
            if !((center + half).cmpgt(least).all() && (center - half).cmplt(most).all()) {
                continue;
            }

            // An animation's frames are stretched to the size of the tile's own picture.
            let frames = tileset.frames_of(picture);
            let cycle = (frames.len() > 1)
                .then(|| self.animations.cycle(&layer.tileset, tile.index()))
                .flatten();
            let shown = match cycle {
                Some(_) => &tileset.pictures[frames[0].0 as usize],
                None => tileset.shown(picture, now, &mut self.lasts),
            };
            let pixels = Vec2::new(shown.rect[2].into(), shown.rect[3].into());
            if pixels.min_element() == 0.0 {
                continue;
            }
            let [x, y] = [flips_x, flips_y].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 });
            // A mirror in the diagonal is a mirror in y and then a quarter turn.
            let (flips, rotation) =
                if is_diagonal { (Vec2::new(y, -x), FRAC_PI_2) } else { (Vec2::new(x, y), 0.0) };
            let mut instance = Instance {
                position: center * Vec2::new(1.0, down),
                scale: picture.size * layer.scale / pixels * flips * Vec2::new(1.0, down),
                rotation: rotation * down,
                pivot: pixels / 2.0,
                rect: shown.rect,
                tint: layer.tint,
                ..Instance::default()
            };
            instance.tint[3] = ((u32::from(layer.tint[3]) * u32::from(alpha) + 127) / 255) as u8;

            // Give its texture a batch id, if it is the first tile to use that.
            let batch = &mut self.batch_of[shown.texture as usize];
            if *batch == 0 {
                self.next.batch_keys.push(BatchKey {
                    texture: tileset.textures[shown.texture as usize].clone(),
                    blend: layer.blend,
                    material: layer.material.clone(),
                });
                self.textures.push(shown.texture);
                *batch = self.next.batch_keys.len() as u32;
            }

            // Find the slot that it had, and free those of the tiles before it that are gone.
            let own = sequence(layer, row, placed);
            while let Some((_, slot)) = before.next_if(|&(other, _)| other < own) {
                self.free.push(slot);
            }
            let kept = before.next_if(|&(other, _)| other == own).map(|(_, slot)| slot);
            let slot = kept.or_else(|| self.free.pop()).unwrap_or_else(|| {
                self.layer.set_slot_count(self.layer.slot_count() + 1, Detail::Pose);
                self.layer.slot_count() as u32 - 1
            });
            listed.push((own, slot));
            let played =
                cycle.map(|cycle| cycle.played(Pace { speed: 1.0, head_start: 0 }, 0, None));
            self.layer.put(
                slot as usize,
                &instance,
                played.unwrap_or(Animation::Still((&instance).into())),
            );
            self.next.push(sort::key(sort::rank(foot.y + drift), 0), slot as usize, *batch - 1);
        }
        self.free.extend(before.map(|(_, slot)| slot));
    }
}
