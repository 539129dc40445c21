//! The demo's side of `web/page.js`.

use crate::sound::Mixer;
use crate::support::cli::RunFlags;
use std::sync::{Arc, Mutex, OnceLock};

const FRAMES: usize = 1024;

static MIXER: OnceLock<Arc<Mutex<Mixer>>> = OnceLock::new();
static SAMPLES: Mutex<[[f32; 2]; FRAMES]> = Mutex::new([[0.0; 2]; FRAMES]);

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// The page's `?ticks=`, or zero.
    safe fn grass_tour_ticks() -> u32;
}

pub fn adjust(flags: &mut RunFlags) {
    flags.ticks = Some(grass_tour_ticks().into()).filter(|&ticks| ticks > 0);
    flags.json = true;
}

pub fn start_sound(mixer: Arc<Mutex<Mixer>>) {
    MIXER.get_or_init(|| mixer);
}

/// The next 1,024 stereo frames, for the page's audio callback.
#[unsafe(no_mangle)]
extern "C" fn grass_mix(rate: u32) -> *const [f32; 2] {
    let mut samples = SAMPLES.lock().expect("there is one thread");
    if let Some(mixer) = MIXER.get() {
        Mixer::fill(mixer, &mut *samples, rate);
    }
    samples.as_ptr()
}
