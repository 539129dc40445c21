//! Hold out against 50,000 enemies in a level from Tiled: `cargo run --release --example horde`.

#[path = "scenes/horde/mod.rs"]
mod horde;
mod support;

use horde::art::{self, Art};
use horde::{Autopilot, Enemy, FULL_HEALTH, Game, Hero, Input, Player, Spawner, measure, rules};
use macroquad::prelude::*;
use std::{fmt::Write, path::PathBuf};
use support::cli::{self, Result, RunFlags};
use support::{TickTimes, canvas, files, picture::Picture, window};
use sward::{Handle, Hooks, Level, Material, Save, Schedule, prelude::*};

/// So that the hero can be found in a crowd.
const OUTLINE: &str = "
vec4 fragment(Fragment own) {
    float beside = max(max(frame(own.texel + vec2(1, 0)).a, frame(own.texel - vec2(1, 0)).a),
                       max(frame(own.texel + vec2(0, 1)).a, frame(own.texel - vec2(0, 1)).a));
    return own.color.a < 0.9 && beside > 0.9 ? vec4(1.0) : own.color;
}";
const BACKGROUND: [u8; 4] = [22, 30, 34, 255];
const ZOOMS: [f32; 7] = [0.25, 0.5, 0.75, 1.0, 2.0, 3.0, 4.0];
const FIRST_ZOOM: usize = 4;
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
    /// Each phase and its seconds, smoothed so that they can be read. The draw list is last.
    phases: Vec<(String, f32)>,
    in_walls: u64,
}

impl Session {
    fn new(level: Handle<Level>, enemies: u32, flags: RunFlags) -> Result<Self> {
        let mut game =
            horde::new(&level, enemies, flags.seed, flags.ticks.is_none() && !flags.headless)?;
        let schedule = rules::schedule();
        let names = schedule.timings().map(|(name, _)| name).chain(["draw list"]);
        Ok(Self {
            art: Art::dress(&mut game, &level)?,
            autopilot: Autopilot::new(flags.seed),
            phases: names
                .map(|name| (name.rsplit("::").next().unwrap_or(name).into(), 0.0))
                .collect(),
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

    /// With no input, the autopilot gives it.
    fn tick(&mut self, input: Option<Input>) -> Result {
        let input = input.map_or_else(|| self.autopilot.input(&mut self.game), Ok)?;
        *self.game.view::<(&mut Input,)>()?.0 = input;
        self.times.time(|| self.schedule.run(&mut self.game))?;
        for ((_, smoothed), (_, time)) in self.phases.iter_mut().zip(self.schedule.timings()) {
            *smoothed += (time.as_secs_f32() - *smoothed) * 0.03;
        }
        if self.flags.json {
            self.in_walls += measure::in_walls(measure::discs(self.get()), self.get());
        }
        Ok(())
    }

    /// Fills both lists for a window of `size`, and gives the view of each.
    fn draw(&mut self, size: Vec2, zoom: f32, alpha: f32, is_paused: bool) -> Result<[Bounds; 2]> {
        let start = support::now();
        let view =
            self.art.draw(&mut self.game, &self.level, &mut self.list, size / zoom, alpha)?;
        self.list.commands().count();
        if let Some((_, smoothed)) = self.phases.last_mut() {
            let time = (support::now() - start) as f32;
            *smoothed = if *smoothed == 0.0 { time } else { *smoothed + (time - *smoothed) * 0.1 };
        }

        let (player, killed) = (self.get::<Player>().clone(), self.get::<Spawner>().killed);
        let mut figures = format!(
            "[enemies]   {:>7}\n[sprites]   {:>7}",
            self.get::<Field<Enemy>>().len(),
            self.list.len()
        );
        self.phases.iter().try_for_each(|(name, seconds)| {
            write!(figures, "\n[{name:<9}] {:>4.2} ms", seconds * 1e3)
        })?;
        let (font, screen) = (&self.art.font, Bounds::new(Vec2::ZERO, size / 2.0));
        let hud = self.hud.begin(screen);
        font.panel(hud, Vec2::splat(4.0), Vec2::ZERO, &figures);
        let seconds = player.ticks / 60;
        let score = format!(
            "[level] {}  [gems] {}  [slain] {killed}  {}:{:02}",
            player.level(),
            player.gems,
            seconds / 60,
            seconds % 60
        );
        font.panel(hud, vec2(screen.max.x - 4.0, 4.0), Vec2::X, &score);
        let bar = Bounds::centered(screen.center() + Vec2::Y * (3.0 * zoom + 5.0), [20.0, 2.0]);
        font.fill(hud, bar.expand(1.0), [24, 16, 30, 220]);
        font.fill(
            hud,
            Bounds::new(bar.min, bar.min + bar.size() * vec2(player.health / FULL_HEALTH, 1.0)),
            [120, 230, 110, 255],
        );
        let keys = "[WASD] walk  [hold click] aim  [E] door  [wheel] or [Z] [X] zoom  [P] pause  [R] restart  [Esc] quit";
        font.panel(hud, vec2(screen.max.x / 2.0, screen.max.y - 4.0), vec2(0.5, 1.0), keys);
        let notice = if player.is_dead() {
            Some("The horde has you. [R] tries again.")
        } else {
            is_paused.then_some("Paused")
        };
        notice.inspect(|notice| {
            font.panel(hud, screen.center() - Vec2::Y * 50.0, Vec2::splat(0.5), notice)
        });
        Ok([view, screen])
    }

    fn report(&self) -> Result {
        let (ticks, live) = (self.get::<Player>().ticks, self.get::<Field<Enemy>>().len());
        let Spawner { spawned, killed, .. } = self.get();
        if self.flags.json {
            println!(
                "{{\"ticks\":{ticks},\"live\":{live},\"spawned\":{spawned},\"killed\":{killed},\"in_walls\":{},\
                 \"spacing\":{:.4},\"hash\":\"{:016x}\",\"tick_ns\":{}}}",
                self.in_walls,
                measure::spacing(measure::discs(self.get())),
                self.game.state_hash()?,
                self.times.median()
            );
        } else {
            println!("{ticks} ticks: {live} enemies live, {killed} slain");
        }
        Ok(())
    }

    fn run_headless(mut self) -> Result {
        (0..self.flags.ticks.unwrap_or(600)).try_for_each(|_| self.tick(None))?;
        let [width, height] = window::SIZE;
        let [view, screen] =
            self.draw(vec2(width as f32, height as f32), ZOOMS[FIRST_ZOOM], 1.0, false)?;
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
        let (mut zoom, mut ticks_left, mut uses_door) = (FIRST_ZOOM, self.flags.ticks, false);
        println!("ready");
        loop {
            clock.set_paused(clock.is_paused() != is_key_pressed(KeyCode::P));
            let nearer = isize::from(mouse_wheel().1 > 0.0 || is_key_pressed(KeyCode::X));
            let further = isize::from(mouse_wheel().1 < 0.0 || is_key_pressed(KeyCode::Z));
            zoom = zoom.saturating_add_signed(nearer - further).min(ZOOMS.len() - 1);
            if is_key_pressed(KeyCode::R) {
                self.game.clone_from(&fresh);
            }
            // Kept until a tick takes it, since a frame may have none.
            uses_door |= is_key_pressed(KeyCode::E);
            let aim = if is_mouse_button_down(MouseButton::Left) {
                Vec2::from(mouse_position()) - window::size() / 2.0
            } else {
                Vec2::ZERO
            };
            for _ in 0..ticks_left.unwrap_or(u64::MAX).min(clock.advance(get_frame_time()).into()) {
                let input = Input {
                    steer: window::steering(),
                    aim,
                    uses_door: std::mem::take(&mut uses_door),
                };
                self.tick(ticks_left.is_none().then_some(input))?;
                ticks_left = ticks_left.map(|left| left - 1);
            }
            let [view, screen] =
                self.draw(window::size(), ZOOMS[zoom], clock.alpha(), clock.is_paused())?;
            clear_background(BACKGROUND.into());
            window::paint(&mut painter, &mut self.list, view)?;
            window::paint(&mut painter, &mut self.hud, screen)?;
            if ticks_left == Some(0) || window::wants_to_quit() {
                self.flags.write_screenshot(window::screenshot)?;
                return self.report();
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
