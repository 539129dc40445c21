//! How a rival hands its instances to the driver: one upload and one draw call, with a shader that does nothing but place them.

use macroquad::miniquad::*;
use macroquad::prelude::get_internal_gl;

const VERTEX: &str = "#version 100
attribute vec2 corner; attribute vec4 position_scale; attribute vec4 turn_pivot; attribute vec4 rect; attribute vec4 tint;
uniform mat4 projection; uniform vec2 texel;
varying vec2 uv; varying lowp vec4 color;
void main() {
    vec2 p = (corner * rect.zw - turn_pivot.zw) * position_scale.zw;
    gl_Position = projection * vec4(position_scale.xy + vec2(p.x - turn_pivot.y * p.y, p.y), 0.0, 1.0);
    uv = (rect.xy + corner * rect.zw) * texel;
    color = tint / 255.0;
}";
const FRAGMENT: &str = "#version 100
precision mediump float;
varying vec2 uv; varying lowp vec4 color; uniform sampler2D atlas;
void main() { gl_FragColor = color * texture2D(atlas, uv); }";

#[repr(C)]
struct Uniforms {
    projection: [f32; 16],
    texel: [f32; 2],
}

pub struct Submitter {
    pipeline: Pipeline,
    bindings: Bindings,
    texel: [f32; 2],
}

impl Submitter {
    /// For up to `most` instances of 48 bytes.
    pub fn new(atlas: &sward::Texture, most: usize) -> Self {
        // SAFETY: nothing else holds macroquad's context.
        let context = unsafe { get_internal_gl() }.quad_context;
        let [width, height] = [atlas.width(), atlas.height()].map(|side| side as u16);
        let corners = BufferSource::slice(&[[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        let indices = BufferSource::slice(&[0_u16, 1, 2, 0, 2, 3]);
        let bindings = Bindings {
            vertex_buffers: vec![
                context.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, corners),
                context.new_buffer(
                    BufferType::VertexBuffer,
                    BufferUsage::Stream,
                    BufferSource::empty::<[f32; 12]>(most),
                ),
            ],
            index_buffer: context.new_buffer(
                BufferType::IndexBuffer,
                BufferUsage::Immutable,
                indices,
            ),
            images: vec![context.new_texture_from_rgba8(
                width,
                height,
                atlas.rgba().expect("it has pixels"),
            )],
        };
        let uniforms = vec![
            UniformDesc::new("projection", UniformType::Mat4),
            UniformDesc::new("texel", UniformType::Float2),
        ];
        let meta =
            ShaderMeta { images: vec!["atlas".into()], uniforms: UniformBlockLayout { uniforms } };
        let shader = context
            .new_shader(ShaderSource::Glsl { vertex: VERTEX, fragment: FRAGMENT }, meta)
            .expect("it compiles");
        let alpha = BlendValue::SourceAlpha;
        let blend = BlendState::new(
            Equation::Add,
            BlendFactor::Value(alpha),
            BlendFactor::OneMinusValue(alpha),
        );
        let pipeline = context.new_pipeline(
            &[
                BufferLayout::default(),
                BufferLayout {
                    stride: 48,
                    step_func: VertexStep::PerInstance,
                    ..Default::default()
                },
            ],
            &[
                VertexAttribute::with_buffer("corner", VertexFormat::Float2, 0),
                VertexAttribute::with_buffer("position_scale", VertexFormat::Float4, 1),
                VertexAttribute::with_buffer("turn_pivot", VertexFormat::Float4, 1),
                VertexAttribute::with_buffer("rect", VertexFormat::Short4, 1),
                VertexAttribute::with_buffer("tint", VertexFormat::Byte4, 1),
            ],
            shader,
            PipelineParams { color_blend: Some(blend), ..Default::default() },
        );
        Self { pipeline, bindings, texel: [width, height].map(|side| 1.0 / f32::from(side)) }
    }

    pub fn draw<T>(&self, instances: &[T]) {
        // SAFETY: nothing else holds macroquad's context.
        let gl = unsafe { get_internal_gl() };
        let uniforms = Uniforms {
            projection: gl.quad_gl.get_projection_matrix().to_cols_array(),
            texel: self.texel,
        };
        let context = gl.quad_context;
        context.buffer_update(self.bindings.vertex_buffers[1], BufferSource::slice(instances));
        context.begin_default_pass(PassAction::Nothing);
        context.apply_pipeline(&self.pipeline);
        context.apply_bindings(&self.bindings);
        context.apply_uniforms(UniformsSource::table(&uniforms));
        context.draw(0, 6, instances.len() as i32);
        context.end_render_pass();
    }
}
