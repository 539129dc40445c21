//! Hold out against 50,000 enemies in a level from Tiled: `cargo run --release --example horde`.

mod shared {
    pub mod horde;
    pub mod support;
}

use horde::art::{self, Art};
use horde::hud::{BUTTONS, Costs, KEYS, LAST_WORDS};
use horde::{Autopilot, Doors, Enemy, Game, Hero, Input, Player, Spawner, Tactic, measure, rules};
use macroquad::prelude::*;
use shared::{horde, support};
use std::path::PathBuf;
use support::cli::{self, Result, RunFlags};
use support::hud::{self, Panels};
use support::times::{Meter, TickTimes, now};
use support::{canvas, controls::Controls, files, picture::Picture, report, window, zoom::Zoom};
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
const USAGE: &str = "\
Hold out against a horde. The keys are shown on screen.

  --enemies N        how many, up to 2,000,000 (50,000)
  --level FILE       a Tiled or LDtk level. Walls are the tiles that are `solid`, or a layer called walls or
                     collision. It may have the tiles `water` and `grass`, and the objects `start` and `door`
  --seed S           which horde (1)
  --ticks T          play on autopilot for T ticks, unable to die, then exit
  --tactic NAME      the autopilot's: stand, charge or cover. It can then die, which ends the run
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
    costs: Costs,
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
            costs: Costs {
                phases: names
                    .map(|name| (name.rsplit("::").next().unwrap_or(name).into(), Meter::default()))
                    .collect(),
                ..Costs::default()
            },
            flags,
            level,
            game,
            schedule,
            list: DrawList::new(),
            hud: DrawList::new(),
            times: TickTimes::default(),

            in_walls: 0,
        })
    }

    fn get<T: 'static>(&self) -> &T {
        self.game.get().expect("it is one of the resources")
    }

    /// The game then stands still, with its time and its score.
    fn is_over(&self) -> bool {
        self.get::<Player>().is_dead()
    }

    /// With no input, the autopilot gives it.
    fn tick(&mut self, input: Option<Input>) -> Result {
        let input = input.map_or_else(|| self.autopilot.input(&mut self.game), Ok)?;
        *self.game.view::<(&mut Input,)>()?.0 = input;
        self.times.time(|| self.costs.tick.time(|| self.schedule.run(&mut self.game)))?;
        for ((_, meter), (_, time)) in self.costs.phases.iter_mut().zip(self.schedule.timings()) {
            meter.add(time.as_secs_f64());
        }
        if self.flags.json {
            self.in_walls += measure::in_walls(measure::discs(self.get()), self.get());
        }
        Ok(())
    }

    /// Fills the game's list for a window of `size`, and gives its view.
    fn draw(&mut self, size: Vec2, zoom: f32, alpha: f32) -> Result<Bounds> {
        self.costs.list.time(|| {
            let view =
                self.art.draw(&mut self.game, &self.level, &mut self.list, size / zoom, alpha);
            // This does the merging, which belongs to the time of the list.
            self.list.batch_count();
            self.costs.sprites = self.list.len();
            view
        })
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
        (0..self.flags.ticks.unwrap_or(600))
            .try_for_each(|_| if self.is_over() { Ok(()) } else { self.tick(None) })?;
        let [width, height] = window::SIZE;
        let size = vec2(width as f32, height as f32);
        let (view, screen) = (self.draw(size, ZOOM, 1.0)?, hud::screen(size, false));
        let panels = &mut Panels::begin(&self.art.font, &mut self.hud, screen);
        panels.add_keys(KEYS);
        horde::hud::add(panels, &self.game, &self.costs, ZOOM / hud::SCALE, None);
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
        let mut fresh = self.game.clone();
        fresh.view::<(&mut Player,)>()?.0.is_mortal =
            cfg!(target_family = "wasm") || self.flags.ticks.is_none();
        // A machine that cannot keep up plays slowly, and not in jerks.
        clock.set_max_ticks(3);
        let mut zoom =
            Zoom::new(ZOOMS, if window::size().min_element() < 440.0 { 1.0 } else { ZOOM });
        let (mut controls, mut ticks_left, mut uses_door) =
            (Controls::new(BUTTONS), self.flags.ticks, false);
        let (mut shows_overlay, mut sign) = (false, None);
        let mut notice = ("They grow stronger.  Put your back to a wall.", now() + 6.0);
        report("ready");
        loop {
            controls.poll();
            shows_overlay ^= controls.is_pressed(KeyCode::G);
            if controls.is_pressed(KeyCode::P) {
                clock.set_paused(!clock.is_paused());
                report(if clock.is_paused() { "paused" } else { "playing" });
            }
            zoom.change(controls.zoom_steps(), controls.notches());
            let takes_offer = controls.is_pressed(KeyCode::Enter)
                || controls.is_pressed(KeyCode::KpEnter)
                || sign.is_some_and(|sign| controls.is_chosen(sign));
            if controls.is_pressed(KeyCode::R) || self.is_over() && takes_offer {
                self.game.clone_from(&fresh);
                clock.set_paused(false);
                report("a new game");
            }
            // Kept until a tick takes it, since a frame may have none.
            uses_door |= controls.is_pressed(KeyCode::E) && !clock.is_paused() && !self.is_over();
            let aim = if controls.is_mouse_down(MouseButton::Left) {
                Vec2::from(mouse_position()) - window::size() / 2.0
            } else {
                Vec2::ZERO
            };
            for _ in 0..ticks_left.unwrap_or(u64::MAX).min(clock.advance(get_frame_time()).into()) {
                if self.is_over() {
                    break;
                }
                let input = Input {
                    steer: controls.steering(),
                    aim,
                    uses_door: std::mem::take(&mut uses_door),
                };
                self.tick(ticks_left.is_none().then_some(input))?;
                ticks_left = ticks_left.map(|left| left - 1);
                if input.uses_door {
                    let Doors { tiles, are_open } = self.get();
                    let state = if *are_open { "The door is open." } else { "The door is shut." };
                    notice = (
                        if tiles.is_empty() { "This level has no door." } else { state },
                        now() + 2.0,
                    );
                    report(notice.0);
                }
                if self.is_over() {
                    report("the horde has you");
                }
            }
            let (size, screen) = (window::size(), controls.screen());
            let view =
                self.draw(size, zoom.get(), if self.is_over() { 1.0 } else { clock.alpha() })?;
            let texts = [
                (self.is_over(), LAST_WORDS),
                (clock.is_paused(), "Paused"),
                (now() < notice.1, notice.0),
            ];
            let text = texts.into_iter().find(|text| text.0).map(|text| text.1);
            let panels = &mut Panels::begin(&self.art.font, &mut self.hud, screen);
            controls.draw(panels, KEYS);
            sign = horde::hud::add(
                panels,
                &self.game,
                &self.costs,
                zoom.get() * screen.max.x / size.x,
                text,
            );
            controls.add_hint(panels);
            if shows_overlay {
                self.list.add_overlay(
                    self.game.view::<(&Field<Enemy>, &Field<Hero>, &TileMap, &FlowField)>()?,
                    Overlay::ALL,
                );
            }
            clear_background(BACKGROUND.into());
            window::paint(&mut painter, &mut self.list, view)?;
            window::paint(&mut painter, &mut self.hud, screen)?;
            if ticks_left.is_some_and(|left| left == 0 || self.is_over()) || window::wants_to_quit()
            {
                self.flags.write_screenshot(window::screenshot)?;
                self.report()?;
                // A page has nowhere to exit to, so the player takes over.
                if !cfg!(target_family = "wasm") {
                    return Ok(());
                }
                (ticks_left, self.flags.json) = (None, false);
                self.game.view::<(&mut Player,)>()?.0.is_mortal = true;
            }
            next_frame().await;
        }
    }
}

fn run() -> Result {
    let (mut enemies, mut file, mut tactic) = (50_000, None, None);
    let flags = RunFlags::parse(USAGE, |name, parser| {
        match name {
            "enemies" => enemies = cli::number(parser, "--enemies", 0..=2_000_000)?,
            "tactic" => {
                let (name, known) = (
                    parser.value()?,
                    [
                        ("stand", Tactic::Stand),
                        ("charge", Tactic::Charge),
                        ("cover", Tactic::Cover),
                    ],
                );
                let found = known.into_iter().find(|known| name == known.0);
                tactic = Some(
                    found
                        .ok_or_else(|| {
                            format!("--tactic takes stand, charge or cover, not {name:?}")
                        })?
                        .1,
                );
            }
            "level" => file = Some(PathBuf::from(parser.value()?)),
            _ => return Ok(false),
        }
        Ok(true)
    })?
    .or_headless("horde.png");
    let (mut assets, name) = match file {
        Some(file) => files::store_for_any(&file)?,
        None => (art::embedded(), art::LEVEL.into()),
    };
    let mut session = Session::new(assets.get(&name)?, enemies, flags)?;
    if let Some(tactic) = tactic {
        session.autopilot.tactic = tactic;
        session.game.view::<(&mut Player,)>()?.0.is_mortal = true;
    }
    if session.flags.headless {
        return session.run_headless();
    }
    window::open("sward: horde", session.play());
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
