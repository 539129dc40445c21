//! Starling's XML, libGDX's `.atlas` and spaced grids.

use crate::json_sheets::{load, picture, png};
use sward::{Sheet, prelude::*};

pub const XML: &str = r#"<?xml version="1.0" encoding="UTF-16"?>
<!-- made by hand -->
<TextureAtlas imagePath="sprites.png">
  <SubTexture name="R&D 10001" x="4" y="0" width="2" height="1" pivotX="1" pivotY="0.5"/>
  <SubTexture name="R&amp;D 10000" x="1" y="1" width="2" height="3" rotated="true" frameX="-1" frameY="-2" frameWidth="6" frameHeight="4"/>
  <SubTexture name="R&D 20000" x="0" y="0" width="1" height="1" frameWidth="0" frameHeight="0"/>
</TextureAtlas>"#;

pub const OLD_ATLAS: &str = "
one.png
size: 8,8
format: RGBA8888
filter: Nearest,Nearest
repeat: none
walk
  rotate: true
  xy: 1, 1
  size: 3, 2
  orig: 6, 5
  offset: 1, 1
  index: 2
walk
  rotate: false
  xy: 4, 0
  size: 2, 1
  orig: 2, 1
  offset: 0, 0
  index: 1
";

pub const NEW_ATLAS: &str = "one.png\nsize:8,8\npma:true\nscale:0.5\nwalk\nbounds:1,1,3,2\noffsets:1,1,6,5\nrotate:90\nindex:2\nwalk\nindex:1\nbounds:4,0,2,1\n";

/// Where in its image the pixel at each of these places comes from.
fn sources<const N: usize>(sheet: &Sheet, frame: usize, places: [[i32; 2]; N]) -> [[u8; 2]; N] {
    places
        .map(|[x, y]| picture(sheet, frame).get(x, y))
        .map(|[x, y, _, alpha]| if alpha == 0 { [99; 2] } else { [x, y] })
}

/// As Windows and an old Mac would save it, too.
fn spellings(text: &str) -> [Vec<u8>; 4] {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        utf16,
    ]
}

#[test]
fn starling_frames_are_turned_trimmed_and_pivoted() {
    for file in spellings(XML) {
        let sheet = Sheet::from_atlas(&file, &png(8, 8, 0)).unwrap();
        // Turned a quarter clockwise, its top left corner is stored at the top right.
        assert_eq!(
            sources(&sheet, 1, [[1, 2], [3, 2], [1, 3], [0, 2]]),
            [[2, 1], [2, 3], [1, 1], [99, 99]]
        );
        let frames = sheet.frames().iter().map(|frame| (frame.size, frame.pivot.to_array()));
        assert!(frames.eq([([2, 1], [1.0, 0.5]), ([6, 4], [1.0, 0.5]), ([1, 1], [0.5, 1.0])]));
        assert!(sheet.all_series().eq([("R&D 1", &[1, 0][..])]));
    }
}

#[test]
fn an_xml_sheets_own_image_comes_before_the_one_that_it_names() {
    let page = |files: &[(&str, &[u8])]| {
        picture(&load(&[&[("a/tiles.xml", XML.as_bytes())], files].concat()).unwrap(), 0).get(0, 0)
            [2]
    };
    let (own, named) = (("a/tiles.png", &png(8, 8, 1)[..]), ("a/sprites.png", &png(8, 8, 2)[..]));
    assert_eq!([page(&[own, named]), page(&[own]), page(&[named])], [1, 1, 2]);
}

#[test]
fn both_forms_of_atlas_count_offsets_from_the_bottom_and_turn_anticlockwise() {
    for (text, blend, scale) in
        [(OLD_ATLAS, Blend::Alpha, 1.0), (NEW_ATLAS, Blend::Premultiplied, 0.5)]
    {
        for file in spellings(text) {
            let sheet = Sheet::from_atlas(&file, &png(8, 8, 0)).unwrap();
            assert_eq!(
                sources(&sheet, 0, [[1, 2], [3, 2], [1, 3], [1, 1], [1, 4]]),
                [[1, 3], [1, 1], [2, 3], [99, 99], [99, 99]]
            );
            assert!(
                sheet.frame_names().eq(["walk_2", "walk_1"])
                    && sheet.all_series().eq([("walk", &[1, 0][..])])
            );
            let packed = &Sheet::pack([&sheet]).unwrap()[0];
            assert_eq!((packed.clip("walk").unwrap().blend(), packed.scale()), (blend, scale));
        }
    }
    for (degrees, expected) in [("180", [[3, 2], [1, 2]]), ("270", [[2, 1], [2, 3]])] {
        let sheet =
            Sheet::from_atlas(NEW_ATLAS.replace("90", degrees).as_bytes(), &png(8, 8, 0)).unwrap();
        assert_eq!(sources(&sheet, 0, [[1, 2], [3, 2]]), expected);
    }
}

#[test]
fn an_atlas_has_pages_and_none_stands_in_for_another() {
    let text =
        format!("{OLD_ATLAS}\ntwo.png\nsize: 0, 0\nstone\n  xy: 0, 0\n  size: 1, 1\n  index: -1\n");
    let (atlas, one) = (("one.atlas", text.as_bytes()), ("one.png", &png(8, 8, 1)[..]));
    let sheet = load(&[atlas, one, ("two.png", &png(2, 2, 2))]).unwrap();
    assert_eq!(
        [1, sheet.find_frame("stone").unwrap()].map(|frame| picture(&sheet, frame).get(0, 0)[2]),
        [1, 2]
    );
    assert!(load(&[atlas, one]).unwrap_err().contains("cannot read two.png"));
}

#[test]
fn faults_are_named() {
    for (text, cause) in [
        (XML[..200].to_owned(), "the XML is cut off"),
        (XML.replace("x=\"4\"", ""), r#"in frame "R&D 10001", "x" is missing"#),
        (XML.replace("x=\"4\"", "x=\"7\""), "outside its image"),
        (XML.replace("rotated", "flipX"), "stored flipped"),
        ("<plist><dict/></plist>".into(), "<plist> has no <SubTexture>"),
        ("<a>".repeat(100_000) + &"</a>".repeat(100_000), "<a> has no <SubTexture>"),
        (format!("<a {}/>", "b='' ".repeat(99)), "64 attributes"),
        (
            NEW_ATLAS.replace("4,0,2,1", "4,0,2"),
            r#"in region "walk", "bounds" does not have 4 numbers"#,
        ),
        (NEW_ATLAS.replace("90", "45"), "no right angle"),
        (NEW_ATLAS.replace("8,8", "4,4"), "describes an image of 4 x 4"),
        (OLD_ATLAS.replace("  xy: 4, 0\n", ""), "its place or its size is missing"),
        ("a\nbounds:0,0,1,1".into(), "no page above it"),
    ] {
        let message = Sheet::from_atlas(text.as_bytes(), &png(8, 8, 0)).unwrap_err().to_string();
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_grid_can_have_a_margin_and_spacing() {
    for (width, height) in [(12, 8), (11, 7), (16, 9)] {
        let texture = Texture::from_png(&png(width, height, 0)).unwrap();
        let sheet = Sheet::from_spaced_grid(&texture, [4, 2], [1, 1], [2, 2], 0.1).unwrap();
        assert!(sheet.frames().iter().map(|frame| frame.rect).eq([
            [1, 1, 4, 2],
            [7, 1, 4, 2],
            [1, 5, 4, 2],
            [7, 5, 4, 2]
        ]));
        for (size, margin) in [([0, 2], [0, 0]), ([4, 2], [0, 8]), ([u32::MAX; 2], [u32::MAX; 2])] {
            assert!(Sheet::from_spaced_grid(&texture, size, margin, [u32::MAX; 2], 0.1).is_err());
        }
    }
}
