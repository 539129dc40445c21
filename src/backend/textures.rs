//! The uploads of the textures that draw lists have used.

use super::{PaintError, with_gl};
use crate::sprite::{Pixels, SpriteError, Texture};
use macroquad::miniquad::{Backend, gl};
use macroquad::texture::{FilterMode, Texture2D};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

struct Upload {
    /// Also keeps the address that keys this from being reused.
    source: Weak<Pixels>,
    texture: Texture2D,
    /// False for an imported texture, which macroquad frees.
    owned: bool,
}

pub(super) struct Textures {
    uploads: HashMap<*const Pixels, Upload>,
    filter: FilterMode,
    limit: u32,
}

impl Textures {
    pub fn new() -> Self {
        Self { uploads: HashMap::new(), filter: FilterMode::Nearest, limit: size_limit() }
    }

    pub fn uploaded(&mut self, source: &Texture) -> Result<&Texture2D, PaintError> {
        let vacant = match self.uploads.entry(Arc::as_ptr(&source.0)) {
            Entry::Occupied(upload) => return Ok(&upload.into_mut().texture),
            Entry::Vacant(vacant) => vacant,
        };
        let rgba = source.rgba().ok_or(PaintError::UnknownTexture)?;
        let size = source.width().max(source.height());
        if size > self.limit {
            return Err(PaintError::TextureTooLarge { size, limit: self.limit });
        }
        // Not `Texture2D::from_rgba8`, which also lists it for good in macroquad's atlas builder.
        let id = with_gl(|gl| {
            gl.quad_context.new_texture_from_rgba8(
                source.width() as u16,
                source.height() as u16,
                rgba,
            )
        });
        let texture = Texture2D::from_miniquad_texture(id);
        texture.set_filter(self.filter);
        Ok(&vacant
            .insert(Upload { source: Arc::downgrade(&source.0), texture, owned: true })
            .texture)
    }

    pub fn import(&mut self, texture: &Texture2D) -> Result<Texture, SpriteError> {
        let source = Texture::external(texture.width() as u32, texture.height() as u32)?;
        let upload =
            Upload { source: Arc::downgrade(&source.0), texture: texture.clone(), owned: false };
        self.uploads.insert(Arc::as_ptr(&source.0), upload);
        Ok(source)
    }

    pub fn free_unused(&mut self) {
        self.uploads.retain(|_, upload| upload.source.strong_count() > 0);
    }

    pub fn set_filter(&mut self, filter: FilterMode) {
        self.filter = filter;
        self.uploads
            .values()
            .filter(|upload| upload.owned)
            .for_each(|upload| upload.texture.set_filter(filter));
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // Queued quads may still name it.
        with_gl(|gl| gl.flush());
        if self.owned {
            let id = self.texture.raw_miniquad_id();
            with_gl(|gl| gl.quad_context.delete_texture(id));
        }
    }
}

/// A texture past the driver's limit raises no error and shows nothing, so ask first.
#[allow(unsafe_code)]
fn size_limit() -> u32 {
    const GL_MAX_TEXTURE_SIZE: u32 = 0x0D33;
    let mut limit = Texture::MAX_SIZE as i32;
    if with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl) {
        // SAFETY: the context is current on this thread, and this query writes one integer.
        unsafe { gl::glGetIntegerv(GL_MAX_TEXTURE_SIZE, &raw mut limit) };
    }
    limit as u32
}
