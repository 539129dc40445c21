//! One draw list on the device, ready to draw.

use super::{textures, wgpu};
use crate::{RenderError, mirror::Mirror};
use std::{fmt, ops::Range};
use sward::{CacheKey, Instance, Material};

type Values = [[f32; 4]; Material::MAX_UNIFORMS];

/// The buffers and draw calls for one camera's list. Keep it from frame to frame, and fill it with
/// [`Renderer::prepare`](super::Renderer::prepare).
///
/// Its marks cut it into parts: part 0, mark 0, part 1 and so on.
pub struct View<M = ()> {
    marks: Vec<M>,
    /// How many draws come before each mark.
    mark_places: Vec<usize>,
    draws: Vec<Draw>,
    runs: Vec<Run>,
    mirror: Mirror,
    instances: Option<wgpu::Buffer>,
    uniforms: Option<Uniforms>,
    uploaded_bytes: usize,
}

/// What a batch binds.
pub(super) struct Brush {
    pub pipeline: wgpu::RenderPipeline,
    pub texture: wgpu::BindGroup,
    pub extras: wgpu::BindGroup,
}

/// Batches that only marks part.
struct Run {
    brush: Brush,
    /// Which block of uniforms it uses.
    block: u32,
}

struct Draw {
    run: usize,
    /// Counted from the start of the run.
    sprites: Range<usize>,
}

/// A block for each material in the view: the matrix, and then the material's values.
pub(super) struct Uniforms {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Uniforms {
    pub const SIZE: Option<wgpu::BufferSize> =
        wgpu::BufferSize::new(64 + size_of::<Values>() as u64);
    /// A multiple of the largest alignment that a device may ask for.
    const STRIDE: u32 = 512;
}

/// A view while it is being filled.
pub(super) struct Frame<'a, M> {
    view: &'a mut View<M>,
    /// One for each draw.
    slices: Vec<&'a [Instance]>,
    /// One for each run.
    lengths: Vec<usize>,
    blocks: Vec<(CacheKey, Values)>,
}

impl<M> View<M> {
    /// With nothing to draw.
    pub fn new() -> Self {
        Self {
            marks: Vec::new(),
            mark_places: Vec::new(),
            draws: Vec::new(),
            runs: Vec::new(),
            mirror: Mirror::default(),
            instances: None,
            uniforms: None,
            uploaded_bytes: 0,
        }
    }

    /// Draws everything, and calls `draw_mark` at each mark for you to draw there. It sets the pipeline, vertex buffer 0 and bind
    /// groups 0 to 2, and obeys the pass's viewport and scissor.
    pub fn render<'p>(
        &self,
        pass: &mut wgpu::RenderPass<'p>,
        mut draw_mark: impl FnMut(&mut wgpu::RenderPass<'p>, &M),
    ) {
        for (part, mark) in self.marks.iter().enumerate() {
            self.render_part(pass, part);
            draw_mark(pass, mark);
        }
        self.render_part(pass, self.marks.len());
    }

    /// The marks, from back to front.
    pub fn marks(&self) -> &[M] {
        &self.marks
    }

    /// The numbers of the parts that have sprites, in order.
    pub fn parts(&self) -> impl Iterator<Item = usize> {
        (0..=self.marks.len()).filter(|&part| !self.draws_in(part).is_empty())
    }

    /// Draws the sprites just behind mark `part`, or those in front of the last mark: for an engine that orders the draw calls itself.
    ///
    /// # Panics
    /// If `part` is over the number of marks.
    pub fn render_part(&self, pass: &mut wgpu::RenderPass<'_>, part: usize) {
        let (Some(instances), Some(uniforms)) = (&self.instances, &self.uniforms) else { return };
        for Draw { run, sprites } in self.draws_in(part) {
            let Run { brush, block } = &self.runs[*run];
            pass.set_pipeline(&brush.pipeline);
            pass.set_bind_group(0, &uniforms.group, &[block * Uniforms::STRIDE]);
            pass.set_bind_group(1, &brush.texture, &[]);
            pass.set_bind_group(2, &brush.extras, &[]);
            pass.set_vertex_buffer(
                0,
                instances.slice(bytes(self.mirror.start(*run) + sprites.start)..),
            );
            pass.draw(0..4, 0..sprites.len() as u32);
        }
    }

    /// How many bytes of sprites the last `prepare` sent to the device.
    pub fn uploaded_bytes(&self) -> usize {
        self.uploaded_bytes
    }

    fn draws_in(&self, part: usize) -> &[Draw] {
        let start = part.checked_sub(1).map_or(0, |mark| self.mark_places[mark]);
        &self.draws[start..self.mark_places.get(part).map_or(self.draws.len(), |&end| end)]
    }

    pub(super) fn begin(&mut self) -> Frame<'_, M> {
        self.marks.clear();
        self.mark_places.clear();
        self.draws.clear();
        self.runs.clear();
        self.uploaded_bytes = 0;
        Frame { view: self, slices: Vec::new(), lengths: Vec::new(), blocks: Vec::new() }
    }
}

impl<'a, M> Frame<'a, M> {
    pub fn mark(&mut self, mark: M) {
        self.view.marks.push(mark);
        self.view.mark_places.push(self.view.draws.len());
    }

    pub fn start_run(
        &mut self,
        brush: Brush,
        material: CacheKey,
        values: impl FnOnce() -> Values,
        sprites: &'a [Instance],
    ) {
        let block = self.blocks.iter().position(|(key, _)| *key == material).unwrap_or_else(|| {
            self.blocks.push((material, values()));
            self.blocks.len() - 1
        });
        self.view.runs.push(Run { brush, block: block as u32 });
        self.lengths.push(0);
        self.extend_run(sprites);
    }

    pub fn extend_run(&mut self, sprites: &'a [Instance]) {
        let run = self.lengths.len() - 1;
        let start = self.lengths[run];
        self.lengths[run] += sprites.len();
        self.view.draws.push(Draw { run, sprites: start..self.lengths[run] });
        self.slices.push(sprites);
    }

    pub fn upload(
        mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
        clip_from_world: [[f32; 4]; 4],
    ) -> Result<(), RenderError> {
        if self.slices.is_empty() {
            return Ok(());
        }
        self.upload_uniforms(device, queue, layout, clip_from_world);
        self.upload_sprites(device, queue)
    }

    fn upload_uniforms(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
        clip_from_world: [[f32; 4]; 4],
    ) {
        let mut vectors = vec![[[0.0; 4]; Uniforms::STRIDE as usize / 16]; self.blocks.len()];
        for (block, (_, values)) in vectors.iter_mut().zip(&self.blocks) {
            block[..4].copy_from_slice(&clip_from_world);
            block[4..][..values.len()].copy_from_slice(values);
        }
        let data: &[u8] = bytemuck::cast_slice(&vectors);
        self.view.uniforms.take_if(|own| own.buffer.size() < data.len() as u64);
        let uniforms = self.view.uniforms.get_or_insert_with(|| {
            let buffer = new_buffer(device, data.len() as u64, wgpu::BufferUsages::UNIFORM);
            let binding = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: Uniforms::SIZE };
            let group = textures::group(device, layout, [wgpu::BindingResource::Buffer(binding)]);
            Uniforms { buffer, group }
        });
        queue.write_buffer(&uniforms.buffer, 0, data);
    }

    fn upload_sprites(self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), RenderError> {
        let View { mirror, instances, draws, uploaded_bytes, .. } = self.view;
        let limit = (device.limits().max_buffer_size / bytes(1)).min(u32::MAX.into()) as usize;
        let needed = mirror.lay_out(&self.lengths, limit);
        if needed > limit {
            *instances = None;
            return Err(RenderError::TooManySprites { limit });
        }
        instances.take_if(|_| needed > mirror.capacity());
        let buffer = instances.get_or_insert_with(|| {
            mirror.reset((needed + needed / 2).min(limit));
            new_buffer(device, bytes(mirror.capacity()), wgpu::BufferUsages::VERTEX)
        });
        let places: Vec<_> =
            draws.iter().map(|draw| mirror.start(draw.run) + draw.sprites.start).collect();
        mirror.update(places.into_iter().zip(self.slices), |at, sprites| {
            queue.write_buffer(buffer, bytes(at), bytemuck::cast_slice(sprites));
            *uploaded_bytes += size_of_val(sprites);
        });
        Ok(())
    }
}

fn bytes(sprites: usize) -> u64 {
    (sprites * size_of::<Instance>()) as u64
}

fn new_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("sward"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl<M> Default for View<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> fmt::Debug for View<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("draws", &self.draws.len())
            .field("marks", &self.marks.len())
            .finish()
    }
}
