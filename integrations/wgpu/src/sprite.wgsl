// The fixed part of every shader. A material's hooks, uniforms, textures and padding are put before it, and so is
// `SpriteStore::WGSL`.

struct Vertex { position: vec2f, origin: vec2f, corner: vec2f, data: vec3f }
struct Fragment { color: vec4f, texel: vec2f, size: vec2f, position: vec2f, data: vec3f }

struct SwardUniforms { clip_from_world: mat4x4f, values: array<vec4f, 16> }
@group(0) @binding(0) var<uniform> sward: SwardUniforms;
@group(0) @binding(1) var<uniform> sward_uniforms: array<vec4f, sward_uniform_count>;
@group(0) @binding(2) var sward_cells: texture_2d<u32>;
@group(1) @binding(0) var sward_texture: texture_2d<f32>;
@group(1) @binding(1) var sprite_sampler: sampler;

// The number of a `ColorSpace`.
override sward_color_space: u32;
override sward_is_premultiplied: bool;
// Whether the texture's format turns sRGB into linear light when it is sampled.
override sward_is_decoded: bool;
override sward_multiplies: bool;

struct SwardCorner {
    @builtin(position) clip: vec4f,
    @location(0) texel_position: vec4f,
    @location(1) @interpolate(flat, either) rect: vec4f,
    @location(2) @interpolate(flat, either) tint: vec4f,
    @location(3) @interpolate(flat, either) flash_data: vec4f,
}

// A call draws its entries as its range of instances, and passes its layer in the numbers of its four vertices.
@vertex
fn sward_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) entry: u32) -> SwardCorner {
    sward_name_uniforms();
    let sprite = sward_sprite(entry, index / 4u);
    let corner = vec2f(vec2u(index & 1u, (index >> 1u) & 1u));
    let texel = corner * (sprite.rect.zw + 2.0 * sward_padding) - sward_padding;
    var p = (texel - sprite.pivot) * sprite.scale;
    p.x -= sprite.lean * p.y;
    // A driver's cosine can be far enough from zero to open a crack round a turned tile.
    let is_quarter = abs(abs(sprite.rotation) - 1.5707964) < 0.000001;
    let turn = select(vec2f(cos(sprite.rotation), sin(sprite.rotation)), vec2f(0.0, sign(sprite.rotation)), is_quarter);
    let turned = vec2f(turn.x * p.x - turn.y * p.y, turn.y * p.x + turn.x * p.y);
    let position = vertex(Vertex(sprite.position + turned, sprite.position, corner, sprite.flash_data.yzw));
    // With the bias, a pixel centre exactly between two texels always takes the later one.
    let texel_position = vec4f(texel + 1.0 / 256.0, position);
    return SwardCorner(sward.clip_from_world * vec4f(position, 0.0, 1.0), texel_position, sprite.rect, sprite.tint / 255.0, sprite.flash_data);
}

var<private> sward_rect: vec4f;

// Holding the coordinate within the frame is what keeps its neighbours from bleeding in.
fn sward_sample(texel: vec2f) -> vec4f {
    let at = sward_rect.xy + clamp(texel, vec2f(0.5), sward_rect.zw - 0.5);
    let color = textureSampleLevel(sward_texture, sprite_sampler, at / vec2f(textureDimensions(sward_texture)), 0.0);
    if !sward_is_decoded { return color; }
    let cover = sward_cover(color);
    let light = max(color.rgb / cover, vec3f(0.0));
    let encoded = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    return vec4f(encoded * cover, color.a);
}

fn frame(texel: vec2f) -> vec4f {
    return sward_sample(texel) * f32(all(texel >= vec2f(0.0)) && all(texel < sward_rect.zw));
}

// What a colour has been multiplied by. A glow can be brighter than its alpha, which may even be zero.
fn sward_cover(color: vec4f) -> f32 {
    if !sward_is_premultiplied { return 1.0; }
    return max(max(color.a, 0.000001), min(max(color.r, max(color.g, color.b)), 1.0));
}

fn sward_to_target(color: vec3f) -> vec3f {
    if sward_color_space == 0u { return color; }
    let encoded = max(color, vec3f(0.0));
    let light = select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
    if sward_color_space == 1u { return light; }
    let cones = light * mat3x3f(0.4122215, 0.5363325, 0.0514460, 0.2119035, 0.6806995, 0.1073970, 0.0883025, 0.2817188, 0.6299787);
    let roots = pow(cones, vec3f(1.0 / 3.0));
    let lab = roots * mat3x3f(0.2104543, 0.7936178, -0.0040720, 1.9779985, -2.4285922, 0.4505937, 0.0259040, 0.7827718, -0.8086758);
    // Dimming a colour scales all three of its Oklab values alike. Multiplying by a and b, which are zero for white, would leave only grey.
    return select(lab, lab.xxx, sward_multiplies);
}

// The colour that it gives is premultiplied.
@fragment
fn sward_fragment(in: SwardCorner) -> @location(0) vec4f {
    sward_name_uniforms();
    sward_rect = in.rect;
    let texel = in.texel_position.xy;
    var own: vec4f;
    if sward_padding > 0.0 { own = frame(texel); } else { own = sward_sample(texel); }
    let color = fragment(Fragment(own, texel, in.rect.zw, in.texel_position.zw, in.flash_data.yzw));
    let cover = sward_cover(color);
    let white = select(1.0, color.a, sward_is_premultiplied);
    let straight = in.tint.rgb * mix(color.rgb, vec3f(white), in.flash_data.x / 255.0) / cover;
    return vec4f(sward_to_target(straight) * select(color.a, cover, sward_is_premultiplied), color.a) * in.tint.a;
}
