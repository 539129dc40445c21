//! The fast draw path: instances go to the driver as they are.

use super::{shaders, with_gl};
use crate::sprite::{Batch, Instance};
use macroquad::miniquad::{
    Backend, Bindings, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage, PassAction,
    Pipeline, RenderingBackend, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat, VertexStep,
};
use macroquad::texture::Texture2D;
use macroquad::window::{InternalGlContext, screen_height, screen_width};

/// Buffers hold 2⁶ to 2¹⁶ instances.
const SMALLEST: usize = 1 << 6;
const SIZES: usize = 11;

#[repr(C)]
struct Uniforms {
    projection: [f32; 16],
    texel_bias: [f32; 3],
}

/// Buffers of one size. miniquad's cannot grow or be drawn from an offset, so each batch takes its own.
#[derive(Default)]
struct Shelf {
    buffers: Vec<BufferId>,
    used: usize,
}

pub(super) struct Instanced {
    shader: ShaderId,
    pipelines: [Pipeline; 2],
    /// The corners, and then whichever instance buffer is being drawn.
    bindings: Bindings,
    shelves: [Shelf; SIZES],
}

impl Instanced {
    pub fn new() -> Option<Self> {
        with_gl(|gl| {
            let context = &mut *gl.quad_context;
            let info = context.info();
            (info.features.instancing && info.backend == Backend::OpenGl)
                .then(|| Self::compile(context))?
        })
    }

    fn compile(context: &mut dyn RenderingBackend) -> Option<Self> {
        let uniforms = vec![
            UniformDesc::new("projection", UniformType::Mat4),
            UniformDesc::new("texel_bias", UniformType::Float3),
        ];
        let meta = ShaderMeta {
            images: vec!["Texture".into()],
            uniforms: UniformBlockLayout { uniforms },
        };
        let source =
            ShaderSource::Glsl { vertex: shaders::INSTANCED_VERTEX, fragment: shaders::FRAGMENT };
        let shader = context.new_shader(source, meta).ok()?;
        let per_instance =
            BufferLayout { step_func: VertexStep::PerInstance, ..BufferLayout::default() };
        let layouts = [BufferLayout::default(), per_instance];
        let attributes = [
            VertexAttribute::with_buffer("corner", VertexFormat::Float2, 0),
            VertexAttribute::with_buffer("position_scale", VertexFormat::Float4, 1),
            VertexAttribute::with_buffer("rotation_lean_pivot", VertexFormat::Float4, 1),
            VertexAttribute::with_buffer("rect", VertexFormat::Short4, 1),
            VertexAttribute::with_buffer("tint", VertexFormat::Byte4, 1),
            VertexAttribute::with_buffer("flash", VertexFormat::Byte4, 1),
        ];
        let pipelines = shaders::BLENDS.map(|blend| {
            context.new_pipeline(&layouts, &attributes, shader, shaders::pipeline_params(blend))
        });
        let corners = BufferSource::slice(&[[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        let corners = context.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, corners);
        let indices = BufferSource::slice(&[0_u16, 1, 2, 0, 2, 3]);
        let index_buffer =
            context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, indices);
        let bindings =
            Bindings { vertex_buffers: vec![corners; 2], index_buffer, images: Vec::new() };
        Some(Self { shader, pipelines, bindings, shelves: Default::default() })
    }

    pub fn begin(&mut self) {
        self.shelves.iter_mut().for_each(|shelf| shelf.used = 0);
    }

    pub fn draw(&mut self, batch: Batch, texture: &Texture2D) {
        self.bindings.images.clear();
        self.bindings.images.push(texture.raw_miniquad_id());
        let texel_bias = [
            1.0 / batch.texture.width() as f32,
            1.0 / batch.texture.height() as f32,
            shaders::BIAS,
        ];
        // What the game has drawn so far goes behind.
        with_gl(|gl| gl.flush());
        with_gl(|gl| {
            let uniforms = Uniforms {
                projection: gl.quad_gl.get_projection_matrix().to_cols_array(),
                texel_bias,
            };
            let pass = gl.quad_gl.get_active_render_pass();
            let viewport = viewport(gl);
            let context = &mut *gl.quad_context;
            context.begin_pass(pass, PassAction::Nothing);
            context.apply_pipeline(&self.pipelines[batch.blend as usize]);
            if let Some((x, y, width, height)) = viewport {
                context.apply_viewport(x, y, width, height);
            }
            for instances in batch.instances.chunks(SMALLEST << (SIZES - 1)) {
                self.bindings.vertex_buffers[1] = self.upload(context, instances);
                context.apply_bindings(&self.bindings);
                context.apply_uniforms(UniformsSource::table(&uniforms));
                context.draw(0, 6, instances.len() as i32);
            }
            context.end_render_pass();
        });
    }

    fn upload(&mut self, context: &mut dyn RenderingBackend, instances: &[Instance]) -> BufferId {
        let capacity = instances.len().next_power_of_two().max(SMALLEST);
        let shelf = &mut self.shelves[(capacity / SMALLEST).ilog2() as usize];
        if shelf.used == shelf.buffers.len() {
            let empty = BufferSource::empty::<Instance>(capacity);
            shelf.buffers.push(context.new_buffer(
                BufferType::VertexBuffer,
                BufferUsage::Stream,
                empty,
            ));
        }
        let buffer = shelf.buffers[shelf.used];
        shelf.used += 1;
        context.buffer_update(buffer, BufferSource::slice(instances));
        buffer
    }
}

/// The camera's viewport. With none set, macroquad reports the window's logical size, which is wrong
/// for render targets and high DPI; beginning the pass has then set the right one already.
fn viewport(gl: &InternalGlContext) -> Option<(i32, i32, i32, i32)> {
    Some(gl.quad_gl.get_viewport())
        .filter(|&found| found != (0, 0, screen_width() as i32, screen_height() as i32))
}

impl Drop for Instanced {
    fn drop(&mut self) {
        with_gl(|gl| {
            let context = &mut *gl.quad_context;
            let fixed = [self.bindings.vertex_buffers[0], self.bindings.index_buffer];
            let buffers = self.shelves.iter().flat_map(|shelf| &shelf.buffers).chain(&fixed);
            buffers.for_each(|&buffer| context.delete_buffer(buffer));
            self.pipelines.iter().for_each(|&pipeline| context.delete_pipeline(pipeline));
            context.delete_shader(self.shader);
        });
    }
}
