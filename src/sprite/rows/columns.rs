//! The sprites of a field's rows.

use crate::collections::LazyColumn;
use crate::kernel::preload;
use crate::reuse::clone_reusing;
use crate::sprite::art::Sprite;
use glam::Vec2;

const ONE: u32 = 1.0_f32.to_bits();

/// Eight bytes of a sprite. Each value is XORed with its default, so that a default sprite is all zeros, which a
/// lazy column does not store.
pub(crate) type Part = [u32; 2];

/// Each row's sprite in six parts. Each part is a column that exists only once some row needs it. Most fields
/// use two or three, so a draw list reads half of what whole sprites would take.
///
/// ```text
///           first u32          second u32
/// colors    tint               variant in bits 0..16, flash in bits 16..24
/// scales    x                  y
/// turns     rotation           lean
/// timings   speed              phase
/// depths    1 if it has one    depth
/// data      three bytes        unused
/// ```
#[derive(Debug, Default)]
pub(crate) struct SpriteColumns {
    pub(crate) colors: LazyColumn<Part>,
    pub(crate) scales: LazyColumn<Part>,
    pub(crate) turns: LazyColumn<Part>,
    pub(crate) timings: LazyColumn<Part>,
    pub(crate) depths: LazyColumn<Part>,
    pub(crate) data: LazyColumn<Part>,
    /// It is empty until a row leaves the ground, and rows past its end are on it.
    pub(crate) heights: Vec<f32>,
}

clone_reusing!(for SpriteColumns { colors, scales, turns, timings, depths, data, heights });

#[inline(always)]
pub(crate) fn color(tint: [u8; 4], flash: u8, variant: u16) -> Part {
    [!u32::from_ne_bytes(tint), u32::from(variant) | u32::from(flash) << 16]
}

#[inline(always)]
pub(crate) fn tint(color: Part) -> [u8; 4] {
    (!color[0]).to_ne_bytes()
}

#[inline(always)]
pub(crate) fn variant(color: Part) -> u16 {
    color[1] as u16
}

#[inline(always)]
pub(crate) fn flash(color: Part) -> u8 {
    (color[1] >> 16) as u8
}

#[inline(always)]
pub(crate) fn scale(scale: Part) -> Vec2 {
    Vec2::new(f32::from_bits(scale[0] ^ ONE), f32::from_bits(scale[1] ^ ONE))
}

#[inline(always)]
pub(crate) fn speed(timing: Part) -> f32 {
    f32::from_bits(timing[0] ^ ONE)
}

#[inline(always)]
pub(crate) fn phase(timing: Part) -> f32 {
    f32::from_bits(timing[1])
}

#[inline(always)]
pub(crate) fn depth(depth: Part) -> Option<f32> {
    (depth[0] != 0).then_some(f32::from_bits(depth[1]))
}

#[inline(always)]
pub(crate) fn data(data: Part) -> [u8; 3] {
    let [bytes @ .., _] = data[0].to_le_bytes();
    bytes
}

/// The bits of `value`. A negative zero is made positive, since it compares equal to zero and yet would hash
/// differently.
#[inline(always)]
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

impl SpriteColumns {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Sprite {
        let color = self.colors.get(row);
        let timing = self.timings.get(row);
        let [rotation, lean] = self.turns.get(row).map(f32::from_bits);
        Sprite {
            tint: tint(color),
            flash: flash(color),
            scale: scale(self.scales.get(row)),
            rotation,
            lean,
            speed: speed(timing),
            phase: phase(timing),
            depth: depth(self.depths.get(row)),
            variant: variant(color),
            data: data(self.data.get(row)),
            height: self.heights.get(row).copied().unwrap_or(0.0),
        }
    }

    /// Loads what [`get`](Self::get) will read of `rows`.
    pub fn preload(&self, rows: &[u32]) {
        let Self { colors, scales, turns, timings, depths, data, heights } = self;
        for part in [colors, scales, turns, timings, depths, data] {
            preload(part.written(), rows);
        }
        preload(heights, rows);
    }

    /// `capacity` is how many rows the field has room for, which a part reserves when it is first written.
    #[inline(always)]
    pub fn set(&mut self, row: usize, sprite: &Sprite, capacity: usize) {
        self.colors.set(row, color(sprite.tint, sprite.flash, sprite.variant), capacity);
        self.scales.set(row, [bits(sprite.scale.x) ^ ONE, bits(sprite.scale.y) ^ ONE], capacity);
        self.turns.set(row, [bits(sprite.rotation), bits(sprite.lean)], capacity);
        self.timings.set(row, [bits(sprite.speed) ^ ONE, bits(sprite.phase)], capacity);
        self.depths.set(row, sprite.depth.map_or([0; 2], |depth| [1, bits(depth)]), capacity);
        self.data.set(
            row,
            [u32::from_le_bytes([sprite.data[0], sprite.data[1], sprite.data[2], 0]), 0],
            capacity,
        );
        if sprite.height != 0.0 {
            self.make_room_for_height(row, capacity);
        }
        self.heights.get_mut(row).into_iter().for_each(|height| *height = sprite.height + 0.0);
    }

    #[inline]
    pub fn make_room_for_height(&mut self, row: usize, capacity: usize) {
        if self.heights.len() <= row {
            self.heights.resize(capacity.max(row + 1), 0.0);
        }
    }

    /// Negates the x scale of `row`.
    #[inline(always)]
    pub fn mirror(&mut self, row: usize, capacity: usize) {
        let old = self.scales.get(row);
        self.scales.set(row, [bits(-scale(old).x) ^ ONE, old[1]], capacity);
    }

    #[inline(always)]
    pub fn set_rotation(&mut self, row: usize, rotation: f32, capacity: usize) {
        self.turns.set(row, [bits(rotation), self.turns.get(row)[1]], capacity);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        for column in [
            &mut self.colors,
            &mut self.scales,
            &mut self.turns,
            &mut self.timings,
            &mut self.depths,
            &mut self.data,
        ] {
            column.shrink_to(rows);
        }
        self.heights.truncate(rows);
        self.heights.shrink_to_fit();
    }
}
