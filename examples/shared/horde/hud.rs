//! The score, the figures and the signs.

use super::{Enemy, FULL_HEALTH, Game, Player, Spawner};
use crate::support::{hud::Panels, times::Meter, touch::Button};
use macroquad::input::KeyCode;
use sward::prelude::*;

pub const KEYS: &str = "[WASD] walk  [hold click] aim  [E] door  [wheel]/[Z]/[X] zoom  [G] overlay  [P] pause  [R] restart";
pub const BUTTONS: &[Button] = &[
    Button::new("door", KeyCode::E).large(),
    Button::new("+", KeyCode::X),
    Button::new("-", KeyCode::Z),
    Button::new("pause", KeyCode::P),
    Button::new("restart", KeyCode::R),
];
pub const LAST_WORDS: &str = "The horde has you.  [Restart]";

/// What the last frames cost.
#[derive(Debug, Default)]
pub struct Costs {
    pub tick: Meter,
    /// Each system's part of the tick. On the web a schedule has no clock to tell that by.
    pub phases: Vec<(String, Meter)>,
    pub list: Meter,
    pub sprites: usize,
}

/// Adds all but the controls, and gives the panel of the `sign`. `zoom` is in the units of the screen.
pub fn add(
    panels: &mut Panels,
    game: &Game,
    costs: &Costs,
    zoom: f32,
    sign: Option<&str>,
) -> Option<Bounds> {
    let (player, spawner, enemies) =
        (game.get::<Player>()?, game.get::<Spawner>()?, game.get::<Field<Enemy>>()?.len());
    let bar = Bounds::centered(panels.screen.center() + Vec2::Y * (6.0 * zoom + 5.0), [20.0, 2.0]);
    let health =
        Bounds::new(bar.min, bar.min + bar.size() * Vec2::new(player.health / FULL_HEALTH, 1.0));
    panels.font.fill(panels.list, bar.expand(1.0), [24, 16, 30, 220]);
    panels.font.fill(panels.list, health, [120, 230, 110, 255]);

    let (seconds, Spawner { killed, .. }) = (player.ticks / 60, spawner);
    let time = format!("[fury] {:.1}  {}:{:02}", player.fury(), seconds / 60, seconds % 60);
    panels.add(
        Vec2::X,
        &format!("[level] {}  [gems] {}  [slain] {killed}  {time}", player.level(), player.gems),
    );
    let sign = sign.and_then(|sign| panels.add(Vec2::new(0.5, 0.3), sign));

    let line = |name: &str, meter: &Meter| format!("\n[{name:<10}]{:>6} ms", meter.text(1e3, 2));
    let least = format!("[enemies]{enemies:>12}{}", line("tick", &costs.tick));
    let rest = format!("{}\n[sprites]{:>12}", line("draw list", &costs.list), costs.sprites);
    let has_room = panels.screen.size().y >= 280.0 && !cfg!(target_family = "wasm");
    let phases: String = costs
        .phases
        .iter()
        .filter(|_| has_room)
        .map(|(name, meter)| line(&format!(" {name}"), meter))
        .collect();
    panels.add_first(
        Vec2::ZERO,
        &[format!("{least}{phases}{rest}"), format!("{least}{rest}"), least],
    );
    sign
}
