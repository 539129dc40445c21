//! Decodes a file's bytes as text.

use crate::sheet::error::{Result, refuse};

/// The text of a file, which is UTF-8 unless a byte-order mark says that it is UTF-16. The mark and
/// the white space at both ends are left off, and the result is never empty.
pub(crate) fn decode(file: &[u8], max_bytes: usize) -> Result<String> {
    if file.len() > max_bytes {
        refuse!(TooLarge, "it is over the limit of {} MiB for text", max_bytes >> 20);
    }
    let (text, encoding, has_bad_bytes) = encoding_rs::UTF_8.decode(file);
    if text.contains('\0') {
        refuse!(
            Invalid,
            "it has zero bytes, so it is binary or else UTF-16 with no byte-order mark: save text as UTF-8"
        );
    }
    if has_bad_bytes {
        let line = text.split('\n').take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        refuse!(Invalid, "line {line} is not valid {}: save the file as UTF-8", encoding.name());
    }
    match text.trim() {
        "" => refuse!(Invalid, "it is empty"),
        trimmed => Ok(trimmed.into()),
    }
}
