//! The sprites of one field, of one tile layer, or the single sprites.

use super::cells::{Animation, Detail, Look, place};
use super::plane::Plane;
use crate::kernel::{sort, vectorised};
use crate::sprite::art::{BatchKey, Instance, Wind};
use glam::Vec2;

/// Each sprite stays in its *slot* for as long as it is kept, and only the list of slots is sorted. So a sprite that comes, goes or
/// passes another moves four bytes for each of those behind it, and none of their looks.
///
/// ```text
/// slot       0        1        2        3
/// places   [ y 5    ][ y 3   ][ free  ][ y 5   ]
/// looks    [ ...    ][ ...   ][       ][ ...   ]
///
/// keys     (y 3, row 9)  (y 5, row 2)  (y 5, row 7)        from back to front
/// order    1             3             0
/// ```
#[derive(Debug, Default)]
pub(crate) struct Layer {
    pub places: Plane,
    pub looks: Plane,
    pub table: Plane,
    pub order: Plane,
    pub detail: Detail,

    /// One for each sprite. Unless the layer is flat, its high half is the rank of that sprite's depth.
    pub keys: Vec<u64>,
    /// The rank of the depth of all its sprites, if it is flat.
    pub flat: Option<u32>,
    /// For each stretch of the order that has one batch key: where it ends, and an index into `batch_keys`.
    pub batches: Vec<(usize, u32)>,
    pub batch_keys: Vec<BatchKey>,
    /// The number of the merge that has its present order, and its place among that merge's layers.
    pub merged_as: Option<(u64, usize)>,

    // These change from frame to frame, and reach the shader as uniforms.
    pub now: u64,
    /// How far through their moves its sprites are.
    pub alpha: f32,
    /// It is added to every position.
    pub offset: Vec2,
    pub wind: Wind,
}

/// The order of a layer that is made anew, while it is being made. The three lists go from back to front.
#[derive(Debug, Default)]
pub(crate) struct Arrangement {
    pub keys: Vec<u64>,
    pub slots: Vec<u32>,
    pub batch_ids: Vec<u32>,
    pub batch_keys: Vec<BatchKey>,
    batches: Vec<(usize, u32)>,
}

impl Arrangement {
    #[inline(always)]
    pub fn push(&mut self, key: u64, slot: usize, batch: u32) {
        self.keys.push(key);
        self.slots.push(slot as u32);
        self.batch_ids.push(batch);
    }
}

impl Layer {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The slot of each sprite, from back to front.
    #[inline(always)]
    pub fn slots(&self) -> &[u32] {
        &self.order.words()[..self.len()]
    }

    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.places.cells().len()
    }

    pub fn set_slot_count(&mut self, slots: usize, detail: Detail) {
        self.detail = detail;
        self.places.resize(4 * slots);
        self.looks.resize(4 * slots * detail as usize);
    }

    /// The rank of the depth of the sprite with this key.
    #[inline(always)]
    pub fn rank_of(&self, key: u64) -> u32 {
        self.flat.unwrap_or(sort::rank_of(key))
    }

    /// Fills a slot with a sprite that does not move, in a layer of [`Detail::Pose`].
    #[inline(always)]
    pub fn put(&mut self, slot: usize, instance: &Instance, animation: Animation) {
        debug_assert_eq!(self.detail, Detail::Pose);
        self.places.set(slot, [place(instance.position, instance.position)]);
        self.looks.set(slot * Detail::Pose as usize, Look::of(instance, animation));
    }

    /// Notes that the order has been edited. `batch_ids` has one for each sprite, or may be empty if there is only one batch key.
    pub fn reordered(&mut self, batch_ids: &[u32]) {
        find_batches(batch_ids, self.keys.len(), &mut self.batches);
        self.merged_as = None;
    }

    /// Takes on a new order, and leaves `new` empty. If it is the same as the old, the last merge still holds.
    pub fn arrange(&mut self, new: &mut Arrangement, flat: Option<u32>) {
        find_batches(&new.batch_ids, new.keys.len(), &mut new.batches);
        let old = (self.flat, &self.keys, self.slots(), &self.batches, &self.batch_keys);
        if old != (flat, &new.keys, &new.slots, &new.batches, &new.batch_keys) {
            self.order.assign(&new.slots);
            std::mem::swap(&mut self.keys, &mut new.keys);
            std::mem::swap(&mut self.batches, &mut new.batches);
            std::mem::swap(&mut self.batch_keys, &mut new.batch_keys);
            (self.flat, self.merged_as) = (flat, None);
        }
        new.keys.clear();
        new.slots.clear();
        new.batch_ids.clear();
        new.batch_keys.clear();
    }

    /// Empties the order and lets go of the textures.
    pub fn release(&mut self) {
        self.keys.clear();
        self.batch_keys.clear();
        self.reordered(&[]);
    }
}

fn find_batches(ids: &[u32], len: usize, batches: &mut Vec<(usize, u32)>) {
    const CHUNK: usize = 32;
    batches.clear();
    let mut current = ids.first().copied().unwrap_or(0);
    vectorised!(|_| {
        for (start, chunk) in (0..).step_by(CHUNK).zip(ids.chunks(CHUNK)) {
            if chunk.iter().fold(0, |bits, id| bits | id ^ current) == 0 {
                continue;
            }
            for (index, &id) in (start..).zip(chunk) {
                if id != current {
                    batches.push((index, std::mem::replace(&mut current, id)));
                }
            }
        }
    });
    batches.extend((len > 0).then_some((len, current)));
}
