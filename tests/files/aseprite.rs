//! `.aseprite` files, built here from the published description of the format.

use crate::json_sheets::{picture, sequence};
use std::io::Write;
use sward::{Assets, Bounds, Embedded, Sheet, Vec2};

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
    named_layer("layer", [flags, kind, level, 0], opacity)
}

fn named_layer(name: &str, [flags, kind, level, mode]: [u16; 4], opacity: u8) -> Vec<u8> {
    chunk(
        0x2004,
        &[
            words(&[flags, kind, level, 0, 0, mode]),
            vec![opacity, 0, 0, 0],
            string(name),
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
    sized_file([4, 4], depth, flags, frames)
}

fn sized_file(
    [width, height]: [u16; 2],
    depth: u16,
    flags: u32,
    frames: &[Vec<Vec<u8>>],
) -> Vec<u8> {
    let mut file = [
        dwords(&[0]),
        words(&[0xA5E0, frames.len() as u16, width, height, depth]),
        dwords(&[flags]),
    ]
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
        (with(1, &[named_layer("l", [1, 0, 0, 19], 255)]), "unknown blend mode 19"),
        (with(1, &[cel(0, [0, 0], 255, [2, 0], &[words(&[16_384, 16_384])])]), "in one cel"),
        (with(1, &[tag([0, 1], 0, 0)]), "past the last of 1 frames"),
        (with(1, &[dot(5, [0, 0], 255, &RED)]), "corrupt"),
        (with(1, &[dot(0, [0, 0], 255, &[0; 4000])]), "corrupt pixel data"),
        (
            with(1, &[cel(0, [0, 0], 255, [2, 0], &[words(&[65_535, 65_535])])]),
            "more than the limit",
        ),
        (sized(8, 9000), "over the limit of 8192"),
        (sized(6, 0), "no frames"),
    ] {
        let message = Sheet::from_aseprite(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
    assert!((0..layered().len()).all(|length| Sheet::from_aseprite(&layered()[..length]).is_err()));
}

const GRAY: [u8; 4] = [128, 128, 128, 255];

/// The top left pixel of a file of one frame.
fn corner(depth: u16, flags: u32, chunks: &[Vec<u8>]) -> [u8; 4] {
    picture(&Sheet::from_aseprite(&file(depth, flags, &[chunks.to_vec()])).unwrap(), 0).get(0, 0)
}

fn blended(depth: u16, mode: u16, back: &[u8], front: &[u8]) -> [u8; 4] {
    let layers = [layer(1, 0, 0, 255), named_layer("top", [1, 0, 0, mode], 255)];
    corner(
        depth,
        1,
        &[&layers[..], &[dot(0, [0, 0], 255, back), dot(1, [0, 0], 255, front)]].concat(),
    )
}

#[test]
fn blend_modes_follow_the_published_formulas() {
    let hard =
        |b: f32, s: f32| if s <= 0.5 { 2.0 * b * s } else { 1.0 - 2.0 * (1.0 - b) * (1.0 - s) };
    let formula = |mode, b: f32, s: f32| match mode {
        1 => b * s,
        2 => b + s - b * s,
        3 => hard(s, b),
        4 => b.min(s),
        5 => b.max(s),
        6 => b / (1.0 - s),
        7 => 1.0 - (1.0 - b) / s,
        8 => hard(b, s),
        9 if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        9 => {
            b + (2.0 * s - 1.0)
                * (if b <= 0.25 { 16.0 * b.powi(3) - 12.0 * b * b + 4.0 * b } else { b.sqrt() } - b)
        }
        10 => (b - s).abs(),
        11 => b + s - 2.0 * b * s,
        16 => b + s,
        17 => b - s,
        _ => b / s,
    };
    let mut dice = crate::support::dice::Dice(1);
    for mode in (1..12).chain(16..19).cycle().take(700) {
        let [back, front] =
            [(); 2].map(|()| [0, 0, 0, 255].map(|least: u8| least.max(1 + dice.below(254) as u8)));
        for (channel, found) in blended(32, mode, &back, &front)[..3].iter().enumerate() {
            let expected =
                formula(mode, f32::from(back[channel]) / 255.0, f32::from(front[channel]) / 255.0);
            assert!(
                (expected.clamp(0.0, 1.0) * 255.0 - f32::from(*found)).abs() < 1.6,
                "{mode} {back:?} {front:?}"
            );
        }
    }
    // Hue, saturation, colour and luminosity. Red's luminosity is 0.3, and blue's 0.11.
    assert_eq!(blended(32, 12, &RED, &BLUE), [54, 54, 255, 255]);
    assert_eq!(
        [blended(32, 13, &GRAY, &BLUE), blended(32, 13, &RED, &GRAY)],
        [GRAY, [76, 76, 76, 255]]
    );
    assert_eq!(blended(32, 14, &GRAY, &RED), [255, 73, 73, 255]);
    assert_eq!(blended(32, 15, &GRAY, &BLUE), [28, 28, 28, 255]);
    assert_eq!(blended(16, 12, &[50, 255], &[200, 255]), [200, 200, 200, 255]);
    assert_eq!(blended(32, 1, &[0; 4], &RED), RED);
}

#[test]
fn a_z_index_moves_a_cel_among_the_layers_hidden_ones_too() {
    let at = |layer, z_index: i16, color: [u8; 4]| {
        cel(layer, [0, 0], 255, [0, z_index as u16], &[words(&[1, 1]), color.into()])
    };
    let with = |cels: &[Vec<u8>]| {
        corner(
            32,
            1,
            &[&[layer(1, 0, 0, 255), layer(0, 0, 0, 255), layer(1, 0, 0, 255)], cels].concat(),
        )
    };
    assert_eq!(with(&[at(0, 1, RED), at(2, 0, BLUE)]), BLUE);
    assert_eq!(with(&[at(0, 2, RED), at(2, 0, BLUE)]), RED);
    assert_eq!(with(&[at(0, 0, RED), at(2, -2, BLUE)]), RED);
    assert_eq!(with(&[at(0, 0, RED), at(1, 5, BLUE)]), RED);
}

#[test]
fn a_group_is_drawn_by_itself_only_where_the_file_says_so() {
    let with = |flags, opacity| {
        let layers =
            [layer(1, 0, 0, 255), layer(1, 1, 0, opacity), named_layer("m", [1, 0, 1, 1], 255)];
        corner(
            32,
            flags,
            &[&layers[..], &[dot(0, [0, 0], 255, &RED), dot(2, [0, 0], 255, &GRAY)]].concat(),
        )
    };
    assert_eq!(
        [with(3, 255), with(3, 128), with(1, 0)],
        [GRAY, [192, 64, 64, 255], [128, 0, 0, 255]]
    );
}

fn old_palette(skip: u8, colors: &[[u8; 4]]) -> Vec<u8> {
    let entries = colors.iter().flat_map(|color| color[..3].to_vec());
    chunk(0x0004, &[words(&[1]), vec![skip, colors.len() as u8], entries.collect()])
}

#[test]
fn indices_take_no_opacity_and_follow_the_palette_from_frame_to_frame() {
    let line = cel(0, [0, 0], 9, [2, 0], &[words(&[3, 1]), zipped(&[1, 5, 0])]);
    let first = |flags| vec![old_palette(0, &[GRAY, RED]), layer(flags, 0, 0, 128), line.clone()];
    let second = vec![old_palette(1, &[BLUE]), cel(0, [0, 0], 9, [1, 0], &[words(&[0])])];
    let sheet = Sheet::from_aseprite(&file(8, 1, &[first(1), second])).unwrap();
    assert_eq!(
        [0, 1].map(|frame| picture(&sheet, frame).pixels[..3].to_vec()),
        [[RED, [0; 4], [0; 4]], [BLUE, [0; 4], [0; 4]]]
    );
    let background = Sheet::from_aseprite(&file(8, 1, &[first(9)])).unwrap();
    assert_eq!(picture(&background, 0).get(2, 0), GRAY);
}

#[test]
fn tiles_turn_across_the_diagonal_and_those_past_the_set_are_clear() {
    let pixels = [[[0; 4]; 4], [RED, BLUE, GRAY, [0; 4]]].concat().concat();
    let tileset = chunk(
        0x2023,
        &[
            dwords(&[0, 6, 2]),
            words(&[2, 2, 1]),
            vec![0; 14],
            string(""),
            dwords(&[0]),
            zipped(&pixels),
        ],
    );
    let (x, diagonal) = (1 << 31, 1 << 29);
    let tiles = zipped(&dwords(&[1 | diagonal, 1 | diagonal | x, 7, 1]));
    let map =
        [words(&[2, 2, 32]), dwords(&[0x1fff_ffff, x, 1 << 30, diagonal]), vec![0; 10], tiles];
    let sheet = Sheet::from_aseprite(&file(
        32,
        1,
        &[vec![tileset, layer(1, 2, 0, 255), cel(0, [0, 0], 255, [3, 0], &map)]],
    ))
    .unwrap();
    let clear = [0; 4];
    assert_eq!(
        picture(&sheet, 0).pixels[..12],
        [RED, GRAY, GRAY, RED, BLUE, clear, clear, BLUE, clear, clear, RED, BLUE]
    );
}

#[test]
fn a_link_has_its_own_place_and_a_cel_may_hang_off_the_canvas() {
    let first = vec![
        layer(1, 0, 0, 255),
        cel(0, [u16::MAX, 0], 255, [0, 0], &[words(&[2, 1]), [BLUE, RED].concat()]),
    ];
    let sheet = Sheet::from_aseprite(&file(
        32,
        1,
        &[first, vec![cel(0, [3, 0], 255, [1, 0], &[words(&[0])])]],
    ))
    .unwrap();
    assert_eq!(picture(&sheet, 0).pixels[..4], [RED, [0; 4], [0; 4], [0; 4]]);
    assert_eq!(picture(&sheet, 1).pixels[..4], [[0; 4], [0; 4], [0; 4], BLUE]);
}

#[test]
fn memory_goes_by_the_different_pictures_and_not_by_the_canvas() {
    let large =
        || cel(0, [100, 100], 255, [2, 0], &[words(&[600, 400]), zipped(&RED.repeat(240_000))]);
    let mut frames = vec![vec![layer(1, 0, 0, 255), large()], vec![large()]];
    frames.resize(300, vec![cel(0, [100, 100], 255, [1, 0], &[words(&[0])])]);
    let (held, empty) = (
        sized_file([8192, 8192], 32, 1, &frames),
        sized_file([8192, 8192], 32, 1, &[vec![], vec![], vec![]]),
    );
    for (file, size) in [(held, [600, 400]), (empty, [1, 1])] {
        let (sheet, usage) = crate::allocator::measure(|| Sheet::from_aseprite(&file).unwrap());
        assert_eq!([sheet.texture().width(), sheet.texture().height()], size);
        assert!(
            usage.largest <= 1 << 20 && sheet.frames().iter().all(|frame| frame.size == [8192; 2])
        );
    }
}

#[test]
fn a_layer_or_a_group_can_be_had_by_name() {
    let layers = [
        ("body", [1, 0, 0, 0]),
        ("gear", [0, 1, 0, 0]),
        ("hat", [1, 0, 1, 0]),
        ("off", [0, 0, 1, 0]),
        ("spare", [1, 1, 0, 0]),
        ("off", [0, 0, 1, 0]),
    ];
    let cels = [0, 2, 3, 5].into_iter().zip(0..).map(|(layer, x)| dot(layer, [x, 0], 255, &RED));
    let chunks =
        layers.into_iter().map(|(name, head)| named_layer(name, head, 255)).chain(cels).collect();
    let mut assets = Assets::new(Embedded::new().with("hero.aseprite", file(32, 1, &[chunks])));
    let mut drawn = |layer: &str| match assets.get::<Sheet>(&format!("hero.aseprite{layer}")) {
        Ok(sheet) => {
            (0..4).map(|x| if picture(&sheet, 0).get(x, 0) == RED { 'x' } else { '.' }).collect()
        }
        Err(error) => error.to_string(),
    };
    assert_eq!(
        ["", "#hat", "#gear", "#spare/off"].map(&mut drawn),
        ["x...", ".x..", ".x..", "...x"]
    );
    assert!(
        drawn("#off").contains(r#"several layers are called "off": ["gear/off", "spare/off"]"#)
    );
    assert!(drawn("#cape").contains(r#"its layers are ["body", "gear", "gear/hat","#));
}

#[test]
fn a_slice_is_a_rectangle_in_each_frame_and_a_clip_of_its_own() {
    let keys = dwords(&[1, 1, 0, 2, 3, 0, 1, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0]);
    let slice = chunk(0x2022, &[dwords(&[2, 1, 0]), string("icon"), keys]);
    let dots = || vec![dot(0, [2, 1], 255, &RED), dot(1, [3, 3], 255, &BLUE)];
    let first = vec![layer(1, 0, 0, 255), layer(1, 0, 0, 255), slice];
    let sheet = Sheet::from_aseprite(&file(32, 1, &[first, dots(), dots()])).unwrap();
    let found =
        [0, 1, 2].map(|frame| sheet.slice("icon", frame).map(|slice| (slice.bounds, slice.center)));
    assert_eq!(
        found,
        [
            None,
            Some((Bounds::new([1.0, 0.0], [3.0, 3.0]), Some(Bounds::new([1.0, 1.0], [2.0, 2.0])))),
            None
        ]
    );
    let clip = sheet.slice_clip("icon").unwrap();
    let icon = crate::support::picture::Picture::of_frame(clip.texture(), &clip.frames()[0]);
    assert_eq!(
        (clip.frames().len(), icon.pixels),
        (1, vec![[0; 4], [0; 4], [0; 4], RED, [0; 4], [0; 4]])
    );
    assert!(sheet.slice_clip("typo").unwrap_err().to_string().contains(r#"["icon"]"#));
}
