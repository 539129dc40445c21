//! The horde's level, as a Tiled map: a ruined keep by a river.

use crate::dice::{Dice, noise};
use crate::tiles::{self, BRIDGE, DIRT, DOOR, FLOOR, FRINGE, GRASS, ROCK, TREE, WALL, WATER};
use base64::Engine;
use std::{error::Error, fmt::Write as _, io::Write as _, path::Path};
use sward::Vec2;

const SIZE: [i32; 2] = [288, 224];
/// The middle of the keep, and the tile of each leaf of its door.
const KEEP: [i32; 2] = [136, 112];
const DOORWAY: [[i32; 2]; 3] = [[135, 121], [136, 121], [137, 121]];
const BRIDGES: [i32; 3] = [44, 112, 180];
const FIRST_UPRIGHT: u32 = 41;

fn is_river(x: i32, y: i32) -> bool {
    let bend = (y - KEEP[1]) as f32;
    let middle =
        161.0 + 16.0 * (1.0 - libm::cosf(bend / 24.0)) + 3.0 * noise(1, Vec2::new(0.0, bend / 7.0));
    let is_pond = (Vec2::new(x as f32 - 104.0, (y as f32 - 90.0) * 1.4)).length()
        + 5.0 * noise(2, Vec2::new(x as f32, y as f32) / 5.0)
        < 13.0;
    (x as f32 - middle).abs() < 3.6 || is_pond
}

/// The first tile of its kind.
fn ground(x: i32, y: i32) -> u32 {
    let across_bridge = BRIDGES.iter().map(|bridge| y - bridge).find(|across| across.abs() <= 2);
    let is_road = |across: i32, along: i32| {
        (across as f32 + 2.4 * noise(3, Vec2::new(along as f32 / 9.0, 0.0)) - 1.2).abs() < 1.9
    };
    match across_bridge {
        Some(across)
            if (-2..=2)
                .any(|other| (-1..=1).any(|side| is_river(x + side, y - across + other)))
                && x > KEEP[0] =>
        {
            BRIDGE + u32::from(across == -2) + 2 * u32::from(across == 2)
        }
        _ if is_river(x, y) => WATER,
        _ if (x - KEEP[0]).abs() <= 7 && (y - KEEP[1]).abs() <= 4 => FLOOR,
        _ if BRIDGES.iter().any(|bridge| is_road(y - bridge, x)) || is_road(x - KEEP[0], y) => DIRT,
        _ => GRASS,
    }
}

fn upright(x: i32, y: i32) -> Option<u32> {
    let mut dice = Dice((y * SIZE[0] + x) as u64);
    let (across, down) = ((x - KEEP[0]).abs(), (y - KEEP[1]).abs());
    let is_keep =
        (across == 14 && (2..=9).contains(&down)) || (down == 9 && across <= 14 && across > 1);
    let is_pillar = across == 7 && down == 4;
    let is_rim = x.min(y).min(SIZE[0] - 1 - x).min(SIZE[1] - 1 - y) == 0;
    // Broken field walls, on a wide lattice.
    let at = Vec2::new(x as f32, y as f32);
    let is_ruin =
        (x % 26 == 8 || y % 22 == 13) && noise(4, at / 6.0) > 0.52 && across.max(down) > 16;
    let is_wood = noise(5, at / 14.0) > 0.68 && across.max(down) > 16;
    match dice.below(1000) {
        _ if is_keep || is_pillar || is_rim => Some(WALL + dice.below(4)),
        _ if ground(x, y) != GRASS => None,
        _ if is_ruin => Some(WALL + dice.below(4)),
        ..90 if is_wood => Some(TREE + dice.below(2)),
        ..4 => Some(TREE + dice.below(3).min(ROCK - TREE)),
        _ => None,
    }
}

fn fringe(x: i32, y: i32) -> Option<u32> {
    let sides = [[0, -1], [1, 0], [0, 1], [-1, 0]].into_iter().enumerate();
    let grassy: u32 = sides
        .map(|(side, [across, down])| u32::from(ground(x + across, y + down) == GRASS) << side)
        .sum();
    (grassy != 0 && [DIRT, FLOOR, WATER].contains(&ground(x, y))).then_some(FRINGE + grassy)
}

fn layer(
    id: u32,
    name: &str,
    extra: &str,
    number: impl Fn(i32, i32) -> Option<u32>,
) -> Result<String, Box<dyn Error>> {
    let [width, height] = SIZE;
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    for index in 0..width * height {
        packer.write_all(&number(index % width, index / width).unwrap_or(0).to_le_bytes())?;
    }
    let data = base64::engine::general_purpose::STANDARD.encode(packer.finish()?);
    Ok(format!(
        " <layer id=\"{id}\" name=\"{name}\" width=\"{width}\" height=\"{height}\">\n{extra}  \
         <data encoding=\"base64\" compression=\"zlib\">{data}</data>\n </layer>\n"
    ))
}

fn flag(name: &str) -> String {
    format!("<properties><property name=\"{name}\" type=\"bool\" value=\"true\"/></properties>")
}

pub fn write(folder: &Path) -> Result<(), Box<dyn Error>> {
    tiles::ground().write(&folder.join("ground.png"))?;
    tiles::upright().write(&folder.join("upright.png"))?;
    let ([width, height], [wide, high]) = (SIZE, tiles::UPRIGHT_SIZE);
    let mut map = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="16" tileheight="16" infinite="0" nextlayerid="5" nextobjectid="5">
 <tileset firstgid="1" name="ground" tilewidth="16" tileheight="16" tilecount="40" columns="8">
  <image source="ground.png" width="128" height="80"/>
"#
    );
    (GRASS..DIRT).try_for_each(|id| writeln!(map, r#"  <tile id="{id}" type="grass"/>"#))?;
    let frames: String = [0, 1, 2, 3, 2, 1]
        .map(|frame| format!(r#"<frame tileid="{}" duration="220"/>"#, WATER + frame))
        .concat();
    writeln!(map, r#"  <tile id="{WATER}" type="water"><animation>{frames}</animation></tile>"#)?;
    writeln!(
        map,
        r#" </tileset>
 <tileset firstgid="{FIRST_UPRIGHT}" name="upright" tilewidth="{wide}" tileheight="{high}" tilecount="8" columns="8">
  <tileoffset x="-8" y="0"/>
  <image source="upright.png" width="{}" height="{high}"/>"#,
        8 * wide
    )?;
    (WALL..DOOR)
        .try_for_each(|id| writeln!(map, r#"  <tile id="{id}">{}</tile>"#, flag("solid")))?;
    map += " </tileset>\n";
    map += &layer(1, "ground", "", |x, y| {
        let kind = ground(x, y);
        Some(1 + kind + if kind < WATER { Dice((x * 1000 + y) as u64).below(4) } else { 0 })
    })?;
    map += &layer(2, "fringes", "", |x, y| Some(1 + fringe(x, y)?))?;
    map += &layer(3, "upright", &format!("  {}\n", flag("ysort")), |x, y| {
        Some(FIRST_UPRIGHT + upright(x, y)?)
    })?;
    map += " <objectgroup id=\"4\" name=\"things\">\n";
    writeln!(
        map,
        r#"  <object id="1" name="start" x="{}" y="{}"><point/></object>"#,
        KEEP[0] * 16 + 8,
        KEEP[1] * 16 + 8
    )?;
    for (id, [x, y]) in (2..).zip(DOORWAY) {
        let (number, x, y) = (FIRST_UPRIGHT + DOOR, x * 16, y * 16 + 16);
        writeln!(
            map,
            r#"  <object id="{id}" type="door" gid="{number}" x="{x}" y="{y}" width="{wide}" height="{high}"/>"#
        )?;
    }
    Ok(std::fs::write(folder.join("horde.tmx"), map + " </objectgroup>\n</map>\n")?)
}
