//! Glyphs as rows: `cargo run --release --example text`. Space starts again.
//!
//! Each line is a range of rows, so wrapping and centring are bulk moves. The typewriter, the wave
//! and the fade are states.

mod shared {
    pub mod support;
}

use macroquad::prelude::*;
use shared::support;
use support::cli::{self, Result, RunFlags};
use support::font::{CELL, Font};
use support::{canvas, picture::Picture, window};
use sward::prelude::*;

const TEXT: &str = "Every letter here is a *row*. The words were laid out on one long line, and then each \
    line was wrapped and centred by moving a range of rows in bulk. A letter waits, drops in, and stands \
    *quite* *still* at no cost at all, unless it is *waving*. In the end they all fade away.";
const WIDTH: f32 = 276.0;
const DT: f32 = 1.0 / 60.0;
const BACKGROUND: [u8; 4] = [24, 28, 44, 255];
const USAGE: &str = "Glyphs as rows. It takes --ticks T, --headless and --screenshot FILE.";

table! {
    struct Glyph { delay: f32, home: Vec2, waves: bool }
    enum Ink { Waiting, Dropping, Standing, Waving, Fading }
}

fn write(page: &mut Field<Glyph>) {
    page.clear();
    let mut letters = Vec::new();
    let mut waves = false;
    for character in TEXT.chars() {
        match character {
            '*' => waves = !waves,
            _ => letters.push((character, waves)),
        }
    }
    page.spawn_many(
        Ink::Waiting,
        letters.iter().enumerate().map(|(index, &(character, waves))| {
            let tint = if waves { GOLD } else { WHITE };
            let sprite = Sprite::new().with_variant(Font::index(character)).with_tint(tint);
            let glyph = Glyph { delay: index as f32 * 0.025, waves, ..Glyph::default() };
            (Body::at([index as f32 * CELL.x, 0.0]).with_sprite(sprite), glyph)
        }),
    );

    let mut start = 0;
    let fitting = (WIDTH / CELL.x) as usize;
    while start < letters.len() {
        let last_space = letters
            .get(start..=start + fitting)
            .map(|line| line.iter().rposition(|letter| letter.0 == ' '));
        let length = last_space.map_or(letters.len() - start, |space| space.unwrap_or(fitting));
        page.select(start..=start + length).move_by([length as f32 * CELL.x / -2.0, 0.0]);
        start += length + 1;
        page.select(start..).move_by([(length + 1) as f32 * -CELL.x, CELL.y + 3.0]);
    }
    page.select(..).move_by([0.0, -42.0]).each(|glyph, row| *glyph.home = row.position());
}

fn tick(page: &mut Field<Glyph>) {
    page.select(Ink::Waiting).count_down(Glyph::delay, DT).switch(Ink::Dropping);
    page.select(Entered(Ink::Standing)).filter(Glyph::waves, |&waves| waves).switch(Ink::Waving);
    page.select(Ink::Dropping)
        .each(|glyph, row| row.move_to(*glyph.home - Vec2::Y * (0.12 - row.age()).max(0.0) * 50.0));
    page.select(Ink::Waving)
        .each(|glyph, row| row.move_to(*glyph.home + Vec2::Y * (row.age() * 7.0).sin() * 1.6));
    page.select(Ink::Fading)
        .move_by([0.0, -8.0 * DT])
        .each(|_, row| row.sprite_mut().tint[3] = (255.0 * (1.0 - row.age())) as u8);
    page.step(DT);
    if page.is_empty() {
        write(page);
    }
}

fn page() -> Field<Glyph> {
    let mut page = Field::new(32.0);
    let font = Font::new();
    page.rules(Ink::Dropping).clips(&font.0).after(0.15, Ink::Standing);
    page.rules(Ink::Standing).clips(&font.0).after(9.0, Ink::Fading);
    page.rules(Ink::Waving).clips(&font.0).after(9.0, Ink::Fading);
    page.rules(Ink::Fading).clips(&font.0).after(1.0, Despawn);
    write(&mut page);
    page
}

async fn play(flags: RunFlags) -> Result {
    let mut page = page();
    let mut painter = Painter::new();
    let mut list = DrawList::new();
    let mut clock = Clock::default();
    let mut ticks_left = flags.ticks.unwrap_or(u64::MAX);
    loop {
        if is_key_pressed(KeyCode::Space) {
            write(&mut page);
        }
        for _ in 0..ticks_left.min(clock.advance(get_frame_time()).into()) {
            tick(&mut page);
            ticks_left -= 1;
        }
        let view = Bounds::centered(
            [0.0, 0.0],
            window::size() / (window::size().x / 320.0).floor().max(1.0),
        );
        clear_background(BACKGROUND.into());
        window::paint(&mut painter, list.begin(view).add(&page), view)?;
        if ticks_left == 0 || window::wants_to_quit() {
            return flags.write_screenshot(window::screenshot);
        }
        next_frame().await;
    }
}

fn main() {
    let flags = cli::or_exit(RunFlags::parse(USAGE, |_, _| Ok(false))).or_headless("text.png");
    if !flags.headless {
        return window::open("sward: text", play(flags));
    }
    let mut page = page();
    let view = Bounds::centered([0.0, 0.0], [320.0, 180.0]);
    (0..flags.ticks.unwrap_or(380)).for_each(|_| tick(&mut page));
    println!("{page:?}");
    cli::or_exit(flags.write_screenshot(|| {
        let mut picture = Picture::new(1280, 720, BACKGROUND);
        canvas::paint(&mut picture, DrawList::<()>::new().begin(view).add(&page), view);
        picture
    }));
}
