//! How far a field's sprites reach from their positions, which is the margin that culling needs.
//!
//! While all are of like size, one margin serves and nothing is kept by row. Otherwise rows are in size classes, a
//! doubling each, and a class of far larger sprites than most is culled by itself.

use super::ClipTable;
use crate::collections::Bits;
use crate::reuse::clone_reusing;

/// Sprites that differ by no more than this share a margin.
const ALIKE: f32 = 4.0;
/// All that is smaller is one class, so that a shrinking sprite does not pass through dozens.
const LEAST_REACH: f32 = 1.0 / 64.0;

/// The least and the greatest of some values. With none, the first is infinite and the second zero.
type Spread = [f32; 2];
const NO_VALUES: Spread = [f32::INFINITY, 0.0];

#[derive(Debug, Default)]
pub(crate) struct SizeClass {
    pub rows: Bits,
    /// The greatest reach since it was last empty.
    pub reach: f32,
    exponent: u32,
}

clone_reusing!(for SizeClass { rows, reach, exponent });

#[derive(Debug)]
pub(crate) struct Reaches {
    is_mixed: bool,
    /// Until then: the reaches of the clips, and the scales that rows have had.
    clips: Spread,
    scales: Spread,
    /// From then on: every row that has a clip is in one.
    classes: Vec<SizeClass>,
}

impl Clone for Reaches {
    fn clone(&self) -> Self {
        Self { classes: self.classes.clone(), ..*self }
    }

    /// Classes are emptied and not dropped, so that they keep their buffers.
    fn clone_from(&mut self, source: &Self) {
        let mut classes = std::mem::take(&mut self.classes);
        classes.iter_mut().for_each(|class| class.rows.clear());
        *self = Self { classes, ..*source };
        source.filled().for_each(|class| self.class_for(class.reach).rows.insert_all(&class.rows));
    }
}

fn exponent(reach: f32) -> u32 {
    reach.max(LEAST_REACH).to_bits() >> 23
}

impl Reaches {
    pub fn new(clip_table: &ClipTable) -> Self {
        Self {
            is_mixed: false,
            clips: spread_of(clip_table),
            scales: NO_VALUES,
            classes: Vec::new(),
        }
    }

    /// For a field that has lost all its rows.
    pub fn clear(&mut self, clip_table: &ClipTable) {
        let mut classes = std::mem::take(&mut self.classes);
        classes.iter_mut().for_each(|class| class.rows.clear());
        *self = Self { classes, ..Self::new(clip_table) };
    }

    /// Whether each row's reach has to be [`set`](Self::set).
    #[inline(always)]
    pub fn is_mixed(&self) -> bool {
        self.is_mixed
    }

    #[inline(always)]
    pub fn note_scale(&mut self, scale: f32, live: &Bits) {
        let [least, most] = self.scales;
        if !self.is_mixed && (scale < least || scale > most) {
            self.widen(self.clips, [least.min(scale), most.max(scale)], live);
        }
    }

    pub fn note_clips(&mut self, clip_table: &ClipTable, live: &Bits) {
        if !self.is_mixed {
            self.widen(spread_of(clip_table), self.scales, live);
        }
    }

    #[cold]
    fn widen(&mut self, clips: Spread, scales: Spread, live: &Bits) {
        if clips[1] * scales[1] > ALIKE * clips[0] * scales[0] {
            // A class is only an upper bound, so the rows so far can all go in one with no look at them.
            self.is_mixed = true;
            let reach = self.clips[1] * self.scales[1];
            self.class_for(reach).rows.insert_all(live);
        }
        self.clips = clips;
        self.scales = scales;
    }

    #[inline]
    fn class_for(&mut self, reach: f32) -> &mut SizeClass {
        let exponent = exponent(reach);
        let index =
            self.classes.iter().position(|class| class.exponent == exponent).unwrap_or_else(|| {
                self.classes.push(SizeClass { exponent, ..SizeClass::default() });
                self.classes.len() - 1
            });
        let class = &mut self.classes[index];
        if class.rows.len() == 0 || reach > class.reach {
            class.reach = reach;
        }
        class
    }

    /// A reach of zero is that of a row that is not drawn.
    pub fn set(&mut self, row: usize, reach: f32) {
        if reach > 0.0 && self.class_for(reach).rows.contains(row) {
            return;
        }
        self.remove(row);
        if reach > 0.0 {
            self.class_for(reach).rows.insert(row);
        }
    }

    #[inline]
    pub fn remove(&mut self, row: usize) {
        self.classes.iter_mut().for_each(|class| class.rows.remove(row));
    }

    fn filled(&self) -> impl Iterator<Item = &SizeClass> + Clone {
        self.classes.iter().filter(|class| class.rows.len() > 0)
    }

    /// The margin for all rows but those of [`larger_than`](Self::larger_than) it.
    pub(crate) fn usual(&self, clip_table: &ClipTable) -> f32 {
        if !self.is_mixed {
            return self.clips[1] * self.scales[1];
        }
        let limit = ALIKE
            * self
                .filled()
                .max_by_key(|class| (class.rows.len(), class.exponent))
                .map_or(0.0, |class| class.reach);
        // Clips count too, so that the margin holds still while rows come and go.
        let reaches =
            self.filled().map(|class| class.reach).chain(clip_table.reaches.iter().copied());
        reaches.filter(|&reach| reach <= limit).fold(0.0, f32::max)
    }

    /// The widest margin of any row.
    pub(crate) fn most(&self) -> f32 {
        if self.is_mixed {
            self.filled().fold(0.0, |most, class| class.reach.max(most))
        } else {
            self.clips[1] * self.scales[1]
        }
    }

    pub(crate) fn larger_than(&self, usual: f32) -> impl Iterator<Item = &SizeClass> + Clone {
        self.filled().filter(move |class| class.reach > usual)
    }

    /// The least margin that `row` is sure of.
    pub fn margin_of(&self, row: usize) -> f32 {
        let own =
            self.filled().find(|class| class.rows.contains(row)).map_or(0.0, |class| class.reach);
        if self.is_mixed { own } else { self.clips[1] * self.scales[1] }
    }

    pub fn shrink_to_fit(&mut self) {
        self.classes.retain(|class| class.rows.len() > 0);
        self.classes.iter_mut().for_each(|class| class.rows.shrink_to_fit());
    }
}

fn spread_of(clip_table: &ClipTable) -> Spread {
    let reaches = clip_table.reaches.iter();
    reaches.fold(NO_VALUES, |[least, most], &reach| [least.min(reach), most.max(reach)])
}
