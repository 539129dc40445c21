//! The sprites that a game adds to a list one by one, which are in no field.

use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Clip, Instance};
use crate::sprite::visible::{Changed, Run};

/// They are given anew in every frame, and sorted when the list is merged.
#[derive(Default)]
pub(super) struct Singles {
    /// Each sprite and its batch id, in the order given.
    given: Vec<(Instance, u32)>,
    /// The sprites in drawing order, once they have been sorted.
    instances: Vec<Instance>,
    order: Arrangement,
    /// `order` as it was at the last merge. If the two are equal, that merge's order still holds.
    merged: Arrangement,
    changed: Changed,
}

/// All that decides where the sprites go among others, and where batches are cut.
#[derive(Default, PartialEq)]
struct Arrangement {
    /// For each sprite, the rank of its depth and its index in [`Singles::given`].
    keys: Vec<u64>,
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,
}

crate::reuse::clone_reusing!(for Arrangement { keys, batch_ids, batch_keys });

impl Singles {
    pub fn clear(&mut self) {
        self.given.clear();
        self.order.keys.clear();
        self.order.batch_keys.clear();
    }

    /// Lets go of the textures of the last merge.
    pub fn release(&mut self) {
        self.merged.batch_keys.clear();
    }

    pub fn push(&mut self, rank: u32, instance: Instance, clip: &Clip) {
        let Arrangement { keys, batch_keys, .. } = &mut self.order;
        keys.push(sort::key(rank, self.given.len()));
        let batch = BatchKey::intern(clip.texture(), clip.blend(), clip.material(), batch_keys);
        self.given.push((instance, batch));
    }

    /// Sorts the sprites for a merge, and notes how they differ from those of the last one.
    pub fn sort(&mut self) {
        self.order.keys.sort_unstable();
        self.instances.clear();
        self.order.batch_ids.clear();
        for &key in &self.order.keys {
            let (instance, batch) = self.given[sort::index_of(key)];
            self.instances.push(instance);
            self.order.batch_ids.push(batch);
        }
        self.changed = if self.given.is_empty() { Changed::Touched } else { Changed::Looks };
        if self.merged != self.order {
            self.merged.clone_from(&self.order);
            self.changed = Changed::Order;
        }
    }

    pub fn run(&self) -> Run<'_> {
        let Self { order: Arrangement { keys, batch_ids, batch_keys }, instances, changed, .. } =
            self;
        Run { keys, flat: None, instances, batch_ids, batch_keys, changed: *changed, touched: &[] }
    }
}
