//! Command 20,000 soldiers against as many: `cargo run --release --example battle`.

mod shared {
    pub mod battle;
    pub mod horde;
    pub mod support;
}

use battle::art::{self, Art};
use battle::{Command, Game, Gate, SQUADS, Soldier, TEAMS, rules};
use macroquad::prelude::*;
use shared::{battle, horde, support};
use std::path::PathBuf;
use support::cli::{self, Result, RunFlags};
use support::hud::{self, Panels};
use support::times::{Meter, TickTimes};
use support::{
    canvas, controls::Controls, files, picture::Picture, report, touch::Button, window, zoom::Zoom,
};
use sward::{Handle, Level, Overlay, Save, Schedule, prelude::*};

const BACKGROUND: [u8; 4] = [22, 30, 34, 255];
const ZOOMS: &[f32] = &[0.25, 0.35, 0.5, 0.75, 1.0, 2.0, 3.0, 4.0];
const ZOOM: f32 = 0.5;
/// In pixels of the window a second.
const PAN_SPEED: f32 = 700.0;
const KEYS: &str = "[drag] pick  [right click] send  [F] attack  [WASD] look  [wheel]/[Z]/[X] zoom  [G] overlay  [P] pause  [R] restart";
const BUTTONS: &[Button] = &[
    Button::new("attack", KeyCode::F).large(),
    Button::new("+", KeyCode::X),
    Button::new("-", KeyCode::Z),
    Button::new("pause", KeyCode::P),
    Button::new("restart", KeyCode::R),
];
/// A tap picks the squads within this many pixels of it.
const FINGER: f32 = 22.0;
const USAGE: &str = "\
Command the red army against the blue one. The keys are shown on screen.

  --enemies N        how many in each army, up to 1,000,000 (20,000)
  --level FILE       a Tiled or LDtk level. Walls are the tiles that are `solid`, or a layer called walls or
                     collision. It may have the tiles `water`, and the objects `red`, `blue` and `door`
  --seed S           which battle (1)
  --ticks T          play on autopilot for T ticks, then exit
  --headless         play with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the last frame
  --threads K        how many threads (one per core)
  --json             print the totals as one last line";

struct Session {
    flags: RunFlags,
    level: Handle<Level>,
    game: Game,
    schedule: Schedule,
    art: Art,
    list: DrawList,
    hud: DrawList,
    times: TickTimes,
    tick_time: Meter,
    picked: [bool; SQUADS],
}

impl Session {
    fn new(level: Handle<Level>, count: u32, flags: RunFlags) -> Result<Self> {
        let mut game =
            battle::new(&level, count, flags.seed, flags.ticks.is_some() || flags.headless)?;
        Ok(Self {
            art: Art::dress(&mut game, &level)?,
            flags,
            level,
            game,
            schedule: rules::schedule(),
            list: DrawList::new(),
            hud: DrawList::new(),
            times: TickTimes::default(),
            tick_time: Meter::default(),
            picked: [false; SQUADS],
        })
    }

    fn get<T: 'static>(&self) -> &T {
        self.game.get().expect("it is one of the resources")
    }

    fn tick(&mut self) -> Result {
        Ok(self.times.time(|| self.tick_time.time(|| self.schedule.run(&mut self.game)))?)
    }

    /// Picks every squad of the player's that has a soldier in `area`.
    fn pick(&mut self, area: Bounds) -> Result {
        let (soldiers,) = self.game.view::<(&mut Field<Soldier>,)>()?;
        self.picked.fill(false);
        soldiers
            .query((TEAMS[0], area))
            .iter()
            .for_each(|(_, soldier)| self.picked[usize::from(*soldier.squad)] = true);
        let variant = |squad: u8| if self.picked[usize::from(squad)] { art::PICKED } else { 0 };
        soldiers
            .select(TEAMS[0])
            .each(|soldier, row| row.sprite_mut().variant = variant(*soldier.squad));
        report(&format!(
            "picked {} squads",
            self.picked.iter().filter(|&&is_picked| is_picked).count()
        ));
        Ok(())
    }

    /// A tap on a squad that is not picked picks it, and any other sends those that are.
    fn tap(&mut self, at: Vec2, reach: f32) -> Result {
        let area = Bounds::centered(at, Vec2::splat(2.0 * reach));
        let has_others = self
            .get::<Field<Soldier>>()
            .query((TEAMS[0], area))
            .iter()
            .any(|(_, soldier)| !self.picked[usize::from(*soldier.squad)]);
        if has_others { self.pick(area) } else { self.send(at) }
    }

    fn send(&mut self, goal: Vec2) -> Result {
        let (routes, command) = self.game.view::<(&mut FlowFields, &mut Command)>()?;
        (0..)
            .zip(self.picked)
            .filter(|squad| squad.1)
            .for_each(|(squad, _)| routes.aim(squad, goal));
        command.is_on_autopilot = false;
        report("sent");
        Ok(())
    }

    /// Fills both lists. With no `controls` it lists the keys. `drag` is a box that the player is drawing.
    fn draw(
        &mut self,
        view: Bounds,
        (screen, controls): (Bounds, Option<&Controls>),
        alpha: f32,
        drag: Option<Bounds>,
    ) -> Result {
        self.art.draw(&mut self.game, &self.level, &mut self.list, view, alpha)?;
        let [red, blue] = battle::strengths(self.get());
        let goals = (0..)
            .zip(self.picked)
            .filter(|squad| squad.1)
            .filter_map(|(squad, _)| self.game.get::<FlowFields>()?.goal(squad));
        let panels = &mut Panels::begin(&self.art.font, &mut self.hud, screen);
        let (font, list) = (panels.font, &mut *panels.list);
        let on_screen = |at: Vec2| (at - view.min) / view.size() * screen.size();
        goals.for_each(|goal| _ = font.panel(list, on_screen(goal), Vec2::splat(0.5), "[x]"));
        drag.inspect(|drag| {
            font.fill(
                list,
                Bounds::new(on_screen(drag.min), on_screen(drag.max)),
                [255, 240, 176, 60],
            )
        });
        match controls {
            Some(controls) => controls.draw(panels, KEYS),
            None => panels.add_keys(KEYS),
        }
        panels.add_first(
            Vec2::ZERO,
            &[format!(
                "[red] {red:>9}\n[blue]{blue:>9}\n[tick]{:>6} ms",
                self.tick_time.text(1e3, 2)
            )],
        );
        if red.min(blue) == 0 {
            let sign = ["Both have fallen.", "Blue has won.", "Red has won."]
                [usize::from(blue > 0) + 2 * usize::from(red > 0)];
            panels.add(vec2(0.5, 0.3), sign);
        }
        if let Some(controls) = controls.filter(|controls| controls.is_touch()) {
            panels.add(
                Vec2::X,
                if self.picked.contains(&true) {
                    "[tap] where to send them"
                } else {
                    "[tap] a red squad"
                },
            );
            controls.add_hint(panels);
        }
        Ok(())
    }

    fn report(&self) -> Result {
        let ([red, blue], ticks, gate) =
            (battle::strengths(self.get()), self.get::<Command>().ticks, self.get::<Gate>().health);
        if self.flags.json {
            let (hash, time) = (self.game.state_hash()?, self.times.typical());
            report(&format!(
                r#"{{"ticks":{ticks},"red":{red},"blue":{blue},"gate":{gate:.3},"hash":"{hash:016x}","tick_ns":{time}}}"#
            ));
        } else {
            report(&format!("{ticks} ticks: {red} red and {blue} blue stand"));
        }
        Ok(())
    }

    fn run_headless(mut self) -> Result {
        (0..self.flags.ticks.unwrap_or(600)).try_for_each(|_| self.tick())?;
        let [width, height] = window::SIZE;
        let size = vec2(width as f32, height as f32);
        let (view, screen) =
            (Bounds::centered(self.level.bounds().center(), size / ZOOM), hud::screen(size, false));
        self.draw(view, (screen, None), 1.0, None)?;
        self.flags.write_screenshot(|| {
            let mut picture = Picture::new(width, height, BACKGROUND);
            canvas::paint(&mut picture, &mut self.list, view);
            canvas::paint(&mut picture, &mut self.hud, screen);
            picture
        })?;
        self.report()
    }

    async fn play(mut self) -> Result {
        let (mut painter, mut clock, fresh) = (Painter::new(), Clock::default(), self.game.clone());
        // A machine that cannot keep up plays slowly, and not in jerks.
        clock.set_max_ticks(3);
        let (mut controls, mut zoom, area) = (
            Controls::new(BUTTONS).with_drag("look"),
            Zoom::new(ZOOMS, if window::size().x < 800.0 { ZOOMS[0] } else { ZOOM }),
            self.level.bounds(),
        );
        let (mut center, mut drag_start, mut ticks_left) = (area.center(), None, self.flags.ticks);
        let mut shows_overlay = false;
        report("ready");
        loop {
            controls.poll();
            shows_overlay ^= controls.is_pressed(KeyCode::G);
            if controls.is_pressed(KeyCode::P) {
                clock.set_paused(!clock.is_paused());
                report(if clock.is_paused() { "paused" } else { "playing" });
            }
            if controls.is_pressed(KeyCode::R) {
                self.game.clone_from(&fresh);
                self.picked.fill(false);
            }
            self.game.view::<(&mut Command,)>()?.0.is_on_autopilot |=
                controls.is_pressed(KeyCode::F);
            zoom.change(controls.zoom_steps(), controls.notches());
            center = (center + controls.steering() * PAN_SPEED * get_frame_time() / zoom.get())
                .clamp(area.min, area.max);
            let view = Bounds::centered(center, window::size() / zoom.get());
            // A quick drag can start and end within one frame, so each press and release comes with its own place.
            for &(button, is_down, at) in controls.clicks() {
                let at = view.min + at / window::size() * view.size();
                match (button, is_down, drag_start) {
                    (MouseButton::Left, true, _) => drag_start = Some(at),
                    (MouseButton::Left, false, Some(start)) => {
                        self.pick(Bounds::new(at.min(start), at.max(start)).expand(4.0))?;
                        drag_start = None;
                    }
                    (MouseButton::Right, true, _) => self.send(at)?,
                    _ => {}
                }
            }
            for &at in controls.taps() {
                self.tap(view.min + at / window::size() * view.size(), FINGER / zoom.get())?;
            }
            for _ in 0..ticks_left.unwrap_or(u64::MAX).min(clock.advance(get_frame_time()).into()) {
                self.tick()?;
                ticks_left = ticks_left.map(|left| left - 1);
            }
            let (screen, mouse) = (controls.screen(), window::mouse(view));
            self.draw(
                view,
                (screen, Some(&controls)),
                clock.alpha(),
                drag_start.map(|start| Bounds::new(mouse.min(start), mouse.max(start))),
            )?;

            if shows_overlay {
                self.list.add_overlay(
                    self.game.view::<(&Field<Soldier>, &TileMap, &FlowFields)>()?,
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
                ticks_left = None;
            }
            next_frame().await;
        }
    }
}

fn run() -> Result {
    let (mut count, mut file) = (20_000, None);
    let flags = RunFlags::parse(USAGE, |name, parser| {
        match name {
            "enemies" => count = cli::number(parser, "--enemies", 0..=1_000_000)?,
            "level" => file = Some(PathBuf::from(parser.value()?)),
            _ => return Ok(false),
        }
        Ok(true)
    })?
    .or_headless("battle.png");
    let (mut assets, name) = match file {
        Some(file) => files::store_for_any(&file)?,
        None => (art::embedded(), art::LEVEL.into()),
    };
    let session = Session::new(assets.get(&name)?, count, flags)?;
    if session.flags.headless {
        return session.run_headless();
    }
    window::open("sward: battle", session.play());
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
