//! The figures, the signs, and the overlay of cells and states.

use crate::game::{Game, hero::Input};
use crate::meadow::{Grass, Tuft};
use crate::support::font::{CELL, Font};
use crate::support::hud::{self, MARGIN};
use crate::support::times::Meter;
use std::fmt::Write;
use sward::{Bounds, DrawList, Field, Overlay, State, Vec2};

pub const KEYS: &str = "\
[WASD] walk  [Space]/[click] sword  [F]/[right click] fire  [wheel]/[Z]/[X] zoom  [P] pause  [T] slow  [H] hide  \
[O] per-object  [G] cells  [I] instancing  [L] level  hold [R] rewind  [K] save  [J] load  [M] mute";

/// Of all but `Idle`.
const STATE_COLORS: [[u8; 4]; 7] = [
    [90, 200, 255, 255],
    [90, 140, 255, 255],
    [255, 255, 255, 255],
    [255, 230, 60, 255],
    [255, 60, 40, 255],
    [170, 150, 190, 255],
    [120, 255, 170, 255],
];

/// What the last frames cost.
#[derive(Debug, Default)]
pub struct Costs {
    pub tick: Meter,
    /// The grass's part of the tick. On the web a schedule has no clock to tell that by.
    pub grass: Meter,
    pub list: Meter,
    pub paint: Meter,
    pub sprites: usize,
    pub batches: usize,
}

pub struct Hud {
    pub list: DrawList,
    pub font: Font,
    text: String,
    /// What is left of the screen for the next panel at the top left.
    room: Bounds,
}

impl Hud {
    pub fn new() -> Self {
        let room = Bounds::new(Vec2::ZERO, Vec2::ZERO);
        Self { list: DrawList::new(), font: Font::new(), text: String::new(), room }
    }

    /// Empties the list, which is then to be painted with `screen` as its view.
    pub fn begin(&mut self, screen: Bounds) {
        self.list.begin(screen);
        self.room = screen.expand(-MARGIN);
    }

    /// Comes before any notes.
    pub fn add_figures(&mut self, game: &Game, costs: &Costs) {
        let is_brief = hud::is_small(self.room);
        self.describe(game, costs, is_brief).expect("a string takes any text");
        let panel = self.font.panel_in(&mut self.list, self.room, Vec2::X, &self.text);
        // Notes go beside it, or under it if that is too narrow.
        if panel.min.x > 20.0 * CELL.x {
            self.room.max.x = panel.min.x - MARGIN;
        } else {
            self.room.min.y = panel.max.y + MARGIN;
        }
    }

    /// Adds a panel at the left, under those so far.
    pub fn add_note(&mut self, text: &str) -> Bounds {
        let panel = self.font.panel_in(&mut self.list, self.room, Vec2::ZERO, text);
        self.room.min.y = panel.max.y + 2.0;
        panel
    }

    /// Says what the overlay's lines and dots are.
    pub fn add_legend(&mut self) {
        let states = Grass::ALL[1..].iter().map(|state| format!("\n  {}", state.label()));
        let panel = self.add_note(&format!("  grid cells{}", states.collect::<String>()));
        let middle = |line: usize| panel.min + Vec2::new(7.0, 7.5 + CELL.y * line as f32);
        for size in [[7.0, 1.0], [1.0, 7.0]] {
            self.font.fill(&mut self.list, Bounds::centered(middle(0), size), [255, 255, 255, 150]);
        }
        for (line, color) in (1..).zip(STATE_COLORS) {
            self.font.fill(&mut self.list, Bounds::centered(middle(line), [5.0, 5.0]), color);
        }
    }

    /// Adds a bar that is `share` full.
    pub fn add_progress(&mut self, share: f32, screen: Bounds) {
        let bar = Bounds::centered(screen.max * Vec2::new(0.5, 0.3), [screen.max.x / 3.0, 7.0]);
        self.font.fill(&mut self.list, bar.expand(1.5), [16, 20, 24, 220]);
        let done = Bounds::new(bar.min, bar.min + bar.size() * Vec2::new(share, 1.0));
        self.font.fill(&mut self.list, done, [255, 220, 110, 255]);
    }

    fn describe(&mut self, game: &Game, costs: &Costs, is_brief: bool) -> std::fmt::Result {
        let text = &mut self.text;
        text.clear();
        writeln!(text, "[{}]", if game.is_per_object() { "per-object" } else { "in bulk" })?;
        if is_brief {
            writeln!(text, "[tufts]{:>13}", game.get::<Field<Tuft>>().len())?;
        } else {
            for (state, rows) in Grass::ALL.iter().zip(game.rows_per_state()) {
                writeln!(text, "{:<10}{rows:>8}", state.label())?;
            }
            writeln!(text, "[batches]{:>11}", costs.batches)?;
            writeln!(text, "[assets]{:>9} kB", game.assets.stats().bytes / 1000)?;
        }
        writeln!(text, "[sprites]{:>11}", costs.sprites)?;
        let Costs { tick, grass, list, paint, .. } = costs;
        for (phase, meter) in [("tick", tick), (" grass", grass), ("list", list), ("paint", paint)]
        {
            if let Some(seconds) = meter.seconds() {
                writeln!(text, "[{phase:<6}]{:>9.0} us", seconds * 1e6)?;
            }
        }
        Ok(())
    }

    /// Fills the list, in world units, with the grid's lines and a dot on each tuft that is not idle.
    pub fn fill_overlay(&mut self, game: &Game, view: Bounds, zoom: f32) {
        let (font, pixel, mut cells) = (&self.font, 1.0 / zoom, Overlay::NONE);
        (cells.cells, cells.line) = (true, Some(pixel));
        let list = self.list.begin(view).add_overlay(game.get::<Field<Tuft>>(), cells);
        for (&state, color) in Grass::ALL[1..].iter().zip(STATE_COLORS) {
            game.for_each_in(state, |at| {
                font.fill(list, Bounds::centered(at, Vec2::splat(2.0 + pixel)), color)
            });
        }
    }
}

impl Costs {
    /// Fills the list with the game, and notes what that took.
    pub fn draw(&mut self, game: &Game, list: &mut DrawList, view: Bounds, alpha: f32) {
        self.batches = self.list.time(|| {
            game.draw(list, view, alpha);
            list.batch_count()
        });
        self.sprites = list.len();
    }

    /// Runs a tick, and notes what that took.
    pub fn tick(&mut self, game: &mut Game, input: Input) {
        self.tick.time(|| game.tick(input));
        let grass = game.schedule.timings().find(|(name, _)| *name == "grow").unwrap_or_default().1;
        self.grass.add(grass.as_secs_f64());
    }
}
