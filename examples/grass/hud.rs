//! The figures, the keys, and the overlay of cells and states.

use crate::game::Game;
use crate::meadow::{CELL_SIZE, Grass};
use crate::support::font::Font;
use std::fmt::Write;
use sward::{Bounds, DrawList, State, Vec2};

const SCALE: f32 = 2.0;
const KEYS: &str = "\
[WASD] walk  [Space]/[click] sword  [F]/[right click] fireball  [wheel]/[Z]/[X] zoom  [P] pause  [T] slow  [H] hide
[O] per-object  [G] cells  [I] draw path  [L] level  hold [R] rewind  [K] save  [J] load  [M] mute  [Esc] quit";
const STATE_COLORS: [[u8; 4]; 8] = [
    [0, 0, 0, 0],
    [90, 200, 255, 255],
    [90, 140, 255, 255],
    [255, 255, 255, 255],
    [255, 230, 60, 255],
    [255, 60, 40, 255],
    [170, 150, 190, 255],
    [120, 255, 170, 255],
];

/// What the last frames cost, in seconds, smoothed.
#[derive(Debug, Default)]
pub struct Costs {
    pub tick: f64,
    pub grass: f64,
    pub list: f64,
    pub paint: Option<f64>,
    pub sprites: usize,
    pub batches: usize,
}

pub struct Hud {
    pub list: DrawList,
    font: Font,
    text: String,
}

impl Hud {
    pub fn new() -> Self {
        Self { list: DrawList::new(), font: Font::new(), text: String::new() }
    }

    /// Fills the list for a window of `size`, and gives the view to paint it with.
    pub fn fill(&mut self, game: &Game, costs: &Costs, size: Vec2, notice: &str) -> Bounds {
        let view = Bounds::new(Vec2::ZERO, size / if size.x >= 1200.0 { SCALE } else { 1.0 });
        self.list.begin(view);
        self.describe(game, costs).expect("a string takes any text");
        self.font.panel(&mut self.list, Vec2::new(view.max.x - 4.0, 4.0), Vec2::X, &self.text);
        self.font.panel(
            &mut self.list,
            Vec2::new(view.max.x / 2.0, view.max.y - 4.0),
            Vec2::new(0.5, 1.0),
            KEYS,
        );
        if !notice.is_empty() {
            self.font.panel(&mut self.list, Vec2::splat(4.0), Vec2::ZERO, notice);
        }
        view
    }

    /// Fills the list with a bar that is `share` full, and gives the view to paint it with.
    pub fn fill_progress(&mut self, share: f32, size: Vec2) -> Bounds {
        let (view, bar) = (
            Bounds::new(Vec2::ZERO, size),
            Bounds::centered(size * Vec2::new(0.5, 0.3), [size.x / 3.0, 14.0]),
        );
        self.font.fill(self.list.begin(view), bar.expand(3.0), [16, 20, 24, 220]);
        let done = Bounds::new(bar.min, bar.min + bar.size() * Vec2::new(share, 1.0));
        self.font.fill(&mut self.list, done, [255, 220, 110, 255]);
        view
    }

    fn describe(&mut self, game: &Game, costs: &Costs) -> std::fmt::Result {
        let text = &mut self.text;
        text.clear();
        writeln!(text, "[{}]", if game.is_per_object() { "per-object" } else { "in bulk" })?;
        for (state, rows) in Grass::ALL.iter().zip(game.rows_per_state()) {
            writeln!(text, "{:<10}{rows:>8}", state.label())?;
        }
        writeln!(text, "[sprites]{:>11}\n[batches]{:>11}", costs.sprites, costs.batches)?;
        writeln!(text, "[assets]{:>9} kB", game.assets.stats().bytes / 1000)?;
        let phases = [
            ("tick", Some(costs.tick)),
            // The web has no clock for a schedule to time its systems by.
            (" grass", Some(costs.grass).filter(|&seconds| seconds > 0.0)),
            ("list", Some(costs.list)),
            ("paint", costs.paint),
        ];
        for (phase, seconds) in
            phases.into_iter().filter_map(|(phase, seconds)| Some((phase, seconds?)))
        {
            writeln!(text, "[{phase:<6}]{:>9.0} us", seconds * 1e6)?;
        }
        Ok(())
    }

    /// Fills the list, in world units, with the grid's lines and a dot on each tuft that is not idle.
    pub fn fill_overlay(&mut self, game: &Game, view: Bounds, zoom: f32) {
        let list = self.list.begin(view);
        let font = &self.font;
        let pixel = 1.0 / zoom;
        let lines = |from: f32, to: f32| {
            ((from / CELL_SIZE).ceil() as i32..=(to / CELL_SIZE) as i32)
                .map(|line| line as f32 * CELL_SIZE)
        };
        let columns = lines(view.min.x, view.max.x)
            .map(|x| Bounds::new([x, view.min.y], [x + pixel, view.max.y]));
        let rows = lines(view.min.y, view.max.y)
            .map(|y| Bounds::new([view.min.x, y], [view.max.x, y + pixel]));
        columns.chain(rows).for_each(|line| font.fill(list, line, [255, 255, 255, 70]));
        for (&state, color) in Grass::ALL.iter().zip(STATE_COLORS).skip(1) {
            game.for_each_in(state, |at| {
                font.fill(list, Bounds::centered(at, Vec2::splat(2.0 + pixel)), color)
            });
        }
    }
}

impl Costs {
    /// Fills the list with the game, and notes what that took.
    pub fn draw(&mut self, game: &Game, list: &mut DrawList, view: Bounds, alpha: f32) {
        let start = crate::support::now();
        game.draw(list, view, alpha);
        self.batches = list.commands().count();
        self.sprites = list.len();
        smooth(&mut self.list, crate::support::now() - start);
    }

    /// Runs a tick, and notes what that took.
    pub fn tick(&mut self, game: &mut Game, input: crate::game::hero::Input) {
        let start = crate::support::now();
        game.tick(input);
        smooth(&mut self.tick, crate::support::now() - start);
        let grass = game.schedule.timings().find(|(name, _)| *name == "grow").unwrap_or_default().1;
        smooth(&mut self.grass, grass.as_secs_f64());
    }
}

pub fn smooth(average: &mut f64, sample: f64) {
    *average += (sample - *average) * if *average == 0.0 { 1.0 } else { 0.08 };
}
