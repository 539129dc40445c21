//! Sounds, all of them filtered noise.

use crate::dice::Dice;
use std::path::Path;

const RATE: u32 = 22_050;

/// Noise between two cut-offs, each given as the share of a change that one sample follows.
struct Band {
    dice: Dice,
    fast: f32,
    slow: f32,
}

impl Band {
    fn next(&mut self, low: f32, high: f32) -> f32 {
        self.fast += (self.dice.between(-1.0, 1.0) - self.fast) * high;
        self.slow += (self.fast - self.slow) * low;
        self.fast - self.slow
    }
}

/// Rises until `peak` and then dies away, over a time from 0 to 1.
fn swell(time: f32, peak: f32) -> f32 {
    let fall = (1.0 - time) / (1.0 - peak);
    (time / peak).min(fall * fall)
}

pub fn write_all(folder: &Path) -> hound::Result<()> {
    let mut grain = 0.0;
    write(&folder.join("rustle.wav"), 0.26, |band, time| {
        grain = if band.dice.below(160) == 0 { band.dice.between(0.3, 1.0) } else { grain * 0.996 };
        band.next(0.3, 0.6) * swell(time, 0.2) * (0.3 + grain)
    })?;
    write(&folder.join("cut.wav"), 0.22, |band, time| {
        band.next(0.1 + 0.6 * time, 0.25 + 0.7 * time) * swell(time, 0.3)
    })?;
    let mut crack = 0.0;
    write(&folder.join("fire.wav"), 0.7, |band, time| {
        crack =
            if band.dice.below(1100) == 0 { band.dice.between(0.2, 0.7) } else { crack * 0.975 };
        (band.next(0.008, 0.05) * 1.6 + crack * band.dice.between(-1.0, 1.0)) * swell(time, 0.12)
    })
}

fn write(
    path: &Path,
    seconds: f32,
    mut sample: impl FnMut(&mut Band, f32) -> f32,
) -> hound::Result<()> {
    let count = (seconds * RATE as f32) as u32;
    let mut band = Band { dice: Dice(5), fast: 0.0, slow: 0.0 };
    let samples: Vec<_> =
        (0..count).map(|index| sample(&mut band, index as f32 / count as f32)).collect();
    let peak = samples.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(path, spec)?;
    samples.iter().try_for_each(|sample| writer.write_sample((sample / peak * 26_000.0) as i16))?;
    writer.finalize()
}
