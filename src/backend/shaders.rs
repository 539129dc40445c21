//! The shaders and blend modes of both draw paths. GLSL 100 runs on desktop GL and on WebGL 1.

use crate::sprite::Blend;
use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation, PipelineParams};

/// Added to every texel coordinate, so that a pixel centre exactly between two texels always takes
/// the later one and no texel comes out wider than its neighbours.
pub(super) const BIAS: f32 = 1.0 / 256.0;

pub(super) const INSTANCED_VERTEX: &str = "#version 100
attribute vec2 corner;
attribute vec4 position_scale;
attribute vec4 rotation_lean_pivot;
attribute vec4 rect;
attribute vec4 tint;
attribute vec4 flash;
uniform mat4 projection;
uniform vec3 texel_bias;
varying vec2 uv;
varying vec4 limits;
varying lowp vec4 color;
varying lowp float whiteness;

void main() {
    vec2 p = (corner * rect.zw - rotation_lean_pivot.zw) * position_scale.zw;
    p.x -= rotation_lean_pivot.y * p.y;
    float s = sin(rotation_lean_pivot.x), c = cos(rotation_lean_pivot.x);
    // A driver's cosine can be far enough from zero to open a crack round a turned tile.
    if (abs(rotation_lean_pivot.x - 1.5707964) < 0.000001) { s = 1.0; c = 0.0; }
    gl_Position = projection * vec4(position_scale.xy + vec2(c * p.x - s * p.y, s * p.x + c * p.y), 0.0, 1.0);
    uv = (rect.xy + corner * rect.zw + texel_bias.z) * texel_bias.xy;
    limits = vec4(rect.xy + 0.5, rect.xy + rect.zw - 0.5) * texel_bias.xyxy;
    color = tint / 255.0;
    whiteness = flash.x / 255.0;
}";

/// The attribute names are macroquad's. Its spare `normal` carries the limits, and z the flash.
pub(super) const QUAD_VERTEX: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;
uniform mat4 Model;
uniform mat4 Projection;
varying vec2 uv;
varying vec4 limits;
varying lowp vec4 color;
varying lowp float whiteness;

void main() {
    gl_Position = Projection * Model * vec4(position.xy, 0.0, 1.0);
    whiteness = position.z;
    uv = texcoord;
    limits = normal;
    color = color0 / 255.0;
}";

/// Holding the coordinate within the frame is what keeps its neighbours from bleeding in. The colour that it gives is premultiplied.
pub(super) const FRAGMENT: &str = "#version 100
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
varying vec2 uv;
varying vec4 limits;
varying lowp vec4 color;
varying lowp float whiteness;
uniform sampler2D Texture;
uniform float premultiplied;

void main() {
    vec4 texel = texture2D(Texture, clamp(uv, limits.xy, limits.zw));
    texel.rgb *= max(texel.a, premultiplied);
    gl_FragColor = vec4(color.rgb * mix(texel.rgb, texel.aaa, whiteness), texel.a) * color.a;
}";

/// One pipeline for each of these.
pub(super) const BLENDS: [Blend; 3] = [Blend::Alpha, Blend::Additive, Blend::Multiply];

pub(super) fn pipeline_of(blend: Blend) -> usize {
    BLENDS.iter().position(|&own| own == blend).unwrap_or(0)
}

/// A render target ends up premultiplied. Only what covers changes its alpha, so a glow in a clear one hides nothing.
pub(super) fn pipeline_params(blend: Blend) -> PipelineParams {
    let add = |own, behind| Some(BlendState::new(Equation::Add, own, behind));
    let uncovered = BlendFactor::OneMinusValue(BlendValue::SourceAlpha);
    let (over, unchanged) =
        (add(BlendFactor::One, uncovered), add(BlendFactor::Zero, BlendFactor::One));
    let (color_blend, alpha_blend) = match blend {
        Blend::Alpha | Blend::Premultiplied => (over, over),
        Blend::Additive => (add(BlendFactor::One, BlendFactor::One), unchanged),
        Blend::Multiply => {
            (add(BlendFactor::Value(BlendValue::DestinationColor), uncovered), unchanged)
        }
    };
    PipelineParams { color_blend, alpha_blend, ..PipelineParams::default() }
}
