//! Gusts that lean sprites. `kept/sprite.glsl` and `kept/sprite.wgsl` have the same formula.

use glam::{DVec2, Vec2};

/// The turns of each wave across and down the length of a gust: the gusts themselves, the bands that they blow in, and a flutter.
const WAVES: [[f32; 2]; 3] = [[1.0, 0.5], [-0.23, 0.58], [6.4, 4.9]];

/// Gusts that travel across the land and lean each sprite about its pivot: see [`Style::in_wind`](crate::Style::in_wind).
///
/// ```
/// let wind = sward::Wind::new(0.7).with_gusts(200.0, 60.0).at(12.5);
/// assert!(wind.lean([30.0, 40.0]).abs() <= 0.7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    strength: f32,
    /// One over the length of a gust. It is negative for a wind from the right.
    frequency: f32,
    speed: f32,
    seconds: f64,
    /// How far each of the three waves has travelled, from 0 to 1. They are worked out as `f64`s, so that the gusts are as smooth
    /// after a month as after a second.
    phases: [f32; 3],
}

impl Wind {
    /// A wind whose strongest gusts add `strength` to a sprite's [lean](crate::Sprite::lean). If that is negative, it blows to the
    /// left. NaN and infinity count as zero. The gusts are 300 world units apart, and travel 90 a second. They come in bands, so one
    /// spot can have a lull of ten seconds or more.
    pub fn new(strength: f32) -> Self {
        let strength = if strength.is_finite() { strength } else { 0.0 };
        Self { strength, frequency: 0.0, speed: 0.0, seconds: 0.0, phases: [0.0; 3] }
            .with_gusts(300.0, 90.0)
    }

    /// Makes the gusts `length` apart and travel at `speed`, in world units. It is ignored unless both are finite, and the length is
    /// positive.
    #[must_use]
    pub fn with_gusts(self, length: f32, speed: f32) -> Self {
        if !(length.is_normal() && length > 0.0 && speed.is_finite()) {
            return self;
        }
        Self { frequency: length.recip().copysign(self.strength), speed, ..self }.at(self.seconds)
    }

    /// The same wind, this many seconds after it began to blow. NaN and infinity count as zero.
    #[must_use]
    pub fn at(self, seconds: impl Into<f64>) -> Self {
        let seconds = Some(seconds.into()).filter(|seconds| seconds.is_finite()).unwrap_or(0.0);
        let gusts = seconds * f64::from(self.speed) * f64::from(self.frequency.abs());
        let phases =
            [-1.0, 1.0 / 6.0, -14.0 / 3.0].map(|rate| (gusts * rate).rem_euclid(1.0) as f32);
        Self { seconds, phases, ..self }
    }

    /// How far it leans a sprite at `position`, whose y counts down the screen. A list adds the field's [origin](crate::Field::origin) to
    /// each position, so a shift of that does not move the gusts.
    // It has no branch, sine or `floor`, so that a loop of calls runs as vectors on any processor.
    #[inline(always)]
    pub fn lean(&self, position: impl Into<[f32; 2]>) -> f32 {
        // Adding this leaves no bits for a fraction.
        const ROUNDER: f32 = 12_582_912.0;
        let swell = |turns: f32| {
            let slope = 1.0 - 2.0 * (turns - (turns + ROUNDER - ROUNDER)).abs().min(0.5);
            slope * slope * (3.0 - 2.0 * slope)
        };
        let Vec2 { x, y } =
            Vec2::from(position.into()) * Vec2::new(self.frequency, self.frequency.abs());
        let wave =
            |index: usize| swell(WAVES[index][0] * x + WAVES[index][1] * y + self.phases[index]);
        let gust = wave(0) * wave(1);
        self.strength * (gust * gust * (0.73 + 0.32 * wave(2)) - 0.05)
    }

    /// The same gusts, for positions that are counted from `origin`.
    pub(crate) fn seen_from(mut self, origin: DVec2) -> Self {
        let [x, y] =
            [origin.x * f64::from(self.frequency), origin.y * f64::from(self.frequency.abs())];
        for (phase, [across, down]) in self.phases.iter_mut().zip(WAVES) {
            *phase = (f64::from(*phase) + f64::from(across) * x + f64::from(down) * y)
                .rem_euclid(1.0) as f32;
        }
        self
    }

    pub(crate) fn strength(&self) -> f32 {
        self.strength
    }

    /// What a shader needs: the frequency, and the phases with the strength.
    pub(crate) fn uniforms(&self) -> (f32, [f32; 4]) {
        let [front, band, flutter] = self.phases;
        (self.frequency, [front, band, flutter, self.strength])
    }
}

/// No wind.
impl Default for Wind {
    fn default() -> Self {
        Self { strength: 0.0, frequency: 1.0 / 300.0, speed: 90.0, seconds: 0.0, phases: [0.0; 3] }
    }
}
