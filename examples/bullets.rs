//! A bullet storm to fly through: `cargo run --release --example bullets`.

mod shared {
    pub mod storm;
    pub mod support;
    pub mod tricks;
}

use macroquad::prelude::*;
use shared::{storm, support, tricks};
use storm::{Bullet, Enemy, Game, Input, Score, Ship, Shot, Storm};
use support::cli::{self, Result, RunFlags};
use support::hud::{self, MARGIN};
use support::times::{Meter, TickTimes};
use support::{canvas, controls::Controls, font::Font, picture::Picture, window};
use sward::{Save, Schedule, prelude::*};
use tricks::Tricks;

const BACKGROUND: [u8; 4] = [9, 9, 24, 255];
const USAGE: &str = "\
A bullet storm to fly through. The keys are shown on screen.

  --bullets N        how many live bullets, up to 10,000,000 (100,000)
  --tricks           start with curving, the cage and the laser on
  --seed S            which storm (1)
  --ticks T          fly on autopilot for T ticks, then exit
  --headless         fly with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the last frame
  --threads K        how many threads (one per core)
  --json             print the totals as one last line";

struct Session {
    game: Game,
    schedule: Schedule,
    tricks: Tricks,
    ship: Clip,
    font: Font,
    times: TickTimes,
    tick_time: Meter,
    list: DrawList,
    hud: DrawList,
}

impl Session {
    fn get<T: 'static>(&self) -> &T {
        self.game.get().expect("it is one of the resources")
    }

    fn tick(&mut self, input: Input) -> Result {
        *self.game.view::<(&mut Input,)>()?.0 = input;
        self.times.time(|| {
            self.tick_time.time(|| self.schedule.run(&mut self.game))?;
            self.tricks.tick(&mut self.game)
        })
    }

    /// Fills both lists for a window of `size`, and gives the view of each.
    fn draw(&mut self, size: Vec2, zoom: f32, alpha: f32, is_paused: bool) -> Result<[Bounds; 2]> {
        let (ship, score, bullets, shots, enemies) =
            self.game.view::<(&Ship, &Score, &Field<Bullet>, &Field<Shot>, &Field<Enemy>)>()?;
        let at = ship.position - ship.stride * (1.0 - alpha);
        let view = Bounds::centered(at, size / zoom);
        let screen = hud::screen(size, false);
        let hurt = ship.last_hurt.is_some_and(|tick| ship.ticks - tick < 12);
        let look = Sprite::new().with_rotation(ship.facing.to_angle()).with_tint(if hurt {
            RED
        } else {
            WHITE
        });
        self.list
            .begin(view)
            .interpolate(alpha)
            .add(bullets)
            .add(enemies)
            .add(shots)
            .sprite(&self.ship, 0.0, at, look);
        self.tricks.draw(&mut self.list);

        let tick = self.tick_time.seconds().unwrap_or(0.0) * 1e6;
        let live = bullets.len();
        let shown = self.list.len();
        let kills = score.kills;
        let taken = ship.hits_taken;
        let figures = format!(
            "[bullets] {live}  [in view] {shown}  [tick] {tick:.0} us  [kills] {kills}  [hit] {taken}"
        );
        let room = screen.expand(-MARGIN);
        self.font.panel_in(self.hud.begin(screen), room, Vec2::ZERO, &figures);
        if is_paused {
            self.font.panel_in(&mut self.hud, room, vec2(0.5, 0.35), "Paused");
        }
        let keys = "[WASD] fly  [mouse] aim  [click] fire  [C] curve  [B] bounce  [L] laser  [wheel] zoom  [P] pause";
        hud::key_bar(&self.font, &mut self.hud, screen, keys);
        Ok([view, screen])
    }

    fn report(&self, flags: &RunFlags) -> Result {
        let ship = self.get::<Ship>();
        let Storm { spawned, despawned, .. } = self.get();
        let ticks = ship.ticks;
        let live = self.get::<Field<Bullet>>().len();
        let hits = self.get::<Score>().hits + ship.hits_taken;
        if flags.json {
            println!(
                "{{\"ticks\":{ticks},\"live\":{live},\"spawned\":{spawned},\"despawned\":{despawned},\
                 \"hits\":{hits},\"hash\":\"{:016x}\",\"tick_ns\":{}}}",
                self.game.state_hash()?,
                self.times.typical()
            );
        } else {
            println!("{ticks} ticks: {live} bullets live, {spawned} fired, {hits} hits");
        }
        Ok(())
    }

    fn run_headless(mut self, flags: &RunFlags) -> Result {
        for _ in 0..flags.ticks.unwrap_or(600) {
            self.tick(storm::autopilot(&self.game))?;
        }
        let [width, height] = window::SIZE;
        let [view, screen] = self.draw(vec2(width as f32, height as f32), 1.0, 1.0, false)?;
        flags.write_screenshot(|| {
            let mut picture = Picture::new(width, height, BACKGROUND);
            canvas::paint(&mut picture, &mut self.list, view);
            canvas::paint(&mut picture, &mut self.hud, screen);
            picture
        })?;
        self.report(flags)
    }

    async fn play(mut self, flags: RunFlags) -> Result {
        let mut painter = Painter::new();
        let mut clock = Clock::default();
        let mut zoom = 1.0_f32;
        let mut ticks_left = flags.ticks;
        let mut controls = Controls::new(&[]);
        println!("ready");
        loop {
            controls.poll();
            clock.set_paused(clock.is_paused() != controls.is_pressed(KeyCode::P));
            zoom = (zoom * 1.25_f32.powf(controls.notches())).clamp(0.1, 3.0);
            self.tricks.curves ^= controls.is_pressed(KeyCode::C);
            self.tricks.fires_laser ^= controls.is_pressed(KeyCode::L);
            if controls.is_pressed(KeyCode::B) {
                self.tricks.toggle_cage(self.get::<Ship>().position);
            }
            let fire = is_mouse_button_down(MouseButton::Left) || controls.is_down(KeyCode::Space);
            let input = Input {
                steer: controls.steering(),
                aim: Vec2::from(mouse_position()) - window::size() / 2.0,
                fire,
            };
            for _ in 0..ticks_left.unwrap_or(u64::MAX).min(clock.advance(get_frame_time()).into()) {
                self.tick(if ticks_left.is_some() { storm::autopilot(&self.game) } else { input })?;
                ticks_left = ticks_left.map(|left| left - 1);
            }
            let [view, screen] =
                self.draw(window::size(), zoom, clock.alpha(), clock.is_paused())?;
            clear_background(BACKGROUND.into());
            window::paint(&mut painter, &mut self.list, view)?;
            window::paint(&mut painter, &mut self.hud, screen)?;
            if ticks_left == Some(0) || window::wants_to_quit() {
                flags.write_screenshot(window::screenshot)?;
                return self.report(&flags);
            }
            next_frame().await;
        }
    }
}

fn run() -> Result {
    let mut bullets = 100_000;
    let mut tricks = Tricks::new()?;
    let flags = RunFlags::parse(USAGE, |name, parser| {
        match name {
            "bullets" => bullets = cli::number(parser, "--bullets", 0..=10_000_000)?,
            "tricks" => {
                tricks.curves = true;
                tricks.fires_laser = true;
                tricks.toggle_cage(Vec2::ZERO);
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?
    .or_headless("bullets.png");
    let mut game = storm::new(bullets, flags.seed);
    let ship = storm::dress(&mut game)?;
    let schedule = storm::schedule();
    let font = Font::new();
    let session = Session {
        game,
        schedule,
        tricks,
        ship,
        font,
        times: TickTimes::default(),
        tick_time: Meter::default(),
        list: DrawList::new(),
        hud: DrawList::new(),
    };
    if flags.headless {
        return session.run_headless(&flags);
    }
    window::open("sward: bullets", session.play(flags));
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
