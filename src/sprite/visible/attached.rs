//! Puts the parts that are attached to each row, such as a hat, beside that row's sprite in the order.

use super::run::{Changed, Run};
use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Clip, Instance};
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

/// A field's sprites with their parts among them. A part has the key of its row, so no merge can come between the two.
#[derive(Debug, Default)]
pub(super) struct WithParts {
    keys: Vec<u64>,
    instances: Vec<Instance>,
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,
}

impl WithParts {
    /// The keys of `bodies` hold their rows.
    pub fn fill(&mut self, source: &DrawSource, bodies: Run, parts: &[Attached]) {
        self.keys.clear();
        self.instances.clear();
        self.batch_ids.clear();
        bodies.batch_keys.clone_into(&mut self.batch_keys);
        for (index, (&key, body)) in bodies.keys.iter().zip(bodies.instances).enumerate() {
            parts
                .iter()
                .filter(|part| part.is_behind)
                .for_each(|part| self.push_part(source, key, body, part));
            self.push(key, *body, bodies.batch_ids.get(index).copied().unwrap_or(0));
            parts
                .iter()
                .filter(|part| !part.is_behind)
                .for_each(|part| self.push_part(source, key, body, part));
        }
        Counter::SpritesCopied.add(self.keys.len());
    }

    fn push_part(&mut self, source: &DrawSource, key: u64, body: &Instance, part: &Attached) {
        let row = sort::index_of(key);
        let choice = part.choices.map_or(Some(0), |choices| choices[row]);
        let Some(clip) = choice.and_then(|choice| part.clips.get(usize::from(choice))) else {
            return;
        };
        let pace = source.sprites.get(row).pace(clip, source.shifts.get(row));
        let (step, _) = pace.step_at(clip, source.now - source.since[row]);
        let material = clip.material().or(source.clip_table.material.as_ref());
        let batch = BatchKey::intern(clip.texture(), clip.blend(), material, &mut self.batch_keys);
        self.push(
            key,
            Instance { pivot: Vec2::from(step.pivot) - part.offset, rect: step.rect, ..*body },
            batch,
        );
    }

    fn push(&mut self, key: u64, instance: Instance, batch: u32) {
        self.keys.push(key);
        self.instances.push(instance);
        self.batch_ids.push(batch);
    }

    /// Lets go of the textures.
    pub fn release(&mut self) {
        self.batch_keys.clear();
    }

    pub fn run(&self, flat: Option<u32>) -> Run<'_> {
        let Self { keys, instances, batch_ids, batch_keys } = self;
        Run { keys, flat, instances, batch_ids, batch_keys, changed: Changed::Order, touched: &[] }
    }
}
