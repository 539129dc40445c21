//! Instance buffers. miniquad's cannot grow or be drawn from an offset, so each batch takes its own.

use crate::sprite::Instance;
use macroquad::miniquad::{BufferId, BufferSource, BufferType, BufferUsage, RenderingBackend};
use macroquad::time::{get_frame_time, get_time};
use std::collections::VecDeque;

/// Buffers hold 2⁶ to 2¹⁶ instances.
const SMALLEST: usize = 1 << 6;
const SIZES: usize = 11;
pub(super) const LARGEST: usize = SMALLEST << (SIZES - 1);
/// The GPU may be this many frames behind.
const FRAMES_IN_FLIGHT: f64 = 3.0;
/// Past this many bytes of one size, an earlier paint's buffer is taken however fresh it is.
const MOST_BYTES: usize = 32 << 20;

/// Writing to a buffer that the GPU has yet to read stalls it, and miniquad never asks for fresh storage. So each size is a queue
/// of buffers with the time of the paint that last used them, and the oldest is taken only if it has had time to be drawn.
#[derive(Default)]
pub(super) struct Buffers {
    queues: [VecDeque<(BufferId, f64)>; SIZES],
    /// When this paint began, and the time before which a buffer is idle.
    now: f64,
    idle_before: f64,
}

impl Buffers {
    pub fn begin(&mut self) {
        self.now = get_time().max(self.now.next_up());
        self.idle_before = self.now - FRAMES_IN_FLIGHT * f64::from(get_frame_time());
    }

    pub fn upload(
        &mut self,
        context: &mut dyn RenderingBackend,
        instances: &[Instance],
    ) -> BufferId {
        let capacity = instances.len().next_power_of_two().max(SMALLEST);
        let queue = &mut self.queues[(capacity / SMALLEST).ilog2() as usize];
        let is_full = queue.len() * capacity * size_of::<Instance>() >= MOST_BYTES;
        let before = if is_full { self.now } else { self.idle_before };
        let buffer = match queue.pop_front_if(|&mut (_, used)| used < before) {
            Some((buffer, _)) => buffer,
            None => context.new_buffer(
                BufferType::VertexBuffer,
                BufferUsage::Stream,
                BufferSource::empty::<Instance>(capacity),
            ),
        };
        queue.push_back((buffer, self.now));
        context.buffer_update(buffer, BufferSource::slice(instances));
        buffer
    }

    pub fn all(&self) -> impl Iterator<Item = BufferId> {
        self.queues.iter().flatten().map(|&(buffer, _)| buffer)
    }
}
