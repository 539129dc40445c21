//! The fast draw path: instances go to the driver as they are.

use super::buffers::{Buffers, LARGEST};
use super::context::with_gl;
use super::probe::Viewports;
use super::release;
use super::shaders::{self, Source};
use super::textures::Uploaded;
use crate::sprite::{Batch, Material};
use macroquad::miniquad::{
    Backend, Bindings, BufferLayout, BufferSource, BufferType, BufferUsage, PassAction, Pipeline,
    RenderingBackend, ShaderError, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat, VertexStep,
};

/// The uniforms of one draw call. A shader reads only as much of `material` as it declares.
#[repr(C)]
struct Uniforms {
    projection: [f32; 16],
    batch: [f32; 4],
    material: [[f32; 4]; Material::MAX_UNIFORMS],
}

pub(super) struct Instanced {
    /// Its vertex buffers are a quad's four corners, and then the instances that are being drawn.
    bindings: Bindings,
    buffers: Buffers,
    viewports: Viewports,
}

/// Compiles a shader, and makes a pipeline for each of [`shaders::BLENDS`].
pub(super) fn compile(
    context: &mut dyn RenderingBackend,
    source: &Source,
) -> Result<(ShaderId, [Pipeline; 3]), ShaderError> {
    let uniforms = [UniformDesc::new("Projection", UniformType::Mat4)]
        .into_iter()
        .chain(source.vectors())
        .collect();
    let meta = ShaderMeta {
        images: [&["Texture".into()], &*source.textures].concat(),
        uniforms: UniformBlockLayout { uniforms },
    };
    let [vertex, fragment] = &source.stages(shaders::INSTANCED_MAIN);
    let shader = context.new_shader(ShaderSource::Glsl { vertex, fragment }, meta)?;
    let layouts = [
        BufferLayout::default(),
        BufferLayout { step_func: VertexStep::PerInstance, ..BufferLayout::default() },
    ];
    let attributes = [
        VertexAttribute::with_buffer("in_corner", VertexFormat::Float2, 0),
        VertexAttribute::with_buffer("in_position_scale", VertexFormat::Float4, 1),
        VertexAttribute::with_buffer("in_rotation_lean_pivot", VertexFormat::Float4, 1),
        VertexAttribute::with_buffer("in_rect", VertexFormat::Short4, 1),
        VertexAttribute::with_buffer("in_tint", VertexFormat::Byte4, 1),
        VertexAttribute::with_buffer("in_flash_data", VertexFormat::Byte4, 1),
    ];
    Ok((
        shader,
        shaders::BLENDS.map(|blend| {
            context.new_pipeline(&layouts, &attributes, shader, shaders::pipeline_params(blend))
        }),
    ))
}

impl Instanced {
    /// `None` unless the driver is GL with instancing.
    pub fn new() -> Option<Self> {
        with_gl(|gl| {
            let context = &mut *gl.quad_context;
            let info = context.info();
            (info.features.instancing && info.backend == Backend::OpenGl).then_some(())?;
            let corners =
                BufferSource::slice(&[[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
            let corners =
                context.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, corners);
            let indices = BufferSource::slice(&[0_u16, 1, 2, 0, 2, 3]);
            let index_buffer =
                context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, indices);
            let bindings =
                Bindings { vertex_buffers: vec![corners; 2], index_buffer, images: Vec::new() };
            Some(Self { bindings, buffers: Buffers::default(), viewports: Viewports::default() })
        })
    }

    pub fn begin(&mut self) {
        self.buffers.begin();
        self.viewports = Viewports::default();
    }

    pub fn draw(&mut self, batch: Batch, uploaded: &Uploaded, pipeline: Pipeline) {
        self.bindings.images.clear();
        self.bindings.images.extend(&uploaded.textures);
        let viewport = self.viewports.current();
        // macroquad queues the game's own drawing, which has to reach the target before this batch does.
        with_gl(|gl| gl.flush());
        with_gl(|gl| {
            let uniforms = Uniforms {
                projection: gl.quad_gl.get_projection_matrix().to_cols_array(),
                batch: shaders::batch_vector(batch, uploaded.is_premultiplied),
                material: batch.material.map(Material::values).unwrap_or_default(),
            };
            let context = &mut *gl.quad_context;
            context.begin_pass(gl.quad_gl.get_active_render_pass(), PassAction::Nothing);
            context.apply_pipeline(&pipeline);
            if let Some((x, y, width, height)) = viewport {
                context.apply_viewport(x, y, width, height);
            }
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
        let buffers: Vec<_> = self
            .buffers
            .all()
            .chain([self.bindings.vertex_buffers[0], self.bindings.index_buffer])
            .collect();
        release::later(|| {
            with_gl(|gl| {
                buffers.into_iter().for_each(|buffer| gl.quad_context.delete_buffer(buffer))
            })
        });
    }
}
