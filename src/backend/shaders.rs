//! The shaders and blend modes of both draw paths. GLSL 100 runs on desktop GL and on WebGL 1.

use crate::sprite::{Batch, Blend, Hooks, Material};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, Equation, PipelineParams, UniformDesc, UniformType,
};

/// Added to every texel coordinate, so that a pixel centre exactly between two texels always takes
/// the later one and no texel comes out wider than its neighbours.
pub(super) const BIAS: f32 = 1.0 / 256.0;

/// The start of both stages, which GLSL requires to agree on the precision of a uniform.
const HEAD: &str = "#version 100
#ifdef GL_FRAGMENT_PRECISION_HIGH
#define SWARD_PRECISION highp
#else
#define SWARD_PRECISION mediump
#endif
// The size of a texel, whether the texture is premultiplied, and the padding.
uniform SWARD_PRECISION vec4 sward_batch;
varying SWARD_PRECISION vec4 sward_texel_position;
varying SWARD_PRECISION vec4 sward_rect;
varying SWARD_PRECISION vec4 sward_flash_data;
varying lowp vec4 sward_tint;
";

const VERTEX_TYPES: &str = "struct Vertex { vec2 position; vec2 origin; vec2 corner; vec3 data; };";

/// The end of the vertex stage in both draw paths: it calls the hook, and sets the varyings.
const EMIT: &str = "
void sward_emit(mat4 projection, Vertex own, vec4 rect, vec4 tint, float flash) {
    vec2 position = vertex(own);
    gl_Position = projection * vec4(position, 0.0, 1.0);
    vec2 texel = own.corner * (rect.zw + 2.0 * sward_batch.w) - sward_batch.w + 1.0 / 256.0;
    sward_texel_position = vec4(texel, position);
    sward_rect = rect;
    sward_flash_data = vec4(flash / 255.0, own.data);
    sward_tint = tint / 255.0;
}";

/// It follows [`SpriteStore::GLSL`](crate::SpriteStore::GLSL). The quads that fill up the last group repeat its last sprite, with no area.
pub(super) const INSTANCED_MAIN: &str = "
attribute vec3 in_corner;
attribute float in_group;
uniform mat4 Projection;
uniform vec4 sward_call;

void main() {
    float index = in_group + in_corner.z;
    vec2 corner = index < sward_call.z ? in_corner.xy : vec2(0.0);
    SwardSprite sprite = sward_sprite(sward_call.x, sward_call.y + min(index, sward_call.z - 1.0), sward_call.w);
    vec2 p = (corner * (sprite.rect.zw + 2.0 * sward_batch.w) - sward_batch.w - sprite.pivot) * sprite.scale;
    p.x -= sprite.lean * p.y;
    float s = sin(sprite.rotation), c = cos(sprite.rotation);
    // A driver's cosine can be far enough from zero to open a crack round a turned tile.
    if (abs(abs(sprite.rotation) - 1.5707964) < 0.000001) { s = sign(sprite.rotation); c = 0.0; }
    vec2 turned = vec2(c * p.x - s * p.y, s * p.x + c * p.y);
    Vertex own = Vertex(sprite.position + turned, sprite.position, corner, sprite.flash_data.yzw);
    sward_emit(Projection, own, sprite.rect, sprite.tint, sprite.flash_data.x);
}";

/// The quad path has only macroquad's own attributes, so it packs a sprite into them. `position.z` is the
/// number of the corner, and `texcoord` is the sprite's origin. `normal` is the frame's rectangle, plus
/// 32,768 times the flash and the three bytes of data.
pub(super) const QUAD_MAIN: &str = "
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;
uniform mat4 Model;
uniform mat4 Projection;

void main() {
    vec4 bytes = floor(normal / 32768.0);
    Vertex own = Vertex(position.xy, texcoord, vec2(mod(position.z, 2.0), floor(position.z / 2.0)), bytes.yzw);
    sward_emit(Projection * Model, own, normal - bytes * 32768.0, color0, bytes.x);
}";

/// What a fragment hook can use. Samples are clamped to the frame, so that its neighbours in the atlas
/// do not bleed in.
const FRAGMENT_TYPES: &str = "
precision SWARD_PRECISION float;
struct Fragment { vec4 color; vec2 texel; vec2 size; vec2 position; vec3 data; };
uniform sampler2D Texture;

vec4 sward_sample(vec2 texel) {
    return texture2D(Texture, (sward_rect.xy + clamp(texel, vec2(0.5), sward_rect.zw - 0.5)) * sward_batch.xy);
}

vec4 frame(vec2 texel) {
    return sward_sample(texel) * float(all(greaterThanEqual(texel, vec2(0.0))) && all(lessThan(texel, sward_rect.zw)));
}";

/// Calls the fragment hook, applies the flash and the tint, and outputs premultiplied colour.
const FRAGMENT_MAIN: &str = "
void main() {
    vec2 texel = sward_texel_position.xy;
    vec4 color = fragment(Fragment(SWARD_OWN(texel), texel, sward_rect.zw, sward_texel_position.zw, floor(sward_flash_data.yzw + 0.5)));
    color.rgb *= max(color.a, sward_batch.z);
    gl_FragColor = vec4(sward_tint.rgb * mix(color.rgb, color.aaa, sward_flash_data.x), color.a) * sward_tint.a;
}";

/// What a shader's text is made from. It has only the names of the material's uniforms and textures, so
/// that it keeps neither the material nor its textures alive.
#[derive(Default)]
pub(super) struct Source {
    pub hooks: Hooks,
    pub uniforms: Vec<String>,
    pub textures: Vec<String>,
    is_padded: bool,
}

impl Source {
    pub fn new(material: &Material, hooks: Hooks) -> Self {
        let textures = material.textures().map(|(name, _)| name.into()).collect();
        Self {
            hooks,
            uniforms: material.uniforms().map(Into::into).collect(),
            textures,
            is_padded: material.padding() > 0,
        }
    }

    /// The text of both stages. `#line` makes a driver count from the start of the hook.
    pub fn stages(&self, main: &str) -> [String; 2] {
        let uniforms: String = self
            .uniforms
            .iter()
            .map(|name| format!("uniform SWARD_PRECISION vec4 {name};\n"))
            .collect();
        let textures: String =
            self.textures.iter().map(|name| format!("uniform sampler2D {name};\n")).collect();
        let vertex = self
            .hooks
            .vertex
            .as_deref()
            .unwrap_or("vec2 vertex(Vertex own) { return own.position; }");
        let fragment = self
            .hooks
            .fragment
            .as_deref()
            .unwrap_or("vec4 fragment(Fragment own) { return own.color; }");
        let own = if self.is_padded { "frame" } else { "sward_sample" };
        [
            format!("{HEAD}{uniforms}{VERTEX_TYPES}\n#line 1\n{vertex}\n{EMIT}{main}"),
            format!(
                "{HEAD}{uniforms}{textures}#define SWARD_OWN {own}{FRAGMENT_TYPES}\n#line 1\n{fragment}\n{FRAGMENT_MAIN}"
            ),
        ]
    }

    /// The `vec4` uniforms, which are all but the matrices.
    pub fn vectors(&self) -> impl Iterator<Item = UniformDesc> {
        let names = ["sward_batch"].into_iter().chain(self.uniforms.iter().map(String::as_str));
        names.map(|name| UniformDesc::new(name, UniformType::Float4))
    }
}

/// The value of `sward_batch`.
pub(super) fn batch_vector(batch: Batch, is_premultiplied: bool) -> [f32; 4] {
    let [x, y] = [batch.texture.width(), batch.texture.height()].map(|side| 1.0 / side as f32);
    [x, y, is_premultiplied.into(), batch.material.map_or(0, Material::padding).into()]
}

/// The blend modes that have a pipeline each. `Premultiplied` shares that of `Alpha`.
pub(super) const BLENDS: [Blend; 3] = [Blend::Alpha, Blend::Additive, Blend::Multiply];

pub(super) fn pipeline_of(blend: Blend) -> usize {
    BLENDS.iter().position(|&own| own == blend).unwrap_or(0)
}

/// The blend state for premultiplied colour. Additive and multiplied sprites leave the target's alpha
/// alone, so that a glow in a clear render target hides nothing when that target is drawn.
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
