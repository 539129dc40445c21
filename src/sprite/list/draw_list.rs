//! The draw list.

use super::merge::{Cut, Merge};
use super::singles::Singles;
use crate::clock;
use crate::geom::{Bounds, point};
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Blend, Clip, Instance, Material, Sprite, Texture};
use crate::sprite::rows::{DrawSource, Drawable};
use crate::sprite::tiles::TileLayer;
use crate::sprite::visible::{Changed, Order, Ranking, Run, Showing, VisibleCache, VisibleTiles};

use std::fmt;

/// One frame's sprites from back to front, in batches: plain data for any renderer.
///
/// It merges tile layers, fields, single sprites, and marks of type `M` at which the game draws something itself.
/// Depth is `-y` unless a sprite sets its own. At equal depth, tile layers come first and then fields, each in the order added and
/// with rows in row order, then single sprites, then marks.
///
/// Keep one list for each view and reuse it. It remembers each field's visible sprites in order, so
/// a frame costs only those that changed. What it lists is always what a new list would.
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
    /// What [`interpolate`](Self::interpolate) was given.
    alpha: f32,
    /// The sign of y down the screen.
    down: f32,
    runs: Runs,
    marks: Vec<M>,
    /// For each mark, the rank of its depth and its index.
    mark_keys: Vec<u64>,
    merge: Merge,
    /// Whether `merge` has all that has been added.
    is_merged: bool,
    pixel: Option<Clip>,
}

/// The sorted runs of sprites that a list merges. Each tile layer and each field has a cache that outlives the frame.
///
/// ```text
/// run       0       1           2       3            4
///         [ tiles   tiles ]   [ field   field | .. ]   singles
///                                             ^ caches from the last frame that have not been added again
/// ```
#[derive(Default)]
struct Runs {
    tiles: Vec<VisibleTiles>,
    tiles_added: usize,
    /// What `tiles_added` was at the last merge.
    tiles_merged: usize,
    fields: Vec<VisibleCache>,
    fields_added: usize,
    singles: Singles,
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
            runs: Runs::default(),
            marks: Vec::new(),
            mark_keys: Vec::new(),
            merge: Merge::default(),
            is_merged: false,
            pixel: None,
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
        // A list that was not drawn in the last frame lets go of its older textures.
        if !std::mem::take(&mut self.is_merged) {
            self.merge.release();
            self.runs.singles.release();
        }
        self.runs.begin();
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

    /// Adds the rows of a field that are in view and whose state has a clip.
    ///
    /// It costs O(rows that changed or move), and at most O(rows in view) more. On one core of a server, that is
    /// about 40 µs for 20,000 animated sprites that stand still, and 2 ms for 100,000 that all move.
    ///
    /// The methods that follow each add a field in one other way, and [`add_styled`](Self::add_styled) combines those.
    pub fn add(&mut self, field: &impl Drawable) -> &mut Self {
        self.add_field(field, Showing::default());
        self
    }

    /// Adds a field as one flat layer at `depth`, with no sorting by place: for bullets, sparks and decals.
    /// `f32::MIN` is in front of everything, and `f32::MAX` behind.
    ///
    /// The rows that entered their state last are on top, and those that did so in one tick go by row. Their
    /// own depths are ignored. It costs O(rows that changed or move), and at most O(rows in view) more: about
    /// 1 ms for 100,000 that all move, or 2 ms if their ages are mixed.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Dot {} enum Life { Alive } }
    /// # let (grass, sparks, view) = (Field::<Dot>::new(16.0), Field::<Dot>::new(16.0), Bounds::default());
    /// # let mut list = DrawList::<()>::new();
    /// list.begin(view).add(&grass).add_unsorted(&sparks, f32::MIN);
    /// ```
    #[doc(alias = "particles")]
    pub fn add_unsorted(&mut self, field: &impl Drawable, depth: f32) -> &mut Self {
        self.add_field(field, Showing::flat(depth, false));
        self
    }

    /// As [`add_unsorted`](Self::add_unsorted), with one batch for each texture, blend mode and material,
    /// however the rows mix them. The batches come in the order of the states and clips that first use them.
    pub fn add_grouped(&mut self, field: &impl Drawable, depth: f32) -> &mut Self {
        self.add_field(field, Showing::flat(depth, true));
        self
    }

    /// Adds a field again, as a flat layer at `depth` in which every row that is drawn shows `clip`: for shadows.
    ///
    /// Each row keeps its [`Sprite`] and its fades, but not its height or its timed flash. It costs O(rows that changed or
    /// move), and at most O(rows in view) more.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Dot {} enum Life { Alive } }
    /// # let (monsters, view) = (Field::<Dot>::new(16.0), Bounds::default());
    /// # let (mut list, shadow) = (DrawList::<()>::new(), Clip::strip(&Texture::external(8, 4)?, 1, 1.0)?);
    /// list.begin(view).add_as(&monsters, &shadow, f32::MAX).add(&monsters);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    #[doc(alias = "shadows")]
    pub fn add_as(&mut self, field: &impl Drawable, clip: &Clip, depth: f32) -> &mut Self {
        self.add_field(
            field,
            Showing { clip: Some(clip), is_grounded: true, ..Showing::flat(depth, false) },
        );
        self
    }

    /// As [`add`](Self::add), and lets `effect` alter each visible sprite for this frame only: wind, a wave,
    /// a flash. It costs a copy and a call for every visible sprite.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Dot {} enum Life { Alive } }
    /// # let (grass, view, gust) = (Field::<Dot>::new(16.0), Bounds::default(), 0.3);
    /// # let mut list = DrawList::<()>::new();
    /// list.begin(view.expand(8.0)).add_with(&grass, |tuft| tuft.lean = gust);
    /// ```
    ///
    /// Sprites are culled and sorted before the effect runs, so widen the view by as far as it moves them.
    pub fn add_with(
        &mut self,
        field: &impl Drawable,
        mut effect: impl FnMut(&mut Instance),
    ) -> &mut Self {
        self.add_field(field, Showing::default()).style(false, |_, instance| effect(instance));
        self
    }

    /// Adds the tiles of a layer that are in view, `seconds` into their animations. [`TileLayer`] has an example.
    ///
    /// It costs O(tiles in view) in a frame in which the layer has been edited, an animation moves on or the
    /// view reaches other cells. In any other frame it is O(1).
    #[doc(alias = "tilemap")]
    pub fn add_tiles(&mut self, layer: &TileLayer, seconds: impl Into<f64>) -> &mut Self {
        let Runs { tiles, tiles_added, .. } = &mut self.runs;
        if *tiles_added == tiles.len() {
            tiles.push(VisibleTiles::default());
        }
        tiles[*tiles_added].update(layer, self.view, clock::units(seconds), self.down);
        *tiles_added += 1;
        self.is_merged = false;
        self
    }

    /// What every way of adding a field comes to.
    pub(crate) fn add_field(
        &mut self,
        field: &impl Drawable,
        showing: Showing,
    ) -> &mut VisibleCache {
        let source = DrawSource { down: self.down, ..field.draw_source().interpolated(self.alpha) };
        let view = self.view;
        let cache = self.cache_for(&source, showing.order);
        cache.update(&source, view, showing);
        cache
    }

    /// The sign of y down the screen.
    pub(crate) fn down(&self) -> f32 {
        self.down
    }

    /// One white pixel, with its pivot at the top left.
    pub(crate) fn pixel(&mut self) -> Clip {
        let make = || {
            let texture = Texture::new(1, 1, [255; 4]).expect("it has four bytes");
            Clip::strip(&texture, 1, 1.0).expect("it has one frame").with_anchor([0.0, 0.0])
        };
        self.pixel.get_or_insert_with(make).clone()
    }

    /// Adds a cache to this frame: the one that had this field in the last frame, or else a free or a new one.
    fn cache_for(&mut self, source: &DrawSource, order: Order) -> &mut VisibleCache {
        let Runs { fields, fields_added, .. } = &mut self.runs;
        let waiting = &fields[*fields_added..];
        let kept = waiting.iter().position(|cache| cache.follows(source, order));
        let free = || waiting.iter().position(VisibleCache::is_free);
        let offset = kept.or_else(free).unwrap_or(waiting.len());
        if offset == waiting.len() {
            fields.push(VisibleCache::default());
        }
        // The merge knows runs by their index, so it has to start again if they change places.
        if offset > 0 {
            fields.swap(*fields_added, *fields_added + offset);
            self.merge.release();
        }
        *fields_added += 1;
        self.is_merged = false;
        &mut fields[*fields_added - 1]
    }

    /// Adds one sprite that is in no field, such as the player, `seconds` into its clip.
    ///
    /// It costs O(textures among such sprites), and a sort of all such sprites in each frame.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # let walk = Clip::strip(&Texture::external(64, 16)?, 4, 0.1)?;
    /// let mut list = DrawList::<()>::new();
    /// list.begin(Bounds::new([0.0, 0.0], [320.0, 180.0]));
    /// list.sprite(&walk, 0.25, [100.0, 90.0], Sprite::new().with_scale([-1.0, 1.0]));
    /// assert_eq!(list.len(), 1);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    pub fn sprite(
        &mut self,
        clip: &Clip,
        seconds: impl Into<f64>,
        position: impl Into<[f32; 2]>,
        sprite: Sprite,
    ) -> &mut Self {
        let position = point(position);
        if self
            .view
            .widened(clip.reach() * sprite.max_scale() + sprite.lift().abs())
            .contains(position)
        {
            let (step, _) = sprite.pace(clip, 0).step_at(clip, clock::units(seconds));
            let rank = Ranking::by_depth(position.y * self.down, sprite.depth);
            self.runs.singles.push(rank, Instance::new(position, &sprite, step, self.down), clip);
            self.is_merged = false;
        }
        self
    }

    /// Asks to be handed `mark` at the depth of something that stands at `y`, in O(1).
    pub fn mark(&mut self, y: f32, mark: M) -> &mut Self {
        self.mark_keys.push(sort::key(sort::rank(y * self.down), self.marks.len()));
        self.marks.push(mark);
        self.is_merged = false;
        self
    }

    /// The number of sprites.
    pub fn len(&self) -> usize {
        (0..self.runs.count()).map(|index| self.runs.get(index).keys.len()).sum()
    }

    /// Whether there are no sprites.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What to draw, in order. Batches are cut only where the texture, the blend mode or the material changes, and
    /// at marks.
    ///
    /// The first call in a frame does the merging. That copies no sprite if only one field or layer has any, and
    /// otherwise costs at most O(sprites listed). While interleaved fields keep their order, it costs
    /// O(sprites that changed).
    pub fn commands(&mut self) -> impl Iterator<Item = Command<'_, M>> {
        if !std::mem::replace(&mut self.is_merged, true) {
            self.merge();
        }
        let instances = match self.merge.only {
            Some(only) => self.runs.get(only).instances,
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

    fn merge(&mut self) {
        let runs = &mut self.runs;
        runs.singles.sort();
        self.mark_keys.sort_unstable();
        // If a tile layer came as a field went, the number of runs is the same, but their indices are not.
        if std::mem::replace(&mut runs.tiles_merged, runs.tiles_added) != runs.tiles_added {
            self.merge.release();
        }
        self.merge.update(runs.count(), |index| runs.get(index), &self.mark_keys);
        runs.tiles[..runs.tiles_added]
            .iter_mut()
            .for_each(|tiles| tiles.changed = Changed::Touched);
        runs.fields[..runs.fields_added].iter_mut().for_each(VisibleCache::mark_merged);
    }
}

impl Runs {
    /// Empties the frame, and releases the caches that the last frame did not use.
    fn begin(&mut self) {
        let unused_tiles = &mut self.tiles[std::mem::take(&mut self.tiles_added)..];
        unused_tiles.iter_mut().for_each(VisibleTiles::release);
        let unused_fields = &mut self.fields[std::mem::take(&mut self.fields_added)..];
        unused_fields.iter_mut().for_each(VisibleCache::release);
        self.singles.clear();
    }

    fn count(&self) -> usize {
        self.tiles_added + self.fields_added + 1
    }

    fn get(&self, index: usize) -> Run<'_> {
        match index.checked_sub(self.tiles_added) {
            None => self.tiles[index].run(),
            Some(field) if field < self.fields_added => self.fields[field].run(),
            Some(_) => self.singles.run(),
        }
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
