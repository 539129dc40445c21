//! Draws and synthesises everything in `assets/`: `cargo run --example make_assets [FOLDER]`.

mod actors;
mod border;
mod font;
mod keep;
mod level;
mod monsters;
mod paint;
mod plants;
mod scenery;
mod sheet;
mod soldiers;
mod sounds;
mod storm;
mod tiles;

#[allow(dead_code, reason = "each program uses a part")]
#[path = "../shared/support"]
mod support {
    pub mod dice;
    pub mod picture;
}

use std::path::PathBuf;
use support::{dice, picture};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os()
        .nth(1)
        .map_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("assets"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    for (name, colors) in [("meadow", &plants::MEADOW), ("heath", &plants::HEATH)] {
        let mut sheet = plants::sheet(colors);
        scenery::add(&mut sheet, colors);
        sheet.write(&folder, name)?;
    }
    actors::sheet().write(&folder, "actors")?;
    storm::sheet().write(&folder, "storm")?;
    monsters::sheet().write(&folder, "horde")?;
    soldiers::sheet().write(&folder, "battle")?;
    tiles::ground().write(&folder.join("ground.png"))?;
    tiles::upright().write(&folder.join("upright.png"))?;
    level::write(&folder.join("horde.tmx"), keep::plan())?;
    level::write(&folder.join("battle.tmx"), border::plan())?;
    plants::strip().write(&folder.join("tuft_strip8.png"))?;
    font::picture().write(&folder.join("font.png"))?;
    sounds::write_all(&folder)?;
    println!("wrote the assets to {}", folder.display());
    Ok(())
}
