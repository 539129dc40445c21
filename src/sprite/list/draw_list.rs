//! The draw list.

use super::merge::{Cut, Merge};
use crate::clock;
use crate::geom::{Bounds, point};
use crate::kernel::{sort, vectorised};
use crate::sprite::art::{BatchKey, Blend, Clip, Instance, Material, Sprite, Texture};
use crate::sprite::rows::{DrawSource, Drawable};
use crate::sprite::tiles::TileLayer;
use crate::sprite::visible::{Changed, Order, Ranking, Run, VisibleCache, VisibleTiles};

use std::fmt;

/// One frame's sprites from back to front, in batches: plain data for any renderer.
///
/// It merges tile layers, fields, loose sprites, and marks of type `M` at which the game draws something itself.
/// Depth is `-y` unless a sprite sets its own. At equal depth, tile layers come first and then fields, each in the order added and
/// with rows in row order, then loose sprites, then marks.
///
/// Keep one list for each view and reuse it. It remembers each field's visible sprites in order, so
/// a frame costs only those that changed.
///
/// ```
/// use sward::{Command, prelude::*};
/// # table! { struct Tuft {} enum Grass { Idle } }
/// # let texture = Texture::new(1, 1, [255; 4])?;
/// # let mut field = Field::<Tuft>::new(16.0);
/// # field.rules(Grass::Idle).clip(Clip::strip(&texture, 1, 1.0)?);
/// field.spawn(Grass::Idle, [5.0, 10.0], Tuft {});
/// field.spawn(Grass::Idle, [5.0, 30.0], Tuft {});
///
/// let mut list = DrawList::new();
/// list.begin(Bounds::new([0.0, 0.0], [320.0, 180.0])).add(&field).mark(20.0, "player");
///
/// let order: Vec<_> = list.commands().map(|command| match command {
///     Command::Batch(_) => "grass",
///     Command::Mark(name) => name,
/// }).collect();
/// assert_eq!(order, ["grass", "player", "grass"]);
/// # Ok::<(), sward::SpriteError>(())
/// ```
///
/// A row is culled by its position, with a margin for the sprites of about its size, so a few just outside
/// the view are listed too.
#[doc(alias = "sprite batch", alias = "y-sort", alias = "culling")]
pub struct DrawList<M = ()> {
    view: Bounds,
    alpha: f32,
    /// The sign of y down the screen.
    down: f32,
    /// The first `added` are this frame's, in order.
    caches: Vec<VisibleCache>,
    added: usize,
    /// The same for tile layers.
    tiles: Vec<VisibleTiles>,
    tiles_added: usize,
    tiles_merged: usize,
    spare_styled: Vec<Vec<Instance>>,
    loose: Loose,
    marks: Vec<M>,
    mark_keys: Vec<u64>,
    merge: Merge,
    is_merged: bool,
}

/// The sprites that are in no field.
#[derive(Default)]
struct Loose {
    /// The depth rank above the index into `given`.
    keys: Vec<u64>,
    given: Vec<(Instance, u32)>,
    batch_keys: Vec<BatchKey>,
    instances: Vec<Instance>,
    batch_ids: Vec<u32>,
    /// The keys, batch_keys and batch indices of the last merge, to tell whether the order still holds.
    merged: (Vec<u64>, Vec<BatchKey>, Vec<u32>),
}

/// One step of drawing a [`DrawList`].
#[derive(Debug)]
pub enum Command<'a, M> {
    /// Draw these sprites.
    Batch(Batch<'a>),
    /// Draw whatever this mark stands for.
    Mark(&'a M),
}

/// Sprites that follow each other and share a texture, a blend mode and a material: one draw call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// What they are cut from.
    pub texture: &'a Texture,
    /// How they are blended.
    pub blend: Blend,
    /// What they are drawn with, if not the usual shader.
    pub material: Option<&'a Material>,
    /// From back to front. Never empty.
    pub instances: &'a [Instance],
}

impl<M> DrawList<M> {
    /// An empty list. Nothing is in view until [`begin`](Self::begin).
    pub fn new() -> Self {
        Self {
            view: Bounds::NOTHING,
            alpha: 1.0,
            down: 1.0,
            caches: Vec::new(),
            added: 0,
            tiles: Vec::new(),
            tiles_added: 0,
            tiles_merged: 0,
            spare_styled: Vec::new(),
            loose: Loose::default(),
            marks: Vec::new(),
            mark_keys: Vec::new(),
            merge: Merge::default(),
            is_merged: false,
        }
    }

    /// An empty list for a world in which y points up. Sprites stand upright there, and those with a greater y are further back. Tile
    /// layers hang down from their origin, with its y negated.
    pub fn with_y_up() -> Self {
        Self { down: -1.0, ..Self::new() }
    }

    /// Starts a frame that shows the part `view` of the world.
    pub fn begin(&mut self, view: impl Into<Bounds>) -> &mut Self {
        self.view = view.into();
        self.alpha = 1.0;
        if !std::mem::take(&mut self.is_merged) {
            self.merge.release();
            self.loose.merged.1.clear();
        }
        self.caches[self.added..].iter_mut().for_each(VisibleCache::release);
        self.tiles[std::mem::take(&mut self.tiles_added)..]
            .iter_mut()
            .for_each(VisibleTiles::release);
        for cache in self.caches.iter_mut().rev() {
            if let Some(styled) = cache.styled.take() {
                self.spare_styled.push(styled);
                cache.was_styled = true;
            }
        }
        self.added = 0;
        self.loose.keys.clear();
        self.loose.given.clear();
        self.loose.batch_keys.clear();
        self.marks.clear();
        self.mark_keys.clear();
        self
    }

    /// Draws the fields added after this `alpha` of the way through their last tick's motion, so that
    /// it is smooth at any frame rate. Pass [`Clock::alpha`](crate::Clock::alpha). Each frame starts
    /// at 1, which draws rows where they are.
    pub fn interpolate(&mut self, alpha: f32) -> &mut Self {
        self.alpha = alpha;
        self
    }

    /// Adds the rows of a field that are in view and whose state has a clip. It costs the rows that changed or
    /// move, plus at most those in view.
    pub fn add(&mut self, field: &impl Drawable) -> &mut Self {
        self.add_source(field.draw_source(), Order::ByDepth);
        self
    }

    /// Adds a field as one flat layer at `depth`, with no sorting by place: for bullets, sparks and decals. The rows
    /// that entered their state last are on top, and those that did so in one tick go by row. Their own depths are
    /// ignored. `f32::MIN` is in front of everything, and `f32::MAX` behind. It costs what [`add`](Self::add) does.
    #[doc(alias = "particles")]
    pub fn add_unsorted(&mut self, field: &impl Drawable, depth: f32) -> &mut Self {
        self.add_source(
            field.draw_source(),
            Order::Flat { rank: sort::rank(-depth), is_grouped: false },
        );
        self
    }

    /// As [`add_unsorted`](Self::add_unsorted), with one batch for each texture, blend mode and material, however the rows
    /// mix them. The batches come in the order of the states and clips that first use them.
    pub fn add_grouped(&mut self, field: &impl Drawable, depth: f32) -> &mut Self {
        self.add_source(
            field.draw_source(),
            Order::Flat { rank: sort::rank(-depth), is_grouped: true },
        );
        self
    }

    /// Adds a field again, as a flat layer at `depth` in which every row that is drawn shows `clip`: for shadows. Each keeps its
    /// [`Sprite`] and its fades, but not its timed flash. It costs what [`add`](Self::add) does.
    #[doc(alias = "shadows")]
    pub fn add_as(&mut self, field: &impl Drawable, clip: &Clip, depth: f32) -> &mut Self {
        let (source, view) = (self.placed(field.draw_source()), self.view);
        let order = Order::Flat { rank: sort::rank(-depth), is_grouped: false };
        self.cache_for(&source, order).update_as(&source, clip, view, order);
        self
    }

    /// For the field that was added last, with an effect.
    pub(crate) fn for_each_styled(&mut self, visit: impl FnMut(usize, &mut Instance)) {
        self.caches[self.added - 1].for_each_styled(visit);
    }

    /// As [`add`](Self::add), and lets `effect` alter each visible sprite for this frame only: wind,
    /// a wave, a flash. Order and culling are not affected. It costs every visible sprite.
    pub fn add_with(
        &mut self,
        field: &impl Drawable,
        mut effect: impl FnMut(&mut Instance),
    ) -> &mut Self {
        let mut styled = self.spare_styled.pop().unwrap_or_default();
        let cache = self.add_source(field.draw_source(), Order::ByDepth);
        styled.clear();
        vectorised!(|_| {
            // In pieces that are still in the cache when the effect runs.
            for piece in cache.shown.instances.chunks(256) {
                let start = styled.len();
                styled.extend_from_slice(piece);
                styled[start..].iter_mut().for_each(&mut effect);
            }
        });
        cache.styled = Some(styled);
        self
    }

    /// Adds the tiles of a layer that are in view, `seconds` into their animations. It costs those tiles in a frame in which the
    /// layer has been edited, an animation moves on or the view reaches other cells, and else nothing.
    #[doc(alias = "tilemap")]
    pub fn add_tiles(&mut self, layer: &TileLayer, seconds: impl Into<f64>) -> &mut Self {
        if self.tiles_added == self.tiles.len() {
            self.tiles.push(VisibleTiles::default());
        }
        self.tiles[self.tiles_added].update(layer, self.view, clock::units(seconds), self.down);
        self.tiles_added += 1;
        self.is_merged = false;
        self
    }

    fn placed<'a>(&self, source: DrawSource<'a>) -> DrawSource<'a> {
        DrawSource { down: self.down, ..source.interpolated(self.alpha) }
    }

    fn add_source(&mut self, source: DrawSource, order: Order) -> &mut VisibleCache {
        let (source, view) = (self.placed(source), self.view);
        let cache = self.cache_for(&source, order);
        cache.update(&source, view, order);
        cache
    }

    fn cache_for(&mut self, source: &DrawSource, order: Order) -> &mut VisibleCache {
        let waiting = &self.caches[self.added..];
        let kept = waiting.iter().position(|cache| cache.follows(source, order));
        let offset = kept
            .or_else(|| waiting.iter().position(VisibleCache::is_free))
            .unwrap_or(waiting.len());
        if offset == waiting.len() {
            self.caches.push(VisibleCache::default());
        }
        self.caches.swap(self.added, self.added + offset);
        if offset > 0 {
            self.merge.release();
        }
        self.added += 1;
        self.is_merged = false;
        &mut self.caches[self.added - 1]
    }

    /// Adds one sprite that is in no field, such as the player, `seconds` into its clip, in O(1).
    pub fn sprite(
        &mut self,
        clip: &Clip,
        seconds: impl Into<f64>,
        position: impl Into<[f32; 2]>,
        sprite: Sprite,
    ) -> &mut Self {
        let position = point(position);
        if !self.view.is_empty()
            && self.view.expand(clip.reach() * sprite.max_scale()).finite().contains(position)
        {
            let (step, _) = sprite.pace(clip, 0).step_at(clip, clock::units(seconds));
            let loose = &mut self.loose;
            loose.keys.push(
                u64::from(Ranking::by_depth(position.y * self.down, sprite.depth)) << 32
                    | loose.given.len() as u64,
            );
            loose.given.push((
                Instance::new(position, &sprite, step, self.down),
                BatchKey::intern(
                    clip.texture(),
                    clip.blend(),
                    clip.material(),
                    &mut loose.batch_keys,
                ),
            ));
            self.is_merged = false;
        }
        self
    }

    /// Asks to be handed `mark` at the depth of something that stands at `y`, in O(1).
    pub fn mark(&mut self, y: f32, mark: M) -> &mut Self {
        self.mark_keys.push(u64::from(sort::rank(y * self.down)) << 32 | self.marks.len() as u64);
        self.marks.push(mark);
        self.is_merged = false;
        self
    }

    /// The number of sprites.
    pub fn len(&self) -> usize {
        self.caches[..self.added].iter().map(|cache| cache.shown.len()).sum::<usize>()
            + self.tiles[..self.tiles_added].iter().map(VisibleTiles::len).sum::<usize>()
            + self.loose.keys.len()
    }

    /// Whether there are no sprites.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What to draw, in order. Batches are cut only where the texture, the blend mode or the material changes, and
    /// at marks. The first call in a frame does the merging, which costs nothing for one field, the changed sprites while no order
    /// changes, and at most a sort of all that are listed.
    pub fn commands(&mut self) -> impl Iterator<Item = Command<'_, M>> {
        if !std::mem::replace(&mut self.is_merged, true) {
            self.merge();
        }
        let instances = match self.merge.only {
            Some(only) => {
                source(
                    &self.tiles[..self.tiles_added],
                    &self.caches[..self.added],
                    &self.loose,
                    only,
                    Changed::Order,
                )
                .instances
            }
            None => &self.merge.instances,
        };
        let marks = &self.marks;
        self.merge.cuts.iter().map(move |cut| match cut {
            Cut::Batch(BatchKey { texture, blend, material }, range) => Command::Batch(Batch {
                texture,
                blend: *blend,
                material: material.as_ref(),
                instances: &instances[range.clone()],
            }),
            Cut::Mark(index) => Command::Mark(&marks[*index]),
        })
    }
}

impl<M> DrawList<M> {
    fn merge(&mut self) {
        let loose_change = self.loose.sort();
        self.mark_keys.sort_unstable();
        let caches = &self.caches[..self.added];
        let tiles = &self.tiles[..self.tiles_added];
        // Or a layer that came as a field went would take over its places.
        if std::mem::replace(&mut self.tiles_merged, tiles.len()) != tiles.len() {
            self.merge.release();
        }
        self.merge.update(
            tiles.len() + caches.len() + 1,
            |index| source(tiles, caches, &self.loose, index, loose_change),
            &self.mark_keys,
        );
        self.tiles[..self.tiles_added].iter_mut().for_each(|tiles| tiles.changed = Changed::Listed);
        for cache in &mut self.caches[..self.added] {
            cache.changed = Changed::Listed;
            cache.touched.clear();
            cache.was_styled = false;
        }
    }
}

/// The tile layers and the fields in order, and then the loose sprites.
fn source<'a>(
    tiles: &'a [VisibleTiles],
    caches: &'a [VisibleCache],
    loose: &'a Loose,
    index: usize,
    loose_change: Changed,
) -> Run<'a> {
    if let Some(tiles) = tiles.get(index) {
        return tiles.source();
    }
    let Some(cache) = caches.get(index - tiles.len()) else {
        let Loose { keys, instances, batch_ids, batch_keys, .. } = loose;
        return Run {
            keys,
            flat: None,
            instances,
            batch_ids,
            batch_keys,
            changed: loose_change,
            touched: &[],
        };
    };
    let is_styled = cache.styled.is_some() || cache.was_styled;
    Run {
        keys: &cache.shown.keys,
        flat: if let Order::Flat { rank, .. } = cache.ranking.order { Some(rank) } else { None },
        instances: cache.styled.as_ref().unwrap_or(&cache.shown.instances),
        batch_ids: &cache.shown.batch_ids,
        batch_keys: &cache.clip_table.batch_keys,
        changed: if is_styled && cache.changed == Changed::Listed {
            Changed::Looks
        } else {
            cache.changed
        },
        touched: &cache.touched,
    }
}

impl Loose {
    /// Says how they differ from the last time.
    fn sort(&mut self) -> Changed {
        self.keys.sort_unstable();
        let sorted = self.keys.iter().map(|&key| self.given[key as u32 as usize]);
        self.instances.clear();
        self.batch_ids.clear();
        for (instance, batch) in sorted {
            self.instances.push(instance);
            self.batch_ids.push(batch);
        }
        let (keys, batch_keys, indices) = &mut self.merged;
        if (&*keys, &*batch_keys, &*indices) == (&self.keys, &self.batch_keys, &self.batch_ids) {
            return if keys.is_empty() { Changed::Listed } else { Changed::Looks };
        }
        keys.clone_from(&self.keys);
        batch_keys.clone_from(&self.batch_keys);
        indices.clone_from(&self.batch_ids);
        Changed::Order
    }
}

impl<M> Default for DrawList<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> fmt::Debug for DrawList<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_struct("DrawList");
        list.field("view", &self.view)
            .field("sprites", &self.len())
            .field("marks", &self.marks.len())
            .finish()
    }
}
