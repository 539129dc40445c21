//! Hold out against 50,000 enemies in a level from Tiled: `cargo run --release --example horde`.

mod shared {
    pub mod horde;
    pub mod support;
}

use horde::art::{self, Art};
use horde::{Autopilot, Enemy, FULL_HEALTH, Game, Hero, Input, Player, Spawner, measure, rules};
use macroquad::prelude::*;
use shared::{horde, support};
use std::{fmt::Write, path::PathBuf};
use support::cli::{self, Result, RunFlags};
use support::hud::{self, MARGIN};
use support::times::{Meter, TickTimes};
use support::{
    canvas, controls::Controls, files, picture::Picture, report, touch::Button, window, zoom::Zoom,
};
use sward::{Handle, Hooks, Level, Material, Overlay, Save, Schedule, prelude::*};

/// So that the hero can be found in a crowd.
const OUTLINE: &str = "
vec4 fragment(Fragment own) {
    float beside = max(max(frame(own.texel + vec2(1, 0)).a, frame(own.texel - vec2(1, 0)).a),
                       max(frame(own.texel + vec2(0, 1)).a, frame(own.texel - vec2(0, 1)).a));
    return own.color.a < 0.9 && beside > 0.9 ? vec4(1.0) : own.color;
}";
const BACKGROUND: [u8; 4] = [22, 30, 34, 255];
const ZOOMS: &[f32] = &[0.25, 0.5, 0.75, 1.0, 2.0, 3.0, 4.0];
const ZOOM: f32 = 2.0;
const KEYS: &str = "[WASD] walk  [hold click] aim  [E] door  [wheel]/[Z]/[X] zoom  [G] overlay  [P] pause  [R] restart";
const BUTTONS: &[Button] = &[
    Button::new("door", KeyCode::E).large(),
    Button::new("+", KeyCode::X),
    Button::new("-", KeyCode::Z),
    Button::new("pause", KeyCode::P),
    Button::new("restart", KeyCode::R),
];
const USAGE: &str = "\
Hold out against a horde. The keys are shown on screen.

  --enemies N        how many, up to 2,000,000 (50,000)
  --level FILE       a Tiled or LDtk level. Walls are the tiles that are `solid`, or a layer called walls or
                     collision. It may have the tiles `water` and `grass`, and the objects `start` and `door`
  --seed S           which horde (1)
  --ticks T          play on autopilot for T ticks, unable to die, then exit
  --headless         play with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the last frame
  --threads K        how many threads (one per core)
  --json             print the totals as one last line";

struct Session {
    flags: RunFlags,
    level: Handle<Level>,
    game: Game,
    schedule: Schedule,
    autopilot: Autopilot,
    art: Art,
    list: DrawList,
    hud: DrawList,
    times: TickTimes,
    tick_time: Meter,
    /// Each system's part of the tick. On the web a schedule has no clock to tell that by.
    phases: Vec<(String, Meter)>,
    list_time: Meter,
    in_walls: u64,
}

impl Session {
    fn new(level: Handle<Level>, enemies: u32, flags: RunFlags) -> Result<Self> {
        let mut game =
            horde::new(&level, enemies, flags.seed, flags.ticks.is_none() && !flags.headless)?;
        let schedule = rules::schedule();
        let names = schedule.timings().map(|(name, _)| name);
        Ok(Self {
            art: Art::dress(&mut game, &level)?,
            autopilot: Autopilot::new(flags.seed),
            phases: names
                .map(|name| (name.rsplit("::").next().unwrap_or(name).into(), Meter::default()))
                .collect(),
            flags,
            level,
            game,
            schedule,
            list: DrawList::new(),
            hud: DrawList::new(),
            times: TickTimes::default(),
            tick_time: Meter::default(),
            list_time: Meter::default(),
            in_walls: 0,
        })
    }

    fn get<T: 'static>(&self) -> &T {
        self.game.get().expect("it is one of the resources")
    }

    /// With no input, the autopilot gives it.
    fn tick(&mut self, input: Option<Input>) -> Result {
        let input = input.map_or_else(|| self.autopilot.input(&mut self.game), Ok)?;
        *self.game.view::<(&mut Input,)>()?.0 = input;
        self.times.time(|| self.tick_time.time(|| self.schedule.run(&mut self.game)))?;
        for ((_, meter), (_, time)) in self.phases.iter_mut().zip(self.schedule.timings()) {
            meter.add(time.as_secs_f64());
        }
        if self.flags.json {
            self.in_walls += measure::in_walls(measure::discs(self.get()), self.get());
        }
        Ok(())
    }

    /// Fills the game's list for a window of `size`, and gives its view.
    fn draw(&mut self, size: Vec2, zoom: f32, alpha: f32) -> Result<Bounds> {
        self.list_time.time(|| {
            let view =
                self.art.draw(&mut self.game, &self.level, &mut self.list, size / zoom, alpha);
            // This does the merging, which belongs to the time of the list.
            self.list.batch_count();
            view
        })
    }

    fn figures(&self, is_brief: bool) -> String {
        let (enemies, sprites) = (self.get::<Field<Enemy>>().len(), self.list.len());
        let mut figures = format!("[enemies]{enemies:>12}\n[sprites]{sprites:>12}");
        let phases = self.phases.iter().filter(|_| !is_brief);
        let meters = std::iter::once(("tick".to_owned(), &self.tick_time))
            .chain(phases.map(|(name, meter)| (format!(" {name}"), meter)))
            .chain([("draw list".to_owned(), &self.list_time)]);
        for (name, meter) in meters {
            if let Some(seconds) = meter.seconds() {
                write!(figures, "\n[{name:<10}]{:>6.2} ms", seconds * 1e3)
                    .expect("a string takes any text");
            }
        }
        figures
    }

    /// Fills the other list with all but the controls. `zoom` is in units of `screen`.
    fn fill_hud(&mut self, screen: Bounds, zoom: f32, is_paused: bool) {
        let (player, killed) = (self.get::<Player>().clone(), self.get::<Spawner>().killed);
        let figures = self.figures(hud::is_small(screen));
        let (font, mut room) = (&self.art.font, screen.expand(-MARGIN));
        let list = self.hud.begin(screen);
        let seconds = player.ticks / 60;
        let score = format!(
            "[level] {}  [gems] {}  [slain] {killed}  {}:{:02}",
            player.level(),
            player.gems,
            seconds / 60,
            seconds % 60
        );
        let score = font.panel_in(list, room, Vec2::X, &score);
        if hud::is_small(screen) {
            room.min.y = score.max.y + 2.0;
        }
        font.panel_in(list, room, Vec2::ZERO, &figures);
        let bar = Bounds::centered(screen.center() + Vec2::Y * (6.0 * zoom + 5.0), [20.0, 2.0]);
        font.fill(list, bar.expand(1.0), [24, 16, 30, 220]);
        font.fill(
            list,
            Bounds::new(bar.min, bar.min + bar.size() * vec2(player.health / FULL_HEALTH, 1.0)),
            [120, 230, 110, 255],
        );
        let sign = if player.is_dead() {
            Some("The horde has you. [Restart] to try again.")
        } else {
            is_paused.then_some("Paused")
        };
        sign.inspect(|sign| _ = font.panel_in(list, screen.expand(-MARGIN), vec2(0.5, 0.35), sign));
    }

    fn report(&self) -> Result {
        let (ticks, live) = (self.get::<Player>().ticks, self.get::<Field<Enemy>>().len());
        let Spawner { spawned, killed, .. } = self.get();
        if self.flags.json {
            report(&format!(
                "{{\"ticks\":{ticks},\"live\":{live},\"spawned\":{spawned},\"killed\":{killed},\"in_walls\":{},\
                 \"spacing\":{:.4},\"hash\":\"{:016x}\",\"tick_ns\":{}}}",
                self.in_walls,
                measure::spacing(measure::discs(self.get())),
                self.game.state_hash()?,
                self.times.typical()
            ));
        } else {
            report(&format!("{ticks} ticks: {live} enemies live, {killed} slain"));
        }
        Ok(())
    }

    fn run_headless(mut self) -> Result {
        (0..self.flags.ticks.unwrap_or(600)).try_for_each(|_| self.tick(None))?;
        let [width, height] = window::SIZE;
        let size = vec2(width as f32, height as f32);
        let (view, screen) = (self.draw(size, ZOOM, 1.0)?, hud::screen(size, false));
        self.fill_hud(screen, ZOOM / hud::SCALE, false);
        hud::key_bar(&self.art.font, &mut self.hud, screen, KEYS);
        self.flags.write_screenshot(|| {
            let mut picture = Picture::new(width, height, BACKGROUND);
            canvas::paint(&mut picture, &mut self.list, view);
            canvas::paint(&mut picture, &mut self.hud, screen);
            picture
        })?;
        self.report()
    }

    async fn play(mut self) -> Result {
        let (mut painter, mut clock) = (Painter::new(), Clock::default());
        let outline = Material::new("outline").with_padding(1);
        painter.compile(&outline, Hooks::new().with_fragment(OUTLINE))?;
        self.game.view::<(&mut Field<Hero>,)>()?.0.set_material(&outline);
        let fresh = self.game.clone();
        // A machine that cannot keep up plays slowly, and not in jerks.
        clock.set_max_ticks(3);
        let mut zoom =
            Zoom::new(ZOOMS, if window::size().min_element() < 440.0 { 1.0 } else { ZOOM });
        let (mut controls, mut ticks_left, mut uses_door) =
            (Controls::new(BUTTONS), self.flags.ticks, false);
        let mut shows_overlay = false;
        report("ready");
        loop {
            controls.poll();
            shows_overlay ^= controls.is_pressed(KeyCode::G);
            if controls.is_pressed(KeyCode::P) {
                clock.set_paused(!clock.is_paused());
                report(if clock.is_paused() { "paused" } else { "playing" });
            }
            zoom.change(controls.zoom_steps(), controls.notches());
            if controls.is_pressed(KeyCode::R) {
                self.game.clone_from(&fresh);
            }
            // Kept until a tick takes it, since a frame may have none.
            uses_door |= controls.is_pressed(KeyCode::E) && !clock.is_paused();
            let aim = if is_mouse_button_down(MouseButton::Left) {
                Vec2::from(mouse_position()) - window::size() / 2.0
            } else {
                Vec2::ZERO
            };
            for _ in 0..ticks_left.unwrap_or(u64::MAX).min(clock.advance(get_frame_time()).into()) {
                let input = Input {
                    steer: controls.steering(),
                    aim,
                    uses_door: std::mem::take(&mut uses_door),
                };
                self.tick(ticks_left.is_none().then_some(input))?;
                ticks_left = ticks_left.map(|left| left - 1);
            }
            let (size, screen) = (window::size(), controls.screen());
            let view = self.draw(size, zoom.get(), clock.alpha())?;
            self.fill_hud(screen, zoom.get() * screen.max.x / size.x, clock.is_paused());
            controls.draw(&self.art.font, &mut self.hud, KEYS);
            if shows_overlay {
                self.list.add_overlay(
                    self.game.view::<(&Field<Enemy>, &Field<Hero>, &TileMap, &FlowField)>()?,
                    Overlay::ALL,
                );
            }
            clear_background(BACKGROUND.into());
            window::paint(&mut painter, &mut self.list, view)?;
            window::paint(&mut painter, &mut self.hud, screen)?;
            if ticks_left == Some(0) || window::wants_to_quit() {
                self.flags.write_screenshot(window::screenshot)?;
                self.report()?;
                // A page has nowhere to exit to, so the player takes over.
                if !cfg!(target_family = "wasm") {
                    return Ok(());
                }
                (ticks_left, self.flags.json) = (None, false);
            }
            next_frame().await;
        }
    }
}

fn run() -> Result {
    let (mut enemies, mut file) = (50_000, None);
    let flags = RunFlags::parse(USAGE, |name, parser| {
        match name {
            "enemies" => enemies = cli::number(parser, "--enemies", 0..=2_000_000)?,
            "level" => file = Some(PathBuf::from(parser.value()?)),
            _ => return Ok(false),
        }
        Ok(true)
    })?
    .or_headless("horde.png");
    let (mut assets, name) = match file {
        // The player chose this map, so its tilesets may be anywhere on that disk.
        Some(file) => files::store_for(&file, std::path::absolute(&file)?.ancestors().last())?,
        None => (art::embedded(), art::LEVEL.into()),
    };
    let session = Session::new(assets.get(&name)?, enemies, flags)?;
    if session.flags.headless {
        return session.run_headless();
    }
    window::open("sward: horde", session.play());
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
