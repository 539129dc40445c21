//! PNG files that break the rules, and that browsers show.

use crate::json_sheets::{encode, png};
use std::io::Write;
use sward::Texture;

fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut crc = flate2::Crc::new();
    crc.update(&[kind, data].concat());
    [&(data.len() as u32).to_be_bytes(), kind, data, &crc.sum().to_be_bytes()].concat()
}

fn pixels(file: &[u8]) -> Result<Vec<u8>, String> {
    Texture::from_png(file)
        .map(|texture| texture.rgba().unwrap().to_vec())
        .map_err(|error| error.to_string())
}

#[test]
fn a_fault_outside_the_pixels_is_forgiven() {
    for file in [png(3, 2, 7), encode(2, 1, png::ColorType::Indexed, png::BitDepth::Four, &[0x01])]
    {
        let (header, rest) = file.split_at(33);
        let (body, end) = rest.split_at(rest.len() - 12);
        let (size, gamut) = (chunk(b"pHYs", &[0; 9]), chunk(b"sRGB", &[0]));
        let mut unsound = chunk(b"gAMA", &[0, 1, 0, 0]);
        unsound[9] ^= 1;
        for parts in [
            &[header, body][..],
            &[header, &body[..body.len() - 4]],
            &[header, body, &end[..5]],
            &[header, body, end, b"trailing junk"],
            &[header, &size, &size, &gamut, &gamut, body, end],
            &[header, body, &size, &chunk(b"cHRM", &[0; 32]), end],
            &[header, &unsound, &chunk(b"sRGB", &[9, 9]), &chunk(b"tRNS", &[1]), body, end],
            &[header, body, &chunk(b"tEXt", b"cut off")[..10]],
        ] {
            assert_eq!(
                pixels(&parts.concat()),
                pixels(&file),
                "{:?}",
                parts.iter().map(|part| part.len()).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn an_interlaced_image_has_the_same_pixels_with_or_without_its_end() {
    // The left, top, and steps across and down of each of Adam7's passes.
    const PASSES: [[usize; 4]; 7] = [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
    ];
    for (width, height) in [(1_u8, 1_u8), (3, 2), (13, 11)] {
        let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
        for [left, top, across, down] in PASSES.into_iter().filter(|pass| pass[0] < width.into()) {
            for y in (0..height).skip(top).step_by(down) {
                let row = (0..width).skip(left).step_by(across).flat_map(|x| [x, y, 7]);
                let unfiltered: Vec<_> = [0].into_iter().chain(row).collect();
                zlib.write_all(&unfiltered).unwrap();
            }
        }
        let plain = png(width.into(), height.into(), 7);
        let header = chunk(b"IHDR", &[0, 0, 0, width, 0, 0, 0, height, 8, 2, 0, 0, 1]);
        let body = chunk(b"IDAT", &zlib.finish().unwrap());
        for end in [chunk(b"IEND", &[]), Vec::new()] {
            assert_eq!(pixels(&[&plain[..8], &header, &body, &end].concat()), pixels(&plain));
        }
    }
}

#[test]
fn a_fault_in_the_pixels_is_not() {
    let file = png(30, 20, 7);
    // The pixels follow the header and the start of their chunk. After them come the end of the
    // compressed stream, two checksums and the end chunk.
    let (start, end) = (33 + 8, file.len() - (2 + 4 + 4 + 12));
    for at in start..end {
        let mut flipped = file.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(pixels(&flipped).is_err_and(|error| error.contains("corrupt")), "byte {at}");
    }
    for length in 4..file.len() {
        match pixels(&file[..length]) {
            Err(error) => assert!(error.contains("cut off"), "{length} bytes: {error}"),
            whole => assert!(length >= end && whole == pixels(&file), "{length} bytes"),
        }
    }
    assert!(pixels(b"\xff\xd8\xff\xe0").unwrap_err().contains("not a PNG image, but a JPEG"));
}
