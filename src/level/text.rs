//! A file's bytes as text, however an editor saved them.

use super::error::{Result, refuse};
use super::limits::MAX_FILE_BYTES;

/// UTF-8 or UTF-16, with or without a byte-order mark, or Latin-1 if an XML file says so. Lines end in `\n` afterwards.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String> {
    if bytes.len() > MAX_FILE_BYTES {
        refuse!(TooLarge, "it is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair)))
            .collect::<std::result::Result<String, _>>()
            .ok()
    };
    let text = match *bytes {
        [0xff, 0xfe, ..] | [b'<' | b'{', 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, b'<' | b'{', ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_or_else(|error| latin_1(error.as_bytes()), Some),
    };
    let Some(text) = text else { refuse!(Invalid, "it is not text in UTF-8 or UTF-16") };
    let trimmed = text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    Ok(match trimmed.contains('\r') {
        true => trimmed.replace("\r\n", "\n").replace('\r', "\n"),
        false if trimmed.len() < text.len() => trimmed.to_owned(),
        false => text,
    })
}

fn latin_1(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(80)]).to_lowercase();
    let is_declared = head.starts_with("<?xml")
        && ["iso-8859-1", "latin1", "windows-1252"].iter().any(|name| head.contains(name));
    // Those are the bytes on which the Windows code page differs.
    (is_declared && !bytes.iter().any(|byte| (0x80..0xa0).contains(byte)))
        .then(|| bytes.iter().copied().map(char::from).collect())
}
