//! The uploads of the textures that draw lists have used.

use super::context::with_gl;
use super::{PaintError, probe, release};
use crate::sprite::{Batch, Blend, CacheKey, SpriteError, Texture};
use macroquad::miniquad::TextureId;
use macroquad::texture::{FilterMode, RenderTarget, Texture2D};
use smallvec::SmallVec;
use std::collections::{HashMap, HashSet, hash_map::Entry};

struct Upload {
    id: TextureId,
    texture: Texture2D,
    /// False for an imported texture, which macroquad frees.
    owned: bool,
    /// Keeps an imported render target alive, since dropping one deletes its texture whoever else holds it.
    target: Option<RenderTarget>,
}

/// The textures that one batch is drawn with.
pub(super) struct Uploaded {
    /// The batch's own texture, and then those of its material.
    pub textures: SmallVec<[TextureId; 8]>,
    pub is_premultiplied: bool,
}

impl Upload {
    fn delete(&self) {
        if self.owned {
            with_gl(|gl| release::delete_texture(gl.quad_context, self.id));
        }
    }
}

pub(super) struct Textures {
    uploads: HashMap<CacheKey, Upload>,
    /// The textures of the render targets that have been painted into, whose colours are therefore
    /// premultiplied. An entry cannot come to mean another texture, since miniquad never reuses an id.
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
            limit: probe::texture_size_limit(),
        }
    }

    /// Uploads whichever of the batch's textures are new, and notes the target that it is drawn into.
    pub fn uploaded(&mut self, batch: Batch) -> Result<Uploaded, PaintError> {
        let target = with_gl(|gl| {
            Some(gl.quad_context.render_pass_texture(gl.quad_gl.get_active_render_pass()?))
        });
        self.painted.extend(target);
        let &Upload { id, ref target, .. } = self.upload(batch.texture)?;
        let is_premultiplied = target.is_some() || batch.blend == Blend::Premultiplied;
        let mut uploaded = Uploaded {
            textures: smallvec::smallvec![id],
            is_premultiplied: is_premultiplied || self.painted.contains(&id),
        };
        for (_, texture) in batch.material.into_iter().flat_map(|material| material.textures()) {
            uploaded.textures.push(self.upload(texture)?.id);
        }
        Ok(uploaded)
    }

    fn upload(&mut self, source: &Texture) -> Result<&Upload, PaintError> {
        let vacant = match self.uploads.entry(source.key()) {
            Entry::Occupied(upload) => return Ok(upload.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let rgba = source.rgba().ok_or(PaintError::UnknownTexture)?;
        let size = source.width().max(source.height());
        if size > self.limit {
            return Err(PaintError::TextureTooLarge { size, limit: self.limit });
        }
        // `Texture2D::from_rgba8` would leak, since it also lists the texture in macroquad's atlas builder.
        let id = with_gl(|gl| {
            gl.quad_context.new_texture_from_rgba8(
                source.width() as u16,
                source.height() as u16,
                rgba,
            )
        });
        let texture = Texture2D::from_miniquad_texture(id);
        texture.set_filter(self.filter);
        Ok(vacant.insert(Upload { id, texture, owned: true, target: None }))
    }

    pub fn import(
        &mut self,
        texture: &Texture2D,
        target: Option<RenderTarget>,
    ) -> Result<Texture, SpriteError> {
        let source = Texture::external(texture.width() as u32, texture.height() as u32)?;
        let upload = Upload {
            id: texture.raw_miniquad_id(),
            texture: texture.clone(),
            owned: false,
            target,
        };
        self.uploads.insert(source.key(), upload);
        Ok(source)
    }

    /// Frees the uploads of the textures whose last clone has gone.
    pub fn free_unused(&mut self) {
        for (_, upload) in self.uploads.extract_if(|key, _| !key.is_alive()) {
            // Queued quads may still use the texture.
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
