//! Writes a level as a Tiled map.

use crate::dice::Dice;
use crate::tiles::{self, DIRT, DOOR, FLOOR, FRINGE, GRASS, WALL, WATER};
use base64::Engine;
use std::{error::Error, fmt::Write as _, io::Write as _, path::Path};

const FIRST_UPRIGHT: u32 = 41;

pub struct Plan {
    pub size: [i32; 2],
    /// The first tile of its kind.
    pub ground: fn(i32, i32) -> u32,
    pub upright: fn(i32, i32) -> Option<u32>,
    /// The name and the tile of each marked point.
    pub points: &'static [(&'static str, [i32; 2])],
    /// The tile of each leaf of a door.
    pub doorway: Vec<[i32; 2]>,
}

fn fringe(ground: fn(i32, i32) -> u32, x: i32, y: i32) -> Option<u32> {
    let sides = [[0, -1], [1, 0], [0, 1], [-1, 0]].into_iter().enumerate();
    let grassy: u32 = sides
        .map(|(side, [across, down])| u32::from(ground(x + across, y + down) == GRASS) << side)
        .sum();
    (grassy != 0 && [DIRT, FLOOR, WATER].contains(&ground(x, y))).then_some(FRINGE + grassy)
}

fn layer(
    [width, height]: [i32; 2],
    id: u32,
    name: &str,
    extra: &str,
    number: impl Fn(i32, i32) -> Option<u32>,
) -> Result<String, Box<dyn Error>> {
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

pub fn write(
    path: &Path,
    Plan { size, ground, upright, points, doorway }: Plan,
) -> Result<(), Box<dyn Error>> {
    let ([width, height], [wide, high], next_id) =
        (size, tiles::UPRIGHT_SIZE, 1 + points.len() + doorway.len());
    let mut map = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="16" tileheight="16" infinite="0" nextlayerid="5" nextobjectid="{next_id}">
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
    map += &layer(size, 1, "ground", "", |x, y| {
        let kind = ground(x, y);
        Some(1 + kind + if kind < WATER { Dice((x * 1000 + y) as u64).below(4) } else { 0 })
    })?;
    map += &layer(size, 2, "fringes", "", |x, y| Some(1 + fringe(ground, x, y)?))?;
    map += &layer(size, 3, "upright", &format!("  {}\n", flag("ysort")), |x, y| {
        Some(FIRST_UPRIGHT + upright(x, y)?)
    })?;
    map += " <objectgroup id=\"4\" name=\"things\">\n";
    for (id, (name, [x, y])) in (1..).zip(points) {
        writeln!(
            map,
            r#"  <object id="{id}" name="{name}" x="{}" y="{}"><point/></object>"#,
            x * 16 + 8,
            y * 16 + 8
        )?;
    }
    for (id, [x, y]) in (1 + points.len()..).zip(doorway) {
        let (number, x, y) = (FIRST_UPRIGHT + DOOR, x * 16, y * 16 + 16);
        writeln!(
            map,
            r#"  <object id="{id}" type="door" gid="{number}" x="{x}" y="{y}" width="{wide}" height="{high}"/>"#
        )?;
    }
    Ok(std::fs::write(path, map + " </objectgroup>\n</map>\n")?)
}
