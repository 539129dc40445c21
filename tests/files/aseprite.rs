//! `.aseprite` files, built here from the published description of the format.

use crate::json_sheets::{picture, sequence};
use std::io::Write;
use sward::{Sheet, Vec2};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn dwords(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [words(&[text.len() as u16]), text.into()].concat()
}

fn zipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn chunk(kind: u16, parts: &[Vec<u8>]) -> Vec<u8> {
    [dwords(&[parts.concat().len() as u32 + 6]), words(&[kind]), parts.concat()].concat()
}

fn layer(flags: u16, kind: u16, level: u16, opacity: u8) -> Vec<u8> {
    chunk(
        0x2004,
        &[
            words(&[flags, kind, level, 0, 0, 0]),
            vec![opacity, 0, 0, 0],
            string("layer"),
            dwords(&[0]),
        ],
    )
}

fn cel(
    layer: u16,
    [x, y]: [u16; 2],
    opacity: u8,
    [kind, z_index]: [u16; 2],
    content: &[Vec<u8>],
) -> Vec<u8> {
    chunk(
        0x2005,
        &[
            words(&[layer, x, y]),
            vec![opacity],
            words(&[kind, z_index]),
            vec![0; 5],
            content.concat(),
        ],
    )
}

fn dot(layer: u16, at: [u16; 2], opacity: u8, pixel: &[u8]) -> Vec<u8> {
    cel(layer, at, opacity, [2, 0], &[words(&[1, 1]), zipped(pixel)])
}

fn tag([from, to]: [u16; 2], direction: u8, repeat: u16) -> Vec<u8> {
    chunk(
        0x2018,
        &[
            words(&[1, 0, 0, 0, 0, from, to]),
            vec![direction],
            words(&[repeat]),
            vec![0; 10],
            string("tag"),
        ],
    )
}

/// A canvas of 4 x 4.
fn file(depth: u16, flags: u32, frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut file =
        [dwords(&[0]), words(&[0xA5E0, frames.len() as u16, 4, 4, depth]), dwords(&[flags])]
            .concat();
    file.resize(128, 0);
    for (index, chunks) in frames.iter().enumerate() {
        let head = words(&[0xF1FA, chunks.len() as u16, 50 * (index as u16 + 1), 0, 0, 0]);
        file.extend([dwords(&[chunks.concat().len() as u32 + 16]), head, chunks.concat()].concat());
    }
    file
}

pub fn layered() -> Vec<u8> {
    let slice =
        chunk(0x2022, &[dwords(&[1, 2, 0]), string("feet"), dwords(&[0, 1, 1, 2, 2, 0, 2])]);
    let icc_profile = chunk(0x2007, &[words(&[2, 0]), vec![0; 12], dwords(&[0])]);
    let layers = [
        layer(1, 0, 0, 255),
        layer(1, 0, 0, 255),
        layer(0, 1, 0, 255),
        layer(1, 0, 1, 255),
        layer(65, 0, 0, 255),
    ];
    let first = [
        dot(0, [1, 1], 255, &RED),
        dot(1, [1, 1], 128, &BLUE),
        dot(3, [0, 0], 255, &RED),
        dot(4, [3, 3], 255, &RED),
    ];
    let second = vec![
        cel(0, [1, 1], 255, [1, 0], &[words(&[0])]),
        cel(1, [2, 3], 64, [0, 0], &[words(&[1, 1]), BLUE.into()]),
    ];
    file(
        32,
        1,
        &[
            [&[icc_profile], &layers[..], &first, &[tag([0, 2], 3, 2), slice]].concat(),
            second,
            vec![],
        ],
    )
}

pub fn tiled(tile: u32) -> Vec<u8> {
    let palette = chunk(
        0x2019,
        &[
            dwords(&[3, 0, 2, 0, 0]),
            [[0; 4], RED, BLUE].map(|color| [&[0, 0], &color[..]].concat()).concat(),
        ],
    );
    let tileset = chunk(
        0x2023,
        &[
            dwords(&[0, 2, 2]),
            words(&[2, 1, 1]),
            vec![0; 14],
            string("tiles"),
            dwords(&[0]),
            zipped(&[0, 0, 1, 2]),
        ],
    );
    let map = [
        words(&[2, 1, 32]),
        dwords(&[0x1fff_ffff, 1 << 29, 1 << 30, 1 << 31]),
        vec![0; 10],
        zipped(&dwords(&[1, tile])),
    ];
    let first = vec![palette, tileset, layer(1, 2, 0, 255), cel(0, [0, 2], 255, [3, 0], &map)];
    file(8, 1, &[first, vec![cel(0, [0, 2], 255, [1, 0], &[words(&[0])])]])
}

#[test]
fn layers_opacity_links_tags_and_pivots() {
    let sheet = Sheet::from_aseprite(&layered()).unwrap();
    let [first, second, empty] = [0, 1, 2].map(|frame| picture(&sheet, frame));
    assert_eq!(
        [first.get(1, 1), first.get(0, 0), first.get(3, 3)],
        [[127, 0, 128, 255], [0; 4], [0; 4]]
    );
    assert_eq!([second.get(1, 1), second.get(2, 3)], [RED, [0, 0, 255, 64]]);
    assert_eq!(empty.pixels, [[0; 4]; 16]);
    assert_eq!((sequence(&sheet, 0), sheet.clips()[0].duration()), (vec![2, 1, 0, 1], 0.55));
    assert_eq!((sheet.frames()[1].pivot, sheet.frames()[1].seconds), (Vec2::new(1.0, 3.0), 0.1));
}

#[test]
fn indexed_tilemaps_with_flips_and_links() {
    let sheet = Sheet::from_aseprite(&tiled(1 | 1 << 29)).unwrap();
    assert!(
        [0, 1].iter().all(|&frame| picture(&sheet, frame).pixels[8..12] == [RED, BLUE, BLUE, RED])
    );
    let gray = Sheet::from_aseprite(&file(
        16,
        0,
        &[vec![layer(1, 0, 0, 0), dot(0, [0, 0], 255, &[9, 200])]],
    ))
    .unwrap();
    assert_eq!(picture(&gray, 0).get(0, 0), [9, 9, 9, 200]);
}

#[test]
fn what_would_be_drawn_wrongly_is_refused() {
    let with =
        |flags, chunks: &[Vec<u8>]| file(32, flags, &[[&[layer(1, 0, 0, 255)], chunks].concat()]);
    let sized = |offset: usize, value: u16| {
        [&layered()[..offset], &words(&[value]), &layered()[offset + 2..]].concat()
    };
    for (file, cause) in [
        (with(1, &[cel(0, [0, 0], 255, [0, 1], &[words(&[1, 1]), RED.into()])]), "z-index"),
        (with(3, &[layer(1, 1, 0, 100)]), "its own opacity"),
        (with(1, &[tag([0, 1], 0, 0)]), "past the last of 1 frames"),
        (with(1, &[dot(5, [0, 0], 255, &RED)]), "corrupt"),
        (with(1, &[dot(0, [0, 0], 255, &[0; 4000])]), "corrupt pixel data"),
        (
            with(1, &[cel(0, [0, 0], 255, [2, 0], &[words(&[65_535, 65_535])])]),
            "more than the limit",
        ),
        (tiled(1 | 1 << 31), "diagonally"),
        (tiled(2), "corrupt"),
        (sized(8, 9000), "over the limit of 8192"),
        (sized(6, 0), "no frames"),
    ] {
        let message = Sheet::from_aseprite(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
    assert!((0..layered().len()).all(|length| Sheet::from_aseprite(&layered()[..length]).is_err()));
}
