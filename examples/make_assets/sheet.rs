//! Lays frames out in rows, and writes them with JSON in Aseprite's array form.

use crate::paint::blank;
use crate::picture::Picture;
use std::{error::Error, path::Path};

const WIDTH: u32 = 512;

#[derive(Default)]
pub struct Sheet {
    frames: Vec<(Picture, u32)>,
    tags: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Play {
    Loop,
    PingPong,
    Once,
}

impl Sheet {
    pub fn add(
        &mut self,
        name: &str,
        ms: u32,
        play: Play,
        frames: impl IntoIterator<Item = Picture>,
    ) {
        let from = self.frames.len();
        self.frames.extend(frames.into_iter().map(|picture| (picture, ms)));
        let play = match play {
            Play::Loop => r#""direction":"forward""#,
            Play::PingPong => r#""direction":"pingpong""#,
            Play::Once => r#""direction":"forward","repeat":"1""#,
        };
        self.tags.push(format!(
            r#"{{"name":"{name}","from":{from},"to":{},{play}}}"#,
            self.frames.len() - 1
        ));
    }

    pub fn still(&mut self, name: &str, picture: Picture) {
        self.add(name, 100, Play::Loop, [picture]);
    }

    pub fn write(&self, folder: &Path, name: &str) -> Result<(), Box<dyn Error>> {
        let mut image = blank(WIDTH, 2048);
        let mut entries = Vec::new();
        let mut x = 0;
        let mut y = 0;
        let mut bottom = 0;
        for (picture, ms) in &self.frames {
            let [left, top, w, h] = trimmed(picture);
            if x + w > WIDTH as i32 {
                (x, y) = (0, bottom);
            }
            for (dx, dy) in (0..h).flat_map(|dy| (0..w).map(move |dx| (dx, dy))) {
                image.set(x + dx, y + dy, picture.get(left + dx, top + dy));
            }
            let rect = |x, y| format!(r#"{{"x":{x},"y":{y},"w":{w},"h":{h}}}"#);
            entries.push(format!(
                r#"{{"frame":{},"spriteSourceSize":{},"sourceSize":{{"w":{},"h":{}}},"duration":{ms}}}"#,
                rect(x, y),
                rect(left, top),
                picture.width,
                picture.height
            ));
            x = x + w + 1;
            bottom = bottom.max(y + h + 1);
        }
        image.height = bottom as u32;
        image.pixels.truncate((WIDTH * image.height) as usize);
        image.write(&folder.join(format!("{name}.png")))?;
        let frames = entries.join(",\n");
        let tags = self.tags.join(",\n");
        let meta = format!(r#""image":"{name}.png","size":{{"w":{WIDTH},"h":{bottom}}}"#);
        let json = format!(
            "{{\"frames\":[\n{frames}\n],\"meta\":{{{meta},\"frameTags\":[\n{tags}\n]}}}}\n"
        );
        Ok(std::fs::write(folder.join(format!("{name}.json")), json)?)
    }
}

fn trimmed(picture: &Picture) -> [i32; 4] {
    let span = |lines: u32, across: u32, at: fn(i32, i32) -> (i32, i32)| {
        let filled = |&line: &i32| {
            (0..across as i32).map(|step| at(line, step)).any(|(x, y)| picture.get(x, y)[3] > 0)
        };
        let first = (0..lines as i32).find(filled).unwrap_or(0);
        (first, (0..lines as i32).rfind(filled).unwrap_or(0) - first + 1)
    };
    let (left, width) = span(picture.width, picture.height, |x, y| (x, y));
    let (top, height) = span(picture.height, picture.width, |y, x| (x, y));
    [left, top, width, height]
}
