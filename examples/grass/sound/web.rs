//! The sound's side of `web/page.js`.

use super::Mixer;
use std::sync::{Arc, Mutex, OnceLock};

const FRAMES: usize = 1024;

static MIXER: OnceLock<Arc<Mutex<Mixer>>> = OnceLock::new();
static SAMPLES: Mutex<[[f32; 2]; FRAMES]> = Mutex::new([[0.0; 2]; FRAMES]);

pub fn start(mixer: Arc<Mutex<Mixer>>) {
    MIXER.get_or_init(|| mixer);
}

/// The next 1,024 stereo frames, for the page's audio callback.
#[unsafe(no_mangle)]
extern "C" fn mix_sound(rate: u32) -> *const [f32; 2] {
    let mut samples = SAMPLES.lock().expect("there is one thread");
    if let Some(mixer) = MIXER.get() {
        Mixer::fill(mixer, &mut *samples, rate);
    }
    samples.as_ptr()
}
