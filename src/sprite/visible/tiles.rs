//! The tiles of one layer that a draw list has in view.

use crate::geom::Bounds;
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Instance, Pace};
use crate::sprite::kept::{Animation, Arrangement, Cycle, Detail, Layer, Picture, Table};
use crate::sprite::tiles::{Layout, Placed, TileLayer, Tileset};
use crate::work::{Counter, span};
use glam::{DVec2, Vec2};
use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

/// The most copies of a repeating picture along one side of the view.
const MOST_REPEATS: i32 = 1024;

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
    let (cell, (number, tile)) = ([placed.column, row], layer.unpack(placed));
    let depth =
        if layer.depth.is_none() { sort::rank(layer.foot_of(cell, &tile) as f32) } else { 0 };
    let along = [0, 1].map(|axis| if layer.is_reversed[axis] { !cell[axis] } else { cell[axis] });
    let [line, place] =
        layer.layout.line_and_place(along).map(|part| part.cast_unsigned() ^ 1 << 31);
    let parts = if layer.layout == Layout::Square {
        [depth, number, line, place]
    } else {
        [depth, line, place, number]
    };
    parts.into_iter().fold(0, |all, part| all << 32 | u128::from(part))
}

/// The middle ones of `cells`, if those are too many.
fn repeats_among(cells: RangeInclusive<i32>) -> RangeInclusive<i32> {
    let middle = cells.start().midpoint(*cells.end());
    middle.saturating_sub(MOST_REPEATS / 2).max(*cells.start())
        ..=middle.saturating_add(MOST_REPEATS / 2).min(*cells.end())
}

/// Cuts an upright tile down to the texels that are in `clip`, and says whether any are.
fn crop(instance: &mut Instance, clip: Bounds) -> bool {
    for axis in 0..2 {
        let length = f32::from(instance.rect[axis + 2]);
        let texel = |edge: Vec2| {
            (edge[axis] - instance.position[axis]) / instance.scale[axis] + instance.pivot[axis]
        };
        let [one, other] =
            [clip.min, clip.max].map(|edge| texel(edge).round().clamp(0.0, length) as u16);
        instance.rect[axis] += one.min(other);
        instance.rect[axis + 2] = one.abs_diff(other);
        instance.pivot[axis] -= f32::from(one.min(other));
    }
    instance.rect[2].min(instance.rect[3]) > 0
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
        if cells.is_empty() || layer.reach.is_empty() {
            return;
        }
        let size = layer.cell_size.as_dvec2();
        let corners =
            [(cells.min, layer.reach.max), (cells.max, layer.reach.min)].map(|(edge, reach)| {
                edge.as_dvec2() * size - (reach * layer.scale).as_dvec2() - size * DVec2::Y
            });
        let rows = layer.layout.rows(size, corners);
        let columns = |row| layer.layout.columns(size, corners, row);
        if layer.repeats != [false; 2] {
            let Some(&tile) = layer.rows.get(&0).and_then(|tiles| tiles.first()) else { return };
            let [columns, rows] = [(columns(0), 0), (rows, 1)].map(|(cells, axis)| {
                if layer.repeats[axis] { repeats_among(cells) } else { 0..=0 }
            });
            return self.found.extend(
                rows.flat_map(|row| {
                    columns.clone().map(move |column| (row, tile.in_column(column)))
                }),
            );
        }
        for (&row, tiles) in Some(rows)
            .filter(|rows| !rows.is_empty())
            .into_iter()
            .flat_map(|rows| layer.rows.range(rows))
        {
            let (first, last) = columns(row).into_inner();
            let tiles = &tiles[tiles.partition_point(|placed| placed.column < first)..];
            self.found.extend(
                tiles
                    .iter()
                    .take_while(|placed| placed.column <= last)
                    .map(|&placed| (row, placed)),
            );
        }
        // They were found row by row, which is the order of drawing unless the level file asked for another.
        if !layer.stacked.is_empty()
            || layer.is_reversed != [false; 2]
            || layer.layout != Layout::Square
        {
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
        let moved = |corner: Vec2| (corner.as_dvec2() - layer.origin.as_dvec2() + origin).as_vec2();
        let clip = layer.clip.map(|clip| Bounds::new(moved(clip.min), moved(clip.max)));
        for &(row, placed) in &self.found {
            let (cell, stacked) = ([placed.column, row], layer.unpack(placed).1);
            let tile = stacked.tile;
            let Some(picture) = tileset.pictures.get(tile.index() as usize) else { continue };

            // Place the picture on the bottom left of its cell, and skip it if that is out of view.
            let (center, size) = stacked.placed(picture);
            let half = stacked.extent(size) * layer.scale;
            let bottom_left =
                origin + layer.corner_of(cell) + DVec2::Y * f64::from(layer.cell_size.y);
            let center = bottom_left.as_vec2() + center * layer.scale;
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
            let pixels = shown.pixels();
            if pixels.min_element() == 0.0 {
                continue;
            }
            let (signs, turn) = tile.signs_and_turn();
            let times = |channel: usize| {
                (u32::from(layer.tint[channel]) * u32::from(stacked.tint[channel]) + 127) / 255
            };
            let mut instance = Instance {
                position: center,
                scale: size * layer.scale / pixels * signs,
                rotation: (turn + stacked.turn) * down,
                pivot: pixels / 2.0,
                rect: shown.rect,
                tint: [0, 1, 2, 3].map(|channel| times(channel) as u8),
                ..Instance::default()
            };
            if clip.is_some_and(|clip| {
                instance.rotation == 0.0 && cycle.is_none() && !crop(&mut instance, clip)
            }) {
                continue;
            }
            instance.position.y *= down;
            instance.scale.y *= down;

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
            // The foot is rounded as in `sequence`, so that the two orders agree.
            let foot = (origin.y + f64::from(layer.foot_of(cell, &stacked) as f32)) as f32;
            self.next.push(sort::key(sort::rank(foot + drift), 0), slot as usize, *batch - 1);
        }
        self.free.extend(before.map(|(_, slot)| slot));
    }
}
