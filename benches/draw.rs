//! The CPU time to order and submit sprites through macroquad: `cargo bench --bench draw`.
//! It needs a display.
//!
//! On Linux the drawing is inside a conditional render that fails, and the clock is this thread's CPU
//! time, so a software rasteriser does not hide the difference. Elsewhere it is wall time.

#[path = "../examples/shared/support/mod.rs"]
mod support;
mod shared {
    pub mod harness;
}

use harness::{Contestant, Options, Scene, contestant, scene};
use macroquad::prelude::*;
use shared::harness;
use support::{cli, dice::Dice, window};
use sward::prelude::*;

const SCENES: &[Scene] = &[
    scene("draw", "order and submit sprites that are all in view", 2, |rows| {
        contestants(rows, false)
    }),
    scene("draw-moving", "the same, with every sprite moving", 2, |rows| contestants(rows, true)),
];
const SIDE: u32 = 8;

table! { struct Mote { velocity: Vec2 } enum Air { Afloat } }

#[derive(Clone, Copy)]
struct Plain {
    position: Vec2,
    velocity: Vec2,
    frame: u16,
}

/// On whole pixels, so that both ways of drawing give the very same picture.
fn input(rows: usize) -> Vec<Plain> {
    let mut dice = Dice(1);
    let plain = |_| Plain {
        position: dice.point(Vec2::splat(20.0), window::size() - 20.0).round(),
        velocity: dice.point(Vec2::splat(-4.0), Vec2::splat(4.0)).round(),
        frame: dice.below(4) as u16,
    };
    (0..rows).map(plain).collect()
}

fn pixels() -> Vec<u8> {
    (0..4 * SIDE * SIDE)
        .flat_map(|index| [(index * 37) as u8, (index * 11) as u8, (index % 32 * 8) as u8, 255])
        .collect()
}

/// `draw` is told which way the sprites move in this frame, if they do.
fn timed(name: &str, moving: bool, mut draw: impl FnMut(Option<f32>) + 'static) -> Contestant {
    let mut frames = 0;
    let frame: Box<dyn FnMut(bool) -> bool> = Box::new(move |advance| {
        frames += usize::from(advance);
        draw((moving && advance).then_some(if frames / 3 % 2 == 0 { 1.0 } else { -1.0 }));
        // SAFETY: nothing else holds macroquad's context.
        unsafe { get_internal_gl().flush() };
        frames > 0
    });
    contestant(
        name,
        frame,
        |frame| _ = platform::without_rasterising(|| frame(true)),
        |frame| {
            clear_background(BLACK);
            let has_run = frame(false);
            support::hash(
                window::screenshot()
                    .pixels
                    .into_iter()
                    .map(|pixel| u32::from_le_bytes(pixel).into()),
            ) * u64::from(has_run)
        },
    )
}

fn sward(name: &str, rows: usize, moving: bool, instancing: bool) -> Contestant {
    let texture = Texture::new(4 * SIDE, SIDE, pixels()).expect("the sizes fit");
    let clip = |frame| {
        Clip::new(&texture, [Frame::new([frame * SIDE, 0, SIDE, SIDE], 1.0)]).expect("it is inside")
    };
    let mut field = Field::new(32.0);
    let mut painter = Painter::new();
    let mut list = DrawList::new();
    painter.set_instancing(instancing);
    field.rules(Air::Afloat).clips((0..4).map(clip));
    let row = |plain: Plain| {
        (
            Body::at(plain.position).with_sprite(Sprite::new().with_variant(plain.frame)),
            Mote { velocity: plain.velocity },
        )
    };
    field.spawn_many(Air::Afloat, input(rows).into_iter().map(row));
    timed(name, moving, move |direction| {
        if let Some(direction) = direction {
            field.select(..).integrate(Mote::velocity, direction);
        }
        field.step(1.0 / 60.0);
        painter
            .paint(list.begin(painter.view()).add(&field), |()| {})
            .expect("the texture is small");
    })
}

fn macroquad(name: &str, rows: usize, moving: bool, sorts: bool) -> Contestant {
    let texture = Texture2D::from_rgba8(4 * SIDE as u16, SIDE as u16, &pixels());
    texture.set_filter(FilterMode::Nearest);
    let mut sprites = input(rows);
    let mut order = Vec::<u64>::new();
    timed(name, moving, move |direction| {
        if let Some(direction) = direction {
            sprites.iter_mut().for_each(|sprite| sprite.position += sprite.velocity * direction);
        }
        if sorts || order.is_empty() {
            order.clear();
            order.extend((0..).zip(&sprites).map(|(index, sprite): (u64, _)| {
                u64::from(sprite.position.y.to_bits()) << 32 | index
            }));
            order.sort_unstable();
        }
        for sprite in order.iter().map(|&key| sprites[key as u32 as usize]) {
            let side = SIDE as f32;
            let at = sprite.position;
            let params = DrawTextureParams {
                source: Some(Rect::new(f32::from(sprite.frame) * side, 0.0, side, side)),
                ..Default::default()
            };
            draw_texture_ex(&texture, at.x - side / 2.0, at.y - side, WHITE, params);
        }
    })
}

fn contestants(rows: usize, moving: bool) -> Vec<Contestant> {
    let mut all = vec![
        sward("sward", rows, moving, true),
        sward("sward-quads", rows, moving, false),
        macroquad("macroquad", rows, moving, true),
    ];
    all.extend((!moving).then(|| macroquad("macroquad-presorted", rows, moving, false)));
    all
}

#[cfg(target_os = "linux")]
mod platform {
    use libloading::Library;
    use std::ffi::{c_int, c_long};
    use std::sync::LazyLock;

    const SAMPLES_PASSED: u32 = 0x8914;
    const QUERY_WAIT: u32 = 0x8E13;
    const THREAD_CPU_TIME: c_int = 3;

    fn function<F: Copy>(name: &str) -> F {
        // SAFETY: macroquad has loaded this library already, and each caller names the true signature.
        static GL: LazyLock<Library> =
            LazyLock::new(|| unsafe { Library::new("libGL.so.1") }.expect("there is a window"));
        *unsafe { GL.get::<F>(name) }.expect("it is in OpenGL 3")
    }

    pub fn without_rasterising<T>(draw: impl FnOnce() -> T) -> T {
        static CALLS: LazyLock<(u32, extern "C" fn(u32, u32), extern "C" fn())> =
            LazyLock::new(|| {
                let mut query = 0;
                function::<extern "C" fn(c_int, &mut u32)>("glGenQueries")(1, &mut query);
                function::<extern "C" fn(u32, u32)>("glBeginQuery")(SAMPLES_PASSED, query);
                function::<extern "C" fn(u32)>("glEndQuery")(SAMPLES_PASSED);
                (query, function("glBeginConditionalRender"), function("glEndConditionalRender"))
            });
        let (empty_query, begin, end) = *CALLS;
        begin(empty_query, QUERY_WAIT);
        let result = draw();
        end();
        result
    }

    pub fn clock() -> f64 {
        unsafe extern "C" {
            safe fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
        }
        let mut time = [0; 2];
        clock_gettime(THREAD_CPU_TIME, &mut time);
        time[0] as f64 + time[1] as f64 / 1e9
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub use crate::support::times::now as clock;

    pub fn without_rasterising<T>(draw: impl FnOnce() -> T) -> T {
        draw()
    }
}

fn main() {
    let options = cli::or_exit(Options::parse(SCENES));
    window::open("sward: draw", async move {
        // The largest draw calls that 16-bit indices allow, which is macroquad at its best.
        macroquad::window::gl_set_drawcall_buffer_capacity(65_532, 98_298);
        next_frame().await;
        harness::run(SCENES, &options, platform::clock)
    });
}
