//! How far a field's sprites reach from their positions, which is the margin that culling needs.
//!
//! While all sprites are of like size, one margin serves, and nothing is stored for each row. Once they are
//! *mixed*, each row is in a size class, and a class of far larger sprites than most is culled by itself.
//!
//! ```text
//! class    4..8       8..16     512..1024
//! rows     90,000     2,000     3
//!          |-- usual margin --| |-- a margin of its own
//! ```
//!
//! A margin is only an upper bound, and can stay wide after its sprites have shrunk or gone. That lists more
//! sprites that are out of view, and changes no pixel.

use super::ClipTable;
use crate::collections::Bits;
use crate::reuse::clone_reusing;
use crate::sprite::tuning::{LEAST_REACH, SHARED_MARGIN_FACTOR};

/// The least and the greatest of some values. With none, the first is infinite and the second zero.
type Spread = [f32; 2];
const NO_VALUES: Spread = [f32::INFINITY, 0.0];

/// The rows whose reach lies between two powers of two.
#[derive(Debug, Default)]
pub(crate) struct SizeClass {
    pub rows: Bits,
    /// The greatest reach since it was last empty.
    pub reach: f32,
    exponent: u32,
}

clone_reusing!(for SizeClass { rows, reach, exponent });

/// The culling margins of one field.
#[derive(Debug)]
pub(crate) struct Reaches {
    is_mixed: bool,
    /// Until it is mixed: the spread of the reaches of the clips, and that of the scales that rows have had.
    clips: Spread,
    scales: Spread,
    /// Once it is mixed, every row that has a clip is in one of these.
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

/// The exponent bits of a reach, which name its size class.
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

    /// Starts again, for a field that has lost all its rows.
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

    /// Notes the greatest scale of a sprite that has been stored. `live` is the rows of the field.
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

    /// Takes on new spreads, and becomes mixed if one margin no longer suits every sprite.
    #[cold]
    fn widen(&mut self, clips: Spread, scales: Spread, live: &Bits) {
        if clips[1] * scales[1] > SHARED_MARGIN_FACTOR * clips[0] * scales[0] {
            self.mix(live);
        }
        self.clips = clips;
        self.scales = scales;
    }

    /// Gives each row a class from now on. A sprite that is off the ground needs that, since its reach is no multiple of its clip's.
    pub fn mix(&mut self, live: &Bits) {
        if !std::mem::replace(&mut self.is_mixed, true) {
            // A class's reach is only an upper bound, so the rows so far can all go in the class of the old
            // margin without being read.
            let reach = self.clips[1] * self.scales[1];
            self.class_for(reach).rows.insert_all(live);
        }
    }

    /// The class for `reach`, which is made or widened as needed.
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

    /// Moves `row` to the class for `reach`. A row that is not drawn has a reach of zero, and no class.
    pub fn set(&mut self, row: usize, reach: f32) {
        debug_assert!(self.is_mixed, "only a mixed field has classes");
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

    /// The margin that most rows share: that of the fullest class, and of any that are not far larger. The other
    /// rows are in the classes that are [`larger_than`](Self::larger_than) it.
    pub(crate) fn usual(&self, clip_table: &ClipTable) -> f32 {
        if !self.is_mixed {
            return self.clips[1] * self.scales[1];
        }
        let limit = SHARED_MARGIN_FACTOR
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

    /// The margin that culling gives `row` at the least.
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
