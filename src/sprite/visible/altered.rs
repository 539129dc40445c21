//! A copy of a field's sprites for one frame, which the game's effect has altered, and which has each row's attached parts, such as a
//! hat, beside it in the order.

use crate::collections::WORD;
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Clip, Instance};
use crate::sprite::kept::{Animation, Arrangement, Detail, Layer, Player};
use crate::sprite::rows::DrawSource;
use crate::work::Counter;
use glam::Vec2;

/// One kind of part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attached<'a> {
    pub clips: &'a [Clip],
    /// By row, which of the clips it has. With no column, every row has the first.
    pub choices: Option<&'a [Option<u8>]>,
    /// From the row's pivot to the part's, in pixels.
    pub offset: Vec2,
    pub is_behind: bool,
}

impl Attached<'_> {
    pub fn reach(&self) -> f32 {
        self.clips.iter().fold(0.0, |most, clip| most.max(clip.reach() + self.offset.length()))
    }
}

/// Its slots are in drawing order. A part has the key of its row, so no merge can come between the two.
#[derive(Debug, Default)]
pub(super) struct Altered {
    pub layer: Layer,
    next: Arrangement,
}

impl Altered {
    /// Copies `bodies`, which are the rows of `source`. `effect` is given some of their keys at a time, with their instances.
    pub fn fill(
        &mut self,
        source: &DrawSource,
        bodies: &Layer,
        parts: &[Attached],
        effect: &mut dyn FnMut(&[u64], &mut [Instance]),
    ) {
        self.next.batch_keys.clone_from(&bodies.batch_keys);
        self.layer.alpha = 1.0;
        let (player, mut batches) = (Player::new(bodies, source.down), bodies.batches.as_slice());
        let mut block = [Instance::default(); WORD];
        for (start, keys) in (0..).step_by(WORD).zip(bodies.keys.chunks(WORD)) {
            let instances = &mut block[..keys.len()];
            player.play(&bodies.slots()[start..], instances);
            effect(keys, instances);
            let room = self.next.keys.len() + keys.len() * (1 + parts.len());
            self.layer.set_slot_count(room.max(self.layer.slot_count()), Detail::Pose);
            for ((index, &key), body) in (start..).zip(keys).zip(&*instances) {
                batches = &batches[usize::from(batches[0].0 == index)..];
                parts
                    .iter()
                    .filter(|part| part.is_behind)
                    .for_each(|part| self.push_part(source, key, body, part));
                self.push(key, body, batches[0].1);
                parts
                    .iter()
                    .filter(|part| !part.is_behind)
                    .for_each(|part| self.push_part(source, key, body, part));
            }
        }
        Counter::SpritesCopied.add(self.next.keys.len());
        self.layer.arrange(&mut self.next, bodies.flat);
    }

    fn push_part(&mut self, source: &DrawSource, key: u64, body: &Instance, part: &Attached) {
        let row = sort::index_of(key);
        let choice = part.choices.map_or(Some(0), |choices| choices[row]);
        let Some(clip) = choice.and_then(|choice| part.clips.get(usize::from(choice))) else {
            return;
        };
        let pace = source.sprites.get(row).pace(clip, source.shifts.get(row));
        let step = pace.step_at(clip, source.now - source.since[row]);
        let material = clip.material().or(source.clip_table.material.as_ref());
        let batch =
            BatchKey::intern(clip.texture(), clip.blend(), material, &mut self.next.batch_keys);
        self.push(
            key,
            &Instance { pivot: Vec2::from(step.pivot) - part.offset, rect: step.rect, ..*body },
            batch,
        );
    }

    #[inline(always)]
    fn push(&mut self, key: u64, instance: &Instance, batch: u32) {
        let slot = self.next.keys.len();
        self.layer.put(slot, instance, Animation::Still(instance.into()));
        self.next.push(key, slot, batch);
    }
}
