//! What painters hold in the driver, and when they let it go.

use crate::probes::*;
use sward::prelude::*;
#[cfg(target_os = "linux")]
use {crate::shared::support::window, macroquad::prelude::*};

/// This can fail only where the driver uses names again, as Mesa does with `force_gl_names_reuse=true`.
pub fn a_texture_that_follows_a_released_one_is_not_black(painter: &mut Painter) {
    for red in [50, 100, 150, 200] {
        assert_close(shown(painter, &solid([red, 0, 0, 255]), Sprite::new()), [red, 0, 0]);
    }
}

pub fn many_painters_live_at_once(painter: &mut Painter) {
    let mut painters: Vec<_> = (0..40).map(|_| Painter::new()).collect();
    for other in &mut painters {
        other.set_instancing(painter.is_instancing());
        assert_close(shown(other, &solid([90, 0, 0, 255]), Sprite::new()), [90, 0, 0]);
    }
}

/// How many of GL's names pass a test such as `glIsTexture`.
#[cfg(target_os = "linux")]
fn count_of(test: &str) -> usize {
    // SAFETY: macroquad has loaded this library already, and this is the signature of each such function.
    let library = unsafe { libloading::Library::new("libGL.so.1") }.unwrap();
    let passes = unsafe { library.get::<extern "C" fn(u32) -> u8>(test) }.unwrap();
    (1..20_000).filter(|&name| passes(name) != 0).count()
}

/// So one that is dropped with the window makes no call into a context that has gone.
#[cfg(target_os = "linux")]
pub async fn a_painter_frees_nothing_as_it_is_dropped_and_all_after_the_frame() {
    next_frame().await;
    let counts = || ["glIsTexture", "glIsBuffer"].map(count_of);
    let (before, mut painter, clip) = (counts(), Painter::new(), solid([255; 4]));
    let mut list = DrawList::new();

    for _ in 0..3 {
        painter
            .paint(list.begin(screen()).sprite(&clip, 0.0, [0.0, 0.0], Sprite::new()), |()| {})
            .unwrap();
    }
    drop(painter);
    assert_eq!(counts(), [before[0] + 2, before[1] + 3]);
    next_frame().await;
    assert_eq!(counts(), before);
}

#[cfg(target_os = "linux")]
pub async fn thousands_of_batches_of_quads_take_few_buffers() {
    let (mut painter, mut list) = (Painter::new(), DrawList::new());
    painter.set_instancing(false);
    let (clips, before) =
        ([solid([200, 0, 0, 255]), solid([0, 200, 0, 255])], count_of("glIsBuffer"));
    list.begin(screen());
    for index in 0..2000 {
        let sprite = Sprite::new().with_scale([9.0, 9.0]).with_depth(-index as f32);
        list.sprite(
            &clips[index as usize % 2],
            0.0,
            [(index % 100 * 5) as f32, (index / 100 * 5) as f32],
            sprite,
        );
    }
    assert_eq!(list.commands().count(), 2000);
    assert_alike(&on_screen(&mut painter, &mut list, screen()), &mut list, screen(), 0.0);
    next_frame().await;
    assert!(count_of("glIsBuffer") < before + 100, "{before} became {}", count_of("glIsBuffer"));
}

#[cfg(target_os = "linux")]
pub fn level_changes_leave_no_texture_behind(painter: &mut Painter) {
    let mut game = new_game();
    let mut list = DrawList::new();
    let mut change_level = |times| {
        for _ in 0..times {
            game.next_level().unwrap();
            game.draw(&mut list, Bounds::centered([0.0, 0.0], [20.0, 20.0]), 1.0);
            window::paint(painter, &mut list, Bounds::centered([0.0, 0.0], [2000.0, 2000.0]))
                .unwrap();
            game.assets.drain();
        }
        (count_of("glIsTexture"), game.assets.stats().bytes)
    };
    let before = change_level(2);
    assert!(before.0 > 0);
    assert_eq!(change_level(1000), before);
}
