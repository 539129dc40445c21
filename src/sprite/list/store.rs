//! Keeps a draw list's sprites in a renderer's texture.
//!
//! Each plane of each layer has a *home* in the texture, with room to grow, and stays there until it outgrows that.
//!
//! ```text
//! | places .... | looks ........ | table | order .. | places | looks | .. | mixed |      free      |
//! |<------------------ grass ---------------------->|<--- bullets ------>|         ^ used
//! ```
//!
//! When the texture is full, everything is laid out and sent again.

use super::draw_list::DrawList;
use super::layers::Layers;
use super::merge::Cut;
use crate::sprite::art::{BatchKey, Blend, Instance, Material, Texture};
use crate::sprite::kept::{self, Animation, Cell, Detail, Layer, Plane};
use crate::sprite::tuning;
use crate::work::{Counter, span};
use std::{fmt, ops::Range, sync::Arc};

/// The most layers that have uniforms. WebGL drivers have room for 256 vectors, and a material needs some.
const MOST_LAYERS: usize = 48;
/// GLSL 100 has an address as a float, which counts this far exactly.
const MOST_CELLS: usize = 1 << 24;

/// What a renderer's texture holds of one [`DrawList`], so that a frame sends only what changed. It is for writing a renderer: a game
/// that uses sward's own never sees one, and [`DrawList::commands`] is the simpler way.
///
/// The texture is made of *cells* of 16 bytes, which the vertex shader reads through [`GLSL`](Self::GLSL) or [`WGSL`](Self::WGSL). What
/// is in them may change in any release. A sprite takes 52 bytes, 68 in a field in which any is scaled or turned, 84 with timed flashes
/// and 116 with looks that change with age. A store holds at most 268 MB.
///
/// ```
/// use sward::{SpriteStore, Upload, prelude::*};
/// # table! { struct Tuft {} enum Grass { Idle } }
/// # let (mut grass, view) = (Field::<Tuft>::new(16.0), Bounds::new([0.0, 0.0], [99.0, 99.0]));
/// # grass.rules(Grass::Idle).clip(Clip::strip(&Texture::external(64, 16)?, 4, 0.1)?);
/// # grass.spawn(Grass::Idle, [5.0, 5.0], Tuft {});
/// let (mut store, mut list) = (SpriteStore::new([1024, 4096], 4096), DrawList::<()>::new());
/// for frame in 0..10 {
///     grass.step(0.1);
///     let mut uploads = 0;
///     let commands = store.update(list.begin(view).add(&grass), &mut |_: Upload| uploads += 1);
///     assert_eq!(commands.expect("it fits").count(), 1);
///     assert_eq!(uploads > 0, frame == 0);
/// }
/// # Ok::<(), sward::SpriteError>(())
/// ```
pub struct SpriteStore {
    /// These are in cells.
    width: usize,
    most: usize,
    capacity: usize,
    used: usize,
    gap: usize,
    /// The list has a clone of this for as long as the texture is up to date with it.
    layout: Arc<()>,
    uniforms: [[f32; 4]; Self::UNIFORMS],
}

/// What a renderer has to do to the texture of a [`SpriteStore`]. Sizes are in cells.
#[derive(Clone, Copy, Debug)]
pub enum Upload<'a> {
    /// Replace it with one of this size. Its contents do not matter.
    Create {
        /// The width and the height.
        size: [u32; 2],
    },
    /// Write to a rectangle of it.
    Write {
        /// The left, top, width and height.
        rect: [u32; 4],
        /// Its lines, with nothing between them.
        bytes: &'a [u8],
    },
}

/// One step of drawing from a [`SpriteStore`], as a [`Command`](crate::Command) is.
#[derive(Debug)]
pub enum StoredCommand<'a, M> {
    /// Draw these sprites.
    Batch(StoredBatch<'a>),
    /// Draw whatever this mark stands for.
    Mark(&'a M),
}

/// Sprites in a [`SpriteStore`] that one call draws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredBatch<'a> {
    /// What they are cut from.
    pub texture: &'a Texture,
    /// How they are blended.
    pub blend: Blend,
    /// What they are drawn with, if not the usual shader.
    pub material: Option<&'a Material>,
    /// A number for each sprite, from back to front, to pass to `sward_sprite`. Never empty.
    pub entries: Range<u32>,
    /// To pass with each of those.
    pub layer: u32,
}

impl SpriteStore {
    /// The length of [`uniforms`](Self::uniforms).
    pub const UNIFORMS: usize = 2 + 4 * MOST_LAYERS;

    /// GLSL 100 for a vertex shader. It declares `sampler2D sward_cells`, which is the texture as RGBA8 with four texels to a cell and no
    /// filter, and `vec4 sward_uniforms[]`.
    ///
    /// `sward_sprite(cell, index, layer)` gives the sprite of entry `4 × cell + index`, in two parts since a float cannot hold the sum. The
    /// result has the members of an [`Instance`](crate::Instance) as floats, with `flash_data` for the last two.
    pub const GLSL: &str = kept::GLSL;

    /// WGSL for a vertex shader, whose `sward_sprite(entry, layer)` is as that of [`GLSL`](Self::GLSL). Declare `sward_cells` for it as a
    /// `texture_2d<u32>` in `Rgba32Uint`, and `sward_uniforms` as an array of `vec4f`.
    pub const WGSL: &str = kept::WGSL;

    /// A store with no texture yet. It will ask for one as wide as `most`, rounded down to a power of two, and no higher, in cells.
    /// Changes with no more than `gap` bytes between them are sent as one, so give as many as take the time of one write.
    pub fn new([width, height]: [u32; 2], gap: usize) -> Self {
        let width = (1_usize << width.max(1).ilog2()).min(MOST_CELLS);
        Self {
            width,
            most: width.saturating_mul(height as usize).min(MOST_CELLS),
            capacity: 0,
            used: 0,
            gap: gap / size_of::<Cell>(),
            layout: Arc::default(),
            uniforms: [[0.0; 4]; Self::UNIFORMS],
        }
    }

    /// Hands `send` what the texture needs in order to hold `list`, and gives what to draw, in order. If the list is too large for it,
    /// nothing is sent, and the result is `None`.
    ///
    /// It costs what has changed since the last call, unless another list or another store has been used meanwhile. A list with sprites
    /// from over 48 fields and tile layers costs all of those sprites in every frame.
    pub fn update<'a, M>(
        &mut self,
        list: &'a mut DrawList<M>,
        send: &mut dyn FnMut(Upload),
    ) -> Option<impl Iterator<Item = StoredCommand<'a, M>> + use<'a, M>> {
        span!("upload");
        list.merge();
        let is_flattened = list.layers.count() > MOST_LAYERS;
        if is_flattened {
            list.play();
            flatten(&list.instances, &mut list.flattened);
        }
        let DrawList { layers, flattened, merge, layout, .. } = list;
        let mut held =
            Held { layers, flattened: is_flattened.then_some(flattened), mixed: &mut merge.mixed };
        self.find_homes(&mut held, layout, send)?;
        held.for_each_plane(|plane| {
            let home = plane.home.start;
            plane.take_changes(self.gap, |first, cells| self.write(home + first, cells, send));
        });
        self.set_uniforms(&mut held, list.down);

        let list = &*list;
        Some(list.merge.cuts.iter().map(move |cut| match cut {
            Cut::Mark(index) => StoredCommand::Mark(&list.marks[*index]),
            Cut::Piece(piece) => {
                let (order, start, layer) = match piece.layer {
                    _ if is_flattened => (&list.flattened.order, piece.start, 0),
                    Some(number) => {
                        (&list.layers.get(number).order, piece.range.start, number as u32)
                    }
                    None => (&list.merge.mixed, piece.range.start, 0),
                };
                let first = (4 * order.home.start + start) as u32;
                let BatchKey { texture, blend, material } =
                    piece.key(|number| list.layers.get(number));
                let entries = first..first + piece.range.len() as u32;
                StoredCommand::Batch(StoredBatch {
                    texture,
                    blend: *blend,
                    material: material.as_ref(),
                    entries,
                    layer,
                })
            }
        }))
    }

    /// The values of `sward_uniforms` for the last update.
    pub fn uniforms(&self) -> &[[f32; 4]; Self::UNIFORMS] {
        &self.uniforms
    }

    /// Gives a home to each plane that has none or has outgrown its own, unless they cannot all fit.
    fn find_homes(
        &mut self,
        held: &mut Held,
        layout: &mut (Arc<()>, u64),
        send: &mut dyn FnMut(Upload),
    ) -> Option<()> {
        let is_housed = |plane: &Plane, layout| {
            plane.layout == layout && plane.cells().len() <= plane.home.len()
        };
        let (mut cells, mut roomy, mut homeless) = (0, 0, 0);
        held.for_each_plane(|plane| {
            let room = tuning::room_for(plane.cells().len());
            (cells, roomy) = (cells + plane.cells().len(), roomy + room);
            homeless += if is_housed(plane, layout.1) { 0 } else { room };
        });
        if cells > self.most {
            return None;
        }
        let is_tight = roomy > self.most;
        if !Arc::ptr_eq(&self.layout, &layout.0) || self.used + homeless > self.capacity {
            (self.layout, self.used) = (Arc::default(), 0);
            *layout = (self.layout.clone(), layout.1 + 1);
            let wanted = tuning::texture_for(roomy).next_multiple_of(self.width).min(self.most);
            if !(wanted..=4 * wanted).contains(&self.capacity) {
                self.capacity = wanted;
                send(Upload::Create {
                    size: [self.width, wanted / self.width].map(|side| side as u32),
                });
            }
        }
        held.for_each_plane(|plane| {
            if !is_housed(plane, layout.1) {
                let len = plane.cells().len();
                let room = if is_tight { len } else { tuning::room_for(len) };
                (plane.layout, plane.home) = (layout.1, self.used..self.used + room);
                plane.note(0..4 * len);
                self.used += room;
            }
        });
        Some(())
    }

    /// Sends cells as up to three rectangles: the rest of a line, whole lines, and the start of a line.
    fn write(&self, mut address: usize, mut cells: &[Cell], send: &mut dyn FnMut(Upload)) {
        Counter::BytesUploaded.add(size_of_val(cells));
        while !cells.is_empty() {
            let (left, top) = (address % self.width, address / self.width);
            let width = cells.len().min(self.width - left);
            let height = if left == 0 { cells.len() / width } else { 1 };
            let part = cells.split_off(..width * height).expect("it is no larger");
            send(Upload::Write {
                rect: [left, top, width, height].map(|side| side as u32),
                bytes: bytemuck::cast_slice(part),
            });
            address += part.len();
        }
    }

    fn set_uniforms(&mut self, held: &mut Held, down: f32) {
        let [width, height] = [self.width, self.capacity / self.width].map(|side| side as f32);
        self.uniforms[0] = [width, height, 1.0 / width, 1.0 / height];
        self.uniforms[1] = [down, self.width.ilog2() as f32, 0.0, 0.0];
        let mut vectors = self.uniforms[2..].as_chunks_mut().0.iter_mut();
        held.for_each_layer(|layer| {
            let (frequency, wind) = layer.wind.uniforms();
            let [places, looks, table] =
                [&layer.places, &layer.looks, &layer.table].map(|plane| plane.home.start);
            *vectors.next().expect("a list with more layers is flattened") = [
                [0, 16, 32, 48].map(|shift| f32::from((layer.now >> shift) as u16)),
                [places, looks, table, layer.detail as usize].map(|value| value as f32),
                [layer.alpha, layer.offset.x, layer.offset.y, frequency],
                wind,
            ];
        });
    }
}

/// What a store has to hold of a list.
struct Held<'a> {
    layers: &'a mut Layers,
    /// If there is one, it takes the place of the other two.
    flattened: Option<&'a mut Layer>,
    mixed: &'a mut Plane,
}

impl Held<'_> {
    fn for_each_layer(&mut self, mut visit: impl FnMut(&mut Layer)) {
        match &mut self.flattened {
            Some(layer) => visit(layer),
            None => (0..self.layers.count()).for_each(|number| visit(self.layers.get_mut(number))),
        }
    }

    fn for_each_plane(&mut self, mut visit: impl FnMut(&mut Plane)) {
        self.for_each_layer(|Layer { places, looks, table, order, .. }| {
            [places, looks, table, order].into_iter().for_each(&mut visit)
        });
        if self.flattened.is_none() {
            visit(self.mixed);
        }
    }
}

/// Makes `layer` hold `instances`, with its slots in their order.
fn flatten(instances: &[Instance], layer: &mut Layer) {
    let known = layer.order.words().len();
    layer.order.resize(instances.len());
    layer.order.words_mut().iter_mut().zip(0..).skip(known).for_each(|(word, slot)| *word = slot);
    layer.set_slot_count(instances.len(), Detail::Pose);
    layer.alpha = 1.0;
    for (slot, instance) in instances.iter().enumerate() {
        layer.put(slot, instance, Animation::Still(instance.into()));
    }
}

impl fmt::Debug for SpriteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpriteStore")
            .field("cells", &self.used)
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}
