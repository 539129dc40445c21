//! Both draw paths against the CPU painter, in a real window: `cargo test --test display`. `.ci/browser.js` runs it
//! on WebGL 1 too.

#[path = "../../examples/shared"]
mod shared {
    #[allow(dead_code, reason = "the tests play only a part of it")]
    pub mod game;
    pub mod meadow;
    pub mod medley;
    pub mod support;
}
mod lifetimes;
mod pictures;
mod probes;
mod shaders;
mod targets;

use macroquad::prelude::*;
use shared::meadow;
use shared::support::{self, cli::Result, window};
use sward::prelude::*;
use {lifetimes::*, pictures::*, shaders::*, targets::*};

/// `.ci/browser.js` serves these files.
#[cfg(target_family = "wasm")]
async fn names_with_a_hash_are_fetched() {
    let mut assets =
        sward::Assets::new(sward::Fetched::new(|name| async move { load_file(&name).await }));
    for (name, expected) in [
        ("world.ldtk#Cave", "Cave"),
        ("map #2.tmx", "map #2"),
        ("world.ldtk#Attic", "no level called"),
    ] {
        let found = loop {
            match assets.request::<sward::Level>(name) {
                Ok(None) => next_frame().await,
                Ok(Some(level)) => break level.name().to_owned(),
                Err(error) => break error.to_string(),
            }
            assets.drain();
        };
        assert!(
            found == expected || name.ends_with("Attic") && found.contains(expected),
            "{found}"
        );
    }
}

async fn run() -> Result {
    let checks = [
        the_demo_matches_the_cpu_painter as fn(&mut Painter),
        random_edits_rollbacks_and_a_month_match_the_cpu_painter,
        a_second_painter_takes_over_a_list_and_only_changes_are_sent,
        every_sprite_of_a_large_batch_shows,
        textures_marks_and_blends_keep_their_order,
        a_frame_between_pixels_neither_bleeds_nor_distorts,
        tiles_have_no_seams_at_any_zoom,
        render_targets_and_viewports_are_obeyed,
        each_blend_gives_its_formula,
        a_clear_render_target_shows_as_what_was_painted_into_it,
        // A browser cannot tell such a viewport from none.
        #[cfg(not(target_family = "wasm"))]
        a_viewport_of_the_windows_logical_size_is_obeyed,
        a_texture_that_follows_a_released_one_is_not_black,
        many_painters_live_at_once,
        hooks_see_their_uniforms_textures_data_and_frame,
        a_bad_shader_gives_the_drivers_message_and_keeps_the_old_one,
        a_small_draw_call_capacity_loses_no_sprite,
    ];
    a_macroquad_material_is_not_used();
    let mut passed = 1;
    for instancing in [true, false] {
        let mut painter = Painter::new();
        painter.set_instancing(instancing);
        assert_eq!(painter.is_instancing(), instancing);
        for check in checks {
            next_frame().await;
            check(&mut painter);
            passed += 1;
        }
        an_imported_target_outlives_its_handle(&mut painter).await;
        passed += 1;
    }
    #[cfg(target_os = "linux")]
    if !std::env::args().any(|argument| argument == "--pictures-only") {
        level_changes_leave_no_texture_behind(&mut Painter::new());
        a_painter_frees_nothing_as_it_is_dropped_and_all_after_the_frame().await;
        thousands_of_batches_of_quads_take_few_buffers().await;
        passed += 3;
    }
    #[cfg(target_family = "wasm")]
    {
        names_with_a_hash_are_fetched().await;
        passed += 1;
    }
    support::report(&format!(
        "at a DPI scale of {}\n{passed} passed, 0 failed",
        screen_dpi_scale()
    ));
    Ok(())
}

fn main() {
    window::open("sward: display tests", run());
}
