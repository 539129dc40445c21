//! Draws and synthesises everything in `assets/`: `cargo run --example make_assets [FOLDER]`.

mod actors;
#[allow(dead_code)]
#[path = "../support/dice.rs"]
mod dice;
mod font;
mod level;
mod monsters;
mod paint;
#[path = "../support/picture.rs"]
mod picture;
mod plants;
mod scenery;
mod sheet;
mod sounds;
mod storm;
mod tiles;

use std::path::PathBuf;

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
    level::write(&folder)?;
    plants::strip().write(&folder.join("tuft_strip8.png"))?;
    font::picture().write(&folder.join("font.png"))?;
    sounds::write_all(&folder)?;
    println!("wrote the assets to {}", folder.display());
    Ok(())
}
