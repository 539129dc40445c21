//! Sound on Linux. ALSA is loaded at run time, so building needs no development package.

use super::Mixer;
use libloading::Library;
use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const RATE: u32 = 44_100;
const FRAMES: usize = 512;
const PLAYBACK: c_int = 0;
const SIGNED_16_LITTLE_ENDIAN: c_int = 2;
const INTERLEAVED: c_int = 3;
const LATENCY_MICROSECONDS: c_uint = 60_000;

type Device = *mut c_void;

pub fn start(mixer: Arc<Mutex<Mixer>>) {
    // SAFETY: the signatures are those of alsa/pcm.h, and only this thread uses the device.
    std::thread::spawn(move || unsafe { play(&mixer) });
}

/// Returns when there is no library or no device, or the device has gone.
unsafe fn play(mixer: &Mutex<Mixer>) -> Option<()> {
    // It takes none of the arguments that it is given, which the C calling convention allows.
    extern "C" fn keep_quiet() {}

    unsafe {
        let alsa: &Library = Box::leak(Box::new(Library::new("libasound.so.2").ok()?));
        let on_error = alsa
            .get::<unsafe extern "C" fn(extern "C" fn()) -> c_int>("snd_lib_error_set_handler")
            .ok()?;
        let open = alsa
            .get::<unsafe extern "C" fn(*mut Device, *const c_char, c_int, c_int) -> c_int>(
                "snd_pcm_open",
            )
            .ok()?;
        let configure = alsa
            .get::<unsafe extern "C" fn(Device, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int>("snd_pcm_set_params")
            .ok()?;
        let write = alsa
            .get::<unsafe extern "C" fn(Device, *const c_void, c_ulong) -> c_long>("snd_pcm_writei")
            .ok()?;
        let recover = alsa
            .get::<unsafe extern "C" fn(Device, c_int, c_int) -> c_int>("snd_pcm_recover")
            .ok()?;

        on_error(keep_quiet);
        let mut device = std::ptr::null_mut();
        (open(&raw mut device, c"default".as_ptr(), PLAYBACK, 0) >= 0).then_some(())?;
        (configure(device, SIGNED_16_LITTLE_ENDIAN, INTERLEAVED, 2, RATE, 1, LATENCY_MICROSECONDS)
            >= 0)
            .then_some(())?;

        let mut frames = [[0.0; 2]; FRAMES];
        let mut instant_writes = 0_u32;
        loop {
            Mixer::fill(mixer, &mut frames, RATE);
            let samples =
                frames.map(|frame| frame.map(|sample| ((sample * 32_767.0) as i16).to_le()));
            let start = Instant::now();
            let written = write(device, samples.as_ptr().cast(), FRAMES as c_ulong);
            (written >= 0 || recover(device, written as c_int, 1) >= 0).then_some(())?;
            // A null device never waits, so wait for it.
            instant_writes = if start.elapsed() < Duration::from_millis(1) {
                instant_writes.saturating_add(1)
            } else {
                0
            };
            if instant_writes > 32 {
                std::thread::sleep(Duration::from_secs_f32(FRAMES as f32 / RATE as f32));
            }
        }
    }
}
