//! Puts a material's hooks and the fixed part of the shader together.

use sward::{Hooks, Material, SpriteStore};

/// What the numbers in a target mean, and so where sprites are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours are written as they are in the art, and blend as in macroquad or a paint program.
    Srgb,
    /// Linear light: for formats that encode sRGB themselves, and for HDR.
    Linear,
    /// Oklab, which Bevy can blend in. A sprite that [multiplies](sward::Blend::Multiply) darkens by its lightness, and adds no hue.
    Oklab,
}

/// The hooks come first, so that an error counts lines from their start.
pub(crate) fn wgsl(material: &Material, hooks: &Hooks) -> String {
    let vertex = hooks.vertex.as_deref();
    let fragment = hooks.fragment.as_deref();
    let mut parts: Vec<String> = vertex.into_iter().chain(fragment).map(Into::into).collect();
    if vertex.is_none() {
        parts.push("fn vertex(own: Vertex) -> vec2f { return own.position; }".into());
    }
    if fragment.is_none() {
        parts.push("fn fragment(own: Fragment) -> vec4f { return own.color; }".into());
    }

    // Every material has the same block of uniforms, which is copied to variables with their names.
    parts.extend(material.uniforms().map(|name| format!("var<private> {name}: vec4f;")));
    let copies = material.uniforms().enumerate();
    let copies: String =
        copies.map(|(at, name)| format!("{name} = sward.values[{at}]; ")).collect();
    parts.push(format!("fn sward_name_uniforms() {{ {copies}}}"));

    for (at, (name, _)) in material.textures().enumerate() {
        parts.push(format!("@group(2) @binding({at}) var {name}: texture_2d<f32>;"));
    }
    parts.push(format!("const sward_padding = {}.0f;", material.padding()));
    parts.push(format!("const sward_uniform_count = {};", SpriteStore::UNIFORMS));
    parts.extend([SpriteStore::WGSL, include_str!("sprite.wgsl")].map(Into::into));
    parts.join("\n")
}
