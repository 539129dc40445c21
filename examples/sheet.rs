//! Checks your own art: `cargo run --release --example sheet -- FILE`.

mod shared {
    pub mod support;
}

use macroquad::prelude::*;
use shared::support;
use std::path::{Path, PathBuf};
use support::cli::{self, Result};
use support::{font::Font, picture::Picture, window};
use sward::{Assets, Folder, Sheet, prelude::*};

const PER_PAGE: usize = 24;
const USAGE: &str = "\
Plays the clips of a sprite sheet: Aseprite or TexturePacker JSON, .aseprite, Starling XML, .atlas or PNG.

  sheet FILE [OPTIONS]

  --grid WxH           FILE is a PNG of frames this size (a name like run_strip8.png needs none)
  --margin N           the grid starts this far from the left and the top
  --spacing N          the grid has this much between its frames
  --layer NAME         draw just this layer or group of an .aseprite file
  --series             count each numbered series of frames as a clip
  --root FOLDER        images may be anywhere below this folder, not just below FILE's
  --json               print the frames and clips, with no window
  --frame I --png OUT  write frame I at its untrimmed size, with no window";

#[derive(Default)]
struct Flags {
    file: Option<PathBuf>,
    root: Option<PathBuf>,
    grid: Option<[u32; 2]>,
    margin: Option<u32>,
    spacing: Option<u32>,
    layer: Option<String>,
    series: bool,
    json: bool,
    frame: Option<usize>,
    png: Option<PathBuf>,
}

fn flags() -> Result<Flags> {
    use lexopt::Arg::{Long, Short, Value};
    let mut flags = Flags::default();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("json") => flags.json = true,
            Long("series") => flags.series = true,
            Long("layer") => flags.layer = Some(parser.value()?.to_string_lossy().into()),
            Long("margin") => flags.margin = Some(cli::number(&mut parser, "--margin", 0..=8192)?),
            Long("spacing") => {
                flags.spacing = Some(cli::number(&mut parser, "--spacing", 0..=8192)?)
            }
            Long("frame") => {
                flags.frame = Some(cli::number(&mut parser, "--frame", 0..=Clip::MAX_FRAMES)?)
            }
            Long("png") => flags.png = Some(parser.value()?.into()),
            Long("root") => flags.root = Some(parser.value()?.into()),
            Long("grid") => {
                let size = parser.value()?.to_string_lossy().to_lowercase();
                let sides = size
                    .split_once('x')
                    .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
                flags.grid = Some(sides.ok_or("--grid takes a size such as 32x32")?);
            }
            Long("help") | Short('h') => cli::help(USAGE),
            Value(file) if flags.file.is_none() => flags.file = Some(file.into()),
            other => return cli::unexpected(other),
        }
    }
    if flags.frame.is_some() != flags.png.is_some() {
        return Err("--frame and --png go together".into());
    }
    if flags.grid.is_none() && flags.margin.or(flags.spacing).is_some() {
        return Err("--margin and --spacing need --grid".into());
    }
    Ok(flags)
}

fn load(flags: &Flags) -> Result<Sheet> {
    let resolve = |path: &Path| {
        path.canonicalize().map_err(|error| format!("cannot read {}: {error}", path.display()))
    };
    let file = resolve(flags.file.as_deref().ok_or("which file? Try --help")?)?;
    let root = resolve(flags.root.as_deref().or(file.parent()).unwrap_or(&file))?;
    let name =
        file.strip_prefix(&root).map_err(|_| "the file is not below --root")?.to_string_lossy();
    let mut assets = Assets::new(Folder::new(&root));
    let [margin, spacing] = [flags.margin, flags.spacing].map(|gap| [gap.unwrap_or(0); 2]);
    let sheet = match (flags.grid, &flags.layer) {
        (Some(size), _) if flags.margin.or(flags.spacing).is_none() => {
            Sheet::from_grid(&*assets.get(&name)?, size, 0.1)
        }
        (Some(size), _) => {
            Sheet::from_spaced_grid(&*assets.get(&name)?, size, margin, spacing, 0.1)
        }
        (None, Some(layer)) => Sheet::from_aseprite_layer(&std::fs::read(&file)?, layer),
        (None, None) => Ok(Sheet::clone(&*assets.get(&name)?)),
    };
    Ok(sheet.map_err(|error| format!("{name}: {error}"))?)
}

/// Each clip, and which of the sheet's frames it has.
fn clips(sheet: &Sheet, with_series: bool) -> Result<Vec<(Clip, &[usize])>> {
    let tags = sheet
        .clips()
        .iter()
        .enumerate()
        .map(|(index, clip)| Ok((clip.clone(), sheet.frames_of(index).unwrap_or_default())));
    let is_new = |name: &str| with_series && sheet.clips().iter().all(|clip| clip.name() != name);
    let series = sheet.all_series().filter(|(name, _)| is_new(name));
    tags.chain(
        series
            .map(|(name, frames)| Ok((sheet.cut(frames.iter().copied())?.with_name(name), frames))),
    )
    .collect()
}

fn json(sheet: &Sheet, clips: &[(Clip, &[usize])]) -> String {
    let clips = clips.iter().map(|(clip, frames)| {
        let frames: Vec<_> = clip.sequence().map(|step| frames[step]).collect();
        let ms: Vec<_> = clip
            .sequence()
            .map(|step| (f64::from(clip.frames()[step].seconds) * 1000.0).round() as u64)
            .collect();
        let [name, frames, ms] =
            [serde_json::json!(clip.name()), serde_json::json!(frames), serde_json::json!(ms)];
        format!(r#"{{"name":{name},"frames":{frames},"ms":{ms}}}"#)
    });
    format!(
        r#"{{"frames":{},"clips":[{}]}}"#,
        sheet.frames().len(),
        clips.collect::<Vec<_>>().join(",")
    )
}

async fn play(sheet: Sheet, with_series: bool) -> Result {
    let font = Font::new();
    let mut painter = Painter::new();
    let mut list = DrawList::new();
    let mut page = 0;
    let all = [sheet.cut(0..sheet.frames().len())?.with_name("(all frames)")];
    let own: Vec<_> = clips(&sheet, with_series || sheet.clips().is_empty())?
        .into_iter()
        .map(|(clip, _)| clip)
        .collect();
    let clips = if own.is_empty() { &all[..] } else { &own };
    let pages = clips.len().div_ceil(PER_PAGE);
    while !window::wants_to_quit() {
        page = (page + pages + usize::from(is_key_pressed(KeyCode::Right))
            - usize::from(is_key_pressed(KeyCode::Left)))
            % pages;
        let view = Bounds::new(Vec2::ZERO, window::size() / 2.0);
        let shown = clips.chunks(PER_PAGE).nth(page).unwrap_or_default();
        let columns = ((shown.len() as f32 * 1.5).sqrt().ceil() as usize).min(shown.len());
        let cell = (view.size() - Vec2::Y * 20.0)
            / vec2(columns as f32, shown.len().div_ceil(columns) as f32);
        list.begin(view);
        for (index, clip) in shown.iter().enumerate() {
            let center = cell * (vec2((index % columns) as f32, (index / columns) as f32) + 0.5);
            let size = clip
                .frames()
                .iter()
                .fold(Vec2::ONE, |size, frame| size.max(frame.size.map(|side| side as f32).into()));
            let fit = ((cell - 18.0) / size).min_element().max(0.01);
            let scale = if fit > 0.5 { (fit * 2.0).floor() / 2.0 } else { fit };
            font.fill(&mut list, Bounds::centered(center, cell - 3.0), [78, 84, 98, 255]);
            // One that ends starts again after a moment.
            let seconds = get_time()
                % (f64::from(clip.duration()) * (3.0 / f64::from(clip.duration())).ceil());
            let at = center - Vec2::Y * 6.0 + (clip.frames()[0].pivot - size / 2.0) * scale;
            list.sprite(
                clip,
                seconds,
                at,
                Sprite::new().with_scale([scale, scale]).with_depth(0.0),
            );
            font.panel(
                &mut list,
                center + Vec2::Y * (cell.y / 2.0 - 1.5),
                vec2(0.5, 1.0),
                clip.name(),
            );
        }
        let keys = format!("page {} of {pages}  [Left]/[Right] turn", page + 1);
        support::hud::key_bar(&font, &mut list, view, &keys);
        clear_background(Color::from_hex(0x30343f));
        window::paint(&mut painter, &mut list, view)?;
        next_frame().await;
    }
    Ok(())
}

fn run() -> Result {
    let flags = flags()?;
    let sheet = load(&flags)?;
    if let Some((index, path)) = flags.frame.zip(flags.png.as_ref()) {
        Picture::of_frame(sheet.texture(), &sheet.cut([index])?.frames()[0]).write(path)?;
    }
    if flags.json {
        println!("{}", json(&sheet, &clips(&sheet, flags.series)?));
    } else if flags.png.is_none() {
        window::open("sward: sheet", play(sheet, flags.series));
    }
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
