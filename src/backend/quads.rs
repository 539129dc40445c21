//! The draw path that works everywhere: quads through macroquad's own batcher.

use super::{shaders, with_gl};
use crate::sprite::Batch;
use macroquad::material::{
    Material, MaterialParams, gl_use_default_material, gl_use_material, load_material,
};
use macroquad::math::{Vec2, Vec4};
use macroquad::miniquad::{Backend, ShaderSource};
use macroquad::models::Vertex;
use macroquad::prelude::DrawMode;
use macroquad::texture::Texture2D;

/// macroquad drops whatever one call has past 833 quads. Two of these fill a draw call.
const QUADS_PER_CALL: usize = 416;

pub(super) struct Quads {
    /// By blend mode. `None` where GLSL is not understood.
    materials: [Option<Material>; 2],
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Quads {
    pub fn new() -> Self {
        let has_glsl = with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl);
        let materials = shaders::BLENDS.map(|blend| {
            let source =
                ShaderSource::Glsl { vertex: shaders::QUAD_VERTEX, fragment: shaders::FRAGMENT };
            let params = MaterialParams {
                pipeline_params: shaders::pipeline_params(blend),
                ..MaterialParams::default()
            };
            has_glsl.then(|| load_material(source, params).ok())?
        });
        let indices = (0..QUADS_PER_CALL as u16)
            .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner));
        Self { materials, vertices: Vec::new(), indices: indices.collect() }
    }

    pub fn draw(&mut self, batch: Batch, texture: &Texture2D) {
        match &self.materials[batch.blend as usize] {
            Some(material) => gl_use_material(material),
            None => gl_use_default_material(),
        }
        let texel = Vec2::new(batch.texture.width() as f32, batch.texture.height() as f32).recip();
        // macroquad's own shader would take the flash for a depth.
        let flash_scale = f32::from(self.materials[batch.blend as usize].is_some()) / 255.0;
        for instances in batch.instances.chunks(QUADS_PER_CALL) {
            self.vertices.clear();
            for instance in instances {
                let [x, y, width, height] = instance.rect.map(f32::from);
                let (start, end) = (Vec2::new(x, y), Vec2::new(x + width, y + height));
                let normal = Vec4::from(((start + 0.5) * texel, (end - 0.5) * texel));
                let texels = [start, Vec2::new(end.x, y), end, Vec2::new(x, end.y)];
                self.vertices.extend(instance.corners().into_iter().zip(texels).map(
                    |(corner, at)| Vertex {
                        position: corner.extend(f32::from(instance.flash) * flash_scale),
                        uv: (at + shaders::BIAS) * texel,
                        color: instance.tint,
                        normal,
                    },
                ));
            }
            with_gl(|gl| {
                gl.quad_gl.texture(Some(texture));
                gl.quad_gl.draw_mode(DrawMode::Triangles);
                gl.quad_gl.geometry(&self.vertices, &self.indices[..instances.len() * 6]);
            });
        }
        gl_use_default_material();
    }
}

impl Drop for Quads {
    /// Queued draw calls still name the materials.
    fn drop(&mut self) {
        with_gl(|gl| gl.flush());
    }
}
