//! One spelling for each asset name.

use super::error::AssetError;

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

/// As [`normalize`], into a new string.
pub(super) fn normalized(name: &str) -> Result<String, AssetError> {
    let mut clean = String::new();
    normalize(name, &mut clean).map(|()| clean)
}

/// What follows the last slash of either kind in `path`.
#[cfg(feature = "sheet")]
pub(crate) fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The asset name for a path that is written inside the asset `file`. A relative path counts from
/// that file's folder. An absolute one is another machine's, so only its last part is used. A path
/// that leaves the root is returned as it is, for the read to refuse by name.
#[cfg(feature = "sheet")]
pub(crate) fn resolve(file: &str, written: &str) -> String {
    let is_absolute = written.starts_with(['/', '\\']) || written.contains(':');
    let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
    let name = format!("{folder}{}", if is_absolute { last_part(written) } else { written });
    normalized(&name).unwrap_or(name)
}
