//! The demos' text, zoom and figures, at any size and with any clock.

use crate::support::{font, font::Font, hud, times::Meter, zoom::Zoom};
use sward::{Command, DrawList, Vec2};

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
fn a_meter_forgets_a_slow_start_and_sees_through_a_coarse_clock() {
    let mut meter = Meter::default();
    meter.add(0.5);
    // Work of 10 µs, on a clock with steps of 100.
    (0..300).for_each(|tick| meter.add(if tick % 10 == 0 { 100e-6 } else { 0.0 }));
    assert!((meter.seconds().unwrap() - 10e-6).abs() < 1e-7);
}
