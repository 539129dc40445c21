//! Animations, and which frame shows at a time.

use super::{Frame, Material, SpriteError, Texture, limits};
use crate::clock::{self, FOREVER};
use crate::geom::point;
use glam::Vec2;
use std::{fmt, sync::Arc};

/// The order in which a clip's frames play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// 0 1 2 3
    #[default]
    Forward,
    /// 3 2 1 0
    Reverse,
    /// 0 1 2 3 2 1
    PingPong,
    /// 3 2 1 0 1 2
    PingPongReverse,
}

impl Direction {
    /// The frame indices of one cycle over `count` frames.
    pub(crate) fn cycle(self, count: usize) -> impl Iterator<Item = usize> {
        let back = if self.bounces() { 1..count.max(2) - 1 } else { 0..0 };
        let reversed = matches!(self, Self::Reverse | Self::PingPongReverse);
        (0..count)
            .chain(back.rev())
            .map(move |index| if reversed { count - 1 - index } else { index })
    }

    fn bounces(self) -> bool {
        matches!(self, Self::PingPong | Self::PingPongReverse)
    }
}

/// How a sprite's colour meets what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Covers it, as far as its alpha says.
    #[default]
    Alpha,
    /// Adds to it, times its alpha: for glow.
    Additive,
    /// Darkens it by its own colour, as far as its alpha says: for shadows and night.
    Multiply,
    /// As `Alpha`, for a texture whose colours have already been multiplied by their alpha.
    Premultiplied,
}

/// An animation: frames of one texture, each with its own duration. Clones share it.
///
/// Nothing ticks a clip. The shader works out the frame from the clock.
/// It loops unless told otherwise.
///
/// ```
/// use sward::{Clip, Direction, Texture};
///
/// let texture = Texture::new(64, 16, vec![255; 64 * 16 * 4])?;
/// let sway = Clip::strip(&texture, 4, 0.1)?.with_direction(Direction::PingPong);
/// assert_eq!(sway.sequence().collect::<Vec<_>>(), [0, 1, 2, 3, 2, 1]);
/// assert_eq!(sway.frame_at(0.45), 2);
/// # Ok::<(), sward::SpriteError>(())
/// ```
#[doc(alias = "animation", alias = "flipbook")]
#[derive(Clone)]
pub struct Clip(Arc<Timeline>);

/// The frames as given, and one cycle of them laid out in playing order as *steps*, so that a time maps
/// to a step in the same way for every direction.
///
/// ```text
/// frames   [ a ][  b  ][ c ]               played as a ping-pong
/// steps    [ a ][  b  ][ c ][  b  ]
///          0                      period
/// ```
#[derive(Clone)]
struct Timeline {
    name: String,
    texture: Texture,
    frames: Vec<Frame>,
    direction: Direction,
    /// How many times it plays, or zero to loop. Each way of a ping-pong counts as one.
    passes: u32,
    /// Whether it plays one whole cycle, so that `passes` follows the direction.
    is_once: bool,
    blend: Blend,
    material: Option<Material>,
    // The fields below are derived from those above, by `work_out`.
    steps: Vec<Step>,
    period: u64,
    /// The length of every step if they are all alike, which saves a search. Else zero.
    beat: u64,
    /// `None` for a loop.
    finish: Option<Finish>,
    reach: f32,
}

/// The step that a clip stays on, and when that starts and would end.
#[derive(Clone, Copy, Debug)]
struct Finish {
    step: usize,
    start: u64,
    end: u64,
}

/// One entry of a cycle, in the form that an instance wants.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub rect: [u16; 4],
    pub pivot: [f32; 2],
    /// When it ends, in clock units from the start of the cycle.
    pub end: u64,
    /// An index into the frames.
    pub frame: u32,
}

impl Clip {
    /// The most frames in a clip or a sheet: 65,536.
    pub const MAX_FRAMES: usize = limits::FRAMES;

    /// A loop of `frames`.
    ///
    /// # Errors
    /// If there are none or too many, or one is outside the texture or has a bad duration.
    pub fn new(
        texture: &Texture,
        frames: impl IntoIterator<Item = Frame>,
    ) -> Result<Self, SpriteError> {
        let frames: Vec<_> = frames.into_iter().take(Self::MAX_FRAMES + 1).collect();
        if !(1..=Self::MAX_FRAMES).contains(&frames.len()) {
            return Err(SpriteError::FrameCount { found: frames.len() });
        }
        let (width, height) = (texture.width(), texture.height());
        for (frame, &Frame { rect, seconds, pivot, .. }) in frames.iter().enumerate() {
            if rect[0].saturating_add(rect[2]) > width || rect[1].saturating_add(rect[3]) > height {
                return Err(SpriteError::FrameOutside { frame, rect, width, height });
            }
            if !(seconds >= 0.0 && pivot.is_finite()) {
                return Err(SpriteError::FrameValue { frame });
            }
        }
        let timeline = Timeline {
            name: String::new(),
            texture: texture.clone(),
            frames,
            direction: Direction::Forward,
            passes: 0,
            is_once: false,
            blend: Blend::Alpha,
            material: None,
            steps: Vec::new(),
            period: 0,
            beat: 0,
            finish: None,
            reach: 0.0,
        };
        Ok(Self(Arc::new(timeline)).changed(|_| {}))
    }

    /// A loop over a texture that is `frames` equal frames side by side, of `seconds` each.
    ///
    /// # Errors
    /// If the width does not divide evenly, or as [`new`](Self::new).
    pub fn strip(texture: &Texture, frames: u32, seconds: f32) -> Result<Self, SpriteError> {
        if frames > 0 && !texture.width().is_multiple_of(frames) {
            return Err(SpriteError::UnevenStrip { width: texture.width(), frames });
        }
        let width = texture.width() / frames.max(1);
        Self::new(
            texture,
            (0..frames)
                .map(|index| Frame::new([index * width, 0, width, texture.height()], seconds)),
        )
    }

    /// Plays one cycle and stays on its last frame. A ping-pong goes there and back.
    #[must_use]
    pub fn once(self) -> Self {
        self.changed(|timeline| timeline.is_once = true)
    }

    /// Plays this many times and stays on the last frame, or with 0 loops for ever. As in Aseprite,
    /// each way of a ping-pong counts as one.
    #[must_use]
    pub fn with_repeat(self, times: u32) -> Self {
        self.changed(|timeline| (timeline.passes, timeline.is_once) = (times, false))
    }

    /// Sets the order of the frames.
    #[must_use]
    pub fn with_direction(self, direction: Direction) -> Self {
        self.changed(|timeline| timeline.direction = direction)
    }

    /// Sets how it is blended.
    #[must_use]
    pub fn with_blend(self, blend: Blend) -> Self {
        self.changed(|timeline| timeline.blend = blend)
    }

    /// Draws it with a shader of your own.
    #[must_use]
    pub fn with_material(self, material: &Material) -> Self {
        self.changed(|timeline| timeline.material = Some(material.clone()))
    }

    /// Sets every frame's pivot, as [`Frame::with_anchor`]. One that is not finite is ignored.
    #[must_use]
    pub fn with_anchor(self, anchor: impl Into<[f32; 2]>) -> Self {
        let anchor = point(anchor);
        self.changed(|timeline| {
            for frame in &mut timeline.frames {
                *frame = Some(frame.with_anchor(anchor))
                    .filter(|frame| frame.pivot.is_finite())
                    .unwrap_or(*frame);
            }
        })
    }

    /// Sets the name that saves know it by.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        self.changed(|timeline| timeline.name = name.into())
    }

    /// Its name, which is empty unless set.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What its frames are cut from.
    pub fn texture(&self) -> &Texture {
        &self.0.texture
    }

    /// How it is blended.
    pub fn blend(&self) -> Blend {
        self.0.blend
    }

    /// What it is drawn with, if it has one of its own.
    pub fn material(&self) -> Option<&Material> {
        self.0.material.as_ref()
    }

    /// Its frames as given, whatever the direction.
    pub fn frames(&self) -> &[Frame] {
        &self.0.frames
    }

    /// The indices into [`frames`](Self::frames) of one cycle.
    pub fn sequence(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.steps.iter().map(|step| step.frame as usize)
    }

    /// The seconds until it ends, or for a loop those of one cycle.
    pub fn duration(&self) -> f32 {
        clock::seconds(self.length())
    }

    /// The index into [`frames`](Self::frames) that shows `seconds` after the start. It costs at most
    /// O(log frames).
    pub fn frame_at(&self, seconds: impl Into<f64>) -> usize {
        self.step_at(clock::units(seconds)).frame as usize
    }

    /// Whether it has the same frames, texture and settings as `other`.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let (own, other) = (&*self.0, &*other.0);
        std::ptr::eq(own, other)
            || own.material == other.material
                && (&own.texture, own.direction, own.passes, own.blend, &own.name, &own.frames)
                    == (
                        &other.texture,
                        other.direction,
                        other.passes,
                        other.blend,
                        &other.name,
                        &other.frames,
                    )
    }

    /// One cycle, in playing order.
    pub(crate) fn steps(&self) -> &[Step] {
        &self.0.steps
    }

    /// The index of the step that it stays on, and when it reaches that, unless it loops.
    #[inline]
    pub(crate) fn rest(&self) -> Option<(usize, u64)> {
        self.0.finish.map(|finish| (finish.step, finish.start))
    }

    /// [`duration`](Self::duration) in clock units.
    pub(crate) fn length(&self) -> u64 {
        self.0.finish.map_or(self.0.period, |finish| finish.end)
    }

    /// The length of a cycle, if it loops.
    #[inline]
    pub(crate) fn loop_period(&self) -> Option<u64> {
        self.0.finish.is_none().then_some(self.0.period)
    }

    /// The furthest that any pixel lies from the pivot.
    pub(crate) fn reach(&self) -> f32 {
        self.0.reach
    }

    /// Its only step, if it has just one.
    #[inline]
    pub(crate) fn still(&self) -> Option<&Step> {
        if let [step] = self.0.steps.as_slice() { Some(step) } else { None }
    }

    /// What shows at `time`.
    #[inline]
    pub(crate) fn step_at(&self, time: u64) -> &Step {
        let timeline = &*self.0;
        if let Some(finish) = timeline.finish.filter(|finish| time >= finish.start) {
            return &timeline.steps[finish.step];
        }
        let time = time % timeline.period;
        let index = match time.checked_div(timeline.beat) {
            Some(index) => index as usize,
            None => timeline.steps.partition_point(|step| step.end <= time),
        };
        &timeline.steps[index]
    }

    fn changed(mut self, change: impl FnOnce(&mut Timeline)) -> Self {
        let timeline = Arc::make_mut(&mut self.0);
        change(timeline);
        timeline.work_out();
        self
    }
}

impl Timeline {
    /// Computes the derived fields.
    fn work_out(&mut self) {
        if self.is_once {
            self.passes = if self.direction.bounces() { 2 } else { 1 };
        }
        // Lay out one cycle. A frame lasts at least one clock unit, and is capped so that the sum cannot
        // overflow.
        let length = |frame: &Frame| clock::units(frame.seconds).clamp(1, FOREVER >> 4);
        self.steps = Vec::new();
        self.period = 0;
        self.reach = 0.0;
        for index in self.direction.cycle(self.frames.len()) {
            let frame = &self.frames[index];
            let pivot = frame.pivot - Vec2::from(frame.offset.map(|offset| offset as f32));
            let size = Vec2::new(frame.rect[2] as f32, frame.rect[3] as f32);
            self.reach = self.reach.max(pivot.abs().max((size - pivot).abs()).length());
            self.period += length(frame);
            let rect = frame.rect.map(|value| value as u16);
            self.steps.push(Step {
                rect,
                pivot: pivot.into(),
                end: self.period,
                frame: index as u32,
            });
        }
        self.reach += self.material.as_ref().map_or(0.0, Material::margin);
        let beat = length(&self.frames[0]);
        self.beat = if self.frames.iter().all(|frame| length(frame) == beat) { beat } else { 0 };
        // Find the step that it ends on. The passes of a ping-pong share the frame at which they turn.
        self.finish = (self.passes > 0).then(|| {
            let passes = u64::from(self.passes);
            let frames = self.frames.len() as u64;
            let cycle = self.steps.len() as u64;
            let last = if self.direction.bounces() && frames > 1 {
                passes * (frames - 1)
            } else {
                passes * frames - 1
            };
            let step = (last % cycle) as usize;
            let end =
                (last / cycle).saturating_mul(self.period).saturating_add(self.steps[step].end);
            Finish { step, start: end - length(&self.frames[self.steps[step].frame as usize]), end }
        });
    }
}

impl From<&Self> for Clip {
    fn from(clip: &Self) -> Self {
        clip.clone()
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Timeline { name, frames, direction, passes, blend, .. } = &*self.0;
        write!(
            f,
            "Clip({name:?}, {} frames, {direction:?}, repeat {passes}, {blend:?})",
            frames.len()
        )
    }
}
