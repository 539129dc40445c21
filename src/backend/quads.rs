//! The draw path that works everywhere: quads through macroquad's own batcher.

use super::context::with_gl;
use super::shaders;
use super::textures::Uploaded;
use crate::sprite::{Batch, Instance};
use macroquad::material::{Material, gl_use_default_material, gl_use_material};
use macroquad::math::{Vec2, Vec4};
use macroquad::miniquad::Backend;
use macroquad::models::Vertex;
use macroquad::prelude::DrawMode;
use macroquad::texture::Texture2D;

/// macroquad drops the geometry of one call that exceeds its capacity, which a game can lower and sward
/// cannot read. Small calls are safe, and macroquad joins them into one draw call.
const QUADS_PER_CALL: usize = 16;

/// macroquad keeps 410 KB of buffers for each call in its queue, and never frees them. So the queue is drawn after this many batches.
const MOST_QUEUED: usize = 32;

pub(super) struct Quads {
    /// How many batches have been queued since the last flush.
    queued: usize,
    /// On Metal each flush takes one of 30 slots that a frame has, and miniquad panics when they run out.
    can_flush: bool,
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Quads {
    pub fn new() -> Self {
        let indices = (0..QUADS_PER_CALL as u16)
            .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner));
        let can_flush = with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl);
        Self { queued: 0, can_flush, vertices: Vec::new(), indices: indices.collect() }
    }

    /// Queues a batch with macroquad. With no `shader`, it is drawn with macroquad's default one.
    pub fn draw(&mut self, batch: Batch, uploaded: &Uploaded, shader: Option<&Material>) {
        let vector = shaders::batch_vector(batch, uploaded.is_premultiplied);
        match shader {
            Some(shader) => use_shader(shader, batch, uploaded, vector),
            None => gl_use_default_material(),
        }
        let texture = Texture2D::from_miniquad_texture(uploaded.textures[0]);
        for instances in batch.instances.chunks(QUADS_PER_CALL) {
            self.vertices.clear();
            for instance in instances {
                self.vertices.extend(if shader.is_some() {
                    packed(instance, vector[3])
                } else {
                    plain(instance, Vec2::new(vector[0], vector[1]))
                });
            }
            with_gl(|gl| {
                gl.quad_gl.texture(Some(&texture));
                gl.quad_gl.draw_mode(DrawMode::Triangles);
                gl.quad_gl.geometry(&self.vertices, &self.indices[..instances.len() * 6]);
            });
        }
        // A queued call keeps its uniforms, but is drawn with whichever extra textures its material has by
        // then. So a batch with such textures is drawn at once.
        self.queued = self.queued.saturating_add(1);
        if self.can_flush && (uploaded.textures.len() > 1 || self.queued >= MOST_QUEUED) {
            self.queued = 0;
            with_gl(|gl| gl.flush());
        }
        gl_use_default_material();
    }
}

fn use_shader(shader: &Material, batch: Batch, uploaded: &Uploaded, vector: [f32; 4]) {
    gl_use_material(shader);
    shader.set_uniform("sward_batch", vector);
    if let Some(material) = batch.material {
        material
            .uniforms()
            .zip(material.values())
            .for_each(|(name, value)| shader.set_uniform(name, value));
        for ((name, _), &texture) in material.textures().zip(&uploaded.textures[1..]) {
            shader.set_texture(name, Texture2D::from_miniquad_texture(texture));
        }
    }
}

/// A sprite's vertices, packed into macroquad's attributes as [`shaders::QUAD_MAIN`] reads them.
#[inline]
fn packed(instance: &Instance, padding: f32) -> [Vertex; 4] {
    let Instance { position, rect, tint, flash, data, .. } = *instance;
    let normal = Vec4::from(rect.map(f32::from))
        + Vec4::from([flash, data[0], data[1], data[2]].map(f32::from)) * 32768.0;
    let corners = instance.padded_corners(padding);
    std::array::from_fn(|place| Vertex {
        position: corners[place].extend([0.0, 1.0, 3.0, 2.0][place]),
        uv: position,
        color: tint,
        normal,
    })
}

/// A sprite's vertices for macroquad's default shader. `texel` is the size of one in texture coordinates.
fn plain(instance: &Instance, texel: Vec2) -> [Vertex; 4] {
    let [x, y, width, height] = instance.rect.map(f32::from);
    let (corners, texels) =
        (instance.corners(), [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]);
    std::array::from_fn(|place| Vertex {
        position: corners[place].extend(0.0),
        uv: (Vec2::from(texels[place]) + shaders::BIAS) * texel,
        color: instance.tint,
        normal: Vec4::ZERO,
    })
}
