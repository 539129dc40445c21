//! The sprites that a game adds to a list one by one, which are in no field.

use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Clip, Instance};
use crate::sprite::kept::{Animation, Arrangement, Detail, Layer};

/// They are given anew in every frame, and sorted when the list is merged. Their slots are in the order given, so one that is the
/// same as in the last frame is not sent again.
#[derive(Default)]
pub(super) struct Singles {
    pub layer: Layer,
    /// For each sprite, a key of the rank of its depth and its slot.
    keys: Vec<u64>,
    /// By slot, an index into `batch_keys`.
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,
    next: Arrangement,
}

impl Singles {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.batch_ids.clear();
        self.batch_keys.clear();
    }

    pub fn push(&mut self, rank: u32, instance: Instance, clip: &Clip) {
        let slot = self.keys.len();
        self.keys.push(sort::key(rank, slot));
        self.batch_ids.push(BatchKey::intern(
            clip.texture(),
            clip.blend(),
            clip.material(),
            &mut self.batch_keys,
        ));
        if slot == self.layer.slot_count() {
            self.layer.set_slot_count(slot + 1, Detail::Pose);
        }
        self.layer.put(slot, &instance, Animation::Still((&instance).into()));
    }

    /// Brings the order of the layer up to date.
    pub fn sort(&mut self) {
        self.keys.sort_unstable();
        for &key in &self.keys {
            self.next.push(key, sort::index_of(key), self.batch_ids[sort::index_of(key)]);
        }
        self.next.batch_keys.clone_from(&self.batch_keys);
        self.layer.alpha = 1.0;
        self.layer.arrange(&mut self.next, None);
    }
}
