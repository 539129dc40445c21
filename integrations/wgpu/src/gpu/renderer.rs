//! What every view shares: textures, shaders and pipelines.

use super::programs::{Program, Variant};
use super::textures::{self, Textures};
use super::view::{Brush, Uniforms};
use super::{Target, View, wgpu};
use crate::RenderError;
use std::{collections::HashMap, fmt};
use sward::{Batch, Blend, CacheKey, Command, DrawList, Hooks, Material, SpriteError, Texture};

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
        let uniforms = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: Uniforms::SIZE,
        };
        let plain = Material::new("sward");
        let mut renderer = Self {
            device: device.clone(),
            queue: queue.clone(),
            uniforms_layout: textures::layout(device, &[uniforms]),
            textures: Textures::new(device, queue),
            programs: HashMap::new(),
            plain: plain.clone(),
        };
        renderer.compile(&plain, Hooks::new()).expect("the shader with no hooks is valid");
        renderer
    }

    /// Makes `view` ready to draw `list` into a pass on `target`. `clip_from_world` is your camera's matrix, by columns.
    ///
    /// It reads every listed sprite, and uploads only those near one that changed. Use one view for each list in a frame: its buffers
    /// are written when the queue is next submitted.
    ///
    /// # Errors
    /// If a texture cannot be uploaded, a material has no shader, or the target cannot be blended into. All the other batches and the marks are still drawn.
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

        let mut frame = view.begin();
        let mut result = Ok(());
        let mut last: Option<Batch> = None;
        for command in list.commands() {
            match command {
                Command::Mark(mark) => frame.mark(mark.clone()),
                Command::Batch(batch) if last.is_some_and(|last| is_alike(last, batch)) => {
                    frame.extend_run(batch.instances)
                }
                Command::Batch(batch) => {
                    let material = batch.material.unwrap_or(&self.plain).clone();
                    match self.brush(batch, &material, target) {
                        Ok(brush) => {
                            let latched = &self.programs[&material.key()].latched;
                            let values = || latched.unwrap_or_else(|| material.values());
                            frame.start_run(brush, material.key(), values, batch.instances);
                            last = Some(batch);
                        }
                        Err(error) => result = result.and(Err(error)),
                    }
                }
            }
        }
        frame.upload(&self.device, &self.queue, &self.uniforms_layout, clip_from_world).and(result)
    }

    fn brush(
        &mut self,
        batch: Batch,
        material: &Material,
        target: Target,
    ) -> Result<Brush, RenderError> {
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
        Ok(Brush { pipeline, texture: texture.clone(), extras: program.extras.clone() })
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

fn is_alike(a: Batch, b: Batch) -> bool {
    (a.texture, a.blend, a.material) == (b.texture, b.blend, b.material)
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
