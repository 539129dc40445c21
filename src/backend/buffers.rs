//! Instance buffers. A miniquad buffer cannot grow or be drawn from an offset, so each batch takes its own.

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
/// Once the buffers of one size take this many bytes, any from an earlier paint is reused, at the risk
/// of a stall.
const MOST_BYTES: usize = 32 << 20;

/// A pool of buffers, in sizes that double.
///
/// Writing to a buffer that the GPU has yet to read stalls the driver, and miniquad never asks for fresh
/// storage. So each size has a queue, and its oldest buffer is reused only if it has had time to be drawn.
///
/// ```text
///                 oldest                      newest
/// 64 instances    (id, t-4) (id, t-2) (id, t-1)         t-4 is idle, and is reused
/// 128 instances   (id, t-1)                             none is idle, so a new one is made
/// ```
#[derive(Default)]
pub(super) struct Buffers {
    queues: [VecDeque<(BufferId, f64)>; SIZES],
    /// When this paint began, and the time before which a buffer is idle.
    now: f64,
    idle_before: f64,
}

impl Buffers {
    /// Starts a paint. Each gets a later time than the last, even within one tick of the clock.
    pub fn begin(&mut self) {
        self.now = get_time().max(self.now.next_up());
        self.idle_before = self.now - FRAMES_IN_FLIGHT * f64::from(get_frame_time());
    }

    /// Copies up to [`LARGEST`] instances to a buffer that no other batch of this paint uses.
    pub fn upload(
        &mut self,
        context: &mut dyn RenderingBackend,
        instances: &[Instance],
    ) -> BufferId {
        debug_assert!(instances.len() <= LARGEST, "the caller cuts a long batch into pieces");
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
