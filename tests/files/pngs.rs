//! PNG files that break the rules, and that browsers show.

use crate::json_sheets::{encode, png};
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
fn a_fault_in_the_pixels_is_not() {
    let file = png(30, 20, 7);
    let mut flipped = file.clone();
    flipped[60] ^= 4;
    assert!(pixels(&flipped).unwrap_err().contains("corrupt"));
    assert!(
        (4..file.len() - 16).all(|length| pixels(&file[..length]).unwrap_err().contains("cut off"))
    );
    assert!(pixels(b"\xff\xd8\xff\xe0").unwrap_err().contains("not a PNG image, but a JPEG"));
}
