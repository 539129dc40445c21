//! The painter, which hands each batch to one of the two draw paths.

use super::PaintError;
use super::context::with_gl;
use super::instanced::Instanced;
use super::probe::MaterialCheck;
use super::programs::Program;
use super::quads::Quads;
use super::shaders::{self, Source};
use super::stores::{Stores, Writer};
use super::textures::{Textures, Uploaded};
use crate::geom::Bounds;
use crate::sprite::{
    Batch, CacheKey, Command, DrawList, Hooks, Material, SpriteError, StoredBatch, StoredCommand,
    Texture,
};
use crate::work::span;
use macroquad::math::{Rect, Vec2};
use macroquad::texture::{FilterMode, RenderTarget, Texture2D};
use std::{collections::HashMap, fmt, marker::PhantomData};

/// Draws a [`DrawList`] with macroquad, through the current camera and onto its render target.
///
/// It uploads each [`Texture`] when it first meets it, and frees the upload at the first paint after
/// the last clone has gone. In the same way it keeps each list's sprites on the GPU, for as long as that list lives. Make it, use it
/// and drop it on macroquad's thread, once the window is open. What a dropped painter held is freed at the end of that frame.
///
/// ```no_run
/// use macroquad::prelude::*;
/// use sward::prelude::*;
/// # table! { struct Tuft {} enum Grass { Idle } }
///
/// # async fn game(field: Field<Tuft>, player: Vec2) -> Result<(), sward::PaintError> {
/// let (mut painter, mut list) = (Painter::new(), DrawList::new());
/// loop {
///     list.begin(painter.view()).add(&field).mark(player.y, ());
///     painter.paint(&mut list, |()| draw_circle(player.x, player.y, 8.0, RED))?;
///     next_frame().await;
/// }
/// # }
/// ```
///
/// Sprites stand upright when y points down the screen, as it does with no camera set.
///
/// The painter has its own shader, and warns if one from `gl_use_material` is set: use a [`Material`] in
/// its place. On macroquad's optional Metal backend, sprites are drawn as quads with macroquad's default
/// shader, which has only alpha blending, and no flash or material. There macroquad also keeps 410 KB for each batch of the
/// frame that had the most.
#[doc(alias = "renderer", alias = "macroquad")]
pub struct Painter {
    instanced: Option<Instanced>,
    wants_instancing: bool,
    quads: Quads,
    stores: Stores,
    brushes: Brushes,
    material_check: MaterialCheck,
    on_one_thread: PhantomData<*const ()>,
}

/// What batches are drawn with.
struct Brushes {
    textures: Textures,
    /// The shaders of each material. The key `None` has those for sprites with no material.
    programs: HashMap<Option<CacheKey>, Program>,
}

impl Brushes {
    /// The textures of a batch, and the shader that `compiled` picks from its program for one of [`shaders::BLENDS`].
    fn prepare<T>(
        &mut self,
        batch: Batch,
        compiled: fn(&mut Program, usize) -> Result<T, String>,
    ) -> Result<(Uploaded, T), PaintError> {
        let uploaded = self.textures.uploaded(batch)?;
        let refused = |message| PaintError::Shader {
            material: batch.material.map_or("", Material::name).into(),
            message,
        };
        let program = self.programs.get_mut(&batch.material.map(Material::key));
        let program = program.ok_or_else(|| refused("this painter has not compiled it".into()))?;
        Ok((uploaded, compiled(program, shaders::pipeline_of(batch.blend)).map_err(refused)?))
    }
}

impl Painter {
    /// A painter that uses instancing where the driver has it.
    ///
    /// # Panics
    /// If macroquad is not running on this thread.
    #[allow(clippy::new_without_default, reason = "it needs a window, which `Default` would hide")]
    pub fn new() -> Self {
        let mut plain = Program::default();
        Self {
            instanced: Instanced::new().filter(|_| plain.for_instances(0).is_ok()),
            brushes: Brushes {
                textures: Textures::new(),
                programs: HashMap::from([(None, plain)]),
            },
            material_check: MaterialCheck::new(),
            wants_instancing: true,
            quads: Quads::new(),
            stores: Stores::new(),
            on_one_thread: PhantomData,
        }
    }

    /// The part of the world that the current camera shows: what to pass to [`DrawList::begin`].
    pub fn view(&self) -> Bounds {
        let to_world = with_gl(|gl| gl.quad_gl.get_projection_matrix()).inverse();
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let corners = corners
            .map(|corner| to_world.project_point3(Vec2::from(corner).extend(0.0)).truncate());
        corners
            .into_iter()
            .fold(Bounds::NOTHING, |view, at| Bounds::new(view.min.min(at), view.max.max(at)))
    }

    /// Draws the list, calling `draw_mark` at each mark for the game to draw with macroquad itself.
    ///
    /// With instancing, it costs one draw call for each batch, and an upload of what has changed since it last painted this list. The
    /// shader plays the clips. A list of more than a [`SpriteStore`](crate::SpriteStore) holds, which is some three million sprites, or
    /// one million on a driver whose textures end at 4,096 pixels, is drawn as quads.
    ///
    /// # Errors
    /// If a texture cannot be uploaded, or a material has no shader. All the other batches and the marks are still drawn.
    pub fn paint<M>(
        &mut self,
        list: &mut DrawList<M>,
        mut draw_mark: impl FnMut(&M),
    ) -> Result<(), PaintError> {
        span!("paint");
        self.stores.free_unused();
        self.brushes.textures.free_unused();
        self.brushes.programs.retain(|key, _| key.as_ref().is_none_or(CacheKey::is_alive));
        self.material_check.run();
        self.paint_stored(list, &mut draw_mark)
            .unwrap_or_else(|| self.paint_quads(list, &mut draw_mark))
    }

    /// It draws nothing, and gives `None`, unless it has instancing and the list fits.
    fn paint_stored<M>(
        &mut self,
        list: &mut DrawList<M>,
        draw_mark: &mut dyn FnMut(&M),
    ) -> Option<Result<(), PaintError>> {
        let instanced = self.instanced.as_mut().filter(|_| self.wants_instancing)?;
        let store = self.stores.of(list.key());
        let mut writer = Writer::new(&mut store.texture);
        let commands = store.contents.update(list, &mut |upload| writer.apply(upload))?;
        drop(writer);
        instanced.begin();
        let mut result = Ok(());
        for command in commands {
            match command {
                StoredCommand::Mark(mark) => draw_mark(mark),
                StoredCommand::Batch(
                    ref sprites @ StoredBatch { texture, blend, material, .. },
                ) => {
                    let batch = Batch { texture, blend, material, instances: &[] };
                    match self.brushes.prepare(batch, Program::for_instances) {
                        Ok((uploaded, pipeline)) => {
                            instanced.draw(store, sprites, batch, &uploaded, pipeline)
                        }
                        Err(error) => result = Err(error),
                    }
                }
            }
        }
        Some(result)
    }

    fn paint_quads<M>(
        &mut self,
        list: &mut DrawList<M>,
        draw_mark: &mut dyn FnMut(&M),
    ) -> Result<(), PaintError> {
        let mut result = Ok(());
        for command in list.commands() {
            match command {
                Command::Mark(mark) => draw_mark(mark),
                Command::Batch(batch) => match self.brushes.prepare(batch, Program::for_quads) {
                    Ok((uploaded, shader)) => self.quads.draw(batch, &uploaded, shader.as_deref()),
                    Err(error) => result = Err(error),
                },
            }
        }
        result
    }

    /// Gives a material its hooks, in GLSL 100, in place of any that it had. Its uniforms and textures are declared for it.
    ///
    /// ```no_run
    /// # use sward::{Hooks, Material, Painter};
    /// let grey = Material::new("grey").with_uniform("weights", [0.3, 0.6, 0.1, 0.0]);
    /// let hook = "vec4 fragment(Fragment own) { return vec4(vec3(dot(own.color, weights)), own.color.a); }";
    /// Painter::new().compile(&grey, Hooks::new().with_fragment(hook))?;
    /// # Ok::<(), sward::PaintError>(())
    /// ```
    ///
    /// # Errors
    /// With the driver's message, if they do not compile. The material then keeps the hooks that it had.
    pub fn compile(&mut self, material: &Material, hooks: Hooks) -> Result<(), PaintError> {
        let mut program = Program::new(Source::new(material, hooks));
        let compiled = if self.is_instancing() {
            program.for_instances(0).map(drop)
        } else {
            program.for_quads(0).map(drop)
        };
        compiled
            .map_err(|message| PaintError::Shader { material: material.name().into(), message })?;
        self.brushes.programs.insert(Some(material.key()), program);
        Ok(())
    }

    /// Lets clips use a texture that macroquad already holds, such as one from `load_texture`. It keeps its own filter.
    /// The texture of a render target goes black once that is dropped: see [`import_target`](Self::import_target).
    ///
    /// # Errors
    /// If it is empty or over [`Texture::MAX_SIZE`].
    pub fn import(&mut self, texture: &Texture2D) -> Result<Texture, SpriteError> {
        self.brushes.textures.import(texture, None)
    }

    /// As [`import`](Self::import), and keeps the target alive for as long as the result. Its colours are taken as
    /// [premultiplied](crate::Blend::Premultiplied), which is how a painter leaves them, in every blend mode.
    ///
    /// # Errors
    /// If it is empty or over [`Texture::MAX_SIZE`].
    pub fn import_target(&mut self, target: &RenderTarget) -> Result<Texture, SpriteError> {
        self.brushes.textures.import(&target.texture, Some(target.clone()))
    }

    /// Whether it draws with instancing, and so keeps sprites on the GPU. Quads are all made and sent in every frame.
    pub fn is_instancing(&self) -> bool {
        self.wants_instancing && self.instanced.is_some()
    }

    /// Chooses between instancing, which is the default where the driver has it, and quads.
    ///
    /// Choose quads to use macroquad's scissor or model matrix, which the instanced path cannot read. They
    /// are also faster for hundreds of marks on a phone, since instancing flushes macroquad's queue before
    /// each batch. After painting with quads, macroquad's default material is the current one.
    pub fn set_instancing(&mut self, instancing: bool) {
        self.wants_instancing = instancing;
    }

    /// Sets the filter of the textures that it uploads. It starts as `Nearest`, for pixel art.
    pub fn set_filter(&mut self, filter: FilterMode) {
        self.brushes.textures.set_filter(filter);
    }
}

impl fmt::Debug for Painter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Painter").field("instancing", &self.is_instancing()).finish_non_exhaustive()
    }
}

impl From<Rect> for Bounds {
    fn from(rect: Rect) -> Self {
        let (start, end) = (rect.point(), rect.point() + rect.size());
        Self::new(start.min(end), start.max(end))
    }
}
