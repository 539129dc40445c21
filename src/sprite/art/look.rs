//! How one sprite differs from its clip.

use super::{Clip, clip::Step};
use crate::clock::{self, FOREVER};
use crate::geom::point;

use glam::Vec2;

/// How one sprite differs from its clip. The default draws the clip as it is, at one world unit to
/// the pixel.
///
/// ```
/// let red_and_mirrored = sward::Sprite::new().with_tint([255, 80, 80, 255]).with_scale([-1.0, 1.0]);
/// ```
///
/// A field stores 8 bytes a row for each of these that any row uses: tint, flash and variant; scale;
/// rotation and lean; speed and phase; depth; data; height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// Red, green, blue and alpha, which multiply the texture's.
    pub tint: [u8; 4],
    /// How far its colour goes towards white before the tint, from 0 to 255: for a hit flash.
    pub flash: u8,
    /// World units per pixel. A negative one flips about the pivot.
    pub scale: Vec2,
    /// Radians about the pivot, from x towards y.
    pub rotation: f32,
    /// How far it shifts along x per unit of height above the pivot: for wind.
    pub lean: f32,
    /// How fast its clip plays. Zero, negative and NaN hold it still. In a field, the clip carries on
    /// from where it was when this changes.
    pub speed: f32,
    /// A head start in seconds, so that neighbours do not move in step. Only loops have one.
    pub phase: f32,
    /// Greater is farther back. `None` is `-y`, or `y` in a list [where that points up](crate::DrawList::with_y_up).
    pub depth: Option<f32>,
    /// Which of its state's [`clips`](crate::StateRules::clips) it shows, wrapping round.
    pub variant: u16,
    /// For the hooks of its [`Material`](crate::Material): the number of a palette, say.
    pub data: [u8; 3],
    /// How far up the screen from its position it is drawn, in world units: for a jump or an arc. It does not change depth. In a
    /// field, a change of height is interpolated as a move is. NaN and infinity count as zero.
    pub height: f32,
}

macro_rules! setters {
    ($($name:ident($field:ident: $type:ty) = $value:expr;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[inline]
        #[must_use]
        pub fn $name(self, $field: $type) -> Self {
            Self { $field: $value, ..self }
        }
    )*};
}

impl Sprite {
    /// The clip as it is.
    #[inline]
    pub const fn new() -> Self {
        Self {
            tint: [255; 4],
            flash: 0,
            scale: Vec2::ONE,
            rotation: 0.0,
            lean: 0.0,
            speed: 1.0,
            phase: 0.0,
            depth: None,
            variant: 0,
            data: [0; 3],
            height: 0.0,
        }
    }

    setters! {
        with_tint(tint: impl Into<[u8; 4]>) = tint.into();
        with_flash(flash: u8) = flash;
        with_scale(scale: impl Into<[f32; 2]>) = point(scale);
        with_rotation(rotation: f32) = rotation;
        with_lean(lean: f32) = lean;
        with_speed(speed: f32) = speed;
        with_phase(phase: f32) = phase;
        with_depth(depth: f32) = Some(depth);
        with_variant(variant: u16) = variant;
        with_data(data: [u8; 3]) = data;
        with_height(height: f32) = height;
    }

    /// Its height, if that is finite.
    #[inline(always)]
    pub(crate) fn lift(&self) -> f32 {
        if self.height.is_finite() { self.height } else { 0.0 }
    }

    /// The greatest factor by which its scale and lean can stretch its clip's reach.
    #[inline]
    pub(crate) fn max_scale(&self) -> f32 {
        let max_scale = self.scale.abs().max_element() * (1.0 + self.lean.abs());
        if max_scale.is_finite() { max_scale } else { 0.0 }
    }

    /// How its age maps to time in `clip`. `shift` is the clip time that it gained or lost while it had
    /// other speeds.
    #[inline]
    pub(crate) fn pace(&self, clip: &Clip, shift: i64) -> Pace {
        let phase = match clip.loop_period() {
            Some(period) if self.phase < 0.0 => period - clock::units(-self.phase) % period,
            Some(_) => clock::units(self.phase),
            None => 0,
        };
        Pace { speed: self.rate(), head_start: shift.saturating_add_unsigned(phase) }
    }

    /// Its speed, held within 0 to a million.
    #[inline]
    fn rate(&self) -> f32 {
        if self.speed > 0.0 { self.speed.min(1e6) } else { 0.0 }
    }

    /// The age at which it has played `clip` through, if it ever does.
    #[inline]
    pub(crate) fn age_at_end(&self, clip: &Clip, shift: i64) -> Option<u64> {
        let left = clip.length().saturating_add_signed(shift.saturating_neg());
        Some(self.pace(clip, 0).age_for(left)).filter(|&age| age < FOREVER)
    }

    /// How much of its clip it plays in `age`.
    #[inline]
    pub(crate) fn played_in(&self, age: u64) -> i64 {
        played(self.rate(), age)
    }
}

#[inline]
fn played(speed: f32, age: u64) -> i64 {
    if speed == 1.0 { age as i64 } else { (age as f64 * f64::from(speed)) as i64 }
}

impl Default for Sprite {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// Turns a sprite's age into time in its clip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub speed: f32,
    /// The time in its clip at the age of zero.
    pub head_start: i64,
}

impl Pace {
    /// The time in its clip at `age`. While that is negative, the clip has not started.
    #[inline]
    pub fn clip_time(self, age: u64) -> i64 {
        played(self.speed, age).saturating_add(self.head_start)
    }

    /// The step that shows at `age`.
    #[inline]
    pub fn step_at(self, clip: &Clip, age: u64) -> &Step {
        clip.still().unwrap_or_else(|| clip.step_at(self.clip_time(age).max(0) as u64))
    }

    /// The first age at which it has reached `clip_time`, unless that is never.
    #[inline]
    pub fn age_on_reaching(self, clip_time: u64) -> Option<u64> {
        let left = clip_time.saturating_add_signed(self.head_start.saturating_neg());
        if self.speed == 1.0 {
            return Some(left);
        }
        let age = self.age_for(left);
        (age < FOREVER).then(|| age + u64::from((played(self.speed, age) as u64) < left))
    }

    /// How long it takes to play this much of a clip.
    #[inline]
    pub fn age_for(self, clip_time: u64) -> u64 {
        ((clip_time as f64 / f64::from(self.speed)) as u64).min(FOREVER)
    }
}
