//! One draw list on the device, ready to draw.

use super::store::{BLOCK_STRIDE, Store};
use super::wgpu;
use std::{fmt, ops::Range};

/// The sprites and draw calls for one camera's list. Keep it from frame to frame, and fill it with
/// [`Renderer::prepare`](super::Renderer::prepare).
///
/// Its marks cut it into parts: part 0, mark 0, part 1 and so on.
pub struct View<M = ()> {
    pub(super) marks: Vec<M>,
    /// How many draws come before each mark.
    pub(super) mark_places: Vec<usize>,
    pub(super) draws: Vec<Draw>,
    pub(super) store: Option<Store>,
    pub(super) uploaded_bytes: usize,
}

/// What a batch binds.
#[derive(Clone)]
pub(super) struct Brush {
    pub pipeline: wgpu::RenderPipeline,
    pub texture: wgpu::BindGroup,
    pub extras: wgpu::BindGroup,
    /// Which block of uniforms it uses.
    pub block: usize,
}

pub(super) struct Draw {
    pub brush: Brush,
    pub entries: Range<u32>,
    pub layer: u32,
}

impl<M> View<M> {
    /// With nothing to draw.
    pub fn new() -> Self {
        Self {
            marks: Vec::new(),
            mark_places: Vec::new(),
            draws: Vec::new(),
            store: None,
            uploaded_bytes: 0,
        }
    }

    /// Draws everything, and calls `draw_mark` at each mark for you to draw there. It sets the pipeline and bind
    /// groups 0 to 2, and obeys the pass's viewport and scissor.
    pub fn render<'p>(
        &self,
        pass: &mut wgpu::RenderPass<'p>,
        mut draw_mark: impl FnMut(&mut wgpu::RenderPass<'p>, &M),
    ) {
        for (part, mark) in self.marks.iter().enumerate() {
            self.render_part(pass, part);
            draw_mark(pass, mark);
        }
        self.render_part(pass, self.marks.len());
    }

    /// The marks, from back to front.
    pub fn marks(&self) -> &[M] {
        &self.marks
    }

    /// The numbers of the parts that have sprites, in order.
    pub fn parts(&self) -> impl Iterator<Item = usize> {
        (0..=self.marks.len()).filter(|&part| !self.draws_in(part).is_empty())
    }

    /// Draws the sprites just behind mark `part`, or those in front of the last mark: for an engine that orders the draw calls itself.
    ///
    /// # Panics
    /// If `part` is over the number of marks.
    pub fn render_part(&self, pass: &mut wgpu::RenderPass<'_>, part: usize) {
        let Some(group) = self.store.as_ref().and_then(|store| store.group.as_ref()) else {
            return;
        };
        for Draw { brush, entries, layer } in self.draws_in(part) {
            pass.set_pipeline(&brush.pipeline);
            pass.set_bind_group(0, group, &[(brush.block * BLOCK_STRIDE) as u32]);
            pass.set_bind_group(1, &brush.texture, &[]);
            pass.set_bind_group(2, &brush.extras, &[]);
            pass.draw(4 * layer..4 * layer + 4, entries.clone());
        }
    }

    /// How many bytes of sprites the last `prepare` sent to the device.
    pub fn uploaded_bytes(&self) -> usize {
        self.uploaded_bytes
    }

    fn draws_in(&self, part: usize) -> &[Draw] {
        let start = part.checked_sub(1).map_or(0, |mark| self.mark_places[mark]);
        &self.draws[start..self.mark_places.get(part).map_or(self.draws.len(), |&end| end)]
    }
}

impl<M> Default for View<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> fmt::Debug for View<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("draws", &self.draws.len())
            .field("marks", &self.marks.len())
            .finish()
    }
}
