//! One spelling for each asset name.

use super::AssetError;

/// Writes `name` with forward slashes and no `.` or `..` into `clean`.
pub(super) fn normalize(name: &str, clean: &mut String) -> Result<(), AssetError> {
    let bad = || AssetError::BadName { name: name.to_owned() };
    clean.clear();
    // A colon is a drive or a stream on Windows.
    if name.starts_with(['/', '\\']) || name.contains([':', '\0']) {
        return Err(bad());
    }
    for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if clean.is_empty() => return Err(bad()),
            ".." => clean.truncate(clean.rfind('/').unwrap_or(0)),
            _ => clean.extend([if clean.is_empty() { "" } else { "/" }, part]),
        }
    }
    if clean.is_empty() { Err(bad()) } else { Ok(()) }
}

pub(crate) fn normalized(name: &str) -> Result<String, AssetError> {
    let mut clean = String::new();
    normalize(name, &mut clean).map(|()| clean)
}
