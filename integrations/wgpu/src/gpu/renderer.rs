//! What every view shares: textures, shaders and pipelines.

use super::programs::{Program, Variant};
use super::store::{self, Store, Values};
use super::textures::Textures;
use super::view::{Brush, Draw};
use super::{Target, View, wgpu};
use crate::RenderError;
use std::{collections::HashMap, fmt};
use sward::{
    Blend, CacheKey, DrawList, Hooks, Material, SpriteError, StoredBatch, StoredCommand, Texture,
};

/// Turns draw lists into [`View`]s, which are drawn into your own render pass.
///
/// It uploads each [`Texture`] when it first meets it, and frees the upload at the first [`prepare`](Self::prepare) after the last
/// clone has gone.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    uniforms_layout: wgpu::BindGroupLayout,
    textures: Textures,
    programs: HashMap<CacheKey, Program>,
    /// Stands in for no material.
    plain: Material,
}

impl Renderer {
    /// It needs no features of the device, and works within WebGL 2's limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let plain = Material::new("sward");
        let mut renderer = Self {
            device: device.clone(),
            queue: queue.clone(),
            uniforms_layout: store::layout(device),
            textures: Textures::new(device, queue),
            programs: HashMap::new(),
            plain: plain.clone(),
        };
        renderer.compile(&plain, Hooks::new()).expect("the shader with no hooks is valid");
        renderer
    }

    /// Makes `view` ready to draw `list` into a pass on `target`. `clip_from_world` is your camera's matrix, by columns.
    ///
    /// It uploads what has changed since this view last had this list, so keep a view for each list. Use it once in a frame, since
    /// it is written when the queue is next submitted. After a lost device, a new renderer can take over the old views.
    ///
    /// # Errors
    /// If a texture cannot be uploaded, a material has no shader, or the target cannot be blended into. All the other batches and the
    /// marks are still drawn.
    pub fn prepare<M: Clone>(
        &mut self,
        view: &mut View<M>,
        list: &mut DrawList<M>,
        clip_from_world: [[f32; 4]; 4],
        target: impl Into<Target>,
    ) -> Result<(), RenderError> {
        let target = target.into();
        self.programs.retain(|key, _| key.is_alive());
        self.textures.free_unused();

        let View { marks, mark_places, draws, store, uploaded_bytes } = view;
        marks.clear();
        mark_places.clear();
        draws.clear();
        *uploaded_bytes = 0;
        store.take_if(|store| store.owner != self.plain.key());
        let store = store.get_or_insert_with(|| {
            Store::new(&self.device, &self.uniforms_layout, self.plain.key())
        });
        let commands = store.contents.update(list, &mut |upload| {
            *uploaded_bytes += store.cells.apply(&self.device, &self.queue, upload);
        });
        let commands = commands.ok_or_else(|| RenderError::TooManySprites {
            limit: store::sprite_limit(&self.device),
        })?;

        let (mut result, mut blocks) = (Ok(()), Vec::new());
        let mut last: Option<(StoredBatch, Brush)> = None;
        for command in commands {
            let batch = match command {
                StoredCommand::Batch(batch) => batch,
                StoredCommand::Mark(mark) => {
                    marks.push(mark.clone());
                    mark_places.push(draws.len());
                    continue;
                }
            };
            let known = last.take().filter(|(last, _)| is_alike(last, &batch));
            match known
                .map_or_else(|| self.brush(&batch, target, &mut blocks), |(_, brush)| Ok(brush))
            {
                Ok(brush) => {
                    draws.push(Draw {
                        brush: brush.clone(),
                        entries: batch.entries.clone(),
                        layer: batch.layer,
                    });
                    last = Some((batch, brush));
                }
                Err(error) => result = result.and(Err(error)),
            }
        }
        if !draws.is_empty() {
            store.bind(
                &self.device,
                &self.queue,
                clip_from_world,
                blocks.into_iter().map(|(_, values)| values),
            );
        }
        result
    }

    /// `blocks` has the uniforms of each material that the view has used so far.
    fn brush(
        &mut self,
        batch: &StoredBatch,
        target: Target,
        blocks: &mut Vec<(CacheKey, Values)>,
    ) -> Result<Brush, RenderError> {
        let material = batch.material.unwrap_or(&self.plain);
        let program =
            self.programs.get_mut(&material.key()).ok_or_else(|| RenderError::Shader {
                material: material.name().into(),
                message: "this renderer has not compiled it".into(),
            })?;
        let (upload, texture) = self.textures.get(batch.texture)?;
        let variant = Variant {
            target,
            blend: batch.blend,
            is_premultiplied: upload.is_premultiplied || batch.blend == Blend::Premultiplied,
            is_decoded: upload.is_decoded,
        };
        let pipeline = program.pipeline(&self.device, variant)?;
        let block =
            blocks.iter().position(|(key, _)| *key == material.key()).unwrap_or_else(|| {
                blocks.push((material.key(), program.latched.unwrap_or_else(|| material.values())));
                blocks.len() - 1
            });
        Ok(Brush { pipeline, texture: texture.clone(), extras: program.extras.clone(), block })
    }

    /// Gives a material its hooks, in WGSL, in place of any that it had. Each of its uniforms is declared as a `vec4f`, and each texture
    /// as a `texture_2d<f32>`, which `sprite_sampler` can sample.
    ///
    /// # Errors
    /// With wgpu's message, if they do not compile. The material then keeps the hooks that it had. WebGPU answers too late for that,
    /// and prints its message in the browser's console.
    pub fn compile(&mut self, material: &Material, hooks: Hooks) -> Result<(), RenderError> {
        let program = Program::new(
            &self.device,
            &self.uniforms_layout,
            &mut self.textures,
            material,
            &hooks,
        )?;
        self.programs.insert(material.key(), program);
        Ok(())
    }

    /// Reads a compiled material's uniforms now, and uses those values until the next call. It is for an engine that prepares one frame
    /// while its game is already setting the next one's.
    pub fn latch(&mut self, material: &Material) {
        if let Some(program) = self.programs.get_mut(&material.key()) {
            program.latched = Some(material.values());
        }
    }

    /// Lets clips use a filterable 2D texture that is already on the device.
    ///
    /// # Errors
    /// If it is over [`Texture::MAX_SIZE`].
    pub fn import(&mut self, texture: &wgpu::Texture) -> Result<Texture, SpriteError> {
        let imported = Texture::external(texture.width(), texture.height())?;
        self.textures.import(imported.key(), texture, false);
        Ok(imported)
    }

    /// As [`import`](Self::import), for one that was drawn into. Its colours are taken as premultiplied in every blend mode.
    ///
    /// # Errors
    /// If it is over [`Texture::MAX_SIZE`].
    pub fn import_target(&mut self, texture: &wgpu::Texture) -> Result<Texture, SpriteError> {
        let imported = Texture::external(texture.width(), texture.height())?;
        self.textures.import(imported.key(), texture, true);
        Ok(imported)
    }

    /// Sets the filter of every texture. It starts as `Nearest`, for pixel art.
    pub fn set_filter(&mut self, filter: wgpu::FilterMode) {
        self.textures.set_filter(filter);
    }
}

fn is_alike(a: &StoredBatch, b: &StoredBatch) -> bool {
    (a.texture, a.blend, a.material) == (b.texture, b.blend, b.material)
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
