//! Sound: a small mixer, and a way out on each platform. With no device it is silent.

#[cfg(target_os = "linux")]
mod alsa;
#[cfg(any(windows, target_os = "macos"))]
mod desktop;
#[cfg(target_family = "wasm")]
mod web;

use crate::meadow::News;
use crate::support::{cli::Result, dice::Dice};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use sward::{Asset, Assets, Handle, Loader, Vec2};

const MAX_VOICES: usize = 12;
/// Nothing farther away is heard.
const EARSHOT: f32 = 260.0;

#[derive(Debug)]
struct Sound {
    samples: Vec<f32>,
    rate: u32,
}

impl Asset for Sound {
    fn load(name: &str, loader: &mut Loader) -> Result<Self> {
        let file = loader.read(name)?;
        let reader = hound::WavReader::new(file.as_slice())?;
        let spec = reader.spec();
        let first_channel = reader.into_samples::<i16>().step_by(spec.channels.into());
        let samples =
            first_channel.map(|sample| Ok(f32::from(sample?) / 32_768.0)).collect::<Result<_>>()?;
        Ok(Self { samples, rate: spec.sample_rate })
    }

    fn bytes(&self) -> usize {
        self.samples.len() * 4
    }
}

#[derive(Debug)]
struct Voice {
    sound: Handle<Sound>,
    /// In samples of the sound.
    position: f32,
    pitch: f32,
    gains: [f32; 2],
}

#[derive(Debug)]
pub struct Mixer {
    voices: Vec<Voice>,
}

impl Mixer {
    fn lock(mixer: &Mutex<Self>) -> MutexGuard<'_, Self> {
        mixer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the next stereo frames, at `rate` a second.
    pub fn fill(mixer: &Mutex<Self>, frames: &mut [[f32; 2]], rate: u32) {
        frames.fill([0.0; 2]);
        Self::lock(mixer).voices.retain_mut(|voice| {
            let step = voice.pitch * voice.sound.rate as f32 / rate as f32;
            for frame in frames.iter_mut() {
                let index = voice.position as usize;
                let Some(&[this, next]) = voice.sound.samples.get(index..index + 2) else {
                    return false;
                };
                let sample = this + (next - this) * voice.position.fract();
                *frame = [0, 1].map(|side| frame[side] + sample * voice.gains[side]);
                voice.position += step;
            }
            true
        });
        // Bends loud peaks instead of clipping them.
        frames
            .as_flattened_mut()
            .iter_mut()
            .for_each(|sample| *sample /= (1.0 + *sample * *sample).sqrt());
    }
}

pub struct Sounds {
    pub muted: bool,
    mixer: Arc<Mutex<Mixer>>,
    /// Rustle, cut and fire, each with the ticks until it may sound again.
    kinds: [(Handle<Sound>, u8); 3],
    dice: Dice,
}

impl Sounds {
    pub fn new(assets: &mut Assets) -> Result<Self> {
        let kinds = [
            (assets.get("rustle.wav")?, 0),
            (assets.get("cut.wav")?, 0),
            (assets.get("fire.wav")?, 0),
        ];
        let mixer = Arc::new(Mutex::new(Mixer { voices: Vec::with_capacity(MAX_VOICES) }));
        #[cfg(target_os = "linux")]
        alsa::start(mixer.clone());
        #[cfg(any(windows, target_os = "macos"))]
        desktop::start(mixer.clone());
        #[cfg(target_family = "wasm")]
        web::start(mixer.clone());
        Ok(Self { muted: false, mixer, kinds, dice: Dice(0) })
    }

    /// Plays the nearest of each kind of thing that has just happened.
    pub fn hear(&mut self, news: &News, listener: Vec2) {
        let nearest = |places: &mut dyn Iterator<Item = Vec2>| {
            places
                .map(|at| at - listener)
                .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        };
        let heard = [
            (nearest(&mut news.rustled.iter().copied()), 0.3, 6),
            (nearest(&mut news.cut.iter().copied()), 0.7, 2),
            (nearest(&mut news.lit.iter().map(|lit| lit.0)), 0.45, 9),
        ];
        for ((sound, wait), (offset, volume, pause)) in self.kinds.iter_mut().zip(heard) {
            *wait = wait.saturating_sub(1);
            let Some(offset) =
                offset.filter(|offset| offset.length() < EARSHOT && *wait == 0 && !self.muted)
            else {
                continue;
            };
            let nearness = 1.0 - offset.length() / EARSHOT;
            let pan = offset.x / EARSHOT;
            let gains = [1.0 - pan, 1.0 + pan].map(|side| side * volume * nearness.powi(3));
            let voices = &mut Mixer::lock(&self.mixer).voices;
            if voices.len() == MAX_VOICES {
                voices.remove(0);
            }
            voices.push(Voice {
                sound: sound.clone(),
                position: 0.0,
                pitch: self.dice.between(0.85, 1.2),
                gains,
            });
            // A faint sound does not hold back a near one.
            *wait = if nearness > 0.8 { pause } else { pause / 2 };
        }
    }
}
