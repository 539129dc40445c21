//! The pictures that a tile layer is made of.

use crate::clock;
use crate::sprite::art::{SpriteError, Texture, limits};
use glam::Vec2;
use std::{fmt, ops::Range, sync::Arc};

/// One of a [`Tileset`]'s tiles, and how it is flipped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tile(pub(crate) u32);

impl Tile {
    /// The index is in the bits from this one up. Bits 0 to 2 are the [`flips`](Self::flips).
    pub(crate) const INDEX_SHIFT: u32 = 4;

    /// The tile at this place in its tileset. One that is past the end draws nothing.
    pub fn new(index: u32) -> Self {
        Self(index.min(u32::MAX >> Self::INDEX_SHIFT) << Self::INDEX_SHIFT)
    }

    /// Sets whether it is mirrored left to right, top to bottom, and across the diagonal from its top left. The diagonal
    /// is done first, so `[true, false, true]` is a quarter turn clockwise.
    #[must_use]
    pub fn with_flips(self, [x, y, diagonal]: [bool; 3]) -> Self {
        Self(self.0 & !7 | u32::from(x) | u32::from(y) << 1 | u32::from(diagonal) << 2)
    }

    /// The flips as the signs of a scale, and the radians by which the picture is turned after that.
    #[inline]
    pub(crate) fn signs_and_turn(self) -> (Vec2, f32) {
        let [x, y] = [1, 2].map(|bit| if self.0 & bit != 0 { -1.0 } else { 1.0 });
        // A mirror in the diagonal is a mirror in y and then a quarter turn.
        if self.flips()[2] {
            (Vec2::new(y, -x), std::f32::consts::FRAC_PI_2)
        } else {
            (Vec2::new(x, y), 0.0)
        }
    }

    /// Its place in its tileset.
    #[inline]
    pub fn index(self) -> u32 {
        self.0 >> Self::INDEX_SHIFT
    }

    /// As given to [`with_flips`](Self::with_flips).
    #[inline]
    pub fn flips(self) -> [bool; 3] {
        [1, 2, 4].map(|bit| self.0 & bit != 0)
    }
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tile").field("index", &self.index()).field("flips", &self.flips()).finish()
    }
}

/// Numbered pictures for a [`TileLayer`](crate::TileLayer), some of them animated. Clones share them.
#[derive(Clone, Default)]
pub struct Tileset(pub(crate) Arc<Pictures>);

/// The contents of a [`Tileset`].
#[derive(Clone, Default)]
pub(crate) struct Pictures {
    pub textures: Vec<Texture>,
    pub pictures: Vec<Picture>,
    /// The frames of every animation, one animation after another: which picture shows, and when it ends,
    /// in clock units from the start of the loop.
    frames: Vec<(u32, u64)>,
}

/// How one tile looks.
#[derive(Clone, Debug)]
pub(crate) struct Picture {
    /// An index into [`Pictures::textures`].
    pub texture: u32,
    /// Empty for a tile with no picture.
    pub rect: [u16; 4],
    /// The box that it is stretched to, on the bottom left of its cell.
    pub size: Vec2,
    /// How far it is moved from there, in its own pixels.
    pub offset: Vec2,
    /// Whether it is fitted into the middle of that box instead.
    pub keeps_proportions: bool,
    /// Its part of [`Pictures::frames`].
    frames: Range<u32>,
}

impl Picture {
    /// `rect` is within the texture, whose sides fit in 16 bits.
    pub fn new(texture: u32, rect: [u32; 4]) -> Self {
        let size = Vec2::new(rect[2] as f32, rect[3] as f32);
        Self {
            texture,
            rect: rect.map(|value| value as u16),
            size,
            offset: Vec2::ZERO,
            keeps_proportions: false,
            frames: 0..0,
        }
    }

    #[inline]
    pub fn pixels(&self) -> Vec2 {
        Vec2::new(self.rect[2].into(), self.rect[3].into())
    }

    /// Where its middle is from the bottom left of a box of `size`, and how large it is drawn there before any turn.
    #[inline]
    pub fn placed_in(&self, size: Vec2, is_diagonal: bool) -> (Vec2, Vec2) {
        let pixels = self.pixels().max(Vec2::ONE);
        let drawn =
            if self.keeps_proportions { pixels * (size / pixels).min_element() } else { size };
        let half =
            if is_diagonal { Vec2::new(size.y, -size.x) } else { Vec2::new(size.x, -size.y) } / 2.0;
        (self.offset * drawn / pixels + half, drawn)
    }
}

impl Tileset {
    /// The most tiles: 1,048,576.
    pub const MAX_TILES: usize = limits::TILES;

    /// Cuts a texture into tiles of this width and height, numbered row by row.
    ///
    /// # Errors
    /// If not one fits, or there would be too many.
    pub fn from_grid(texture: &Texture, [width, height]: [u32; 2]) -> Result<Self, SpriteError> {
        let [columns, rows] =
            [texture.width().checked_div(width), texture.height().checked_div(height)]
                .map(Option::unwrap_or_default);
        let count = columns * rows;
        if !(1..=Self::MAX_TILES).contains(&(count as usize)) {
            return Err(SpriteError::TileCount { found: count as usize });
        }
        let picture = |index| {
            Picture::new(0, [index % columns * width, index / columns * height, width, height])
        };
        Ok(Self(Arc::new(Pictures {
            textures: vec![texture.clone()],
            pictures: (0..count).map(picture).collect(),
            frames: Vec::new(),
        })))
    }

    /// Makes tile `index` loop through these tiles, each for its seconds.
    ///
    /// # Errors
    /// If any of them is past the last tile.
    pub fn with_animation(
        mut self,
        index: u32,
        frames: impl IntoIterator<Item = (u32, f32)>,
    ) -> Result<Self, SpriteError> {
        Arc::make_mut(&mut self.0)
            .animate(index, frames.into_iter().map(|(tile, seconds)| (tile, seconds.into())))?;
        Ok(self)
    }

    /// How many tiles it has.
    pub fn len(&self) -> usize {
        self.0.pictures.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Pictures {
    /// Makes tile `index` loop through these tiles, each for its seconds.
    pub fn animate(
        &mut self,
        index: u32,
        frames: impl Iterator<Item = (u32, f64)>,
    ) -> Result<(), SpriteError> {
        let tiles = self.pictures.len();
        let checked = |tile: u32| {
            if (tile as usize) < tiles {
                Ok(tile)
            } else {
                Err(SpriteError::NoSuchTile { tile, tiles })
            }
        };
        let (start, mut end) = (self.frames.len() as u32, 0_u64);
        for (tile, seconds) in frames {
            end = end.saturating_add(clock::units(seconds));
            self.frames.push((checked(tile)?, end));
        }
        self.pictures[checked(index)? as usize].frames = start..self.frames.len() as u32;
        Ok(())
    }

    /// Which pictures `picture` shows in turn, and until when. Empty if it is still.
    #[inline]
    pub fn frames_of(&self, picture: &Picture) -> &[(u32, u64)] {
        &self.frames[picture.frames.start as usize..picture.frames.end as usize]
    }

    /// The picture that an animated tile shows at `now`. It narrows `lasts` to the span of that frame.
    #[inline]
    pub fn shown<'a>(
        &'a self,
        picture: &'a Picture,
        now: u64,
        lasts: &mut Range<u64>,
    ) -> &'a Picture {
        let frames = self.frames_of(picture);
        let frame = match *frames {
            [] => return picture,
            [(first, _), .., (_, 0)] | [(first, _)] => first,
            [.., (_, period)] => {
                let round = now - now % period;
                let index = frames.partition_point(|&(_, end)| end <= now - round);
                let start = index.checked_sub(1).map_or(0, |before| frames[before].1);
                *lasts = lasts.start.max(round + start)
                    ..lasts.end.min(round.saturating_add(frames[index].1));
                frames[index].0
            }
        };
        &self.pictures[frame as usize]
    }
}

impl fmt::Debug for Tileset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tileset").field("tiles", &self.len()).finish()
    }
}
