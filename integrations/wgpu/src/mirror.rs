//! Finds the parts of an instance buffer that need uploading.

use std::ops::Range;
use sward::Instance;

/// Sprites are compared this many at a time.
const CHUNK: usize = 64;
/// Changes this near are sent as one, since each upload has a fixed cost of about as many sprites.
const GAP: usize = 1024;
/// An upload is sent once it is this long, while it is still in the cache.
const LONGEST: usize = 8192;

/// A copy of what the GPU's buffer holds, and where each run of sprites is in it.
///
/// ```text
/// | ground ....  | grass ............    | bullets ... |
///   starts[0]      starts[1]               starts[2]
/// ```
///
/// A run is a batch, with those that only marks cut off from it. Each has room to grow and stays where it is while it can, so a change
/// in one does not move the others. The copy is exact, so the layout affects only how much is sent.
#[derive(Default)]
pub(crate) struct Mirror {
    held: Vec<Instance>,
    starts: Vec<usize>,
}

impl Mirror {
    /// Places runs of these lengths, with no room between them if that would pass `limit`. Gives where the last one ends.
    pub fn lay_out(&mut self, lengths: &[usize], limit: usize) -> usize {
        self.starts.resize(lengths.len(), usize::MAX);
        let (mut end, mut before) = (0, 0);
        for (start, &length) in self.starts.iter_mut().zip(lengths) {
            if !(end..=end + before).contains(start) {
                *start = end + before / 4;
            }
            end = *start + length;
            before = length;
        }
        if end > limit {
            end = 0;
            for (start, &length) in self.starts.iter_mut().zip(lengths) {
                *start = end;
                end += length;
            }
        }
        end
    }

    pub fn start(&self, run: usize) -> usize {
        self.starts[run]
    }

    pub fn capacity(&self) -> usize {
        self.held.len()
    }

    /// For a new buffer, which holds zeros.
    pub fn reset(&mut self, capacity: usize) {
        self.held = bytemuck::zeroed_vec(capacity);
    }

    /// Takes in each slice at its place, which must rise, and hands `upload` the stretches that changed.
    pub fn update<'a>(
        &mut self,
        slices: impl Iterator<Item = (usize, &'a [Instance])>,
        mut upload: impl FnMut(usize, &[Instance]),
    ) {
        let mut changed: Option<Range<usize>> = None;
        for (start, slice) in slices {
            for (at, chunk) in (start..).step_by(CHUNK).zip(slice.chunks(CHUNK)) {
                let held = &mut self.held[at..at + chunk.len()];
                if bytemuck::cast_slice::<_, u8>(held) == bytemuck::cast_slice::<_, u8>(chunk) {
                    continue;
                }
                held.copy_from_slice(chunk);
                if let Some(done) =
                    changed.take_if(|own| at > own.end + GAP || own.len() >= LONGEST)
                {
                    upload(done.start, &self.held[done]);
                }
                changed.get_or_insert(at..at).end = at + chunk.len();
            }
        }
        if let Some(done) = changed {
            upload(done.start, &self.held[done]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_given_only_the_uploads_holds_every_run() {
        let mut dice = fastrand::Rng::with_seed(1);
        let (mut mirror, mut buffer) = (Mirror::default(), vec![Instance::default(); 20_000]);
        mirror.reset(buffer.len());
        let mut runs = vec![vec![]; 4];
        for round in 0..500 {
            let run = &mut runs[dice.usize(..4)];
            if dice.bool() {
                run.resize(dice.usize(..5000), Instance::default());
            }
            for _ in 0..dice.usize(..6).min(run.len()) {
                dice.choice(run.iter_mut()).unwrap().rotation = round as f32;
            }
            let runs = &runs[dice.usize(..2)..];
            let lengths: Vec<_> = runs.iter().map(Vec::len).collect();
            assert!(mirror.lay_out(&lengths, buffer.len()) <= buffer.len());
            let starts = mirror.starts.clone();
            mirror.update(starts.iter().copied().zip(runs.iter().map(Vec::as_slice)), |at, new| {
                buffer[at..][..new.len()].copy_from_slice(new)
            });
            for (run, &start) in runs.iter().zip(&starts) {
                assert!(buffer[start..][..run.len()] == run[..]);
            }
        }
    }
}
