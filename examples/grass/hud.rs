//! The figures, the signs, and the overlay of cells and states.

use crate::game::{Game, hero::Input};
use crate::meadow::{Grass, Tuft};
use crate::support::font::{CELL, Font};
use crate::support::hud::Panels;
use crate::support::times::Meter;
use crate::support::touch::Button;
use macroquad::input::KeyCode;

use sward::{Bounds, DrawList, Field, Overlay, State, Vec2};

pub const KEYS: &str = "\
[WASD] walk  [Space]/[click] sword  [F]/[right click] fire  [wheel]/[Z]/[X] zoom  [P] pause  [T] slow  [H] hide  \
[O] per-object  [G] cells  [I] instancing  [L] level  hold [R] rewind  [K] save  [J] load  [M] mute";

pub const BUTTONS: &[Button] = &[
    Button::new("cut", KeyCode::Space).large(),
    Button::new("burn", KeyCode::F).large(),
    Button::new("+", KeyCode::X),
    Button::new("-", KeyCode::Z),
    Button::new("compare", KeyCode::O),
    Button::new("pause", KeyCode::P).rare(),
    Button::new("slow", KeyCode::T).rare(),
    Button::new("rewind", KeyCode::R).rare(),
    Button::new("cells", KeyCode::G).rare(),
    Button::new("save", KeyCode::K).rare(),
    Button::new("load", KeyCode::J).rare(),
    Button::new("level", KeyCode::L).rare(),
    Button::new("mute", KeyCode::M).rare(),
];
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

/// Adds the figures, with as many lines as there is room for.
pub fn add_figures(panels: &mut Panels, game: &Game, costs: &Costs) -> Option<Bounds> {
    let Costs { tick, grass, list, paint, sprites, batches } = costs;
    let time = |name: &str, meter: &Meter| format!("[{name:<7}]{:>7} us", meter.text(1e6, 0));
    // Each line has a rank. Those of the highest are the first to be left out.
    let mut lines =
        vec![(1, format!("[{}]", if game.is_per_object() { "per-object" } else { "in bulk" }))];
    lines.push((2, format!("[tufts]{:>12}", game.get::<Field<Tuft>>().len())));
    for (state, rows) in Grass::ALL.iter().zip(game.rows_per_state()) {
        lines.push((
            if matches!(state, Grass::Cut | Grass::Burning) { 0 } else { 3 },
            format!("{:<10}{rows:>7}", state.label()),
        ));
    }
    lines.extend([
        (3, format!("[batches]{batches:>10}")),
        (3, format!("[assets]{:>8} kB", game.assets.stats().bytes / 1000)),
    ]);
    lines.extend([(2, format!("[sprites]{sprites:>10}")), (0, time("tick", tick))]);
    lines.extend((!cfg!(target_family = "wasm")).then(|| (2, time(" grass", grass))));
    lines.extend([(1, time("list", list)), (2, time("paint", paint))]);
    let text = |most: u8| {
        lines
            .iter()
            .filter(|line| line.0 <= most)
            .map(|line| line.1.as_str())
            .collect::<Vec<_>>()
            .join("\n")
    };
    // The figures leave half of the height to the meadow and the notes.
    let texts = [3, 2, 1, 0].map(text);
    let first = texts
        .iter()
        .position(|text| CELL.y * text.lines().count() as f32 <= panels.screen.size().y / 2.0);
    panels.add_first(Vec2::X, &texts[first.unwrap_or(3)..])
}

/// Says what the overlay's lines and dots are.
pub fn add_legend(panels: &mut Panels) -> Option<Bounds> {
    let states = Grass::ALL[1..].iter().map(|state| format!("\n  {}", state.label()));
    let panel =
        panels.add_first(Vec2::ZERO, &[format!("  grid cells{}", states.collect::<String>())])?;
    let middle = |line: usize| panel.min + Vec2::new(7.0, 7.5 + CELL.y * line as f32);
    for size in [[7.0, 1.0], [1.0, 7.0]] {
        panels.font.fill(panels.list, Bounds::centered(middle(0), size), [255, 255, 255, 150]);
    }
    for (line, color) in (1..).zip(STATE_COLORS) {
        panels.font.fill(panels.list, Bounds::centered(middle(line), [5.0, 5.0]), color);
    }
    Some(panel)
}

/// Adds a bar that is `share` full.
pub fn add_progress(Panels { font, list, screen, .. }: &mut Panels, share: f32) {
    let bar = Bounds::centered(screen.max * Vec2::new(0.5, 0.3), [screen.max.x / 3.0, 7.0]);
    font.fill(list, bar.expand(1.5), [16, 20, 24, 220]);
    font.fill(
        list,
        Bounds::new(bar.min, bar.min + bar.size() * Vec2::new(share, 1.0)),
        [255, 220, 110, 255],
    );
}

/// Fills the list, in world units, with the grid's lines and a dot on each tuft that is not idle.
pub fn fill_overlay(font: &Font, list: &mut DrawList, game: &Game, view: Bounds, zoom: f32) {
    let (pixel, mut cells) = (1.0 / zoom, Overlay::NONE);
    (cells.cells, cells.line) = (true, Some(pixel));
    list.begin(view).add_overlay(game.get::<Field<Tuft>>(), cells);
    for (&state, color) in Grass::ALL[1..].iter().zip(STATE_COLORS) {
        game.for_each_in(state, |at| {
            font.fill(list, Bounds::centered(at, Vec2::splat(2.0 + pixel)), color)
        });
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
