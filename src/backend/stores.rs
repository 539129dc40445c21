//! The texture that holds the sprites of each list that is painted.

use super::context::with_gl;
use super::{probe, release};
use crate::sprite::{CacheKey, SpriteStore, Upload};
use macroquad::miniquad::{
    FilterMode, RawId, TextureAccess, TextureId, TextureParams, TextureSource, gl,
};
use std::collections::HashMap;

const TEXELS_PER_CELL: u32 = 4;
/// Changes with no more than this many bytes between them are sent as one. Each write is a call into the driver, which may have to
/// queue a copy on the GPU.
const GAP: usize = 2048;
/// A wider texture would hold no more, and the smallest would take more memory.
const MOST_WIDTH: u32 = 4096;

pub(super) struct Store {
    pub contents: SpriteStore,
    pub texture: Option<TextureId>,
}

pub(super) struct Stores {
    by_list: HashMap<CacheKey, Store>,
    /// The most texels a side.
    limit: u32,
}

impl Stores {
    pub fn new() -> Self {
        Self { by_list: HashMap::new(), limit: probe::texture_size_limit() }
    }

    pub fn of(&mut self, list: CacheKey) -> &mut Store {
        let most = [self.limit.min(MOST_WIDTH) / TEXELS_PER_CELL, self.limit];
        self.by_list
            .entry(list)
            .or_insert_with(|| Store { contents: SpriteStore::new(most, GAP), texture: None })
    }

    /// Frees the textures of the lists that have gone.
    pub fn free_unused(&mut self) {
        self.by_list
            .extract_if(|list, _| !list.is_alive())
            .flat_map(|(_, store)| store.texture)
            .for_each(delete);
    }
}

fn delete(texture: TextureId) {
    with_gl(|gl| release::delete_texture(gl.quad_context, texture));
}

/// Carries out the uploads of one paint.
///
/// miniquad binds a texture, sets it up and unbinds it for each write, which takes twice as long as a small write does. So this binds
/// it once by itself, while miniquad has been told that nothing is bound, and makes that true again when it is dropped.
pub(super) struct Writer<'a> {
    texture: &'a mut Option<TextureId>,
    is_bound: bool,
}

impl<'a> Writer<'a> {
    pub fn new(texture: &'a mut Option<TextureId>) -> Self {
        Self { texture, is_bound: false }
    }

    pub fn apply(&mut self, upload: Upload) {
        match upload {
            Upload::Create { size: [width, height] } => {
                self.unbind();
                self.texture.take().into_iter().for_each(delete);
                let params = TextureParams {
                    width: width * TEXELS_PER_CELL,
                    height,
                    min_filter: FilterMode::Nearest,
                    mag_filter: FilterMode::Nearest,
                    ..TextureParams::default()
                };
                *self.texture = Some(with_gl(|gl| {
                    gl.quad_context.new_texture(TextureAccess::Static, TextureSource::Empty, params)
                }));
            }
            Upload::Write { rect: [left, top, width, height], bytes } => self.write(
                [left * TEXELS_PER_CELL, top, width * TEXELS_PER_CELL, height]
                    .map(|side| side as i32),
                bytes,
            ),
        }
    }

    #[allow(unsafe_code)]
    fn write(&mut self, [left, top, width, height]: [i32; 4], bytes: &[u8]) {
        assert_eq!(
            bytes.len(),
            4 * width as usize * height as usize,
            "a write fills its rectangle"
        );
        if !std::mem::replace(&mut self.is_bound, true) {
            let texture = self.texture.expect("a store asks for its texture before it writes");
            // SAFETY: the context is current on this thread, and the texture is alive.
            with_gl(|own| unsafe {
                own.quad_context.commit_frame();
                #[allow(
                    irrefutable_let_patterns,
                    reason = "only Apple's targets have another kind"
                )]
                if let RawId::OpenGl(name) = own.quad_context.texture_raw_id(texture) {
                    gl::glActiveTexture(gl::GL_TEXTURE0);
                    gl::glBindTexture(gl::GL_TEXTURE_2D, name);
                }
            });
        }
        // SAFETY: as above, and the driver reads exactly `bytes`, since lines of RGBA need no padding.
        unsafe {
            gl::glTexSubImage2D(
                gl::GL_TEXTURE_2D,
                0,
                left,
                top,
                width,
                height,
                gl::GL_RGBA,
                gl::GL_UNSIGNED_BYTE,
                bytes.as_ptr().cast(),
            );
        }
    }

    #[allow(unsafe_code)]
    fn unbind(&mut self) {
        if std::mem::take(&mut self.is_bound) {
            // SAFETY: the context is current on this thread.
            unsafe { gl::glBindTexture(gl::GL_TEXTURE_2D, 0) };
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.unbind();
    }
}

impl Drop for Stores {
    fn drop(&mut self) {
        let textures: Vec<_> = self.by_list.values().flat_map(|store| store.texture).collect();
        release::later(move || textures.into_iter().for_each(delete));
    }
}
