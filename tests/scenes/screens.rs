//! The demos' text, zoom and figures, at any size and with any clock.

use crate::support::{
    font, font::Font, hud, hud::Panels, times::Meter, touch::TouchPad, zoom::Zoom,
};
use crate::{grass_hud, horde};
use macroquad::input::KeyCode;
use sward::{Bounds, Command, DrawList, Vec2};

const KEYS: &str =
    "[WASD] walk  [F]/[right click] fire  hold [R] rewind  [K] save  [J] load  [M] mute";

#[test]
fn wrapping_loses_nothing_and_keeps_a_key_with_its_meaning() {
    let bare = |text: &str| text.replace([' ', '\n'], "");
    for text in [KEYS, "cannot read /a/very/long/path/with/no/spaces/é.save: it is cut off"] {
        for columns in 1..90 {
            let wrapped = font::wrap(text, columns);
            assert_eq!(bare(&wrapped), bare(text));
            let width = |line: &str| line.replace(['[', ']'], "").chars().count();
            assert!(wrapped.lines().all(|line| width(line) <= columns), "{wrapped}");
        }
    }
    let lines =
        "[WASD] walk\n[F]/[right click] fire\nhold [R] rewind  [K] save\n[J] load  [M] mute\n";
    assert_eq!(font::wrap(KEYS, 24), lines);
}

#[test]
fn the_key_bar_is_whole_in_a_window_of_any_width() {
    let (font, mut list) = (Font::new(), DrawList::new());
    let glyphs = format!("{KEYS} [Esc] quit").replace([' ', '[', ']'], "").len();
    for width in (140..1400).step_by(35) {
        let screen = hud::screen(Vec2::new(width as f32, 600.0), false);
        hud::key_bar(&font, list.begin(screen), screen, KEYS);
        let mut count = 0;
        for command in list.commands() {
            let Command::Batch(batch) = command else { continue };
            let mut corners = batch.instances.iter().flat_map(|instance| instance.corners());
            assert!(corners.all(|corner| screen.contains(corner)), "at {width}");
            count += batch.instances.len();
        }
        assert_eq!(count, glyphs + 1, "each glyph and the panel, at {width}");
    }
}

#[test]
fn a_small_scroll_is_a_small_zoom_and_a_key_goes_to_the_next_stop() {
    let mut zoom = Zoom::new(&[1.0, 2.0, 8.0], 2.0);
    for (steps, notches, expected) in [
        (0, 0.5, 4.0),
        (-1, 0.0, 2.0),
        (0, -1.0, 1.0),
        (0, 0.01, 1.007),
        (1, 0.0, 2.0),
        (3, 9.0, 8.0),
    ] {
        zoom.change(steps, notches);
        assert!((zoom.get() - expected).abs() < 1e-3, "{} for {expected}", zoom.get());
    }
}

#[test]
fn a_meter_shows_neither_a_slow_start_nor_a_stall_through_a_coarse_clock() {
    let mut meter = Meter::for_clock(true);
    // Work of 10 µs, on a clock with steps of 100. It is five times as slow for its first second.
    for tick in 0..900 {
        let steps = if tick < 60 { 2 } else { 10 };
        meter.add(if tick == 500 { 0.5 } else { f64::from(tick % steps == 0) * 100e-6 });
        assert!(
            meter.seconds().map_or(tick < 240, |seconds| (seconds - 10e-6).abs() < 1e-7),
            "{tick}"
        );
    }
    assert_eq!([meter.text(1e6, 0), Meter::default().text(1e6, 0)], ["10", "-"]);
}

/// The panels and buttons that are drawn on a screen, which must all be on it and apart.
fn assert_tidy(list: &mut DrawList, screen: Bounds) -> usize {
    let mut areas = vec![hud::hero_on(screen)];
    for command in list.commands() {
        let Command::Batch(batch) = command else { continue };
        let panels = batch
            .instances
            .iter()
            .filter(|own| own.tint == font::PANEL || own.tint == [110, 90, 30, 220]);
        areas.extend(
            panels.map(|own| Bounds::new(own.corners()[0], own.corners()[2]).expand(-0.01)),
        );
    }
    for (index, &area) in areas.iter().enumerate() {
        assert!(
            screen.contains(area.min) && screen.contains(area.max),
            "{area:?} is off {screen:?}"
        );
        assert!(
            areas[..index].iter().all(|&other| !hud::overlap(area, other)),
            "{area:?} covers another on {screen:?}"
        );
    }
    areas.len() - 1
}

#[test]
fn nothing_overlaps_and_the_counters_show_on_any_screen() {
    let (font, mut list, meadow) = (Font::new(), DrawList::new(), crate::new_game(1, 100));
    let level = horde::art::embedded().get(horde::art::LEVEL).unwrap();
    let horde = horde::new(&level, 10, 1, true).unwrap();
    let sizes =
        [[844, 340], [667, 320], [320, 520], [660, 700], [1366, 600], [390, 720], [1280, 720]];
    for (size, is_touch) in sizes.into_iter().flat_map(|size| [(size, true), (size, false)]) {
        // The page's top bar takes 36 pixels.
        let screen = hud::screen(Vec2::new(size[0] as f32, size[1] as f32 - 36.0), is_touch);
        let controls = |panels: &mut Panels, buttons, keys| {
            let mut pad = TouchPad::new(buttons);
            pad.begin_frame(screen);
            let mut spots = (0..1000).map(|step| {
                screen.max - Vec2::new(3.0 + (step % 50 * 8) as f32, 3.0 + (step / 50 * 8) as f32)
            });
            _ = spots.any(|at| (pad.press(0, at), pad.release(0)).0 == Some(KeyCode::Unknown));
            pad.begin_frame(screen);
            if is_touch { pad.draw(panels) } else { panels.add_keys(keys) }
        };
        let panels = &mut Panels::begin(&font, &mut list, screen);
        controls(panels, grass_hud::BUTTONS, grass_hud::KEYS);
        assert!(grass_hud::add_figures(panels, &meadow, &Default::default()).is_some(), "{size:?}");
        assert!(panels.add(Vec2::ZERO, "paused").is_some(), "{size:?}");
        grass_hud::add_legend(panels);
        assert!(assert_tidy(&mut list, screen) >= if is_touch { 16 } else { 3 });

        let panels = &mut Panels::begin(&font, &mut list, screen);
        controls(panels, horde::hud::BUTTONS, horde::hud::KEYS);
        assert!(
            horde::hud::add(panels, &horde, &Default::default(), 1.0, Some(horde::hud::LAST_WORDS))
                .is_some()
        );
        assert_eq!(assert_tidy(&mut list, screen), if is_touch { 8 } else { 4 }, "{size:?}");
    }
}

#[test]
fn a_second_finger_does_not_stop_a_walk() {
    let (mut pad, screen) =
        (TouchPad::new(grass_hud::BUTTONS), Bounds::new([0.0, 0.0], [200.0, 360.0]));
    pad.begin_frame(screen);
    pad.press(0, Vec2::new(40.0, 200.0));
    pad.drag(0, Vec2::new(55.0, 200.0));
    // The first is just left of the buttons, and the second far from all of them.
    for (at, key) in [([102.0, 345.0], Some(KeyCode::F)), ([150.0, 60.0], None)] {
        assert_eq!((pad.press(1, at.into()), pad.steering()), (key, Vec2::X));
        assert_eq!((pad.release(1), pad.steering()), (None, Vec2::X));
    }
}
