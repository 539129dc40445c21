//! The uploads of the textures that draw lists have used.

use super::{PaintError, probe, release, with_gl};
use crate::sprite::{Batch, Blend, Pixels, SpriteError, Texture};
use macroquad::miniquad::{Backend, TextureId};
use macroquad::texture::{FilterMode, RenderTarget, Texture2D};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

struct Upload {
    /// Also keeps the address that keys this from being reused.
    source: Weak<Pixels>,
    texture: Texture2D,
    /// False for an imported texture, which macroquad frees.
    owned: bool,
    /// Dropping a render target deletes its texture, whoever else holds that.
    target: Option<RenderTarget>,
}

#[derive(Clone, Copy)]
pub(super) struct Uploaded<'a> {
    pub texture: &'a Texture2D,
    pub is_premultiplied: bool,
}

impl Upload {
    fn delete(&self) {
        if self.owned {
            let texture = self.texture.raw_miniquad_id();
            with_gl(|gl| release::delete_texture(gl.quad_context, texture));
        }
    }
}

pub(super) struct Textures {
    uploads: HashMap<*const Pixels, Upload>,
    /// The render targets that have been painted into. miniquad never uses an id again.
    painted: HashSet<TextureId>,
    filter: FilterMode,
    limit: u32,
}

impl Textures {
    pub fn new() -> Self {
        Self {
            uploads: HashMap::new(),
            painted: HashSet::new(),
            filter: FilterMode::Nearest,
            limit: size_limit(),
        }
    }

    pub fn uploaded(&mut self, batch: Batch) -> Result<Uploaded<'_>, PaintError> {
        let target = with_gl(|gl| {
            Some(gl.quad_context.render_pass_texture(gl.quad_gl.get_active_render_pass()?))
        });
        self.painted.extend(target);
        self.upload(batch.texture)?;
        let Upload { texture, target, .. } = &self.uploads[&Arc::as_ptr(&batch.texture.0)];
        let is_target = target.is_some() || self.painted.contains(&texture.raw_miniquad_id());
        Ok(Uploaded { texture, is_premultiplied: is_target || batch.blend == Blend::Premultiplied })
    }

    fn upload(&mut self, source: &Texture) -> Result<(), PaintError> {
        let vacant = match self.uploads.entry(Arc::as_ptr(&source.0)) {
            Entry::Occupied(_) => return Ok(()),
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
        vacant.insert(Upload {
            source: Arc::downgrade(&source.0),
            texture,
            owned: true,
            target: None,
        });
        Ok(())
    }

    pub fn import(
        &mut self,
        texture: &Texture2D,
        target: Option<RenderTarget>,
    ) -> Result<Texture, SpriteError> {
        let source = Texture::external(texture.width() as u32, texture.height() as u32)?;
        let upload = Upload {
            source: Arc::downgrade(&source.0),
            texture: texture.clone(),
            owned: false,
            target,
        };
        self.uploads.insert(Arc::as_ptr(&source.0), upload);
        Ok(source)
    }

    pub fn free_unused(&mut self) {
        for (_, upload) in self.uploads.extract_if(|_, upload| upload.source.strong_count() == 0) {
            // Queued quads may still name it.
            with_gl(|gl| gl.flush());
            upload.delete();
        }
    }

    pub fn set_filter(&mut self, filter: FilterMode) {
        self.filter = filter;
        self.uploads
            .values()
            .filter(|upload| upload.owned)
            .for_each(|upload| upload.texture.set_filter(filter));
    }
}

impl Drop for Textures {
    fn drop(&mut self) {
        let uploads: Vec<_> = std::mem::take(&mut self.uploads).into_values().collect();
        release::later(move || uploads.iter().for_each(Upload::delete));
    }
}

/// A texture past the driver's limit raises no error and shows nothing, so ask first.
fn size_limit() -> u32 {
    const GL_MAX_TEXTURE_SIZE: u32 = 0x0D33;
    if with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl) {
        probe::integers(GL_MAX_TEXTURE_SIZE)[0] as u32
    } else {
        Texture::MAX_SIZE
    }
}
