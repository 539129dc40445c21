//! The fast draw path: the vertex shader reads each sprite from the list's store.
//!
//! The vertex buffers never change, and hold only numbers. One instance is a *group* of quads, since a GPU that shades 32 vertices at a
//! time can waste most of them on an instance of four.

use super::context::with_gl;
use super::probe::{self, Viewports};
use super::release;
use super::shaders::{self, Source};
use super::stores::Store;
use super::textures::Uploaded;
use crate::sprite::{Batch, Material, SpriteStore, StoredBatch};
use macroquad::miniquad::{
    Backend, Bindings, BufferLayout, BufferSource, BufferType, BufferUsage, PassAction, Pipeline,
    RenderingBackend, ShaderError, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat, VertexStep,
};

const QUADS_PER_GROUP: u32 = 256;
const GROUPS_PER_CALL: u32 = 4096;

/// The uniforms of one draw call. A shader reads only as much of `material` as it declares.
#[repr(C)]
struct Uniforms {
    projection: [f32; 16],
    store: [[f32; 4]; SpriteStore::UNIFORMS],
    /// The first entry as a cell and a word, the number of sprites, and the layer.
    call: [f32; 4],
    batch: [f32; 4],
    material: [[f32; 4]; Material::MAX_UNIFORMS],
}

pub(super) struct Instanced {
    /// Its vertex buffers are the corners and the number of each quad of a group, and the number of each group's first quad.
    bindings: Bindings,
    viewports: Viewports,
}

/// Compiles a shader, and makes a pipeline for each of [`shaders::BLENDS`].
pub(super) fn compile(
    context: &mut dyn RenderingBackend,
    source: &Source,
) -> Result<(ShaderId, [Pipeline; 3]), ShaderError> {
    let uniforms = [
        UniformDesc::new("Projection", UniformType::Mat4),
        UniformDesc::new("sward_uniforms", UniformType::Float4).array(SpriteStore::UNIFORMS),
        UniformDesc::new("sward_call", UniformType::Float4),
    ]
    .into_iter()
    .chain(source.vectors())
    .collect();
    let meta = ShaderMeta {
        images: [&["sward_cells".into(), "Texture".into()], &*source.textures].concat(),
        uniforms: UniformBlockLayout { uniforms },
    };
    let [vertex, fragment] = &source.stages(&[SpriteStore::GLSL, shaders::INSTANCED_MAIN].concat());
    let shader = context.new_shader(ShaderSource::Glsl { vertex, fragment }, meta)?;
    let layouts = [
        BufferLayout::default(),
        BufferLayout { step_func: VertexStep::PerInstance, ..BufferLayout::default() },
    ];
    let attributes = [
        VertexAttribute::with_buffer("in_corner", VertexFormat::Float3, 0),
        VertexAttribute::with_buffer("in_group", VertexFormat::Float1, 1),
    ];
    Ok((
        shader,
        shaders::BLENDS.map(|blend| {
            context.new_pipeline(&layouts, &attributes, shader, shaders::pipeline_params(blend))
        }),
    ))
}

impl Instanced {
    /// `None` unless the driver is GL with instancing, and its vertex shaders can read textures.
    pub fn new() -> Option<Self> {
        let info = with_gl(|gl| gl.quad_context.info());
        (info.features.instancing
            && info.backend == Backend::OpenGl
            && probe::has_vertex_textures())
        .then_some(())?;
        let quads = 0..QUADS_PER_GROUP as u16;
        let corners = |quad| {
            [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| [x, y, f32::from(quad)])
        };
        let corners: Vec<_> = quads.clone().flat_map(corners).collect();
        let indices: Vec<_> =
            quads.flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner)).collect();
        let groups: Vec<_> =
            (0..GROUPS_PER_CALL).map(|group| (group * QUADS_PER_GROUP) as f32).collect();
        let buffer = |kind, source| {
            with_gl(|gl| gl.quad_context.new_buffer(kind, BufferUsage::Immutable, source))
        };
        let vertices = [BufferSource::slice(&corners), BufferSource::slice(&groups)];
        let bindings = Bindings {
            vertex_buffers: vertices.map(|source| buffer(BufferType::VertexBuffer, source)).into(),
            index_buffer: buffer(BufferType::IndexBuffer, BufferSource::slice(&indices)),
            images: Vec::new(),
        };
        Some(Self { bindings, viewports: Viewports::default() })
    }

    pub fn begin(&mut self) {
        self.viewports = Viewports::default();
    }

    /// `batch` has the texture, the blend mode and the material of `sprites`.
    pub fn draw(
        &mut self,
        store: &Store,
        sprites: &StoredBatch,
        batch: Batch,
        uploaded: &Uploaded,
        pipeline: Pipeline,
    ) {
        self.bindings.images.clear();
        self.bindings.images.extend(store.texture.iter().chain(&uploaded.textures));
        let viewport = self.viewports.current();
        // macroquad queues the game's own drawing, which has to reach the target before this batch does.
        with_gl(|gl| gl.flush());
        with_gl(|gl| {
            let mut uniforms = Uniforms {
                projection: gl.quad_gl.get_projection_matrix().to_cols_array(),
                store: *store.contents.uniforms(),
                call: [0.0; 4],
                batch: shaders::batch_vector(batch, uploaded.is_premultiplied),
                material: batch.material.map(Material::values).unwrap_or_default(),
            };
            let context = &mut *gl.quad_context;
            context.begin_pass(gl.quad_gl.get_active_render_pass(), PassAction::Nothing);
            context.apply_pipeline(&pipeline);
            if let Some((x, y, width, height)) = viewport {
                context.apply_viewport(x, y, width, height);
            }
            context.apply_bindings(&self.bindings);
            let most = QUADS_PER_GROUP * GROUPS_PER_CALL;
            for first in sprites.entries.clone().step_by(most as usize) {
                let count = most.min(sprites.entries.end - first);
                uniforms.call =
                    [first / 4, first % 4, count, sprites.layer].map(|value| value as f32);
                context.apply_uniforms(UniformsSource::table(&uniforms));
                context.draw(
                    0,
                    6 * count.min(QUADS_PER_GROUP) as i32,
                    count.div_ceil(QUADS_PER_GROUP) as i32,
                );
            }
            context.end_render_pass();
        });
    }
}

impl Drop for Instanced {
    fn drop(&mut self) {
        let buffers = [&*self.bindings.vertex_buffers, &[self.bindings.index_buffer]].concat();
        release::later(|| {
            with_gl(|gl| {
                buffers.into_iter().for_each(|buffer| gl.quad_context.delete_buffer(buffer))
            })
        });
    }
}
