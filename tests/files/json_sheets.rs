use crate::support::picture::Picture;
use sward::{Assets, Embedded, Sheet, prelude::*};

/// The pixel at (x, y) is (x, y, `page`, 255).
pub fn png(width: u32, height: u32, page: u8) -> Vec<u8> {
    let pixels: Vec<_> = (0..width * height)
        .flat_map(|index| [(index % width) as u8, (index / width) as u8, page, 255])
        .collect();
    encode(width, height, png::ColorType::Rgba, png::BitDepth::Eight, &pixels)
}

pub fn encode(
    width: u32,
    height: u32,
    color: png::ColorType,
    depth: png::BitDepth,
    pixels: &[u8],
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == png::ColorType::Indexed {
        encoder.set_palette(vec![9, 9, 9, 10, 20, 30]);
        encoder.set_trns(vec![0]);
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

pub fn picture(sheet: &Sheet, frame: usize) -> Picture {
    Picture::of_frame(sheet.texture(), &sheet.frames()[frame])
}

pub fn sequence(sheet: &Sheet, clip: usize) -> Vec<usize> {
    sheet.clips()[clip].sequence().map(|step| sheet.frames_of(clip).unwrap()[step]).collect()
}

/// Eight frames of 2 x 2, whose keys are out of order and repeat.
pub fn hash_form() -> String {
    let frame = |(index, key)| {
        format!(
            r#""{key}": {{ "frame": {{ "x": {}, "y": 0, "w": 2, "h": 2 }}, "duration": {} }}"#,
            index * 2,
            10 * (index + 1)
        )
    };
    let frames: Vec<_> =
        ["z", "10", "2", "z", "é", "a", "a", "b"].into_iter().enumerate().map(frame).collect();
    format!(
        r#"{{ "frames": {{ {} }},
        "meta": {{ "image": "my art.png", "size": {{ "w": 16, "h": 4 }}, "scale": "1",
        "frameTags": [
            {{ "name": "bounce", "from": 3, "to": 7, "direction": "pingpong" }},
            {{ "name": "back", "from": 0, "to": 2, "direction": "reverse", "repeat": "2" }},
            {{ "name": "répété", "from": 0, "to": 2, "direction": "pingpong_reverse" }} ],
        "slices": [ {{ "keys": [ {{ "frame": 2, "bounds": {{ "x": 1, "y": 0, "w": 1, "h": 1 }}, "pivot": {{ "x": 0, "y": 1 }} }} ] }} ] }} }}"#,
        frames.join(",\n")
    )
}

pub fn load(files: &[(&str, &[u8])]) -> Result<Sheet, String> {
    let mut assets = Assets::new(
        files
            .iter()
            .fold(Embedded::new(), |source, (name, bytes)| source.with(name, bytes.to_vec())),
    );
    let result = assets
        .get::<Sheet>(files[0].0)
        .map(|sheet| Sheet::clone(&sheet))
        .map_err(|error| error.to_string());
    assert!(result.is_ok() || assets.stats().count == 0);
    result
}

fn assert_is_hash_form(sheet: &Sheet) {
    assert_eq!(
        (0..8).map(|frame| picture(sheet, frame).get(0, 0)[0]).collect::<Vec<_>>(),
        [0, 2, 4, 6, 8, 10, 12, 14]
    );
    assert_eq!(
        [0, 1, 2].map(|clip| sequence(sheet, clip)),
        [vec![3, 4, 5, 6, 7, 6, 5, 4], vec![2, 1, 0], vec![2, 1, 0, 1]]
    );
    assert_eq!((sheet.clip("back").unwrap().duration(), sheet.clips()[2].name()), (0.12, "répété"));
    assert_eq!(
        [1, 2, 7].map(|frame| sheet.frames()[frame].pivot),
        [Vec2::new(1.0, 2.0), Vec2::ONE, Vec2::ONE]
    );
}

#[test]
fn hash_frames_count_in_file_order_however_the_file_was_saved() {
    let json = hash_form();
    let image = png(16, 4, 0);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{json}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let texts = [
        json.clone(),
        format!("\u{feff}{json}"),
        json.replace('\n', "\r\n"),
        json.replace("\"w\": 2", "\"w\": 2.0"),
    ];
    for file in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_is_hash_form(&Sheet::from_json(&file, &image).unwrap());
    }
}

#[test]
fn text_in_any_other_encoding_is_refused_by_its_cause() {
    let json = hash_form();
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let mut half_a_letter = wide(&format!("\u{feff}{json}"));
    half_a_letter.pop();
    for (file, cause) in [
        (json.chars().map(|letter| letter as u8).collect(), "line 5 is not valid UTF-8"),
        (wide(&json), "UTF-16 with no byte-order mark"),
        (half_a_letter, "is not valid UTF-16LE"),
    ] {
        let message = Sheet::from_json(&file, &png(16, 4, 0)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("as UTF-8"), "{message}");
    }
}

#[test]
fn the_image_is_found_wherever_it_was_said_to_be() {
    for (written, sheet, image) in [
        (r#""my art.png""#, "Héros/SHEET.JSON", "Héros/my art.png"),
        (r#""..\\images\\my art.png""#, "data\\sheet.json", "images/my art.png"),
        (r#""C:\\Users\\someone\\my art.png""#, "a/sheet.json", "a/my art.png"),
        (r#""/home/someone/my art.png""#, "sheet.json", "my art.png"),
        (r#""../../my art.png""#, "sheet.json", "my art.png"),
        (r#""before it was renamed.png""#, "a/sheet.json", "a/sheet.png"),
        ("null", "a.b/sheet.json", "a.b/sheet.png"),
    ] {
        let json = hash_form().replace(r#""my art.png""#, written);
        assert_is_hash_form(&load(&[(sheet, json.as_bytes()), (image, &png(16, 4, 0))]).unwrap());
    }
}

pub const PACKER: &str = r#"{ "textures": [
    { "image": "one.png", "frames": [
        { "filename": "turned", "frame": { "x": 1, "y": 1, "w": 3, "h": 2 }, "rotated": true, "pivot": { "x": 0.5, "y": 0.25 },
          "spriteSourceSize": { "x": 1, "y": 2, "w": 3, "h": 2 }, "sourceSize": { "w": 6, "h": 4 } } ] },
    { "image": "two.png", "frames": [
        { "filename": "padded", "frame": { "x": 2, "y": 0, "w": 4, "h": 3 }, "anchor": { "x": 1, "y": 0 },
          "spriteSourceSize": { "x": 3, "y": 1, "w": 2, "h": 1 }, "sourceSize": { "w": 5, "h": 2 } } ] } ],
    "animations": { "both": ["padded", "turned", "padded"] } }"#;

#[test]
fn texture_packer_pages_rotation_trim_and_padding() {
    let sheet = load(&[
        ("s.json", PACKER.as_bytes()),
        ("one.png", &png(8, 8, 1)),
        ("two.png", &png(8, 8, 2)),
    ])
    .unwrap();
    let turned = picture(&sheet, 0);
    let padded = picture(&sheet, 1);
    // Turned a quarter clockwise, its top left corner is stored at the top right.
    assert_eq!(
        [turned.get(1, 2), turned.get(3, 2), turned.get(1, 3), turned.get(0, 2)],
        [[2, 1, 1, 255], [2, 3, 1, 255], [1, 1, 1, 255], [0; 4]]
    );
    assert_eq!(
        [padded.get(3, 1), padded.get(4, 1), padded.get(2, 1), padded.get(3, 0)],
        [[3, 1, 2, 255], [4, 1, 2, 255], [0; 4], [0; 4]]
    );
    assert_eq!(
        (sheet.frames()[0].pivot, sheet.frames()[1].pivot),
        (Vec2::new(3.0, 1.0), Vec2::new(5.0, 0.0))
    );
    assert_eq!(
        (sequence(&sheet, 0), sheet.clip("turned").unwrap().frames().len()),
        (vec![1, 0, 1], 1)
    );
    assert!(sheet.clip("typo").unwrap_err().to_string().contains(r#"its tags are ["both"]"#));
}

#[test]
fn strips_grids_and_every_kind_of_png() {
    assert_eq!(load(&[("RUN_STRIP4.PNG", &png(8, 3, 0))]).unwrap().frames()[3].rect, [6, 0, 2, 3]);
    assert_eq!(load(&[("plain.png", &png(8, 3, 0))]).unwrap().frames().len(), 1);
    let texture = Texture::from_png(&png(6, 4, 0)).unwrap();
    assert_eq!(
        Sheet::from_grid(&texture, [2, 2], 0.1).unwrap().cut([4]).unwrap().frames()[0].rect,
        [2, 2, 2, 2]
    );
    assert!([[4, 2], [0, 2]].iter().all(|&size| Sheet::from_grid(&texture, size, 0.1).is_err()));

    use png::{BitDepth::*, ColorType::*};
    for (color, depth, pixels, expected) in [
        (Grayscale, Eight, &[7, 8][..], [7, 7, 7, 255, 8, 8, 8, 255]),
        (Grayscale, One, &[0b0100_0000], [0, 0, 0, 255, 255, 255, 255, 255]),
        (GrayscaleAlpha, Sixteen, &[7, 7, 1, 1, 8, 8, 2, 2], [7, 7, 7, 1, 8, 8, 8, 2]),
        (Rgb, Eight, &[1, 2, 3, 4, 5, 6], [1, 2, 3, 255, 4, 5, 6, 255]),
        (Indexed, Four, &[0x01], [9, 9, 9, 0, 10, 20, 30, 255]),
    ] {
        assert_eq!(
            Texture::from_png(&encode(2, 1, color, depth, pixels)).unwrap().rgba().unwrap(),
            expected
        );
    }
}

#[test]
fn packing_keeps_every_frame_and_extrudes_its_edges() {
    let sheets = [
        Sheet::from_json(hash_form().as_bytes(), &png(16, 4, 0)),
        Sheet::from_grid(&Texture::from_png(&png(90, 70, 1)).unwrap(), [9, 7], 0.1),
    ]
    .map(Result::unwrap);
    let packed = Sheet::pack(&sheets).unwrap();
    assert_is_hash_form(&packed[0]);
    let atlas = packed[0].texture();
    let whole = Picture::of_frame(atlas, &Frame::new([0, 0, atlas.width(), atlas.height()], 1.0));
    for (before, after) in sheets.iter().zip(&packed) {
        assert_eq!(after.texture(), atlas);
        for (index, frame) in after.frames().iter().enumerate() {
            let [left, top, width, height] = frame.rect.map(|value| value as i32);
            let expected = picture(before, index);
            for (x, y) in (-1..=width).flat_map(|x| (-1..=height).map(move |y| (x, y))) {
                assert_eq!(
                    whole.get(left + x, top + y),
                    expected.get(x.clamp(0, width - 1), y.clamp(0, height - 1))
                );
            }
        }
    }
}

#[test]
fn faults_name_the_file_and_the_cause() {
    let json = hash_form();
    let image = png(16, 4, 0);
    let mut huge = image.clone();
    huge[16..20].copy_from_slice(&100_000_u32.to_be_bytes());
    let mut checksum = flate2::Crc::new();
    checksum.update(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    for (json, image, cause) in [
        (json[..200].to_owned(), &image[..], "the JSON is cut off"),
        (String::new(), &image, "it is empty"),
        ("GIF89a".into(), &image, "not a PNG image, an Aseprite file or a JSON sheet"),
        (r#"{"frames": []}"#.into(), &image, "it has no frames"),
        (
            json.replace(r#""x": 14"#, r#""x": 15"#),
            &image,
            "frame 7 (2 x 2 at 15, 0) is outside its image of 16 x 4",
        ),
        (json.replace(r#""x": 14"#, r#""x": -1"#), &image, r#"in frame "b", "x" cannot be -1"#),
        (
            json.replace(r#""to": 7"#, r#""to": 8"#),
            &image,
            r#"the tag "bounce" ends at frame 8, past the last of 8 frames"#,
        ),
        (json.replace("\"reverse", "\"sideways"), &image, r#"unknown direction "sideways""#),
        (
            json.replace(r#""duration": 10 "#, r#""duration": -5 "#),
            &image,
            "frame 0 has a negative",
        ),
        (json.replace("my art", "other"), &image, "cannot read other.png"),
        (json.clone(), &png(32, 8, 0), "describes an image of 16 x 4, but the image is 32 x 8"),
        (json.clone(), &image[..image.len() - 30], "cannot load my art.png: the PNG is cut off"),
        (json.clone(), &huge, "100000 x 4, over the limit of 8192"),
    ] {
        let message = load(&[("s.json", json.as_bytes()), ("my art.png", image)]).unwrap_err();
        assert!(
            message.starts_with("cannot load s.json: ") && message.contains(cause),
            "{message}"
        );
    }
}
