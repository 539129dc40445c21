//! The draw path that works everywhere: quads through macroquad's own batcher.

use super::textures::Uploaded;
use super::{release, shaders, with_gl};
use crate::sprite::Batch;
use macroquad::material::{
    Material, MaterialParams, gl_use_default_material, gl_use_material, load_material,
};
use macroquad::math::{Vec2, Vec4};
use macroquad::miniquad::{Backend, ShaderSource, UniformDesc, UniformType};
use macroquad::models::Vertex;
use macroquad::prelude::DrawMode;
use std::cell::RefCell;
use std::sync::{Arc, Weak};

/// macroquad drops whatever one call has past its capacity, which a game can set and nobody can read. It joins small ones up.
const QUADS_PER_CALL: usize = 16;

/// By pipeline. `None` where GLSL is not understood.
type Materials = [Option<Material>; 3];

thread_local! {
/// macroquad has room for 28 materials in all, so painters share theirs.
static SHARED: RefCell<Weak<Materials>> = const { RefCell::new(Weak::new()) };
}

fn materials() -> Arc<Materials> {
    let has_glsl = with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl);
    let compile = |blend| {
        let source =
            ShaderSource::Glsl { vertex: shaders::QUAD_VERTEX, fragment: shaders::FRAGMENT };
        let uniforms = vec![UniformDesc::new("premultiplied", UniformType::Float1)];
        let params = MaterialParams {
            pipeline_params: shaders::pipeline_params(blend),
            uniforms,
            textures: Vec::new(),
        };
        has_glsl.then(|| load_material(source, params).ok())?
    };
    let materials =
        SHARED.with_borrow(Weak::upgrade).unwrap_or_else(|| Arc::new(shaders::BLENDS.map(compile)));
    SHARED.set(Arc::downgrade(&materials));
    materials
}

pub(super) struct Quads {
    /// From the first draw on.
    materials: Option<Arc<Materials>>,
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Quads {
    pub fn new() -> Self {
        let indices = (0..QUADS_PER_CALL as u16)
            .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner));
        Self { materials: None, vertices: Vec::new(), indices: indices.collect() }
    }

    pub fn draw(&mut self, batch: Batch, Uploaded { texture, is_premultiplied }: Uploaded) {
        let material =
            &self.materials.get_or_insert_with(materials)[shaders::pipeline_of(batch.blend)];
        match material {
            Some(material) => {
                gl_use_material(material);
                material.set_uniform("premultiplied", f32::from(is_premultiplied));
            }
            None => gl_use_default_material(),
        }
        let texel = Vec2::new(batch.texture.width() as f32, batch.texture.height() as f32).recip();
        // macroquad's own shader would take the flash for a depth.
        let flash_scale = f32::from(material.is_some()) / 255.0;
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
    fn drop(&mut self) {
        if let Some(materials) = self.materials.take() {
            release::later(move || drop(materials));
        }
    }
}
