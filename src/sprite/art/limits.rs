//! The size limits that both the constructors and their error messages name.

/// Pixels along a texture's side. Few graphics drivers allow more, and it lets a rectangle fit in `u16`s.
pub(crate) const TEXTURE_SIZE: u32 = 16_384;
/// Frames in a clip.
pub(crate) const FRAMES: usize = 65_536;
/// Tiles in a tileset.
pub(crate) const TILES: usize = 1 << 20;
