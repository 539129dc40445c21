//! The fast draw path: instances go to the driver as they are.

use super::buffers::{Buffers, LARGEST};
use super::probe::Viewports;
use super::textures::Uploaded;
use super::{release, shaders, with_gl};
use crate::sprite::Batch;
use macroquad::miniquad::{
    Backend, Bindings, BufferLayout, BufferSource, BufferType, BufferUsage, PassAction, Pipeline,
    RenderingBackend, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout, UniformDesc,
    UniformType, UniformsSource, VertexAttribute, VertexFormat, VertexStep,
};

#[repr(C)]
struct Uniforms {
    projection: [f32; 16],
    texel_bias: [f32; 3],
    premultiplied: f32,
}

pub(super) struct Instanced {
    shader: ShaderId,
    pipelines: [Pipeline; 3],
    /// The corners, and then whichever instance buffer is being drawn.
    bindings: Bindings,
    buffers: Buffers,
    viewports: Viewports,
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
            UniformDesc::new("premultiplied", UniformType::Float1),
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
        Some(Self {
            shader,
            pipelines,
            bindings,
            buffers: Buffers::default(),
            viewports: Viewports::default(),
        })
    }

    pub fn begin(&mut self) {
        self.buffers.begin();
        self.viewports = Viewports::default();
    }

    pub fn draw(&mut self, batch: Batch, Uploaded { texture, is_premultiplied }: Uploaded) {
        self.bindings.images.clear();
        self.bindings.images.push(texture.raw_miniquad_id());
        let texel_bias = [
            1.0 / batch.texture.width() as f32,
            1.0 / batch.texture.height() as f32,
            shaders::BIAS,
        ];
        let viewport = self.viewports.current();
        // What the game has drawn so far goes behind.
        with_gl(|gl| gl.flush());
        with_gl(|gl| {
            let uniforms = Uniforms {
                projection: gl.quad_gl.get_projection_matrix().to_cols_array(),
                texel_bias,
                premultiplied: is_premultiplied.into(),
            };
            let pass = gl.quad_gl.get_active_render_pass();

            let context = &mut *gl.quad_context;
            context.begin_pass(pass, PassAction::Nothing);
            context.apply_pipeline(&self.pipelines[shaders::pipeline_of(batch.blend)]);
            context.apply_viewport(viewport.0, viewport.1, viewport.2, viewport.3);
            for instances in batch.instances.chunks(LARGEST) {
                self.bindings.vertex_buffers[1] = self.buffers.upload(context, instances);
                context.apply_bindings(&self.bindings);
                context.apply_uniforms(UniformsSource::table(&uniforms));
                context.draw(0, 6, instances.len() as i32);
            }
            context.end_render_pass();
        });
    }
}

impl Drop for Instanced {
    fn drop(&mut self) {
        let fixed = [self.bindings.vertex_buffers[0], self.bindings.index_buffer];
        let (buffers, pipelines, shader) =
            (Vec::from_iter(self.buffers.all().chain(fixed)), self.pipelines, self.shader);
        release::later(move || {
            with_gl(|gl| {
                buffers.into_iter().for_each(|buffer| gl.quad_context.delete_buffer(buffer));
                pipelines
                    .into_iter()
                    .for_each(|pipeline| gl.quad_context.delete_pipeline(pipeline));
                gl.quad_context.delete_shader(shader);
            })
        });
    }
}
