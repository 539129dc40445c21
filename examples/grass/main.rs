//! A meadow to walk in, cut and burn: `cargo run --release --example grass`.

mod hud;
mod play;
mod saves;
mod sound;

#[path = "../shared"]
mod shared {
    pub mod game;
    pub mod meadow;
    pub mod support;
}

use game::Game;
use meadow::land::Land;
use shared::{game, meadow, support};
use std::path::PathBuf;
use support::cli::{self, Result, RunFlags};
use support::{
    canvas, font::Font, hud::Panels, picture::Picture, report, times::TickTimes, window,
};
use sward::{Assets, DrawList, Folder, Vec2};

const ZOOM: f32 = 3.0;
const TOUR_TICKS: u64 = 600;
const NO_OBJECTS: &str = "an endless meadow has no per-object version";
const USAGE: &str = "\
A meadow to walk in, cut and burn. The keys are shown on screen.

  --tufts N          how many tufts, up to 50,000,000 (100,000)
  --endless          a meadow with no edge, of which about that many are loaded
  --seed S           which meadow (1)
  --ticks T          follow a scripted tour for T ticks, then exit
  --headless         run the tour with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the last frame
  --per-object       start with the plain per-object implementation
  --threads K        how many threads (one per core)
  --save FILE        save at exit
  --load FILE        continue a save, with its own meadow
  --assets FOLDER    read art and sound from there, not from the program
  --json             print the totals as one last line";

#[derive(Debug, Default)]
struct Flags {
    run: RunFlags,
    tufts: u32,
    per_object: bool,
    endless: bool,
    save: Option<PathBuf>,
    load: Option<PathBuf>,
    assets: Option<PathBuf>,
}

fn flags() -> Result<Flags> {
    let mut flags = Flags { tufts: 100_000, ..Flags::default() };
    flags.run = RunFlags::parse(USAGE, |name, parser| {
        match name {
            "tufts" => flags.tufts = cli::number(parser, "--tufts", 0..=50_000_000)?,
            "per-object" => flags.per_object = true,
            "endless" => flags.endless = true,
            "save" => flags.save = Some(parser.value()?.into()),
            "load" => flags.load = Some(parser.value()?.into()),
            "assets" => flags.assets = Some(parser.value()?.into()),
            _ => return Ok(false),
        }
        Ok(true)
    })?
    .or_headless("grass.png");
    if flags.endless && flags.per_object {
        return Err(NO_OBJECTS.into());
    }
    if cfg!(feature = "hot-reload") {
        flags.assets.get_or_insert_with(|| concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into());
    }
    Ok(flags)
}

fn start(flags: &Flags) -> Result<Game> {
    let assets = flags.assets.as_ref().map_or_else(
        || Assets::new(game::art::embedded()),
        |folder| Assets::new(Folder::new(folder)),
    );
    let tufts = if flags.load.is_some() { 0 } else { flags.tufts };
    let new = if flags.endless { Game::endless } else { Game::new };
    let mut game = new(Land { seed: flags.run.seed, tufts }, assets)?;
    #[cfg(feature = "hot-reload")]
    game.assets.watch()?;
    if let Some(path) = &flags.load {
        game.load(path)?;
        if flags.endless && !game.is_endless() {
            return Err(format!("{} holds a meadow that has an edge", path.display()).into());
        }
        if flags.per_object && game.is_endless() {
            return Err(NO_OBJECTS.into());
        }
    }
    game.set_per_object(flags.per_object);
    Ok(game)
}

fn run_headless(mut game: Game, flags: &Flags) -> Result {
    let mut times = TickTimes::default();
    let mut costs = hud::Costs::default();
    for _ in 0..flags.run.ticks.unwrap_or(TOUR_TICKS) {
        let input = game.tour_input();
        times.time(|| costs.tick(&mut game, input));
    }
    flags.run.write_screenshot(|| {
        let [width, height] = window::SIZE;
        let mut picture = Picture::new(width, height, [0, 0, 0, 255]);
        let size = Vec2::new(width as f32, height as f32);
        let mut list = DrawList::new();

        let view = game.view(size, ZOOM, 1.0);
        costs.draw(&game, &mut list, view, 1.0);
        canvas::paint(&mut picture, &mut list, view);
        let screen = support::hud::screen(size, false);
        let font = Font::new();
        let panels = &mut Panels::begin(&font, &mut list, screen);
        panels.add_keys(hud::KEYS);
        hud::add_figures(panels, &game, &costs);
        canvas::paint(&mut picture, &mut list, screen);
        picture
    })?;
    finish(&mut game, flags, &times)
}

fn finish(game: &mut Game, flags: &Flags, times: &TickTimes) -> Result {
    if let Some(path) = &flags.save {
        game.save(path)?;
    }
    let game::Tally { ticks, rustled, cut, burnt } = game.get();
    if flags.run.json {
        report(&game.json(times.typical()));
    } else {
        report(&format!("{ticks} ticks: {rustled} tufts rustled, {cut} cut and {burnt} burnt"));
    }
    Ok(())
}

fn main() {
    let flags = cli::or_exit(flags());
    let game = cli::or_exit(start(&flags));
    if flags.run.headless {
        cli::or_exit(run_headless(game, &flags));
    } else {
        window::open("sward", play::play(game, flags));
    }
}
