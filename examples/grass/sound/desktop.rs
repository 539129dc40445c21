//! Sound on Windows and macOS.

use super::Mixer;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use std::sync::{Arc, Mutex};

pub fn start(mixer: Arc<Mutex<Mixer>>) {
    // It plays until the program ends.
    std::mem::forget(open(mixer));
}

fn open(mixer: Arc<Mutex<Mixer>>) -> Option<cpal::Stream> {
    let device = cpal::default_host().default_output_device()?;
    let config = device.default_output_config().ok()?.config();
    let channels = usize::from(config.channels);
    let rate = config.sample_rate.0;
    let mut frames = Vec::new();
    let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
        frames.resize(samples.len() / channels, [0.0; 2]);
        Mixer::fill(&mixer, &mut frames, rate);
        samples.fill(0.0);
        for (speakers, frame) in samples.chunks_mut(channels).zip(&frames) {
            speakers.iter_mut().zip(frame).for_each(|(speaker, sample)| *speaker = *sample);
        }
    };
    let stream = device.build_output_stream(&config, fill, |_| {}, None).ok()?;
    stream.play().ok().map(|()| stream)
}
