//! The draw list.

use super::layers::Layers;
use super::merge::{Cut, Merge};
use crate::clock;
use crate::geom::{Bounds, point};
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Blend, CacheKey, Clip, Instance, Material, Sprite, Texture};
use crate::sprite::kept::{Layer, Player};
use crate::sprite::rows::{DrawSource, Drawable};
use crate::sprite::tiles::TileLayer;
use crate::sprite::visible::{Attached, Ranking, Showing, VisibleCache};
use crate::work::{Counter, span};
use glam::DVec2;
use std::{fmt, sync::Arc};

/// One frame's sprites from back to front, in batches: plain data for any renderer.
///
/// It merges tile layers, fields, single sprites, and marks of type `M` at which the game draws something itself.
/// Depth is `-y` unless a sprite sets its own. At equal depth, tile layers come first and then fields, each in the order added and
/// with rows in row order, then single sprites, then marks.
///
/// Keep one list for each view and reuse it. It keeps the visible sprites in order, and a renderer keeps them on the GPU, so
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
    pub(super) down: f32,
    origin: DVec2,
    pub(super) layers: Layers,
    pub(super) marks: Vec<M>,
    /// For each mark, the rank of its depth and its index.
    mark_keys: Vec<u64>,
    pub(super) merge: Merge,
    /// Whether `merge` has all that has been added, and whether `instances` has.
    is_merged: bool,
    is_played: bool,
    /// Every sprite from back to front, for [`commands`](Self::commands).
    pub(super) instances: Vec<Instance>,
    /// A layer of those instances, for a store that has no room for the uniforms of all the others.
    pub(super) flattened: Layer,
    /// The layout of the store that was last updated from this list, and a number for it. Nothing else has that number.
    pub(super) layout: (Arc<()>, u64),
    token: Arc<()>,
    pixel: Option<Clip>,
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
            origin: DVec2::ZERO,
            layers: Layers::default(),
            marks: Vec::new(),
            mark_keys: Vec::new(),
            merge: Merge::default(),
            is_merged: false,
            is_played: false,
            instances: Vec::new(),
            flattened: Layer::default(),
            layout: Default::default(),
            token: Arc::default(),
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
            self.layers.singles.layer.release();
        }
        self.layers.begin();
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

    /// Says where the zero of the view and of all positions is in the whole world, for the tile layers that are added from now on. Pass
    /// [`Field::origin`](crate::Field::origin). Tile layers keep their places in the whole world, and so need no shifting themselves.
    /// One that is not finite is ignored.
    #[doc(alias = "shift_origin")]
    pub fn set_origin(&mut self, origin: [f64; 2]) -> &mut Self {
        self.origin =
            Some(origin.into()).filter(|origin: &DVec2| origin.is_finite()).unwrap_or(self.origin);
        self
    }

    /// Adds the rows of a field that are in view and whose state has a clip.
    ///
    /// It costs O(rows that changed or move). Animations, flashes and fades cost nothing, since the shader plays them. When rows come,
    /// go or change depth, 12 bytes are also moved for each sprite that has another place in the order.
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
    /// own depths are ignored. It costs O(rows that changed or move), and moving needs no sort.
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
    /// Each row keeps its [`Sprite`] and its fades, but not its height or its timed flash. It costs what
    /// [`add_unsorted`](Self::add_unsorted) does.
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

    /// As [`add`](Self::add), and lets `effect` alter each visible sprite for this frame only. It costs every visible sprite in every
    /// frame, which [`Style::in_wind`](crate::Style::in_wind) and a [`Material`] do not.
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
        self.add_altered(field, Showing::default(), &[], |_, instance| effect(instance));
        self
    }

    /// Adds the tiles of a layer that are in view, `seconds` into their animations. [`TileLayer`] has an example.
    ///
    /// It costs O(tiles in view) in a frame in which the layer has been edited or the view reaches other cells, and
    /// only the new and the edited tiles are sent to the GPU. In any other frame it is O(1).
    #[doc(alias = "tilemap")]
    pub fn add_tiles(&mut self, layer: &TileLayer, seconds: impl Into<f64>) -> &mut Self {
        self.layers.add_tiles().update(
            layer,
            (self.view, self.origin),
            clock::units(seconds),
            self.down,
        );
        self.is_merged = false;
        self
    }

    /// What every way of adding a field comes to.
    pub(crate) fn add_field(
        &mut self,
        field: &impl Drawable,
        showing: Showing,
    ) -> &mut VisibleCache {
        let source = self.source(field);
        let cache = self.layers.add_field(&source, showing.order);
        cache.update(&source, self.view, showing);
        self.is_merged = false;
        cache
    }

    /// As [`add_field`](Self::add_field), with `parts` attached. `effect` is given each sprite's row.
    #[inline]
    pub(crate) fn add_altered(
        &mut self,
        field: &impl Drawable,
        showing: Showing,
        parts: &[Attached],
        effect: impl FnMut(usize, &mut Instance),
    ) {
        let source = self.source(field);
        self.add_field(field, showing).alter(&source, parts, effect);
    }

    fn source<'a>(&self, field: &'a impl Drawable) -> DrawSource<'a> {
        DrawSource { down: self.down, ..field.draw_source().interpolated(self.alpha) }
    }

    /// The key under which a renderer can keep a [`SpriteStore`](crate::SpriteStore) for this list, to free that when the list has gone.
    pub fn key(&self) -> CacheKey {
        CacheKey::of(&self.token)
    }

    pub(crate) fn view(&self) -> Bounds {
        self.view
    }

    /// The caches that show `field` with its own clips in this frame.
    pub(crate) fn caches_of<'a>(
        &'a self,
        field: &'a impl Drawable,
    ) -> (DrawSource<'a>, impl Iterator<Item = &'a VisibleCache> + Clone) {
        let source = self.source(field);
        (source, self.layers.fields().iter().filter(move |cache| cache.shows_own_clips(&source)))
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
            let step = sprite.pace(clip, 0).step_at(clip, clock::units(seconds));
            let rank = Ranking::by_depth(position.y * self.down, sprite.depth);
            self.layers.singles.push(rank, Instance::new(position, &sprite, step, self.down), clip);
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
        self.layers.sprites()
    }

    /// Whether there are no sprites.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What to draw, in order, as plain instances: for a renderer of your own. Batches are cut only where the texture, the blend mode or
    /// the material changes, and at marks.
    ///
    /// The first call in a frame works out every sprite on the CPU, so it costs O(sprites listed). sward's own renderers leave that
    /// to a shader, through a [`SpriteStore`](crate::SpriteStore).
    pub fn commands(&mut self) -> impl Iterator<Item = Command<'_, M>> {
        self.play();
        let list = &*self;
        let batches = list
            .merge
            .cuts
            .chunk_by(|_, next| matches!(next, Cut::Piece(piece) if piece.continues));
        batches.map(|cuts| match cuts {
            [Cut::Piece(first), ..] => {
                let end = if let [.., Cut::Piece(last)] = cuts { last.end() } else { first.end() };
                let BatchKey { texture, blend, material } =
                    first.key(|number| list.layers.get(number));
                let instances = &list.instances[first.start..end];
                Command::Batch(Batch {
                    texture,
                    blend: *blend,
                    material: material.as_ref(),
                    instances,
                })
            }
            [Cut::Mark(index), ..] => Command::Mark(&list.marks[*index]),
            [] => unreachable!("a chunk is never empty"),
        })
    }

    /// How many batches [`commands`](Self::commands) gives, without its cost for each sprite.
    pub fn batch_count(&mut self) -> usize {
        self.merge();
        self.merge
            .cuts
            .iter()
            .filter(|cut| matches!(cut, Cut::Piece(piece) if !piece.continues))
            .count()
    }

    /// Brings `merge` up to date.
    pub(super) fn merge(&mut self) {
        if std::mem::replace(&mut self.is_merged, true) {
            return;
        }
        self.is_played = false;
        self.mark_keys.sort_unstable();
        merge_layers(&mut self.layers, &mut self.merge, &self.mark_keys);
    }

    /// Brings `instances` up to date.
    pub(super) fn play(&mut self) {
        self.merge();
        if !std::mem::replace(&mut self.is_played, true) {
            play_layers(&self.layers, &self.merge, self.down, &mut self.instances);
        }
    }
}

fn merge_layers(layers: &mut Layers, merge: &mut Merge, marks: &[u64]) {
    span!("merge");
    layers.finish();
    let listed = &*layers;
    merge.update(listed.count(), |number| listed.get(number), marks);
    (0..layers.count())
        .for_each(|number| layers.get_mut(number).merged_as = Some((merge.number, number)));
}

fn play_layers(layers: &Layers, merge: &Merge, down: f32, instances: &mut Vec<Instance>) {
    span!("commands");
    instances.resize(layers.sprites(), Instance::default());
    Counter::SpritesPlayed.add(instances.len());
    for cut in &merge.cuts {
        let Cut::Piece(piece) = cut else { continue };
        let mut instances = &mut instances[piece.start..piece.end()];
        if let Some(layer) = piece.layer.map(|number| layers.get(number)) {
            Player::new(layer, down).play(&layer.slots()[piece.range.start..], instances);
            continue;
        }
        let (mut entries, bits) = (&merge.mixed.words()[piece.range.clone()], merge.slot_bits);
        while let Some(number) = entries.first().map(|entry| entry >> bits) {
            let len = entries.iter().take_while(|&entry| entry >> bits == number).count();
            let stretch = instances.split_off_mut(..len).expect("each entry has an instance");
            Player::new(layers.get(number as usize), down).play_masked(
                &entries[..len],
                (1 << bits) - 1,
                stretch,
            );
            entries = &entries[len..];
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
